//! A stratified sample of one kind's steps, with the value of every term at each.

use onlooker_scene::Role;

use super::split::Bins;
use super::vocabulary;
use crate::game::{Setup, View, World};
use crate::language::{AXES, Aspect, Axis, GAME, LARGEST, Rules, Side, Term, Whom};
use crate::play::scramble;
use crate::timeline::{Stake, Timeline, Tracklet};

/// The most rows of steps in which something changes, of those near something else, and of the rest.
const MOST_ROWS: [usize; 3] = [3000, 2000, 2500];
/// The player, and the kinds of a game that has only so many, get this many times as many.
const FEW_KINDS: usize = 4;
const FAVOUR: usize = 3;
/// So many events of each sort are blamed.
const MOST_EVENTS: usize = 300;
/// All clearances from so many pixels on are alike.
const APART: i32 = 9;
pub(super) const NONE: u32 = u32::MAX;

/// Whose steps they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Bodies,
    /// The kind's as a whole, or the game's.
    Absent,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The frame that the step leads into.
    pub frame: usize,
    /// The object, or the one that appears.
    pub tracklet: Option<usize>,
    /// How many steps it stands for. 0 where it is only kept to be blamed.
    pub weight: f32,
    pub is_held_out: bool,
    pub arrivals: Option<i32>,
    /// How far it is let go to each side.
    pub limits: [i16; 4],
}

pub(super) struct Sample {
    pub character: usize,
    pub subject: Subject,
    /// In the order of deciding: the steadier first.
    pub axes: [Axis; 2],
    /// Whether its rules are worth a longer search.
    pub is_favoured: bool,
    pub is_player: bool,
    pub heeded: Vec<Whom>,
    pub glides: [bool; 2],
    pub terms: Vec<Term>,
    pub columns: Vec<Vec<i16>>,
    pub rows: Vec<Row>,
    pub bins: Bins,
    /// One step in so many is kept of each stratum.
    pub thinning: [u64; 3],
}

/// For each sort of event and each frame, the event whose cause may lie in it.
pub(super) struct Windows {
    pub events: [Vec<u32>; 3],
    /// One event in so many is blamed.
    pub thinning: [u32; 3],
}

impl Windows {
    pub fn of(timeline: &Timeline) -> Self {
        let [before, after] = timeline.window();
        let events = timeline.events.each_ref().map(|events| {
            let mut nearest = vec![NONE; timeline.ticks.len()];
            for (at, (frame, _)) in events.iter().enumerate().rev() {
                nearest
                    [frame.saturating_sub(before)..(frame + after + 1).min(timeline.ticks.len())]
                    .fill(at as u32);
            }
            events.iter().enumerate().for_each(|(at, (frame, _))| nearest[*frame] = at as u32);
            nearest
        });
        Self {
            events,
            thinning: timeline
                .events
                .each_ref()
                .map(|events| (events.len() / MOST_EVENTS + 1) as u32),
        }
    }

    /// The same with only some of the gains.
    pub fn of_gains(timeline: &Timeline, is_kept: &[bool]) -> Self {
        let (mut windows, gain) = (Self::of(timeline), Stake::Gain as usize);
        let is_left_out = |event: &&mut u32| is_kept.get(**event as usize) == Some(&false);
        windows.events[gain].iter_mut().filter(is_left_out).for_each(|event| *event = NONE);
        windows.thinning[gain] = 1;
        windows
    }

    /// The event of a frame, if that is one of those blamed.
    pub fn blamed(&self, stake: Stake, frame: usize) -> Option<u32> {
        Some(self.events[stake as usize][frame])
            .filter(|at| *at != NONE && at.is_multiple_of(self.thinning[stake as usize]))
    }
}

