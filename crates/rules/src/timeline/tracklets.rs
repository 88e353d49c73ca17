//! Tracks cut into unbroken tracklets, with the frames in which an object was only hidden filled in.

use onlooker_scene::{Object, Observations};

use super::Timeline;
use crate::game::could_reach;
use crate::language::{AXES, Character, FINE, Pair, Side};

/// An object has turned round if it keeps to each way for so many frames.
const STEADY: i32 = 6;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sighting {
    pub position: Pair,
    /// That by which it came here. The first has that with which it set out.
    pub velocity: Pair,
    /// What it moved beyond that, in pixels.
    pub jump: Pair,
    pub symbol: i32,
    /// On each axis, whether it was drawn a pixel short of its position.
    pub is_short: [bool; 2],
    /// Whether it was out of sight.
    pub is_guessed: bool,
    /// Whether the next step takes it near something else.
    pub is_near: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Tracklet {
    pub character: usize,
    /// The tracker's, when it was last seen.
    pub id: u32,
    pub start: usize,
    /// Never empty.
    pub sightings: Vec<Sighting>,
}

impl Tracklet {
    /// The first frame without it.
    pub fn end(&self) -> usize {
        self.start + self.sightings.len()
    }

    pub fn get(&self, frame: usize) -> Option<&Sighting> {
        self.sightings.get(frame.checked_sub(self.start)?)
    }

    /// Where it is, or was nearest in time.
    pub fn place(&self, frame: usize) -> Pair {
        self.sightings[frame.clamp(self.start, self.end() - 1) - self.start].position
    }

    /// Its move into a frame. Past its end it goes on as it did.
    pub fn step(&self, frame: usize) -> Pair {
        let frame = frame.min(self.end() - 1).max(1);
        AXES.map(|axis| self.place(frame)[axis] - self.place(frame - 1)[axis])
    }

    /// From its first place to its last.
    pub fn travel(&self) -> Pair {
        AXES.map(|axis| self.place(self.end())[axis] - self.place(0)[axis])
    }

    /// Whether one more step would have taken it at least so far.
    pub fn ends_beyond(&self, side: Side, limit: i32) -> bool {
        let own = self.place(self.end())[side.axis] + self.step(self.end())[side.axis];
        if side.onward { own >= limit } else { own <= limit }
    }

    fn could_reach(&self, frame: usize, place: Pair) -> bool {
        let (last, back) = (self.end() - 1, (self.sightings.len() - 1).clamp(1, 4));
        // By the length of its path, so that a turn takes nothing off its speed.
        let speed = AXES.map(|axis| {
            let steps = (0..back).map(|ago| self.step(last.saturating_sub(ago))[axis].abs());
            steps.sum::<i32>().min(999) * FINE / back as i32
        });
        could_reach(self.place(last), speed, (frame - last) as i32, place)
    }

    /// One that `flies` and is not far on has gone some way and come back.
    fn extend(&mut self, frame: usize, object: &Object, flies: bool) {
        let (last, frames) =
            (self.sightings[self.sightings.len() - 1], (frame + 1 - self.end()) as i32);
        // At a pixel and a half a frame, a short step is followed by a long one.
        let (latest, before) = (self.step(frame), self.step(self.end().saturating_sub(2)));
        let by = AXES.map(|axis| match (before[axis], latest[axis]) {
            (long @ (2 | -2), short) if long == 2 * short => long,
            (_, latest) => latest,
        });
        let between = |step: i32| {
            let along = |axis: usize| {
                let (gone, by) = (object.position[axis] - last.position[axis], by[axis]);
                if !flies
                    || by.abs() < 2
                    || gone * by.signum() > 0
                    || gone.abs() > by.abs() * frames
                {
                    return (2 * gone * step + frames).div_euclid(2 * frames);
                }
                if 2 * step <= frames + gone / by + 1 {
                    by * step
                } else {
                    gone + by * (frames - step)
                }
            };
            Sighting {
                position: AXES.map(|axis| last.position[axis] + along(axis)),
                is_guessed: true,
                ..last
            }
        };
        self.sightings.extend((1..frames).map(between).chain([sighting(object)]));
        self.id = object.id;
    }
}

fn sighting(object: &Object) -> Sighting {
    Sighting {
        position: object.position,
        symbol: object.symbol.min(i32::MAX as u32) as i32,
        ..Sighting::default()
    }
}

impl Timeline<'_> {
    /// Makes the tracklets anew.
    pub fn trace(&mut self, plays: &[Observations], characters: &[Character]) {
        let owners = |play: &Observations| {
            let owner = |kind: &onlooker_scene::Kind| {
                characters.iter().position(|known| known.kind == kind.name)
            };
            Vec::from_iter(play.tracks.kinds.iter().map(owner))
        };
        let (owners, mut all) = (Vec::from_iter(plays.iter().map(owners)), Vec::<Tracklet>::new());
        for game in &self.games {
            let mut open: Vec<usize> = Vec::new();
            for frame in game.clone() {
                let [recording, number] = self.ticks[frame].source;
                let owned = |object: &'_ Object| Some((owners[recording][object.kind]?, *object));
                let mut shown = Vec::from_iter(
                    plays[recording].tracks.scenes[number].objects.iter().filter_map(owned),
                );
                shown.retain(|(owner, object)| object.sighted || characters[*owner].hides == 0);
                shown.retain(|(owner, object)| !characters[*owner].is_wreck(object.symbol));
                open.retain(|at| {
                    frame - all[*at].end() <= characters[all[*at].character].hides as usize
                });
                // By id first, and then by place, as the watcher does.
                for is_by_id in [true, false] {
                    shown.retain(|(owner, object)| {
                        let is_it = |old: &Tracklet| {
                            let is_sure =
                                is_by_id && (old.end() == frame || characters[*owner].is_confined);
                            let is_alike = if is_by_id {
                                old.id == object.id
                            } else {
                                characters[*owner].hides > 0
                            };
                            is_alike
                                && old.character == *owner
                                && old.end() <= frame
                                && (is_sure || old.could_reach(frame, object.position))
                        };
                        let found = open.iter().copied().rfind(|at| is_it(&all[*at]));
                        found
                            .inspect(|at| {
                                all[*at].extend(
                                    frame,
                                    object,
                                    !characters[*owner].is_confined
                                        && characters[*owner].heading.is_none(),
                                )
                            })
                            .is_none()
                    });
                }
                for (character, object) in shown {
                    // What passes behind another shows in two parts, and is still one.
                    let is_twin = |old: &Tracklet| {
                        old.get(frame).is_some_and(|now| now.position == object.position)
                            && old.character == character
                    };
                    if open.iter().any(|at| is_twin(&all[*at])) {
                        continue;
                    }
                    open.push(all.len());
                    all.push(Tracklet {
                        character,
                        id: object.id,
                        start: frame,
                        sightings: vec![sighting(&object)],
                    });
                }
            }
        }
        self.tracklets = all.into_iter().flat_map(|whole| by_heading(whole, characters)).collect();
        self.tracklets.sort_by_key(|tracklet| tracklet.start);
        self.ticks.iter_mut().for_each(|tick| tick.present.clear());
        for (at, tracklet) in self.tracklets.iter().enumerate() {
            self.ticks[tracklet.start..tracklet.end()]
                .iter_mut()
                .for_each(|tick| tick.present.push(at));
        }
    }
}

