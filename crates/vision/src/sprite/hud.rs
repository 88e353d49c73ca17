//! The head-up display: every counter of a game, read frame by frame into its status.

use onlooker_scene::{Meaning, Rect, Scene, Status};

use super::AppearanceModel;
use super::colours::Picture;
use crate::numbers::episodes::Episodes;
use crate::numbers::line::{Reader, Reading, bounds_of};

/// On the last life, a game is over once its player has ignored so many pushes, for so many frames.
/// That is longer than the pause between two levels.
const IGNORED: [u32; 2] = [12, 300];

pub struct Hud {
    readers: Vec<(Meaning, Option<Reader>)>,
    /// The size of picture that they are placed for.
    size: [usize; 2],
    episodes: Episodes,
    /// The controlled kind, where it last was, and the joystick's latest direction.
    player: Option<usize>,
    place: Option<[i32; 2]>,
    direction: [i32; 2],
    /// The pushes and frames since the player last moved.
    ignored: [u32; 2],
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
            player: model.kinds.iter().position(|kind| kind.controlled),
            place: None,
            direction: [0; 2],
            ignored: [0; 2],
            size: [whole.width as usize, whole.height as usize],
            episodes: Episodes::new(
                lives.is_some_and(|lives| lives.spare),
                lives.is_some_and(|lives| lives.icon.is_some()),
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

    /// Most games never show their last life going. They only stop answering.
    pub fn watch_player(&mut self, scene: &Scene, status: &mut Status) {
        let Some(player) = self.player else { return };
        let (place, direction) =
            (scene.of_kind(player).map(|object| object.position), scene.action.buttons.direction());
        let pushed =
            std::mem::replace(&mut self.direction, direction) != direction && direction != [0; 2];
        let moved = place.is_some() && place != self.place;
        self.place = place.or(self.place);
        self.ignored = match self.ignored {
            _ if moved || status.started || !status.last_life => [0; 2],
            [pushes, frames] => [pushes.saturating_add(pushed.into()), frames.saturating_add(1)],
        };
        status.over |= self.ignored[0] >= IGNORED[0] && self.ignored[1] >= IGNORED[1];
    }

    /// `reset` says whether the console's Reset switch is held.
    pub fn update(&mut self, picture: &Picture, reset: bool, status: &mut Status) {
        let fits = [picture.width, picture.height] == self.size;
        for reader in
            self.readers.iter_mut().filter_map(|(_, reader)| reader.as_mut()).filter(|_| fits)
        {
            reader.update(picture);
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
        let read = |meaning| {
            let reader = self.readers.iter().find(|(own, _)| *own == meaning);
            reader.map_or(Reading::Blank, |(_, reader)| reading(reader))
        };
        self.episodes.update(read, reset, status);
    }
}
