//! One file for each command.

mod behaviour;
mod bench;
mod completions;
mod demo;
mod experiment;
mod inputs;
mod overlays;
mod players;
mod sessions;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use onlooker_files::output::{Existing, Output};

use crate::{console, interrupt};

/// Watches a game being played and learns how its characters behave.
#[derive(clap::Parser)]
#[command(
    name = "onlooker",
    version,
    after_help = "Examples:
  onlooker demo
  onlooker record pong -o me.olr
  onlooker learn me.olr -o model.toml"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Demo(demo::Args),
    #[command(flatten)]
    Sessions(sessions::Command),
    #[command(flatten)]
    Behaviour(behaviour::Command),
    #[command(flatten)]
    Players(players::Command),
    Experiment(experiment::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

/// Runs the `onlooker` command, for its two launchers: the program, and the Python package's
/// script. The first argument is the launcher. Gives the exit status.
pub fn run(arguments: &[OsString]) -> u8 {
    onlooker_host::serve_if_asked(arguments);
    interrupt::listen();
    console::COMMAND.get_or_init(<Cli as clap::CommandFactory>::command);
    let Err(error) = <Cli as clap::Parser>::parse_from(arguments).run(arguments) else { return 0 };
    console::note(format_args!("error: {error:#}"));
    1
}

impl Cli {
    fn run(self, arguments: &[OsString]) -> Result<()> {
        match self.command {
            Command::Demo(args) => args.run(arguments),
            Command::Sessions(command) => command.run(),
            Command::Behaviour(command) => command.run(),
            Command::Players(command) => command.run(),
            Command::Experiment(args) => args.run(arguments),
            Command::Bench(args) => args.run(),
            Command::Completions(args) => args.run(),
        }
    }
}

/// The flags of a command that writes one main file.
#[derive(clap::Args)]
struct OutputArgs {
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
}

impl OutputArgs {
    fn claim(&self, inputs: &[PathBuf]) -> Result<Output> {
        Output::claim(&self.output, existing(self.force), inputs)
    }
}

fn existing(force: bool) -> Existing {
    if force { Existing::Replace } else { Existing::Keep }
}
