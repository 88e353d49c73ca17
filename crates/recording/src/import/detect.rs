//! What has been done to the console's pictures: a border, upscaling, and lossy compression.
//!
//! Scaling shows in where the edges lie. A grid of the console's size is laid over the whole
//! picture and over the part inside its border, and the one whose lines meet the edges is taken.

use std::f64::consts::TAU;
use std::ops::{ControlFlow, Range};

use onlooker_scene::{Rect, grey};

use super::{Console, Picture, Reshape, Scale};
use crate::Problem;
use crate::error::refuse;

/// Detection never shrinks below the smallest Atari picture. Its games often draw every line
/// twice, which would pass for upscaling.
const SMALLEST: [usize; 2] = [160, 180];
/// The widths and the heights that ALE and Stella draw, the commonest first.
const SIZES: [&[usize]; 2] = [&[160], &[210, 250, 228, 214, 220, 230, 192]];
/// How well edges must keep to a grid, where 1 is exactly and 0 is chance.
const LEAST_COHERENCE: f64 = 0.4;
/// Weaker than one step of 45 grey levels, an edge may be compression's.
const LEAST_EDGE: u64 = 2000;
/// A pixel of a plain border is within this of its corner's colour.
const PLAIN: u8 = 40;
/// A border that only the grid shows needs this many edges, and this coherence.
const HIDDEN_BORDER: (usize, f64) = (20, 0.5);
/// Below this scale, a grid cannot be told from its aliases.
const LEAST_SCALE: f64 = 1.5;
/// In lossy video, the share of edge strength that must lie between whole blocks.
const LOSSY_EDGE_SHARE: f64 = 0.85;
/// Neighbours that differ by no more than this are compression's ripple. No palette is so fine.
const RIPPLE: u8 = 8;
/// How many different pictures settle it, and how many are searched for those.
const PICTURES: usize = 60;
const MOST_PICTURES: usize = 1200;

pub(super) struct Detector {
    reshape: Reshape,
    is_lossy: bool,
    source_width: usize,
    /// The pictures looked at, and those among them that were new.
    looked: usize,
    seen: usize,
    /// For each axis, the contrast across the boundary before each column or row.
    edges: [Vec<Edge>; 2],
    /// The neighbouring pixels that differ, and those that differ by a ripple.
    differences: u64,
    ripples: u64,
    /// The same, between each pixel and itself in the picture before.
    changes: u64,
    flickers: u64,
    buffer: Vec<u8>,
    last: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Edge {
    /// How often the pixels differ at all.
    changes: u64,
    /// Squared differences of brightness, which video keeps at full size, without ripples.
    strength: u64,
    /// How often a pixel of this column or row has not had the colour of the corner.
    marks: u64,
}

impl Detector {
    pub fn new(reshape: Reshape, is_lossy: bool) -> Self {
        let (edges, buffer, last) = Default::default();
        Self {
            reshape,
            is_lossy,
            source_width: 0,
            looked: 0,
            seen: 0,
            edges,
            differences: 0,
            ripples: 0,
            changes: 0,
            flickers: 0,
            buffer,
            last,
        }
    }

