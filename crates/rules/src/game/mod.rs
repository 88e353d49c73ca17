//! The interpreter: rules run as a game.

mod body;
mod decide;
mod history;
mod plan;
mod predict;
mod setup;
mod terrain;
mod view;
mod watch;
mod world;

use std::sync::Arc;

pub(crate) use body::{Body, Plan};
pub(crate) use decide::TOUCH_DOUBT;
use onlooker_scene::{Action, Buttons, Kind, Layout, Object, Rect, Scene, Status};
pub(crate) use plan::Stakes;
pub use predict::{Ahead, Predictor};
pub(crate) use setup::{Clause, Setup};
pub(crate) use terrain::{PieceGrid, Walls, padded};
pub(crate) use view::{FAR, Other, View};
pub use watch::Watcher;
pub(crate) use watch::{LONGEST_MOVE, could_reach};
pub(crate) use world::{Birth, Luck, World};

use crate::language::{FINE, Rules};
use crate::play::scramble;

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
    pub(crate) setup: Arc<Setup>,
    pub(crate) world: World,
    frame: i32,
    /// The frames for which it will stand still, and whether a new life then begins.
    pause: i32,
    is_dying: bool,
    action: Action,
    outcome: Outcome,
}

impl Game {
    /// A new game. `kinds` and `layout` are those of the tracker that the rules were learned through.
    pub fn new(rules: &Rules, kinds: &[Kind], layout: &Layout, seed: u64) -> Self {
        Self::start(Setup::new(rules, kinds, layout, false).into(), Luck::Seed(scramble(seed)))
    }

    fn start(setup: Arc<Setup>, luck: Luck) -> Self {
        let mut world = World::empty(&setup, luck);
        (0..world.crowds.len()).for_each(|character| world.restart(&setup, character));
        world.commit(&setup);
        Self { pause: setup.rules.course.wait, ..Self::of(setup, world) }
    }

    fn of(setup: Arc<Setup>, world: World) -> Self {
        let (action, outcome) = Default::default();
        Self { setup, world, frame: 0, pause: 0, is_dying: false, action, outcome }
    }

    /// Starts a new game. Chance goes on from where it was.
    pub fn reset(&mut self) {
        let luck = match self.world.luck {
            Luck::Seed(seed) => Luck::Seed(scramble(seed ^ self.world.draws)),
            luck => luck,
        };
        *self = Self::start(self.setup.clone(), luck);
    }

    /// Sets all chance from here on.
    pub fn reseed(&mut self, seed: u64) {
        (self.world.luck, self.world.draws) = (Luck::Seed(scramble(seed)), 0);
    }

    /// Makes the frame that an input leads to.
    pub fn step(&mut self, action: Action) -> Outcome {
        if self.outcome.over {
            return Outcome { over: true, ..Outcome::default() };
        }
        (self.action, self.outcome) = (action, Outcome::default());
        self.frame = self.frame.saturating_add(1);
        match self.pause {
            0 => self.advance(),
            _ => self.pause -= 1,
        }
        if self.pause == 0 && std::mem::take(&mut self.is_dying) {
            self.world.revive(&self.setup);
        }
        let (course, world) = (&self.setup.rules.course, &self.world);
        let highest = world.scores[0].max(world.scores[1]);
        self.outcome.over = course.lives.is_some_and(|lives| world.lives_lost >= lives)
            || course.points.is_some_and(|points| highest >= points.into())
            || course.frames.is_some_and(|frames| self.frame >= frames);
        self.outcome
    }

    fn advance(&mut self) {
        let (setup, world) = (&*self.setup, &mut self.world);
        let Stakes { points, death } = world.step(setup, self.action);
        let points = points.map(|points| points as i64);
        world.scores = [0, 1].map(|side| world.scores[side] + points[side]);
        (self.outcome.points, self.outcome.life_lost) = (points[0] - points[1], death >= 1.0);
        if self.outcome.life_lost {
            world.lives_lost = world.lives_lost.saturating_add(1);
            (self.pause, self.is_dying) = (setup.rules.course.pause, true);
        }
    }

    /// The objects of the latest frame, with the tracker's kinds.
    pub fn objects(&self) -> impl Iterator<Item = Object> {
        let characters = self.setup.rules.characters.iter().zip(&self.setup.scripts);
        characters.zip(&self.world.crowds).flat_map(|((known, script), crowd)| {
            let shown = crowd.bodies.iter().filter(|body| !known.hides_at(body.position));
            shown.filter_map(move |&Body { id, drawn: position, symbol, .. }| {
                let bounds = Rect::new(position[0], position[1], known.size[0], known.size[1]);
                Some(Object {
                    id,
                    kind: script.kind?,
                    position,
                    bounds,
                    symbol: symbol as u32,
                    sighted: true,
                })
            })
        })
    }

    /// The latest frame, as the tracker would report it.
    pub fn scene(&self) -> Scene {
        let mut objects = Vec::from_iter(self.objects());
        objects.sort_by_key(|object| object.id);
        Scene { action: self.action, objects }
    }

    /// The pieces and numbers of the latest frame.
    pub fn status(&self) -> Status {
        let (course, World { scores, lives_lost, .. }) = (&self.setup.rules.course, &self.world);
        Status {
            pieces: self.world.pieces.clone(),
            score: Some(scores[0] - if self.setup.has_opponent { 0 } else { scores[1] }),
            opponent: self.setup.has_opponent.then_some(scores[1]),
            lives: course
                .lives
                .map(|lives| (lives - course.unshown_lives - lives_lost).max(0).into()),
            started: self.frame == 0,
            life_lost: self.outcome.life_lost,
            last_life: course.lives == Some(lives_lost + 1),
            over: self.outcome.over,
            ..Default::default()
        }
    }

    /// The lives that are left, with the one in play. 0 in a game that has none.
    pub fn lives(&self) -> u32 {
        self.setup
            .rules
            .course
            .lives
            .map_or(0, |given| (given - self.world.lives_lost).max(0) as u32)
    }

    /// The stick that turns a dial toward a pixel, where some object has a dial.
    pub fn steer(&self, pointer: [i16; 2]) -> Option<Buttons> {
        let mut characters = self.setup.rules.characters.iter().zip(&self.world.crowds);
        let (known, crowd, dial) =
            characters.find_map(|(known, crowd)| Some((known, crowd, known.dial?)))?;
        let reading = crowd.bodies.first().unwrap_or(&crowd.absent).reading?;
        let waiting: i32 =
            (0..dial.lag / dial.skip).map(|ago| self.world.inputs.stick(dial.stick, ago)).sum();
        let wanted = i32::from(pointer[dial.axis]) - known.size[dial.axis] / 2;
        let miss = wanted * FINE - reading.setting - waiting * dial.gain;
        let ways = [[Buttons::LEFT, Buttons::RIGHT], [Buttons::UP, Buttons::DOWN]][dial.stick];
        let turn = ways[usize::from((miss > 0) == (dial.gain > 0))];
        Some(if 3 * miss.abs() > 2 * dial.gain.abs() * dial.skip as i32 {
            turn
        } else {
            Buttons::NONE
        })
    }
}
