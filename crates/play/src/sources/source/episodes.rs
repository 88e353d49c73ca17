//! Play as episodes: each becomes a source of its own, so that nothing learned can cross a join.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use onlooker_recording::{Outcome, Writer};
use onlooker_scene::{Role, Tracks};

use super::Source;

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
    pub fn outcomes(&self) -> Result<&[Outcome]> {
        if self.is_bare {
            return Ok(&[]);
        }
        let all = match self.outcomes.get() {
            Some(all) => all,
            None => {
                let read = self.read_outcomes()?;
                self.outcomes.get_or_init(|| read)
            }
        };
        let part =
            self.part.clone().map_or(0..all.len(), |part| part.start as usize..part.end as usize);
        Ok(all.get(part).unwrap_or_default())
    }

    fn read_outcomes(&self) -> Result<Vec<Outcome>> {
        let all: Vec<Outcome> = match &self.rows {
            Some(rows) => rows.iter().map(|row| row.outcome).collect(),
            None => self.whole_reader()?.map(|mut reader| reader.outcomes()).unwrap_or_default(),
        };
        Ok(if all.iter().all(|outcome| *outcome == Outcome::default()) { Vec::new() } else { all })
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
        // A film would be read from its start for each part.
        let seekable = if self.is_recording() {
            self.clone()
        } else {
            self.clone().with_progress(|_| {}).kept()?
        };
        let whole = Self { origin: seekable.origin, episodes: [0].into(), ..self.clone() };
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

    /// The sources, with none of their own rewards, lives or ends if that is `wanted`.
    pub fn pixels_only(sources: Vec<Self>, wanted: bool) -> Vec<Self> {
        let bare = |source| Self { is_bare: true, episodes: [0].into(), ..source };
        if wanted { sources.into_iter().map(bare).collect() } else { sources }
    }

    /// The bytes of a recording of it, which [`Self::from_bytes`] reads.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).map(|()| bytes)
    }

    pub(super) fn write_to(&self, out: impl Write) -> Result<()> {
        let (mut writer, mut outcomes) =
            (Writer::new(out, &self.header)?, self.outcomes()?.iter().copied());
        self.read(|step| Ok(writer.push(step, outcomes.next().unwrap_or_default())?))?;
        Ok(writer.finish().map(drop)?)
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
    pub fn first_empty<'a>(episodes: &'a [Self], tracks: &[&Tracks]) -> Option<&'a Self> {
        Self::first_without(episodes, |at| {
            let mut objects = tracks[at].scenes.iter().flat_map(|scene| &scene.objects);
            objects.any(|seen| seen.sighted && tracks[at].kinds[seen.kind].role == Role::Moving)
        })
    }
}
