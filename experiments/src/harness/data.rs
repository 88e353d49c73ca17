//! Turns the paths after `--data` into files of known sorts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use onlooker_files::hash;
use onlooker_files::table::{Table, plain_name};
use onlooker_maps::is_recording;
use onlooker_maps::trace::{TIME_NAMES, X_NAMES, Y_NAMES};
use onlooker_recording::import::extension;
use serde::{Deserialize, Serialize};

/// A file that a run read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub sha256: String,
}

/// What a data file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// Frames of play: a recording, or anything that `import` reads.
    Recording,
    /// Positions of players over time.
    Traces,
    /// The reference points of a map: places that each have an id, or a file named for nodes.
    Reference,
    /// Pickups: places in a file named for items, or with a `model` column.
    Items,
    /// Any other table.
    Table,
}

impl Sort {
    pub fn name(self) -> &'static str {
        match self {
            Self::Recording => "recordings",
            Self::Traces => "traces",
            Self::Reference => "reference points",
            Self::Items => "pickups",
            Self::Table => "tables",
        }
    }
}

#[derive(Debug, Clone)]
pub struct DataFile {
    pub path: PathBuf,
    pub sort: Sort,
    /// Whether the user named this very file, and not just its folder.
    pub named: bool,
}

impl DataFile {
    /// Its name and hash. A folder of frames is hashed as its files end to end.
    pub fn input(&self) -> Result<Input> {
        let sha256 = hash::of_path(&self.path)
            .with_context(|| format!("cannot read {}", self.path.display()))?;
        let name = self.path.file_name().unwrap_or(self.path.as_os_str()).display().to_string();
        Ok(Input { name, sha256 })
    }
}

/// The files named, and those of a known sort in the folders named.
pub fn gather(paths: &[PathBuf]) -> Result<Vec<DataFile>> {
    let mut files = Vec::new();
    for path in paths {
        let shown = path.display();
        let found =
            path.metadata().with_context(|| format!("cannot read {shown}; check the path"))?;
        if !found.is_dir() {
            files.push(DataFile { path: path.clone(), sort: sort_of(path)?, named: true });
            continue;
        }
        let (inside, before) = (list(path)?, files.len());
        if inside.iter().filter(|file| extension(file) == "png").count() * 2 > inside.len() {
            files.push(DataFile { path: path.clone(), sort: Sort::Recording, named: true });
            continue;
        }
        for path in inside {
            let sort = match extension(&path).as_str() {
                "csv" | "tsv" => sort_of(&path)?,
                // Licences and notes lie beside data, so other text counts only if it has places.
                "txt" => match sort_of(&path) {
                    Ok(sort) if sort != Sort::Table => sort,
                    _ => continue,
                },
                _ if is_recording(&path) => Sort::Recording,
                _ => continue,
            };
            files.push(DataFile { path, sort, named: false });
        }
        if files.len() == before {
            bail!("{shown} holds no recordings or tables; name the folder that the files are in");
        }
    }
    Ok(files)
}

/// A folder's visible files, with `game-9` before `game-10`.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut files: Vec<PathBuf> = entries
        .with_context(|| format!("cannot list {}", folder.display()))?
        .into_iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .collect();
    files.sort_by_cached_key(|path| {
        let name = path.as_os_str().as_encoded_bytes();
        let runs = name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| {
            (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run.to_vec())
        })
        .collect::<Vec<_>>()
    });
    Ok(files)
}

fn sort_of(path: &Path) -> Result<Sort> {
    if is_recording(path) {
        return Ok(Sort::Recording);
    }
    let table = Table::read(path, &[])?;
    let has = |aliases: &[&str]| table.column(aliases).map(|column| column.is_some());
    let stem = plain_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let is_named = |words: &[&str]| words.iter().any(|word| stem.contains(word));
    let has_own_ids = table.column(&["id", "node"])?.is_some_and(|id| {
        table.rows().map(|row| row.text(id)).collect::<BTreeSet<_>>().len() == table.rows().len()
    });
    Ok(if !has(X_NAMES)? || !has(Y_NAMES)? {
        Sort::Table
    } else if has(TIME_NAMES)? || has(&["player", "frame"])? {
        Sort::Traces
    } else if has(&["model", "item"])? || is_named(&["item", "pickup"]) {
        Sort::Items
    } else if has_own_ids || is_named(&["node", "waypoint", "reference"]) {
        Sort::Reference
    } else {
        Sort::Traces
    })
}
