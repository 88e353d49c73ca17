//! Scenery in the forms that a running game can look up at once.

use onlooker_scene::{Piece, Rect, Scenery};

use crate::mechanics::model::{AXES, Entity, Pair, Side, apart, touch};

/// A way is a turning only if it runs this far. Less is the slack in a corridor.
const TURNING: usize = 6;
/// The side of a cell in the grid of pieces.
const CELL: i32 = 8;

/// The box that must be clear of walls, for an object at a position.
pub(crate) fn clear_box([x, y]: Pair, size: Pair, [left, right, up, down]: [i32; 4]) -> Rect {
    Rect::new(x - left, y - up, (size[0] + left + right).max(1), (size[1] + up + down).max(1))
}

/// The configuration space of one entity: the positions at which it meets no wall.
#[derive(Debug)]
pub(crate) struct Maze {
    size: Pair,
    /// The largest connected part, so that nothing starts shut in.
    free: Vec<bool>,
    /// At each position, a bit for each of [`Side::ALL`] toward which a turning leads.
    turnings: Vec<u8>,
}

impl Maze {
    pub fn new(walls: &Scenery, entity: &Entity, clearance: [i32; 4]) -> Self {
        let size = [walls.bounds().width, walls.bounds().height];
        let positions = || (0..size[0] * size[1]).map(|at| [at % size[0], at / size[0]]);
        let is_free = |at: Pair| {
            AXES.iter()
                .all(|&axis| (entity.range[axis][0]..=entity.range[axis][1]).contains(&at[axis]))
                && !walls.meets(clear_box(at, entity.size, clearance))
        };
        let mut maze =
            Self { size, free: positions().map(is_free).collect(), turnings: Vec::new() };
        let parts =
            Vec::from_iter(positions().map(|at| maze.take_part(at)).filter(|it| !it.is_empty()));
        for at in parts.into_iter().max_by_key(Vec::len).unwrap_or_default() {
            maze.free[at] = true;
        }
        let turnings = |at: Pair| {
            let runs =
                |side: Side| (1..=TURNING).all(|far| maze.is_free(toward(at, side, far as i32)));
            Side::ALL.into_iter().map(|side| u8::from(runs(side)) << side.index()).sum()
        };
        maze.turnings = positions().map(turnings).collect();
        maze
    }

    /// Removes the free positions that connect to one, and gives them.
    fn take_part(&mut self, from: Pair) -> Vec<usize> {
        let (mut part, mut front) = (Vec::new(), vec![from]);
        while let Some(position) = front.pop() {
            if let Some(at) = self.index(position).filter(|at| std::mem::take(&mut self.free[*at]))
            {
                part.push(at);
                front.extend(Side::ALL.map(|side| toward(position, side, 1)));
            }
        }
        part
    }

    fn index(&self, [x, y]: Pair) -> Option<usize> {
        ((0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y))
            .then(|| (y * self.size[0] + x) as usize)
    }

    pub fn is_free(&self, position: Pair) -> bool {
        self.index(position).is_some_and(|at| self.free[at])
    }

    pub fn turns(&self, position: Pair, side: Side) -> bool {
        self.index(position).is_some_and(|at| self.turnings[at] >> side.index() & 1 == 1)
    }

    /// The free position that is nearest to one.
    pub fn nearest_way(&self, position: Pair) -> Pair {
        let within = |far: i32| {
            let square = (-far..=far).flat_map(move |y| (-far..=far).map(move |x| [x, y]));
            let free = square
                .map(|by| AXES.map(|axis| position[axis] + by[axis]))
                .filter(|at| self.is_free(*at));
            free.min_by_key(|at| apart(*at, position))
        };
        [0, 2, 8, 48].into_iter().find_map(within).unwrap_or(position)
    }
}

fn toward(mut position: Pair, side: Side, far: i32) -> Pair {
    position[side.axis] += side.sign() * far;
    position
}

/// A uniform grid that lists the pieces in each cell.
#[derive(Debug)]
pub(crate) struct PieceGrid {
    bounds: Vec<Rect>,
    size: Pair,
    cells: Vec<Vec<usize>>,
}

impl PieceGrid {
    pub fn new(pieces: &[Piece]) -> Self {
        let bounds = Vec::from_iter(pieces.iter().map(|piece| piece.bounds));
        let whole = bounds.iter().fold(Rect::new(0, 0, 1, 1), |all, one| all.union(*one));
        let size = [whole.right() / CELL + 1, whole.bottom() / CELL + 1];
        let mut cells = vec![Vec::new(); (size[0] * size[1]) as usize];
        for (piece, area) in bounds.iter().enumerate() {
            cells_under(*area, size).for_each(|cell| cells[cell].push(piece));
        }
        Self { bounds, size, cells }
    }

    pub fn bounds(&self, piece: usize) -> Rect {
        self.bounds[piece]
    }

    /// The pieces that are `there` and touch a box. One may come more than once.
    pub fn touching(
        &self,
        area: Rect,
        margin: Pair,
        there: &[bool],
    ) -> impl Iterator<Item = usize> {
        let near = cells_under(area.grown(margin[0].max(margin[1]).max(0)), self.size);
        let near = near.flat_map(|cell| self.cells[cell].iter().copied());
        near.filter(move |&at| there.get(at) == Some(&true) && touch(area, self.bounds[at], margin))
    }
}

fn cells_under(area: Rect, [columns, rows]: Pair) -> impl Iterator<Item = usize> {
    let span =
        |from: i32, to: i32, count: i32| from.max(0) / CELL..=((to - 1) / CELL).min(count - 1);
    let across = span(area.left, area.right(), columns);
    span(area.top, area.bottom(), rows)
        .flat_map(move |y| across.clone().map(move |x| (y * columns + x) as usize))
}
