//! Stretches of live play from all over some recordings, so that an hour takes no longer to fit to
//! than minutes.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use onlooker_recording::{Reader, Step, Writer};
use onlooker_scene::{Action, Frame, Layout, Status, in_parallel};
use onlooker_vision::sprite::{ClipFrame, Clips};

use crate::episodes::Detector;
use crate::games::profile::Profile;
use crate::sources::source::{ATARI_FRAME_RATE, Source};

/// Five minutes of play.
const MOST_FRAMES: u64 = 18_000;
/// Long enough to see slow things move.
const STRETCH: u64 = 900;
/// The most memory for the copies of imported play.
const MOST_COPIED_BYTES: usize = 32 << 20;

pub struct TrainingClips<'a> {
    clips: Vec<Clip>,
    profile: &'a Profile,
}

/// The chosen stretches of one source.
struct Clip {
    source: Source,
    stretches: Vec<Range<u64>>,
    /// The games in the source. What lies between them is not shown.
    games: Vec<Range<u64>>,
    /// The stretches end to end as a recording, which reads far faster than any import.
    copy: OnceLock<Option<Arc<[u8]>>>,
}

impl<'a> TrainingClips<'a> {
    pub fn of(sources: &[Source], profile: &'a Profile) -> Result<Self> {
        // The length of a video is not known ahead, so its start has to do.
        let unknown = (MOST_FRAMES / sources.len().max(1) as u64).max(STRETCH);
        let length = |source: &Source| source.frames().unwrap_or(unknown).max(1);
        let one_in = (sources.iter().map(length).sum::<u64>() / MOST_FRAMES).max(1);
        let mut turns = (0..one_in).cycle();
        let mut clip = |source: &Source| {
            let starts = (0..length(source)).step_by(STRETCH as usize);
            let mut stretches: Vec<Range<u64>> = Vec::new();
            for start in starts.filter(|_| turns.next() == Some(0)) {
                let from =
                    stretches.pop_if(|last| last.end == start).map_or(start, |last| last.start);
                stretches.push(from..(start + STRETCH).min(length(source)));
            }
            // Progress counts the tracking alone, which is most of the work wherever that is long.
            let source = source.clone().with_progress(|_| {});
            Clip { source, stretches, games: Vec::new(), copy: OnceLock::new() }
        };
        let clips = sources.iter().map(&mut clip).filter(|clip| !clip.stretches.is_empty());
        let clips = Vec::from_iter(clips);
        let room = MOST_COPIED_BYTES / clips.len().max(1);
        let with_games =
            |clip: Clip| anyhow::Ok(Clip { games: clip.find_games(profile, room)?, ..clip });
        Ok(Self { clips: in_parallel(clips, with_games)?, profile })
    }
}

impl Clip {
    /// There is no tracker yet, so the detector reads no counters.
    fn find_games(&self, profile: &Profile, room: usize) -> Result<Vec<Range<u64>>> {
        if self.source.is_marked()? {
            return Ok(Vec::from_iter(std::iter::once(0..u64::MAX)));
        }
        let (header, blank) = (self.source.header(), Layout::default());
        let end = self.stretches.last().map_or(0, |last| last.end);
        let numbering = profile.numbering(header);
        let watch = |end: u64, see: &mut dyn FnMut(&Frame, Action)| {
            let mut each = |step: &Step| see(&step.frame, profile.action(&step.input, &numbering));
            if self.source.is_recording() || self.stretches.len() > 1 || self.stretches[0].start > 0
            {
                return self.source.read_range(0..end, |_, step| {
                    each(step);
                    Ok(())
                });
            }
            self.read(room, |_, step| each(step))
        };
        let mut detector = Detector::primed_on(header.pace(), &blank, |frames, see| {
            if header.lossy { Ok(()) } else { watch(end.min(frames), see) }
        })?;
        let unread = Status::default();
        watch(end, &mut |frame, action| detector.see(frame, action, &unread))?;
        Ok(detector.episodes().iter().map(|game| game.start..game.end).collect())
    }

    fn read(&self, room: usize, mut each: impl FnMut(u64, &Step)) -> Result<()> {
        let numbers = self.stretches.iter().cloned().flatten();
        if let Some(Some(copy)) = self.copy.get() {
            let mut reader = Reader::from_bytes(self.source.path(), copy.clone())?;
            for number in numbers {
                reader.next_step()?.inspect(|step| each(number, step));
            }
        } else if self.source.is_recording() {
            for stretch in &self.stretches {
                self.source.read_range(stretch.clone(), |number, step| {
                    each(number, step);
                    Ok(())
                })?;
            }
        } else {
            self.import(room, each)?;
        }
        Ok(())
    }

    /// Reads a source that cannot seek, and keeps a copy if that fits in `room` bytes.
    fn import(&self, room: usize, mut each: impl FnMut(u64, &Step)) -> Result<()> {
        let header = self.source.header();
        let mut copy = Some(Writer::new(Vec::new(), header)?)
            .filter(|_| !header.lossy && self.copy.get().is_none());
        let end = self.stretches.last().map_or(0, |last| last.end);
        self.source.read_range(0..end, |number, step| {
            if self.stretches.iter().any(|stretch| stretch.contains(&number)) {
                each(number, step);
                copy.take_if(|copy| {
                    copy.push(step, Default::default()).is_err() || copy.bytes() > room as u64
                });
            }
            Ok(())
        })?;
        self.copy.get_or_init(|| Some(copy?.finish().ok()?.into()));
        Ok(())
    }
}

impl Clips for TrainingClips<'_> {
    type Error = anyhow::Error;

    fn is_lossy(&self) -> bool {
        self.clips.iter().any(|clip| clip.source.header().lossy)
    }

    fn frame_rate(&self) -> f64 {
        self.clips.first().map_or(ATARI_FRAME_RATE, |clip| clip.source.header().pace())
    }

    fn count(&self) -> usize {
        self.clips.len()
    }

    fn show(&self, clip: usize, watch: &mut dyn FnMut(ClipFrame)) -> Result<()> {
        let (clip, mut next) = (&self.clips[clip], None);
        let numbering = self.profile.numbering(clip.source.header());
        let outcomes = clip.source.outcomes()?;
        clip.read(MOST_COPIED_BYTES / self.clips.len(), |number, step| {
            let game = clip.games.get(clip.games.partition_point(|game| game.end <= number));
            if game.is_none_or(|game| number < game.start) {
                return;
            }
            let action = self.profile.action(&step.input, &numbering);
            let outcome = outcomes.get(number as usize).copied().unwrap_or_default();
            watch(ClipFrame {
                reward: outcome.reward,
                lives: outcome.lives,
                frame: &step.frame,
                action,
                cut: next.replace(number + 1) != Some(number)
                    || clip.source.episodes().binary_search(&number).is_ok(),
            });
        })
    }
}
