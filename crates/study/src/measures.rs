//! What is measured of a player, and the unit that its values are counted by.

use onlooker_report::Spread;
use serde::Serialize;

use crate::presses::Device;
use crate::session::Session;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Measure {
    Score,
    Life,
    Presses,
    Press,
    Reaction,
}

/// What is counted. The values within one are alike, so it is the highest that repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Unit {
    Games,
    Sessions,
    Participants,
}

impl From<Measure> for &str {
    fn from(measure: Measure) -> Self {
        ["score", "life (s)", "presses a minute", "press (ms)", "reaction (ms)"][measure as usize]
    }
}

impl From<Unit> for &str {
    fn from(unit: Unit) -> Self {
        ["games", "sessions", "participants"][unit as usize]
    }
}

impl std::str::FromStr for Measure {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let is_named = |own: &Self| format!("{own:?}").eq_ignore_ascii_case(word.trim());
        Self::ALL
            .into_iter()
            .find(is_named)
            .ok_or("choose from score, life, presses, press, reaction")
    }
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| Spread::of(values.iter().copied()).mean)
}

impl Measure {
    pub const ALL: [Self; 5] =
        [Self::Score, Self::Life, Self::Presses, Self::Press, Self::Reaction];

    /// Whether it is taken from the keys, and so means nothing under the mouse.
    pub(crate) fn needs_keys(self) -> bool {
        !matches!(self, Self::Score | Self::Life)
    }

    /// One value for each finished game, or one for the session.
    pub(crate) fn of(self, session: &Session) -> Vec<f64> {
        let games = session.episodes.iter().filter(|game| game.finished);
        let reaction = session.reaction_frames.zip(session.frame_rate);
        match self {
            Self::Score => games.filter_map(|game| Some(game.score? as f64)).collect(),
            Self::Life => {
                let lives = |start, end| {
                    session.lives.iter().filter(move |life| (start..end).contains(&life.start))
                };
                let seconds = games.map(|game| {
                    Vec::from_iter(lives(game.start, game.end).filter_map(|life| life.seconds))
                });
                seconds.filter_map(|seconds| mean(&seconds)).collect()
            }
            _ if session.device != Some(Device::Keys) => Vec::new(),
            Self::Presses => Vec::from_iter(session.presses_a_minute),
            Self::Press => Vec::from_iter(session.press_seconds.map(|seconds| seconds * 1e3)),
            Self::Reaction => Vec::from_iter(reaction.map(|(frames, rate)| frames / rate * 1e3)),
        }
    }
}

/// A measure's values, by person and then by session. No list in it is empty.
pub(crate) struct Sample(Measure, Vec<Vec<Vec<f64>>>);

impl Sample {
    pub fn of<'a>(
        measure: Measure,
        people: impl IntoIterator<Item = &'a Vec<&'a Session>>,
    ) -> Self {
        let person = |sessions: &Vec<&Session>| {
            let values = sessions.iter().map(|session| measure.of(session));
            Vec::from_iter(values.filter(|values| !values.is_empty()))
        };
        Self(measure, people.into_iter().map(person).filter(|own| !own.is_empty()).collect())
    }

    /// The highest that repeats.
    pub fn unit(&self) -> Unit {
        match &self.1[..] {
            [_, _, ..] => Unit::Participants,
            [sessions] if sessions.len() == 1 && !self.0.needs_keys() => Unit::Games,
            _ => Unit::Sessions,
        }
    }

    /// One for each unit: the mean of the units below it.
    pub fn values(&self, unit: Unit) -> Vec<f64> {
        let by_session =
            |sessions: &Vec<Vec<f64>>| Vec::from_iter(sessions.iter().filter_map(|own| mean(own)));
        match unit {
            Unit::Games => self.1.concat().concat(),
            Unit::Sessions => self.1.iter().flat_map(by_session).collect(),
            Unit::Participants => self.1.iter().filter_map(|own| mean(&by_session(own))).collect(),
        }
    }
}
