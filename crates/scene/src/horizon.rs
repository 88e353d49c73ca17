//! How long a model that runs freely, on real inputs, keeps an object near the real one.

use crate::{Action, Object, Scene, Tracks};

/// The starts of a long recording are thinned evenly to this many.
const MOST_STARTS: usize = 300;

/// The lengths of free runs that start all through one recording.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Horizon {
    /// For each start, the frames for which the object stayed within [`Self::TOLERANCE`] pixels of
    /// the real one, or was out of sight with it.
    pub frames: Vec<usize>,
}

impl Horizon {
    pub const TOLERANCE: i32 = 4;
    /// A run may start on one frame in this many, if the object has shown since the last such.
    pub const SPACING: usize = 30;
    /// A run is cut off here, and none starts nearer than this to the end.
    pub const LONGEST: usize = 600;

    /// The object keeps its mean velocity of the last two frames.
    pub fn of_constant_velocity(tracks: &Tracks, entity: &str) -> Self {
        let run = |(start, id): (usize, u32)| {
            let ends = tracks.scenes[start - 2].place(id).zip(tracks.scenes[start].place(id));
            let mut frames = 0;
            Self::length(tracks, start, id, |_| {
                frames += 1;
                ends.map(|(from, to)| [0, 1].map(|a| to[a] + (to[a] - from[a]) * frames / 2))
            })
        };
        Self { frames: Self::starts(tracks, entity).into_iter().map(run).collect() }
    }

    /// The length that this share of the runs falls short of. Absent if there was no start.
    pub fn quantile(&self, share: f64) -> Option<usize> {
        let mut frames = self.frames.clone();
        frames.sort_unstable();
        frames.get((frames.len().checked_sub(1)? as f64 * share) as usize).copied()
    }

    pub fn median(&self) -> Option<usize> {
        self.quantile(0.5)
    }

    /// The last real frame of each run, with the object to follow.
    pub fn starts(tracks: &Tracks, entity: &str) -> Vec<(usize, u32)> {
        let Some(kind) = tracks.kind_named(entity) else { return Vec::new() };
        let frames = Self::SPACING..tracks.scenes.len().saturating_sub(Self::LONGEST);
        let start = |frame: usize| {
            let &Object { id, .. } = tracks.scenes[frame].of_kind(kind)?;
            let lately = &tracks.scenes[frame - Self::SPACING..frame];
            lately.iter().all(|scene| scene.with_id(id).is_some()).then_some((frame, id))
        };
        let starts = Vec::from_iter(frames.step_by(Self::SPACING).filter_map(start));
        starts.iter().copied().step_by(starts.len().div_ceil(MOST_STARTS).max(1)).collect()
    }

    /// For how many frames after a start the places that `step` gives keep up with an object.
    pub fn length(
        tracks: &Tracks,
        start: usize,
        id: u32,
        mut step: impl FnMut(Action) -> Option<[i32; 2]>,
    ) -> usize {
        let keeps_up = |real: &&Scene| match (step(real.action), real.place(id)) {
            (Some([x, y]), Some([real_x, real_y])) => {
                f64::from(x - real_x).hypot(f64::from(y - real_y)) <= Self::TOLERANCE.into()
            }
            (simulated, real) => simulated == real,
        };
        tracks.scenes[start + 1..][..Self::LONGEST].iter().take_while(keeps_up).count()
    }
}
