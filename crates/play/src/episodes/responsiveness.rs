//! Whether the picture still answers the stick: contingency, watched by Page's CUSUM test.
//!
//! A finished game often goes on moving, so stillness is not test enough. For each axis of the
//! stick, the thing that has followed it best votes on each push. The votes weigh play against two
//! rivals: that the thing has stopped, and that it moves at random, as in a game that plays itself.

use std::collections::{BTreeMap, VecDeque};

/// Standard deviations by which a thing must have followed the stick. Hundreds are tried.
const SIGNIFICANT: f32 = 4.5;
/// How often a thing that has stopped seems to follow a push, to oppose it, and to ignore it.
const STOPPED: [f32; 3] = [0.05, 0.05, 0.9];
/// Play looks too like random motion unless pushes are followed this many times as often as opposed.
const TELLING: f32 = 4.0;
/// The log-likelihood ratio at which a rival is believed.
const SURE: f32 = 7.0;
/// That by which answers must outweigh each rival: in play, and after the game's end. A pause
/// speaks only for the first.
const RECOVERY: [[f32; 2]; 2] = [[3.5, 7.0], [6.0, 7.0]];
/// Games take about this long to answer.
const LAG_SECONDS: f64 = 0.03;

/// A thing, and an axis of the picture. A paddle may move across the picture for Up.
type Witness = (usize, usize);

/// Sums over the holds of the way that something went, as -1, 0 or 1.
#[derive(Clone, Copy, Default)]
struct Ways {
    sum: f32,
    squares: f32,
    /// Times the way of each axis of the stick.
    products: [f32; 2],
}

impl Ways {
    fn add(&mut self, way: f32, held: [i32; 2]) {
        self.sum += way;
        self.squares += way * way;
        self.products = [0, 1].map(|stick| self.products[stick] + way * held[stick] as f32);
    }

    fn spread(self, holds: f32) -> f32 {
        (self.squares - self.sum * self.sum / holds).max(1.0)
    }
}

/// The case for one rival.
#[derive(Clone, Copy, Default)]
struct Doubt {
    /// The last frame at which it stood at nothing.
    since: u64,
    /// The evidence since then, and the same within bounds, so that answers soon undo a long pause.
    total: f32,
    bounded: f32,
}

#[derive(Clone)]
pub struct Responsiveness {
    /// The directions that have yet to show.
    pending: VecDeque<[i32; 2]>,
    held: [i32; 2],
    /// How far each thing has moved while that was held.
    travel: BTreeMap<usize, [f32; 2]>,
    holds: f32,
    sticks: [Ways; 2],
    witnesses: BTreeMap<Witness, Ways>,
    /// For each axis of the stick, the best witness and its significance.
    best: [(Witness, f32); 2],
    /// How many pushes were followed, opposed and ignored in play.
    answers: [f32; 3],
    doubts: [Doubt; 2],
    /// Whether the game may have ended unseen, so that its answers teach nothing.
    pub may_be_over: bool,
}

impl Responsiveness {
    pub fn new(frame_rate: f64) -> Self {
        Self {
            pending: vec![[0; 2]; (LAG_SECONDS * frame_rate).min(8.0) as usize].into(),
            held: [0; 2],
            travel: BTreeMap::new(),
            holds: 0.0,
            sticks: Default::default(),
            witnesses: BTreeMap::new(),
            best: Default::default(),
            answers: [6.0, 1.0, 3.0],
            doubts: Default::default(),
            may_be_over: false,
        }
    }

    /// By how many times the least that is significant the best witness has followed the stick.
    pub fn strength(&self) -> f32 {
        self.best[0].1.abs().max(self.best[1].1.abs()) / SIGNIFICANT
    }

    /// Whether its answers tell play from a game that plays itself.
    pub fn is_telling(&self) -> bool {
        self.strength() >= 1.0 && self.answers[0] >= TELLING * self.answers[1]
    }

    /// The frame since which the stick has surely been ignored, if it has.
    pub fn ignored_since(&self) -> Option<u64> {
        self.doubts.iter().filter(|doubt| doubt.total >= SURE).map(|doubt| doubt.since).min()
    }

    /// The last frame at which a push is known to have moved something.
    pub fn last_move(&self) -> u64 {
        self.doubts[0].since
    }

    /// Says that the game was alive at a frame, as one is that gives points.
    pub fn reassure(&mut self, frame: u64) {
        self.doubts = [Doubt { since: frame, ..Doubt::default() }; 2];
    }

    /// Says that the game is over, so that it takes strong evidence to believe in it again.
    pub fn despair(&mut self) {
        self.doubts.iter_mut().zip(RECOVERY[1]).for_each(|(doubt, bound)| doubt.bounded = bound);
    }

