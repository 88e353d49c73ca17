//! Tests that treat a stretch of frames, never a single frame, as one observation.

use statrs::distribution::{ContinuousCDF, Normal};

/// The frames in a stretch: a second of Atari play.
pub(crate) const BLOCK: usize = 60;

/// The chance of so high a mean if each block's value were as likely to have the other sign. It
/// is the normal approximation to the sign-flip test.
pub(crate) fn sign_flip(blocks: &[f64]) -> f64 {
    let spread = blocks.iter().map(|value| value * value).sum::<f64>().sqrt();
    if spread == 0.0 { 1.0 } else { upper_tail(blocks.iter().sum::<f64>() / spread) }
}

pub(crate) fn upper_tail(z: f64) -> f64 {
    Normal::standard().sf(z)
}

/// A share and its 95% interval, from each block's part and whole.
pub(crate) fn share(blocks: &[[f64; 2]]) -> (f64, [f64; 2]) {
    let [part, whole] = [0, 1].map(|at| blocks.iter().map(|block| block[at]).sum::<f64>());
    // An empty sum is -0, which adding 0 turns into 0.
    let share = part / whole.max(1.0) + 0.0;
    let squares: f64 = blocks.iter().map(|[part, whole]| (part - share * whole).powi(2)).sum();
    let margin = 1.96 * squares.sqrt() / whole.max(1.0);
    (share, [(share - margin).max(0.0), (share + margin).min(1.0)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sign_flip_test_is_near_the_exact_one() {
        let blocks = [3.0, -1.0, 2.5, 0.5, 4.0, -2.0, 1.0, 2.0, 3.5, -0.5, 1.5, 2.0];
        let flipped = |signs: u32| -> f64 {
            (0..)
                .zip(blocks)
                .map(|(at, value)| if signs >> at & 1 == 1 { -value } else { value })
                .sum()
        };
        let exact = (0..4096).filter(|signs| flipped(*signs) >= flipped(0)).count() as f64 / 4096.0;
        assert!((sign_flip(&blocks) - exact).abs() < 0.005, "{exact}");
        assert_eq!(sign_flip(&[0.0; 5]), 1.0);
    }

    #[test]
    fn mistakes_in_one_burst_give_a_wider_interval_than_scattered_ones() {
        let mut burst = [[0.0, 60.0]; 20];
        burst[0][0] = 40.0;
        let ((share, wide), (same, narrow)) = (share(&burst), super::share(&[[2.0, 60.0]; 20]));
        assert_eq!(share, same);
        assert!(wide[1] - wide[0] > 0.05 && narrow[1] - narrow[0] < 1e-9);
    }
}
