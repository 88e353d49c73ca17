//! Everything in the play that motion alone does not account for, and that rules should.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::Status;

use super::timeline::{Timeline, Tracklet};
use crate::mechanics::model::{AXES, Contact, Effect, Entity, Motion};

/// An object is being pushed if it goes this many pixels, within twice as many frames, with no
/// stick held that way.
const PUSHED: usize = 3;
/// A piece that is back within this many frames was only blinking or hidden.
const BLINK: usize = 40;

const LONGEST_DELAY: isize = 220;

/// The first and the last frame, counted from a trigger.
pub(super) type Window = [isize; 2];
pub(super) const AT_ONCE: Window = [-3, 8];

/// What a happening is, and to which tracklet or piece.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum What {
    End(usize),
    Turn(usize, usize),
    Push(usize),
    PieceGone(usize),
    Points,
    LifeLost,
}

/// A happening and its frame.
pub(super) type Happening = (What, usize);

/// The effects that are sought, before their amounts are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Vanish,
    Remove,
    Bounce(usize),
    Push,
    Points,
    LoseLife,
}

impl Sort {
    pub const ALL: [Self; 7] = [
        Self::Bounce(0),
        Self::Bounce(1),
        Self::Push,
        Self::Vanish,
        Self::Remove,
        Self::Points,
        Self::LoseLife,
    ];

    pub fn of(effect: &Effect) -> Option<Self> {
        Some(match effect {
            Effect::Vanish => Self::Vanish,
            Effect::Remove => Self::Remove,
            Effect::Bounce(axis) => Self::Bounce(*axis),
            Effect::Push(..) => Self::Push,
            Effect::Points(_) => Self::Points,
            Effect::LoseLife => Self::LoseLife,
            _ => return None,
        })
    }

    /// When its effect may show. An explosion delays a vanishing, and a death scene the loss of a
    /// life, by a time that is the same at every death.
    pub fn windows(self) -> Vec<Window> {
        match self {
            Self::Vanish | Self::Bounce(_) => vec![AT_ONCE],
            Self::Remove => vec![AT_ONCE, [-3, 32]],
            Self::Push => vec![[-8, 4]],
            Self::Points => vec![AT_ONCE, [-3, 24], [-3, 70]],
            Self::LoseLife => {
                (-4..LONGEST_DELAY).step_by(12).map(|from| [from, from + 24]).collect()
            }
        }
    }
}

/// A moment at which a trigger began to hold.
pub(super) struct Occurrence {
    pub frame: usize,
    /// Tracklets: the one that the rule is about, and the one that it touched.
    pub subject: usize,
    pub other: Option<usize>,
    /// The pieces that it touched.
    pub pieces: Vec<usize>,
    pub contact: Contact,
}

impl Occurrence {
    /// The happenings that would be its effect of one sort.
    pub fn expects(&self, sort: Sort) -> Vec<What> {
        match sort {
            Sort::Vanish => vec![What::End(self.subject)],
            Sort::Remove => self
                .other
                .map(What::End)
                .into_iter()
                .chain(self.pieces.iter().copied().map(What::PieceGone))
                .collect(),
            Sort::Bounce(axis) => vec![What::Turn(self.subject, axis)],
            Sort::Push => vec![What::Push(self.subject)],
            Sort::Points => vec![What::Points],
            Sort::LoseLife => vec![What::LifeLost],
        }
    }
}

pub(super) struct Happenings {
    all: BTreeSet<Happening>,
    /// The points that each frame brought.
    pub points: BTreeMap<usize, i32>,
    /// How often each thing happens in a frame. An entity stands here in place of its tracklets.
    rates: BTreeMap<What, f64>,
    entity_of: Vec<usize>,
}

