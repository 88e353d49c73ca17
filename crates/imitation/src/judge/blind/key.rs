//! The key to a blind test, and the answers that its page saves.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use onlooker_files::table::read_text;
use onlooker_files::versioned::Format;
use serde::{Deserialize, Serialize};

const KEY: Format = Format {
    name: "onlooker-blind-key",
    version: 1,
    what: "the key.json that `onlooker imitate judge` wrote",
};
pub const ANSWERS: Format = Format {
    name: "onlooker-blind-answers",
    version: 1,
    what: "a file that a blind test's page saved",
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Who {
    Teacher,
    Model,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Origin {
    pub player: Who,
    pub recording: String,
    pub first_frame: u64,
}

/// Who played each clip of a blind test. The page does not hold it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Key {
    format: String,
    version: u64,
    /// Ties saved answers to their test.
    test: String,
    pub(super) clips: Vec<Origin>,
}

/// What the page saves.
#[derive(Deserialize)]
pub struct Answers {
    test: String,
    /// Drawn by the page for each judge. Pages of the first release gave none.
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub judge: String,
    pub answers: Vec<Option<Who>>,
}

impl Key {
    pub(super) fn new(test: String, clips: Vec<Origin>) -> Self {
        Self { format: KEY.name.into(), version: KEY.version, test, clips }
    }

    pub fn open(path: &Path) -> Result<Self> {
        KEY.parse_json(&read_text(path)?)
            .with_context(|| format!("cannot use the key {}", path.display()))
    }

    pub(super) fn answers(&self, path: &Path) -> Result<Answers> {
        let (shown, text) = (path.display(), read_text(path)?);
        let own: Answers =
            ANSWERS.parse_json(&text).with_context(|| format!("cannot use the answers {shown}"))?;
        ensure!(
            own.test == self.test && own.answers.len() == self.clips.len(),
            "{shown} answers another blind test; give the key that was written with its page"
        );
        Ok(own)
    }
}
