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
        self.table_files(stem, caption, table)
    }

    /// Writes a table as `STEM.csv` and `STEM.tex`.
    pub fn table_files(&mut self, stem: &str, caption: &str, table: &Table) -> &mut Self {
        self.csv(stem, table).file(&(plain(stem) + ".tex"), table.to_latex(caption))
    }

    pub fn csv(&mut self, stem: &str, table: &Table) -> &mut Self {
        self.file(&(plain(stem) + ".csv"), table.to_csv())
    }

    /// Shows a figure on the page, and writes it as `STEM.svg`, `STEM.png` and `STEM.pdf`.
    pub fn figure(&mut self, stem: &str, caption: &str, figure: &Figure) -> Result<&mut Self> {
        let (stem, (svg, png)) = (plain(stem), rayon::join(|| figure.to_svg(), || figure.to_png()));
        self.picture(&format!("{stem}.svg"), caption, svg?.into_bytes());
        Ok(self.file(&format!("{stem}.png"), png?).file(&format!("{stem}.pdf"), figure.to_pdf()?))
    }

    /// A stem that no figure has yet. Users' names may have the same plain form.
    pub fn unused(&self, stem: &str) -> String {
        let is_free = |stem: &String| self.files.iter().all(|file| file.0 != plain(stem) + ".svg");
        let numbered = (2..).map(|number| format!("{stem} {number}"));
        [stem.to_owned()].into_iter().chain(numbered).find(is_free).expect("numbers never end")
    }

    /// Shows a GIF, PNG or SVG file on the page, and writes it under `name`.
    pub fn picture(&mut self, name: &str, caption: &str, file: Vec<u8>) -> &mut Self {
        self.page.picture(caption, &file);
        self.file(name, file)
    }
}

/// Words as a file's stem that LaTeX and shells take as it is.
fn plain(words: &str) -> String {
    let words = words.split(|letter: char| !letter.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("-").to_lowercase()
}
