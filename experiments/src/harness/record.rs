//! What each experiment leaves for the common page, and that page.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use onlooker_files::output::{Existing, Output};
use onlooker_files::versioned::check_version;
use onlooker_report::{GENERATOR_TAG, Page, Section, Table};
use serde::{Deserialize, Serialize};

use super::context::Progress;
use super::data::Input;

/// The version of `results.json` and `page.json`.
pub const VERSION: u64 = 1;
pub const RECORD_FILE: &str = "page.json";

/// The content of `page.json`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u64,
    pub title: String,
    pub command: String,
    pub seed: u64,
    pub inputs: Vec<Input>,
    /// The files that the run wrote beside this one.
    pub files: Vec<String>,
    pub content: Section,
}

impl Record {
    pub fn read(path: &Path) -> Result<Self> {
        let damaged = || format!("{} is damaged; run its experiment again", path.display());
        let value: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).with_context(damaged)?)
                .with_context(damaged)?;
        check_version(value["version"].as_u64(), VERSION)
            .with_context(|| path.display().to_string())?;
        serde_json::from_value(value).with_context(damaged)
    }

    fn into_section(self, folder: &str) -> Section {
        let mut section = Section::new(self.title);
        section.append(self.content).heading("How this was made").code(self.command);
        section.text(format!("Seed {}. The numbers and pictures are in {folder}/.", self.seed));
        if !self.inputs.is_empty() {
            let mut inputs = Table::new(["input", "SHA-256"]);
            self.inputs.iter().for_each(|input| inputs.push([&input.name, &input.sha256]));
            section.table("", &inputs);
        }
        section
    }
}

/// Claims the common page. One that an earlier run wrote is always renewed.
pub fn claim_index(folder: &Path, existing: Existing) -> Result<Output> {
    let path = folder.join("index.html");
    let is_ours = std::fs::read_to_string(&path).is_ok_and(|page| page.contains(GENERATOR_TAG));
    Output::claim(&path, if is_ours || !path.exists() { Existing::Replace } else { existing }, &[])
}

/// Writes the page of every experiment that has run into `folder`.
pub fn write_index(folder: &Path, index: &Output, listener: &dyn Fn(Progress)) -> Result<()> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    let mut found: Vec<(usize, String, PathBuf)> = entries
        .flatten()
        .map(|entry| {
            let name = entry.file_name().display().to_string();
            let rank = crate::experiments().take_while(|known| known.name != name).count();
            (rank, name, entry.path().join(RECORD_FILE))
        })
        .filter(|entry| entry.2.is_file())
        .collect();
    found.sort();
    let mut sections = Vec::new();
    for (_, name, path) in found {
        match Record::read(&path) {
            Ok(record) => sections.push(record.into_section(&name)),
            Err(error) => listener(Progress::Note(&format!("left off the page: {error:#}"))),
        }
    }
    index.write(Page::new("Onlooker results", sections).to_html())
}
