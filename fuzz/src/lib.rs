//! Every parser as a function of bytes, with sound files to start from.
//!
//! A target also uses what it has read, since a file that parses can still hold absurd numbers.
//! It may refuse its input, but never panic, hang or run out of memory.

mod binary;
mod imitation;
mod text;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub struct Target {
    pub name: &'static str,
    /// Whether the bytes were accepted.
    pub read: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub fn targets() -> impl Iterator<Item = &'static Target> {
    binary::TARGETS.iter().chain(text::TARGETS).chain(imitation::TARGETS)
}

/// Writes a file for a reader that takes a path. Each thread has its own folder.
fn file(name: &str, bytes: &[u8]) -> PathBuf {
    thread_local! {
        static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    }
    let path = FOLDER.with(|folder| folder.path().join(name));
    std::fs::write(&path, bytes).unwrap();
    path
}

fn project_file(path: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

fn fixture(name: &str) -> Vec<u8> {
    project_file(&format!("tests/fixtures/{name}"))
}
