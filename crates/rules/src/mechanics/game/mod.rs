//! The mechanics run as a game.

mod events;
mod motion;
pub(crate) mod terrain;
mod watch;

use std::sync::Arc;

use onlooker_scene::{
    Action, Buttons, Kind, Layout, Meaning, Model, Object, Rect, Scene, Scenery, Status,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use terrain::{Maze, PieceGrid};
use watch::Trail;

use crate::lists::{Rules, Simulation};
use crate::mechanics::model::{AXES, Entity, FINE, Mechanics, Odds, Pair, Start, area};

/// Ids from here on are the game's own, which no tracker will have given out.
const FIRST_ID: u32 = 3 << 30;
/// No body gets further from the corner of the picture, so that no sum of places overflows.
const FURTHEST: i32 = 30_000;

/// What one frame brought.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The player's points, less the opponent's.
    pub points: i64,
    pub life_lost: bool,
    /// Whether the game has ended. It stands still until [`Game::reset`].
    pub over: bool,
}

/// One game in progress. A clone goes on exactly as the original would, and is cheap.
#[derive(Debug, Clone)]
pub struct Game {
    setup: Arc<Setup>,
    /// For each entity.
    groups: Vec<Group>,
    /// The decision lists, where any entity is exact.
    lists: Option<Simulation<'static>>,
    pieces: Arc<[bool]>,
    /// The player's and the opponent's.
    scores: [i64; 2],
    lives_lost: i32,
    frame: i32,
    pause: i32,
    action: Action,
    outcome: Outcome,
    next_id: u32,
    random: ChaCha8Rng,
    /// While it watches a real game.
    trails: Vec<Trail>,
}

/// What never changes in a game.
#[derive(Debug, Clone)]
pub(crate) struct Setup {
    pub mechanics: Mechanics,
    pub kinds: Vec<Kind>,
    layout: Layout,
    /// For each entity: its place among `kinds`, and among the decision lists' entities.
    kind_of: Vec<Option<usize>>,
    list_of: Vec<Option<usize>>,
    /// For each decision list, whether it runs. A display's does if another reads it.
    runs: Vec<bool>,
    lists: Option<Simulation<'static>>,
    mazes: Vec<Option<Arc<Maze>>>,
    grid: Arc<PieceGrid>,
}

#[derive(Debug, Clone, Default)]
struct Group {
    bodies: Vec<Body>,
    /// Frames since their number changed.
    steady: i32,
    /// A lone object comes back with the id that it had, as it does in the tracker.
    last_id: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Body {
    id: u32,
    /// Its top left corner, in thousandths of a pixel.
    place: Pair,
    velocity: Pair,
    symbol: u32,
    age: i32,
    hits: i32,
    rebound: [bool; 2],
    origin: i32,
    /// A bit for each rule whose trigger held in the last frame. A rule fires when that begins.
    active: u64,
    /// Frames for which a push still holds, or for which a roaming body takes no new turn.
    committed: i32,
    gone: bool,
}

impl Body {
    /// In the middle of its pixel.
    fn new(id: u32, Start { position, velocity, symbol }: Start) -> Self {
        let place = position.map(|at| at.clamp(-FURTHEST, FURTHEST) * FINE + FINE / 2);
        Self { id, place, velocity, symbol: symbol as u32, origin: position[1], ..Self::default() }
    }

    fn position(&self) -> Pair {
        self.place.map(|at| at.div_euclid(FINE))
    }

    fn bounds(&self, entity: &Entity) -> Rect {
        area(self.position(), entity.size)
    }
}

impl Game {
    /// A new game. `kinds`, `layout` and `scenery` are the tracker's that the two models were
    /// learned through.
    pub fn new(
        mechanics: &Mechanics,
        rules: &Rules,
        kinds: &[Kind],
        layout: &Layout,
        scenery: &Scenery,
        seed: u64,
    ) -> Self {
        let (entities, lists) = (&mechanics.entities, rules.entities());
        let kind_of = |it: &Entity| kinds.iter().position(|kind| kind.name == it.kind);
        let list_of = |it: &Entity| lists.iter().position(|list| list.name == it.kind);
        let exact = Vec::from_iter(entities.iter().filter(|it| it.exact).filter_map(list_of));
        let is_read = |list: usize| exact.iter().any(|it| rules.reads(*it, list));
        let runs = |at: usize| {
            exact.contains(&at)
                || is_read(at) && entities.iter().all(|it| it.kind != lists[at].name)
        };
        let maze = |it: &Entity| Some(Maze::new(&layout.walls, it, it.clearance?).into());

        let setup = Setup {
            mechanics: mechanics.clone(),
            kinds: kinds.to_vec(),
            layout: layout.clone(),
            kind_of: entities.iter().map(kind_of).collect(),
            list_of: entities.iter().map(list_of).collect(),
            runs: (0..lists.len()).map(runs).collect(),
            lists: (!exact.is_empty()).then(|| Simulation::new(rules, scenery).into_owned()),
            mazes: entities.iter().map(maze).collect(),
            grid: PieceGrid::new(&layout.pieces).into(),
        };
        Self::start(setup.into(), ChaCha8Rng::seed_from_u64(seed))
    }

