//! Single-linkage clustering of parts into blobs, the candidates for one object each.

use std::ops::Range;

use onlooker_scene::{Rect, Rgb};
use serde::{Deserialize, Serialize};

use super::colours::ColourSet;
use super::drawing::{CLEAR, Drawing, Fingerprint};
use super::mask::{MAX_SIDE, Mask};
use super::parts::{Part, Span};
use crate::union_find::UnionFind;

/// Parts of one colour belong together across a gap of this many pixels.
const GAP: i32 = 2;
const WIDEST_SHOT: i32 = 4;
/// With more parts the picture is noise, and comparing them would take long.
const MOST_PARTS: usize = 2000;
/// In lossy video anything smaller is a speck.
const SMALLEST_LOSSY_AREA: i32 = 4;

/// What a blob looks like at a glance: its main colour, width and height.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature(pub u8, pub u8, pub u8);

/// Which colours make one sprite where they touch.
#[derive(Clone)]
pub enum Bonds {
    /// For each colour, its partners.
    Learned(Vec<ColourSet>),
    /// Lossy video fringes every sprite with other colours.
    All,
}

impl Bonds {
    pub fn of(pairs: &[[u8; 2]]) -> Self {
        let mut partners = vec![ColourSet::default(); 256];
        for &[a, b] in pairs {
            partners[usize::from(a)].insert(b);
            partners[usize::from(b)].insert(a);
        }
        Self::Learned(partners)
    }

