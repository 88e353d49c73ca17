//! JSON files that say what they are.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
struct Label {
    format: Option<String>,
    version: Option<u64>,
}

/// Checks the format and version before the rest, which a newer version may have changed.
/// `what` describes a right file.
pub fn parse_labelled<T: DeserializeOwned>(
    text: &str,
    format: &str,
    version: u64,
    what: &str,
) -> Result<T> {
    let label: Label =
        serde_json::from_str(text).with_context(|| format!("give the whole of {what}"))?;
    ensure!(label.format.as_deref() == Some(format), "it is another sort of file; give {what}");
    ensure!(label.version <= Some(version), "it is from a newer Onlooker; upgrade to read it");
    Ok(serde_json::from_str(text)?)
}
