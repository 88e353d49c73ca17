//! A small libretro core whose every pixel is known.
//!
//! Its "ROM" is a text file. The first word names the game, `pattern` or `paddles`, and the words
//! after it are settings of the form `key=value`.

mod exports;
mod opponent;
mod paddles;
pub mod pattern;

use std::collections::BTreeMap;

pub use paddles::Paddles;

/// One controller: joypad buttons by id, and both sticks.
#[derive(Clone, Copy, Default)]
pub struct Pad {
    pub buttons: u16,
    pub sticks: [i16; 4],
}

/// Pixels of `0xRRGGBB`, row by row.
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<u32>,
}

enum Output {
    Draw(Picture),
    /// A null frame.
    Repeat,
    /// No video callback at all.
    Silence,
}

trait Game: Send {
    fn step(&mut self, pads: [Pad; 2]) -> Output;
}

/// The `key=value` words of a ROM.
struct Settings(BTreeMap<String, String>);

impl Settings {
    fn of(rom: &str) -> Self {
        let pairs = rom.split_whitespace().filter_map(|word| word.split_once('='));
        Self(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }

    fn number(&self, key: &str) -> Option<u64> {
        self.0.get(key)?.parse().ok()
    }
}

fn load(rom: &str) -> Option<Box<dyn Game>> {
    match rom.split_whitespace().next()? {
        "pattern" => Some(Box::new(pattern::Pattern::new(Settings::of(rom)))),
        "paddles" => Some(Box::new(Paddles::new(rom)?)),
        _ => None,
    }
}