/// 0 for a step in which something changes, 1 for one near something, and 2 for the rest.
fn stratum(timeline: &Timeline, at: usize, frame: usize) -> usize {
    let tracklet = &timeline.tracklets[at];
    let Some((before, now)) = tracklet.get(frame - 1).zip(tracklet.get(frame)) else { return 0 };
    let breaks = || timeline.truth(at, frame, Aspect::Remove(Whom::Piece)) != Some(0);
    match now.velocity != before.velocity
        || now.jump != [0; 2]
        || now.is_short != [false; 2]
        || before.is_near && breaks()
    {
        true => 0,
        false => 2 - usize::from(before.is_near),
    }
}

impl Sample {
    /// For each character, that of its objects and that of the kind as a whole, as far as it has them.
    pub fn take(timeline: &Timeline, rules: &Rules, seed: u64) -> Vec<Self> {
        let moving = Vec::from_iter(
            (0..rules.characters.len()).filter(|at| rules.characters[*at].role == Role::Moving),
        );
        let is_born = |at: &&usize| !timeline.is_player(&rules.characters[**at]);
        let subjects = moving.iter().map(|at| (*at, Subject::Bodies));
        let subjects = subjects
            .chain(moving.iter().filter(is_born).chain([&GAME]).map(|at| (*at, Subject::Absent)));
        let new =
            |(at, subject)| Self::new(timeline, rules, at, subject, moving.len() <= FEW_KINDS);
        let (mut samples, windows) = (Vec::from_iter(subjects.map(new)), Windows::of(timeline));
        let (setup, seed) =
            (Setup::new(rules, timeline.kinds, timeline.layout, true), scramble(seed));
        let mut values = vec![Vec::new(); samples.len()];
        timeline.replay(&setup, |world, frame| {
            let is_blamed =
                Stake::ALL.into_iter().any(|stake| windows.blamed(stake, frame).is_some());
            if timeline.ticks[frame].is_live || is_blamed {
                let step = Step { timeline, setup: &setup, frame, is_blamed, seed };
                samples
                    .iter_mut()
                    .zip(&mut values)
                    .for_each(|(sample, values)| sample.look(&step, world, values));
            }
        });
        use rayon::prelude::*;
        samples.par_iter_mut().zip(values).for_each(|(sample, values)| sample.arrange(&values));
        samples.retain(|sample| !sample.rows.is_empty());
        samples
    }

    fn new(
        timeline: &Timeline,
        rules: &Rules,
        character: usize,
        subject: Subject,
        are_few: bool,
    ) -> Self {
        let (known, mut steps, mut unrest) = (&rules.characters[character], [0; 3], [0; 2]);
        for (at, tracklet) in
            timeline.tracklets.iter().enumerate().filter(|(_, own)| own.character == character)
        {
            for frame in tracklet.start + 1..(tracklet.end() + 1).min(timeline.ticks.len()) {
                steps[stratum(timeline, at, frame)] += usize::from(timeline.ticks[frame].is_live);
                let pair = tracklet.get(frame - 1).zip(tracklet.get(frame));
                AXES.into_iter().for_each(|axis| {
                    unrest[axis] +=
                        usize::from(pair.is_some_and(|(a, b)| a.velocity[axis] != b.velocity[axis]))
                });
            }
        }
        if subject == Subject::Absent {
            steps = [timeline.of(character).count(), 0, timeline.ticks.len()];
        }
        let is_favoured = are_few || timeline.is_player(known);
        let most = MOST_ROWS.map(|rows| if is_favoured { rows * FAVOUR } else { rows });
        Self {
            character,
            subject,
            axes: if unrest[0] <= unrest[1] || known.lands { [0, 1] } else { [1, 0] },
            is_favoured,
            is_player: timeline.is_player(known),
            heeded: vocabulary::heeded(timeline, rules, character),
            glides: known.speeds.each_ref().map(Option::is_some),
            terms: vocabulary::terms(timeline, rules, character, subject),
            columns: Vec::new(),
            rows: Vec::new(),
            bins: Bins::default(),
            thinning: [0, 1, 2].map(|stratum| steps[stratum].div_ceil(most[stratum]).max(1) as u64),
        }
    }

