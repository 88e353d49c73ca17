//! Run-based connected-component labelling: spans of one colour, joined into parts.

use std::ops::Range;

use onlooker_scene::Rect;

use crate::union_find::UnionFind;

/// Neighbouring foreground pixels of one row and colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub row: i32,
    pub start: i32,
    pub end: i32,
    pub colour: u8,
}

impl Span {
    pub fn bounds(&self) -> Rect {
        Rect::new(self.start, self.row, self.end - self.start, 1)
    }

    pub fn moved(self, [x, y]: [i32; 2]) -> Self {
        Self { row: self.row + y, start: self.start + x, end: self.end + x, ..self }
    }
}

/// An 8-connected foreground region of one colour.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub colour: u8,
    pub bounds: Rect,
    pub area: i32,
    /// Its share of the spans.
    pub spans: Range<usize>,
}

/// No part crosses an empty row, so each band between such rows is labelled only when it changes.
#[derive(Default)]
pub struct Labeller {
    /// The rows whose spans have changed since the last update.
    pub stale_rows: Vec<bool>,
    old_parts: Vec<Part>,
    old_spans: Vec<Span>,
    in_order: Vec<Span>,
    sets: UnionFind,
    part_of: Vec<usize>,
}

impl Labeller {
    /// Renews the `parts` of the last update, in order of their top rows, and their `spans`.
    pub fn update(&mut self, rows: &[Vec<Span>], parts: &mut Vec<Part>, spans: &mut Vec<Span>) {
        std::mem::swap(parts, &mut self.old_parts);
        std::mem::swap(spans, &mut self.old_spans);
        parts.clear();
        spans.clear();
        let mut bottom = 0;
        while let Some(top) = (bottom..rows.len()).find(|&y| !rows[y].is_empty()) {
            bottom = (top..rows.len()).find(|&y| rows[y].is_empty()).unwrap_or(rows.len());
            if self.stale_rows[top.saturating_sub(1)..rows.len().min(bottom + 1)].contains(&true) {
                self.label(&rows[top..bottom], parts, spans);
                continue;
            }
            let from = |y: usize| self.old_parts.partition_point(|part| part.bounds.top < y as i32);
            for part in &self.old_parts[from(top)..from(bottom)] {
                parts.push(Part { spans: spans.len()..spans.len() + part.spans.len(), ..*part });
                spans.extend(&self.old_spans[part.spans.clone()]);
            }
        }
        self.stale_rows.fill(false);
    }

    fn label(&mut self, band: &[Vec<Span>], parts: &mut Vec<Part>, grouped: &mut Vec<Span>) {
        self.in_order.clear();
        band.iter().for_each(|row| self.in_order.extend(row));
        let (spans, mut above) = (&self.in_order, 0);
        self.sets.reset(spans.len());
        for (at, span) in spans.iter().enumerate() {
            while (spans[above].row + 1, spans[above].end) < (span.row, span.start) {
                above += 1;
            }
            let touches =
                |&other: &usize| spans[other].row + 1 == span.row && spans[other].start <= span.end;
            for other in
                (above..at).take_while(touches).filter(|&other| spans[other].colour == span.colour)
            {
                self.sets.unite(other, at);
            }
        }
        let first = parts.len();
        self.part_of.clear();
        for (at, span) in spans.iter().enumerate() {
            let root = self.sets.root(at);
            if root == at {
                parts.push(Part {
                    colour: span.colour,
                    bounds: span.bounds(),
                    area: 0,
                    spans: 0..0,
                });
            }
            self.part_of.push(if root == at { parts.len() - 1 } else { self.part_of[root] });
            let part = &mut parts[self.part_of[at]];
            part.bounds = part.bounds.union(span.bounds());
            part.area += span.end - span.start;
            part.spans.end += 1;
        }
        let mut start = grouped.len();
        for part in &mut parts[first..] {
            start += std::mem::replace(&mut part.spans, start..start).end;
        }
        grouped.extend(spans);
        for (span, &part) in spans.iter().zip(&self.part_of) {
            grouped[parts[part].spans.end] = *span;
            parts[part].spans.end += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, Luma};
    use imageproc::region_labelling::{Connectivity, connected_components};
    use proptest::prelude::*;

    use super::*;

    const SIDE: usize = 9;

    fn spans_of(row: usize, colours: &[u8]) -> Vec<Span> {
        let mut end = 0;
        let span = |run: &[u8]| {
            end += run.len() as i32;
            Span { row: row as i32, start: end - run.len() as i32, end, colour: run[0] }
        };
        colours.chunk_by(|a, b| a == b).map(span).filter(|span| span.colour != 0).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn kept_bands_give_the_components_of_the_whole_picture(
            edits in prop::collection::vec((0..SIDE, prop_oneof![Just([0; SIDE]), prop::array::uniform9(0..3u8)]), 1..30),
        ) {
            let (mut picture, mut rows) = ([[0; SIDE]; SIDE], vec![Vec::new(); SIDE]);
            let mut labeller = Labeller { stale_rows: vec![true; SIDE], ..Labeller::default() };
            let (mut parts, mut spans) = (Vec::new(), Vec::new());
            for (y, colours) in edits {
                (picture[y], rows[y], labeller.stale_rows[y]) = (colours, spans_of(y, &colours), true);
                labeller.update(&rows, &mut parts, &mut spans);
                let mut found = [[0; SIDE]; SIDE];
                for (part, label) in parts.iter().zip(1..) {
                    let own = &spans[part.spans.clone()];
                    own.iter().for_each(|span| found[span.row as usize][span.start as usize..span.end as usize].fill(label));
                    prop_assert_eq!(Some(part.bounds), own.iter().map(Span::bounds).reduce(Rect::union));
                }
                let image = GrayImage::from_raw(SIDE as u32, SIDE as u32, picture.concat()).unwrap();
                let plain = connected_components(&image, Connectivity::Eight, Luma([0]));
                prop_assert_eq!(found.concat(), plain.into_raw());
            }
        }
    }
}
