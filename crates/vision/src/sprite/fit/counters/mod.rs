//! Finding the counters, and telling what each means from how it changes.

mod font;
mod proposals;
mod sides;
mod survey;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::{Meaning, Rect};
pub use proposals::propose;
pub use sides::{sides_are_told, take_sides};
pub use survey::Survey;

use crate::Pace;
use crate::numbers::line::CounterModel;
use crate::sprite::drawing::Drawing;

/// A number that shows on less than one frame in so many is one award, and not their sum.
const SELDOM: u32 = 20;
const MOST_LIVES: i64 = 9;

/// How well a candidate fits a meaning: its rank, its evidence, and what breaks a tie.
type Merit = (u8, usize, i32);

/// A possible counter, and what it showed.
#[derive(Clone)]
pub struct Candidate {
    pub model: CounterModel,
    /// For each stretch of play, each steady number and the frame on which it came.
    series: Vec<Vec<(u32, i64)>>,
    /// All frames, those on which it showed a number, and those on which it was unclear.
    frames: u32,
    read: u32,
    unclear: u32,
    /// Each digit as drawn, with its place from the right. Or each icon, by how many there were.
    samples: BTreeMap<(u8, usize), (Rect, Drawing)>,
    /// The most digits of a number that began with 0.
    padded: usize,
    filled: Option<Rect>,
    pace: Pace,
    /// The frames on which it was blank after showing 1.
    blank_at_one: u32,
    /// For the player's points, the opponent's and the lives: the changes that a source told of,
    /// and those of its own that went with one.
    told: [[usize; 2]; 3],
}

impl Candidate {
    /// `merit` where the source never told of a sort of change. Else only its word counts.
    fn merit_as_told(&self, sort: usize, merit: Option<Merit>) -> Option<Merit> {
        let ([told, agreeing], is_lives) = (self.told[sort], sort == 2);
        let own = self.count(|from, to| if is_lives { to < from } else { to > from });
        let agrees = 4 * agreeing > 3 * own
            && 3 * agreeing >= told.min(6)
            && (is_lives || self.model.icon.is_none());
        match told {
            0 => merit,
            // A game's last life is seldom drawn as lost, nor a point that ends it.
            1 if own == 0 => merit,
            _ => agrees.then_some((4, agreeing, merit.map_or(0, |merit| merit.2))),
        }
    }

    /// Each change: the frames since the one before, and the old and new numbers.
    fn changes(&self) -> impl Iterator<Item = (u32, i64, i64)> {
        self.series
            .iter()
            .flat_map(|series| series.windows(2))
            .map(|pair| (pair[1].0 - pair[0].0, pair[0].1, pair[1].1))
    }

    fn count(&self, test: impl Fn(i64, i64) -> bool) -> usize {
        self.changes().filter(|&(_, from, to)| test(from, to)).count()
    }

    fn numbers(&self) -> BTreeSet<i64> {
        self.series.iter().flatten().map(|&(_, number)| number).collect()
    }

    fn highest(&self) -> i64 {
        self.numbers().pop_last().unwrap_or(0)
    }

    /// A clock counts down, or up by one, at like intervals.
    fn is_clock(&self) -> bool {
        let mut steps = BTreeMap::<(u32, i64), usize>::new();
        self.changes()
            .filter(|(_, from, to)| to - from <= 1)
            .for_each(|(wait, from, to)| *steps.entry((wait, to - from)).or_default() += 1);
        let like = |&(wait, step): &(u32, i64)| -> usize {
            (wait.saturating_sub(1)..=wait + 1).filter_map(|wait| steps.get(&(wait, step))).sum()
        };
        let (most, all) = (steps.keys().map(like).max().unwrap_or(0), self.changes().count());
        all >= 8 && 10 * most >= 8 * all
    }

    /// How well it passes for a score: one that rises beats one that stays at 0, and that beats
    /// one that falls. Of those that rise, the one that shows the most and highest numbers is best.
    fn score_merit(&self) -> Option<Merit> {
        let numbers = self.numbers();
        // A fall by much is a new game.
        let (rises, falls) =
            (self.count(|from, to| to > from), self.count(|from, to| to < from && 2 * to > from));
        let starts_low =
            numbers.first().is_some_and(|&lowest| lowest == 0) || self.highest() > MOST_LIVES;
        let rank = match () {
            _ if self.model.icon.is_some() || self.is_clock() || self.lives_merit().is_some() => {
                return None;
            }
            // A wrong score is worse than none.
            _ if self.unclear > self.read || SELDOM * self.read < self.frames => return None,
            _ if rises > 2 * falls && starts_low => 3,
            _ if rises > 2 * falls && numbers.len() > 2 => 3,
            _ if numbers.len() == 1 && self.highest() == 0 && 4 * self.read > 3 * self.frames => 2,
            _ if numbers.len() > 1 && self.highest() > MOST_LIVES => 1,
            _ => return None,
        };
        Some((
            rank,
            numbers.len() + 2 * self.highest().max(1).ilog10() as usize,
            self.read as i32 / 64 * self.model.area.height,
        ))
    }

