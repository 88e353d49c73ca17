//! The moments of the play at which a trigger began to hold.

use std::collections::{BTreeMap, BTreeSet};

use super::happenings::{AT_ONCE, Happenings, Occurrence, Sort, What};
use super::timeline::{Timeline, Tracklet};
use crate::mechanics::game::terrain::PieceGrid;
use crate::mechanics::model::{AXES, Contact, Entity, FINE, Pair, Side, Trigger, area, touch};

/// What vanishes on a touch is last seen short of it, so it is carried on for this many frames.
const CARRIED: usize = 3;
/// A flight is measured over at most this many frames.
pub(super) const FLIGHT: usize = 48;

/// In order of frame. Triggers that are not of touching or reaching have none.
pub(super) fn find(
    timeline: &Timeline,
    happenings: &Happenings,
    entities: &[Entity],
    entity: usize,
    trigger: &Trigger,
) -> Vec<Occurrence> {
    let grid = PieceGrid::new(timeline.pieces);
    let mut all = Vec::new();
    for subject in
        (0..timeline.tracklets.len()).filter(|at| timeline.tracklets[*at].entity == entity)
    {
        let finder = Finder { timeline, entities, subject, tracklet: &timeline.tracklets[subject] };
        all.extend(match trigger {
            Trigger::Touches { others, margin } if others.is_empty() => {
                finder.touching_pieces(happenings, &grid, *margin)
            }
            Trigger::Touches { others, margin } => finder.touching(others, *margin),
            &Trigger::Reaches(side, limit) => finder.reaching(side, limit),
            _ => Vec::new(),
        });
    }
    all.sort_by_key(|it| it.frame);
    all
}

struct Finder<'a> {
    timeline: &'a Timeline<'a>,
    entities: &'a [Entity],
    subject: usize,
    tracklet: &'a Tracklet,
}

impl Finder<'_> {
    fn bounds(&self, tracklet: &Tracklet, frame: usize) -> onlooker_scene::Rect {
        let mut place = tracklet.at(frame);
        if let Some(late) = (frame + 1).checked_sub(tracklet.end()).filter(|late| *late > 0) {
            let velocity = tracklet.before(frame, 8).velocity;
            place = AXES.map(|axis| place[axis] + velocity[axis] * late as i32 / FINE);
        }
        area(place, self.entities[tracklet.entity].size)
    }

    /// False for what is left of an object, such as a ghost's eyes, which has none of its powers.
    fn is_whole(&self, tracklet: &Tracklet, frame: usize) -> bool {
        let usual = self.entities[tracklet.entity].size;
        let shows = |frame: usize| area([0; 2], tracklet.size(frame)).area();
        3 * shows(frame - 2 * CARRIED).max(shows(frame)) > 2 * usual[0] * usual[1]
            || usual.iter().any(|side| *side < 4)
    }

    fn frames(&self) -> std::ops::Range<usize> {
        self.tracklet.start..self.tracklet.end() + CARRIED
    }

    fn occurrence(&self, frame: usize) -> Occurrence {
        let velocity = self.tracklet.before(frame - 1, FLIGHT).simplest();
        let contact =
            Contact { own: self.bounds(self.tracklet, frame), velocity, ..Contact::default() };
        Occurrence { frame, subject: self.subject, other: None, pieces: Vec::new(), contact }
    }

    fn touching(&self, others: &[usize], margin: Pair) -> Vec<Occurrence> {
        let (mut found, mut last_touch) = (Vec::new(), BTreeMap::new());
        for frame in self.frames() {
            let own = self.bounds(self.tracklet, frame);
            let ending = self.timeline.present[frame - CARRIED]
                .iter()
                .filter(|at| self.timeline.tracklets[**at].end() <= frame);
            for &at in self.timeline.present[frame].iter().chain(ending) {
                let other = &self.timeline.tracklets[at];
                if others.contains(&other.entity)
                    && at != self.subject
                    && touch(own, self.bounds(other, frame), margin)
                    && last_touch.insert(at, frame).is_none_or(|last| last + CARRIED < frame)
 // What begins in a touch, as a shot or debris does, has not come to it.
 && frame > other.start.max(self.tracklet.start) && self.is_whole(other, frame)
                {
                    let mut it = Occurrence { other: Some(at), ..self.occurrence(frame) };
                    it.contact.other = self.bounds(other, frame);
                    it.contact.origin = other.path[0][1];
                    it.contact.hits = found.len() as i32;
                    found.push(it);
                }
            }
        }
        found
    }

    /// Pieces that are met together make one occurrence.
    fn touching_pieces(
        &self,
        happenings: &Happenings,
        grid: &PieceGrid,
        margin: Pair,
    ) -> Vec<Occurrence> {
        let (mut found, mut last_touch) = (Vec::<Occurrence>::new(), BTreeMap::new());
        for frame in self.frames() {
            // A piece can go in the very frame that shows the touch, or be hidden by what touches it.
            let Some(status) = self.timeline.statuses[frame - CARRIED] else { continue };
            for piece in grid.touching(self.bounds(self.tracklet, frame), margin, &status.pieces) {
                if last_touch.insert(piece, frame).is_none_or(|last| last + CARRIED < frame) {
                    match found.last_mut().filter(|last| last.frame + CARRIED >= frame) {
                        Some(last) => last.pieces.push(piece),
                        None => {
                            found.push(Occurrence { pieces: vec![piece], ..self.occurrence(frame) })
                        }
                    }
                }
            }
        }
        let gone = happenings.following(&found, Sort::Remove, AT_ONCE, &BTreeSet::new());
        let breaks = Vec::from_iter(
            found.iter().zip(&gone).filter(|it| it.1.is_some()).map(|it| it.0.frame),
        );
        let turns = AXES.map(|axis| self.tracklet.turns(axis));
        for (it, gone) in found.iter_mut().zip(gone) {
            it.contact.other = grid.bounds(if let Some((What::PieceGone(piece), _)) = gone {
                piece
            } else {
                it.pieces[0]
            });
            it.contact.origin = it.contact.other.top;
            it.contact.rebound = AXES.map(|axis| {
                let last = turns[axis].iter().rfind(|turn| turn.0 + CARRIED < it.frame);
                last.is_some_and(|turn| {
                    breaks
                        .iter()
                        .any(|frame| *frame < it.frame && frame.abs_diff(turn.0) <= 2 * CARRIED)
                })
            });
        }
        found
    }

    /// Each is at the furthest point of one stay beyond the limit.
    fn reaching(&self, side: Side, limit: i32) -> Vec<Occurrence> {
        let beyond = |frame: &usize| {
            let bounds = self.bounds(self.tracklet, *frame);
            ([bounds.left, bounds.top][side.axis] - limit) * side.sign()
        };
        let frames = Vec::from_iter(self.tracklet.start..=self.tracklet.end());
        let stays = frames.chunk_by(|a, b| (beyond(a) >= 0) == (beyond(b) >= 0)).skip(1);
        let furthest = stays.filter_map(|stay| stay.iter().copied().max_by_key(beyond));
        furthest.filter(|frame| beyond(frame) >= 0).map(|frame| self.occurrence(frame)).collect()
    }
}
