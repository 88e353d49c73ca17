//! Finding the sessions in a study's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The paths, with each folder of recordings replaced by those in it and below it, in natural order.
///
/// Arrays and movies count only where there is no `.olr`, since they are often its exports. Any
/// other folder stays, to be read as frames.
pub fn recordings_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        let mut found = Vec::new();
        for ends in [&["olr"][..], &["npz", "bk2"]] {
            if path.is_dir() && found.is_empty() {
                gather(path, ends, &mut found)?;
            }
        }
        alphanumeric_sort::sort_path_slice(&mut found);
        all.extend(if found.is_empty() { vec![path.clone()] } else { found });
    }
    Ok(all)
}

fn gather(folder: &Path, ends: &[&str], found: &mut Vec<PathBuf>) -> Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type()?.is_dir() {
            gather(&path, ends, found)?;
        } else if path
            .extension()
            .is_some_and(|end| ends.iter().any(|it| end.eq_ignore_ascii_case(it)))
        {
            found.push(path);
        }
    }
    Ok(())
}
