//! The model file: one TOML document, with the part to edit first.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use onlooker_behaviour::pairs::StoredPairs;
use onlooker_behaviour::rules::Rules;
use onlooker_tracks::table::{MAX_BYTES, read_text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{Behaviour, GameModel, Testimony};
use crate::source::ATARI_FRAME_RATE;
use crate::watch::Lens;

const FORMAT: &str = "onlooker-behaviour";
const VERSION: u32 = 1;

/// The keys that every version has.
#[derive(Deserialize)]
struct Head {
    format: Option<String>,
    version: Option<u32>,
}

/// It has either `rules` or `pairs`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    frame_rate: Option<f64>,
    rules: Option<Spanned<String>>,
    pairs: Option<StoredPairs>,
    lens: Lens,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<Testimony>,
}

impl GameModel {
    /// The text of its file.
    pub fn to_text(&self) -> Result<String> {
        let mut document = Document {
            format: FORMAT.into(),
            version: VERSION,
            frame_rate: None,
            rules: None,
            pairs: None,
            lens: self.lens.clone(),
            evidence: self.testimonies().to_vec(),
        };
        let legend = match &self.behaviour {
            Behaviour::Rules { rules, frame_rate, .. } => {
                document.rules = Some(Spanned::new(0..0, rules.to_string()));
                document.frame_rate = Some(*frame_rate);
                Rules::LEGEND
            }
            Behaviour::Pairs(pairs) => {
                document.pairs = Some(pairs.into());
                StoredPairs::LEGEND
            }
        };
        let text = legend.to_owned() + &toml::to_string(&document)?;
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
        let Document { frame_rate, rules, pairs, lens, evidence, .. } = parse(text)?;
        let behaviour = match (rules, pairs) {
            (Some(rules), None) => {
                let frame_rate = frame_rate.unwrap_or(ATARI_FRAME_RATE);
                ensure!(
                    (0.01..=10_000.0).contains(&frame_rate),
                    "frame_rate must be from 0.01 to 10000"
                );
                Behaviour::Rules {
                    rules: Rules::read(&rules, text)?,
                    testimonies: evidence,
                    frame_rate,
                }
            }
            (None, Some(pairs)) => Behaviour::Pairs(pairs.read(text)?),
            _ => bail!("it needs either `rules` or `[pairs]`; mend the file or learn it again"),
        };
        Ok(Self { lens, behaviour })
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = 1 + before.matches('\n').count();
        anyhow!("line {line}: {}; mend the file or learn it again", error.message().trim_end())
    })
}
