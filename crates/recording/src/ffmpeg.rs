//! The `ffmpeg` program, as a child that ends with us and says why it failed.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command};

pub struct Ffmpeg {
    pub child: Child,
    /// A file and not a pipe, which would fill and stall the child.
    log: File,
}

impl Ffmpeg {
    pub fn start(configure: impl FnOnce(&mut Command) -> &mut Command) -> io::Result<Self> {
        let log = tempfile::tempfile().map_err(|error| {
            let folder = std::env::temp_dir();
            let advice = "set TMPDIR to a folder that you can write in";
            io::Error::other(format!(
                "cannot write in {} ({}); {advice}",
                folder.display(),
                error.kind()
            ))
        })?;
        let mut command = Command::new("ffmpeg");
        command
            .args(["-hide_banner", "-nostats", "-loglevel", "level+info"])
            .stderr(log.try_clone()?);
        let child = configure(&mut command).spawn().map_err(|error| {
            let advice = "install it, or use .npz, GIF or PNG frames";
            io::Error::other(format!("video needs ffmpeg, which did not start ({error}); {advice}"))
        })?;
        Ok(Self { child, log })
    }

    /// Waits for the end, and gives what it printed.
    pub fn finish(&mut self) -> io::Result<String> {
        drop(self.child.stdin.take());
        let status = self.child.wait()?;
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log).into_owned();
        if status.success() {
            return Ok(log);
        }
        let last_line = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
        Err(io::Error::other(format!("ffmpeg failed: {}", complaint(&log).unwrap_or(last_line))))
    }
}

/// The first error in a log, which is the cause of any others.
pub fn complaint(log: &str) -> Option<&str> {
    let split = |line| ["[error] ", "[fatal] "].iter().find_map(|tag| str::split_once(line, tag));
    log.lines().find_map(split).map(|(_, cause)| cause)
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both fail only if it has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A path as an argument that cannot be taken for an option or a network address.
pub fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}
