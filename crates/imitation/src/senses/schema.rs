//! The sensors and actions of a model, as a user declares them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use onlooker_bayes::{ActionKind, MAX_COLUMNS, MAX_VALUES};
use onlooker_files::table::read_text;
use onlooker_files::versioned::parse_settings;
use serde::{Deserialize, Deserializer, Serialize};

use super::readings::identifier;

const VERSION: u32 = 1;

/// Whatever it leaves out is chosen from the data, so the default schema suits any play.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    pub(crate) actions: Actions,
    pub(crate) high: Vec<Sensor>,
    pub(crate) low: Vec<Sensor>,
    pub(crate) quantities: BTreeMap<String, Quantity>,
}

/// The quantities that are the motors of each kind of action.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Actions {
    #[serde(deserialize_with = "one_or_many")]
    pub motion: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub interaction: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub reflexive: Vec<String>,
}

/// A variable whose values are all the combinations of some quantities' values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sensor {
    #[serde(deserialize_with = "one_or_many")]
    pub reads: Vec<String>,
    /// One focus weight for all its values, or one for each.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub focus: Vec<f64>,
}

/// A measurement, and how it is made discrete.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Quantity {
    /// A formula. By default, the quantity's own name.
    pub reads: Option<String>,
    /// Where each range of numbers ends and the next begins.
    pub edges: Option<Vec<f64>>,
    /// The words or numbers that it tells apart.
    #[serde(deserialize_with = "words")]
    pub values: Option<Vec<String>>,
    /// How many ranges to find, where no edges are given.
    pub bins: Option<usize>,
    /// Whether it has one more value, for whatever is absent or not listed.
    pub other: Option<bool>,
}

fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected names in quotes, or for `focus` numbers")]
    enum Given<T> {
        One(T),
        Many(Vec<T>),
    }
    Ok(match Given::deserialize(from)? {
        Given::One(one) => vec![one],
        Given::Many(many) => many,
    })
}

/// Takes a bare number, or `true`, for the word that spells it.
fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    let spell =
        |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(Some(Vec::deserialize(from)?.into_iter().map(spell).collect()))
}

impl Schema {
    pub fn open(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        Self::from_text(&text).with_context(|| format!("cannot use the schema {}", path.display()))
    }

    pub fn from_text(text: &str) -> Result<Self> {
        let schema: Self = parse_settings(text, VERSION.into())?;
        schema.check()?;
        Ok(schema)
    }

    /// The text of a schema file.
    pub fn to_text(&self) -> Result<String> {
        Ok(toml::to_string(&Self { version: Some(VERSION), ..self.clone() })?)
    }

    /// Makes these quantities its motion, in place of any actions that it had.
    pub fn with_motion(self, motion: Vec<String>) -> Self {
        Self { actions: Actions { motion, ..Actions::default() }, ..self }
    }

    /// Whether any sensor has a focus weight set by hand.
    pub fn sets_focus(&self) -> bool {
        self.sensors().any(|sensor| !sensor.focus.is_empty())
    }

    /// The high-level sensors, then the low-level ones.
    pub(crate) fn sensors(&self) -> impl Iterator<Item = &Sensor> {
        self.high.iter().chain(&self.low)
    }

    /// The formula of a quantity.
    pub(crate) fn formula<'a>(&'a self, name: &'a str) -> &'a str {
        self.quantities.get(name).and_then(|quantity| quantity.reads.as_deref()).unwrap_or(name)
    }

    /// Whether an action is this column.
    pub(crate) fn acts_by(&self, column: &str) -> bool {
        self.actions.motors().any(|(_, name)| identifier(self.formula(name)) == column)
    }

    /// Whether a sensor or an action reads this column.
    pub(crate) fn mentions(&self, column: &str) -> bool {
        let names =
            self.sensors().flat_map(|it| &it.reads).chain(self.actions.motors().map(|it| it.1));
        names.map(|name| self.formula(name)).any(|formula| {
            let parts = formula.split(['+', '-', '*', '%', '[', '(', ')']);
            parts.chain([formula]).any(|part| identifier(part) == identifier(column))
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.sensors().count() + self.actions.motors().count() <= MAX_COLUMNS
                && self.sensors().all(|sensor| sensor.reads.len() <= 12),
            "it may have {MAX_COLUMNS} sensors and actions, and a sensor may read 12 quantities"
        );
        let weights = self.sensors().flat_map(|sensor| &sensor.focus);
        ensure!(
            weights.into_iter().all(|weight| (0.0..=1e9).contains(weight)),
            "a `focus` weight must be from 0 to 1,000,000,000"
        );
        for (name, Quantity { edges, values, bins, .. }) in &self.quantities {
            let given = [edges.is_some(), values.is_some(), bins.is_some()];
            ensure!(
                given.into_iter().filter(|&given| given).count() <= 1,
                "give `{name}` only one of `edges`, `values` and `bins`"
            );
            let rises = |edges: &Vec<f64>| {
                edges.iter().all(|edge| edge.is_finite()) && edges.is_sorted_by(|a, b| a < b)
            };
            ensure!(edges.iter().all(rises), "the `edges` of `{name}` must be numbers that rise");
            ensure!(
                bins.is_none_or(|bins| (2..=32).contains(&bins)),
                "the `bins` of `{name}` must be from 2 to 32"
            );
            let values = values.as_deref().unwrap_or_default();
            let distinct: std::collections::BTreeSet<_> =
                values.iter().map(|v| v.to_lowercase()).collect();
            ensure!(
                distinct.len() == values.len() && values.len() < MAX_VALUES,
                "the `values` of `{name}` must differ, and be fewer than {MAX_VALUES}"
            );
        }
        Ok(())
    }
}

impl Actions {
    pub fn of_kind(&mut self, kind: ActionKind) -> &mut Vec<String> {
        match kind {
            ActionKind::Motion => &mut self.motion,
            ActionKind::Interaction => &mut self.interaction,
            ActionKind::Reflexive => &mut self.reflexive,
        }
    }

    pub fn motors(&self) -> impl Iterator<Item = (ActionKind, &String)> {
        let kinds =
            ActionKind::ALL.into_iter().zip([&self.motion, &self.interaction, &self.reflexive]);
        kinds.flat_map(|(kind, names)| names.iter().map(move |name| (kind, name)))
    }
}

impl Sensor {
    pub fn of(reads: Vec<String>) -> Self {
        Self { reads, focus: Vec::new() }
    }
}

impl Quantity {
    /// The name of each of its values.
    pub fn labels(&self) -> Vec<String> {
        let mut labels = self.values.clone().unwrap_or_default();
        if let Some(edges) = &self.edges {
            labels.push(edges.first().map_or("any".to_owned(), |first| format!("< {first}")));
            labels.extend(edges.windows(2).map(|pair| format!("{}..{}", pair[0], pair[1])));
            labels.extend(edges.last().map(|last| format!(">= {last}")));
        }
        let other = if self.edges.is_some() { "(absent)" } else { "(other)" };
        labels.extend(self.has_other().then(|| other.to_owned()));
        labels
    }

    pub fn has_other(&self) -> bool {
        self.other.unwrap_or(true)
    }

    /// How many values it has, not counting the other one.
    pub fn listed(&self) -> usize {
        let ranges = self.edges.as_ref().map(|edges| edges.len() + 1);
        ranges.or(self.values.as_ref().map(Vec::len)).unwrap_or(0)
    }

    pub fn count(&self) -> usize {
        self.listed() + usize::from(self.has_other())
    }
}