    fn start(setup: Arc<Setup>, random: ChaCha8Rng) -> Self {
        let course = &setup.mechanics.course;
        let is_there = |at: i32| course.missing.iter().all(|run| !(run[0]..=run[1]).contains(&at));
        let mut game = Self {
            groups: vec![Group::default(); setup.mechanics.entities.len()],
            lists: setup.lists.clone(),
            pieces: (0..setup.layout.pieces.len() as i32).map(is_there).collect(),
            scores: [0; 2],
            lives_lost: 0,
            frame: 0,
            pause: course.wait,
            action: Action::default(),
            outcome: Outcome::default(),
            next_id: FIRST_ID,
            random,
            trails: Vec::new(),
            setup: setup.clone(),
        };
        (0..game.groups.len()).for_each(|entity| game.place_at_start(&setup, entity));
        game.copy_lists(&setup);
        game
    }

    /// Starts a new game. Chance goes on from where it was.
    pub fn reset(&mut self) {
        *self = Self::start(self.setup.clone(), self.random.clone());
    }

    /// Sets all chance from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.random = ChaCha8Rng::seed_from_u64(seed);
    }

    /// Makes the frame that an input leads to.
    pub fn step(&mut self, action: Action) -> Outcome {
        self.run(&self.setup.clone(), action)
    }

    /// Like [`Self::step`], for many steps that share one borrow of the setup.
    pub(crate) fn run(&mut self, setup: &Setup, action: Action) -> Outcome {
        if self.outcome.over {
            return Outcome { over: true, ..Outcome::default() };
        }
        self.run_lists(setup, action);
        self.advance(setup, action);
        let course = &setup.mechanics.course;
        let highest = self.scores[0].max(self.scores[1]);
        self.outcome.over = course.lives.is_some_and(|lives| self.lives_lost >= lives)
            || course.points.is_some_and(|points| highest >= points.into())
            || course.frames.is_some_and(|frames| self.frame >= frames);
        self.outcome
    }

    fn advance(&mut self, setup: &Setup, action: Action) {
        (self.action, self.outcome) = (action, Outcome::default());
        self.frame = self.frame.saturating_add(1);
        if self.pause > 0 {
            self.pause -= 1;
            return;
        }
        (0..self.groups.len()).for_each(|entity| self.move_group(setup, entity));
        (0..self.groups.len()).for_each(|entity| self.apply_rules(setup, entity));
        for group in &mut self.groups {
            let before = group.bodies.len();
            group.bodies.retain(|body| !body.gone);
            group.steady =
                if group.bodies.len() == before { group.steady.saturating_add(1) } else { 0 };
        }
        if self.outcome.life_lost {
            self.lives_lost += 1;
            self.pause = setup.mechanics.course.pause;
            let entities = setup.mechanics.entities.iter().enumerate();
            entities.filter(|it| it.1.restarts).for_each(|it| self.place_at_start(setup, it.0));
        }
    }

    fn place_at_start(&mut self, setup: &Setup, entity: usize) {
        if !setup.mechanics.entities[entity].exact {
            self.groups[entity].bodies.clear();
            self.groups[entity].steady = 0;
            setup.mechanics.entities[entity]
                .starts
                .iter()
                .for_each(|it| self.add(setup, entity, *it));
        }
    }

    fn add(&mut self, setup: &Setup, entity: usize, mut start: Start) {
        let group = &mut self.groups[entity];
        self.next_id = self.next_id.checked_add(1).unwrap_or(FIRST_ID);
        let id = group.last_id.filter(|_| group.bodies.is_empty()).unwrap_or(self.next_id);
        if let Some(maze) = &setup.mazes[entity] {
            start.position = maze.nearest_way(start.position);
        }
        group.bodies.push(Body::new(id, start));
        (group.steady, group.last_id) = (0, Some(id));
    }

    /// Steps the decision lists, which see the other entities as they were a frame ago.
    fn run_lists(&mut self, setup: &Setup, action: Action) {
        let Some(mut lists) = self.lists.take() else { return };
        let others = self.objects_by(&setup.list_of).filter(|it| !setup.runs[it.kind]);
        lists.advance(action, &setup.runs, others);
        self.lists = Some(lists);
        self.copy_lists(setup);
    }

