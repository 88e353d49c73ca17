//! Stretches from all over some recordings, so that studying an hour takes no longer than minutes.

use onlooker_vision::sprite::{Footage, Shot};

use crate::profile::Profile;
use crate::source::Source;

/// Five minutes of play.
const MOST_FRAMES: u64 = 18_000;
/// Long enough to see slow things move.
const STRETCH: u64 = 900;

pub struct Excerpts<'a> {
    sources: Vec<Source>,
    profile: &'a Profile,
    /// One stretch in this many is taken.
    one_in: u64,
}

impl<'a> Excerpts<'a> {
    pub fn of(sources: &[Source], profile: &'a Profile) -> Self {
        let frames: u64 = sources.iter().map(|source| source.frames().unwrap_or(0)).sum();
        // Progress counts the tracking alone, which is most of the work wherever that is long.
        let sources = sources.iter().map(|source| source.clone().with_progress(|_| {})).collect();
        Self { sources, profile, one_in: (frames / MOST_FRAMES).max(1) }
    }
}

impl Footage for Excerpts<'_> {
    type Error = anyhow::Error;

    fn is_lossy(&self) -> bool {
        self.sources.iter().any(|source| source.header().lossy)
    }

    fn show(&self, watch: &mut dyn FnMut(Shot)) -> anyhow::Result<()> {
        for source in &self.sources {
            let (action_set, mut next) = (source.header().action_set, None);
            // The length of a video is not known ahead, so its start has to do.
            let end = source.frames().unwrap_or(MOST_FRAMES);
            source.read_range(0..end, |number, step| {
                if (number / STRETCH).is_multiple_of(self.one_in) {
                    let cut = next.replace(number + 1) != Some(number);
                    watch(Shot {
                        frame: &step.frame,
                        action: self.profile.action(&step.input, action_set),
                        cut,
                    });
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
