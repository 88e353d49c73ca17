//! The appearance model: what has been learned of how a game looks.

use onlooker_frame::{Rect, Rgb};
use onlooker_tracks::{Kind, Role, Scenery};
use serde::{Deserialize, Serialize};

use super::blobs::{Bonds, Signature};
use super::colours::CLEAR;
use super::drawing::Drawing;

/// The kind of all that moves but was not met in fitting.
const STRANGERS: &str = "other";

/// A game's palette, background and kinds of object. The default knows nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AppearanceModel {
    pub(super) lossy: bool,
    /// Whether the kinds are all that there is, one object of each, as a profile's hints promise.
    pub(super) committed: bool,
    pub(super) palette: Vec<Rgb>,
    /// The colours that objects move over. All else in the background is scenery.
    pub(super) ground: Vec<u8>,
    /// The pairs of colours that make one sprite where they touch.
    pub(super) bonds: Vec<[u8; 2]>,
    /// Blobs that were seen, but never to move.
    pub(super) still: Vec<Signature>,
    /// Blobs that are loose pieces of sprites, such as a head drawn apart from its body, or debris.
    pub(super) scraps: Vec<Signature>,
    pub(super) background: Option<Drawing>,
    pub(super) kinds: Vec<KindModel>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KindModel {
    pub name: String,
    pub controlled: bool,
    /// Whether there is one at a time, which then keeps its id wherever it turns up.
    pub single: bool,
    /// The longest gap that it bridges, if it is not drawn on every frame.
    pub flicker: u8,
    /// For a display, where it is. For a moving kind, where its objects have been.
    pub area: Rect,
    pub display: bool,
    pub signatures: Vec<Signature>,
    /// The commonest first. An object's symbol is a place in this list.
    pub sprites: Vec<Sprite>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sprite {
    /// Its corner, from the object's position.
    pub offset: [i16; 2],
    pub drawing: Drawing,
}

impl KindModel {
    /// Whether one that has not moved can be there. On rows of its own it is a digit or a spare life.
    pub(super) fn may_rest_at(&self, place: Rect) -> bool {
        const MARGIN: i32 = 6;
        Rect { left: place.left, width: 1, ..self.area }.overlaps(place.grown(MARGIN))
    }
}

impl AppearanceModel {
    /// The kinds that a tracker with this model reports.
    pub fn kinds(&self) -> Vec<Kind> {
        let learned = self.kinds.iter().map(|kind| Kind {
            name: kind.name.clone(),
            role: if kind.display { Role::Display } else { Role::Moving },
            controlled: kind.controlled,
        });
        let strangers = Kind { name: STRANGERS.into(), role: Role::Moving, controlled: false };
        learned.chain((!self.committed).then_some(strangers)).collect()
    }

    /// The learned background where it is not ground.
    pub fn scenery(&self) -> Scenery {
        self.background.as_ref().map_or_else(Scenery::default, |background| {
            Scenery::from_fn(background.width, background.size()[1] as usize, |x, y| {
                !self.ground.contains(&background.cells[y * background.width + x])
            })
        })
    }

    pub(super) fn bonds(&self) -> Bonds {
        if self.lossy { Bonds::All } else { Bonds::of(&self.bonds) }
    }

    /// The palette as the tracker can number it, whatever a file says.
    pub(super) fn palette(&self) -> &[Rgb] {
        &self.palette[..self.palette.len().min(CLEAR.into())]
    }
}
