//! The `onlooker` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    onlooker::host::serve_if_child();
    onlooker::run_command(&Vec::from_iter(std::env::args_os())).into()
}
