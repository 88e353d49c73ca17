//! The files of other programs as play: their pictures joined with their steps and their rate.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use onlooker_recording::import::{Align, Format, Import};
use onlooker_recording::{About, ActionSet, Header, Outcome};

use super::logs::Log;
use super::{ATARI_FRAME_RATE, ImportOptions, Origin, Source, actions, align};
use crate::games::manifest::MANIFEST;
use crate::games::profile::Profile;
use crate::sources::inputs_csv;

/// Over a quarter of a minute between pictures is no play to follow.
const MAX_FRAME_SKIP: u32 = 1000;

impl Source {
    /// Absent where the path names nothing that has pictures.
    pub(super) fn import(path: &Path, options: &ImportOptions) -> Result<Option<Self>> {
        let csv = actions::csv_of(path, options)?;
        let log = Log::find(path).filter(|_| csv.is_none() || Format::of(path).is_none());
        let pictures = log.as_ref().map_or(path, |log| &log.pictures);
        let Some(format) = Format::of(pictures) else { return Ok(None) };
        let mut import = Import::open(pictures, format, options.reshape)?;
        let mut contents = import.contents().clone();
        let table = match (&csv, &log) {
            (Some(csv), _) => Some(inputs_csv::read(csv)?),
            (None, Some(log)) => Some(log.read(&mut import)?),
            (None, None) => None,
        };
        if let Some(table) = table {
            // Only our own exports have pad states, and only their alignment is known.
            contents.align = table.inputs.as_ref().map(|_| Align::LedTo);
            (contents.codes, contents.inputs) = (table.codes, table.inputs);
            contents.warnings.extend(table.warnings);
            if !table.outcomes.is_empty() {
                contents.outcomes = table.outcomes;
            }
        }
        if log.is_some() && csv.is_none() {
            contents.align = Some(Align::TakenOn);
            (contents.about.action_set, contents.about.frame_skip) =
                (Some(ActionSet::Full), Some(1));
        }
        if log.is_some() || format == Format::Replay {
            contents.about.game = game_of_folders(path);
        }
        let named = csv.or(log.map(|log| log.table)).unwrap_or(path.into());
        Self::of_import(path, &named, import, contents, options).map(Some)
    }

    /// Errors in the steps name the file `steps`.
    pub(super) fn of_import(
        path: &Path,
        steps: &Path,
        import: Import,
        contents: onlooker_recording::import::Contents,
        options: &ImportOptions,
    ) -> Result<Self> {
        let (about, named) = (&contents.about, || steps.display().to_string());
        let profile = match &options.game {
            Some(game) => Profile::find(game)?,
            None => Profile::of(about.game.as_deref().unwrap_or_default()),
        };
        let actions = actions::read(&contents, options.action_set.or(about.action_set), &profile);
        let (actions, mut frames) = (actions.with_context(named)?, import.contents().frames);
        let mut aligned = align::Aligned::default();
        if contents.codes.is_some() || contents.inputs.is_some() || !contents.outcomes.is_empty() {
            let count = *frames.insert(frames.map_or_else(|| count_frames(&import), Ok)?);
            ensure!(
                actions.inputs.len() + contents.outcomes.len() > 0,
                "{}: it has {count} frames but 0 actions; give one action a frame",
                named()
            );
            let stated = options.align.or(contents.align);
            aligned = align::align(actions.inputs, contents.outcomes, count as usize, stated)
                .with_context(named)?;
        }
        let mut header = timed_header(about, options)?;
        header.game = Some(profile.name).filter(|name| !name.is_empty());
        (header.action_set, header.lossy) = (actions.set, about.lossy || options.lossy);
        let origin = Origin::Import(import.into(), aligned.inputs.into());
        let mut source = Self::new(path, origin, header, frames);
        source.episodes = Outcome::episodes(&aligned.outcomes).into();
        source.outcomes = aligned.outcomes.into();
        let warnings = contents.warnings.into_iter().chain(actions.warnings);
        warnings.chain(aligned.warning).for_each(|text| source.warn(text));
        Ok(source)
    }
}

fn count_frames(import: &Import) -> Result<u64> {
    let mut count = 0;
    import.read(|_| {
        count += 1;
        ControlFlow::Continue(())
    })?;
    Ok(count)
}

/// A header with the rate and the frame skip, as far as anybody has stated them.
fn timed_header(about: &About, options: &ImportOptions) -> Result<Header> {
    let frame_skip = options.frame_skip.or(about.frame_skip);
    ensure!(
        frame_skip.is_none_or(|skip| (1..=MAX_FRAME_SKIP).contains(&skip)),
        "the frame skip must be from 1 to {MAX_FRAME_SKIP}"
    );
    let known = about.frame_rate.zip(about.frame_skip);
    let console = known.map_or(ATARI_FRAME_RATE, |(rate, skip)| rate * f64::from(skip));
    let stated = options
        .frame_rate
        .or(frame_skip.map(|skip| console / f64::from(skip)))
        .or(about.frame_rate);
    Ok(Header { frame_rate: stated, frame_skip, ..Header::default() })
}

/// The data sets keep each game in a folder of its name, as in `Pong/1/replay_logs`.
fn game_of_folders(path: &Path) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    let mut names = path.ancestors().skip(1).take(3).filter_map(|it| it.file_name()?.to_str());
    names.find_map(|name| MANIFEST.roms.find(name)).map(str::to_owned)
}
