//! Contingency awareness (Bellemare et al. 2012): what the inputs tell of an object's next step,
//! beyond what its own past does. It is Mantel's test of trend, in strata of that past.

use std::collections::BTreeMap;

use onlooker_scene::{Action, Buttons};

/// A game may take this many frames to answer.
const LAGS: usize = 4;
/// The nats that chance gives the best of the lags.
const CHANCE: f64 = 3.0;

/// One frame's stick in x and y, and its button, each from 0 to 2.
#[derive(Clone, Copy)]
pub struct Controls([u8; 3]);

impl Controls {
    pub fn of(action: Action, before: Action) -> Self {
        let mut direction = action.buttons.direction();
        // An absolute paddle presses nothing, so the pointer's own move stands in.
        if let Some((old, new)) = before.pointer.zip(action.pointer).filter(|_| direction == [0; 2])
        {
            direction[0] = new.cmp(&old) as i32;
        }
        let [across, down] = direction.map(|way| (way + 1) as u8);
        Self([across, down, action.buttons.contains(Buttons::FIRE).into()])
    }

    pub fn is_idle(&self) -> bool {
        self.0[..2] == [1, 1]
    }
}

/// An object's last three moves in x and in y, and changes of look, as digits of base 3.
#[derive(Clone, Copy)]
pub struct Conduct([u8; 3]);

impl Default for Conduct {
    fn default() -> Self {
        Self([9 + 3 + 1, 9 + 3 + 1, 0])
    }
}

impl Conduct {
    pub fn push(&mut self, [dx, dy]: [i32; 2], has_new_look: bool) {
        let latest = [(dx.signum() + 1) as u8, (dy.signum() + 1) as u8, has_new_look.into()];
        self.0 = [0, 1, 2].map(|aspect| self.0[aspect] % 9 * 3 + latest[aspect]);
    }

    pub fn has_moved(&self) -> bool {
        self.0[0] % 3 != 1 || self.0[1] % 3 != 1
    }
}

/// Steps by the control's value, and then by the outcome.
type Table = [[u32; 3]; 3];

/// In nats: half the square of each test's z.
#[derive(Debug, Clone, Copy, Default)]
pub struct Contingency {
    /// Of moves that follow the inputs, as a player's do.
    pub moves: f64,
    /// Of moves against the stick, which are the world's as the view follows the player.
    pub opposed: f64,
    /// Of changes of look while the stick is pushed, as in turning on the spot.
    pub turns: f64,
}

impl Contingency {
    /// Of some steps, each with its frame. `controls` has every frame's.
    pub fn of(steps: impl Iterator<Item = (u32, Conduct)>, controls: &[Controls]) -> Self {
        // By own past, and then by aspect, control and lag.
        let mut strata = BTreeMap::<[u8; 3], [[[Table; LAGS]; 3]; 3]>::new();
        for (frame, conduct) in steps {
            let [across, down, look] = conduct.0.map(|digits| digits / 3);
            let counts = strata.entry([across, down, look % 3]).or_default();
            for lag in 0..LAGS {
                let held = controls[(frame as usize).saturating_sub(lag)].0.map(usize::from);
                for (tables, digits) in counts.iter_mut().zip(conduct.0.map(usize::from)) {
                    for (tables, value) in tables.iter_mut().zip(held) {
                        tables[lag][value][digits % 3] += 1;
                    }
                }
            }
        }
        let mut sum = Self::default();
        for aspect in 0..3 {
            for control in 0..3 {
                let scores = if aspect == 2 { [1.0, 0.0, 1.0] } else { [-1.0, 0.0, 1.0] };
                let test = |lag: usize| {
                    let trends = strata
                        .values()
                        .map(|counts| Trend::of(&counts[aspect][control][lag], scores));
                    let pooled = trends.clone().fold(Trend::default(), Trend::add);
                    // What hops is steered only as it lands, which the pooled test drowns.
                    let apart: f64 = trends.map(|trend| trend.evidence(2.0 * CHANCE)).sum();
                    (pooled.evidence(CHANCE).max(apart), pooled.covariance)
                };
                let best = (0..LAGS).map(test).max_by(|a, b| a.0.total_cmp(&b.0));
                let (evidence, covariance) = best.unwrap_or_default();
                match (aspect, control) {
                    // The button changes the look of shots, flames and whole screens.
                    (2, 2) => {}
                    (2, _) => sum.turns += evidence,
                    _ if aspect == control && covariance < 0.0 => sum.opposed += evidence,
                    _ => sum.moves += evidence,
                }
            }
        }
        sum
    }
}

/// How a control and an outcome go together, and how far chance would make them.
#[derive(Clone, Copy, Default)]
struct Trend {
    covariance: f64,
    variance: f64,
}

impl Trend {
    /// `scores` are those of the control's values.
    fn of(table: &Table, scores: [f64; 3]) -> Self {
        let sum = |term: fn(f64, f64) -> f64| -> f64 {
            let cells = table.as_flattened().iter().enumerate();
            cells.map(|(at, &count)| f64::from(count) * term(scores[at / 3], (at % 3) as f64)).sum()
        };
        let (steps, pushes, ways) = (sum(|_, _| 1.0), sum(|push, _| push), sum(|_, way| way));
        let spreads = (sum(|push, _| push * push) - pushes * pushes / steps)
            * (sum(|_, way| way * way) - ways * ways / steps);
        Self {
            covariance: sum(|push, way| push * way) - pushes * ways / steps,
            variance: spreads / (steps - 1.0).max(1.0),
        }
    }

    fn add(self, other: Self) -> Self {
        Self {
            covariance: self.covariance + other.covariance,
            variance: self.variance + other.variance,
        }
    }

    /// Half the square of its z, less what is put down to chance.
    fn evidence(self, chance: f64) -> f64 {
        (self.covariance.powi(2) / self.variance.max(1.0) / 2.0 - chance).max(0.0)
    }
}
