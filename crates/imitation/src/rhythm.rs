//! A calibration: how it bends a model's odds, by how long the present input has been held.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::senses::Catch;

/// The first step of each class of hold times.
const HOLDS: [u32; 15] = [1, 2, 3, 4, 5, 6, 7, 9, 12, 17, 23, 33, 49, 80, 130];

/// An action, and for how many steps it has been held.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Hold(pub usize, pub u32);

impl Hold {
    pub fn after(last: Option<Self>, action: usize) -> Self {
        Self(action, last.filter(|it| it.0 == action).map_or(1, |it| it.1.saturating_add(1)))
    }

    pub fn class(self) -> Self {
        Self(self.0, HOLDS[HOLDS.partition_point(|first| *first <= self.1) - 1])
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    pub power: f64,
    /// A factor for the focus weights of each low-level sensor, which versions 3 and 4 fitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<f64>,
    /// A factor for an action's odds, for each beat that it gains toward a `catch`, or else on its route.
    pub heed: Option<f64>,
    /// The beats of a detour that a certain hit is worth on that route.
    pub caution: Option<f64>,
    pub catch: Option<Catch>,
    /// For each class of hold that the teacher made, in order, a weight for each next action.
    pub(crate) rhythm: Vec<(Hold, Vec<f64>)>,
}

impl Calibration {
    pub fn check(&self, actions: usize) -> Result<()> {
        ensure!(
            (0.1..=10.0).contains(&self.power),
            "the calibration's `power` must be from 0.1 to 10"
        );
        ensure!(
            self.attention.iter().all(|it| (0.001..=1000.0).contains(it)),
            "the calibration's `attention` must be from 0.001 to 1000"
        );
        ensure!(
            self.heed.is_none_or(|heed| (0.001..=1000.0).contains(&heed)),
            "the calibration's `heed` must be from 0.001 to 1000"
        );
        ensure!(
            self.caution.is_none_or(|caution| (0.0..=1000.0).contains(&caution)),
            "the calibration's `caution` must be from 0 to 1000"
        );
        let is_sound =
            |catch: &Catch| catch.centre.abs() <= 1e4 && (0.1..=1e4).contains(&catch.slack);
        ensure!(
            self.catch.iter().all(is_sound),
            "a catch's `slack` must be from 0.1 to 10000, and its `centre` within that of 0"
        );
        let fits =
            |row: &Vec<f64>| row.len() == actions && row.iter().all(|it| (0.0..1e99).contains(it));
        ensure!(
            self.rhythm.iter().all(|it| fits(&it.1)) && self.rhythm.is_sorted_by_key(|it| it.0),
            "the calibration does not fit the actions; remove `[calibration]`, or learn again"
        );
        Ok(())
    }

    /// The weight of each action. None after a hold that the teacher never made.
    pub fn bend(&self, hold: Hold, odds: &[f64]) -> Option<Vec<f64>> {
        let at = self.rhythm.binary_search_by_key(&hold.class(), |it| it.0).ok()?;
        let weigh = |(odds, weight): (&f64, &f64)| odds.powf(self.power) * weight;
        Some(odds.iter().zip(&self.rhythm[at].1).map(weigh).collect())
    }
}
