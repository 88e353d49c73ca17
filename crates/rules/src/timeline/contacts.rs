//! What comes near what, and which object removed each piece of scenery.

use std::sync::Arc;

use onlooker_scene::Role;

use super::{Timeline, Tracklet};
use crate::game::PieceGrid;
use crate::language::{AXES, Character, Pair, swept};

/// Within the first many pixels two things touch, and within the second they are near.
const TOUCHING: i32 = 1;
const NEAR: i32 = 5;
/// A piece may be seen to be gone so many seconds after it went. One that is back by then only blinked.
const PIECE_SECONDS: f64 = 0.7;

/// A turn so soon after a touch comes of it.
const TURN_SECONDS: f64 = 0.08;

/// The frame in which two characters begin to touch. With one, it is a piece that it touches.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Touch {
    pub frame: usize,
    pub character: usize,
    pub other: Option<usize>,
}

impl Timeline<'_> {
    pub fn find_contacts(&mut self, characters: &[Character]) {
        let (grid, mut touching) = (PieceGrid::new(&self.layout.pieces), Vec::new());
        // For each character, the frames in which it is at a piece.
        let mut exposures = vec![1.0; characters.len()];
        self.touches.clear();
        for frame in self.games.iter().flat_map(|game| game.start + 1..game.end) {
            let mover = |&at: &usize| {
                let (tracklet, known) =
                    (&self.tracklets[at], &characters[self.tracklets[at].character]);
                (known.role == Role::Moving).then(|| {
                    (
                        at,
                        tracklet.character,
                        [tracklet.place(frame - 1), known.size],
                        tracklet.step(frame),
                    )
                })
            };
            let movers = Vec::from_iter(self.ticks[frame - 1].present.iter().filter_map(mover));
            let mut meetings = Vec::new();
            for (nth, &(at, character, area, by)) in movers.iter().enumerate() {
                for &(other, _, theirs, their_move) in
                    movers[..nth].iter().filter(|other| other.1 != character)
                {
                    let clearance =
                        swept(area, AXES.map(|axis| by[axis] - their_move[axis]), theirs);
                    meetings.extend((clearance <= NEAR).then_some((at, Some(other), clearance)));
                }
                let near = grid.near(
                    area,
                    NEAR + by[0].abs().max(by[1].abs()),
                    &self.ticks[frame - 1].status.pieces,
                );
                let clearance = near.map(|piece| swept(area, by, grid.boxes[piece])).min();
                meetings.extend(
                    clearance.filter(|pixels| *pixels <= NEAR).map(|pixels| (at, None, pixels)),
                );
            }
            let before = std::mem::take(&mut touching);
            for (at, other, clearance) in meetings {
                let mut is_new = clearance <= TOUCHING && !before.contains(&(at, other));
                for tracklet in other.into_iter().chain([at]) {
                    let tracklet = &mut self.tracklets[tracklet];
                    tracklet.sightings[frame - 1 - tracklet.start].is_near = true;
                    // What begins in a touch, as a shot or debris does, has not come to it.
                    is_new &= tracklet.start + 1 < frame;
                }
                touching.extend((clearance <= TOUCHING).then_some((at, other)));
                let (character, other) =
                    (self.tracklets[at].character, other.map(|at| self.tracklets[at].character));
                exposures[character] += f64::from(other.is_none());
                self.touches.extend(is_new.then_some(Touch { frame, character, other }));
            }
        }
        self.date_pieces(characters, &grid, &exposures);
    }

    /// A piece goes when it is first touched by the kind whose touches most often remove one.
    fn date_pieces(&mut self, characters: &[Character], grid: &PieceGrid, exposures: &[f64]) {
        let (span, mut changes) = (self.frames(PIECE_SECONDS), Vec::new());
        for game in &self.games {
            let mut there = self.ticks[game.start].status.pieces.to_vec();
            for frame in game.start + 1..game.end {
                let [before, now] = [frame - 1, frame].map(|at| &self.ticks[at].status.pieces);
                let pieces = 0..there.len().min(now.len()).min(grid.boxes.len())
                    * usize::from(!Arc::ptr_eq(before, now));
                for piece in pieces.filter(|piece| before.get(*piece) != now.get(*piece)) {
                    let mut later = self.ticks[frame..game.end.min(frame + span)].iter();
                    if there[piece] != now[piece]
                        && (now[piece]
                            || later.all(|tick| tick.status.pieces.get(piece) != Some(&true)))
                    {
                        there[piece] = now[piece];
                        let first = frame.saturating_sub(span).max(game.start + 1);
                        let suspects = (!now[piece])
                            .then(|| self.suspects(characters, grid.boxes[piece], first, frame));
                        changes.push((frame, piece, suspects.unwrap_or_default()));
                    }
                }
            }
        }
        let mut guilt = vec![0.0; characters.len()];
        for (at, _) in changes.iter().flat_map(|change| &change.2) {
            guilt[self.tracklets[*at].character] += 1.0 / exposures[self.tracklets[*at].character];
        }
        self.changes.clear();
        for (frame, piece, suspects) in changes {
            let guilt = |(at, _): &(usize, usize)| guilt[self.tracklets[*at].character];
            let culprit = suspects.into_iter().max_by(|a, b| guilt(a).total_cmp(&guilt(b)));
            // What bounces off a piece does so while that is still there.
            let turn = |at: usize, when: usize| {
                let tracklet = &self.tracklets[at];
                let came = AXES.map(|axis| {
                    tracklet.place(when - 1)[axis] - tracklet.place(when.saturating_sub(4))[axis]
                });
                let turns = |frame: &usize| {
                    AXES.into_iter().any(|axis| tracklet.step(*frame)[axis] * came[axis] < 0)
                };
                (when..=(when + self.frames(TURN_SECONDS)).min(tracklet.end() - 1))
                    .find(turns)
                    .unwrap_or(when)
            };
            let (tracklet, when) =
                culprit.map_or((None, frame), |(at, when)| (Some(at), turn(at, when)));
            self.changes.entry(when).or_default().push((piece, tracklet));
        }
    }

    /// Each tracklet that came to a box between two frames, with the frame of its last coming.
    fn suspects(
        &self,
        characters: &[Character],
        piece: [Pair; 2],
        first: usize,
        last: usize,
    ) -> Vec<(usize, usize)> {
        let mut around = Vec::from_iter(
            (first - 1..last).flat_map(|frame| self.ticks[frame].present.iter().copied()),
        );
        around.sort_unstable();
        around.dedup();
        let coming = |tracklet: &Tracklet| {
            let size = characters[tracklet.character].size;
            let clearance = |frame: usize| {
                swept([tracklet.place(frame - 1), size], tracklet.step(frame - 1), piece)
                    .min(swept([tracklet.place(frame - 1), size], tracklet.step(frame), piece))
            };
            let frames = first.max(tracklet.start + 1)..=last.min(tracklet.end());
            let least = frames.clone().map(clearance).min().filter(|least| *least <= NEAR)?.max(0);
            frames
                .rev()
                .skip_while(|frame| clearance(*frame) > least)
                .take_while(|frame| clearance(*frame) <= least)
                .last()
        };
        around.into_iter().filter_map(|at| Some((at, coming(&self.tracklets[at])?))).collect()
    }
}