    fn copy_lists(&mut self, setup: &Setup) {
        let Some(lists) = &self.lists else { return };
        for (entity, group) in self.groups.iter_mut().enumerate() {
            if setup.mechanics.entities[entity].exact {
                let own = lists
                    .scene()
                    .objects
                    .iter()
                    .filter(|it| Some(it.kind) == setup.list_of[entity]);
                group.follow(own);
            }
        }
    }

    fn objects_by<'a>(&'a self, kinds: &'a [Option<usize>]) -> impl Iterator<Item = Object> + 'a {
        let entities = self.setup.mechanics.entities.iter().zip(&self.groups).zip(kinds);
        entities.flat_map(|((entity, group), kind)| {
            group.bodies.iter().filter_map(move |body| {
                let (position, bounds) = (body.position(), body.bounds(entity));
                Some(Object {
                    id: body.id,
                    kind: (*kind)?,
                    position,
                    bounds,
                    symbol: body.symbol,
                    sighted: true,
                })
            })
        })
    }

    /// The objects of the latest frame, entity by entity, with the tracker's kinds.
    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.objects_by(&self.setup.kind_of)
    }

    /// The latest frame, as the tracker would report it.
    pub fn scene(&self) -> Scene {
        let mut objects = Vec::from_iter(self.objects());
        objects.sort_by_key(|object| object.id);
        Scene { action: self.action, objects }
    }

    /// The pieces and numbers of the latest frame.
    pub fn status(&self) -> Status {
        let course = &self.setup.mechanics.course;
        let has_opponent =
            self.setup.layout.counters.iter().any(|it| it.meaning == Meaning::Opponent);

        Status {
            pieces: self.pieces.clone(),
            score: Some(self.scores[0] - if has_opponent { 0 } else { self.scores[1] }),
            opponent: has_opponent.then_some(self.scores[1]),
            lives: course
                .lives
                .map(|lives| (lives - course.unshown_lives - self.lives_lost).max(0).into()),
            started: self.frame == 0,
            life_lost: self.outcome.life_lost,
            last_life: course.lives == Some(self.lives_lost + 1),
            over: self.outcome.over,
            ..Default::default()
        }
    }

    /// The lives that are left, with the one in play. 0 in a game that has none.
    pub fn lives(&self) -> u32 {
        let given = self.setup.mechanics.course.lives;
        given.map_or(0, |given| (given - self.lives_lost).max(0) as u32)
    }

    /// The stick that turns a dial toward a pixel, where some object has a dial.
    pub fn steer(&self, pointer: [i16; 2]) -> Option<Buttons> {
        self.lists.as_ref()?.steer(pointer)
    }

    pub(crate) fn setup(&self) -> &Arc<Setup> {
        &self.setup
    }

    /// The axis of the stick that turns a dial, where some object has one.
    pub(crate) fn dial_stick(&self) -> Option<usize> {
        self.steer([i16::MAX; 2]).map(|turn| usize::from(turn.direction()[0] == 0))
    }

    /// Moves every object in flight by some pixels, as an error of the model might.
    pub(crate) fn jolt(&mut self, by: Pair) {
        let entities = self.setup.mechanics.entities.iter().zip(&mut self.groups);
        for (_, group) in
            entities.filter(|it| it.0.motion == crate::mechanics::model::Motion::Straight)
        {
            for body in group.bodies.iter_mut() {
                let moves = |axis: usize| i32::from(body.velocity[axis] != 0);
                body.place = AXES.map(|axis| body.place[axis] + by[axis] * moves(axis) * FINE);
            }
        }
    }
}

impl Group {
    /// Takes its bodies' places from some objects, and keeps what else it knows of them.
    fn follow<'a>(&mut self, objects: impl Iterator<Item = &'a Object>) {
        let mut count = 0;
        for object in objects {
            let start =
                Start { position: object.position, velocity: [0; 2], symbol: object.symbol as i32 };
            let new = Body::new(object.id, start);
            match self.bodies.iter().skip(count).position(|body| body.id == object.id) {
                Some(at) => self.bodies.swap(count, count + at),
                None => self.bodies.insert(count, new),
            }
            let body = &mut self.bodies[count];
            body.velocity = AXES.map(|axis| new.place[axis] - body.place[axis]);
            (body.place, body.symbol) = (new.place, new.symbol);
            count += 1;
        }
        self.bodies.truncate(count);
    }
}

/// One outcome, by its weight.
fn draw<'a, T>(odds: &'a Odds<T>, random: &mut ChaCha8Rng) -> &'a T {
    let total: i64 = odds.iter().map(|it| i64::from(it.0)).sum();
    let mut left = if odds.len() > 1 { random.random_range(0..total) } else { 0 };
    let passes = |it: &&(i32, T)| {
        left -= i64::from(it.0);
        left < 0
    };
    &odds.iter().find(passes).unwrap_or(&odds[0]).1
}
