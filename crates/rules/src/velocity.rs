//! Velocity below a pixel: the least-squares slope of a digital straight segment.
//!
//! Games keep places in fixed point and draw them rounded down, so a steady flight shows as uneven
//! steps that stay within a pixel of one line.

use crate::language::FINE;

/// How far a place may lie off the line through the first one, which is itself rounded.
const TOLERANCE: f32 = 1.5;
/// Games' speeds are simple fractions, and one this near a measured speed is taken for it.
const DENOMINATORS: [i32; 6] = [1, 2, 4, 3, 5, 8];
/// How many places a watched flight is measured over.
const TRAIL: usize = 64;
/// A flight may run this many frames past its corner before it leaves the line.
const OVERRUN: usize = 8;

/// A velocity along one axis, and how many frames attest it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Flight {
    /// In thousandths of a pixel a frame.
    pub velocity: i32,
    pub frames: usize,
}

impl Flight {
    /// Along the first places of a path, for as long as they stay on one line.
    fn along(path: impl IntoIterator<Item = i32>) -> Self {
        let mut path = path.into_iter();
        let Some(first) = path.next() else { return Self::default() };
        let (mut low, mut high, mut line) = (f32::MIN, f32::MAX, Line::default());
        line.add(0);
        for gone in path.map(|place| place - first) {
            low = low.max((gone as f32 - TOLERANCE) / line.count as f32);
            high = high.min((gone as f32 + TOLERANCE) / line.count as f32);
            if low > high {
                break;
            }
            line.add(gone);
        }
        line.flight()
    }

    /// Along the last places of a path.
    pub fn ending(path: &[i32]) -> Self {
        let back = Self::along(path.iter().rev().copied());
        Self { velocity: -back.velocity, ..back }
    }

    /// Cuts a path into flights (the bottom-up refinement of a sliding window, Keogh et al. 2001).
    /// Each comes with its count of steps. The step over a corner belongs to the flight after it.
    pub(crate) fn cut(path: &[i32]) -> Vec<(usize, Self)> {
        let (mut flights, mut start, mut stepped) = (Vec::new(), 0, 0);
        while stepped + 1 < path.len() {
            let far = (start + Self::along(path[start..].iter().copied()).frames).max(stepped + 1);
            let next = path.get(far + 1..).unwrap_or_default();
            let next_end = (far + 1 + Self::along(next.iter().copied().take(2 * OVERRUN)).frames)
                .min(path.len() - 1);
            let misfit = |last: &usize| {
                let after = Line::of(&path[last + 1..=next_end]);
                let corner = f64::from(path[last + 1] - path[*last]) - after.slope();
                let before = Line::of(&path[start.max(far.saturating_sub(4 * OVERRUN))..=*last]);
                // A little less for each later frame, so that a place on both lines ends the first.
                before.misfit() + after.misfit() + 0.2 * corner.abs().min(2.0) - 1e-3 * *last as f64
            };
            let ends = (start + 1).max(stepped + 1).max(far.saturating_sub(OVERRUN))..=far;
            let best = ends
                .filter(|last| last + 2 <= next_end && far + 1 < path.len())
                .min_by(|a, b| misfit(a).total_cmp(&misfit(b)));
            let last = best.unwrap_or(far);
            flights.push((last - stepped, Line::of(&path[start.min(last - 1)..=last]).flight()));
            (start, stepped) = (last + 1, last);
        }
        flights
    }

    /// About how far its velocity may be off.
    pub(crate) fn error(&self) -> i32 {
        5 * FINE / (4 * self.frames.max(1) as i32) + 4
    }

    /// Its velocity as the first of some usual speeds that its error allows, or else the nearest.
    pub(crate) fn snapped(&self, speeds: &[i32]) -> Option<i32> {
        let miss = |speed: &&i32| (**speed - self.velocity.abs()).abs();
        let surely = speeds.iter().find(|speed| 2 * miss(speed) < self.error());
        let speed =
            surely.or(speeds.iter().min_by_key(miss).filter(|speed| miss(speed) < self.error()));
        speed.map(|speed| speed * self.velocity.signum())
    }

