//! A small picture in colour numbers, and its run-length encoding in a model file.

use onlooker_scene::{Frame, Rect, Rgb};
use serde::{Deserialize, Serialize};

/// No colour: a sprite's clear pixels, and background that has not been seen.
pub const CLEAR: u8 = 255;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sprite {
    /// Its corner, from the object's position.
    pub offset: [i16; 2],
    pub drawing: Drawing,
}

/// As text: rows joined by `/`, each a repeat count, `*`, and runs of `length:colour`.
/// The colour `_` is clear.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Drawing {
    pub width: usize,
    pub cells: Vec<u8>,
}

impl Drawing {
    pub fn from_fn(area: Rect, colour_at: impl Fn(i32, i32) -> u8) -> Self {
        let rows =
            (area.top..area.bottom()).flat_map(|y| (area.left..area.right()).map(move |x| (x, y)));
        Self { width: area.width as usize, cells: rows.map(|(x, y)| colour_at(x, y)).collect() }
    }

    pub fn size(&self) -> [i32; 2] {
        [self.width as i32, (self.cells.len() / self.width) as i32]
    }

    /// Each pixel that is not clear: its column, row and colour.
    pub fn pixels(&self) -> impl Iterator<Item = (i32, i32, u8)> {
        let cells = self.cells.iter().enumerate().filter(|&(_, &colour)| colour != CLEAR);
        cells.map(|(at, &colour)| ((at % self.width) as i32, (at / self.width) as i32, colour))
    }

    /// The same in every recording that shows this picture.
    pub fn fingerprint(&self, palette: &[Rgb]) -> u64 {
        let mut print = Fingerprint::default();
        for (y, row) in self.cells.chunks(self.width).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                if let Some(&colour) = palette.get(usize::from(run[0])) {
                    print.add(x as i32, y as i32, run.len() as i32, colour);
                }
                x += run.len();
            }
        }
        print.0
    }
}

/// A hash of runs of pixels, in any order.
#[derive(Default)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn add(&mut self, x: i32, y: i32, length: i32, [red, green, blue]: Rgb) {
        let place = (x as u64) << 52 | (y as u64) << 40 | (length as u64) << 24;
        let mut mixed = place | u64::from(u32::from_be_bytes([0, red, green, blue]));
        for factor in [0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb] {
            mixed = (mixed ^ mixed >> 29).wrapping_mul(factor);
        }
        self.0 = self.0.wrapping_add(mixed ^ mixed >> 31);
    }
}

impl From<Drawing> for String {
    fn from(drawing: Drawing) -> Self {
        let run = |run: &[u8]| match run[0] {
            CLEAR => format!("{}:_", run.len()),
            colour => format!("{}:{colour}", run.len()),
        };
        let rows: Vec<&[u8]> = drawing.cells.chunks(drawing.width).collect();
        let band = |band: &[&[u8]]| {
            let runs: Vec<_> = band[0].chunk_by(|a, b| a == b).map(run).collect();
            format!("{}*{}", band.len(), runs.join(" "))
        };
        rows.chunk_by(|a, b| a == b).map(band).collect::<Vec<_>>().join("/")
    }
}

impl TryFrom<String> for Drawing {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        parse(&text)
            .ok_or("a sprite or background is malformed; restore it, or learn the model again")
    }
}

fn parse(text: &str) -> Option<Drawing> {
    let (mut drawing, mut height) = (Drawing { width: 0, cells: Vec::new() }, 0);
    for band in text.split('/') {
        let (repeats, runs) = band.split_once('*')?;
        let (repeats, mut row) = (usize::from(repeats.trim().parse::<u16>().ok()?), Vec::new());
        for run in runs.split_whitespace() {
            let (length, colour) = run.split_once(':')?;
            let width = row.len() + usize::from(length.parse::<u16>().ok()?);
            Frame::check_size(width, height + repeats).ok()?;
            row.resize(width, if colour == "_" { CLEAR } else { colour.parse().ok()? });
        }
        if row.is_empty() || (height > 0 && row.len() != drawing.width) {
            return None;
        }
        (drawing.width, height) = (row.len(), height + repeats);
        drawing.cells.extend(row.repeat(repeats));
    }
    Some(drawing)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_drawing_reads_back_from_its_text(width in 1..6usize, rows in prop::collection::vec([253..=255u8, 253..=255, 0..=0, 0..=1, 254..=255], 1..9)) {
            let drawing = Drawing { width, cells: rows.iter().flat_map(|row| row[..width].to_vec()).collect() };
            prop_assert_eq!(Drawing::try_from(String::from(drawing.clone())), Ok(drawing));
        }

        #[test]
        fn any_text_that_reads_is_a_whole_picture(text in "([0-3]{1,5}\\*([0-3]{1,5}:[_1] ?){0,2}/?){1,3}") {
            if let Ok(drawing) = Drawing::try_from(text) {
                let [width, height] = drawing.size();
                prop_assert!(height > 0 && (width * height) as usize == drawing.cells.len());
            }
        }
    }
}
