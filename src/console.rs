//! What commands show: results on standard output, messages and progress on standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use onlooker_experiments::Progress;

/// The command line, whose flags messages may name.
pub static COMMAND: std::sync::OnceLock<clap::Command> = std::sync::OnceLock::new();

/// Prints a result. A reader that has left, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a result as one JSON value.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// Prints a message, with the library's settings named as flags.
pub fn note(text: impl Display) {
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{}", with_flags(&text.to_string()));
}

/// The library names a setting as `` `frame_skip=4` ``. Here that is `--frame-skip 4`.
fn with_flags(text: &str) -> String {
    fn has_flag(command: &clap::Command, name: &str) -> bool {
        command.get_arguments().any(|argument| argument.get_long() == Some(name))
            || command.get_subcommands().any(|command| has_flag(command, name))
    }
    let as_flag = |quoted: &str| {
        let (name, value) = quoted.split_once('=')?;
        let name = name.replace('_', "-");
        let flag = if value == "true" { format!("--{name}") } else { format!("--{name} {value}") };
        has_flag(COMMAND.get()?, &name).then_some(flag)
    };
    let (mut shown, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('`') {
        shown += before;
        let found =
            after.split_once('`').and_then(|(quoted, after)| Some((as_flag(quoted)?, after)));
        let (piece, after) = found.unwrap_or(("`".into(), after));
        shown += &piece;
        rest = after;
    }
    shown + rest
}

/// A progress bar that shows only on a terminal, and clears itself when dropped.
pub fn progress(label: &str, total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{msg} {wide_bar} {human_pos}/{human_len} {eta}"),
        None => (ProgressBar::no_length(), "{msg} {spinner} {human_pos}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style).with_message(label.to_owned()).with_finish(ProgressFinish::AndClear)
}

/// Shows an experiment's news on a progress bar.
pub fn show_news(bar: &ProgressBar, news: Progress) {
    match news {
        Progress::Step { experiment, stage, done, total } => {
            bar.set_message(format!("{experiment}: {stage}"));
            bar.set_length(total);
            bar.set_position(done);
        }
        Progress::Note(text) => bar.suspend(|| note(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::with_flags;

    #[test]
    fn only_settings_become_flags() {
        let flags = ["force", "action-set"].map(|name| clap::Arg::new(name).long(name));
        super::COMMAND.get_or_init(|| clap::Command::new("test").args(flags));
        let message = "a`b.csv has `x=1`; add `force=true` or `action_set=minimal`";
        assert_eq!(with_flags(message), "a`b.csv has `x=1`; add --force or --action-set minimal");
    }
}
