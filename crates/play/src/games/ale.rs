//! The action codes of the Arcade Learning Environment.

use onlooker_recording::ActionList;
use onlooker_scene::Buttons;
use serde::{Deserialize, Serialize};

pub const FULL_SET: [u8; 18] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17];

/// What each of ALE's directions is on the core's joypad.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Directions {
    up: Buttons,
    down: Buttons,
    left: Buttons,
    right: Buttons,
}

impl Default for Directions {
    fn default() -> Self {
        Self { up: Buttons::UP, down: Buttons::DOWN, left: Buttons::LEFT, right: Buttons::RIGHT }
    }
}

impl Directions {
    pub fn buttons(&self, code: u8) -> Option<Buttons> {
        let name = ActionList::NAMES.get(usize::from(code))?;
        let Self { up, down, left, right } = *self;
        let parts = ActionList::KEYS.into_iter().zip([up, down, right, left, Buttons::FIRE]);
        let held = parts.filter(|(part, _)| name.contains(part));
        Some(held.fold(Buttons::NONE, |all, (_, button)| all | button))
    }

    /// The lowest code that presses the most of `held` and nothing else.
    pub fn code(&self, held: Buttons) -> u8 {
        let pressed = |code: &u8| {
            self.buttons(*code).filter(|&buttons| held.contains(buttons)).map(|b| b.0.count_ones())
        };
        FULL_SET.into_iter().rev().max_by_key(pressed).unwrap_or(0)
    }
}
