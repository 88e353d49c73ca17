//! Signed differences of grey frames, and their connected components.

use std::ops::Range;

use onlooker_scene::{Frame, Pixels, Rect, grey};

use crate::union_find::UnionFind;

/// Neighbouring pixels of one row that all changed from one grey level to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub row: u16,
    pub start: u16,
    pub end: u16,
    pub before: u8,
    pub after: u8,
}

impl Run {
    pub(super) fn bounds(&self) -> Rect {
        Rect::new(self.start.into(), self.row.into(), (self.end - self.start).into(), 1)
    }
}

/// An 8-connected region of non-zero difference.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Component {
    pub bounds: Rect,
    pub area: u32,
    signed_sum: i64,
    absolute_sum: i64,
    /// Its share of [`Differ::runs`].
    pub runs: Range<usize>,
}

impl Component {
    /// The component made of `runs[range]`, which must not be empty.
    pub(super) fn of(runs: &[Run], range: Range<usize>) -> Self {
        let bounds = runs[range.start].bounds();
        let mut whole = Self { bounds, area: 0, signed_sum: 0, absolute_sum: 0, runs: range };
        for run in &runs[whole.runs.clone()] {
            let length = run.end - run.start;
            let change = (i64::from(run.after) - i64::from(run.before)) * i64::from(length);
            whole.bounds = whole.bounds.union(run.bounds());
            whole.area += u32::from(length);
            whole.signed_sum += change;
            whole.absolute_sum += change.abs();
        }
        whole
    }

    /// The paper's "colour": the mean absolute difference.
    pub fn colour(&self) -> f32 {
        self.absolute_sum as f32 / self.area as f32
    }

    /// The mean difference, whose sign tells a leading edge from a trailing one.
    pub fn signed_mean(&self) -> f32 {
        self.signed_sum as f32 / self.area as f32
    }
}

/// The grey levels of the latest frame.
#[derive(Default)]
pub(super) struct GreyImage {
    pub width: usize,
    pub height: usize,
    pub levels: Vec<u8>,
}

impl GreyImage {
    pub fn row(&self, y: usize) -> &[u8] {
        &self.levels[y * self.width..][..self.width]
    }

    pub fn at(&self, x: i32, y: i32) -> Option<u8> {
        let inside = (x as usize) < self.width && (y as usize) < self.height;
        inside.then(|| self.levels[y as usize * self.width + x as usize])
    }

    /// The box around the pixels of `area` that have a level.
    pub fn extent(&self, area: Rect, level: u8) -> Option<Rect> {
        let spans = (area.top..area.bottom()).filter_map(|y| {
            let row = &self.row(y as usize)[area.left as usize..area.right() as usize];
            let first = row.iter().position(|&found| found == level)? as i32;
            let last = row.iter().rposition(|&found| found == level)? as i32;
            Some(Rect::new(area.left + first, y, last + 1 - first, 1))
        });
        spans.reduce(Rect::union)
    }
}

/// Compares each frame with the one before. It reads only the rows that changed.
#[derive(Default)]
pub struct Differ {
    pub(super) image: GreyImage,
    previous: Frame,
    palette_levels: Vec<u8>,
    unsorted: Vec<Run>,
    runs: Vec<Run>,
    sets: UnionFind,
    order: Vec<(u32, u32)>,
    components: Vec<Component>,
}

impl Differ {
    /// Takes the next frame. False for the first, or one of a new size: it has no difference.
    pub fn push(&mut self, frame: &Frame) -> bool {
        let (width, height) = (frame.width(), frame.height());
        let comparable = (self.image.width, self.image.height) == (width, height);
        if !comparable {
            self.image = GreyImage { width, height, levels: vec![0; width * height] };
        }
        if !comparable || self.previous.palette() != frame.palette() {
            self.palette_levels.clear();
            self.palette_levels.extend(frame.palette().iter().copied().map(grey));
        }
        self.unsorted.clear();
        let Self { image, palette_levels, unsorted, previous, .. } = self;
        let mut compare = |y: usize, columns: Range<usize>| {
            let levels = &mut image.levels[y * width..][..width];
            match frame.pixels() {
                Pixels::Indexed { indices, .. } => find_runs(levels, y, columns, unsorted, |x| {
                    palette_levels[usize::from(indices[y * width + x])]
                }),
                Pixels::TrueColour(colours) => {
                    find_runs(levels, y, columns, unsorted, |x| grey(colours[y * width + x]))
                }
            }
        };
        let columns = |bytes: Range<usize>| match frame.pixels() {
            Pixels::Indexed { .. } => bytes,
            Pixels::TrueColour(_) => bytes.start / 3..bytes.end.div_ceil(3),
        };
        if !previous.catch_up(frame, |y, bytes, _| compare(y, columns(bytes))) || !comparable {
            (0..height).for_each(|y| compare(y, 0..width));
        }
        if !comparable {
            self.unsorted.clear();
        }
        self.label();
        comparable
    }

    /// The components of the latest difference, in the order of their first pixels.
    pub fn components(&self) -> &[Component] {
        &self.components
    }

    /// The changed pixels, grouped by component.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Whether so much changed that it is a new picture, and not things moving in the old one.
    pub(super) fn is_cut(&self) -> bool {
        let changed: usize = self.components.iter().map(|part| part.area as usize).sum();
        changed * 16 > self.image.levels.len()
    }

    /// Union-find over runs. Each component's root is its first run.
    fn label(&mut self) {
        let (runs, sets) = (&self.unsorted, &mut self.sets);
        sets.reset(runs.len());
        let mut above = 0;
        for (at, run) in runs.iter().enumerate() {
            if at > 0 && (runs[at - 1].row, runs[at - 1].end) == (run.row, run.start) {
                sets.unite(at - 1, at);
            }
            while (runs[above].row + 1, runs[above].end) < (run.row, run.start) {
                above += 1;
            }
            let touches =
                |&other: &usize| runs[other].row + 1 == run.row && runs[other].start <= run.end;
            for other in (above..at).take_while(touches) {
                sets.unite(other, at);
            }
        }
        self.order.clear();
        self.order.extend((0..runs.len()).map(|at| (sets.root(at) as u32, at as u32)));
        self.order.sort_unstable();
        self.runs.clear();
        self.runs.extend(self.order.iter().map(|&(_, at)| runs[at as usize]));
        self.components.clear();
        let mut start = 0;
        for members in self.order.chunk_by(|a, b| a.0 == b.0) {
            self.components.push(Component::of(&self.runs, start..start + members.len()));
            start += members.len();
        }
    }
}

/// Brings some columns of row `y` up to date, and adds what changed there to `runs`.
fn find_runs(
    levels: &mut [u8],
    y: usize,
    columns: Range<usize>,
    runs: &mut Vec<Run>,
    level_at: impl Fn(usize) -> u8,
) {
    for x in columns {
        let after = level_at(x);
        let before = std::mem::replace(&mut levels[x], after);
        let (row, x) = (y as u16, x as u16);
        match runs.last_mut() {
            _ if before == after => {}
            Some(run) if (run.row, run.end, run.before, run.after) == (row, x, before, after) => {
                run.end += 1;
            }
            _ => runs.push(Run { row, start: x, end: x + 1, before, after }),
        }
    }
}
