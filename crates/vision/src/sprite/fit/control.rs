//! Contingency awareness by lagged cross-correlation: how closely moves follow the joystick.

use onlooker_scene::Action;

/// A game may take this many frames to answer.
const LAGS: usize = 4;

/// The directions of the latest inputs, the newest first.
#[derive(Default)]
pub struct Steers {
    directions: [[i32; 2]; LAGS],
    pointer: Option<i16>,
}

impl Steers {
    pub fn push(&mut self, action: Action) {
        self.directions.rotate_right(1);
        self.directions[0] = action.buttons.direction();
        // An absolute paddle presses nothing, so the pointer's own move stands in.
        if let Some((old, new)) =
            self.pointer.zip(action.pointer).filter(|_| self.directions[0] == [0; 2])
        {
            self.directions[0][0] = new.cmp(&old) as i32;
        }
        self.pointer = action.pointer;
    }
}

/// Sums for the correlation of each joystick axis, at each lag, with each axis of movement.
#[derive(Default, Clone)]
pub struct Response {
    agreement: [[[i64; 2]; 2]; LAGS],
    pushes: [i64; 2],
    moves: [i64; 2],
    /// Sightings, by whether the stick was pushed sideways and whether the look changed.
    turns: [[i64; 2]; 2],
}

impl Response {
    pub fn count(&mut self, steers: &Steers, shift: [i32; 2]) {
        let moved = shift.map(|step| i64::from(step.signum()));
        for stick in 0..2 {
            self.pushes[stick] += i64::from(steers.directions[0][stick].abs());
            self.moves[stick] += moved[stick].abs();
            for (lag, direction) in steers.directions.iter().enumerate() {
                for (sum, moved) in self.agreement[lag][stick].iter_mut().zip(moved) {
                    *sum += i64::from(direction[stick]) * moved;
                }
            }
        }
    }

    pub fn count_look(&mut self, steers: &Steers, changed: bool) {
        self.turns[usize::from(steers.directions[1][0] != 0)][usize::from(changed)] += 1;
    }

    /// How much a push sideways goes with a change of look, as it does for a ship that turns on the
    /// spot. It is the phi coefficient, less what chance could give.
    pub fn turning(&self) -> f64 {
        let [[idle, unasked], [ignored, answered]] =
            self.turns.map(|row| row.map(|count| count as f64));
        let margins =
            (idle + unasked) * (ignored + answered) * (idle + ignored) * (unasked + answered);
        // Only a change of look is evidence, and a held input makes several.
        (idle * answered - unasked * ignored) / margins.max(1.0).sqrt()
            - 1.0 / (unasked + answered).max(1.0).sqrt()
    }

    /// How many times as much play would show it to reach `strength`, if it goes on as it has.
    pub fn play_needed(&self, strength: f64) -> Option<f64> {
        let needed = |(correlation, chance): (f64, f64)| {
            (correlation > strength).then(|| (chance / (correlation - strength)).powi(2))
        };
        self.correlations().filter_map(needed).min_by(f64::total_cmp)
    }

    pub fn has_inputs(&self) -> bool {
        self.pushes != [0; 2]
    }

    pub fn add(&mut self, other: &Self) {
        let sums = self.agreement.as_flattened_mut().as_flattened_mut().iter_mut();
        let own = sums.chain(&mut self.pushes).chain(&mut self.moves);
        let others = other
            .agreement
            .as_flattened()
            .as_flattened()
            .iter()
            .chain(&other.pushes)
            .chain(&other.moves);
        own.zip(others).for_each(|(own, other)| *own += other);
        self.turns
            .as_flattened_mut()
            .iter_mut()
            .zip(other.turns.as_flattened())
            .for_each(|(own, other)| *own += other);
    }

    /// The strongest correlation, from 0 to 1, less what so few inputs could give by chance.
    pub fn strength(&self) -> f64 {
        self.correlations().map(|(correlation, chance)| correlation - chance).fold(0.0, f64::max)
    }

    /// Each correlation, and how large chance could make it.
    fn correlations(&self) -> impl Iterator<Item = (f64, f64)> {
        /// Inputs are held for about this many frames, which therefore count as one.
        const HOLD: f64 = 10.0;
        let pairs = (0..LAGS).flat_map(|lag| [(lag, 0, 0), (lag, 0, 1), (lag, 1, 0), (lag, 1, 1)]);
        let correlation = |(lag, stick, axis): (usize, usize, usize)| {
            let (pushes, moves) =
                (self.pushes[stick].max(1) as f64, self.moves[axis].max(1) as f64);
            (
                self.agreement[lag][stick][axis].abs() as f64 / (pushes * moves).sqrt(),
                1.5 * (HOLD / pushes).sqrt(),
            )
        };
        pairs.map(correlation)
    }
}
