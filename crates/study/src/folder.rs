//! Finding the sessions in a study's folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Play with its inputs.
const SESSIONS: [&str; 3] = ["olr", "npz", "bk2"];
/// Play that has none, and is most often a session's export.
const VIDEOS: [&str; 6] = ["mp4", "mkv", "webm", "avi", "mov", "gif"];

/// The paths, with each folder of recordings replaced by those in it and below it, in natural
/// order. Any other folder stays, to be read as frames. `note` hears what is passed over.
pub fn recordings_in(paths: &[PathBuf], note: &dyn Fn(String)) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        let mut files = Vec::new();
        if path.is_dir() {
            gather(path, &mut BTreeSet::new(), &mut files)?;
        }
        alphanumeric_sort::sort_path_slice(&mut files);
        let is = |file: &Path, ends: &[&str]| {
            file.extension().is_some_and(|own| ends.iter().any(|end| own.eq_ignore_ascii_case(end)))
        };
        let (found, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| is(file, &SESSIONS));
        for file in others {
            if !file.exists() {
                note(format!("{} is a link to nothing; mend or remove it", file.display()));
            } else if is(&file, &VIDEOS) {
                note(format!("{} is passed over; if it is a session, import it", file.display()));
            }
        }
        all.extend(if found.is_empty() { vec![path.clone()] } else { found });
    }
    Ok(all)
}

/// Links are followed, and `seen` keeps them from leading in a circle.
fn gather(folder: &Path, seen: &mut BTreeSet<PathBuf>, files: &mut Vec<PathBuf>) -> Result<()> {
    let unlisted = || format!("cannot list {}; check its rights", folder.display());
    if !seen.insert(folder.canonicalize().with_context(unlisted)?) {
        return Ok(());
    }
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.with_context(unlisted)?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(|entry| (entry.path().is_symlink(), entry.file_name()));
    for path in entries.iter().map(|entry| entry.path()) {
        if path.is_dir() { gather(&path, seen, files)? } else { files.push(path) }
    }
    Ok(())
}
