//! State estimation: keeps a game in step with a real one, by predicting each frame and then
//! correcting it. What no frame shows, such as velocities and counts of hits, comes from both.

use onlooker_scene::{Object, Scene, Status};

use super::{Body, Game, Outcome, Setup};
use crate::mechanics::model::{
    AXES, Effect, Entity, FINE, Motion, Pair, Side, Start, apart, minus,
};
use crate::mechanics::velocity::Flight;

/// How many of an object's places are kept.
const TRAIL: usize = 96;
/// An object that is unseen for this many frames is taken to go on, as one that flickers does.
const COASTING: i32 = 3;
/// After this many, one with its id is a new object.
const FORGOTTEN: i32 = 30;
/// A longer step is a jump, which starts a new object.
const JUMP: i32 = 14;
/// A flight of fewer frames says less than the rule that began it.
const TRUSTED: usize = 6;

/// Where a real object has been.
#[derive(Debug, Clone)]
pub(super) struct Trail {
    entity: Option<usize>,
    path: Vec<Pair>,
    unseen: i32,
    /// As it was last estimated.
    body: Body,
}

impl Game {
    /// Takes a real frame in place of a simulated one.
    pub fn watch(&mut self, scene: &Scene, status: &Status) {
        let setup = &*self.setup.clone();
        if status.started {
            self.reset();
            self.groups.iter_mut().for_each(|group| group.bodies.clear());
        }
        if let Some(lists) = &mut self.lists {
            lists.watch_some(scene, &setup.kinds, &setup.runs);
        }
        self.copy_lists(setup);
        (self.pause, self.outcome) = (0, Outcome::default());
        let steadiness = Vec::from_iter(self.groups.iter().map(|it| (it.bodies.len(), it.steady)));
        self.advance(setup, scene.action);
        for body in self.groups.iter().flat_map(|group| &group.bodies) {
            let trail = self.trails.iter_mut().find(|trail| trail.body.id == body.id);
            trail.into_iter().for_each(|trail| trail.body = *body);
        }
        self.trails.iter_mut().for_each(|trail| trail.unseen += 1);
        self.trails.retain(|trail| trail.unseen <= FORGOTTEN);
        scene.objects.iter().for_each(|object| self.extend_trail(setup, object));
        for (at, (group, (count, steady))) in self.groups.iter_mut().zip(steadiness).enumerate() {
            if !setup.mechanics.entities[at].exact {
                let own =
                    self.trails.iter().filter(|it| it.entity == Some(at) && it.unseen <= COASTING);
                group.bodies = own.map(|trail| trail.body).collect();
                group.steady =
                    if group.bodies.len() == count { steady.saturating_add(1) } else { 0 };
                group.last_id = group.bodies.last().map(|body| body.id).or(group.last_id);
            }
        }
        if status.pieces.len() == self.pieces.len() {
            self.pieces = status.pieces.clone();
        }
        // The real game says when it ends, so these start afresh.
        (self.scores, self.lives_lost, self.frame) = ([0; 2], 0, 0);
        (self.pause, self.outcome) = (0, Outcome::default());
    }

    /// A copy that shows the real game's numbers at its `frame`, and runs on from there by itself.
    pub fn fork(&self, status: &Status, frame: usize) -> Self {
        let mut fork =
            Self { frame: frame.try_into().unwrap_or(i32::MAX), ..self.without_trails() };
        fork.scores = [status.score, status.opponent].map(Option::unwrap_or_default);
        let course = &self.setup.mechanics.course;
        if let Some((lives, shown)) = course.lives.zip(status.lives) {
            fork.lives_lost =
                (lives - course.unshown_lives - shown.clamp(0, 99) as i32).clamp(0, lives - 1);
        }
        fork
    }

    pub(crate) fn without_trails(&self) -> Self {
        Self {
            setup: self.setup.clone(),
            groups: self.groups.clone(),
            lists: self.lists.clone(),
            pieces: self.pieces.clone(),
            random: self.random.clone(),
            trails: Vec::new(),
            ..*self
        }
    }

