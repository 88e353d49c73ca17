//! The paper's refinements for Pong: there are two paddles and a ball, and nothing else moves.

use onlooker_scene::{Action, Frame, Kind, Object, Rect, Role, Scene, Scenery};
use serde::{Deserialize, Serialize};

use super::classify::Classifier;
use super::components::GreyImage;
use super::court::Court;
use super::{Component, Differ, Run, Symbols};
use crate::Tracker;

/// All that the tracker is told of the game: the names of its parts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PaddleHints {
    pub ball: String,
    /// Left, then right.
    pub paddles: [String; 2],
    /// Left, then right.
    pub scores: [String; 2],
    /// The name of the paddle that the player steers.
    pub controlled: String,
}

const BALL: usize = 0;
const PADDLES: [usize; 2] = [1, 2];
const SCORES: [usize; 2] = [3, 4];

#[derive(Default, Clone, Copy)]
struct Entity {
    /// Its grey level, once a component has been committed to it.
    level: Option<u8>,
    bounds: Option<Rect>,
    /// Its size when last it touched nothing.
    clear_size: [i32; 2],
    position: [i32; 2],
    symbol: u32,
    sighted: bool,
}

/// Follows the ball, both paddles and both scores, each under one id for good.
pub struct PaddleTracker {
    differ: Differ,
    classifier: Classifier,
    court: Court,
    kinds: Vec<Kind>,
    entities: [Entity; 5],
    /// The entity to which each of Figure 2's objects has been committed.
    committed: Vec<Option<u8>>,
    symbols: Symbols,
    /// The components in the field, split so that each is one grey level coming or going.
    pieces: Vec<Component>,
    piece_runs: Vec<Run>,
    labels: Vec<u32>,
    scene: Scene,
}

impl PaddleTracker {
    /// `symbols` are those already known, which keep their numbers.
    pub fn new(hints: &PaddleHints, symbols: Symbols) -> Self {
        let moving =
            [&hints.ball].into_iter().chain(&hints.paddles).map(|name| (name, Role::Moving));
        let kinds = moving.chain(hints.scores.iter().map(|name| (name, Role::Display)));
        let kind = |(name, role): (&String, _)| Kind {
            name: name.clone(),
            role,
            controlled: *name == hints.controlled,
        };
        Self {
            differ: Differ::default(),
            classifier: Classifier::default(),
            court: Court::default(),
            kinds: kinds.map(kind).collect(),
            entities: Default::default(),
            committed: Vec::new(),
            symbols,
            pieces: Vec::new(),
            piece_runs: Vec::new(),
            labels: Vec::new(),
            scene: Scene::default(),
        }
    }

    /// The scores' symbols, with those collected since.
    pub fn into_symbols(self) -> Symbols {
        self.symbols
    }

    /// After a cut, all that stands on the field counts as just arrived. That finds still paddles.
    fn start_over(&mut self) {
        let image = &self.differ.image;
        self.court = Court::of(image);
        self.classifier.forget();
        self.entities =
            self.entities.map(|old| Entity { clear_size: old.clear_size, ..Entity::default() });
        let Court { ground, field, .. } = self.court;
        let on_field =
            |at: usize| (field.top..field.bottom()).contains(&((at / image.width) as i32));
        let picture = |level_at: &dyn Fn(usize) -> u8| {
            let greys = (0..=u8::MAX).map(|level| [level; 3]).collect();
            let levels = (0..image.levels.len()).map(level_at).collect();
            Frame::from_parts(image.width, image.height, greys, levels).expect("a frame's own size")
        };
        let mut differ = Differ::default();
        differ.push(&picture(&|at| if on_field(at) { ground } else { image.levels[at] }));
        differ.push(&picture(&|at| image.levels[at]));
        self.differ = differ;
    }

    /// A ball that touches a paddle makes one component with it; their grey levels part them.
    fn split_components(&mut self) {
        let Court { ground, field, .. } = self.court;
        self.pieces.clear();
        self.piece_runs.clear();
        for component in self.differ.components() {
            let first = self.piece_runs.len();
            let runs = self.differ.runs()[component.runs.clone()].iter();
            for &run in runs.filter(|run| run.bounds().overlaps(field)) {
                let halves = [Run { after: ground, ..run }, Run { before: ground, ..run }];
                self.piece_runs.extend(halves.into_iter().filter(|half| half.before != half.after));
            }
            let levels = |run: &Run| (run.before, run.after);
            self.piece_runs[first..].sort_unstable_by_key(levels);
            let mut start = first;
            for runs in self.piece_runs[first..].chunk_by(|a, b| levels(a) == levels(b)) {
                self.pieces.push(Component::of(&self.piece_runs, start..start + runs.len()));
                start += runs.len();
            }
        }
    }

