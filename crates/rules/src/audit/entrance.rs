//! The moments at which one kind comes into sight, with all that could be seen before each.

use onlooker_scene::{Object, Scene};

use crate::cues::path::Path;
use crate::play::Play;

/// An object must have been out of sight for this long, so that a blink is no entrance.
pub(super) const SHORTEST_ABSENCE: usize = 8;
/// Something that shows within this many pixels of where it was has only gone on its way.
const NEAR: i32 = 16;
/// The most frames for which something is thought to fly on unseen.
const LONGEST_FLIGHT: u16 = 1200;
/// The frames over which a velocity is judged.
const GLANCE: usize = 4;
/// Something that first shows this near to a character was let go by it.
const LAUNCH: i32 = 6;

pub(super) fn is_near(one: &Object, other: &Object) -> bool {
    (0..2).all(|axis| (one.position[axis] - other.position[axis]).abs() <= NEAR)
}

/// One entrance, as it bears on one character and one axis.
pub(super) struct Entrance {
    pub recording: usize,
    /// The first frame that shows the newcomer.
    pub frame: usize,
    pub lead: usize,
    pub id: u32,
    /// Where the character stood in the frame before.
    pub stance: f64,
    /// Where the newcomer shows, how fast it goes, and where that takes it to the character's line.
    pub secrets: [f64; 3],
    /// All that an onlooker could go by: where each character stood, and how the last newcomer
    /// came and went.
    pub clues: Vec<f64>,
    pub is_launch: bool,
    /// Where and how fast the last one left.
    exit: [f64; 2],
}

/// A character that is watched, and a kind that comes and goes.
pub(super) struct Watch<'a> {
    pub plays: &'a [Play<'a>],
    pub paths: &'a [Path<'a>],
    pub newcomer: &'a str,
    /// The kinds besides those two.
    pub bystanders: Vec<&'a str>,
}

impl Watch<'_> {
    pub fn entrances(&self, axis: usize) -> Vec<Entrance> {
        let range = Path::range(&Vec::from_iter(
            self.plays.iter().map(|play| Path::of(play, self.newcomer)),
        ))[axis];
        let mut all: Vec<Entrance> = Vec::new();
        for (recording, (play, path)) in self.plays.iter().zip(self.paths).enumerate() {
            let (scenes, kind) = (play.scenes(), play.tracks.kind_named(self.newcomer));
            let (mut exit, mut last_entrance) = (None::<(usize, &Object)>, 0);
            for frame in 1..scenes.len().saturating_sub(GLANCE) {
                let of_kind =
                    |frame: usize| scenes[frame].objects.iter().filter(|it| Some(it.kind) == kind);
                // A tracker may keep one id for a thing that vanishes and at once shows elsewhere.
                let is_in = |scene: &Scene, own: &Object| {
                    scene.with_id(own.id).is_some_and(|same| is_near(own, same))
                };
                let gone = of_kind(frame - 1).find(|old| !is_in(&scenes[frame], old));
                exit = gone.map(|gone| (frame - 1, gone)).or(exit);
                let lately = &scenes[frame.saturating_sub(SHORTEST_ABSENCE)..frame];
                let is_new = |own: &&Object| lately.iter().rev().all(|scene| !is_in(scene, own));
                let Some(new) = of_kind(frame).find(is_new) else { continue };
                let quiet_since = std::mem::replace(&mut last_entrance, frame);
                let Some((left, gone)) = exit.filter(|(_, gone)| !is_near(gone, new)) else {
                    continue;
                };
                // However long the wait, the character is watched from its start.
                let is_alone = of_kind(frame - 1).next().is_none();
                let Some(end) = path.0[frame - 1] else { continue };
                let is_only = |scene: &Scene| {
                    scene.objects.iter().filter(|other| other.kind == end.kind).count() == 1
                };
                let sighting = |at: usize| {
                    let is_same = |own: &&Object| own.id == end.id || is_only(&scenes[at]);
                    Some((frame - at, path.0[at].filter(is_same)?))
                };
                let mut wait = if is_alone { left } else { quiet_since }..frame;
                let Some((lead, start)) = wait.find_map(sighting) else { continue };
                let Some(velocity) = velocity(scenes, frame, new.id) else { continue };
                if lead < SHORTEST_ABSENCE {
                    continue;
                }
                let at = |object: &Object| f64::from(object.position[axis]);
                let across = f64::from(end.position[1 - axis] - new.position[1 - axis]);
                let flight = if velocity[1 - axis] == 0.0 {
                    0.0
                } else {
                    (across / velocity[1 - axis]).abs()
                };
                let secrets =
                    [at(new), velocity[axis], mirrored(at(new) + velocity[axis] * flight, range)];

                let leaving =
                    left.checked_sub(GLANCE).and_then(|from| self::velocity(scenes, from, gone.id));
                let leaving = leaving.unwrap_or_default();
                let flown = at(gone) + leaving[axis] * (frame - left) as f64;
                let mut clues =
                    vec![at(start), flown, mirrored(flown, range), (frame - left) as f64];
                clues.extend(gone.position.map(f64::from).into_iter().chain(leaving));
                for back in 1..=3 {
                    clues.extend(
                        all.len()
                            .checked_sub(back)
                            .map_or(secrets.map(|_| 0.0), |at| all[at].secrets),
                    );
                }
                let bystander =
                    |name: &&str| scenes[frame - 1].of_kind(play.tracks.kind_named(name)?);
                clues.extend(self.bystanders.iter().map(|name| bystander(name).map_or(0.0, at)));
                let mut fellows = scenes[frame - 1].objects.iter().filter(|it| it.kind == end.kind);
                let is_launch = fellows.any(|it| it.bounds.grown(LAUNCH).overlaps(new.bounds));
                all.push(Entrance {
                    recording,
                    frame,
                    lead,
                    id: end.id,
                    stance: at(end),
                    secrets,
                    clues,
                    is_launch,
                    exit: [at(gone), leaving[axis]],
                });
            }
        }
        add_hidden_flights(&mut all, range);
        all
    }
}

