//! Finding pieces of scenery by stationary foreground detection.
//!
//! A pixel that has kept a colour for long and then keeps the ground's has lost something. If the
//! colour turned up nearby at that moment, the thing has only moved. If not, it was a piece. The
//! edges of such losses give the grid that cuts a wall into bricks.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::{Frame, Rect, differences};

use super::regions::{Region, regions};
use crate::Pace;
use crate::sprite::AppearanceModel;
use crate::sprite::colours::{ColourSet, Picture};
use crate::sprite::drawing::{CLEAR, Drawing};
use crate::sprite::pieces::{MOST_PIECES, PieceModel};

/// Sixtieths of a second for which a pixel must keep a colour to have settled on it.
const SETTLING_TICKS: u32 = 40;
/// What blinks in one place, as a power pill does, never settles. It is a piece after so many
/// blinks of at least so many sixtieths of a second, and more than one frame.
const BLINKS: u8 = 16;
const SHORTEST_BLINK: u32 = 4;
/// Rows in a band. A move shows as a gain of the colour in the same band or the next.
const BAND: usize = 16;
/// A colour is ground if it fills one part in so many of the background.
const GROUND_PARTS: usize = 16;
/// A frame that changes one part in so many of the picture is a flash or a new room.
const FLASH_PARTS: usize = 8;
/// The share of a colour's losses in some rows that must not be moves, if it is scenery there.
const QUIET_SHARE: f64 = 0.6;
/// The share of the edges of losses that a grid must explain.
const GRID_SHARE: f64 = 0.9;
/// Pixels that go within so many frames went together, since what eats a piece first covers it.
const TOGETHER_FRAMES: u32 = 16;
/// A frame that changes more pixels may have changed the room.
const LARGEST_LOSS: usize = 500;
/// No piece has a longer side.
const LARGEST: i32 = 32;
const FEWEST_PIECES: usize = 3;
const MOST_LOSSES: usize = 1 << 19;

/// How a colour left a pixel.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Moved,
    /// It vanished, and little else changed.
    Quiet,
    /// Much vanished with it, as when a room changes. That says nothing either way.
    Bulk,
}

/// A pixel that had settled on one colour, and then settled on another.
#[derive(Clone, Copy)]
struct Loss {
    cell: usize,
    colour: u8,
    ground: u8,
    /// The clip and frame on which the old colour last showed.
    when: (usize, u32),
    way: Way,
    /// Whether the new colour came from nowhere, as paint does, and was no sprite that stopped.
    is_painted: bool,
}

#[derive(Clone, Copy)]
struct Pixel {
    /// The frame on which it took its present colour.
    since: u32,
    settled: u8,
    /// Whether its present colour came by a move, and whether its settled one did.
    came: [bool; 2],
    /// When it last left its settled colour, and how.
    left: u32,
    way: Way,
    /// The colour that last blinked here, and how often in a row.
    blinks: (u8, u8),
}

/// The pixels that a colour lost and gained in one band.
#[derive(Clone, Copy, Default)]
struct Flow {
    frame: u32,
    lost: u32,
    gained: u32,
    /// In pooled frames a thing arrives one frame before it leaves.
    gained_before: u32,
}

impl Flow {
    fn on(&mut self, frame: u32) -> &mut Self {
        if self.frame != frame {
            let gained_before = if self.frame + 1 == frame { self.gained } else { 0 };
            *self = Self { frame, lost: 0, gained: 0, gained_before };
        }
        self
    }
}

#[derive(Default)]
pub struct History {
    clip: usize,
    settling: u32,
    blink: u32,
    frame: u32,
    /// The latest frame.
    pub cells: Vec<u8>,
    pixels: Vec<Pixel>,
    losses: Vec<Loss>,
    changed: Vec<usize>,
    /// For each band and colour.
    flows: Vec<[Flow; 256]>,
}

impl History {
    pub fn new(clip: usize, pace: Pace) -> Self {
        let (settling, blink) = (pace.frames(SETTLING_TICKS), pace.frames(SHORTEST_BLINK).max(2));
        Self { clip, settling, blink, ..Self::default() }
    }