    /// Takes the rows of one step that its lots choose. `values` are row by row.
    fn look(&mut self, step: &Step, world: &mut World, values: &mut Vec<i16>) {
        let (&Step { timeline, setup, frame, is_blamed, seed }, character) = (step, self.character);
        let thinning = self.thinning;
        let weight = |stratum: usize, who: usize| {
            let is_drawn = scramble(seed ^ (frame as u64) << 24 ^ who as u64)
                .is_multiple_of(thinning[stratum]);
            if is_drawn && timeline.ticks[frame].is_live { thinning[stratum] as f32 } else { 0.0 }
        };
        let row = Row {
            frame,
            tracklet: None,
            weight: 0.0,
            is_held_out: timeline.is_held_out(frame),
            arrivals: None,
            limits: [i16::MAX; 4],
        };
        if self.subject == Subject::Bodies {
            let count = world.crowds[character].bodies.len();
            for view in (0..count).map(|at| world.view(setup, character, at)) {
                let at = view.body.id as usize - 1;
                let stratum = stratum(timeline, at, frame);
                let weight = weight(stratum, at);
                if weight > 0.0
                    || is_blamed && (count <= 2 || is_suspect(&timeline.tracklets[at], frame))
                {
                    let view = timeline.before_jump(view, frame);
                    let limits = Side::ALL.map(|side| view.limit(side).min(LARGEST) as i16);
                    self.push(Row { tracklet: Some(at), weight, limits, ..row }, &view, values);
                }
            }
            return;
        }
        let (mut arrivals, newborn) =
            (world.arrivals(setup, character), Vec::from_iter(world.newborn(character).map(Some)));
        let weight = weight(if newborn.is_empty() { 2 } else { 0 }, character);
        if weight > 0.0 && (arrivals.is_some() || !newborn.is_empty())
            || character == GAME && (weight > 0.0 || is_blamed)
        {
            for tracklet in if newborn.is_empty() { vec![None] } else { newborn } {
                let new = tracklet.map(|at| &timeline.tracklets[at]);
                let row = Row { tracklet, weight, arrivals: arrivals.take(), ..row };
                self.push(row, &world.birth_view(setup, character, new), values);
            }
        }
    }

    fn push(&mut self, row: Row, view: &View, values: &mut Vec<i16>) {
        self.rows.push(row);
        let most = |term: &Term| if term.is_clearance() { APART } else { 32_000 };
        values.extend(
            self.terms.iter().map(|term| view.value(*term).clamp(-32_000, most(term)) as i16),
        );
    }

    /// Stores the values by column, without the terms that never vary.
    fn arrange(&mut self, values: &[i16]) {
        let width = self.terms.len();
        let mut columns = vec![Vec::with_capacity(self.rows.len()); width];
        for block in values.chunks(64 * width) {
            for (at, column) in columns.iter_mut().enumerate() {
                column.extend(block[at..].iter().step_by(width));
            }
        }
        let varies = |(term, column): &(Term, Vec<i16>)| {
            term.is_fine() || column.iter().any(|value| *value != column[0])
        };
        (self.terms, self.columns) =
            std::mem::take(&mut self.terms).into_iter().zip(columns).filter(varies).unzip();
        self.bins = Bins::of(&self.columns);
    }

    pub fn column(&self, term: Term) -> Option<&[i16]> {
        Some(&self.columns[self.terms.iter().position(|known| *known == term)?])
    }
}

/// In a crowd, only what meets something or soon goes is likely to have caused an event.
fn is_suspect(tracklet: &Tracklet, frame: usize) -> bool {
    tracklet.get(frame - 1).is_some_and(|before| before.is_near)
        || tracklet.get(frame + 2).is_none()
}

struct Step<'a> {
    timeline: &'a Timeline<'a>,
    setup: &'a Setup,
    frame: usize,
    is_blamed: bool,
    seed: u64,
}
