//! Play with its truth.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use onlooker_files::hash;
use onlooker_play::sources::source::{ImportOptions, Source};

use super::drills;
use super::score::{self, Marks};
use crate::{Context, Sort};

pub struct Clip {
    pub name: String,
    pub source: Source,
    pub truth: Marks,
    /// The tracks of other programs that lie beside it, each with its label.
    pub others: Vec<(String, Marks)>,
}

/// The user's clips that have `NAME.truth.txt` beside them.
pub fn given(context: &Context) -> Result<Vec<Clip>> {
    let (paths, mut options) = (context.data(Sort::Recording), ImportOptions::default());
    options.game = context.game.map(str::to_owned);
    let mut clips = Vec::new();
    for path in &paths {
        let (mut truth, mut others) = (None, Vec::new());
        for (label, file) in companions(path)? {
            let marks = score::read(&file)?;
            context.used(
                &file.file_name().unwrap_or_default().to_string_lossy(),
                &hash::of_path(&file)?,
            );
            match label.eq_ignore_ascii_case("truth") {
                true => truth = Some(marks),
                false => others.push((label, marks)),
            }
        }
        let name = stem(path);
        match truth {
            Some(truth) => {
                clips.push(Clip { name, source: Source::open_with(path, &options)?, truth, others })
            }
            None => context
                .note(&format!("{} has no {name}.truth.txt, so it is left out", path.display())),
        }
    }
    ensure!(
        paths.is_empty() || !clips.is_empty(),
        "no clip has truth; put MOTChallenge text beside each, as NAME.truth.txt"
    );
    Ok(clips)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Each `NAME.LABEL.txt` beside a clip.
fn companions(clip: &Path) -> Result<Vec<(String, PathBuf)>> {
    let folder = clip.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let (start, mut found) = (stem(clip) + ".", Vec::new());
    for entry in folder.read_dir()? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        let label = name.to_str().and_then(|name| name.strip_prefix(&start)?.strip_suffix(".txt"));
        found.extend(
            label.filter(|label| !label.contains('.')).map(|label| (label.to_owned(), path)),
        );
    }
    found.sort();
    Ok(found)
}

/// The drills, written into `folder`.
pub fn simulated(folder: &Path, frames: u32, seed: u64) -> Result<Vec<Clip>> {
    let clip = |drill: &drills::Drill| {
        let path = folder.join(drill.0).with_extension("olr");
        let truth = drills::record(&path, drill, frames, seed)?;
        Ok(Clip { name: drill.0.into(), source: Source::open(&path)?, truth, others: Vec::new() })
    };
    drills::DRILLS.iter().map(clip).collect()
}
