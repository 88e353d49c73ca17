//! Play written out again: as a recording, or in a form that other programs read.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use onlooker_files::output::{self, Existing, Output};
use onlooker_recording::export::{Gif, Mp4, Npz, PngFolder};
use onlooker_recording::import::extension;
use onlooker_recording::{Header, Outcome, Step, Writer};
use onlooker_scene::Frame;

use crate::draw::overlay::Overlay;
use crate::games::profile::Profile;
use crate::sources::inputs_csv;
use crate::sources::source::Source;

/// What to take from a source, and how to show it.
#[derive(Debug, Clone)]
pub struct Export<'a> {
    pub source: &'a Source,
    /// Goes with the frames. By default the source's own.
    pub header: Header,
    /// May pass the end.
    pub frames: Range<u64>,
    /// Gives the action codes.
    pub profile: Profile,
    /// For pictures: what to draw, and how many times each row is shown.
    pub overlay: Option<(Overlay, u32)>,
    /// Files that were read besides the source, such as a profile, and may not be replaced.
    pub inputs: Vec<PathBuf>,
}

impl<'a> Export<'a> {
    /// All of a source, as it is.
    pub fn of(source: &'a Source) -> Self {
        let header = source.header().clone();
        let profile = Profile::of_play(&header);
        Self { source, header, frames: 0..u64::MAX, profile, overlay: None, inputs: Vec::new() }
    }

    /// Writes in the form that the target's extension names, or PNG frames into a folder.
    /// Gives the number of frames.
    pub fn to(&self, target: &Path, existing: Existing) -> Result<u64> {
        let inputs = [Source::files(self.source.path()), self.inputs.clone()].concat();
        let claim = || Output::claim(target, existing, &inputs);
        let folder = target.is_dir() || target.as_os_str().as_encoded_bytes().ends_with(b"/");
        let form = if folder { String::new() } else { extension(target) };
        let pictures = ["", "gif", "mp4"].contains(&form.as_str());
        ensure!(
            pictures || self.overlay.is_none(),
            "overlays go only on GIF, MP4 and PNG frames; leave them out"
        );
        match form.as_str() {
            "" => self.to_folder(target, existing, &inputs),
            "olr" => self.to_recording(&claim()?),
            "npz" => self.to_npz(&claim()?),
            "gif" => claim()?.write_with(|file| {
                let mut gif = Gif::new(file, self.header.pace());
                let count = self.each(|_, frame, _| Ok(gif.push(frame)?))?;
                Ok(gif.finish().map(|()| count)?)
            }),
            "mp4" => self.to_video(&claim()?),
            "csv" => claim()?.write_with(|file| self.with_inputs(file, |_, _| Ok(()))),
            other => bail!(
                "{}: .{other} is not a form that can be written; end the name in .npz, .gif, .mp4, \
                 .csv or .olr, or in / for a folder of PNG frames",
                target.display()
            ),
        }
    }

    /// Writes a recording, whatever the output's extension.
    pub fn to_recording(&self, output: &Output) -> Result<u64> {
        let mut header = self.header.clone();
        // A part that lacks the start cannot be replayed from power-on.
        header.emulation = header.emulation.filter(|_| self.frames.start == 0);
        output.write_with(|file| {
            let mut writer = Writer::new(file, &header)?;
            let mut outcomes = self.outcomes()?.into_iter();
            let count = self
                .each(|_, _, step| Ok(writer.push(step, outcomes.next().unwrap_or_default())?))?;
            Ok(writer.finish().map(|_| count)?)
        })
    }

    fn to_npz(&self, output: &Output) -> Result<u64> {
        let Range { start, end } = self.frames;
        let known = self.source.frames().map(|frames| Ok(frames.min(end).saturating_sub(start)));
        let count = known.unwrap_or_else(|| self.each(|_, _, _| Ok(())))?;
        output.write_with(|file| {
            let mut npz = Npz::new(file, count).with_outcomes(self.outcomes()?);
            self.each(|_, frame, step| {
                Ok(npz.push(frame, &step.input, self.profile.code_of(&step.input))?)
            })?;
            Ok(npz.finish(&self.header).map(|()| count)?)
        })
    }

