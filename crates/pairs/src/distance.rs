//! The parts of the paper's distance that a user may set, each written as `name=number`.

use std::fmt;
use std::str::FromStr;

use onlooker_scene::Buttons;
use serde::{Deserialize, Serialize};

use super::PairsError;

/// Numbers beyond this could make a distance overflow.
pub(super) const LARGEST: f32 = 1e7;

/// What a weight multiplies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Position,
    Velocity,
    Symbol,
    Hidden,
    Action,
    Pointer,
}

impl Part {
    const ALL: [(Self, &str); 6] = [
        (Self::Position, "position"),
        (Self::Velocity, "velocity"),
        (Self::Symbol, "symbol"),
        (Self::Hidden, "hidden"),
        (Self::Action, "action"),
        (Self::Pointer, "pointer"),
    ];

    /// The paper sets every weight to 1. It gives no distance between a hidden object and a
    /// visible one, so that is about the height of a screen.
    fn usual_weight(self) -> f32 {
        if self == Self::Hidden { 200.0 } else { 1.0 }
    }
}

/// A weight, such as `velocity=4` for every entity or `ball.position=2` for one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Weight {
    entity: Option<String>,
    part: Part,
    value: f32,
}

/// The distance between two pad states, such as `up,down=2`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ActionDistance {
    between: [Buttons; 2],
    value: f32,
}

/// The distance between two symbols of an entity, such as `player_score:0,1=0.5`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SymbolDistance {
    entity: String,
    between: [u32; 2],
    value: f32,
}

/// How unlike two situations are. Of two settings for one thing, the later holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Distance {
    pub weights: Vec<Weight>,
    pub actions: Vec<ActionDistance>,
    pub symbols: Vec<SymbolDistance>,
}

impl Default for Distance {
    fn default() -> Self {
        let weight =
            |(part, _): (Part, _)| Weight { entity: None, part, value: part.usual_weight() };
        Self { weights: Part::ALL.map(weight).into(), actions: Vec::new(), symbols: Vec::new() }
    }
}

impl Distance {
    /// Sets a weight, in place of any that it overrides.
    pub fn weigh(&mut self, weight: Weight) {
        let same = |old: &&mut Weight| (&old.entity, old.part) == (&weight.entity, weight.part);
        match self.weights.iter_mut().rfind(same) {
            Some(old) => *old = weight,
            None => self.weights.push(weight),
        }
    }

    pub(super) fn weight(&self, entity: Option<&str>, part: Part) -> f32 {
        let set_for = |entity| {
            self.weights.iter().rfind(|set| set.part == part && set.entity.as_deref() == entity)
        };
        set_for(entity).or(set_for(None)).map_or(part.usual_weight(), |set| set.value)
    }

    /// The listed distances between actions, latest first.
    pub(super) fn between_actions(&self) -> Vec<([f32; 2], f32)> {
        let listed = self.actions.iter().rev();
        listed.map(|set| (set.between.map(|buttons| buttons.0.into()), set.value)).collect()
    }

    /// The listed distances between an entity's symbols, latest first.
    pub(super) fn between_symbols(&self, entity: &str) -> Vec<([f32; 2], f32)> {
        let listed = self.symbols.iter().rev().filter(|set| set.entity == entity);
        listed.map(|set| (set.between.map(|symbol| symbol as f32), set.value)).collect()
    }

    pub(super) fn check(&self, known: &[&str]) -> Result<(), PairsError> {
        let weighted = self.weights.iter().filter_map(|set| set.entity.as_deref());
        let mut named = weighted.chain(self.symbols.iter().map(|set| set.entity.as_str()));
        named.find(|name| !known.contains(name)).map_or(Ok(()), |name| {
            Err(PairsError::UnknownEntity { name: name.into(), known: known.join(", ") })
        })
    }
}

/// A setting that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadSetting(pub(super) String);

fn expected(text: &str, form: &str) -> BadSetting {
    BadSetting(format!("cannot read {text:?}; write it as {form}"))
}

/// The two sides of `name=number`.
fn sides<'a>(text: &'a str, form: &str) -> Result<(&'a str, f32), BadSetting> {
    let (name, value) = text.rsplit_once('=').ok_or_else(|| expected(text, form))?;
    let value = value.trim().parse().ok().filter(|value| (0.0..=LARGEST).contains(value));
    let value = value.ok_or_else(|| expected(text, &format!("{form}, from 0 to {LARGEST}")))?;
    Ok((name.trim(), value))
}

/// Two different things with a comma between.
fn couple<T: FromStr<Err: fmt::Display> + PartialEq>(text: &str) -> Result<[T; 2], String> {
    let (a, b) = text.split_once(',').ok_or("a comma is missing")?;
    let [a, b] = [a, b].map(|word| word.trim().parse().map_err(|error: T::Err| error.to_string()));
    Some([a?, b?]).filter(|[a, b]| a != b).ok_or("a thing is always 0 from itself".into())
}

impl FromStr for Weight {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        let form = "[ENTITY.]PART=NUMBER with PART position, velocity, symbol or hidden, \
                    or as action=NUMBER or pointer=NUMBER";
        let (name, value) = sides(text, form)?;
        let (entity, part) = name.rsplit_once('.').map_or((None, name), |(a, b)| (Some(a), b));
        match Part::ALL.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(part)) {
            Some((Part::Action | Part::Pointer, _)) if entity.is_some() => {
                Err(expected(text, form))
            }
            Some((part, _)) => Ok(Self { entity: entity.map(Into::into), part, value }),
            None => Err(expected(text, form)),
        }
    }
}

impl FromStr for ActionDistance {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        let form = "ACTION,ACTION=NUMBER";
        let (name, value) = sides(text, form)?;
        let between = couple(name).map_err(|why| expected(text, &format!("{form} ({why})")))?;
        Ok(Self { between, value })
    }
}

impl FromStr for SymbolDistance {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        let form = "ENTITY:SYMBOL,SYMBOL=NUMBER";
        let (name, value) = sides(text, form)?;
        let (entity, symbols) = name.rsplit_once(':').ok_or_else(|| expected(text, form))?;
        let between = couple(symbols).map_err(|why| expected(text, &format!("{form} ({why})")))?;
        Ok(Self { entity: entity.trim().into(), between, value })
    }
}

impl From<Weight> for String {
    fn from(Weight { entity, part, value }: Weight) -> Self {
        let entity = entity.map(|name| name + ".").unwrap_or_default();
        format!("{entity}{}={value}", Part::ALL[part as usize].1)
    }
}

impl From<ActionDistance> for String {
    fn from(ActionDistance { between: [a, b], value }: ActionDistance) -> Self {
        format!("{a},{b}={value}")
    }
}

impl From<SymbolDistance> for String {
    fn from(SymbolDistance { entity, between: [a, b], value }: SymbolDistance) -> Self {
        format!("{entity}:{a},{b}={value}")
    }
}

macro_rules! parsed_from_string {
    ($($setting:ty),*) => {$(
        impl TryFrom<String> for $setting {
            type Error = BadSetting;

            fn try_from(text: String) -> Result<Self, BadSetting> {
                text.parse()
            }
        }
    )*};
}

parsed_from_string!(Weight, ActionDistance, SymbolDistance);
