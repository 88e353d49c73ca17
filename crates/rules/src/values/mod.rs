//! Action values, for rewards that no rule foresees: Peng's Q(λ) over tile coding (Sutton and Barto
//! 2018), on stretches of real play that are replayed backwards (Lin 1992).

mod glance;

use std::collections::VecDeque;

pub use glance::Glance;
use glance::Tile;
use onlooker_scene::Buttons;
use serde::{Deserialize, Serialize};
use wide::f32x8;

use crate::language::Rules;
use crate::play::scramble;

const ROWS: usize = 1 << 16;
const MOST_MOMENTS: usize = 100_000;
/// A stretch this long is replayed at every other step. A higher power draws later play more often.
const STRETCH_SECONDS: f32 = 4.0;
const RECENCY: f32 = 1.5;
/// What a second leaves of a reward's worth, and of an eligibility trace.
const DISCOUNT: f32 = 0.4;
const TRACE: f32 = 0.1;
/// A life, and the most that a step can bring. Points count as the root of so many usual awards.
const LIFE: f32 = 2.0;
const MOST_REWARD: f32 = 4.0;
/// The best of some noisy values is too high, so only this share of its lead is believed.
const GREED: f32 = 0.7;
/// A tile's learning rate falls from the first to the second, with the root of its updates over the third.
const RATES: [f32; 3] = [0.09, 0.008, 200.0];
/// The weight decay of advantages. They are small beside the noise, and would fit that.
const DECAY: f32 = 0.0015;
/// It acts by a running mean of the weights (Polyak 1990), which every so many steps moves this
/// share of the way to them.
const AVERAGING: (u64, f32) = (250, 0.1);

#[derive(Clone, Serialize, Deserialize)]
struct Moment {
    glance: Glance,
    points: f32,
    is_death: bool,
    is_first: bool,
    /// Whether it lies between a death and the next life, where no input counts.
    is_idle: bool,
}

/// What one tile adds to the value of each part of an input.
type Row = [f32; 8];

/// How much each action is worth, by what lies around the player.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ActionValues {
    rows: Vec<Row>,
    means: Vec<Row>,
    updates: Vec<f32>,
    moments: VecDeque<Moment>,
    actions: Vec<u16>,
    /// Steps a second, and those by which a death shows late and that it lasts after that.
    rate: f32,
    delays: [usize; 2],
    idle_steps: usize,
    /// The count of awards and the sum of their logarithms.
    awards: [f32; 2],
    draws: u64,
}

/// An input by its parts, so that what is learned of Left holds for Left with Fire too.
fn parts(buttons: u16) -> f32x8 {
    let [x, y, fire] = Buttons(buttons).parts().map(|part| part as f32);
    let fire = fire - 0.5;
    f32x8::from([0.0, x, y, 2.0 * fire, 1.5 * x.abs(), 1.5 * y.abs(), fire * x, fire * y])
}

fn mirrored(row: f32x8, mirror: usize) -> f32x8 {
    let [x, y] = [mirror & 1, mirror >> 1].map(|is| 1.0 - 2.0 * is as f32);
    row * f32x8::from([1.0, x, y, 1.0, 1.0, 1.0, x, y])
}

impl ActionValues {
    /// For play at so many steps a second. The rules only say how late deaths show. Points
    /// stay where they came: dated too early, they would come before the input that won them.
    pub fn new(rules: &Rules, rate: f64, actions: &[Buttons], seed: u64) -> Self {
        let course = &rules.course;
        let delays = [course.life_delay, course.pause - course.life_delay];
        Self {
            actions: actions.iter().map(|buttons| buttons.0).collect(),
            rate: rate as f32,
            delays: delays.map(|steps| steps.max(0) as usize),
            draws: seed,
            ..Self::default()
        }
    }

    /// Takes in a step of real play with what it brought, and learns a little.
    pub fn add(&mut self, glance: Glance, (points, is_death): (f64, bool), is_first: bool) {
        self.rows.resize(ROWS, Row::default());
        self.means.resize(ROWS, Row::default());
        self.updates.resize(ROWS, 0.0);
        self.moments.drain(..self.moments.len().saturating_sub(MOST_MOMENTS));
        self.idle_steps = if is_first { 0 } else { self.idle_steps.saturating_sub(1) };
        let (moments, is_idle) = (&mut self.moments, self.idle_steps > 0);
        moments.push_back(Moment { glance, points: 0.0, is_death: false, is_first, is_idle });
        let last = moments.len() - 1;
        if points != 0.0 {
            moments[last].points = points as f32;
            self.awards = [self.awards[0] + 1.0, self.awards[1] + (points.abs() as f32).ln()];
        }
        if is_death {
            let cause = last.saturating_sub(self.delays[0]);
            let first = (cause..last).rfind(|at| moments[*at].is_first);
            let lost = first.map_or(cause, |first| first + 1);
            moments[lost].is_death = true;
            moments.range_mut(lost + 1..).for_each(|moment| moment.is_idle = true);
            self.idle_steps = self.delays[1];
        }
        self.draws = self.draws.wrapping_add(1);
        if self.draws.is_multiple_of(AVERAGING.0) {
            for (mean, row) in self.means.iter_mut().zip(&self.rows) {
                let [old, new] = [*mean, *row].map(f32x8::from);
                *mean = (old + (new - old) * AVERAGING.1).into();
            }
        }
        if self.draws.is_multiple_of(2) {
            let draw = (scramble(self.draws) >> 40) as f32 / (1 << 24) as f32;
            self.replay(last - (draw.powf(RECENCY) * last as f32) as usize);
        }
    }

