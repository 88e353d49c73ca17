//! Files that say their format and version, which are checked before the rest is read.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A stored format.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    /// The value of the file's `format` key.
    pub name: &'static str,
    /// The newest version that this build reads.
    pub version: u64,
    /// Describes a right file, for one who gave a wrong one.
    pub what: &'static str,
}

/// The keys that every version has.
#[derive(Deserialize)]
struct Head {
    format: Option<String>,
    version: Option<u64>,
}

impl Format {
    pub fn parse_json<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        let whole = || format!("give the whole of {}", self.what);
        self.check(serde_json::from_str(text).with_context(whole)?)?;
        Ok(serde_json::from_str(text)?)
    }

    pub fn parse_toml<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        ensure!(text.contains(self.name), self.foreign());
        self.check(toml_head(text)?)?;
        parse_toml(text)
    }

    fn check(&self, head: Head) -> Result<()> {
        ensure!(head.format.as_deref() == Some(self.name), self.foreign());
        check_version(head.version, self.version)
    }

    fn foreign(&self) -> String {
        format!("it is another sort of file; give {}", self.what)
    }
}

/// Refuses a version that is newer than the `known` one.
pub fn check_version(found: Option<u64>, known: u64) -> Result<()> {
    let found = found.unwrap_or(known);
    ensure!(
        found <= known,
        "it is of version {found}, which is newer than this Onlooker reads; \
         update your checkout or upgrade the package"
    );
    Ok(())
}

/// A TOML file that people write, which names no format and need not give its version.
pub fn parse_settings<T: DeserializeOwned>(text: &str, version: u64) -> Result<T> {
    check_version(toml_head(text).ok().and_then(|head| head.version), version)?;
    parse_toml(text)
}

/// The line of a TOML document on which a string's text begins.
pub fn first_line(document: &str, string: &toml::Spanned<String>) -> usize {
    let (before, rest) = document.split_at_checked(string.span().start).unwrap_or_default();
    // TOML drops a line break that directly follows the opening quotes.
    let dropped = rest.trim_start_matches(['"', '\'']).starts_with(['\r', '\n']);
    1 + before.matches('\n').count() + usize::from(dropped)
}

/// Only the lines before the first table, so that a newer file's syntax cannot matter.
fn toml_head(text: &str) -> Result<Head> {
    parse_toml(text.split("\n[").next().unwrap_or(text))
}

/// A mistake is given its line.
fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = 1 + before.matches('\n').count();
        anyhow!("line {line}: {}; mend that line", error.message().trim_end())
    })
}
