//! Finds the program that runs a core in a child process.

use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Config, Error};

/// Whether this program has shown, by calling [`crate::serve_if_child`], that it can serve.
pub static SERVES: AtomicBool = AtomicBool::new(false);
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Says where the `onlooker` program was installed. Only the first call counts.
pub fn set_program(path: PathBuf) {
    PROGRAM.get_or_init(|| path);
}

pub fn find(config: &Config) -> Result<PathBuf, Error> {
    let own = env::current_exe().ok();
    let installed = || {
        let beside = own.as_ref().and_then(|own| own.parent()).map(PathBuf::from);
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = beside.into_iter().chain(env::split_paths(&path));
        let absolute = env::join_paths(folders.filter(|folder| folder.is_absolute())).ok()?;
        which::which_in_global("onlooker", Some(absolute)).ok()?.next()
    };
    let chosen = || env::var_os("ONLOOKER_PROGRAM").filter(|path| !path.is_empty());
    (config.program.clone())
        .or_else(|| own.clone().filter(|_| SERVES.load(Ordering::Relaxed)))
        .or_else(|| chosen().map(PathBuf::from))
        .or_else(|| PROGRAM.get().cloned())
        .or_else(installed)
        .ok_or_else(|| Error::NoProgram { cause: "`onlooker` is not on the PATH".into() })
}
