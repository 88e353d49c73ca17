use anyhow::{Result, bail};
use onlooker_report::{Figure, Section, Table};
use serde::Serialize;

/// What a runner hands back. Nothing in it may differ between two runs with one seed.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// Its part of the page, in order. [`Outcome::table`] and the like add to it.
    pub page: Section,
    /// What the command prints.
    pub summary: String,
    pub(super) results: serde_json::Map<String, serde_json::Value>,
    pub(super) files: Vec<(String, Vec<u8>)>,
}

impl Outcome {
    /// Starts from the content of `results.json`: a struct or a map. The harness adds the keys
    /// `version`, `experiment`, `seed` and `inputs`.
    pub fn new(results: &impl Serialize) -> Result<Self> {
        match serde_json::to_value(results)? {
            serde_json::Value::Object(results) => Ok(Self { results, ..Self::default() }),
            _ => bail!("an experiment's results must have named fields"),
        }
    }

    /// Adds a file to the experiment's folder.
    pub fn file(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.files.push((name.to_owned(), bytes.into()));
        self
    }

    /// Shows a table on the page, and writes it as `STEM.csv` and `STEM.tex`.
    pub fn table(&mut self, stem: &str, caption: &str, table: &Table) -> &mut Self {
        self.page.table(caption, table);
        self.file(&format!("{stem}.csv"), table.to_csv())
            .file(&format!("{stem}.tex"), table.to_latex())
    }

    /// Writes the page's tables that have no name as `table-N.csv` and `table-N.tex`.
    pub(super) fn write_other_tables(&mut self) {
        for (number, table) in (1..).zip(self.page.tables()) {
            let latex = table.to_latex().into_bytes();
            if self.files.iter().all(|file| file.1 != latex) {
                self.files.push((format!("table-{number}.csv"), table.to_csv().into()));
                self.files.push((format!("table-{number}.tex"), latex));
            }
        }
    }

    /// Shows a figure on the page, and writes it as `STEM.svg` and `STEM.png`.
    pub fn figure(&mut self, stem: &str, caption: &str, figure: &Figure) -> Result<&mut Self> {
        let (svg, png) = rayon::join(|| figure.to_svg(), || figure.to_png());
        self.picture(&format!("{stem}.svg"), caption, svg?.into_bytes());
        Ok(self.file(&format!("{stem}.png"), png?))
    }

    /// Shows a GIF, PNG or SVG file on the page, and writes it under `name`.
    pub fn picture(&mut self, name: &str, caption: &str, file: Vec<u8>) -> &mut Self {
        self.page.picture(caption, &file);
        self.file(name, file)
    }
}
