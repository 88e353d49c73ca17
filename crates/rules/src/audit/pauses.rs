//! Play with its pauses cut out. They would pass for entrances, reactions and easy predictions.

use std::collections::BTreeMap;

use onlooker_scene::{Object, Role, Scene, Tracks};

use super::entrance::{SHORTEST_ABSENCE, is_near};
use super::finding::Finding;

/// A shorter standstill in which all stays in sight is part of the game's rhythm.
const STANDSTILL: usize = 40;

/// Recordings without their pauses.
pub(super) struct Unpaused {
    pub tracks: Vec<Tracks>,
    /// For each frame that is kept, its number in the recording.
    frames: Vec<Vec<usize>>,
    pub frames_cut: usize,
}

impl Unpaused {
    pub fn of(recordings: &[Tracks]) -> Self {
        let (tracks, frames): (Vec<_>, Vec<Vec<usize>>) = recordings.iter().map(cut).unzip();
        let cuts = recordings.iter().zip(&frames).map(|(all, kept)| all.scenes.len() - kept.len());
        Self { frames_cut: cuts.sum(), tracks, frames }
    }

    /// Numbers a finding's clips as the recordings do.
    pub fn restore(&self, finding: &mut Finding) {
        finding
            .clips
            .iter_mut()
            .for_each(|clip| clip.frame = self.frames[clip.recording][clip.frame]);
    }
}

fn cut(tracks: &Tracks) -> (Tracks, Vec<usize>) {
    let is_seen =
        |object: &&Object| object.sighted && tracks.kinds[object.kind].role == Role::Moving;
    let seen = tracks.scenes.iter().map(|scene| scene.objects.iter().filter(is_seen).collect());
    let seen: Vec<Vec<&Object>> = seen.collect();
    // What flickers was last seen two frames before.
    let has_motion = |frame: usize| {
        seen[frame].iter().any(|now| {
            let mut lately = seen[frame.saturating_sub(2)..frame].iter().rev().flatten();
            lately.find(|then| then.id == now.id).is_some_and(|then| then.position != now.position)
        })
    };
    let (mut frames, mut scenes, mut old_ids) = (Vec::new(), Vec::new(), BTreeMap::new());
    let mut keep = |frame: usize, old_ids: &BTreeMap<u32, u32>| {
        let mut scene: Scene = tracks.scenes[frame].clone();
        scene.objects.iter_mut().for_each(|own| own.id = *old_ids.get(&own.id).unwrap_or(&own.id));
        scene.objects.sort_by_key(|object| object.id);
        frames.push(frame);
        scenes.push(scene);
    };
    let mut start = 0;
    while start < seen.len() {
        keep(start, &old_ids);
        let end = (start + 1..seen.len()).find(|frame| has_motion(*frame)).unwrap_or(seen.len());
        let (before, mut still) = (&seen[start], start + 1..end);
        let hides = still.clone().any(|frame| seen[frame].len() < before.len());
        if still.len() >= if hides { SHORTEST_ABSENCE } else { STANDSTILL } {
            // The frame that shows everything again already holds the next step.
            let is_back = end < seen.len() && seen[end - 1].len() > seen[end - 2].len();
            let resumed = end - usize::from(is_back);
            still = match seen.get(resumed).map(|after| matches(before, after)) {
                None => end..end,
                Some(Some(pairs)) => {
                    for (old, new) in pairs {
                        old_ids.insert(new, *old_ids.get(&old).unwrap_or(&old));
                    }
                    resumed..end
                }
                // Something came or went, so this was a wait within the game, such as for a serve.
                Some(None) => still.start.max(end.saturating_sub(STANDSTILL))..end,
            };
        }
        still.for_each(|frame| keep(frame, &old_ids));
        start = end;
    }
    let (kinds, scenery) = (tracks.kinds.clone(), tracks.scenery.clone());
    (Tracks { kinds, scenes, scenery, ..*tracks }, frames)
}

/// The ids before and after, if everything goes on from where it was.
fn matches(before: &[&Object], after: &[&Object]) -> Option<Vec<(u32, u32)>> {
    let mut left = after.to_vec();
    let pair = |old: &&Object| {
        let near =
            (0..left.len()).filter(|at| left[*at].kind == old.kind && is_near(old, left[*at]));
        let at = near.max_by_key(|at| left[*at].id == old.id)?;
        Some((old.id, left.swap_remove(at).id))
    };
    let pairs = before.iter().map(pair).collect::<Option<_>>()?;
    left.is_empty().then_some(pairs)
}
