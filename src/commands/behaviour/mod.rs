//! The commands about what objects do.

mod eval;
mod learn;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Learn(learn::Args),
    Eval(eval::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Learn(args) => args.run(),
            Self::Eval(args) => args.run(),
        }
    }
}
