//! The head-up display: every counter of a game, read frame by frame into its status.

use onlooker_scene::{Meaning, Rect, Status};

use super::AppearanceModel;
use super::colours::Picture;
use crate::numbers::debounce::Counters;
use crate::numbers::line::{Reader, Reading, bounds_of};
use crate::numbers::pooling::Blends;

pub struct Hud {
    readers: Vec<(Meaning, Option<Reader>)>,
    /// One for each reader. None where every frame is shown, as none is pooled then.
    blends: Vec<Blends>,
    /// The size of picture that they are placed for.
    size: [usize; 2],
    counters: Counters,
}

impl Hud {
    pub fn new(model: &AppearanceModel) -> Self {
        let whole = model.bounds();
        let counters = || model.counters().map(|(_, counter)| counter);
        let lives = counters().find(|counter| counter.meaning == Meaning::Lives);
        Self {
            readers: counters()
                .map(|counter| (counter.meaning, Reader::new(counter, whole)))
                .collect(),
            blends: counters().filter(|_| model.pace.0 > 0).map(|_| Blends::default()).collect(),
            size: [whole.width as usize, whole.height as usize],
            counters: Counters::new(
                lives.is_some_and(|lives| lives.spare),
                lives.is_some_and(|lives| lives.icon.is_some()),
                model.pace,
            ),
        }
    }

    /// Whether a box lies within a counter.
    pub fn covers(&self, bounds: Rect) -> bool {
        self.readers.iter().filter_map(|(_, reader)| reader.as_ref()).any(|reader| {
            [reader.area, bounds_of(&reader.characters)]
                .iter()
                .any(|area| area.intersection(bounds) == Some(bounds))
        })
    }

    /// `reset` says whether the console's Reset switch is held.
    pub fn update(&mut self, picture: &Picture, reset: bool, status: &mut Status) {
        let fits = [picture.width, picture.height] == self.size;
        for (at, (_, reader)) in self.readers.iter_mut().enumerate().filter(|_| fits) {
            let Some(reader) = reader else { continue };
            reader.update(picture);
            if self.blends.get_mut(at).is_some_and(|blends| blends.has_one(&reader.characters)) {
                reader.doubt();
            }
        }
        let reading = |reader: &Option<Reader>| {
            reader.as_ref().filter(|_| fits).map_or(Reading::Unclear, |reader| reader.reading)
        };
        let shown = || {
            self.readers.iter().map(|(_, reader)| match reading(reader) {
                Reading::Number(number) => Some(number),
                _ => None,
            })
        };
        if !shown().eq(status.shown.iter().copied()) {
            status.shown = shown().collect();
        }
        let of = |meaning| self.readers.iter().find(|(own, _)| *own == meaning);
        let read = |meaning| match of(meaning) {
            Some((_, reader)) => reading(reader),
            // A player's score that was never found beside the opponent's has stayed at 0.
            None if meaning == Meaning::Score && of(Meaning::Opponent).is_some() => {
                Reading::Number(0)
            }
            None => Reading::Blank,
        };
        let score = of(Meaning::Score);
        let digits = score.and_then(|(_, reader)| Some(reader.as_ref()?.characters.len()));
        self.counters.update(read, digits.unwrap_or(0), reset, status);
    }
}