    /// Gives each piece to an entity, and returns the area in which each entity can now be.
    fn attribute_pieces(&mut self) -> [Option<Rect>; 3] {
        self.labels.clear();
        self.labels.extend(self.classifier.classify(&self.pieces, &self.piece_runs));
        let mut areas = [BALL, PADDLES[0], PADDLES[1]].map(|entity| self.entities[entity].bounds);
        // Paddles go first, since knowing both tells which piece is the ball.
        for paddles_only in [true, false] {
            for (piece, &label) in self.pieces.iter().zip(&self.labels) {
                let Run { before, after, .. } = self.piece_runs[piece.runs.start];
                let level = if after == self.court.ground { before } else { after };
                if self.committed.len() <= label as usize {
                    self.committed.resize(label as usize + 1, None);
                }
                let known = self.committed[label as usize].map(usize::from);
                let entity = known.filter(|&entity| self.entities[entity].level == Some(level));
                let Some(entity) = entity.or_else(|| self.commit(piece.bounds, level)) else {
                    continue;
                };
                if (entity != BALL) == paddles_only {
                    if self.entities[entity].level.replace(level) != Some(level) {
                        areas[entity] = Some(self.court.field_part(entity));
                    }
                    self.committed[label as usize] = Some(entity as u8);
                    self.entities[entity].sighted = true;
                    areas[entity] =
                        Some(areas[entity].map_or(piece.bounds, |a| a.union(piece.bounds)));
                }
            }
        }
        areas
    }

    /// The entity that an object new to Figure 2 must be, as after a serve or a paddle's jump.
    fn commit(&self, piece: Rect, level: u8) -> Option<usize> {
        let width = self.court.field.width;
        let paddle = PADDLES[usize::from(piece.left + piece.right() > width)];
        let level_of = |entity: usize| self.entities[entity].level;
        if let Some(entity) = [paddle, BALL].into_iter().find(|&e| level_of(e) == Some(level)) {
            return Some(entity);
        }
        let whole = self.differ.image.extent(self.court.field_part(paddle), level)?;
        let tall = whole.height >= 3 * whole.width;
        let in_the_middle = (width / 4..3 * width / 4).contains(&piece.left);
        let by_elimination = PADDLES.iter().all(|&paddle| level_of(paddle).is_some());
        if tall && !in_the_middle && level_of(paddle).is_none() {
            Some(paddle)
        } else {
            let bar = whole.width > 2 * whole.height;
            let free = level_of(BALL).is_none() && !bar;
            (free && (in_the_middle || by_elimination)).then_some(BALL)
        }
    }

    fn read_scores(&mut self, all: bool) {
        let Some(board) = self.court.scoreboard else { return };
        for (side, score) in SCORES.into_iter().enumerate() {
            let area = half(board, side);
            if all || self.differ.components().iter().any(|part| part.bounds.overlaps(area)) {
                let found = self.symbols.read(side, &self.differ.image, area, self.court.ground);
                let score = &mut self.entities[score];
                let symbol = found.map_or(0, |(_, symbol)| symbol);
                score.sighted = score.bounds.is_none() || score.symbol != symbol;
                (score.bounds, score.symbol) = (found.map(|(bounds, _)| bounds), symbol);
                score.position = [area.left, area.top];
            }
        }
    }
}

impl Court {
    /// The part of the field in which an entity can be.
    fn field_part(&self, entity: usize) -> Rect {
        if entity == BALL { self.field } else { half(self.field, entity - PADDLES[0]) }
    }
}

fn half(area: Rect, side: usize) -> Rect {
    Rect::new(area.left + side as i32 * (area.width / 2), area.top, area.width / 2, area.height)
}

impl Entity {
    /// Finds it within `area`. Where something hides its top or left, the far side places it.
    fn locate(&mut self, area: Rect, image: &GreyImage, ground: u8) {
        self.bounds = self.level.and_then(|level| image.extent(area, level));
        let Some(bounds) = self.bounds else { return };
        let blocked = |x, y| image.at(x, y) != Some(ground);
        let column = |x| (bounds.top..bounds.bottom()).any(|y| blocked(x, y));
        let row = |y| (bounds.left..bounds.right()).any(|x| blocked(x, y));
        let before = [column(bounds.left - 1), row(bounds.top - 1)];
        let after = [column(bounds.right()), row(bounds.bottom())];
        let (start, size) = ([bounds.left, bounds.top], [bounds.width, bounds.height]);
        for axis in 0..2 {
            if !before[axis] && !after[axis] {
                self.clear_size[axis] = size[axis];
            }
            let hidden = if before[axis] { (self.clear_size[axis] - size[axis]).max(0) } else { 0 };
            self.position[axis] = start[axis] - hidden;
        }
    }
}

impl Tracker for PaddleTracker {
    fn start_episode(&mut self) {
        self.differ = Differ::default();
    }

    fn see(&mut self, frame: &Frame, action: Action) -> &Scene {
        let cut = !self.differ.push(frame) || self.differ.is_cut();
        if cut {
            self.start_over();
        }
        self.entities.iter_mut().for_each(|entity| entity.sighted = false);
        self.split_components();
        let areas = self.attribute_pieces();
        for (entity, area) in self.entities.iter_mut().zip(areas) {
            if let Some(area) = area.filter(|_| entity.sighted) {
                entity.locate(area, &self.differ.image, self.court.ground);
            }
        }
        self.read_scores(cut);
        self.scene.action = action;
        self.scene.objects.clear();
        self.scene.objects.extend(self.entities.iter().enumerate().filter_map(|(kind, entity)| {
            let Entity { position, symbol, sighted, .. } = *entity;
            let id = kind as u32 + 1;
            Some(Object { id, kind, position, bounds: entity.bounds?, symbol, sighted })
        }));
        &self.scene
    }

    fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    fn scenery(&self) -> Scenery {
        self.court.scenery(self.differ.image.width)
    }
}