    fn settle(&mut self, cell: usize) {
        let (pixel, shown) = (&mut self.pixels[cell], self.cells[cell]);
        if self.frame - pixel.since >= self.settling && pixel.settled != shown {
            let colour = std::mem::replace(&mut pixel.settled, shown);
            if colour != CLEAR && self.losses.len() < MOST_LOSSES {
                let when = (self.clip, pixel.left);
                let way = if pixel.came[1] { Way::Moved } else { pixel.way };
                self.losses.push(Loss {
                    cell,
                    colour,
                    ground: shown,
                    when,
                    way,
                    is_painted: !pixel.came[0],
                });
            }
            pixel.came[1] = pixel.came[0];
        }
    }

    fn end(&mut self) {
        (0..self.pixels.len()).for_each(|cell| self.settle(cell));
    }

    pub fn push(&mut self, picture: &Picture, cut: bool) {
        self.frame += 1;
        let mut changed = std::mem::take(&mut self.changed);
        changed.clear();
        let cut = cut || self.cells.len() != picture.cells.len();
        for &y in picture.changed.iter().filter(|_| !cut) {
            let start = y * picture.width;
            differences(picture.row(y), &self.cells[start..][..picture.width], |stretch| {
                changed.extend(start + stretch.start..start + stretch.end);
            });
        }
        if cut || FLASH_PARTS * changed.len() > picture.cells.len() {
            // In a storm of flashes nothing has had the time to settle.
            if self.pixels.first().is_some_and(|first| first.left + self.settling <= self.frame) {
                self.end();
            }
            let fresh = Pixel {
                since: self.frame,
                settled: CLEAR,
                came: [false; 2],
                left: self.frame,
                way: Way::Quiet,
                blinks: (CLEAR, 0),
            };
            self.pixels.clear();
            self.pixels.resize(picture.cells.len(), fresh);
            self.cells.clone_from(&picture.cells);
            self.flows.resize(picture.height / BAND + 3, [Flow::default(); 256]);
            return;
        }
        let (band, frame) = (|cell: usize| cell / picture.width / BAND + 1, self.frame);
        for &cell in &changed {
            self.settle(cell);
            let (flows, new) = (&mut self.flows[band(cell)], picture.cells[cell]);
            flows[usize::from(self.cells[cell])].on(frame).lost += 1;
            // What is only uncovered, or blinks, has not come from anywhere.
            let Pixel { settled, blinks, .. } = self.pixels[cell];
            let is_back = new == settled || new == blinks.0 && blinks.1 > 1;
            flows[usize::from(new)].on(frame).gained += u32::from(!is_back);
        }
        for &cell in &changed {
            let (pixel, old) = (
                &mut self.pixels[cell],
                std::mem::replace(&mut self.cells[cell], picture.cells[cell]),
            );
            let near = &mut self.flows[band(cell) - 1..=band(cell) + 1];
            let mut flow = |colour: u8| {
                let flows = near.iter_mut().map(|flows| *flows[usize::from(colour)].on(frame));
                flows.fold([0; 2], |[lost, gained], flow| {
                    [lost + flow.lost, gained + flow.gained.max(flow.gained_before)]
                })
            };
            if old == pixel.settled && self.frame - pixel.since > 1 {
                let [lost, gained] = flow(old);
                pixel.left = self.frame;
                pixel.way = match () {
                    _ if 2 * gained >= lost => Way::Moved,
                    _ if changed.len() > LARGEST_LOSS => Way::Bulk,
                    _ => Way::Quiet,
                };
            }
            let [lost, gained] = flow(old);
            if !(self.blink..self.settling).contains(&(self.frame - pixel.since)) {
                pixel.blinks = (CLEAR, 0);
            } else if 2 * gained < lost && pixel.blinks.0 != picture.cells[cell] {
                pixel.blinks =
                    (old, if pixel.blinks.0 == old { pixel.blinks.1.saturating_add(1) } else { 1 });
                // Which of the two colours is the ground is told later.
                let new = picture.cells[cell];
                let loss = |(colour, ground)| Loss {
                    cell,
                    colour,
                    ground,
                    when: (self.clip, 0),
                    way: Way::Quiet,
                    is_painted: false,
                };
                self.losses.extend(
                    [(old, new), (new, old)]
                        .map(loss)
                        .into_iter()
                        .filter(|_| pixel.blinks.1 == BLINKS),
                );
            }
            let [lost, gained] = flow(picture.cells[cell]);
            pixel.came[0] = 2 * lost >= gained;
            pixel.since = self.frame;
        }
        self.changed = changed;
    }
}