impl Happenings {
    pub fn of(timeline: &Timeline, entities: &[Entity]) -> Self {
        let (mut all, mut points) = (BTreeSet::new(), BTreeMap::new());
        for (at, tracklet) in timeline.tracklets.iter().enumerate() {
            all.extend(timeline.vanishes(tracklet).then_some((What::End(at), tracklet.end())));
            match entities[tracklet.entity].motion {
                Motion::Straight | Motion::Marches(_)
                    if entities[tracklet.entity].heading.is_none() =>
                {
                    let turns = AXES.into_iter().flat_map(|axis| tracklet.turns(axis));
                    all.extend(turns.map(|(frame, side)| (What::Turn(at, side.axis), frame)));
                }
                Motion::Steered { keeps_going: false, .. } => {
                    all.extend(
                        pushes(timeline, tracklet).into_iter().map(|frame| (What::Push(at), frame)),
                    );
                }
                _ => {}
            }
        }
        for (frame, pair) in (1..).zip(timeline.statuses.windows(2)) {
            match *pair {
                [Some(before), Some(now)] => {
                    all.extend(now.life_lost.then_some((What::LifeLost, frame)));
                    points.extend(points_between(before, now).map(|gained| (frame, gained)));
                    if !std::sync::Arc::ptr_eq(&before.pieces, &now.pieces) {
                        let gone = before
                            .pieces
                            .iter()
                            .zip(now.pieces.iter())
                            .enumerate()
                            .filter(|it| it.1 == (&true, &false));
                        let stays_gone = |piece: usize| {
                            let later = timeline.statuses[frame..frame + BLINK].iter().flatten();
                            later.step_by(4).all(|it| it.pieces.get(piece) != Some(&true))
                        };
                        all.extend(
                            gone.filter(|it| stays_gone(it.0))
                                .map(|(piece, _)| (What::PieceGone(piece), frame)),
                        );
                    }
                }
                // Recordings that stop at the end of a game stop before it shows.
                [Some(last), None] if last.last_life && !last.over => {
                    _ = all.insert((What::LifeLost, frame))
                }
                _ => {}
            }
        }
        all.extend(points.keys().map(|frame| (What::Points, *frame)));
        let entity_of = timeline.tracklets.iter().map(|it| it.entity).collect();
        let mut happenings = Self { all, points, rates: BTreeMap::new(), entity_of };
        let mut exposures = vec![0; entities.len()];
        timeline.tracklets.iter().for_each(|it| exposures[it.entity] += it.path.len());
        let frames = timeline.frames().count();
        for &(what, _) in &happenings.all {
            let exposure = match happenings.general(what) {
                What::End(entity) | What::Turn(entity, _) | What::Push(entity) => exposures[entity],
                What::PieceGone(_) => frames * timeline.pieces.len(),
                What::Points | What::LifeLost => frames,
            };
            *happenings.rates.entry(happenings.general(what)).or_default() += 1.0 / exposure as f64;
        }
        happenings
    }

    fn general(&self, what: What) -> What {
        match what {
            What::End(at) => What::End(self.entity_of[at]),
            What::Turn(at, axis) => What::Turn(self.entity_of[at], axis),
            What::Push(at) => What::Push(self.entity_of[at]),
            What::PieceGone(_) => What::PieceGone(0),
            other => other,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = Happening> {
        self.all.iter().copied()
    }

    /// For each occurrence, the first happening of a sort in its window that is not `taken` and that
    /// no earlier occurrence has.
    pub fn following(
        &self,
        occurrences: &[Occurrence],
        sort: Sort,
        window: Window,
        taken: &BTreeSet<Happening>,
    ) -> Vec<Option<Happening>> {
        let mut used = BTreeSet::new();
        let first = |it: &Occurrence| {
            let [first, last] = window.map(|after| it.frame.saturating_add_signed(after));
            let within = |what| self.all.range((what, first)..=(what, last));
            let near = it.expects(sort).into_iter().flat_map(within);
            let found = *near
                .filter(|it| !taken.contains(it) && !used.contains(*it))
                .min_by_key(|it| it.1)?;
            used.insert(found);
            Some(found)
        };
        occurrences.iter().map(first).collect()
    }

    /// Of a sort's windows, the one in which it follows most often beyond chance.
    pub fn usual_window(&self, occurrences: &[Occurrence], sort: Sort) -> Window {
        let hits = |window: &Window| {
            let followed = self.following(occurrences, sort, *window, &BTreeSet::new());

            let by_chance: f64 =
                occurrences.iter().map(|it| self.by_chance(it, sort, *window)).sum();
            followed.iter().flatten().count() as f64 - by_chance
        };
        sort.windows()
            .into_iter()
            .rev()
            .max_by(|a, b| hits(a).total_cmp(&hits(b)))
            .unwrap_or(AT_ONCE)
    }

    /// The chance that a happening of a sort falls in an occurrence's window for no reason.
    pub fn by_chance(&self, occurrence: &Occurrence, sort: Sort, [first, last]: Window) -> f64 {
        let rate: f64 = occurrence
            .expects(sort)
            .iter()
            .filter_map(|it| self.rates.get(&self.general(*it)))
            .sum();
        (1.0 - (-rate * (last - first + 1) as f64).exp()).clamp(1e-3, 0.95)
    }
}

/// A number that falls was misread or has wrapped round, and is no award.
fn points_between(before: &Status, now: &Status) -> Option<i32> {
    let rise = |old: Option<i64>, new: Option<i64>| {
        old.zip(new).map_or(0, |(old, new)| (new - old).max(0))
    };
    let points = rise(before.score, now.score) - rise(before.opponent, now.opponent);
    i16::try_from(points)
        .ok()
        .filter(|points| (1..=30_000).contains(&points.unsigned_abs()))
        .map(i32::from)
}

/// The frames on which a steered object begins to go where the stick does not send it.
fn pushes(timeline: &Timeline, tracklet: &Tracklet) -> Vec<usize> {
    let is_unasked = |(frame, by): &(usize, [i32; 2])| {
        let sticks = &timeline.actions[frame - PUSHED..=frame + 2 * PUSHED];
        AXES.iter().any(|&axis| {
            by[axis].abs() >= PUSHED as i32
                && sticks.iter().all(|it| it.buttons.direction()[axis] != by[axis].signum())
        })
    };
    let frames =
        Vec::from_iter(tracklet.moves(2 * PUSHED).filter(is_unasked).map(|it| it.0 + PUSHED));
    frames.chunk_by(|a, b| b - a <= PUSHED).map(|run| run[0]).collect()
}
