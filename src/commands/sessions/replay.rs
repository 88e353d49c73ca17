use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::commands::inputs::open_sources;
use crate::commands::overlays::OverlayArgs;
use crate::window::{Viewer, check_display};

/// Review a recording in a window, with overlays
#[derive(clap::Args)]
#[command(after_help = "The window lists its keys.

Examples:
  onlooker replay me.olr
  onlooker replay me.olr --model pong.model --start 600 --paused")]
pub struct Args {
    /// A recording, or anything that `import` reads
    file: PathBuf,
    #[command(flatten)]
    overlays: OverlayArgs,
    /// The frame to begin at
    #[arg(long, value_name = "FRAME", default_value_t = 0)]
    start: u64,
    /// Begin paused
    #[arg(long)]
    paused: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let game = self.overlays.tracker.game.as_deref();
        let (mut sources, bar) = open_sources(std::slice::from_ref(&self.file), game, 1)?;
        check_display().context(
            "replay needs a window; without one, `export` writes a GIF or MP4 with overlays",
        )?;
        let source = sources.remove(0);
        let (name, source) =
            (source.name(), if source.reader()?.is_some() { source } else { source.kept()? });
        let overlay = self.overlays.all(&source)?;
        drop(bar);
        crate::interrupt::catch();
        let reader = source.reader()?.context("the recording cannot seek")?;
        Viewer::open(&name, reader, overlay, self.start, !self.paused)?.run()
    }
}
