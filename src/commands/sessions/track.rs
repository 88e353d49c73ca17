use std::collections::BTreeSet;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use onlooker_files::output::Output;
use onlooker_play::draw::overlay::sprite_sheet;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{OnlineTracker, TrackerKind, TrackerModel};
use onlooker_play::sources::tracks_csv::{self, TracksWriter};
use onlooker_scene::situation::{Situations, Slope};
use rayon::prelude::*;

use crate::commands::existing;
use crate::commands::inputs::{TrackerArgs, files_read, frame_range, open_sources};
use crate::console;

/// Find and follow the objects in play, from its pixels
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker track me.olr -o tracks.csv
  onlooker track run.npz -o tracks.txt --game pong --tracker difference --format mot
  onlooker track me.olr -o tracks.csv --name 'red 2x4=ball'
  onlooker track day1.olr day2.olr -o tracks/")]
pub struct Args {
    /// Recordings, or anything that `import` reads
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to write, or for several inputs a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    tracker: TrackerArgs,
    #[arg(long, default_value = "csv")]
    format: Format,
    /// The frames to write, counting from 0; END is not included
    #[arg(long, value_name = "START..END", value_parser = frame_range, visible_alias = "range")]
    frames: Option<Range<u64>>,
    /// Where to draw the kinds that the sprite tracker found [default: beside OUT, as .sprites.png]
    #[arg(long, value_name = "FILE.png")]
    sheet: Option<PathBuf>,
    /// Draw no sprite sheet
    #[arg(long, conflicts_with = "sheet")]
    no_sheet: bool,
    /// Rename a kind, and keep the name in a profile beside OUT, as .names.toml
    #[arg(long, value_name = "OLD=NEW", value_parser = old_and_new)]
    name: Vec<(String, String)>,
}

