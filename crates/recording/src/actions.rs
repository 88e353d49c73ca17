//! Actions in the words of the Arcade Learning Environment, which serve for any game.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::error::refuse;

/// An action's number must fit a byte.
const MOST_ACTIONS: usize = 256;

/// A game's actions in the order in which it numbers them, each as its code in ALE's full set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct ActionList(Vec<u8>);

impl ActionList {
    /// ALE's full set, in order.
    #[rustfmt::skip]
    pub const NAMES: [&str; 18] = [
        "NOOP", "FIRE", "UP", "RIGHT", "LEFT", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT",
        "UPFIRE", "RIGHTFIRE", "LEFTFIRE", "DOWNFIRE",
        "UPRIGHTFIRE", "UPLEFTFIRE", "DOWNRIGHTFIRE", "DOWNLEFTFIRE",
    ];
    /// The keys that names are made of, in the order in which ALE writes them.
    pub const KEYS: [&str; 5] = ["UP", "DOWN", "RIGHT", "LEFT", "FIRE"];

    /// The code of a name, whatever its case, its punctuation and the order of its keys.
    pub fn code_of(name: &str) -> Option<u8> {
        let letters = name.to_uppercase().replace(|sign: char| !sign.is_alphanumeric(), "");
        let letters = letters.trim_start_matches("PLAYERA");
        let keys = String::from_iter(Self::KEYS.into_iter().filter(|key| letters.contains(key)));
        let name = if keys.len() == letters.len() { &keys } else { letters };
        Self::NAMES.iter().position(|known| *known == name).map(|code| code as u8)
    }

    /// The code for which of [`Self::KEYS`] are held. Opposite directions cancel.
    pub fn code_of_keys(held: [bool; 5]) -> u8 {
        let counts = |key: &usize| held[*key] && !(*key < 4 && held[key ^ 1]);
        let name = String::from_iter((0..held.len()).filter(counts).map(|key| Self::KEYS[key]));
        Self::code_of(&name).unwrap_or(0)
    }

    pub fn new(names: &[impl AsRef<str>]) -> Result<Self, Problem> {
        if names.len() > MOST_ACTIONS {
            refuse!("{} actions are named; give at most {MOST_ACTIONS}", names.len());
        }
        let code = |name: &str| match Self::code_of(name) {
            Some(code) => Ok(code),
            None => refuse!(
                "{:?} is no action; call each NOOP, UP, DOWN, LEFT, RIGHT or FIRE, or join those \
                 as in UPLEFTFIRE. FIRE stands for the game's button, whatever that does",
                String::from_iter(name.chars().take(40))
            ),
        };
        names.iter().map(|name| code(name.as_ref())).collect::<Result<_, _>>().map(Self)
    }

    /// Absent unless each code is of the full set.
    pub fn of_codes(codes: &[u8]) -> Option<Self> {
        let is_known = |&code: &u8| usize::from(code) < Self::NAMES.len();
        (codes.len() <= MOST_ACTIONS && codes.iter().all(is_known)).then(|| Self(codes.into()))
    }

    pub fn codes(&self) -> &[u8] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Names with commas between them.
impl FromStr for ActionList {
    type Err = Problem;

    fn from_str(names: &str) -> Result<Self, Problem> {
        Self::new(&Vec::from_iter(names.split(',')))
    }
}

impl TryFrom<Vec<String>> for ActionList {
    type Error = Problem;

    fn try_from(names: Vec<String>) -> Result<Self, Problem> {
        Self::new(&names)
    }
}

impl From<ActionList> for Vec<String> {
    fn from(list: ActionList) -> Self {
        list.0.into_iter().map(|code| ActionList::NAMES[usize::from(code)].into()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_people_write_them() {
        let list: ActionList = "noop, Fire+Left,PLAYER_A_UPRIGHT,right_down".parse().unwrap();
        assert_eq!(Vec::from(list), ["NOOP", "LEFTFIRE", "UPRIGHT", "DOWNRIGHT"]);
        for wrong in ["JUMP", "", "LEFTRIGHT", "UPUP", "UP2", "FIREBALL"] {
            assert_eq!(ActionList::code_of(wrong), None, "{wrong}");
        }
        assert_eq!(ActionList::code_of_keys([true, false, true, true, true]), 10);
    }
}