/// Adds as clues where the last one would be after the fixed time that fits best. The frames that
/// passed do not tell that time, since some may have been a pause.
fn add_hidden_flights(entrances: &mut [Entrance], range: [i32; 2]) {
    for turns_early in [false, true] {
        let flown = |&Entrance { exit: [place, speed], .. }: &Entrance, frames: u16| {
            // Some games turn a thing back on the last step that would still fit.
            let step = if turns_early { (speed.abs().round() as i32).max(1) } else { 1 };
            let walls = range.map(|wall| wall - (wall - place as i32) % step);
            mirrored(place + speed * f64::from(frames), walls)
        };
        let miss = |frames: &u16| {
            entrances.iter().map(|own| (flown(own, *frames) - own.secrets[0]).abs()).sum::<f64>()
                as u64
        };
        let frames = (0..=LONGEST_FLIGHT).min_by_key(miss).unwrap_or(0);
        for entrance in entrances.iter_mut() {
            entrance.clues.push(flown(entrance, frames));
        }
    }
}

/// Over the frames after `from`, less a bounce among them.
fn velocity(scenes: &[Scene], from: usize, id: u32) -> Option<[f64; 2]> {
    let place = |frame: usize| Some(scenes[frame].with_id(id)?.position);
    let places: Vec<_> = (from..=from + GLANCE).map(place).collect::<Option<_>>()?;
    Some([0, 1].map(|axis| {
        let moves =
            Vec::from_iter(places.windows(2).map(|pair| f64::from(pair[1][axis] - pair[0][axis])));
        let way = moves.iter().rfind(|by| **by != 0.0).map_or(0.0, |by| by.signum());
        way * moves.iter().map(|by| by.abs()).sum::<f64>() / GLANCE as f64
    }))
}

/// Where something that bounces between two walls is, given where it would be without them.
fn mirrored(place: f64, [least, most]: [i32; 2]) -> f64 {
    let (least, span) = (f64::from(least), f64::from(most - least).max(1.0));
    least + span - ((place - least).rem_euclid(2.0 * span) - span).abs()
}
