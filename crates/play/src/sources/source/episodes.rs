//! Play as episodes: each becomes a source of its own, so that nothing learned can cross a join.

use std::fs::File;
use std::io::{
    BufWriter, Read, Seek, SeekFrom, Write, {self},
};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use onlooker_recording::{Header, Outcome, Writer};
use onlooker_scene::{Role, Tracks};

use super::{Origin, Source};

/// Rates within this ratio are one. Consoles run at 50 to 60, and so does a GIF of their play.
const SAME_RATE: f64 = 1.25;

impl Source {
    /// The first frame of each episode that the source marked, or `[0]`.
    pub fn episodes(&self) -> &[u64] {
        &self.episodes
    }

    /// For one episode of a longer source, the number that its first frame has there. Else 0.
    pub fn start(&self) -> u64 {
        self.part.as_ref().map_or(0, |part| part.start)
    }

    /// The reward, lives and end of every frame, or of none where the source has none.
    pub fn outcomes(&self) -> Result<Vec<Outcome>> {
        if self.is_bare {
            return Ok(Vec::new());
        }
        let all =
            self.whole_reader()?.map_or_else(|| self.outcomes.to_vec(), |mut it| it.outcomes());
        let part = self.part.clone().map_or(0..all.len(), |it| it.start as usize..it.end as usize);
        Ok(all.get(part).unwrap_or_default().to_vec())
    }

    /// One source for each episode of these, in order. Each counts its frames from 0.
    pub fn split(sources: &[Self]) -> Result<Vec<Self>> {
        let split = |source: &Self| {
            let ends = source.episodes[1..].iter().copied().chain(source.frames);
            let marked =
                Vec::from_iter(source.episodes.iter().zip(ends).map(|(&start, end)| start..end));
            if marked.len() > 1 { source.parts(marked) } else { Ok(vec![source.clone()]) }
        };
        Ok(sources.iter().map(split).collect::<Result<Vec<_>>>()?.concat())
    }

    /// One source for each of some stretches, each of which is then one episode.
    pub fn parts(&self, stretches: Vec<Range<u64>>) -> Result<Vec<Self>> {
        if let [only] = &stretches[..]
            && only.start == 0
            && self.frames.is_none_or(|frames| frames == only.end)
        {
            return Ok(vec![self.clone()]);
        }
        let whole = Self { origin: self.seekable()?, episodes: [0].into(), ..self.clone() };
        let part = |Range { start, end }| {
            let part = Some(self.start() + start..self.start() + end);
            Self { part, frames: Some(end - start), ..whole.clone() }
        };
        Ok(stretches.into_iter().map(part).collect())
    }

    /// Whether it says itself where its episodes end.
    pub fn is_marked(&self) -> Result<bool> {
        Ok(self.part.is_some() || self.outcomes()?.iter().any(|outcome| outcome.end.is_some()))
    }

    /// The same play with none of its own rewards, lives or ends.
    pub fn pixels_only(self) -> Self {
        Self { is_bare: true, episodes: [0].into(), ..self }
    }

    /// An import would be read from its start for each episode, so it is copied to a nameless file.
    fn seekable(&self) -> Result<Origin> {
        if self.is_recording() {
            return Ok(self.origin.clone());
        }
        let failed = || {
            format!("cannot copy {} to the temporary folder; import it first", self.path.display())
        };
        let file = tempfile::tempfile().with_context(failed)?;
        let mut out = BufWriter::new(&file);
        self.clone().with_progress(|_| {}).write_to(&mut out, &self.header).with_context(failed)?;
        out.flush().with_context(failed)?;
        drop(out);
        Ok(Origin::Copy(file.into()))
    }

    /// The bytes of a recording of it, which [`Self::from_bytes`] reads.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes, &self.header).map(|()| bytes)
    }

    fn write_to(&self, out: impl Write, header: &Header) -> Result<()> {
        let (mut writer, mut outcomes) = (Writer::new(out, header)?, self.outcomes()?.into_iter());
        self.read(|step| Ok(writer.push(step, outcomes.next().unwrap_or_default())?))?;
        Ok(writer.finish().map(drop)?)
    }

    /// Frames a second, for whatever needs seconds. Refused where nobody has said.
    pub fn frame_rate(&self) -> Result<f64> {
        self.header.frame_rate.with_context(|| {
            format!(
                "{} does not say how long a picture lasts; import it with `frame_skip=N`, which is \
                 4 for Gymnasium's ALE/*-v5 and 1 where no frame was skipped",
                self.path.display()
            )
        })
    }

    /// Refuses play whose steps are longer or shorter than those of `whose`, such as "the model".
    pub fn check_rate(&self, rate: f64, whose: &str) -> Result<()> {
        let own = self.frame_rate()?;
        ensure!(
            own.max(rate) <= SAME_RATE * own.min(rate),
            "{} has {own:.0} frames a second, but {whose} has {rate:.0}; give play of that rate, \
             or correct its own by importing it with `frame_skip=N`",
            self.path.display()
        );
        Ok(())
    }

    /// The rate that all the sources have. Absent where none states one.
    pub fn common_rate(sources: &[Self]) -> Result<Option<f64>> {
        let timed = sources.iter().find_map(|source| Some((source.header.frame_rate?, source)));
        let Some((rate, first)) = timed else { return Ok(None) };
        let whose = first.path.display().to_string();
        sources.iter().try_for_each(|source| source.check_rate(rate, &whose))?;
        Ok(Some(rate))
    }

    /// The first file, among those that these are episodes of, in none of whose episodes `holds`.
    pub fn first_without(episodes: &[Self], holds: impl Fn(usize) -> bool) -> Option<&Self> {
        let numbers = Vec::from_iter(0..episodes.len());
        let mut files = numbers.chunk_by(|&at, &next| {
            episodes[at].path == episodes[next].path
                && episodes[at].start() < episodes[next].start()
        });
        files.find(|file| !file.iter().any(|&at| holds(at))).map(|file| &episodes[file[0]])
    }

    /// The first file in whose episodes' tracks no moving object ever shows.
    pub fn first_empty<'a>(episodes: &'a [Self], tracks: &[Tracks]) -> Option<&'a Self> {
        Self::first_without(episodes, |at| {
            let mut objects = tracks[at].scenes.iter().flat_map(|scene| &scene.objects);
            objects.any(|it| it.sighted && tracks[at].kinds[it.kind].role == Role::Moving)
        })
    }
}

/// One reader's place in a file that several share.
pub(super) struct SharedFile(pub Arc<File>, pub u64);

impl Read for SharedFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(bytes, self.1).inspect(|&count| self.1 += count as u64)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.1 = match to {
            SeekFrom::Start(place) => place,
            SeekFrom::End(by) => self.0.metadata()?.len().saturating_add_signed(by),
            SeekFrom::Current(by) => self.1.saturating_add_signed(by),
        };
        Ok(self.1)
    }
}
