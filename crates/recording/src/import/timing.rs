//! A steady rate for pictures that are shown for unequal times.

use std::sync::Arc;

use crate::Header;

/// No console is faster, so shorter times are glitches.
const SHORTEST_SECONDS: f64 = 1.0 / 240.0;
/// A GIF counts time in hundredths of a second.
const TICK: f64 = 0.01;

#[derive(Debug, Clone, PartialEq)]
pub struct Timing {
    /// The rate of the pictures that follow each other most closely.
    pub rate: f64,
    /// How many frames at that rate each picture lasts. Empty where all last one.
    repeats: Arc<[u32]>,
}

impl Timing {
    pub fn steady(rate: f64) -> Self {
        Self { rate, repeats: Arc::default() }
    }

    fn new(seconds: f64, repeats: Vec<u32>) -> Self {
        let rate = seconds.recip();
        let is_whole = (rate / rate.round() - 1.0).abs() < 0.01;
        let rate = if is_whole { rate.round() } else { rate }.clamp(0.01, 1e4);
        let is_steady = repeats.iter().all(|&count| count == 1);
        Self { rate, repeats: if is_steady { Arc::default() } else { repeats.into() } }
    }

    /// From the seconds between pictures, whose times may jitter.
    pub fn of_gaps(gaps: &[f64]) -> Option<Self> {
        let mut sorted = Vec::from_iter(gaps.iter().copied().filter(|&gap| gap > 0.0));
        sorted.sort_by(f64::total_cmp);
        // The mean of the gaps that are one frame long, found by mean shift from a short one.
        let mut frame = *sorted.get(sorted.len() / 10)?;
        for _ in 0..8 {
            frame = mean(&sorted[..sorted.partition_point(|&gap| gap < 1.5 * frame + 1e-9)]);
        }
        let (whole, mut time) = (mean(gaps), 0.0);
        let mut ends = Vec::with_capacity(gaps.len());
        for gap in gaps {
            time += gap;
            ends.push(time);
        }
        let keeps_time =
            (1..).zip(&ends).all(|(at, end)| (end / whole - f64::from(at)).abs() < 1.0);
        if keeps_time && whole < 1.05 * frame {
            return Some(Self::new(whole, Vec::new()));
        }
        let (frame, mut shown) = (frame.max(SHORTEST_SECONDS), 0);
        let repeat = |end: f64| {
            let count = ((end / frame).round() as u64).saturating_sub(shown).clamp(1, 1 << 20);
            shown += count;
            count as u32
        };
        Some(Self::new(frame, ends.into_iter().map(repeat).collect()))
    }

    /// From a GIF's delays. Pillow stores a run of equal pictures as one, and rounds its time down.
    pub fn of_delays(hundredths: &[u16]) -> Option<Self> {
        let delays = Vec::from_iter(hundredths.iter().map(|&delay| f64::from(delay) * TICK));
        let rounded_down = |skip: f64| {
            let frame = skip / Header::CONSOLE_RATE;
            let count = |delay: &f64| {
                let count = ((delay + TICK / 2.0) / frame).round();
                (count > 0.0 && (count * frame - delay - TICK / 2.0).abs() < TICK * 0.51)
                    .then_some(count as u32)
            };
            let repeats: Vec<u32> = delays.iter().map(count).collect::<Option<_>>()?;
            // Without a run, it is as well explained by its own delay.
            (repeats.contains(&1) && repeats.iter().any(|&count| count > 1))
                .then(|| Self::new(frame, repeats))
        };
        let (least, most) = (*hundredths.iter().min()?, *hundredths.iter().max()?);
        if most > 0 && most - least <= 1 {
            return Some(Self::new(mean(&delays), Vec::new()));
        }
        [1.0, 2.0, 4.0].into_iter().find_map(rounded_down).or_else(|| Self::of_gaps(&delays))
    }

    pub fn is_steady(&self) -> bool {
        self.repeats.is_empty()
    }

    /// How many frames a picture lasts.
    pub fn repeats(&self, picture: usize) -> u32 {
        self.repeats.get(picture).copied().unwrap_or(1)
    }

    /// The rate of play, where the file's can be believed. A capture of a screen runs in real time.
    /// Programs that write a game's own pictures, as Gymnasium's `RecordVideo` does, choose any rate.
    pub fn rate_of_play(&self, is_written: bool) -> Option<f64> {
        let is_console = |skip: f64| (49.0..=61.0).contains(&(self.rate * skip));
        Some(self.rate)
            .filter(|_| !is_written || is_console(1.0) || is_console(3.0) || is_console(4.0))
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn jitter_is_steady_and_dropped_frames_are_filled() {
        for seed in 0..20 {
            let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
            let time = |frame| f64::from(frame) / 60.0 + random.random_range(-0.004..0.004);
            let mut times = Vec::from_iter((0..400).map(time));
            let timing = |times: &[f64]| {
                Timing::of_gaps(&Vec::from_iter(times.windows(2).map(|two| two[1] - two[0])))
                    .unwrap()
            };
            assert_eq!(timing(&times), Timing::steady(60.0));
            times.drain(100..130);
            let held = timing(&times);
            assert!((held.rate - 60.0).abs() < 1.0 && (30..=32).contains(&held.repeats(99)));
        }
        assert_eq!(Timing::of_gaps(&[0.0]), None);
    }

    #[test]
    fn a_gif_s_rounding_invents_no_frames() {
        for (delays, rate, frames) in [
            (&[2, 1, 2][..], 60.0, 3),
            (&[1, 3, 1, 5, 6, 1], 60.0, 12),
            (&[6, 13, 6, 20], 15.0, 7),
            (&[2, 2, 6], 50.0, 5),
            (&[4, 4, 12, 4], 25.0, 6),
        ] {
            let timing = Timing::of_delays(delays).unwrap();
            let count: u32 = (0..delays.len()).map(|at| timing.repeats(at)).sum();
            assert_eq!((timing.rate, count), (rate, frames), "{delays:?}");
        }
    }
}
