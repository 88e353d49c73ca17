//! Finds and follows objects from pixels and inputs alone.

pub mod difference;
mod numbers;
pub mod sprite;
mod union_find;

use onlooker_scene::{Action, Frame, Kind, Layout, Scene, Scenery, Status};

/// Turns frames into scenes, one at a time. What it says of a frame depends on no later frame.
pub trait Tracker: Send {
    /// The objects in the next frame, to which `action` led.
    fn see(&mut self, frame: &Frame, action: Action) -> &Scene;

    /// The kinds that the scenes so far refer to. Later frames can only add to them.
    fn kinds(&self) -> &[Kind];

    /// The walls and other fixed things, as now known.
    fn scenery(&self) -> Scenery;

    /// The kinds' labels, and the pieces of scenery and counters that [`Self::status`] speaks of.
    fn layout(&self) -> Layout {
        Layout {
            labels: self.kinds().iter().map(|kind| kind.name.clone()).collect(),
            walls: self.scenery(),
            ..Default::default()
        }
    }

    /// The state of the game in the latest frame, if the tracker reads it.
    fn status(&self) -> Option<&Status> {
        None
    }

    /// Says that the next frame starts an episode, and does not follow on from the last.
    /// Ids may then be used again.
    fn start_episode(&mut self) {}

    /// From now on, what is of no known kind may found a new one.
    fn learn_kinds(&mut self) {}
}

/// How many sixtieths of a second each picture lasts, beyond the first.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
struct Pace(u8);

impl Pace {
    fn of(frame_rate: f64) -> Self {
        Self((60.0 / frame_rate - 1.0).round() as u8)
    }

    /// The pictures that so many sixtieths of a second take.
    fn frames(self, ticks: u32) -> u32 {
        ticks.div_ceil(u32::from(self.0) + 1)
    }
}

/// The grey level or colour number that comes most often.
fn commonest(levels: impl Iterator<Item = u8>) -> Option<u8> {
    let mut counts = [0u32; 256];
    levels.for_each(|level| counts[usize::from(level)] += 1);
    (0..=u8::MAX).filter(|&l| counts[usize::from(l)] > 0).max_by_key(|&l| counts[usize::from(l)])
}
