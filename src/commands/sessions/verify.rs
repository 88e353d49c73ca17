use std::path::PathBuf;

use anyhow::Result;
use onlooker_play::games::verify::{VerifyOptions, verify};
use onlooker_recording::Reader;

use crate::console;

/// Replay a recording's inputs from power-on, and check that every frame matches
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker verify me.olr
  onlooker verify other.olr --core my_libretro.so --rom game.a26")]
pub struct Args {
    /// The recordings to check
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The core that made them, if that was not the pinned Stella
    #[arg(long, value_name = "PATH")]
    core: Option<PathBuf>,
    /// Their ROM, if that is not a pinned game
    #[arg(long, value_name = "PATH")]
    rom: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut options = VerifyOptions::default();
        (options.core, options.rom) = (self.core, self.rom);
        for file in &self.files {
            let reader = Reader::open(file)?;
            let bar = console::progress("replaying", Some(reader.frames()));
            let frames = verify(file, &options, &super::cache()?, |done| bar.set_position(done))?;
            drop(bar);
            let cut =
                if reader.is_complete() { "" } else { ", but the file is cut short after them" };
            console::print(format_args!("{}: all {frames} frames match{cut}", file.display()))?;
        }
        Ok(())
    }
}