    fn extend_trail(&mut self, setup: &Setup, object: &Object) {
        let entities = &setup.mechanics.entities;
        let mut own = (0..entities.len())
            .filter(|at| setup.kind_of[*at] == Some(object.kind) && !entities[*at].exact);
        if own.clone().next().is_none() {
            return;
        }
        let start =
            Start { position: object.position, velocity: [0; 2], symbol: object.symbol as i32 };
        let new = || Trail {
            entity: None,
            path: Vec::new(),
            unseen: 0,
            body: Body::new(object.id, start),
        };
        let at =
            self.trails.iter().position(|trail| trail.body.id == object.id).unwrap_or_else(|| {
                self.trails.push(new());
                self.trails.len() - 1
            });
        let trail = &mut self.trails[at];
        if let Some(&last) = trail.path.last() {
            let pace = trail.body.velocity.map(i32::abs).into_iter().max().unwrap_or(0);
            if apart(last, object.position) > JUMP + pace * (trail.unseen - 1) / FINE {
                *trail = new();
            } else if trail.unseen > 1 {
                trail.path.clear();
            }
        }
        trail.path.drain(..trail.path.len().saturating_sub(TRAIL));
        trail.path.push(object.position);
        (trail.unseen, trail.body.symbol) = (0, object.symbol);
        let way = Side::of(minus(object.position, trail.path[trail.path.len().saturating_sub(5)]));
        let goes_that_way = |at: &usize| entities[*at].heading.is_none_or(|it| Some(it) == way);
        trail.entity = own.find(goes_that_way).or(trail.entity);
        if let Some(entity) = trail.entity {
            trail.correct(&entities[entity]);
        }
    }
}

impl Trail {
    fn correct(&mut self, entity: &Entity) {
        let (flight, body) = (Flight::ending(&self.path), &mut self.body);
        let position = self.path[self.path.len() - 1];
        let step = minus(position, self.path[self.path.len().saturating_sub(3)]);
        let is_contradicted = AXES.iter().any(|&axis| step[axis] * body.velocity[axis] < 0)
            || body.velocity == [0; 2]
            || apart(body.position(), position) > 2;
        match entity.motion {
            Motion::Straight if flight.frames >= TRUSTED || is_contradicted => {
                let speed = flight.velocity.map(i32::abs);
                let nearest = speeds(entity).min_by_key(|known| apart(*known, speed));
                body.velocity = match nearest.filter(|it| apart(*it, speed) <= 2 * flight.error()) {
                    Some(known) => AXES.map(|axis| known[axis] * flight.velocity[axis].signum()),
                    None => flight.velocity,
                };
            }
            Motion::Marches(_) => {
                // A slow march shows its way only by its latest step.
                let way = Side::of(entity.starts.first().map_or([0; 2], |start| start.velocity));
                let axis = way.map_or(0, |way| way.axis);
                let earlier = self.path.iter().rev().find(|it| it[axis] != position[axis]);
                let sign = earlier
                    .map_or(way.map_or(0, Side::sign), |it| (position[axis] - it[axis]).signum());
                body.velocity = AXES.map(|it| if it == axis { sign } else { 0 });
            }
            Motion::Roams { speed, .. } if is_contradicted => {
                body.velocity = Side::of(flight.velocity).map_or([0; 2], |way| way.velocity(speed));
            }
            _ => {}
        }
        // The remainder is kept as far as the pixel allows, and so closes in on the true one.
        body.place = AXES.map(|axis| {
            body.place[axis].clamp(position[axis] * FINE, (position[axis] + 1) * FINE - 1)
        });
        body.gone = false;
    }
}

/// Every speed that an entity's rules can give it.
fn speeds(entity: &Entity) -> impl Iterator<Item = Pair> {
    let effects = entity
        .rules
        .iter()
        .flat_map(|rule| rule.effects.iter().chain(rule.cases.iter().map(|it| &it.effect)));
    let given = effects.flat_map(|effect| {
        let (plain, ways): (&[_], &[_]) = match effect {
            Effect::Speed(odds) | Effect::Velocity(odds) => (odds, &[]),
            Effect::Appear { ways, .. } => (&[], ways),
            _ => (&[], &[]),
        };
        plain.iter().map(|it| it.1).chain(ways.iter().map(|it| it.1[1]))
    });
    given.chain(entity.starts.iter().map(|start| start.velocity)).map(|it| it.map(i32::abs))
}