fn old_and_new(text: &str) -> Result<(String, String), &'static str> {
    let names = text.split_once('=').map(|(old, new)| (old.trim(), new.trim()));
    let names = names.filter(|(_, new)| !new.is_empty() && !new.contains(char::is_control));
    let (old, new) =
        names.ok_or("write the kind's name, `=` and its new name, as 'red 2x4=ball'")?;
    Ok((old.into(), new.into()))
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One row for each object in each frame
    Csv,
    /// MOTChallenge text of the moving objects
    Mot,
    /// The paper's situations as CSV, with velocities from past frames only
    Situations,
    /// The paper's situations as CSV, interpolated between sightings
    Interpolated,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let outputs = self.claim_outputs()?;
        let sheet = self.claim_sheet(&outputs)?;
        // The profile that was given may be replaced, since all that it says is carried over.
        let (path, inputs) = (self.beside(&outputs, "names.toml"), files_read(&self.files, &[]));
        let claim = || Output::claim(&path, existing(self.force), &inputs);
        let profile = (!self.name.is_empty()).then(claim).transpose()?;
        let (sources, bar) = open_sources(&self.files, self.tracker.game.as_deref(), 1)?;
        let study =
            if sources.len() > 1 { TrackerModel::fit } else { TrackerModel::fit_appearance };
        let mut tracker = study(&sources, &self.tracker.options())?;
        if profile.is_some() {
            tracker.rename(&self.name).context("--name")?;
        }
        for warning in tracker.warnings() {
            bar.suspend(|| console::note(format_args!("warning: {warning}")));
        }
        bar.reset();
        let write = |(source, output)| self.write(&tracker, source, output);
        let written: Vec<_> = sources.par_iter().zip(&outputs).map(write).collect();
        drop(bar);
        for (frames, output) in written.into_iter().zip(&outputs) {
            console::note(format_args!(
                "tracked {} frames into {}",
                frames?,
                output.path().display()
            ));
        }
        if let Some((sheet, art)) = sheet.zip(tracker.art()) {
            sheet.write(sprite_sheet(&art)?)?;
            console::note(format_args!("drew the kinds in {}", sheet.path().display()));
        }
        if let Some(profile) = profile {
            profile.write(tracker.profile().to_text()?)?;
            console::note(format_args!("kept the names in {}; give it as --game", path.display()));
        }
        Ok(())
    }

    /// A sheet that was not asked for never stops the tracking: an existing one is just kept.
    fn claim_sheet(&self, outputs: &[Output]) -> Result<Option<Output>> {
        let claim = |path: &Path| Output::claim(path, existing(self.force), &self.inputs());
        let usual = self.beside(outputs, "sprites.png");
        let Some(path) = &self.sheet else {
            return Ok(claim(&usual).ok().filter(|_| !self.no_sheet));
        };
        let has_sprites = self.tracker.tracker.unwrap_or_default() == TrackerKind::Sprite;
        ensure!(
            has_sprites,
            "only the sprite tracker draws a sheet; leave out --sheet or --tracker"
        );
        let taken = outputs.iter().any(|output| output.path() == path);
        ensure!(
            !taken,
            "{} is named for both the tracks and the sheet; rename one",
            path.display()
        );
        claim(path).map(Some)
    }

    fn beside(&self, outputs: &[Output], ending: &str) -> PathBuf {
        match outputs {
            [output] => output.path().with_extension(ending),
            _ => self.output.join(ending),
        }
    }

    fn inputs(&self) -> Vec<PathBuf> {
        files_read(&self.files, &[self.tracker.file()])
    }

    fn claim_outputs(&self) -> Result<Vec<Output>> {
        let named_as_folder = self.output.as_os_str().as_encoded_bytes().ends_with(b"/");
        let mut paths = vec![self.output.clone()];
        if self.files.len() > 1 || named_as_folder || self.output.is_dir() {
            let extension = if self.format == Format::Mot { "txt" } else { "csv" };
            let name = |file: &PathBuf| {
                self.output.join(file.file_name().unwrap_or_default()).with_extension(extension)
            };
            paths = self.files.iter().map(name).collect();
        }
        let distinct = paths.iter().collect::<BTreeSet<_>>().len() == paths.len();
        ensure!(
            distinct,
            "two inputs have one name, and so would their tracks; rename one, or track them apart"
        );
        paths.iter().map(|path| Output::claim(path, existing(self.force), &self.inputs())).collect()
    }

    fn write(&self, tracker: &TrackerModel, source: &Source, output: &Output) -> Result<u64> {
        let wanted = self.frames.clone().unwrap_or(0..u64::MAX);
        output.write_with(|file| {
            let count = match self.format {
                Format::Csv | Format::Mot => self.stream_scenes(tracker, source, &wanted, file)?,
                Format::Situations => {
                    write_situations(&Situations::causal(&tracker.track(source)?), &wanted, file)?
                }
                Format::Interpolated => {
                    let situations =
                        Situations::interpolated(&tracker.track(source)?, Slope::Ahead);
                    write_situations(&situations, &wanted, file)?
                }
            };
            ensure!(
                count > 0,
                "{} ends before frame {}; choose earlier frames",
                source.path().display(),
                wanted.start
            );
            Ok(count)
        })
    }

    fn stream_scenes(
        &self,
        tracker: &TrackerModel,
        source: &Source,
        wanted: &Range<u64>,
        file: &mut impl Write,
    ) -> Result<u64> {
        let mut count = 0;
        let mut each = |write: &mut dyn FnMut(u64, &OnlineTracker) -> Result<()>| {
            tracker.online_for(source)?.learning_kinds().follow(
                source,
                wanted.end,
                |number, online| {
                    if number >= wanted.start {
                        write(number, online)?;
                        count += 1;
                    }
                    Ok(())
                },
            )
        };
        if self.format == Format::Mot {
            each(&mut |number, online| {
                Ok(tracks_csv::write_mot(file, number, online.scene(), online.kinds())?)
            })?;
        } else {
            let mut rows = TracksWriter::new(file, tracker.online().layout())?;
            each(&mut |number, online| {
                Ok(rows.write(number, online.scene(), online.status(), online.kinds())?)
            })?;
            rows.finish()?;
        }
        Ok(count)
    }
}

/// Interpolation needs every frame, so the rows outside the range are dropped only afterwards.
fn write_situations(
    situations: &Situations,
    wanted: &Range<u64>,
    file: &mut impl Write,
) -> Result<u64> {
    tracks_csv::write_situations(file, situations, wanted)?;
    Ok((situations.frames.len() as u64).min(wanted.end).saturating_sub(wanted.start))
}