    /// Takes a frame's direction and moves, and says whether the stick has just been answered.
    pub fn see(
        &mut self,
        frame: u64,
        direction: [i32; 2],
        moves: &[(usize, [f32; 2])],
        is_over: bool,
    ) -> bool {
        self.pending.push_back(direction);
        let direction = self.pending.pop_front().unwrap_or(direction);
        let (mut is_answered, is_known) = (false, self.strength() >= 1.0);
        if direction != self.held {
            is_answered = self.answer().is_some_and(|answer| self.weigh(answer, frame, is_over));
            if !((is_over || self.may_be_over) && is_known) {
                self.learn();
            }
            self.held = direction;
            self.travel.clear();
        }
        if !is_known {
            self.reassure(frame);
        }
        for (thing, [x, y]) in moves {
            let travel = self.travel.entry(*thing).or_default();
            *travel = [travel[0] + x, travel[1] + y];
        }
        is_answered
    }

    /// The way that a witness went during the hold that has just ended.
    fn way(&self, (thing, axis): Witness) -> f32 {
        let travel = self.travel.get(&thing).map_or(0.0, |travel| travel[axis]);
        if travel.abs() > 0.1 { travel.signum() } else { 0.0 }
    }

    /// By correlation, so that what always drifts one way does not follow a stick that mostly does.
    fn significance(&self, stick: usize, witness: Witness) -> f32 {
        let (own, pushed) =
            (self.witnesses.get(&witness).copied().unwrap_or_default(), self.sticks[stick]);
        let covariance = own.products[stick] - own.sum * pushed.sum / self.holds;
        covariance * (self.holds / (own.spread(self.holds) * pushed.spread(self.holds))).sqrt()
    }

    fn learn(&mut self) {
        self.holds += 1.0;
        let moved = Vec::from_iter(self.travel.keys().flat_map(|&thing| [(thing, 0), (thing, 1)]));
        for &witness in &moved {
            let way = self.way(witness);
            self.witnesses.entry(witness).or_default().add(way, self.held);
        }
        for stick in 0..2 {
            self.sticks[stick].add(self.held[stick] as f32, self.held);
            let rivals = moved.iter().copied().chain([self.best[stick].0]);
            // One that has seldom moved may have met the pushes by chance, however few those are.
            let tried = rivals.filter(|witness| {
                self.witnesses.get(witness).is_some_and(|own| own.squares >= SIGNIFICANT.powi(2))
            });
            let scored = tried.map(|witness| (witness, self.significance(stick, witness)));
            self.best[stick] =
                scored.max_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs())).unwrap_or_default();
        }
    }

    /// The answer to that hold's push, as an index into [`Self::answers`]. A push along an axis that
    /// moves nothing asks no question.
    fn answer(&self) -> Option<usize> {
        let asked = (0..2).filter(|&stick| self.held[stick] != 0);
        let heard = asked.filter(|&stick| self.best[stick].1.abs() >= SIGNIFICANT);
        let votes = heard.map(|stick| {
            self.best[stick].1 * self.way(self.best[stick].0) * self.held[stick] as f32
        });
        let poll = votes.reduce(|first, second| first + second)?;
        Some(if poll == 0.0 { 2 } else { usize::from(poll < 0.0) })
    }

    fn weigh(&mut self, answer: usize, frame: u64, is_over: bool) -> bool {
        let in_play = self.answers.map(|count| count / self.answers.iter().sum::<f32>());
        let either_way = in_play[0].midpoint(in_play[1]);
        let bounds = RECOVERY[usize::from(is_over)];
        let rivals = match self.is_telling() {
            true => [(STOPPED, bounds[0]), ([either_way, either_way, in_play[2]], bounds[1])],
            false => [(STOPPED, bounds[0]); 2],
        };
        // Pauses and shows would make play look deafer than it is.
        let is_clear =
            self.doubts.iter().zip(rivals).all(|(doubt, (_, bound))| doubt.bounded < bound);
        self.answers[answer] += f32::from(u8::from(!is_over && !self.may_be_over && is_clear));
        for (doubt, (rival, bound)) in self.doubts.iter_mut().zip(rivals) {
            let evidence = (rival[answer] / in_play[answer]).ln();
            doubt.total += evidence;
            doubt.bounded = (doubt.bounded + evidence).min(bound);
            if doubt.bounded <= 0.0 && evidence < 0.0 {
                *doubt = Doubt { since: frame, ..Doubt::default() };
            }
        }
        self.doubts.iter().all(|doubt| doubt.since == frame)
    }
}
