use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The buttons held on a libretro joypad: bit *n* is the button of id *n*.
///
/// As text it is `none`, or names joined by `+` such as `up+fire`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Buttons(pub u16);

const NAMES: [&str; 16] = [
    "fire", "y", "select", "reset", "up", "down", "left", "right", "a", "x", "l", "r", "l2", "r2",
    "l3", "r3",
];

impl Buttons {
    pub const NONE: Self = Self(0);
    /// The joypad's B.
    pub const FIRE: Self = Self(1);
    pub const SELECT: Self = Self(1 << 2);
    /// The joypad's Start, which is the console's Reset switch.
    pub const RESET: Self = Self(1 << 3);
    pub const UP: Self = Self(1 << 4);
    pub const DOWN: Self = Self(1 << 5);
    pub const LEFT: Self = Self(1 << 6);
    pub const RIGHT: Self = Self(1 << 7);

    /// Whether all of `other` are held.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The directions held: right and down count as +1, left and up as -1.
    pub fn direction(self) -> [i32; 2] {
        let held = |button| i32::from(self.contains(button));
        [held(Self::RIGHT) - held(Self::LEFT), held(Self::DOWN) - held(Self::UP)]
    }

    /// Its x, y and Fire.
    pub fn parts(self) -> [i32; 3] {
        let [x, y] = self.direction();
        [x, y, self.contains(Self::FIRE).into()]
    }

    pub fn of_parts([x, y, fire]: [i32; 3]) -> Self {
        let held = [x < 0, x > 0, y < 0, y > 0, fire > 0].map(u16::from);
        let buttons = [Self::LEFT, Self::RIGHT, Self::UP, Self::DOWN, Self::FIRE];
        Self(held.into_iter().zip(buttons).map(|(held, button)| held * button.0).sum())
    }

    /// The place of the first of some choices that presses the most of these, and no others.
    pub fn nearest(self, choices: impl Iterator<Item = Self>) -> usize {
        let fit = |own: Self| self.contains(own).then(|| (own.0.count_ones(), own.0));
        choices
            .enumerate()
            .min_by_key(|(_, own)| std::cmp::Reverse(fit(*own)))
            .map_or(0, |(at, _)| at)
    }
}

impl BitOr for Buttons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Buttons {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let directions_first = (4..8).chain(0..4).chain(8..16);
        let held: Vec<_> =
            directions_first.filter(|id| self.0 >> id & 1 == 1).map(|id| NAMES[id]).collect();
        out.pad(&if held.is_empty() { "none".to_owned() } else { held.join("+") })
    }
}

impl fmt::Debug for Buttons {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A word that names no button.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a button; use none, or join these with +: {names}", names = NAMES.join(", "))]
pub struct UnknownButton(String);

impl FromStr for Buttons {
    type Err = UnknownButton;

    fn from_str(text: &str) -> Result<Self, UnknownButton> {
        text.split('+').try_fold(Self::NONE, |held, word| {
            let button = match word.trim().to_ascii_lowercase().as_str() {
                "none" | "noop" => Some(Self::NONE),
                "b" => Some(Self::FIRE),
                "start" => Some(Self::RESET),
                name => NAMES.iter().position(|known| *known == name).map(|id| Self(1 << id)),
            };
            button.map(|button| held | button).ok_or_else(|| UnknownButton(word.trim().into()))
        })
    }
}

impl Serialize for Buttons {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_u16(self.0) }
    }
}

impl<'de> Deserialize<'de> for Buttons {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
        } else {
            u16::deserialize(from).map(Self)
        }
    }
}

/// One controller as the core sees it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pad {
    pub buttons: Buttons,
    /// Left stick x and y, then right stick x and y.
    pub sticks: [i16; 4],
}

/// All that was fed to the game for one frame. Input *t* is the one that led to frame *t*.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    /// The controllers on ports 0 and 1.
    pub pads: [Pad; 2],
    /// The column and row of the frame that the mouse points at.
    pub pointer: Option<[i16; 2]>,
    /// The action code of imported play, as it came.
    pub code: Option<u8>,
}

impl Input {
    /// The buttons held on port 0.
    pub fn buttons(&self) -> Buttons {
        self.pads[0].buttons
    }
}

impl From<Buttons> for Input {
    fn from(buttons: Buttons) -> Self {
        Self { pads: [Pad { buttons, sticks: [0; 4] }, Pad::default()], ..Self::default() }
    }
}

/// Something that a person did, before it was turned into a pad state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    /// Microseconds since the session began.
    pub micros: u64,
    pub kind: EventKind,
}

/// The kinds of [`Event`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EventKind {
    /// A key, mouse button or gamepad button went down, by name.
    Press(String),
    Release(String),
    /// The mouse moved to this column and row of the frame.
    Pointer([i16; 2]),
    Pause,
    Resume,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pad_state_reads_back_from_its_name() {
        for bits in 0..=u16::MAX {
            assert_eq!(Buttons(bits).to_string().parse(), Ok(Buttons(bits)));
        }
        assert_eq!(" Up + FIRE".parse(), Ok(Buttons::UP | Buttons::FIRE));
        assert!("jump".parse::<Buttons>().unwrap_err().to_string().contains("\"jump\""));
    }
}