    fn to_video(&self, output: &Output) -> Result<u64> {
        let failed = || format!("cannot write {}", output.path().display());
        let (_, draft) = output.draft()?;
        let mut video = Mp4::new(&draft, self.header.pace());
        let count = self.each(|_, frame, _| video.push(frame).with_context(failed))?;
        video.finish().with_context(failed)?;
        output.publish(draft).map(|()| count)
    }

    /// Frames left from a longer export would pass for this one's, so replacing removes those.
    fn to_folder(&self, folder: &Path, existing: Existing, read: &[PathBuf]) -> Result<u64> {
        let shown = folder.display();
        let failed = || format!("cannot write into {shown} (check its rights and free space)");
        let real = |path: &Path| path.canonicalize().ok();
        ensure!(
            !folder.exists() || read.iter().all(|input| real(input) != real(folder)),
            "{shown} is also the input; choose another folder"
        );
        fs::create_dir_all(folder).with_context(failed)?;
        let lock = fs::File::open(folder).with_context(failed)?;
        ensure!(
            !matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)),
            "another export is writing into {shown}; choose another folder"
        );
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let ours = |name: &str| PngFolder::writes(name) || name == inputs_csv::FILE;
        let old: Vec<_> =
            entries.filter(|entry| ours(&entry.file_name().to_string_lossy())).collect();
        let read: BTreeSet<_> = read.iter().filter_map(|input| real(input)).collect();
        if let Some(entry) =
            old.iter().find(|entry| real(&entry.path()).is_some_and(|path| read.contains(&path)))
        {
            bail!("{} is also an input; choose another folder", entry.path().display());
        } else if existing == Existing::Keep && !old.is_empty() {
            bail!(
                "{shown} already holds exported frames; choose another folder, or add `force=true` to replace them"
            );
        }
        let draft = output::draft_folder(folder).with_context(failed)?;
        let mut pictures = PngFolder::new(draft.path(), &self.header).with_context(failed)?;
        let mut inputs = Vec::new();
        let count = self.with_inputs(&mut inputs, |number, frame| {
            pictures.push(number, frame).with_context(failed)
        })?;
        let publish = || {
            fs::write(draft.path().join(inputs_csv::FILE), &inputs)?;
            old.iter().try_for_each(|entry| fs::remove_file(entry.path()))?;
            let new = draft.path().read_dir()?.collect::<std::io::Result<Vec<_>>>()?;
            new.iter()
                .try_for_each(|entry| fs::rename(entry.path(), folder.join(entry.file_name())))
        };
        output::uninterrupted(publish).with_context(failed).map(|()| count)
    }

    fn with_inputs(
        &self,
        out: &mut impl Write,
        mut each: impl FnMut(u64, &Frame) -> Result<()>,
    ) -> Result<u64> {
        let outcomes = self.outcomes()?;
        let more = if outcomes.is_empty() { &[][..] } else { &inputs_csv::OUTCOME_HEADER };
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        csv.write_record(inputs_csv::HEADER.iter().chain(more))?;
        let count = self.each(|number, frame, step| {
            let outcome = outcomes.get((number - self.frames.start) as usize);
            let code = self.profile.code_of(&step.input);
            inputs_csv::write_row(&mut csv, number, code, &step.input, outcome)?;
            each(number, frame)
        })?;
        Ok(csv.flush().map(|()| count)?)
    }

    /// Of each chosen frame, or of none.
    fn outcomes(&self) -> Result<Vec<Outcome>> {
        let chosen = (0..).zip(self.source.outcomes()?).filter(|(at, _)| self.frames.contains(at));
        Ok(chosen.map(|(_, outcome)| *outcome).collect())
    }

    /// Streams each chosen step with the picture to write for it, and counts them.
    fn each(&self, mut each: impl FnMut(u64, &Frame, &Step) -> Result<()>) -> Result<u64> {
        let mut count = 0;
        let mut counted = |number, frame: &Frame, step: &Step| {
            count += 1;
            each(number, frame, step)
        };
        match &self.overlay {
            Some((overlay, zoom)) => {
                overlay.film(self.source, self.frames.clone(), *zoom, counted)?
            }
            None => self
                .source
                .read_range(self.frames.clone(), |n, step| counted(n, &step.frame, step))?,
        }
        let (shown, start) = (self.source.path().display(), self.frames.start);
        ensure!(
            count > 0,
            "{shown} ends before frame {start}; choose earlier frames with `frames=START..END`"
        );
        Ok(count)
    }
}
