//! What has been done to the console's pictures: a border, upscaling, and lossy compression.
//!
//! Scaling shows in where the edges lie. A grid of the console's size is laid over the whole
//! picture and over the part inside its border, and the one whose lines meet the edges is taken.

use std::f64::consts::TAU;
use std::ops::{ControlFlow, Range};

use onlooker_scene::{Rect, grey};

use super::{Picture, Reshape, Scale};
use crate::Problem;

/// Detection never shrinks below the smallest Atari picture. Its games often draw every line
/// twice, which would pass for upscaling.
const SMALLEST: [usize; 2] = [160, 180];
/// The widths and the heights that ALE and Stella draw, the commonest first.
const SIZES: [&[usize]; 2] = [&[160], &[210, 250, 228, 214, 220, 230, 192]];
/// How well edges must keep to a grid, where 1 is exactly and 0 is chance.
const LEAST_COHERENCE: f64 = 0.4;
/// Weaker than one step of 45 grey levels, an edge may be compression's.
const LEAST_EDGE: u64 = 2000;
/// A border's edge is at most this many times weaker than the strongest.
const STRONG_EDGES: u64 = 50;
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
    /// The pictures looked at, and those among them that were new.
    looked: usize,
    seen: usize,
    /// For each axis, the contrast across the boundary before each column or row.
    edges: [Vec<Edge>; 2],
    /// The neighbouring pixels that differ, and those that differ by a ripple.
    differences: u64,
    ripples: u64,
    buffer: Vec<u8>,
    last: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Edge {
    /// How often the pixels differ at all.
    changes: u64,
    /// Squared differences of brightness, which video keeps at full size, without ripples.
    strength: u64,
}

impl Detector {
    pub fn new(reshape: Reshape, is_lossy: bool) -> Self {
        let (edges, buffer, last) = Default::default();
        Self {
            reshape,
            is_lossy,
            looked: 0,
            seen: 0,
            edges,
            differences: 0,
            ripples: 0,
            buffer,
            last,
        }
    }

    /// Breaks once more pictures could not change the answers.
    pub fn look(&mut self, picture: Picture) -> Result<ControlFlow<()>, Problem> {
        let Picture { width, height, rgb } = self.reshape.apply(picture, &mut self.buffer)?;
        if self.looked == 0 {
            self.edges = [width, height].map(|side| vec![Edge::default(); side]);
        } else if [width, height] != self.edges.each_ref().map(Vec::len) {
            self.edges = Default::default();
            return Ok(ControlFlow::Break(()));
        }
        self.looked += 1;
        if rgb != self.last {
            rgb.clone_into(&mut self.last);
            self.seen += 1;
            let pixels = rgb.as_chunks::<3>().0;
            for (y, row) in pixels.chunks(width).enumerate() {
                let above = &pixels[y.saturating_sub(1) * width..];
                for (x, &pixel) in row.iter().enumerate() {
                    for (axis, at, other) in [(0, x, row[x.saturating_sub(1)]), (1, y, above[x])] {
                        if pixel != other {
                            let is_ripple = (0..3).all(|c| pixel[c].abs_diff(other[c]) <= RIPPLE);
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

    /// Whether ripples are a large part of all differences, as they are after JPEG.
    pub fn is_lossy(&self) -> bool {
        let pixels = (self.seen * self.last.len() / 3) as u64;
        self.is_lossy || self.ripples * 5 > self.differences * 2 && self.ripples * 50 > pixels
    }

    /// What gives the console's pixels back, and what the user should know of that.
    pub fn reshape(&self) -> (Reshape, Option<String>) {
        let (mut reshape, blocks) = (self.reshape, self.blocks());
        if reshape.scale != Scale::Detect {
            return (reshape, None);
        }
        let [width, height] = self.edges.each_ref().map(Vec::len);
        let is_exact = !self.is_lossy()
            && (width == SMALLEST[0] * blocks[0] || blocks.iter().all(|&it| it > 1));
        let grids = self.grid(0).zip(self.grid(1)).filter(|_| !is_exact && width > 240);
        let (area, size) = match grids {
            Some(((xs, wide), (ys, high))) => {
                ([xs.start, ys.start, xs.len(), ys.len()], [wide, high])
            }
            None => ([0, 0, width, height], [width / blocks[0], height / blocks[1]]),
        };
        let ([left, top, wide, high], is_whole) = (area, area[2..] == [width, height]);
        let [across, down] = [0, 1].map(|axis| (area[2 + axis] / size[axis].max(1)).max(1));
        let is_blocks = [across * size[0], down * size[1]] == [wide, high];
        reshape.scale = if is_blocks { Scale::Shrink([across, down]) } else { Scale::Resize(size) };
        let warning = if !is_whole || !is_blocks {
            let [x, y] = reshape.crop.map_or([0; 2], |crop| [crop.left, crop.top]);
            let (left, top) = (x + left as i32, y + top as i32);
            reshape.crop = Some(Rect::new(left, top, wide as i32, high as i32));
            Some(format!(
                "the console's picture was found in it, and is taken as by \
                 `crop={left},{top},{wide},{high}` `resize={}x{}`; `shrink=1` keeps it as it is",
                size[0], size[1]
            ))
        } else if across * down > 1 {
            Some(format!("it is upscaled {across}×{down}, which is undone; `shrink=1` keeps it"))
        } else {
            (width > 240 && height > 300).then(|| format!(
                "its {width}×{height} pictures are larger than the console's, whose pixels were not \
                 found in them; import it with `crop=LEFT,TOP,WIDTH,HEIGHT` and `resize=160x210`"
            ))
        };
        (reshape, warning)
    }

    /// The stretch of an axis that is the console's picture, and how many of its pixels that is.
    fn grid(&self, axis: usize) -> Option<(Range<usize>, usize)> {
        let whole = 0..self.edges[axis].len();
        let mut best: Option<(f64, Range<usize>, usize)> = None;
        for span in [Some(whole), self.inside_border(axis)].into_iter().flatten() {
            for &count in
                SIZES[axis].iter().filter(|&&it| span.len() as f64 >= LEAST_SCALE * it as f64)
            {
                let coherence = self.coherence(axis, &span, count);
                // A rarer reading must be clearly better.
                if coherence > best.as_ref().map_or(LEAST_COHERENCE, |best| best.0 * 1.1) {
                    best = Some((coherence, span.clone(), count));
                }
            }
        }
        best.map(|(_, span, count)| (span, count))
    }

    /// Each local maximum of edge strength: its boundary, its centre, and that strength.
    /// Smooth scaling spreads an edge over several boundaries, but leaves its centre in place.
    fn peaks(&self, axis: usize) -> impl DoubleEndedIterator<Item = (usize, f64, u64)> {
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

    /// From the first strong edge to the last.
    fn inside_border(&self, axis: usize) -> Option<Range<usize>> {
        let strongest = self.peaks(axis).map(|peak| peak.2).max()?;
        let mut strong = self.peaks(axis).filter(|peak| peak.2 > strongest / STRONG_EDGES);
        Some(strong.next()?.0..strong.next_back()?.0)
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
