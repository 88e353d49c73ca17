//! The files that a summary is written to.

use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_files::output::{Existing, Output};

use crate::Summary;

/// In the order of [`Summary::sheets`].
const SHEETS: [&str; 4] = ["episodes", "lives", "participants", "comparison"];

/// Each file, with the sheet that it holds if it is a table.
pub struct SummaryFiles(Vec<(usize, Output)>);

impl SummaryFiles {
    /// One `file` in the form that its name ends in, and a folder with the whole `report`.
    pub fn claim(
        file: Option<&Path>,
        report: Option<&Path>,
        has_comparison: bool,
        existing: Existing,
        inputs: &[PathBuf],
    ) -> Result<Self> {
        let mut paths = Vec::from_iter(file.map(|path| (0, path.to_owned())));
        if let Some(folder) = report {
            paths.extend(["index.html", "learning-curves.pdf"].map(|name| (0, folder.join(name))));
            for (sheet, stem) in SHEETS.iter().enumerate().take(3 + usize::from(has_comparison)) {
                paths.extend(
                    ["csv", "tex"].map(|end| (sheet, folder.join(format!("{stem}.{end}")))),
                );
            }
        }
        let claim =
            |(sheet, path): (usize, PathBuf)| Ok((sheet, Output::claim(&path, existing, inputs)?));
        paths.into_iter().map(claim).collect::<Result<_>>().map(Self)
    }

    pub fn write(&self, summary: &Summary) -> Result<()> {
        let sheets = summary.sheets();
        self.0.iter().try_for_each(|(sheet, output)| {
            let (sheet, end) = (&sheets[*sheet], output.path().extension().unwrap_or_default());
            output.write(match end.to_ascii_lowercase().to_str() {
                Some("json") => (serde_json::to_string_pretty(summary)? + "\n").into(),
                Some("html") => summary.to_page()?.into(),
                Some("pdf") => summary.learning_curves().to_pdf()?,
                Some("tex") => sheet.shown.to_latex(&sheet.caption).into(),
                _ => sheet.data.to_csv().into(),
            })
        })
    }
}
