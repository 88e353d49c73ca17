//! Which object each component belongs to: the paper's Figure 2, after joining Figure 1's edges.

use onlooker_scene::Rect;

use super::{Component, Run};

/// Colours this close, in grey levels, are "similar"; means this close to opposite "cancel".
const TOLERANCE: f32 = 3.0;
/// Two edges are neighbours when at most this many pixels lie between them.
const NEIGHBOURING: i32 = 24;
/// A pixel remembers the latest component of this many colours, which bounds the memory.
const COLOURS_A_PIXEL: usize = 4;
/// Joining compares every pair, and with this many components it would only guess.
const MOST_JOINED: usize = 256;

/// The latest component of one colour that covered a pixel.
#[derive(Clone, Copy, Default)]
struct Mark {
    colour: f32,
    label: u32,
    /// From 1, so that 0 is no mark.
    frame: u32,
}

#[derive(Default)]
pub struct Classifier {
    /// Rows grow as components reach them.
    marks: Vec<Vec<[Mark; COLOURS_A_PIXEL]>>,
    frame: u32,
    objects: u32,
    partners: Vec<usize>,
    labels: Vec<u32>,
}

impl Classifier {
    /// Forgets every earlier component. Labels are not used again.
    pub fn forget(&mut self) {
        self.marks.iter_mut().for_each(Vec::clear);
    }

    /// The label of each component of the next frame, counting objects from 0.
    pub fn classify(&mut self, components: &[Component], runs: &[Run]) -> &[u32] {
        self.frame += 1;
        self.join_edges(components);
        self.labels.clear();
        for (at, &partner) in self.partners.iter().enumerate() {
            let label = if partner < at {
                self.labels[partner]
            } else {
                let rows = covered(components, runs, [at, partner]);
                self.latest_overlap(components[at].colour(), rows).unwrap_or_else(|| {
                    self.objects += 1;
                    self.objects - 1
                })
            };
            self.labels.push(label);
        }
        for (at, component) in components.iter().enumerate() {
            let mark =
                Mark { colour: component.colour(), label: self.labels[at], frame: self.frame };
            if at <= self.partners[at] {
                covered(components, runs, [at, self.partners[at]])
                    .for_each(|row| self.leave(mark, row));
            }
        }
        &self.labels
    }

    /// Pairs each edge with the nearest one whose signed mean cancels its own.
    fn join_edges(&mut self, components: &[Component]) {
        self.partners.clear();
        self.partners.extend(0..components.len());
        for (at, edge) in components.iter().enumerate().take(MOST_JOINED) {
            if self.partners[at] != at || edge.signed_mean().abs() <= TOLERANCE {
                continue;
            }
            let gap = |other: &Component| {
                let (a, b, both) = (edge.bounds, other.bounds, edge.bounds.union(other.bounds));
                (both.width - a.width - b.width).max(both.height - a.height - b.height)
            };
            let candidates = (at + 1..components.len().min(MOST_JOINED)).filter(|&other| {
                self.partners[other] == other
                    && (edge.signed_mean() + components[other].signed_mean()).abs() <= TOLERANCE
                    && gap(&components[other]) <= NEIGHBOURING
            });
            if let Some(other) = candidates.min_by_key(|&other| gap(&components[other])) {
                self.partners.swap(at, other);
            }
        }
    }

    /// The label of the most recent component that overlaps these rows and has a similar colour.
    fn latest_overlap(&self, colour: f32, rows: impl Iterator<Item = Rect>) -> Option<u32> {
        let (mut latest, mut label) = (1, None);
        rows.for_each(|row| {
            let marks = self.marks.get(row.top as usize).map_or(&[][..], Vec::as_slice);
            let [start, end] = [row.left, row.right()].map(|x| marks.len().min(x as usize));
            for mark in marks[start..end].as_flattened() {
                if mark.frame >= latest && (mark.colour - colour).abs() <= TOLERANCE {
                    (latest, label) = (mark.frame, Some(mark.label));
                }
            }
        });
        label
    }

    fn leave(&mut self, mark: Mark, area: Rect) {
        let (row, end) = (area.top as usize, area.right() as usize);
        if self.marks.len() <= row {
            self.marks.resize(row + 1, Vec::new());
        }
        if self.marks[row].len() < end {
            self.marks[row].resize(end, Default::default());
        }
        for marks in &mut self.marks[row][area.left as usize..end] {
            let same = marks.iter().position(|old| old.colour == mark.colour);
            let oldest = || (0..COLOURS_A_PIXEL).min_by_key(|&at| marks[at].frame).unwrap_or(0);
            marks[same.unwrap_or_else(oldest)] = mark;
        }
    }
}

/// The pixels of an object, row by row. Two joined edges also cover the body between them, without
/// which one frame's edges would not overlap the next one's.
fn covered<'a>(
    components: &[Component],
    runs: &'a [Run],
    [one, other]: [usize; 2],
) -> impl Iterator<Item = Rect> + use<'a> {
    let body = components[one].bounds.union(components[other].bounds);
    let (own, rows) = if one == other {
        (components[one].runs.clone(), 0..0)
    } else {
        (0..0, body.top..body.bottom())
    };
    runs[own].iter().map(Run::bounds).chain(rows.map(move |top| Rect { top, height: 1, ..body }))
}
