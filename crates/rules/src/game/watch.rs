//! State estimation: keeps a game in step with a real one, by predicting each frame and then
//! correcting it. What no frame shows, such as velocities and timers, comes from both.

use std::sync::Arc;

use onlooker_scene::{Action, Object, Scene, Status};

use super::plan::MARGIN;
use super::{Birth, Body, Game, Luck, Plan, Setup, Stakes, World};
use crate::language::{AXES, Aspect, Axis, Character, FINE, Pair, middle, pixel};
use crate::rounding::Filter;
use crate::velocity::Glide;

/// A longer move is a jump, which says nothing of a velocity.
pub(crate) const LONGEST_MOVE: i32 = 40;
/// What shows so near to where a hidden object could be is that object.
const REACH: i32 = 5;
/// A real game is taken to stand still after so many such frames.
const STALL: i32 = 2;

/// What is kept of a real object's path.
#[derive(Debug, Clone, Default)]
pub(crate) struct Trail {
    glides: [Glide; 2],
    filters: [Option<Filter>; 2],
    /// The frames since it was seen, and where that was.
    unseen: i32,
    last_seen: Pair,
    /// Whether the tracker holds it where it was.
    is_held: bool,
    /// Whether it was out of sight for just the frame before that, as what flickers is.
    has_blinked: bool,
}

impl Trail {
    /// Whether it is likely to be out of sight in the next frame.
    pub fn will_blink(&self) -> bool {
        self.has_blinked && self.unseen == 0
    }
}

/// Whether an object that was last seen so many frames ago could have got to a place.
pub(crate) fn could_reach(from: Pair, velocity: Pair, frames: i32, to: Pair) -> bool {
    AXES.into_iter().all(|axis| {
        (to[axis] - from[axis]).abs() <= REACH + velocity[axis].abs() / 8 * frames / (FINE / 10)
    })
}

/// A game that follows a real one.
#[derive(Debug, Clone)]
pub struct Watcher {
    pub(crate) setup: Arc<Setup>,
    pub(crate) world: World,
    action: Action,
    pub(super) frame: i32,
    /// The frames since anything moved where its rules said so, and those in which they did say so.
    stall: [i32; 2],
    /// The objects whose rules last said so.
    due: Vec<u32>,
}

impl Game {
    /// The same game, before the first frame of a real one.
    pub fn watcher(&self) -> Watcher {
        let world = World::empty(&self.setup, Luck::Likeliest);
        Watcher {
            setup: self.setup.clone(),
            world,
            action: Action::default(),
            frame: 0,
            stall: [0; 2],
            due: Vec::new(),
        }
    }
}

impl Watcher {
    /// Takes in a real frame.
    pub fn watch(&mut self, scene: &Scene, status: &Status) {
        self.expect(scene.action, status);
        self.see(scene, status);
    }

    /// Plans the frame that an input leads to. Of its status only the start of a game is read.
    pub(crate) fn expect(&mut self, action: Action, status: &Status) -> Stakes {
        if status.started {
            (self.world, self.frame) = (World::empty(&self.setup, Luck::Likeliest), 0);
        }
        (self.action, self.frame) = (action, self.frame.saturating_add(1));
        self.world.press(action);
        self.world.plan(&self.setup)
    }

    /// Corrects the plans by the frame that they were for, and carries them out.
    pub(crate) fn see(&mut self, scene: &Scene, status: &Status) {
        let (setup, world) = (&*self.setup, &mut self.world);
        world.births.clear();
        let due = world.bodies().filter(|body| body.plan.position() != body.position);
        self.due.clear();
        self.due.extend(due.map(|body| body.id));
        let owner = |object: &Object| owner(world, setup, object).map(|owner| (owner, *object));
        let mut shown = Vec::from_iter(scene.objects.iter().filter_map(owner));
        shown.retain(|(owner, object)| !setup.rules.characters[*owner].is_wreck(object.symbol));
        for (character, known) in setup.rules.characters.iter().enumerate() {
            let bodies = &mut world.crowds[character].bodies;
            let mut lost = Vec::from_iter(0..bodies.len());
            // By id first, and then by place.
            for is_by_id in [true, false] {
                lost.retain(|&at| {
                    let is_it = |(owner, object): &(usize, Object)| {
                        *owner == character && bodies[at].may_be(object, known, is_by_id)
                    };
                    let found = shown.iter().position(is_it).map(|found| shown.remove(found).1);
                    found.inspect(|object| bodies[at].sight(object, known)).is_none()
                });
            }
            lost.into_iter().for_each(|at| bodies[at].miss(known));
        }
        shown.into_iter().for_each(|(character, object)| world.welcome(setup, character, &object));
        world.follow(setup, status);
        world.commit(setup);
        let mut moved =
            world.bodies().filter(|body| body.motions.iter().any(|it| it.moves[0] != 0));
        self.stall = match moved.any(|body| self.due.contains(&body.id)) {
            true => [0; 2],
            false => [self.stall[0] + 1, self.stall[1] + i32::from(!self.due.is_empty())],
        };
    }