/// The pieces. None lies in `taken`, the areas of the counters.
pub fn fit(histories: Vec<History>, model: &AppearanceModel, taken: &[Rect]) -> Vec<PieceModel> {
    let Some(background) = &model.background else { return Vec::new() };
    let width = background.width as i32;
    let finish = |mut history: History| {
        history.end();
        history.losses
    };
    let mut losses: Vec<Loss> = histories.into_iter().flat_map(finish).collect();
    let mut areas = [0; 256];
    background.cells.iter().for_each(|&colour| areas[usize::from(colour)] += 1);
    let spot = |cell: usize| Rect::new(cell as i32 % width, cell as i32 / width, 1, 1);
    let paints = paints(&losses, &areas, background.cells.len());
    losses.retain(|loss| {
        let ground = areas[usize::from(loss.ground)];
        let is_ground = GROUND_PARTS * ground >= background.cells.len()
            && ground > areas[usize::from(loss.colour)];
        (is_ground || paints.contains(&[loss.colour, loss.ground]))
            && !model.scrolls.iter().any(|scroll| scroll.has(spot(loss.cell).top, loss.colour))
            && !taken.iter().any(|area| area.overlaps(spot(loss.cell)))
    });
    losses.sort_by_key(|loss| (loss.colour, loss.cell));
    let near = |a: &Loss, b: &Loss| {
        a.colour == b.colour && spot(b.cell).top - spot(a.cell).top <= BAND as i32 / 2
    };
    let is_quiet = |losses: &&[Loss]| {
        let quiet = || losses.iter().filter(|loss| loss.way == Way::Quiet);
        let telling = losses.iter().filter(|loss| loss.way != Way::Bulk).count().max(1);
        // One loss of a ragged shape is likelier a sprite that stood still and was then removed.
        let several = quiet().any(|loss| {
            loss.when.0 != losses[0].when.0
                || loss.when.1.abs_diff(losses[0].when.1) > TOGETHER_FRAMES
        });
        let bounds =
            losses.iter().map(|loss| spot(loss.cell)).reduce(Rect::union).unwrap_or_default();
        let sure = several || losses[0].when.1 == 0 || bounds.area() as usize == losses.len();
        sure && quiet().count() as f64 >= QUIET_SHARE * telling as f64
    };
    let quiet: Vec<Loss> = losses.chunk_by(near).filter(is_quiet).flatten().copied().collect();
    if cut_up(background.clone(), &quiet, taken).is_empty() {
        return Vec::new();
    }
    // What went in other rows is put back too, and is a piece if it has the shape of one.
    let pairs = BTreeSet::from_iter(quiet.iter().map(|loss| [loss.colour, loss.ground]));
    let mut full = background.clone();
    for loss in losses.iter().filter(|loss| pairs.contains(&[loss.colour, loss.ground])) {
        full.cells[loss.cell] = loss.colour;
    }
    let mut pieces = cut_up(full, &quiet, taken);
    // Paint that keeps to no tiles, as that of a tunnel being dug, is left to the background.
    pieces.retain(|PieceModel { drawing, ground, .. }| {
        let is_paint = drawing.pixels().any(|(.., colour)| paints.contains(&[colour, *ground]));
        !is_paint || drawing.pixels().count() >= BAND
    });
    pieces
}

