//! Where the same visible history leads to different outcomes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::finding::{Exhibit, Finding};
use super::reaction::Reaction;
use crate::cues::path::Path;
use crate::play::{Play, scramble};
use crate::stats::{BLOCK, share, sign_flip};

/// The frames of a history.
const HISTORY: usize = 8;
/// Any object within this many pixels is part of a history.
const NEAR: i32 = 8;
const MOST_PLACES: usize = 3;

/// The steps whose history had been seen before, and how many of them went another way.
///
/// A history is the last eight frames of the character and of all that it reacts to, with any
/// object close by. While the character is out of sight, it is also how long that has lasted.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HiddenState {
    pub repeats: usize,
    pub divergent: usize,
    /// The 95% interval of the effect.
    pub interval: [f64; 2],
    /// Its effect is the share of the repeats that diverge.
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Hidden,
    Appears([i32; 2]),
    Moves([i32; 2]),
}

impl Outcome {
    fn words(self) -> String {
        match self {
            Self::Hidden => "is out of sight".into(),
            Self::Appears([x, y]) => format!("appears at {x}, {y}"),
            Self::Moves([dx, dy]) => format!("moves by {dx}, {dy}"),
        }
    }

    /// What is in doubt, where one history led to both.
    fn question(self, other: Self) -> &'static str {
        match (self, other) {
            (Self::Appears(_), Self::Appears(_)) => "where it appears",
            (Self::Appears(_), _) | (_, Self::Appears(_)) => "when it appears",
            (Self::Moves(one), Self::Moves(other)) if one == [0; 2] || other == [0; 2] => {
                "whether it moves"
            }
            (Self::Moves(one), Self::Moves(other)) if one[0] != other[0] => "its move in x",
            (Self::Moves(_), Self::Moves(_)) => "its move in y",
            _ => "when it vanishes",
        }
    }
}

#[derive(Clone, Copy)]
struct Visit {
    recording: usize,
    frame: usize,
    id: Option<u32>,
    outcome: Outcome,
}

impl HiddenState {
    pub(super) fn of(plays: &[Play], name: &str, reactions: &[Reaction]) -> Self {
        let (mut latest, mut blocks) = (BTreeMap::<u64, Visit>::new(), Vec::new());
        let mut places = BTreeMap::<&str, (usize, [Visit; 2])>::new();
        for (recording, play) in plays.iter().enumerate() {
            let (path, first_block) = (Path::of(play, name), blocks.len());
            blocks.resize(first_block + play.end.div_ceil(BLOCK), [0.0; 2]);
            for (frame, history) in histories(play, &path, reactions) {
                let (before, now) = (path.0[frame - 1], path.0[frame]);
                let outcome = match (before, now) {
                    (None, Some(now)) => Outcome::Appears(now.position),
                    _ => path.step(frame).map_or(Outcome::Hidden, Outcome::Moves),
                };
                let visit = Visit { recording, frame, id: before.or(now).map(|it| it.id), outcome };
                let Some(twin) = latest.insert(history, visit) else { continue };
                let block = &mut blocks[first_block + frame / BLOCK];
                block[1] += 1.0;
                if twin.outcome != outcome {
                    block[0] += 1.0;
                    places.entry(outcome.question(twin.outcome)).or_insert((0, [twin, visit])).0 +=
                        1;
                }
            }
        }
        let mut places = Vec::from_iter(places);
        places.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        places.truncate(MOST_PLACES);
        let [divergent, repeats] =
            [0, 1].map(|at| blocks.iter().map(|block| block[at] as usize).sum());
        let listed = Vec::from_iter(
            places.iter().map(|(question, (count, _))| format!("{question} ({count})")),
        );
        let summary = match (repeats, divergent) {
            (0, _) => "no history repeats, so there is nothing to compare".into(),
            (_, 0) => format!("all {repeats} repeated histories led to the same outcome"),
            _ => format!(
                "{divergent} of {repeats} repeated histories led to another outcome: {}",
                listed.join(", ")
            ),
        };
        let clips = places.iter().flat_map(|(question, (_, visits))| {
            visits.map(|Visit { recording, frame, id, outcome }| {
                let caption = format!("In doubt: {question}. Here it {}.", outcome.words());
                Exhibit { recording, frame, lead: HISTORY, id, caption }
            })
        });
        let (effect, interval) = share(&blocks);
        let p = if repeats == 0 {
            f64::NAN
        } else {
            sign_flip(&Vec::from_iter(blocks.iter().map(|block| block[0])))
        };
        Self {
            repeats,
            divergent,
            interval,
            finding: Finding { summary, effect, p, clips: clips.collect() },
        }
    }
}

/// Each frame that has a full history before it, with a hash of that.
fn histories(play: &Play, path: &Path, reactions: &[Reaction]) -> Vec<(usize, u64)> {
    let mix = |hash: u64, value: i32| scramble(hash.wrapping_add(value as u64).wrapping_add(1));
    let looks = |path: &Path| {
        let mut absence = 0;
        Vec::from_iter(path.0.iter().map(|object| {
            absence = if object.is_some() { 0 } else { absence + 1 };
            object.map_or(absence as u64, |it| {
                mix(mix(mix(0, it.position[0]), it.position[1]), it.symbol as i32)
            })
        }))
    };
    let neighbours = path.0.iter().zip(play.scenes()).map(|(own, scene)| {
        let near = scene
            .objects
            .iter()
            .filter(|it| own.is_some_and(|own| own.bounds.grown(NEAR).overlaps(it.bounds)));
        near.fold(0, |hash, it| hash ^ mix(mix(it.kind as u64, it.position[0]), it.position[1]))
    });
    let mut parts = vec![(looks(path), 1), (neighbours.collect(), 1)];
    for reaction in reactions {
        let inputs = play.scenes().iter().map(|scene| {
            mix(scene.action.buttons.0.into(), scene.action.pointer.unwrap_or(0).into())
        });
        let seen = reaction
            .kind()
            .map_or_else(|| inputs.collect(), |kind| looks(&path.nearest(play, kind)));
        parts.push((seen, reaction.delay.min(1)));
    }
    let longest = HISTORY + reactions.iter().map(|reaction| reaction.delay).max().unwrap_or(0);
    let history = |frame: usize| {
        let windows = parts.iter().flat_map(|(seen, age)| &seen[frame - longest..=frame - age]);
        (frame, windows.fold(0, |hash: u64, look| scramble(hash.wrapping_add(1)) ^ look))
    };
    (longest..play.end).map(history).collect()
}
