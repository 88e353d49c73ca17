//! The appearance model: what has been learned of how a game looks.

use onlooker_scene::{Counter, Kind, Layout, Piece, Rect, Rgb, Role, Scenery};
use serde::{Deserialize, Serialize};

use super::blobs::{Bonds, Signature};
use super::colours::Picture;
use super::doubt::{Doubt, Doubts};
use super::drawing::{CLEAR, Drawing, Sprite};
use super::pieces::{self, PieceModel, Placed};
use crate::Pace;
use crate::numbers::line::{CounterModel, Reader};

/// The kind of all that moves but was not met in fitting.
const STRANGERS: &str = "other";
const MOST_FIELDS: usize = 32;

/// A game's palette, background and kinds of object. The default knows nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AppearanceModel {
    pub(super) lossy: bool,
    /// Whether the kinds are all that there is, one object of each, as a profile's hints promise.
    pub(super) committed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) pace: Pace,
    pub(super) palette: Vec<Rgb>,
    /// The colours that objects move over. All else in the background is scenery.
    pub(super) ground: Vec<u8>,
    /// The pairs of colours that make one sprite where they touch.
    pub(super) bonds: Vec<[u8; 2]>,
    /// Colours that several sprites share, as an outline. They name no blob that has another.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) outlines: Vec<u8>,
    /// Blobs that were seen, but never to move.
    pub(super) still: Vec<Signature>,
    /// Blobs that are loose pieces of sprites, such as a head drawn apart from its body, or debris.
    pub(super) scraps: Vec<Signature>,
    pub(super) background: Option<Drawing>,
    pub(super) kinds: Vec<KindModel>,
    /// Colours that pooled frames make, each with the colour that it stands for.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) blends: Vec<[u8; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) pieces: Vec<PieceModel>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) scrolls: Vec<Scroll>,
    /// Fields of specks that keep changing colour. Nothing is looked for in them.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) noise: Vec<Rect>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) counters: Vec<CounterModel>,
    /// What was amiss with the clips that it was just fitted to.
    #[serde(skip)]
    pub(super) doubts: Doubts,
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

/// Some rows that scroll.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scroll {
    /// The first, and the first past them.
    pub rows: [u16; 2],
    /// The colours that move with them, and so are scenery there.
    pub colours: Vec<u8>,
}

impl Scroll {
    pub(super) fn spans(&self, row: usize) -> bool {
        (self.rows[0].into()..self.rows[1].into()).contains(&row)
    }

    pub(super) fn has(&self, row: i32, colour: u8) -> bool {
        self.spans(row as usize) && self.colours.contains(&colour)
    }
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
        self.background
            .as_ref()
            .map_or_else(Scenery::default, |background| solid(background, &self.ground))
    }

    /// The labels, pieces, walls and counters.
    pub fn layout(&self) -> Layout {
        let mut layout = Layout { labels: self.labels(), ..Default::default() };
        let mut sorts = Vec::new();
        for Placed { bounds, colour, .. } in self.placed_pieces() {
            let key = (colour, bounds.width, bounds.height);
            let sort = sorts.iter().position(|known| *known == key).unwrap_or(sorts.len());
            sorts.extend((sort == sorts.len()).then_some(key));
            let colour = self.palette().get(usize::from(colour)).copied().unwrap_or_default();
            layout.pieces.push(Piece::new(bounds, sort, colour));
        }
        // Objects pass over pieces too, and pellets may have the colour of the walls.
        let mut ground = self.ground.clone();
        let pieces = self.placed_pieces();
        ground.retain(|colour| pieces.iter().all(|piece| piece.colour != *colour));
        ground.extend(pieces.iter().map(|piece| piece.ground));
        layout.walls = self.empty().map_or_else(Scenery::default, |empty| solid(&empty, &ground));
        layout.counters =
            self.counters().map(|(kind, counter)| Counter::new(kind, counter.meaning)).collect();
        layout
    }

    /// What was amiss with the play that this was just fitted to. A stored model has none.
    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts.0
    }

    /// The box of the pictures that it was fitted to.
    pub(super) fn bounds(&self) -> Rect {
        let [width, height] = self.background.as_ref().map_or([0; 2], Drawing::size);
        Rect::new(0, 0, width, height)
    }

    /// Those that lie in its pictures, and few enough to bound a frame's work, whatever a file says.
    pub(super) fn noise_fields(&self) -> Vec<Rect> {
        let Rect { width, height, .. } = self.bounds();
        let fits = |start: i32, length: i32, room: i32| {
            (0..room).contains(&start) && (1..=room - start).contains(&length)
        };
        let is_inside =
            |it: &Rect| fits(it.left, it.width, width) && fits(it.top, it.height, height);
        self.noise.iter().copied().filter(is_inside).take(MOST_FIELDS).collect()
    }

    pub(super) fn placed_pieces(&self) -> Vec<Placed> {
        pieces::place(&self.pieces, self.bounds())
    }

    /// Each counter, after the kind of the display that it lies in.
    pub(super) fn counters(&self) -> impl Iterator<Item = (usize, &CounterModel)> {
        self.counters.iter().filter_map(|counter| {
            let mut areas = self.display_areas(self.bounds());
            Some((
                areas.position(|area| area.is_some_and(|area| area.overlaps(counter.area)))?,
                counter,
            ))
        })
    }

    /// The background with no pieces, and with the counters blank.
    pub(super) fn empty(&self) -> Option<Drawing> {
        let mut empty = self.background.clone()?;
        for piece in self.placed_pieces() {
            piece.cells.iter().for_each(|&cell| empty.cells[cell] = piece.ground);
        }
        let picture = Picture::of(&empty);
        for mut reader in self.counters.iter().filter_map(|c| Reader::new(c, self.bounds())) {
            reader.update(&picture);
            let area = reader.area;
            for (y, &paper) in (area.top..).zip(&reader.scanner.paper) {
                empty.cells[y as usize * empty.width..][area.left as usize..area.right() as usize]
                    .fill(paper);
            }
        }
        Some(empty)
    }

    /// A blank picture that numbers colours as this does.
    pub(super) fn picture(&self) -> Picture {
        Picture::new(self.palette().to_vec(), self.lossy, &self.blends)
    }

    pub(super) fn bonds(&self) -> Bonds {
        if self.lossy { Bonds::All } else { Bonds::of(&self.bonds) }
    }

    /// The palette as the tracker can number it, whatever a file says.
    pub(super) fn palette(&self) -> &[Rgb] {
        &self.palette[..self.palette.len().min(CLEAR.into())]
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn solid(drawing: &Drawing, ground: &[u8]) -> Scenery {
    Scenery::from_fn(drawing.width, drawing.size()[1] as usize, |x, y| {
        !ground.contains(&drawing.cells[y * drawing.width + x])
    })
}
