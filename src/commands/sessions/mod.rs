//! The commands that make, check, show and convert recordings.

mod export;
mod import;
mod info;
mod record;
mod repair;
mod replay;
mod setup;
mod summary;
mod track;
mod verify;

use anyhow::Result;
use onlooker_play::games::setup::Cache;

/// The length of the paper's sequences.
pub const PAPER_FRAMES: u64 = 4561;

#[derive(clap::Subcommand)]
pub enum Command {
    Setup(setup::Args),
    Record(record::Args),
    Info(info::Args),
    Verify(verify::Args),
    Repair(repair::Args),
    Replay(replay::Args),
    Import(import::Args),
    Export(export::Args),
    Track(track::Args),
    Summary(summary::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Setup(args) => args.run(),
            Self::Record(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Repair(args) => args.run(),
            Self::Replay(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Track(args) => args.run(),
            Self::Summary(args) => args.run(),
        }
    }
}

/// The installed core and ROMs. It says on standard error what it fetches.
pub fn cache() -> Result<Cache<'static>> {
    Cache::new(&|text| crate::console::note(text))
}

/// Who played, and anything else worth keeping with a recording.
#[derive(clap::Args)]
pub struct LabelArgs {
    /// A label for the person or agent that played
    #[arg(long, value_name = "LABEL", value_parser = short_text)]
    participant: Option<String>,
    /// The condition of a study that it is played under
    #[arg(long, value_name = "NAME", value_parser = short_text)]
    condition: Option<String>,
    /// Any text to keep in the recording's header
    #[arg(long, value_name = "TEXT", value_parser = short_text)]
    notes: Option<String>,
}

impl LabelArgs {
    pub fn apply(&self, header: &mut onlooker_recording::Header) {
        self.participant.iter().for_each(|label| header.participant.clone_from(label));
        self.condition.iter().for_each(|name| header.condition.clone_from(name));
        self.notes.iter().for_each(|notes| header.notes.clone_from(notes));
    }
}

fn short_text(text: &str) -> Result<String, &'static str> {
    if text.len() <= 1 << 16 { Ok(text.to_owned()) } else { Err("keep it under 64 KiB") }
}
