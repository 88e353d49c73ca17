//! Drawing scenes with the learned sprites, with no emulator.

use onlooker_frame::{Frame, Rect, Rgb};
use onlooker_tracks::{Kind, Scene, Scenery};

use super::AppearanceModel;
use super::appearance::Sprite;
use super::colours::CLEAR;
use super::drawing::Drawing;

/// A game's learned background and sprites.
#[derive(Debug, Clone, Copy)]
pub struct Art<'a> {
    model: &'a AppearanceModel,
    background: &'a Drawing,
}

impl<'a> Art<'a> {
    /// Absent where the model has no background.
    pub fn of(model: &'a AppearanceModel) -> Option<Self> {
        Some(Self { model, background: model.background.as_ref()? })
    }

    pub fn kinds(&self) -> Vec<Kind> {
        self.model.kinds()
    }

    pub fn scenery(&self) -> Scenery {
        self.model.scenery()
    }

    /// The background with no objects, and with the displays blank.
    pub fn background(&self) -> Frame {
        self.draw(&Scene::default())
    }

    /// How many sprites a kind has. Its symbols count up to that.
    pub fn symbols(&self, kind: usize) -> u32 {
        self.model.kinds.get(kind).map_or(0, |kind| kind.sprites.len() as u32)
    }

    /// The width and height of a sprite. An unknown symbol stands for the kind's commonest.
    pub fn size(&self, kind: usize, symbol: u32) -> [i32; 2] {
        self.sprite(kind, symbol).map_or([1, 1], |sprite| sprite.drawing.size())
    }

    /// The short code by which a profile can name a kind: that of its commonest sprite.
    pub fn code(&self, kind: usize) -> Option<String> {
        Some(self.model.code_of(self.sprite(kind, 0)?))
    }

    /// The colour that most objects move over.
    pub fn ground(&self) -> Rgb {
        self.colour(self.model.ground.first().copied().unwrap_or(CLEAR))
    }

    /// Each pixel of a sprite: its column, row and colour.
    pub fn pixels(&self, kind: usize, symbol: u32) -> impl Iterator<Item = (i32, i32, Rgb)> {
        let pixels =
            self.sprite(kind, symbol).into_iter().flat_map(|sprite| sprite.drawing.pixels());
        pixels.map(|(x, y, colour)| (x, y, self.colour(colour)))
    }

    /// Draws objects by their kind, symbol and position.
    pub fn draw(&self, scene: &Scene) -> Frame {
        let [width, height] = self.background.size();
        let (mut cells, whole) = (self.background.cells.clone(), Rect::new(0, 0, width, height));
        let cell = |x: i32, y: i32| (y * width + x) as usize;
        for area in self.model.display_areas(whole).flatten() {
            for y in area.top..area.bottom() {
                let row = &mut cells[cell(area.left, y)..cell(area.right(), y)];
                row.fill(super::displays::blank(&self.background.cells, width as usize, y));
            }
        }
        for object in &scene.objects {
            let Some(Sprite { offset, drawing }) = self.sprite(object.kind, object.symbol) else {
                continue;
            };
            let [left, top] = [0, 1]
                .map(|axis| object.position[axis].clamp(-9999, 9999) + i32::from(offset[axis]));
            for (x, y, colour) in drawing
                .pixels()
                .filter(|&(x, y, _)| whole.overlaps(Rect::new(left + x, top + y, 1, 1)))
            {
                cells[cell(left + x, top + y)] = colour;
            }
        }
        let palette = (0..=CLEAR).map(|colour| self.colour(colour)).collect();
        Frame::from_parts(width as usize, height as usize, palette, cells)
            .expect("a drawing's size is checked")
    }

    fn sprite(&self, kind: usize, symbol: u32) -> Option<&'a Sprite> {
        let sprites = &self.model.kinds.get(kind)?.sprites;
        sprites.get(symbol as usize).or(sprites.first())
    }

    fn colour(&self, colour: u8) -> Rgb {
        self.model.palette().get(usize::from(colour)).copied().unwrap_or_default()
    }
}
