//! The model file: one TOML document, with the part to edit first.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use onlooker_files::table::{MAX_BYTES, read_text};
use onlooker_files::versioned::Format;
use onlooker_pairs::StoredPairs;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_rules::lists::{Rules, parse_within};
use onlooker_rules::mechanics::Mechanics;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{Behaviour, GameModel, RuleEvidence};

const FORMAT: Format = Format {
    name: "onlooker-behaviour",
    version: 2,
    what: "a model that `onlooker learn` wrote, first",
};

/// It has either `rules` or `pairs`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u64,
    frame_rate: Option<f64>,
    frame_skip: Option<u32>,
    mechanics: Option<Spanned<String>>,
    rules: Option<Spanned<String>>,
    pairs: Option<StoredPairs>,
    #[serde(rename = "lens")]
    tracker: TrackerModel,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<RuleEvidence>,
}

impl GameModel {
    /// The text of its file.
    pub fn to_text(&self) -> Result<String> {
        let mut document = Document {
            format: FORMAT.name.into(),
            version: FORMAT.version,
            frame_rate: self.frame_rate,
            frame_skip: self.frame_skip,
            mechanics: None,
            rules: None,
            pairs: None,
            tracker: self.tracker.clone(),
            evidence: self.rule_evidence().to_vec(),
        };
        let legend = match &self.behaviour {
            Behaviour::Rules { rules, mechanics, .. } => {
                let written = |text| Some(Spanned::new(0..0, text));
                document.rules = written(rules.to_string());
                if *mechanics != Mechanics::of_lists(rules) {
                    document.mechanics = written(mechanics.to_string());
                }
                Rules::LEGEND
            }
            Behaviour::Pairs(pairs) => {
                document.pairs = Some(pairs.into());
                StoredPairs::LEGEND
            }
        };
        let text = document.mechanics.as_ref().map_or("", |_| Mechanics::LEGEND).to_owned()
            + legend
            + &toml::to_string(&document)?;
        ensure!(
            text.len() as u64 <= MAX_BYTES,
            "the model would be over the limit of {} MiB; keep fewer pairs, as with `reduce=cnn`",
            MAX_BYTES >> 20
        );
        Ok(text)
    }

    /// Reads a model file, with any changes that a person has made to it.
    pub fn open(path: &Path) -> Result<Self> {
        let text = read_text(path).context("cannot read the model, the first file named")?;
        Self::from_text(&text).with_context(|| format!("cannot use the model {}", path.display()))
    }

    /// Reads the text of a model file.
    pub fn from_text(text: &str) -> Result<Self> {
        let Document { frame_rate, frame_skip, mechanics, rules, pairs, tracker, evidence, .. } =
            FORMAT.parse_toml(text)?;
        ensure!(
            frame_rate.is_none_or(|rate| (0.01..=10_000.0).contains(&rate)),
            "frame_rate must be from 0.01 to 10000"
        );
        ensure!(
            frame_skip.is_none_or(|skip| (1..=1000).contains(&skip)),
            "frame_skip must be from 1 to 1000"
        );
        let behaviour = match (rules, pairs) {
            (Some(rules), None) => {
                let rules = Rules::read(&rules, text)?;
                // A file with no mechanics, as in version 1, leaves everything to its lists.
                let mechanics = match mechanics {
                    Some(mechanics) => parse_within(&mechanics, text)?,
                    None => Mechanics::of_lists(&rules),
                };
                Behaviour::Rules { rules, mechanics, rule_evidence: evidence }
            }
            (None, Some(pairs)) => Behaviour::Pairs(pairs.read(text)?),
            _ => bail!("it needs either `rules` or `[pairs]`; mend the file or learn it again"),
        };
        Ok(Self { tracker, behaviour, frame_rate, frame_skip })
    }
}