    /// Its velocity as the simplest fraction that its error allows.
    pub(crate) fn simplest(&self) -> i32 {
        let (speed, slack) = (self.velocity, self.error().min(100));
        let nearest = |over: i32| (speed * over + speed.signum() * FINE / 2) / FINE * FINE / over;
        DENOMINATORS
            .map(nearest)
            .into_iter()
            .find(|near| (near - speed).abs() <= slack)
            .unwrap_or(speed)
    }
}

/// The sums for a least-squares line through places a frame apart.
#[derive(Default)]
struct Line {
    count: usize,
    sum: f64,
    moment: f64,
    squares: f64,
}

impl Line {
    fn of(places: &[i32]) -> Self {
        let mut line = Self::default();
        places.iter().for_each(|place| line.add(place - places[0]));
        line
    }

    fn add(&mut self, place: i32) {
        let place = f64::from(place);
        self.moment += place * self.count as f64;
        (self.count, self.sum, self.squares) =
            (self.count + 1, self.sum + place, self.squares + place * place);
    }

    fn spread(&self) -> f64 {
        let count = self.count as f64;
        (count * (count * count - 1.0) / 12.0).max(0.5)
    }

    fn slope(&self) -> f64 {
        (self.moment - self.sum * (self.count as f64 - 1.0) / 2.0) / self.spread()
    }

    fn misfit(&self) -> f64 {
        self.squares
            - self.sum * self.sum / self.count.max(1) as f64
            - self.slope().powi(2) * self.spread()
    }

    fn flight(&self) -> Flight {
        Flight { velocity: (self.slope() * f64::from(FINE)).round() as i32, frames: self.count - 1 }
    }
}

/// Follows the velocity along one axis from past frames only.
#[derive(Debug, Clone, Default)]
pub(crate) struct Glide(Vec<i32>);

impl Glide {
    /// Takes in a move `from` one place `to` another, over some frames. `expected` is the velocity
    /// so far and the one that rules foretold, and `misses` how far each is off. Gives the velocity.
    pub fn see(
        &mut self,
        [from, to]: [i32; 2],
        frames: i32,
        expected: [i32; 2],
        misses: [i32; 2],
        speeds: &[i32],
    ) -> i32 {
        let [old, new] = expected;
        if new != old && misses[1] <= misses[0] && misses[1] <= FINE + new.abs() {
            self.0 = vec![to];
            return new;
        }
        // A turn that no rule foresaw ends the flight too.
        if (to - from).signum() * old.signum() < 0 {
            self.0.clear();
        }
        self.0.extend(self.0.is_empty().then_some(from));
        self.0.extend((1..=frames).map(|frame| from + (to - from) * frame / frames));
        let flight = Flight::ending(&self.0);
        self.0.drain(..self.0.len() - 1 - flight.frames.min(TRAIL));
        let is_at_rest = flight.velocity == 0 && flight.frames >= TRAIL / 4;
        match (flight.velocity - old).abs() < flight.error() * 3 / 4 && !is_at_rest {
            true => old,
            false => flight.snapped(speeds).unwrap_or(flight.velocity),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_flight_that_is_drawn_a_pixel_off_toward_its_end_keeps_its_speed() {
        let path = Vec::from_iter((0..70).map(|time| 3 * time / 2 + i32::from(time > 55)));
        assert_eq!(Flight::along(path).simplest(), 1500);
    }

    #[test]
    fn a_fixed_point_flight_gives_its_velocity_and_is_cut_at_its_turn() {
        for velocity in [1500, -2000, 500, 3375, 333, 1000] {
            for remainder in (0..FINE).step_by(130) {
                let place =
                    |time: i32| (remainder + velocity * (80 - (time - 80).abs())).div_euclid(FINE);
                let flights = Flight::cut(&Vec::from_iter((0..=160).map(place)));
                let found = Vec::from_iter(flights.iter().map(|(_, flight)| flight.simplest()));
                assert_eq!(found, [velocity, -velocity], "{remainder}");
                assert!(
                    flights[0].0.abs_diff(80) <= usize::from(velocity.abs() < FINE),
                    "{flights:?}"
                );
            }
        }
    }
}
