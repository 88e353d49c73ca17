use std::collections::BTreeMap;

use super::{Situation, Slope};
use crate::Tracks;

/// Rewrites the causal `frames` of `tracks` so that objects glide from sighting to sighting.
pub(super) fn between_sightings(tracks: &Tracks, slope: Slope, frames: &mut [Situation]) {
    for state in frames.iter_mut().flat_map(|frame| &mut frame.objects) {
        state.velocity = [0.0; 2];
    }
    let mut last_sightings: BTreeMap<u32, (usize, [f32; 2])> = BTreeMap::new();
    for (end, scene) in tracks.scenes.iter().enumerate() {
        last_sightings.retain(|id, _| scene.with_id(*id).is_some());
        for object in scene.objects.iter().filter(|object| object.sighted) {
            let to = object.position.map(|at| at as f32);
            let Some((start, from)) = last_sightings.insert(object.id, (end, to)) else { continue };
            let span = (end - start) as f32;
            let velocity = [0, 1].map(|axis| (to[axis] - from[axis]) / span);
            let left_alone = if slope == Slope::Ahead { end } else { start };
            for frame in (start..=end).filter(|frame| *frame != left_alone) {
                let share = (frame - start) as f32 / span;
                for state in frames[frame].objects.iter_mut().filter(|state| state.id == object.id)
                {
                    state.position =
                        [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share);
                    state.velocity = velocity;
                }
            }
        }
    }
}