    /// The steps by which a death shows late.
    pub fn death_delay(&self) -> u64 {
        self.delays[0] as u64
    }

    /// The actions, from the one that is worth most.
    pub fn ranked(&self, glance: &Glance) -> Vec<Buttons> {
        let mut tiles = Vec::new();
        glance.tiles(&mut tiles);
        let (sum, code) = (Self::sum(&self.means, &tiles), self.coder());
        let worth = |buttons: &Buttons| (code(buttons.0) * sum).reduce_add();
        let mut actions = Vec::from_iter(self.actions.iter().rev().copied().map(Buttons));
        actions.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        actions
    }

    /// The first lane is the moment's own value, and the rest are an input's advantage.
    fn coder(&self) -> impl Fn(u16) -> f32x8 + use<> {
        let all = self.actions.iter().fold(f32x8::ZERO, |sum, buttons| sum + parts(*buttons));
        let (mean, own) =
            (all / self.actions.len() as f32, f32x8::from([1.0, 0., 0., 0., 0., 0., 0., 0.]));
        move |buttons| own + (parts(buttons) - mean) * 0.5
    }

    fn sum(rows: &[Row], tiles: &[Tile]) -> f32x8 {
        let mut sums = [f32x8::ZERO; 4];
        for (key, mirror) in tiles {
            sums[*mirror] +=
                f32x8::from(rows.get(*key as usize % ROWS).map_or([0.0; 8], |row| *row));
        }
        (0..4).fold(f32x8::ZERO, |sum, mirror| sum + mirrored(sums[mirror], mirror))
    }

    /// Learns from the stretch that ends at a moment.
    fn replay(&mut self, end: usize) {
        let (mut tiles, code) = (Vec::new(), self.coder());
        let codes = Vec::from_iter(self.actions.iter().map(|buttons| code(*buttons)));
        let [discount, trace] = [DISCOUNT, TRACE].map(|kept| kept.powf(1.0 / self.rate));
        let [fast, slow, updates] = RATES;
        let decay = f32x8::from([0., 1., 1., 1., 1., 1., 1., 1.]) * DECAY;
        let award = (self.awards[1] / self.awards[0].max(1.0)).exp();
        let mut ahead = 0.0;
        for at in (end.saturating_sub((STRETCH_SECONDS * self.rate) as usize)..=end).rev() {
            let moment = &self.moments[at];
            moment.glance.tiles(&mut tiles);
            let sum = Self::sum(&self.rows, &tiles);
            let best = codes.iter().map(|code| (*code * sum).reduce_add()).fold(f32::MIN, f32::max);
            let value = GREED * best + (1.0 - GREED) * sum.to_array()[0];
            let goes_on = at < end && !moment.is_idle && !moment.is_death;
            let Some(next) = self.moments.get(at + 1).filter(|next| goes_on && !next.is_first)
            else {
                ahead = value;
                continue;
            };
            let points = next.points.signum() * (next.points / award).abs().sqrt().min(MOST_REWARD);
            let target = points + if next.is_death { -LIFE } else { discount * ahead };
            let code = code(next.glance.held);
            let step = code * ((target - (code * sum).reduce_add()) / tiles.len() as f32);
            let steps = [0, 1, 2, 3].map(|mirror| mirrored(step, mirror));
            for (key, mirror) in &tiles {
                let row = *key as usize % ROWS;
                self.updates[row] += 1.0;
                let rate = slow + (fast - slow) / (1.0 + self.updates[row] / updates).sqrt();
                let old = f32x8::from(self.rows[row]);
                self.rows[row] = (old + (steps[*mirror] - old * decay) * rate).into();
            }
            ahead = trace * target + (1.0 - trace) * value;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// The player walks a line at random, until it meets a thing that was on either side.
    fn after_meeting(outcome: (f64, bool)) -> [Buttons; 2] {
        let actions = [Buttons::LEFT, Buttons::RIGHT].map(|buttons| buttons.0);
        let mut values = ActionValues { actions: actions.into(), rate: 15.0, ..Default::default() };
        let (mut random, mut away) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
        for _ in 0..4000 {
            let (action, is_first) = (random.random_range(0..2), away == 0);
            let start = [-20, 20][random.random_range(0..2)];
            away = if is_first { start } else { (away + [4, -4][action]).clamp(-40, 40) };
            let outcome = if away == 0 { outcome } else { (0.0, false) };
            values.add(Glance::beside(away, actions[action]), outcome, is_first);
        }
        [12, -12].map(|away| values.ranked(&Glance::beside(away, 0))[0])
    }

    #[test]
    fn points_count_for_the_input_that_won_them_however_late_the_rules_take_them_to_be() {
        let mut rules: Rules = "object bat\nsize 2 by 2".parse().unwrap();
        rules.course.points_delay = 3;
        let actions = [Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE];
        for winner in actions {
            let mut values = ActionValues::new(&rules, 15.0, &actions, 1);
            for step in 0..2000 {
                let held = actions[scramble(step) as usize % 3];
                let points = f64::from(u8::from(held == winner));
                values.add(Glance::beside(50, held.0), (points, false), step == 0);
            }
            assert_eq!(values.ranked(&Glance::beside(50, 0))[0], winner);
        }
    }

    #[test]
    fn it_heads_for_points_and_away_from_a_death_on_either_side() {
        assert_eq!(after_meeting((50.0, false)), [Buttons::RIGHT, Buttons::LEFT]);
        assert_eq!(after_meeting((0.0, true)), [Buttons::LEFT, Buttons::RIGHT]);
    }
}
