use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use onlooker_play::draw::export::Export;
use onlooker_play::games::profile::Profile;

use crate::commands::existing;
use crate::commands::inputs::{files_read, frame_range, open_sources};
use crate::commands::overlays::OverlayArgs;
use crate::console;

/// Write a recording as .npz, PNG frames, GIF, MP4, a CSV of inputs, or a shorter recording
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker export me.olr -o me.npz
  onlooker export me.olr -o frames/ --frames 100..400
  onlooker export me.olr -o rally.gif --frames 600..900 --overlay tracks,inputs")]
pub struct Args {
    /// A recording, or anything that `import` reads
    file: PathBuf,
    /// The extension chooses the form: .npz, .gif, .mp4, .csv or .olr; a folder gets PNG frames
    #[arg(short, long, value_name = "TARGET")]
    output: PathBuf,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
    /// The frames to take, counting from 0; END is not included
    #[arg(long, value_name = "START..END", value_parser = frame_range, visible_alias = "range")]
    frames: Option<Range<u64>>,
    #[command(flatten)]
    overlays: OverlayArgs,
    /// Show each row N times, at the screen's aspect [default: 2 with overlays, else the frames as they are]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=6))]
    zoom: Option<u32>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let game = self.overlays.tracker.game.as_deref();
        let (sources, bar) = open_sources(std::slice::from_ref(&self.file), game, 1)?;
        let mut export = Export::of(&sources[0]);
        export.inputs =
            files_read(&[], &[self.overlays.model.as_deref(), self.overlays.tracker.file()]);
        export.frames = self.frames.unwrap_or(export.frames);
        export.profile = Profile::for_play(&export.header, game)?;
        if self.overlays.any() || self.zoom.is_some() {
            export.overlay = Some((self.overlays.chosen(&sources[0])?, self.zoom.unwrap_or(2)));
        }
        let frames = export.to(&self.output, existing(self.force))?;
        drop(bar);
        console::note(format_args!("wrote {frames} frames to {}", self.output.display()));
        Ok(())
    }
}
