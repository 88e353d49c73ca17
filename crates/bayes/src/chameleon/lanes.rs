//! A number for each decision, in an array of fixed length that the compiler turns into vectors.
//!
//! Nothing here fuses a multiplication with an addition, so all processors give the same bits.

use std::ops::{Add, AddAssign, Div, Mul};

/// `N` is a multiple of 4. Lanes past the last decision hold 0, or 1 where they divide.
#[derive(Debug, Clone, Copy)]
#[repr(align(32))]
pub(super) struct Lanes<const N: usize>(pub [f64; N]);

impl<const N: usize> Lanes<N> {
    pub const ZERO: Self = Self([0.0; N]);
    pub const ONE: Self = Self([1.0; N]);

    pub fn of(count: usize, padding: f64, number: impl Fn(usize) -> f64) -> Self {
        Self(std::array::from_fn(|lane| if lane < count { number(lane) } else { padding }))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        let mut four = Lanes::<4>::ZERO;
        for &part in self.0.as_chunks().0 {
            four += Lanes(part);
        }
        (four.0[0] + four.0[2]) + (four.0[1] + four.0[3])
    }

    /// The sum of `rows`, each weighted by its own lane.
    #[inline(always)]
    pub fn mix(&self, rows: &[Self]) -> Self {
        let mut sum = Self::ZERO;
        for (&row, &weight) in rows.iter().zip(&self.0) {
            sum += row * weight;
        }
        sum
    }
}

macro_rules! lane_by_lane {
    ($name:ident, $method:ident, $assign:tt) => {
        impl<const N: usize> $name for Lanes<N> {
            type Output = Self;

            #[inline(always)]
            #[allow(clippy::suspicious_arithmetic_impl)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..N {
                    self.0[lane] $assign other.0[lane];
                }
                self
            }
        }
    };
}
lane_by_lane!(Add, add, +=);
lane_by_lane!(Mul, mul, *=);
lane_by_lane!(Div, div, /=);

impl<const N: usize> Mul<f64> for Lanes<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f64) -> Self {
        self * Self([scale; N])
    }
}

impl<const N: usize> AddAssign for Lanes<N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