    /// Breaks once more pictures could not change the answers.
    pub fn look(&mut self, picture: Picture) -> Result<ControlFlow<()>, Problem> {
        self.source_width = picture.width;
        let Picture { width, height, rgb } = self.reshape.apply(picture, &mut self.buffer)?;
        if self.looked == 0 {
            self.edges = [width, height].map(|side| vec![Edge::default(); side]);
        } else if [width, height] != self.edges.each_ref().map(Vec::len) {
            self.edges = Default::default();
            return Ok(ControlFlow::Break(()));
        }
        self.looked += 1;
        if rgb != self.last {
            let pixels = rgb.as_chunks::<3>().0;
            let within = |a: [u8; 3], b: [u8; 3], most| (0..3).all(|c| a[c].abs_diff(b[c]) <= most);
            for (&new, &old) in
                pixels.iter().zip(self.last.as_chunks().0).filter(|(new, old)| new != old)
            {
                self.changes += 1;
                self.flickers += u64::from(within(new, old, RIPPLE));
            }
            rgb.clone_into(&mut self.last);
            self.seen += 1;
            // Only a picture that is wider than the console's can have a border around it.
            for (y, row) in pixels.chunks(width).enumerate().filter(|_| width > SMALLEST[0]) {
                for (x, _) in
                    row.iter().enumerate().filter(|(_, pixel)| !within(**pixel, pixels[0], PLAIN))
                {
                    self.edges[0][x].marks += 1;
                    self.edges[1][y].marks += 1;
                }
            }
            for (y, row) in pixels.chunks(width).enumerate() {
                let above = &pixels[y.saturating_sub(1) * width..];
                let bytes = row.as_flattened();
                if above.starts_with(row) && bytes[3..] == bytes[..bytes.len() - 3] {
                    continue;
                }
                for (x, &pixel) in row.iter().enumerate() {
                    for (axis, at, other) in [(0, x, row[x.saturating_sub(1)]), (1, y, above[x])] {
                        if pixel != other {
                            let is_ripple = within(pixel, other, RIPPLE);
                            let contrast = grey(pixel).abs_diff(grey(other)).saturating_sub(RIPPLE);
                            self.edges[axis][at].changes += 1;
                            self.edges[axis][at].strength += u64::from(contrast).pow(2);
                            self.differences += 1;
                            self.ripples += u64::from(is_ripple);
                        }
                    }
                }
            }
        }
        // Exact blocks are undone only if every picture has them.
        let is_open =
            self.reshape.scale == Scale::Detect && !self.is_lossy() && self.blocks() != [1, 1];
        let has_enough = self.seen >= PICTURES || self.looked >= MOST_PICTURES;
        Ok(if has_enough && !is_open { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    /// Whether ripples are a large part of all differences, as they are after JPEG. A gradient
    /// has them too, but they do not stir where a sprite passes.
    pub fn is_lossy(&self) -> bool {
        let pixels = (self.seen * self.last.len() / 3) as u64;
        let is_rippled = self.ripples * 5 > self.differences * 2 && self.ripples * 50 > pixels;
        self.is_lossy || is_rippled && self.flickers * 5 >= self.changes
    }

    /// Whether the pictures came as wide as the console draws them, and so from no screen.
    pub fn has_console_width(&self) -> bool {
        self.source_width == SMALLEST[0]
    }

    /// What gives the console's pixels back, and what the user should know of that.
    pub fn reshape(&self, is_film: bool) -> Result<(Reshape, Option<String>), Problem> {
        let (mut reshape, whole) =
            (self.reshape, self.edges.each_ref().map(|edges| 0..edges.len()));
        let [width, height] = self.edges.each_ref().map(Vec::len);
        if reshape.scale != Scale::Detect || width == 0 {
            return Ok((reshape, None));
        }
        let (blocks, inside) = (self.blocks(), [0, 1].map(|axis| self.inside_border(axis)));
        let in_blocks = |spans: &[Range<usize>; 2]| {
            [0, 1].map(|axis| (spans[axis].clone(), spans[axis].len() / blocks[axis]))
        };
        let is_console = |axes: &[(Range<usize>, usize); 2]| {
            (0..2).all(|axis| SIZES[axis].contains(&axes[axis].1))
        };
        let exact = [&whole, &inside].map(in_blocks).into_iter().find(is_console);
        let is_exact = !self.is_lossy() && (exact.is_some() || blocks.iter().all(|&side| side > 1));
        let grids = self.grid(0).zip(self.grid(1)).filter(|_| !is_exact).map(<[_; 2]>::from);
        let found = grids.or(exact);
        let is_found = found.is_some();
        let [(xs, wide), (ys, high)] = found.unwrap_or(in_blocks(&whole));
        let is_framed = inside
            .iter()
            .zip(&whole)
            .any(|(inside, whole)| inside.start > 0 && inside.end < whole.end);
        let is_suspect = match reshape.console {
            Console::Any => false,
            Console::Atari => width >= SMALLEST[0],
            Console::Unknown => {
                wide == SMALLEST[0] && high >= SMALLEST[1]
                    || high > 300
                    || self.is_lossy && is_framed && width > SMALLEST[0]
            }
        };
        if is_film && !is_found && is_suspect && reshape.crop.is_none() {
            let crop = if width == SMALLEST[0] {
                ""
            } else {
                "`crop=LEFT,TOP,WIDTH,HEIGHT` for any border, and "
            };
            refuse!(
                "the console's own pixels were not found in its {width}×{height} pictures; import it \
                 with {crop}`resize=160x210` or the game's size, or keep them with `shrink=1`"
            );
        }
        let [across, down] = [xs.len() / wide, ys.len() / high];
        let is_blocks = [across * wide, down * high] == [xs.len(), ys.len()];
        reshape.scale =
            if is_blocks { Scale::Shrink([across, down]) } else { Scale::Resize([wide, high]) };
        let news = if [xs.len(), ys.len()] != [width, height] || !is_blocks {
            let [x, y] = reshape.crop.map_or([0; 2], |crop| [crop.left, crop.top]);
            let (left, top) = (x + xs.start as i32, y + ys.start as i32);
            reshape.crop = Some(Rect::new(left, top, xs.len() as i32, ys.len() as i32));
            Some(format!(
                "the console's picture was found in it, and is taken as by \
                 `crop={left},{top},{},{}` `resize={wide}x{high}`; `shrink=1` keeps it as it is",
                xs.len(),
                ys.len()
            ))
        } else {
            (across * down > 1).then(|| {
                format!("it is upscaled {across}×{down}, which is undone; `shrink=1` keeps it")
            })
        };
        Ok((reshape, news))
    }

    /// The stretch of an axis that is the console's picture, and how many of its pixels that is.
    fn grid(&self, axis: usize) -> Option<(Range<usize>, usize)> {
        let (side, inside) = (self.edges[axis].len(), self.inside_border(axis));
        let mut spans = vec![(0..side, LEAST_COHERENCE)];
        // Blur and half-size colour move a border's edge by a pixel.
        for start in inside.start.saturating_sub(1)..=inside.start + 1 {
            let ends = inside.end.saturating_sub(1)..=side.min(inside.end + 1);
            spans.extend(ends.map(|end| (start..end, LEAST_COHERENCE)));
        }
        // Where the game's own edge has the border's colour, its picture is taken to be centred.
        if self.peaks(axis).count() >= HIDDEN_BORDER.0 {
            let margins = 1..inside.start.min(side - inside.end);
            spans.extend(margins.map(|margin| (margin..side - margin, HIDDEN_BORDER.1)));
        }
        let mut best: Option<(f64, Range<usize>, usize)> = None;
        for (span, least) in spans {
            for (rank, &count) in SIZES[axis].iter().enumerate() {
                let coherence = self.coherence(axis, &span, count);
                // A rarer reading must be clearly better.
                let usual = [rank == 0, span.len() == side, span.len().is_multiple_of(count)];
                let score = coherence * 1.1f64.powi(usual.into_iter().map(i32::from).sum());
                let is_possible =
                    span.len() as f64 >= LEAST_SCALE * count as f64 && coherence > least;
                if is_possible && best.as_ref().is_none_or(|best| score > best.0) {
                    best = Some((score, span.clone(), count));
                }
            }
        }
        best.map(|(_, span, count)| (span, count))
    }

    /// Each local maximum of edge strength: its boundary, its centre, and that strength.
    /// Smooth scaling spreads an edge over several boundaries, but leaves its centre in place.
    fn peaks(&self, axis: usize) -> impl Iterator<Item = (usize, f64, u64)> {
        self.edges[axis].windows(3).enumerate().filter_map(|(at, edges)| {
            let at = at + 1;
            let [before, here, after] = [0, 1, 2].map(|at| edges[at].strength);
            let shift = (after as f64 - before as f64) / (before + here + after) as f64;
            (here > before.max(LEAST_EDGE) && here >= after).then_some((
                at,
                at as f64 + shift,
                here,
            ))
        })
    }

    /// From the first column or row that is not plain to the last.
    fn inside_border(&self, axis: usize) -> Range<usize> {
        let (edges, is_marked) = (&self.edges[axis], |edge: &Edge| edge.marks > 0);
        let ends = edges.iter().position(is_marked).zip(edges.iter().rposition(is_marked));
        ends.map_or(0..edges.len(), |(first, last)| first..last + 1)
    }

    /// The mean cosine of the edges' phases in a grid of `count` cells, less chance for so few.
    fn coherence(&self, axis: usize, span: &Range<usize>, count: usize) -> f64 {
        // The border's own edges lie on any grid that starts there.
        let inner = self.peaks(axis).filter(|peak| span.start < peak.0 && peak.0 < span.end);
        let cell = span.len() as f64 / count as f64;
        let cosines =
            Vec::from_iter(inner.map(|peak| (TAU * (peak.1 - span.start as f64) / cell).cos()));
        let edges = cosines.len().max(1) as f64;
        (cosines.iter().sum::<f64>() - edges.sqrt()) / edges
    }

    /// The largest blocks of one colour that fill the picture, on any console.
    fn blocks(&self) -> [usize; 2] {
        let is_lossy = self.is_lossy();
        [0, 1].map(|axis| {
            let edges = &self.edges[axis];
            let sum = |step: usize| -> f64 {
                let weight = |edge: &Edge| if is_lossy { edge.strength } else { edge.changes };
                edges.iter().step_by(step).map(weight).sum::<u64>() as f64
            };
            let needed = sum(1) * if is_lossy { LOSSY_EDGE_SHARE } else { 1.0 };
            let fits = |&factor: &usize| {
                let is_coherent = || {
                    self.coherence(axis, &(0..edges.len()), edges.len() / factor) > LEAST_COHERENCE
                };
                edges.len().is_multiple_of(factor)
                    && sum(factor) >= needed
                    && (!is_lossy || is_coherent())
            };
            (2..=edges.len() / SMALLEST[axis]).rev().find(fits).unwrap_or(1)
        })
    }
}