    fn hold(&self, a: u8, b: u8) -> bool {
        match self {
            Self::Learned(partners) => partners[usize::from(a)].contains(b),
            Self::All => true,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Blob {
    pub bounds: Rect,
    pub area: i32,
    pub signature: Signature,
    pub colours: ColourSet,
    pub fingerprint: u64,
    /// Whether it was put together from pieces that lie apart.
    pub rejoined: bool,
    /// Its share of [`Blobs::spans`].
    spans: Range<usize>,
}

/// The usual sprite of a kind, by which touching objects of that kind are told apart.
pub struct Shape {
    colour: u8,
    area: i32,
    mask: Mask,
    spans: Vec<Span>,
}

impl Shape {
    /// Absent for a plain box, which would cover anything.
    pub fn of(drawing: &Drawing) -> Option<Self> {
        let mut spans = Vec::new();
        for (row, cells) in (0..).zip(drawing.cells.chunks(drawing.width)) {
            let mut end = 0;
            for run in cells.chunk_by(|a, b| a == b) {
                let start = end;
                end += run.len() as i32;
                spans.extend((run[0] != CLEAR).then_some(Span { row, start, end, colour: run[0] }));
            }
        }
        let (colour, mask) =
            (crate::commonest(drawing.pixels().map(|pixel| pixel.2))?, Mask::of(drawing));
        (!mask.is_box()).then(|| Self {
            colour,
            area: drawing.pixels().count() as i32,
            mask,
            spans,
        })
    }
}

/// The pixels between two boxes along the axis where they are furthest apart. Below 0 they overlap.
pub fn gap(a: Rect, b: Rect) -> i32 {
    let both = a.union(b);
    (both.width - a.width - b.width).max(both.height - a.height - b.height)
}

/// Calls `each` with the places of every two parts that are at most `reach` apart.
pub fn neighbours(parts: &[Part], reach: i32, mut each: impl FnMut(usize, usize)) {
    let parts = &parts[..parts.len().min(MOST_PARTS)];
    for (at, part) in parts.iter().enumerate() {
        let below = (at + 1..parts.len())
            .take_while(|&other| parts[other].bounds.top <= part.bounds.bottom() + reach);
        below
            .filter(|&other| gap(part.bounds, parts[other].bounds) <= reach)
            .for_each(|other| each(at, other));
    }
}

#[derive(Default)]
pub struct Blobs {
    pub all: Vec<Blob>,
    outlines: ColourSet,
    spans: Vec<Span>,
    sets: UnionFind,
    extents: Vec<Rect>,
    order: Vec<(usize, usize)>,
}

impl Blobs {
    pub fn new(outlines: &[u8]) -> Self {
        Self { outlines: outlines.iter().copied().collect(), ..Self::default() }
    }

    /// `expected` says whether a thing of just that size is due about there.
    pub fn gather(
        &mut self,
        parts: &[Part],
        spans: &[Span],
        bonds: &Bonds,
        palette: &[Rgb],
        expected: impl Fn(Rect) -> bool,
    ) {
        let parts = &parts[..parts.len().min(MOST_PARTS)];
        self.sets.reset(parts.len());
        self.extents.clear();
        self.extents.extend(parts.iter().map(|part| part.bounds));
        neighbours(parts, GAP, |a, b| {
            let (one, other) = (&parts[a], &parts[b]);
            let bonded = bonds.hold(one.colour, other.colour) && gap(one.bounds, other.bounds) <= 1;
            // A ball or a shot takes the colour of each line that it is on.
            let [upper, lower] = [one.bounds, other.bounds];
            let stacked =
                (upper.left, upper.width, upper.bottom()) == (lower.left, lower.width, lower.top);
            let bonded =
                bonded || (stacked && upper.width <= WIDEST_SHOT && expected(upper.union(lower)));
            let whole = self.extents[self.sets.root(a)].union(self.extents[self.sets.root(b)]);
            if (one.colour == other.colour || bonded) && whole.width.max(whole.height) <= MAX_SIDE {
                self.extents[self.sets.unite(a, b)] = whole;
            }
        });
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend((0..parts.len()).map(|at| (self.sets.root(at), at)));
        order.sort_unstable();
        self.all.clear();
        self.spans.clear();
        let smallest = if matches!(bonds, Bonds::All) { SMALLEST_LOSSY_AREA } else { 1 };
        for members in order.chunk_by(|a, b| a.0 == b.0) {
            let start = self.spans.len();
            for &(_, at) in members {
                self.spans.extend(&spans[parts[at].spans.clone()]);
            }
            let blob = self.describe(start, self.extents[members[0].0], palette);
            self.all.extend((blob.area >= smallest).then_some(blob));
        }
        self.order = order;
    }

    /// Cuts each blob that is no known look, but just some copies of one of `shapes`, into those.
    pub fn split(
        &mut self,
        shapes: &[Shape],
        is_known: impl Fn(Signature) -> bool,
        palette: &[Rgb],
    ) {
        for at in 0..self.all.len() {
            let blob = &self.all[at];
            let mut own = shapes
                .iter()
                .filter(|shape| shape.colour == blob.signature.0 && shape.area < blob.area);
            let Some((shape, corners)) = own.find_map(|shape| {
                let corners =
                    (!is_known(blob.signature)).then(|| self.mask(blob).cover(&shape.mask))?;
                Some((shape, corners?))
            }) else {
                continue;
            };
            let Rect { left, top, .. } = blob.bounds;
            for (copy, [x, y]) in corners.into_iter().enumerate() {
                let (start, [width, height]) = (self.spans.len(), shape.mask.size);
                self.spans.extend(shape.spans.iter().map(|span| span.moved([left + x, top + y])));
                let part =
                    self.describe(start, Rect::new(left + x, top + y, width, height), palette);
                if copy == 0 { self.all[at] = part } else { self.all.push(part) }
            }
        }
    }

    /// Makes blob `whole` take in blob `piece` too.
    pub fn join(&mut self, whole: usize, piece: usize, palette: &[Rgb]) {
        let start = self.spans.len();
        for blob in [whole, piece] {
            self.spans.extend_from_within(self.all[blob].spans.clone());
        }
        self.all[whole] =
            self.describe(start, self.all[whole].bounds.union(self.all[piece].bounds), palette);
        self.all[whole].rejoined = true;
    }

    /// The blob of all spans from `start` on.
    fn describe(&self, start: usize, bounds: Rect, palette: &[Rgb]) -> Blob {
        let spans = &self.spans[start..];
        let (mut print, mut colours, mut area) = (Fingerprint::default(), ColourSet::default(), 0);
        for span in spans {
            let length = span.end - span.start;
            print.add(
                span.start - bounds.left,
                span.row - bounds.top,
                length,
                palette[usize::from(span.colour)],
            );
            colours.insert(span.colour);
            area += length;
        }
        let mut main = spans[0].colour;
        if spans.iter().any(|span| span.colour != main) {
            let mut areas = [0u16; 256];
            spans
                .iter()
                .for_each(|span| areas[usize::from(span.colour)] += (span.end - span.start) as u16);
            main = spans
                .iter()
                .map(|span| span.colour)
                .max_by_key(|&c| (!self.outlines.contains(c), areas[usize::from(c)], c))
                .unwrap_or(main);
        }
        let signature = Signature(main, bounds.width as u8, bounds.height as u8);
        Blob {
            bounds,
            area,
            signature,
            colours,
            fingerprint: print.0,
            rejoined: false,
            spans: start..self.spans.len(),
        }
    }

    pub fn mask(&self, blob: &Blob) -> Mask {
        let Rect { left, top, width, height } = blob.bounds;
        let mut mask = Mask::new([width, height]);
        for span in &self.spans[blob.spans.clone()] {
            mask.add(span.start - left, span.row - top, span.end - span.start);
        }
        mask
    }

    pub fn drawing(&self, blob: &Blob) -> Drawing {
        let Rect { left, top, width, .. } = blob.bounds;
        let mut drawing = Drawing::from_fn(blob.bounds, |_, _| CLEAR);
        for span in &self.spans[blob.spans.clone()] {
            let start = ((span.row - top) * width + span.start - left) as usize;
            drawing.cells[start..][..(span.end - span.start) as usize].fill(span.colour);
        }
        drawing
    }
}
