//! A steady rate for pictures that are shown for unequal times.

/// Times this much above the shortest usual one are jitter, and not a picture that is held.
const JITTER: f64 = 1.3;
/// No console is faster, so shorter times are glitches.
const SHORTEST_SECONDS: f64 = 1.0 / 240.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// The rate of the pictures that follow each other most closely.
    pub rate: f64,
    /// Whether every picture lasts one frame at that rate.
    pub is_steady: bool,
}

impl Timing {
    /// From the seconds between pictures, which were rounded to multiples of `tick`.
    pub fn of(gaps: &[f64], tick: f64) -> Option<Self> {
        let mut sorted = Vec::from_iter(gaps.iter().copied().filter(|&gap| gap > 0.0));
        sorted.sort_by(f64::total_cmp);
        let low = *sorted.get(sorted.len() / 10)?;
        let usual = low / JITTER - tick..=low * JITTER + tick;
        let is_steady = sorted.iter().all(|gap| usual.contains(gap));
        sorted.retain(|gap| usual.contains(gap));
        let seconds = sorted.iter().sum::<f64>() / sorted.len() as f64;
        let rate = if is_steady { seconds } else { seconds.max(SHORTEST_SECONDS) }.recip();
        let is_whole = (rate / rate.round() - 1.0).abs() < 0.01;
        Some(Self { rate: if is_whole { rate.round() } else { rate.clamp(0.01, 1e4) }, is_steady })
    }

    pub fn warning(self) -> Option<String> {
        let rate = (self.rate * 100.0).round() / 100.0;
        (!self.is_steady).then(|| {
            format!("its frame rate varies; pictures are repeated to keep time at {rate} a second")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_steady_and_a_held_picture_is_not() {
        let timing = |gaps: &[f64], tick| Timing::of(&gaps.repeat(20), tick).unwrap();
        assert_eq!(timing(&[0.017, 0.016, 0.017], 0.0), Timing { rate: 60.0, is_steady: true });
        assert_eq!(timing(&[0.02, 0.01, 0.02], 0.01), Timing { rate: 60.0, is_steady: true });
        assert_eq!(timing(&[0.02, 0.02, 0.06], 0.01), Timing { rate: 50.0, is_steady: false });
        assert_eq!(Timing::of(&[0.0], 0.0), None);
    }
}
