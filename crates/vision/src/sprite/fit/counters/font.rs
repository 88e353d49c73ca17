//! How a chosen counter is drawn.

use onlooker_scene::{Meaning, Rect};

use super::{Candidate, MOST_LIVES};
use crate::numbers::digits;
use crate::numbers::line::CounterModel;
use crate::sprite::drawing::{CLEAR, Drawing, Sprite};

impl Candidate {
    /// Gives the counter its whole area and its font.
    pub(super) fn finish(mut self, meaning: Meaning) -> CounterModel {
        let area = self.filled.map_or(self.model.area, |filled| Rect {
            left: filled.left,
            width: filled.width,
            ..self.model.area
        });
        let sprite = |bounds: Rect, shift: i32, drawing: Drawing| Sprite {
            offset: [(bounds.left + shift - area.left) as i16, (bounds.top - area.top) as i16],
            drawing,
        };
        let (pitch, font) = if self.model.icon.is_some() {
            let Some((_, (bounds, drawing))) = self.samples.pop_first() else { return self.model };
            let pitch = bounds.width + i32::from(self.model.gap);
            // With the fewest icons, those that remain are at the end where the row begins.
            let from_right = bounds.right() == area.right()
                && self.samples.keys().all(|key| key.0 > 1 || key.1 > 0)
                && self.samples.keys().next().is_some_and(|key| key.1 == 0);
            let first = if from_right { area.right() - bounds.width } else { area.left };
            (
                if from_right { -pitch } else { pitch },
                vec![sprite(bounds, first - bounds.left, drawing)],
            )
        } else {
            let pitch = self.pitch();
            let top_at = |place: usize| {
                self.samples
                    .iter()
                    .find(|(key, _)| key.1 == place)
                    .map(|(_, sample)| sample.0.top - area.top)
            };
            self.model.drops = (0..).map_while(top_at).map(|drop| drop as u8).collect();
            if self.model.drops.iter().all(|&drop| drop == 0) {
                self.model.drops.clear();
            }
            // A digit may first have shown in other colours, as on a title screen.
            let usual = crate::commonest(self.samples.values().map(|(_, drawing)| ink(drawing)));
            let seen = |digit: u8| {
                let own = self.samples.range((digit, 0)..(digit + 1, 0));
                let (&(_, place), (bounds, drawing)) =
                    own.min_by_key(|(_, (_, drawing))| Some(ink(drawing)) != usual)?;
                let drop = self.model.drops.get(place).map_or(0, |&drop| i32::from(drop));
                let drawing = inked(drawing, usual?);
                Some(sprite(
                    Rect { top: bounds.top - drop, ..*bounds },
                    place as i32 * pitch,
                    drawing,
                ))
            };
            let widest = (0..10).filter_map(seen).max_by_key(|sprite| sprite.drawing.width);
            let font = (0..10)
                .filter_map(|digit| seen(digit).or_else(|| Some(imitate(digit, widest.as_ref()?))));
            (-pitch, font.collect())
        };
        // Icons are the spare lives unless games end on one. So is a digit that is long blank after 1,
        // and seldom otherwise.
        let other_blanks = self.frames - self.read - self.unclear - self.blank_at_one;
        let is_refilled_at_one =
            self.count(|from, to| from == 1 && to > 2) > 0 && !self.numbers().contains(&0);
        let spare = self.model.icon.is_some() && !is_refilled_at_one
            || 4 * MOST_LIVES as u32 * self.blank_at_one > self.read && other_blanks < self.read;
        let round = self.numbers().iter().filter(|&&number| number > 0 && number % 5 == 0).count();
        self.model.round = round >= 2 && self.numbers().range(1..).count() <= round + 1;
        let digits = self.padded;
        CounterModel {
            meaning,
            area,
            spare,
            pitch: pitch as i8,
            digits: digits as u8,
            font,
            ..self.model
        }
    }

    /// From a digit in one place to the same digit in another, or else by the usual spacing.
    fn pitch(&self) -> i32 {
        let samples: Vec<_> = self.samples.iter().collect();
        let steps = samples.windows(2).filter(|pair| pair[0].0.0 == pair[1].0.0);
        let steps = steps
            .map(|pair| (pair[0].1.0.left - pair[1].1.0.left) / (pair[1].0.1 - pair[0].0.1) as i32);
        let widest = samples.iter().map(|sample| sample.1.0.width).max().unwrap_or(0);
        let usual = if widest > 8 { 16 } else { 8 };
        crate::commonest(steps.filter(|step| (widest..64).contains(step)).map(|step| step as u8))
            .map_or(usual, i32::from)
    }
}

fn ink(drawing: &Drawing) -> u8 {
    drawing.pixels().next().map_or(CLEAR, |pixel| pixel.2)
}

fn inked(drawing: &Drawing, colour: u8) -> Drawing {
    let old = ink(drawing);
    let cells = drawing.cells.iter().map(|&cell| if cell == old { colour } else { cell });
    Drawing { width: drawing.width, cells: cells.collect() }
}

/// A plain digit of the size and colour of `like`.
fn imitate(digit: u8, like: &Sprite) -> Sprite {
    let (glyph, [width, height]) = (digits::plain(digit), like.drawing.size());
    let ink = ink(&like.drawing);
    let drawing = Drawing::from_fn(Rect::new(0, 0, width, height), |x, y| {
        let inked = glyph.is_ink(
            (2 * x + 1) * glyph.width / (2 * width),
            (2 * y + 1) * glyph.height / (2 * height),
        );
        if inked { ink } else { CLEAR }
    });
    Sprite { offset: like.offset, drawing }
}
