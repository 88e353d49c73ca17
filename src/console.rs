//! What commands show: results on standard output, messages and progress on standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use onlooker_experiments::Progress;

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

/// Prints a message.
pub fn note(text: impl Display) {
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{text}");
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
