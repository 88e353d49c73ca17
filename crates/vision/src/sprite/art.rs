//! Drawing scenes with the learned sprites, with no emulator.

use onlooker_scene::{Frame, Kind, Layout, Meaning, Object, Rgb, Scene, Scenery, Status};

use super::AppearanceModel;
use super::drawing::{CLEAR, Drawing, Sprite};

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

    /// The labels, pieces, walls and counters.
    pub fn layout(&self) -> Layout {
        self.model.layout()
    }

    /// The background with no objects, pieces or numbers.
    pub fn empty(&self) -> Frame {
        self.render(&Scene::default(), &Status::default())
    }

    /// Draws the whole game: the pieces that are there, the numbers in its own font, and the
    /// objects. A counter shows what `status.shown` has for it, or if that is empty, the status's
    /// score or lives.
    pub fn render(&self, scene: &Scene, status: &Status) -> Frame {
        let mut canvas = self.model.empty().unwrap_or_else(|| self.background.clone());
        self.blank_displays(
            &mut canvas,
            &Vec::from_iter(self.model.counters().map(|(kind, _)| kind)),
        );
        for (piece, _) in
            self.model.placed_pieces().iter().zip(&*status.pieces).filter(|(_, there)| **there)
        {
            piece.cells.iter().for_each(|&cell| canvas.cells[cell] = piece.colour);
        }
        let mut written = Vec::new();
        for (at, (kind, counter)) in self.model.counters().enumerate() {
            let held = match counter.meaning {
                Meaning::Score => status.score,
                Meaning::Opponent => status.opponent,
                Meaning::Lives => status.lives,
                _ => None,
            };
            if let Some(number) = status.shown.get(at).copied().unwrap_or(held) {
                counter
                    .write(number)
                    .for_each(|(corner, sprite)| paste(&mut canvas, corner, sprite));
                if let Some(bar) = counter.bar {
                    let filled = bar.filled(counter.area, number);
                    let drawing = Drawing::from_fn(
                        filled.intersection(self.model.bounds()).unwrap_or_default(),
                        |_, _| bar.colour,
                    );
                    paste(
                        &mut canvas,
                        [filled.left, filled.top],
                        &Sprite { offset: [0; 2], drawing },
                    );
                }
                written.push(kind);
            }
        }
        self.finish(canvas, scene.objects.iter().filter(|object| !written.contains(&object.kind)))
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
        self.model.code(kind)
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
        let mut canvas = self.background.clone();
        self.blank_displays(&mut canvas, &[]);
        self.finish(canvas, scene.objects.iter())
    }

    /// The background holds one look of each display, which would show through the others.
    fn blank_displays(&self, canvas: &mut Drawing, but: &[usize]) {
        let areas = self.model.display_areas(self.model.bounds()).enumerate();
        for area in areas.filter_map(|(kind, area)| area.filter(|_| !but.contains(&kind))) {
            for y in area.top..area.bottom() {
                let blank = super::displays::blank(&self.background.cells, canvas.width, y);
                let row = &mut canvas.cells[y as usize * canvas.width..];
                row[area.left as usize..area.right() as usize].fill(blank);
            }
        }
    }

    fn finish<'s>(&self, mut canvas: Drawing, objects: impl Iterator<Item = &'s Object>) -> Frame {
        for object in objects {
            if let Some(sprite) = self.sprite(object.kind, object.symbol) {
                paste(&mut canvas, object.position, sprite);
            }
        }
        let ([width, height], cells) = (canvas.size(), canvas.cells);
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

fn paste(canvas: &mut Drawing, position: [i32; 2], Sprite { offset, drawing }: &Sprite) {
    let [width, height] = canvas.size();
    let [left, top] =
        [0, 1].map(|axis| position[axis].clamp(-9999, 9999) + i32::from(offset[axis]));
    for (x, y, colour) in drawing.pixels().map(|(x, y, colour)| (left + x, top + y, colour)) {
        if (0..width).contains(&x) && (0..height).contains(&y) {
            canvas.cells[(y * width + x) as usize] = colour;
        }
    }
}