    /// The game as it stands, which runs on by itself. It shows the real game's numbers, and sits
    /// out the rest of a pause that the real one is in.
    pub fn fork(&self, status: &Status, seed: u64) -> Game {
        let mut game = Game::of(self.setup.clone(), self.bare(Luck::Likeliest));
        let course = &self.setup.rules.course;
        if let Some((lives, shown)) = course.lives.zip(status.lives) {
            let lost = lives - course.unshown_lives - shown.clamp(0, 99) as i32;
            game.world.lives_lost = lost.clamp(0, lives - 1);
        }
        (game.frame, game.action) = (self.frame, self.action);
        game.pause = self.pause();
        game.is_dying = game.pause > 0 && course.wait <= self.frame;
        game.reseed(seed);
        game
    }

    /// The frames that are left of a pause which the real game is in.
    pub(super) fn pause(&self) -> i32 {
        let ([still, denied], course) = (self.stall, &self.setup.rules.course);
        let [wait, scene] = [course.wait - self.frame, self.world.revived - self.world.clock];
        let untold = (course.pause - still) * i32::from(denied >= STALL);
        [wait, scene, untold].into_iter().find(|left| *left > 0 && still >= STALL).unwrap_or(0)
    }

    /// Its world with no trails, which makes copies cheap.
    pub(crate) fn bare(&self, luck: Luck) -> World {
        let mut world = self.world.clone();
        for crowd in &mut world.crowds {
            crowd.bodies.iter_mut().chain([&mut crowd.absent]).for_each(|body| body.trail = None);
        }
        world.luck = luck;
        world
    }
}

/// The character of a real object. Of several that share its kind, its way or its parent tells.
fn owner(world: &World, setup: &Setup, object: &Object) -> Option<usize> {
    let own = (0..setup.scripts.len()).filter(|at| setup.scripts[*at].kind == Some(object.kind));
    if own.clone().nth(1).is_none() {
        return own.clone().next();
    }
    let mut bodies =
        own.clone().flat_map(|at| world.crowds[at].bodies.iter().map(move |body| (at, body)));
    let before = bodies.find(|(_, body)| body.id == object.id);
    own.min_by_key(|&at| {
        let known = &setup.rules.characters[at];
        let Some((was, body)) = before else {
            let parents =
                known.parent.iter().flat_map(|parent| &world.crowds[parent.character].bodies);
            let apart = |body: &Body| {
                AXES.map(|a| (body.position[a] - object.position[a]).abs()).iter().sum()
            };
            return parents.map(apart).min().unwrap_or(LONGEST_MOVE);
        };
        let way = known
            .heading
            .map(|way| (object.position[way.axis] - body.drawn[way.axis]) * way.sign());
        -2 * way.unwrap_or(0).signum() - i32::from(at == was)
    })
}

impl World {
    fn welcome(&mut self, setup: &Setup, character: usize, object: &Object) {
        let known = &setup.rules.characters[character];
        if let Some(parent) = known.parent {
            let bodies = &self.crowds[parent.character].bodies;
            let apart = |at: &usize| -> i32 {
                AXES.map(|axis| (bodies[*at].position[axis] - object.position[axis]).abs())
                    .iter()
                    .sum()
            };
            if let Some(at) = (0..bodies.len()).min_by_key(apart) {
                self.nest(character, [parent.character, at]);
            }
        }
        let mut view = self.absent_view(setup, character);
        view.plan.place = object.position.map(middle);
        let plan =
            Plan::new(object.position, view.launch(), object.symbol.min(i32::MAX as u32) as i32);
        self.births.push(Birth { character, id: Some(object.id), plan });
    }

