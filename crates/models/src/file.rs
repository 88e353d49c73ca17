//! The model file: one TOML document, with the part to edit first.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use onlooker_files::table::{MAX_BYTES, read_text};
use onlooker_files::versioned::{Format, first_line};
use onlooker_pairs::StoredPairs;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_rules::{Rules, Text};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{Attested, Behaviour, GameModel, RuleEvidence};

const FORMAT: Format = Format {
    name: "onlooker-behaviour",
    version: 3,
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
    /// What the play showed, and no rule explains.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unexplained: Vec<String>,
    /// Version 2's, which ran the game beside its `rules`.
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
            unexplained: Vec::new(),
            mechanics: None,
            rules: None,
            pairs: None,
            tracker: self.tracker.clone(),
            evidence: Vec::new(),
        };
        let legend = match &self.behaviour {
            Behaviour::Rules(Attested { rules, evidence, unexplained }) => {
                document.rules = Some(Spanned::new(0..0, rules.to_string()));
                (document.evidence, document.unexplained) = (evidence.clone(), unexplained.clone());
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
        let text = &with_plain_comments(text);
        let document: Document = FORMAT.parse_toml(text)?;
        let Document {
            version, frame_rate, frame_skip, tracker, mut evidence, unexplained, ..
        } = document;
        ensure!(
            frame_rate.is_none_or(|rate| (0.01..=10_000.0).contains(&rate)),
            "frame_rate must be from 0.01 to 10000"
        );
        ensure!(
            frame_skip.is_none_or(|skip| (1..=1000).contains(&skip)),
            "frame_skip must be from 1 to 1000"
        );
        let behaviour = match (document.rules, document.pairs) {
            (Some(rules), None) => {
                let kinds = tracker.art().map(|art| art.kinds());
                let names =
                    kinds.as_ref().map(|all| Vec::from_iter(all.iter().map(|kind| &kind.name[..])));
                let [lines, mechanics] = [Some(&rules), document.mechanics.as_ref()].map(|part| {
                    part.map(|part| Text { lines: part.get_ref(), first: first_line(text, part) })
                });
                let lines = lines.expect("the rules are there");
                let rules = if version < 3 {
                    let rules = Rules::translate(lines, mechanics, names.as_deref())?;
                    evidence = evidence.iter().flat_map(|old| old.reworded(&rules)).collect();
                    rules
                } else {
                    ensure!(
                        mechanics.is_none(),
                        "version 3 has no `mechanics`; move those lines under `rules`"
                    );
                    Rules::read(lines, names.as_deref())?
                };
                Behaviour::Rules(Attested { rules, evidence, unexplained })
            }
            (None, Some(pairs)) => Behaviour::Pairs(pairs.read(text)?),
            _ => bail!("it needs either `rules` or `[pairs]`; mend the file or learn it again"),
        };
        Ok(Self { tracker, behaviour, frame_rate, frame_skip })
    }
}

/// A comment among the rules lies inside a TOML string, where a backslash would start an escape.
fn with_plain_comments(text: &str) -> String {
    let (head, tables) = text.split_at(text.find("\n[").unwrap_or(text.len()));
    let plain = |line: &str| {
        let is_outside_quotes = |at: &usize| line[..*at].matches('"').count().is_multiple_of(2);
        let comment = line.match_indices('#').map(|(at, _)| at).find(is_outside_quotes);
        let (words, comment) = line.split_at(comment.unwrap_or(line.len()));
        words.to_owned() + &comment.replace('\\', "/")
    };
    String::from_iter(head.split_inclusive('\n').map(plain)) + tables
}
