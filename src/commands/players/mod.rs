//! The commands about where players go and how they decide.

mod imitate;
mod map;
mod route;

#[derive(clap::Subcommand)]
pub enum Command {
    Map(Box<map::Args>),
    Route(route::Args),
    Imitate(Box<imitate::Args>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Map(args) => args.run(),
            Self::Route(args) => args.run(),
            Self::Imitate(args) => args.run(),
        }
    }
}
