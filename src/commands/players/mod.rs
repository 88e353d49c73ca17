//! The commands about where players go and how they decide.

mod experiment;

#[derive(clap::Subcommand)]
pub enum Command {
    Experiment(experiment::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Experiment(args) => args.run(),
        }
    }
}