/// Where a kind is split by the way that its objects go: the parts that go each way.
fn by_heading(mut whole: Tracklet, characters: &[Character]) -> Vec<Tracklet> {
    let known = &characters[whole.character];
    let Some(way) = known.heading else { return vec![whole] };
    let (mut parts, mut sign) = (Vec::new(), 0);
    for frame in (whole.start + 1..whole.end()).rev() {
        let by = whole.step(frame)[way.axis].signum();
        // A step back may be only the tracker's jitter.
        let came = whole.place(frame)[way.axis]
            - whole.place(frame.saturating_sub(STEADY as usize))[way.axis];
        let goes = whole.place(frame + STEADY as usize)[way.axis] - whole.place(frame)[way.axis];
        if by * sign < 0 && 2 * came * sign <= -STEADY && 2 * goes * sign >= STEADY {
            parts.push(Tracklet {
                start: frame + 1,
                sightings: whole.sightings.split_off(frame + 1 - whole.start),
                ..whole
            });
        }
        sign = if by == 0 { sign } else { by };
    }
    parts.push(whole);
    for part in &mut parts {
        let goes = |other: &Character| {
            other.kind == known.kind
                && other.heading.is_some_and(|way| part.travel()[way.axis] * way.sign() > 0)
        };
        part.character = characters.iter().position(goes).unwrap_or(part.character);
    }
    parts
}
