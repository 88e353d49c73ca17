//! The folder that a hearing is written to.

use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_files::output::{Existing, Output};

use super::{Hearing, Judgement, Unfit};

/// The blind test has a folder to itself, so that no key or game is handed out with it.
const NAMES: [&str; 7] = [
    "index.html",
    "results.json",
    "measures.csv",
    "measures.tex",
    "habits.pdf",
    "key.json",
    "hand-out/blind-test.html",
];

/// One for each of the names.
pub struct JudgementFiles(Vec<Output>);

impl JudgementFiles {
    /// How many clips of each player a blind test usually shows.
    pub const CLIPS: u16 = 8;

    pub fn claim(folder: &Path, existing: Existing, inputs: &[PathBuf]) -> Result<Self> {
        let claim = |name: &&str| Output::claim(&folder.join(name), existing, inputs);
        NAMES.iter().map(claim).collect::<Result<_>>().map(Self)
    }

    /// Writes them, with a blind test of so many clips a side, and tells `note` what to know.
    pub fn write(&self, hearing: &Hearing, clips: usize, note: &dyn Fn(&str)) -> Result<Judgement> {
        let (judgement, blind) = (hearing.judgement(), hearing.blind_test(clips)?);
        let mut contents: Vec<Vec<u8>> = vec![
            judgement.to_page()?.into(),
            (serde_json::to_string_pretty(&judgement)? + "\n").into(),
            judgement.table().to_csv().into(),
            judgement.table().to_latex(&judgement.legend()).into(),
            judgement.figure().to_pdf()?,
        ];
        let last_note = match blind {
            Ok(blind) => {
                contents.push((serde_json::to_string_pretty(&blind.key)? + "\n").into());
                contents.push(blind.page.into());
                let page = self.0[NAMES.len() - 1].path().display();
                format!("Give judges {page} alone. {}", blind.changes.join(" "))
            }
            Err(Unfit(reason)) => format!("warning: no blind test is written: {reason}"),
        };
        self.0.iter().zip(contents).try_for_each(|(file, bytes)| file.write(bytes))?;
        judgement.notes.iter().chain([&last_note]).for_each(|text| note(text));
        Ok(judgement)
    }
}
