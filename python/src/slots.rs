//! Objects as an array of fixed shape, alike for the learned game and for a tracked real one.

use std::sync::Arc;

use onlooker::Simulator;
use onlooker_play::games::players::RandomInputs;
use onlooker_scene::{Object, Rect, Role};

/// Whether it is visible, x, y, width, height, and its move in x and y since the last observation.
const COLUMNS: usize = 7;
const ROW_BYTES: usize = COLUMNS * size_of::<f32>();
/// The bound of every number, which is twice the longest side of a frame.
const LIMIT: i32 = 4096;
/// The held inputs of the random play that shows how many of each kind there can be: about a
/// minute's worth, in which most games pass their fullest screen.
const TRIAL_INPUTS: usize = 400;

/// Which kind each row is for. Rows for the pieces of scenery follow those.
pub struct Rows {
    kinds: Vec<usize>,
    pieces: Vec<Rect>,
    pub names: Vec<String>,
}

impl Rows {
    pub fn of(game: &Simulator) -> Self {
        let (mut game, online) = (game.clone(), game.model().tracker_model().online());
        let kinds = online.kinds();
        let mut most = vec![1; kinds.len()];
        game.reset(Some(0));
        for (buttons, frames) in RandomInputs::new(0).take(TRIAL_INPUTS) {
            for _ in 0..frames {
                let mut counts = vec![0; kinds.len()];
                game.objects().for_each(|object| counts[object.kind] += 1);
                most.iter_mut().zip(counts).for_each(|(most, count)| *most = count.max(*most));
                if game.step(buttons).over {
                    game.reset(None);
                }
            }
        }
        let moving = (0..kinds.len()).filter(|&kind| kinds[kind].role == Role::Moving);
        let rows = Vec::from_iter(moving.flat_map(|kind| vec![kind; most[kind]]));
        let pieces = online.layout().pieces;
        let names = rows.iter().map(|&kind| kinds[kind].name.clone());
        let names = names.chain(pieces.iter().map(|piece| format!("piece{}", piece.sort)));
        let pieces = pieces.iter().map(|piece| piece.bounds).collect();
        Self { names: names.collect(), kinds: rows, pieces }
    }
}

/// The object in each row. One keeps its row while it shows, and one that finds no row free is
/// left out.
#[derive(Clone)]
pub struct Slots {
    pub rows: Arc<Rows>,
    /// Each with its latest move.
    held: Vec<Option<(Object, [i32; 2])>>,
}

impl Slots {
    pub fn new(rows: Rows) -> Self {
        Self { held: vec![None; rows.kinds.len()], rows: rows.into() }
    }

    pub fn clear(&mut self) {
        self.held.fill(None);
    }

    pub fn update(&mut self, objects: &[Object]) {
        let is_same = |a: &Object, b: &Object| a.id == b.id && a.kind == b.kind;
        for slot in &mut self.held {
            *slot = slot.and_then(|(old, _)| {
                let new = objects.iter().find(|new| is_same(new, &old))?;
                Some((*new, [0, 1].map(|axis| new.position[axis] - old.position[axis])))
            });
        }
        for object in objects {
            if !self.held.iter().flatten().any(|(held, _)| is_same(held, object)) {
                let mut rows = self.held.iter_mut().zip(&self.rows.kinds);
                let free = rows.find(|(slot, kind)| slot.is_none() && **kind == object.kind);
                free.into_iter().for_each(|(slot, _)| *slot = Some((*object, [0; 2])));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.rows.names.len() * ROW_BYTES
    }

    /// Fills zeroed bytes with 32-bit floats. `pieces` says which of those are there.
    pub fn write(&self, pieces: &[bool], out: &mut [u8]) {
        let objects = self.held.iter().map(|slot| {
            slot.map(|(Object { position: [x, y], bounds, .. }, [dx, dy])| {
                [1, x, y, bounds.width, bounds.height, dx, dy]
            })
        });
        let pieces = self.rows.pieces.iter().zip(pieces).map(|(area, is_there)| {
            is_there.then_some([1, area.left, area.top, area.width, area.height, 0, 0])
        });
        for (row, out) in objects.chain(pieces).zip(out.chunks_exact_mut(ROW_BYTES)) {
            for (number, out) in row.iter().flatten().zip(out.as_chunks_mut().0) {
                *out = ((*number).clamp(-LIMIT, LIMIT) as f32).to_ne_bytes();
            }
        }
    }
}
