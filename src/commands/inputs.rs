//! The flags and the opening of files that the commands which read play share.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use indicatif::ProgressBar;
use onlooker_play::sources::source::{ImportOptions, Progress, Source};
use onlooker_play::sources::tracker::{TrackerKind, TrackerOptions};
use onlooker_scene::in_parallel;

use crate::console;

/// How objects are found.
#[derive(clap::Args)]
pub struct TrackerArgs {
    /// A game's name or a profile's .toml file, where the recording does not name the game
    #[arg(long)]
    pub game: Option<String>,
    /// How to find the objects: `sprite` suits any game, `difference` is the paper's [default: sprite]
    #[arg(long)]
    pub tracker: Option<TrackerKind>,
}

impl TrackerArgs {
    /// The profile's file, if `--game` names one.
    pub fn file(&self) -> Option<&Path> {
        self.game.as_deref().map(Path::new)
    }

    pub fn options(&self) -> TrackerOptions {
        TrackerOptions::new(self.game.as_deref(), self.tracker)
    }
}

/// Every file that is read along with `paths`, and those that flags name, such as a profile.
pub fn files_read(paths: &[PathBuf], flags: &[Option<&Path>]) -> Vec<PathBuf> {
    let named = flags.iter().flatten().map(PathBuf::from);
    paths.iter().flat_map(|path| Source::files(path)).chain(named).collect()
}

/// Opens recordings or importable files and prints their warnings. The bar counts frames read,
/// of `passes` over them all.
pub fn open_sources(
    paths: &[PathBuf],
    game: Option<&str>,
    passes: u64,
) -> Result<(Vec<Source>, ProgressBar)> {
    let options = ImportOptions { game: game.map(str::to_owned), ..Default::default() };
    Ok(announce(open_all(paths, &options)?, passes))
}

/// Like [`open_sources`], for one file.
pub fn open_source(
    path: &Path,
    options: &ImportOptions,
    passes: u64,
) -> Result<(Source, ProgressBar)> {
    let (mut sources, bar) = announce(open_all(&[path.into()], options)?, passes);
    Ok((sources.remove(0), bar))
}

fn open_all(paths: &[PathBuf], options: &ImportOptions) -> Result<Vec<Source>> {
    let bar = console::progress("opening", None);
    let options =
        ImportOptions { progress: Progress::new(move |frames| bar.inc(frames)), ..options.clone() };
    in_parallel(paths, |path| Source::open_with(path, &options))
}

/// Prints the warnings of sources that are open, and counts their frames on a bar.
pub fn announce(sources: Vec<Source>, passes: u64) -> (Vec<Source>, ProgressBar) {
    sources
        .iter()
        .flat_map(Source::warnings)
        .for_each(|text| console::note(format_args!("warning: {text}")));
    let total: Option<u64> = sources.iter().map(Source::frames).sum();
    let bar = console::progress("reading", total.map(|frames| frames * passes));
    let follow = |source: Source| {
        // A weak handle, so that dropping the bar clears it.
        let bar = bar.downgrade();
        source.with_progress(move |frames| bar.upgrade().iter().for_each(|bar| bar.inc(frames)))
    };
    (sources.into_iter().map(follow).collect(), bar)
}

/// Parses `START..END` or `START:END`, where either may be left out and `END` is not included.
pub fn frame_range(text: &str) -> Result<Range<u64>, String> {
    let advice = "write START..END, such as 100..400 for frames 100 to 399";
    let (start, end) = text.split_once("..").or(text.split_once(':')).ok_or(advice)?;
    let number =
        |text: &str, open| if text.trim().is_empty() { Ok(open) } else { text.trim().parse() };
    match (number(start, 0), number(end, u64::MAX)) {
        (Ok(start), Ok(end)) if start < end => Ok(start..end),
        _ => Err(advice.into()),
    }
}
