//! A test card that shows the frame's number and its inputs, and misbehaves on request.

use crate::{Game, Output, Pad, Picture, Settings};

/// Colours that all three pixel formats hold exactly.
const COLOURS: [u32; 5] = [0x000000, 0xff0000, 0x00ff00, 0x8400ff, 0xffffff];

/// The picture of a frame. Rows 0 to 9 show the bits of both pads; the rest slides along.
pub fn picture(frame: u64, pads: [Pad; 2], width: usize, height: usize) -> Picture {
    let words = pads.map(|pad| [[pad.buttons].as_slice(), &pad.sticks.map(|s| s as u16)].concat());
    let words = words.concat();
    let colour = |x: usize, y: usize| match words.get(y) {
        Some(word) => COLOURS[4 * usize::from(word >> (x % 16) & 1)],
        None => COLOURS[(x / 3 + y + frame as usize) % COLOURS.len()],
    };
    Picture {
        width,
        pixels: (0..width * height).map(|at| colour(at % width, at / width)).collect(),
    }
}

/// Each setting names a frame: `repeat` and `silent` draw nothing on it, `grow` widens the picture
/// from it on, `huge` draws past any limit, `crash` aborts, and `clock` starts to show the time.
pub(crate) struct Pattern {
    settings: Settings,
    frame: u64,
}

impl Pattern {
    pub(crate) fn new(settings: Settings) -> Self {
        Self { settings, frame: 0 }
    }
}

impl Game for Pattern {
    fn step(&mut self, pads: [Pad; 2]) -> Output {
        let frame = self.frame;
        self.frame += 1;
        let on = |key| self.settings.number(key) == Some(frame);
        let from = |key| self.settings.number(key).is_some_and(|start| frame >= start);
        if on("crash") {
            eprintln!("crashing as asked");
            std::process::abort();
        } else if on("repeat") {
            Output::Repeat
        } else if on("silent") {
            Output::Silence
        } else if on("huge") {
            Output::Draw(picture(frame, pads, 5000, 12))
        } else if from("clock") {
            let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
            let sticks = std::array::from_fn(|word| (now >> (16 * word)) as i16);
            Output::Draw(picture(frame, [Pad { buttons: 0, sticks }; 2], 32, 24))
        } else {
            let (width, height) = if from("grow") { (48, 20) } else { (32, 24) };
            Output::Draw(picture(frame, pads, width, height))
        }
    }
}
