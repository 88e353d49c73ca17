//! A stratified sample of one kind's steps: the value of every term, and what followed.

use onlooker_scene::Role;

use super::Play;
use super::bits::Bits;
use super::survey::Survey;
use crate::lists::rule::{Aspect, Character, Condition, Values};
use crate::lists::term::{AXES, Term};
use crate::lists::world::{KindMap, Truth, World};
use crate::play::scramble;

/// The most rows kept of surprising steps, and of the rest. Longer play is thinned evenly.
const MOST_ROWS: [usize; 2] = [12_000, 24_000];

/// Past this many bursts of mistakes, a rule must fix more to be believed.
const MANY_BURSTS: f32 = 2500.0;

pub(super) struct Sample {
    pub terms: Vec<Term>,
    pub columns: Vec<Vec<i16>>,
    pub truths: Vec<Truth>,
    /// The frame of each row, counted through all the play.
    frames: Vec<usize>,
    /// The rows of steps that went on as before.
    pub calm: Bits,
    /// How many steps a surprising row stands for, and a calm one.
    pub weights: [f32; 2],
}

#[derive(Default)]
struct Stratum {
    /// A step is kept if its lot ends in this many zero bits.
    level: u32,
    rows: Vec<Row>,
}

struct Row {
    lot: u64,
    frame: usize,
    truth: Truth,
    values: Vec<i16>,
}

impl Sample {
    /// Runs through the play, with the rules of the `planners` deciding ahead of the subject.
    pub fn take(
        plays: &[Play],
        characters: &[Character],
        surveys: &[Survey],
        subject: usize,
        planners: &[usize],
        terms: Vec<Term>,
        seed: u64,
    ) -> Self {
        let (mut strata, mut steps) = (<[Stratum; 2]>::default(), scramble(seed));
        let is_display = characters[subject].role == Role::Display;
        let mut earlier = 0;
        for (recording, play) in plays.iter().enumerate() {
            let mut world = World::new(characters, &play.tracks.scenery);
            let kind_map = KindMap::new(characters, &play.tracks.kinds);
            for (frame, scene) in play.scenes().iter().enumerate() {
                let (mut shown, mut planned) = (kind_map.shown(scene), false);
                for shown in &mut shown {
                    shown.short = Some(surveys[shown.character].short(recording, frame));
                }
                world.press(scene.action);
                for at in (0..world.bodies(subject).len()).filter(|_| frame > 0) {
                    let body = &world.bodies(subject)[at];
                    let truth = Truth::of(subject, body, &shown);
                    let steady = |axis| {
                        truth.says(Aspect::Move(axis)).is_none_or(|by| by == body.rhythm(axis))
                    };
                    let changes =
                        truth.says(Aspect::Symbol).is_some_and(|symbol| symbol != body.symbol);
                    let calm = !truth.comes_or_goes()
                        && AXES.map(steady) == [true; 2]
                        && !(is_display && changes);
                    steps = steps.wrapping_add(1);
                    let (stratum, lot) = (&mut strata[usize::from(calm)], scramble(steps));
                    if lot.trailing_zeros() < stratum.level {
                        continue;
                    }
                    if !std::mem::replace(&mut planned, true) {
                        planners.iter().for_each(|planner| world.plan_for(*planner));
                    }
                    let mut values = Vec::with_capacity(terms.len());
                    world.view(subject, at).values(&terms, &mut values);
                    stratum.rows.push(Row { lot, frame: earlier + frame, truth, values });
                    if stratum.rows.len() > MOST_ROWS[usize::from(calm)] {
                        stratum.level += 1;
                        stratum.rows.retain(|row| row.lot.trailing_zeros() >= stratum.level);
                    }
                }
                world.see(&shown);
            }
            earlier += play.end;
        }
        Self::of(strata, terms)
    }

    fn of(mut strata: [Stratum; 2], terms: Vec<Term>) -> Self {
        // Shuffled, so that the first rows of any set are a fair sample of it.
        strata.iter_mut().for_each(|stratum| stratum.rows.sort_unstable_by_key(|row| row.lot));
        let rows = Vec::from_iter(strata.iter().flat_map(|stratum| &stratum.rows));
        let mut columns = vec![Vec::with_capacity(rows.len()); terms.len()];
        for block in rows.chunks(64) {
            for (at, column) in columns.iter_mut().enumerate() {
                column.extend(block.iter().map(|row| row.values[at]));
            }
        }
        Self {
            terms,
            columns,
            truths: rows.iter().map(|row| row.truth).collect(),
            frames: rows.iter().map(|row| row.frame).collect(),
            calm: Bits::from_fn(rows.len(), |row| row >= strata[0].rows.len()),
            weights: [0, 1].map(|at| (1u64 << strata[at].level) as f32),
        }
    }

    pub fn len(&self) -> usize {
        self.truths.len()
    }

    pub fn column(&self, term: Term) -> Option<&[i16]> {
        Some(&self.columns[self.terms.iter().position(|known| *known == term)?])
    }

    pub fn set_column(&mut self, term: Term, values: Vec<i16>) {
        if let Some(at) = self.terms.iter().position(|known| *known == term) {
            self.columns[at] = values;
        }
    }

    /// The rows on which a condition holds. One on an unknown term holds on none.
    pub fn holding(&self, condition: &Condition) -> Bits {
        match (self.column(condition.term), condition.values) {
            (Some(values), Values::Range(low, high)) if low <= high => {
                Bits::within(values, [low, high], condition.negated)
            }
            (Some(values), _) => Bits::from_fn(values.len(), |row| condition.holds(values[row])),
            (None, _) => Bits::from_fn(self.len(), |_| false),
        }
    }

    /// How many of some mistakes a condition can fix by chance. That grows with their number,
    /// and where they come in bursts, as those of a formation do.
    pub fn noise(&self, wrong: &Bits) -> f32 {
        let mut moments = Vec::from_iter(wrong.rows().map(|row| self.frames[row] / 2));
        let count = moments.len().max(1) as f32;
        moments.sort_unstable();
        moments.dedup();
        let bursts = moments.len().max(1) as f32;
        let thinning = self.weights[0] * (self.weights[1] / self.weights[0]).max(1.0).powf(0.1);
        (bursts / MANY_BURSTS).sqrt().max(1.0) * (count / bursts) * thinning
    }

    /// How many steps some rows stand for.
    pub fn weigh(&self, rows: &Bits) -> f32 {
        self.weigh_in(rows, rows)
    }

    /// How many steps the rows that are in both sets stand for.
    pub fn weigh_in(&self, rows: &Bits, others: &Bits) -> f32 {
        let all = rows.count_in(others) as f32;
        if self.weights[0] == self.weights[1] {
            return all * self.weights[0];
        }
        let calm = rows.and(others).count_in(&self.calm) as f32;
        (all - calm) * self.weights[0] + calm * self.weights[1]
    }
}