    /// Takes the real game's numbers and pieces. A piece that the rules have removed stays so while
    /// an object covers it, since the tracker cannot tell until then.
    fn follow(&mut self, setup: &Setup, status: &Status) {
        self.scores = [status.score, status.opponent].map(Option::unwrap_or_default);
        if status.life_lost {
            let course = &setup.rules.course;
            self.lives_lost += 1;
            self.revived = self.clock + 1 + (course.pause - course.life_delay).max(0);
        }
        if status.pieces.len() != self.pieces.len() || self.pieces == status.pieces {
            return;
        }
        let mut pieces = status.pieces.clone();
        for (known, crowd) in setup.rules.characters.iter().zip(&self.crowds) {
            for body in crowd
                .bodies
                .iter()
                .filter(|_| known.decides(Aspect::Remove(crate::language::Whom::Piece)))
            {
                let area = [body.position, known.size];
                let is_covered = |piece: &usize| {
                    !self.pieces[*piece]
                        && crate::language::swept(area, [0; 2], setup.grid.boxes[*piece]) < 0
                };
                for piece in setup.grid.near(area, 0, &status.pieces).filter(is_covered) {
                    Arc::make_mut(&mut pieces)[piece] = false;
                }
            }
        }
        self.pieces = pieces;
    }
}

impl Body {
    fn may_be(&self, object: &Object, known: &Character, is_by_id: bool) -> bool {
        let (unseen, from) = match &self.trail {
            Some(trail) => (trail.unseen, trail.last_seen),
            None => (0, self.drawn),
        };
        let is_near = || could_reach(from, self.velocity, unseen + 1, object.position);
        match is_by_id {
            true => {
                object.id == self.id
                    && (unseen == 0 || !object.sighted || known.is_confined || is_near())
            }
            false => known.hides > 0 && is_near(),
        }
    }

    fn take_trail(&mut self) -> Box<Trail> {
        let new = || Trail { last_seen: self.drawn, ..Trail::default() }.into();
        self.trail.take().unwrap_or_else(new)
    }

    fn miss(&mut self, known: &Character) {
        let mut trail = self.take_trail();
        trail.unseen += 1;
        self.plan.is_visible &=
            trail.unseen <= known.hides && known.ranges_over(self.plan.position(), MARGIN);
        self.trail = Some(trail);
    }

    fn sight(&mut self, object: &Object, known: &Character) {
        (self.id, self.plan.is_visible) = (object.id, true);
        if !object.sighted && known.hides > 0 {
            self.miss(known);
            self.plan.is_visible = true;
            self.trail.iter_mut().for_each(|trail| trail.is_held = true);
            return;
        }
        let mut trail = self.take_trail();
        for axis in AXES {
            self.sight_along(axis, object.position[axis], known, &mut trail);
        }
        trail.has_blinked = std::mem::take(&mut trail.is_held) && trail.unseen == 1;
        (trail.unseen, trail.last_seen) = (0, object.position);
        (self.plan.symbol, self.trail) = (object.symbol.min(i32::MAX as u32) as i32, Some(trail));
    }

    fn sight_along(&mut self, axis: Axis, seen: i32, known: &Character, trail: &mut Trail) {
        let (plan, frames) = (&mut self.plan, trail.unseen + 1);
        let (by, rounds) = (seen - trail.last_seen[axis], std::mem::take(&mut plan.rounds[axis]));
        let (mut exact, filter) = (seen, trail.filters[axis].take());
        if by.abs() > LONGEST_MOVE * frames {
            trail.glides[axis] = Glide::default();
            plan.velocity[axis] = self.velocity[axis];
        } else if let Some(speeds) = &known.speeds[axis] {
            let expected = [self.velocity[axis], plan.velocity[axis]];
            let misses = [self.place[axis] + expected[0], plan.place[axis]]
                .map(|at| (at - middle(seen)).abs());
            let path = [trail.last_seen[axis], seen];
            plan.velocity[axis] = trail.glides[axis].see(path, frames, expected, misses, speeds);
        } else if known.decides(Aspect::Rounding(axis)) && frames == 1 {
            let from = self.position[axis];
            let mut filter = filter.unwrap_or(Filter::certain(from, self.velocity[axis] / FINE));
            let by;
            (exact, by) = filter.see(seen, pixel(plan.place[axis]) - from, rounds);
            (plan.velocity[axis], plan.rounds[axis]) = (by * FINE, exact != seen);
            trail.filters[axis] = Some(filter);
        } else if frames == 1 {
            plan.velocity[axis] = by * FINE;
        } else if pixel(plan.place[axis]) != seen {
            plan.velocity[axis] = (2 * by + by.signum() * frames) / (2 * frames) * FINE;
        }
        // The remainder is kept as far as the pixel allows, and so closes in on the true one.
        let inside = plan.place[axis].clamp(middle(exact) - FINE / 2, middle(exact) + FINE / 2 - 1);
        plan.place[axis] = if known.speeds[axis].is_some() { inside } else { middle(exact) };
    }
}
