//! The fuzz targets on a few hundred seeded mutations each.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROUNDS: usize = 300;
const WORDS: [&[u8]; 9] =
    [b"-1", b"0", b"2147483647", b"99999999999", b"1e308", b"nan", b"\"", b"\n", b"\xfc\xff\xff"];

fn mutate(bytes: &mut Vec<u8>, random: &mut impl Rng) {
    let at = random.random_range(0..bytes.len());
    let end = (at + random.random_range(1..12)).min(bytes.len());
    match random.random_range(0..6) {
        0 => bytes[at] = random.random(),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        // A number swapped for an extreme one leaves the syntax whole, and so gets furthest.
        _ => {
            let at = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(at);
            let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            bytes.splice(at..at + digits, WORDS.choose(random).unwrap().to_vec());
        }
    }
}

#[test]
fn every_parser_takes_its_seeds_and_survives_their_mutations() {
    for target in onlooker_fuzz::targets() {
        let (seeds, mut random) = ((target.seeds)(), ChaCha8Rng::seed_from_u64(1));
        for (number, seed) in seeds.iter().enumerate() {
            assert!((target.read)(seed), "{} refuses seed {number}", target.name);
        }
        let refused = (0..ROUNDS).filter(|round| {
            let mut bytes = seeds.choose(&mut random).unwrap().clone();
            (0..=round % 3).for_each(|_| mutate(&mut bytes, &mut random));
            let read = std::panic::catch_unwind(|| (target.read)(&bytes));
            !read.unwrap_or_else(|_| panic!("{} panics in round {round}", target.name))
        });
        assert!(refused.count() > 0, "{} refuses nothing", target.name);
    }
}
