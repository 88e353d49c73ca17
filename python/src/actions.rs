//! An environment's actions, by their names and their numbers.

use anyhow::Context;
use onlooker::Input;
use onlooker_play::games::profile::Profile;
use onlooker_recording::ActionList;
use pyo3::prelude::*;

use crate::Result;

/// The input that each number of an action set stands for.
pub struct Actions(Vec<Input>);

impl Actions {
    /// `codes` gives each action in ALE's full set.
    pub fn new(profile: &Profile, codes: &[u8]) -> Self {
        Self(profile.inputs(codes))
    }

    pub fn get(&self, action: i64) -> anyhow::Result<Input> {
        let input = usize::try_from(action).ok().and_then(|at| self.0.get(at));
        input.copied().with_context(|| {
            format!("`action` is {action}, outside the action set of 0 to {}", self.0.len() - 1)
        })
    }
}

/// Each name's code in ALE's full set.
#[pyfunction]
pub fn action_codes(names: Vec<String>) -> Result<Vec<u8>> {
    Ok(ActionList::new(&names)?.codes().into())
}

/// The code for holding some actions together.
#[pyfunction]
pub fn action_of_keys(codes: &[u8]) -> u8 {
    let names = codes.iter().filter_map(|&code| ActionList::NAMES.get(usize::from(code)));
    let is_held = |key| names.clone().any(|name| name.contains(key));
    ActionList::code_of_keys(ActionList::KEYS.map(is_held))
}
