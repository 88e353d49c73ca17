//! Ctrl-C: it leaves no half-written file, and lets a session finish the one that it records.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_SESSION: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C or SIGTERM removes unfinished outputs before it ends the program.
pub fn listen() {
    let handler = || {
        if REQUESTED.swap(true, Ordering::Relaxed) || !IS_SESSION.load(Ordering::Relaxed) {
            onlooker_files::output::abandon(130);
        }
    };
    // Without a handler the signal still ends the program, and only the tidying is lost.
    let _ = ctrlc::set_handler(handler);
}

/// From now on the first Ctrl-C or SIGTERM only sets [`requested`]. A second one ends the program.
pub fn catch() {
    IS_SESSION.store(true, Ordering::Relaxed);
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
