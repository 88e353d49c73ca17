use std::path::PathBuf;

use anyhow::Result;
use onlooker_play::sources::repair::repair;

use crate::commands::OutputArgs;
use crate::console;

/// Save every intact chunk of a damaged or cut recording to a new file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  onlooker repair damaged.olr -o saved.olr")]
pub struct Args {
    /// The recording, which is left as it is
    file: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let output = self.output.claim(std::slice::from_ref(&self.file))?;
        let repaired = repair(&self.file, &output)?;
        if self.json {
            return console::print_json(&repaired);
        }
        console::print(format_args!(
            "saved {} frames in {}",
            repaired.frames,
            output.path().display()
        ))?;
        repaired.losses().iter().try_for_each(console::print)
    }
}
