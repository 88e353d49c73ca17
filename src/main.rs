//! The `onlooker` command.

mod commands;
mod console;
mod interrupt;
mod window;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    onlooker_host::serve_if_child();
    interrupt::listen();
    match commands::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