    /// How well it passes for lives, which are few and go one at a time.
    fn lives_merit(&self) -> Option<usize> {
        let (losses, other_falls) =
            (self.count(|from, to| to + 1 == from), self.count(|from, to| to + 1 < from));
        let gains = self.count(|from, to| to == from + 1);
        let hasty = self
            .changes()
            .filter(|&(wait, from, to)| to < from && wait < self.pace.frames(60))
            .count();
        // Before the first game there may be none.
        let mut firsts = self.series.iter().filter_map(|series| series.iter().find(|it| it.1 > 0));
        let starts_full = firsts.any(|first| first.1 > 1);
        let fits = (2..=MOST_LIVES).contains(&self.highest()) && starts_full && !self.is_clock();
        (fits && losses > gains + 2 * other_falls + 2 * hasty).then_some(losses)
    }
}

/// Picks the score, its rival across the screen, the lives and any other number that changes.
///
/// `roamed` says whether moving things keep to a place.
pub fn choose(
    mut candidates: Vec<Candidate>,
    roamed: Option<&dyn Fn(Rect) -> bool>,
) -> Vec<CounterModel> {
    let known = roamed.is_some();
    let roamed = |area| roamed.is_some_and(|roamed| roamed(area));
    candidates.retain(|c| {
        c.filled.is_some()
            && (2 * c.read >= c.frames || !roamed(c.model.area) || c.lives_merit().is_some())
    });
    let mut chosen: Vec<CounterModel> = Vec::new();
    let mut take = |meaning, merit: &dyn Fn(&Candidate) -> Option<Merit>| {
        let merits =
            candidates.iter().enumerate().filter_map(|(at, c)| Some((merit(c)?, Reverse(at))));
        let counter = candidates.remove(merits.max()?.1.0).finish(meaning);
        candidates.retain(|other| !other.model.area.overlaps(counter.area));
        chosen.push(counter);
        chosen.last().map(|counter| counter.area)
    };
    if let Some(score) = take(Meaning::Score, &|c| c.merit_as_told(0, c.score_merit())) {
        take(Meaning::Opponent, &|other| {
            let area = other.model.area;
            let level = (area.top - score.top).abs() <= 1 && area.height == score.height;
            // A poor player loses points as evenly as a clock ticks.
            let is_rout = other.is_clock()
                && other.count(|from, to| to == from + 1) > other.count(|from, to| to < from);
            other.merit_as_told(1, other.score_merit().or(is_rout.then_some((2, 0, 0)))).filter(
                |merit| {
                    level
                        && merit.0 > 1
                        && (other.numbers().contains(&0) || other.highest() > MOST_LIVES)
                },
            )
        });
    }
    take(Meaning::Lives, &|c| {
        let losses = c.lives_merit().filter(|_| c.model.icon.is_none() || !roamed(c.model.area));
        // Ammunition goes one at a time too, but is made up more often, and before it has run out.
        let refills =
            c.count(|from, to| to > from + 1) + 4 * c.count(|from, to| to > from && from > 1);
        let merit = losses.map(|losses| {
            // Scenery that passes for icons is often hidden.
            let clarity = (1000 * u64::from(c.read) / u64::from(c.frames.max(1))) as usize;
            let evidence = (1 + losses) * clarity.pow(2) / (1 + refills).pow(2);
            (u8::from(losses > refills), evidence, c.model.icon.is_some().into())
        });
        c.merit_as_told(2, merit).filter(|_| c.highest() <= MOST_LIVES)
    });
    let changing = |c: &Candidate| {
        let fits = c.model.icon.is_none() && c.changes().count() > 0 && !roamed(c.model.area);
        fits.then_some((0, c.read as usize, 0))
    };
    while known && take(Meaning::Other, &changing).is_some() {}
    chosen
}