/// The pairs of colours that are two states of one scenery, as those of a cube that is stepped on:
/// much of the first is in the background, and is painted over with the second, a bit at a time.
fn paints(losses: &[Loss], areas: &[usize; 256], whole: usize) -> Vec<[u8; 2]> {
    let mut moments = BTreeMap::<[u8; 2], BTreeSet<(usize, u32)>>::new();
    for loss in losses.iter().filter(|loss| loss.is_painted && loss.way == Way::Quiet) {
        let moment = (loss.when.0, loss.when.1 / TOGETHER_FRAMES);
        moments.entry([loss.colour, loss.ground]).or_default().insert(moment);
    }
    let count = |pair| moments.get(&pair).map_or(0, BTreeSet::len);
    let is_paint = |&[old, new]: &[u8; 2]| {
        let [was, is] = [old, new].map(|colour| areas[usize::from(colour)]);
        (whole / GROUND_PARTS.pow(2)..whole / GROUND_PARTS).contains(&(was + is))
            && count([old, new]) >= FEWEST_PIECES.pow(2).max(2 * count([new, old]))
    };
    moments.keys().copied().filter(is_paint).collect()
}

/// Scenery is laid out all at once. A colour whose places are never mostly filled is of things that
/// come back elsewhere, and those are objects.
pub fn keep_fixed(stills: &[Frame], model: &mut AppearanceModel) {
    let (mut picture, pieces) = (model.picture(), model.placed_pieces());
    let mut fixed = ColourSet::default();
    for still in stills.iter().filter(|_| !pieces.is_empty()) {
        picture.push(still);
        let mut balance = [0; 256];
        for piece in &pieces {
            let is_there = piece.cells.iter().all(|&cell| picture.cells[cell] == piece.colour);
            balance[usize::from(piece.colour)] += if is_there { 1 } else { -1 };
        }
        (0..=u8::MAX)
            .filter(|&colour| balance[usize::from(colour)] > 0)
            .for_each(|colour| fixed.insert(colour));
    }
    model.pieces.retain(|piece| piece.drawing.pixels().all(|(.., colour)| fixed.contains(colour)));
}

