//! The part of a recording that may be learned from.

use onlooker_scene::{Scene, Tracks};

/// A recording up to some frame.
#[derive(Clone, Copy)]
pub(crate) struct Play<'a> {
    pub tracks: &'a Tracks,
    pub end: usize,
}

impl<'a> Play<'a> {
    pub fn whole(tracks: &'a Tracks) -> Self {
        Self { tracks, end: tracks.scenes.len() }
    }

    /// All but the last fifth.
    pub fn first_part(tracks: &'a Tracks) -> Self {
        Self { tracks, end: tracks.scenes.len() - tracks.scenes.len() / 5 }
    }

    pub fn cut(&self) -> Tracks {
        let Tracks { kinds, scenery, frame_rate, .. } = self.tracks;
        let (kinds, scenery) = (kinds.clone(), scenery.clone());
        Tracks { kinds, scenes: self.scenes().to_vec(), scenery, frame_rate: *frame_rate }
    }

    pub fn scenes(&self) -> &'a [Scene] {
        &self.tracks.scenes[..self.end]
    }
}

/// A number that looks random, and differs for every input (SplitMix64's last step).
pub(crate) fn scramble(mut number: u64) -> u64 {
    for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)] {
        number = (number ^ number >> shift).wrapping_mul(factor);
    }
    number ^ number >> 31
}
