//! Where two rows of bytes differ: the kernel under every difference image.
#![allow(unsafe_code)]

use std::ops::Range;

/// Bytes compared at a time, one for each bit of a mask.
const BLOCK: usize = 32;

/// Calls `each` with every stretch in which `a` and `b` differ, from left to right.
///
/// It uses AVX2 where the processor has it. Panics unless the rows have one length.
#[inline]
pub fn differences(a: &[u8], b: &[u8], each: impl FnMut(Range<usize>)) {
    assert_eq!(a.len(), b.len());
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has just said that it has AVX2.
        return unsafe { avx2::differences(a, b, each) };
    }
    stretches(a, b, portable_mask, each);
}

/// `mask` sets a bit for each byte of a block that differs.
#[inline(always)]
fn stretches(
    a: &[u8],
    b: &[u8],
    mask: impl Fn(&[u8; BLOCK], &[u8; BLOCK]) -> u32,
    mut each: impl FnMut(Range<usize>),
) {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks(), b.as_chunks());
    let rest = a_rest.iter().zip(b_rest).rfold(0, |bits, (a, b)| bits << 1 | u32::from(a != b));
    let masks = a_blocks.iter().zip(b_blocks).map(|(a, b)| mask(a, b));
    // A last mask with a clear top bit ends any stretch that is still open.
    let (mut start, mut within) = (0, 0);
    for (block, bits) in masks.chain([rest]).enumerate() {
        let mut edges = bits ^ (bits << 1 | within);
        while edges != 0 {
            let at = block * BLOCK + edges.trailing_zeros() as usize;
            if within == 1 {
                each(start..at);
            }
            (start, within, edges) = (at, within ^ 1, edges & (edges - 1));
        }
    }
}

fn portable_mask(a: &[u8; BLOCK], b: &[u8; BLOCK]) -> u32 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    a.as_chunks().0.iter().zip(b.as_chunks().0).rfold(0, |bits, (a, b)| {
        let unlike = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        let top_bits = (((unlike & LOW_BITS) + LOW_BITS) | unlike) & !LOW_BITS;
        // The product gathers the eight top bits in its highest byte.
        bits << 8 | (top_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
    })
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{_mm256_cmpeq_epi8, _mm256_loadu_si256, _mm256_movemask_epi8};

    use super::{BLOCK, Range, stretches};

    #[target_feature(enable = "avx2")]
    pub fn differences(a: &[u8], b: &[u8], each: impl FnMut(Range<usize>)) {
        let mask = |a: &[u8; BLOCK], b: &[u8; BLOCK]| {
            // SAFETY: each block is 32 readable bytes, and these loads need no alignment.
            let (a, b) = unsafe {
                (_mm256_loadu_si256(a.as_ptr().cast()), _mm256_loadu_si256(b.as_ptr().cast()))
            };
            !_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)) as u32
        };
        stretches(a, b, mask, each);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn both_kernels_agree_with_a_plain_loop(
            runs in prop::collection::vec((1..40usize, any::<u8>(), prop_oneof![Just(0), Just(0x80), any::<u8>()]), 0..8),
            whole_blocks: bool,
        ) {
            let pairs = runs.iter().flat_map(|&(length, byte, flip)| vec![(byte, byte ^ flip); length]);
            let (mut a, mut b): (Vec<u8>, Vec<u8>) = pairs.unzip();
            a.truncate(if whole_blocks { a.len() / BLOCK * BLOCK } else { a.len() });
            b.truncate(a.len());
            let unlike: Vec<usize> = (0..a.len()).filter(|&at| a[at] != b[at]).collect();
            let plain: Vec<_> = unlike.chunk_by(|x, y| x + 1 == *y).map(|run| run[0]..run[0] + run.len()).collect();
            let (mut chosen, mut portable) = (Vec::new(), Vec::new());
            differences(&a, &b, |stretch| chosen.push(stretch));
            stretches(&a, &b, portable_mask, |stretch| portable.push(stretch));
            prop_assert_eq!(&chosen, &plain);
            prop_assert_eq!(&portable, &plain);
        }
    }
}