/// Cuts the regions that lost something, and those like them, along the edges of the losses.
fn cut_up(mut full: Drawing, losses: &[Loss], taken: &[Rect]) -> Vec<PieceModel> {
    let (width, mut went) = (full.width, BTreeMap::<usize, Vec<(usize, u32)>>::new());
    for loss in losses {
        full.cells[loss.cell] = loss.colour;
        went.entry(loss.cell).or_default().push(loss.when);
    }
    let (mut regions, owners) = regions(&full);
    let mut by_region = BTreeMap::<usize, Vec<&Loss>>::new();
    losses.iter().for_each(|loss| by_region.entry(owners[loss.cell]).or_default().push(loss));
    for (region, losses) in by_region {
        // What lay across two grounds was a sprite at rest.
        let ground = losses[0].ground;
        let count = |way| losses.iter().filter(|loss| loss.way == way).count();
        let plain = 10 * losses.iter().filter(|loss| loss.ground != ground).count() <= losses.len();
        regions[region].ground = (plain && count(Way::Quiet) > count(Way::Moved)).then_some(ground);
    }
    // A family is the regions of one size that share a colour or lie side by side.
    let mut families: Vec<Vec<&Region>> = Vec::new();
    let mut rest: Vec<&Region> = regions
        .iter()
        .filter(|r| !taken.iter().any(|area| area.overlaps(r.bounds) && r.ground.is_none()))
        .collect();
    while let Some(at) = rest.iter().position(|region| region.ground.is_some()) {
        let (mut family, mut next) = (vec![rest.remove(at)], 0);
        while let Some(&member) = family.get(next) {
            next += 1;
            family.extend(rest.extract_if(.., |other| {
                (other.bounds.width, other.bounds.height)
                    == (member.bounds.width, member.bounds.height)
                    && (other.colour == member.colour
                        || other.bounds.grown(1).overlaps(member.bounds))
            }));
        }
        families.push(family);
    }
    let mut models: Vec<PieceModel> = Vec::new();
    let mut count = 0;
    for family in families {
        let grid = [(1, 0), (width, 1)].map(|(step, axis)| {
            // An edge lies between two pixels of a region that did not go together.
            let (mut edges, mut parted) = (Vec::new(), 0);
            for region in &family {
                let before = edges.len();
                for &cell in region
                    .cells
                    .iter()
                    .filter(|&&cell| owners.get(cell + step) == Some(&owners[cell]))
                {
                    let apart = match (went.get(&cell), went.get(&(cell + step))) {
                        (Some(a), Some(b)) => !a.iter().any(|a| {
                            b.iter().any(|b| a.0 == b.0 && a.1.abs_diff(b.1) <= TOGETHER_FRAMES)
                        }),
                        (a, b) => a.is_some() != b.is_some(),
                    };
                    let [x, y] = [
                        (cell % width) as i32 - region.bounds.left,
                        (cell / width) as i32 - region.bounds.top,
                    ];
                    edges.extend(apart.then_some([x, y][axis] + 1));
                }
                parted += usize::from(edges.len() > before);
            }
            if 2 * parted < family.iter().filter(|region| region.ground.is_some()).count() {
                edges.clear();
            }
            let side = [family[0].bounds.width, family[0].bounds.height][axis];
            spacing(&edges, side)
        });
        let ground = family[0].ground.unwrap_or_default();
        let large = family[0].bounds.width.min(family[0].bounds.height) > LARGEST;
        for region in family {
            let mut tiles = BTreeMap::<[i32; 2], Vec<usize>>::new();
            for &cell in &region.cells {
                let from = [
                    (cell % width) as i32 - region.bounds.left,
                    (cell / width) as i32 - region.bounds.top,
                ];
                let tile = [1, 0].map(|axis| (from[axis] - grid[axis].1).div_euclid(grid[axis].0));
                tiles.entry(tile).or_default().push(cell);
            }
            // Of something as large as a maze, only what was seen to go is known to be loose.
            for cells in tiles
                .values()
                .filter(|cells| !large || cells.iter().all(|cell| went.contains_key(cell)))
            {
                let spots = cells
                    .iter()
                    .map(|&cell| Rect::new((cell % width) as i32, (cell / width) as i32, 1, 1));
                let bounds = spots.reduce(Rect::union).unwrap_or_default();
                let own = |x: i32, y: i32| cells.contains(&(y as usize * width + x as usize));
                count += 1;
                if count > MOST_PIECES || bounds.width.max(bounds.height) > LARGEST {
                    continue;
                }
                let drawing =
                    Drawing::from_fn(bounds, |x, y| if own(x, y) { region.colour } else { CLEAR });
                add(&mut models, drawing, region.ground.unwrap_or(ground), bounds);
            }
        }
    }
    // So many are no pieces, but scenery that shifts.
    // One or two are likelier a ball or its shadow, waiting for a serve.
    if (FEWEST_PIECES..=MOST_PIECES).contains(&count) { models } else { Vec::new() }
}

/// The widest spacing, and its phase, that nearly all of the edges keep to.
fn spacing(edges: &[i32], side: i32) -> (i32, i32) {
    let fits = |&(size, phase): &(i32, i32)| {
        edges.iter().filter(|&edge| edge % size == phase).count() as f64
            >= GRID_SHARE * edges.len() as f64
    };
    let sizes = || (2..=LARGEST.min(side)).rev();
    // Whole tiles are likelier than a grid that the region's own sides cut through.
    let whole = sizes().filter(|size| side % size == 0).map(|size| (size, 0));
    let shifted = sizes()
        .filter(|_| side > LARGEST)
        .flat_map(|size| (0..size).map(move |phase| (size, phase)));
    if edges.is_empty() { (side, 0) } else { whole.chain(shifted).find(fits).unwrap_or((1, 0)) }
}

fn add(models: &mut Vec<PieceModel>, drawing: Drawing, ground: u8, bounds: Rect) {
    let corner = [bounds.left as u16, bounds.top as u16];
    match models.iter_mut().find(|model| model.ground == ground && model.drawing == drawing) {
        Some(model) => model.corners.push(corner),
        None => models.push(PieceModel { drawing, ground, corners: vec![corner] }),
    }
}
