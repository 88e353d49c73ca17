//! The model file: one TOML document, with the part to edit first and the tracker's part last.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use onlooker_behaviour::pairs::StoredPairs;
use onlooker_tracks::table::{MAX_BYTES, read_text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Behaviour, GameModel};
use crate::watch::Lens;

const FORMAT: &str = "onlooker-behaviour";
const VERSION: u32 = 1;

/// The keys that every version has.
#[derive(Deserialize)]
struct Head {
    format: Option<String>,
    version: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    pairs: StoredPairs,
    lens: Lens,
}

impl GameModel {
    /// The text of its file.
    pub fn to_text(&self) -> Result<String> {
        let Behaviour::Pairs(pairs) = &self.behaviour;
        let (format, lens) = (FORMAT.into(), self.lens.clone());
        let document = Document { format, version: VERSION, pairs: pairs.into(), lens };
        let mut text = toml::to_string(&document)?;
        text.insert_str(0, StoredPairs::LEGEND);
        ensure!(
            text.len() as u64 <= MAX_BYTES,
            "the model would be over the limit of {} MiB; keep fewer pairs, as with --reduce cnn",
            MAX_BYTES >> 20
        );
        Ok(text)
    }

    /// Reads a model file, with any changes that a person has made to it.
    pub fn open(path: &Path) -> Result<Self> {
        let text = read_text(path).context("cannot read the model, the first file named")?;
        Self::from_text(&text).with_context(|| format!("cannot use the model {}", path.display()))
    }

    fn from_text(text: &str) -> Result<Self> {
        let foreign = "it is not a model that `onlooker learn` wrote; give one of those first";
        ensure!(text.contains(FORMAT), foreign);
        // Only the lines before the first table, so that a newer file's syntax cannot matter.
        let head: Head = parse(text.split("\n[").next().unwrap_or(text))?;
        ensure!(head.format.as_deref() == Some(FORMAT), foreign);
        if let Some(version) = head.version.filter(|version| *version > VERSION) {
            bail!(
                "it is of version {version}, and this Onlooker reads {VERSION}; upgrade to use it"
            );
        }
        let Document { pairs, lens, .. } = parse(text)?;
        Ok(Self { lens, behaviour: Behaviour::Pairs(pairs.read(text)?) })
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = 1 + before.matches('\n').count();
        anyhow!("line {line}: {}; mend the file or learn it again", error.message().trim_end())
    })
}
