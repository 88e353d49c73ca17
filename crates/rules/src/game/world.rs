//! All that changes in a game. A step reads the old state and makes plans, and then commits them.
//! The simulation, the watcher and the learner differ only in where the plans come from.

use std::sync::Arc;

use onlooker_scene::{Action, Buttons};

use super::body::{Body, NEVER, Plan};
use super::setup::Setup;
use super::view::{Other, View};
use crate::dial::Dial;
use crate::language::{
    AXES, Aspect, Axis, FINE, Feature, LARGEST, MEMORY, MOST_OBJECTS, Relation, Term, Whom, swept,
};

/// Ids from here on are the game's own, which no tracker will have given out.
const FIRST_ID: u32 = 3 << 30;
/// The last object of a kind is taken to go on for this many frames, as one that blinks does.
const COASTING: i32 = 2;
/// An object that turns back within so many pixels of something has hit that.
const HIT: i32 = 2;

/// How chance is settled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Luck {
    Seed(u64),
    /// The likeliest happens.
    Likeliest,
    /// The same, but points and lost lives are only added up as expected.
    Expected,
}

/// The objects of one character.
#[derive(Debug, Clone)]
pub(crate) struct Crowd {
    pub bodies: Vec<Body>,
    /// The last that vanished. Rules of appearing are asked of it.
    pub absent: Body,
    /// When one last vanished, and when their number last changed.
    pub vanished: i32,
    pub counted: i32,
    /// Those that have come in a plan, at places that it cannot foresee. They only count.
    pub unplaced: usize,
}

impl Crowd {
    pub fn number(&self) -> usize {
        self.bodies.len() + self.unplaced
    }

    pub fn staying(&self) -> usize {
        self.bodies.iter().filter(|body| body.plan.is_visible).count() + self.unplaced
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Inputs {
    /// The latest first.
    pub buttons: [Buttons; MEMORY + 1],
    pub pointer: Option<i16>,
    /// When each axis of the stick changed, Fire went down, and Reset was held.
    pub pushed: [i32; 2],
    pub fired: i32,
    pub reset: i32,
}

impl Inputs {
    pub fn stick(&self, axis: Axis, ago: usize) -> i32 {
        self.buttons[ago].direction()[axis]
    }

    /// The stick that reaches a dial in this frame, and in the one before.
    pub fn turning(&self, dial: &Dial) -> [i32; 2] {
        dial.sticks(|ago| self.stick(dial.stick, ago))
    }
}

/// A new object, in the making.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Birth {
    pub character: usize,
    /// The tracker's, for a real one.
    pub id: Option<u32>,
    pub plan: Plan,
}

#[derive(Debug, Clone)]
pub(crate) struct World {
    /// For each character.
    pub crowds: Vec<Crowd>,
    pub pieces: Arc<[bool]>,
    pub inputs: Inputs,
    /// The frames in which it has not stood still, and when the present life began.
    pub clock: i32,
    pub revived: i32,
    /// The player's and the opponent's.
    pub scores: [i64; 2],
    pub lives_lost: i32,
    pub luck: Luck,
    /// Counts the occasions for chance, so that no two draw alike.
    pub draws: u64,
    /// What the coming step will add, and the pieces that it will remove.
    pub births: Vec<Birth>,
    pub broken: Vec<usize>,
    next_id: u32,
}

impl World {
    pub fn player(&self, setup: &Setup) -> Option<&Body> {
        let mut own = self.crowds.iter().zip(&setup.scripts).filter(|(_, script)| script.is_player);
        own.find_map(|(crowd, _)| crowd.bodies.first())
    }

    /// With no objects.
    pub fn empty(setup: &Setup, luck: Luck) -> Self {
        let crowd = |(known, script): (&crate::language::Character, &super::setup::Script)| {
            let position = known.starts.first().map_or([0; 2], |start| start.position);
            let mut absent = Body::unseen(position, known.symbol, script.keeps_history);
            // The first of a kind has no other whose way it could take.
            let sets_out = |axis: Axis| {
                known.running().any(|rule| {
                    rule.aspect == Aspect::Launch(axis)
                        && rule.likeliest().term == Some(Term::Mine(Feature::Direction(axis)))
                })
            };
            AXES.into_iter()
                .for_each(|axis| absent.motions[axis].direction = sets_out(axis).into());
            Crowd { bodies: Vec::new(), absent, vanished: NEVER, counted: 0, unplaced: 0 }
        };
        let missing = &setup.rules.course.missing;
        let is_there = |at: i32| missing.iter().all(|run| !(run[0]..=run[1]).contains(&at));
        let buttons = [Buttons::NONE; MEMORY + 1];
        Self {
            crowds: setup.rules.characters.iter().zip(&setup.scripts).map(crowd).collect(),
            pieces: (0..setup.grid.boxes.len() as i32).map(is_there).collect(),
            inputs: Inputs {
                buttons,
                pointer: None,
                pushed: [NEVER; 2],
                fired: NEVER,
                reset: NEVER,
            },
            clock: 0,
            revived: 0,
            scores: [0; 2],
            lives_lost: 0,
            luck,
            draws: 0,
            births: Vec::new(),
            broken: Vec::new(),
            next_id: FIRST_ID,
        }
    }

    pub fn view<'a>(&'a self, setup: &'a Setup, character: usize, at: usize) -> View<'a> {
        View::new(self, setup, character, &self.crowds[character].bodies[at])
    }

    /// The view from which a kind's new objects are decided, or the game's own events.
    pub fn absent_view<'a>(&'a self, setup: &'a Setup, character: usize) -> View<'a> {
        View::new(self, setup, character, &self.crowds[character].absent)
    }

    /// Takes the input that leads to the next frame. Every object then plans to go on as it is.
    pub fn press(&mut self, action: Action) {
        let (inputs, now) = (&mut self.inputs, action.buttons);
        let before = inputs.buttons[0];
        for axis in
            AXES.into_iter().filter(|&axis| before.direction()[axis] != now.direction()[axis])
        {
            inputs.pushed[axis] = self.clock;
        }
        if now.contains(Buttons::FIRE) && !before.contains(Buttons::FIRE) {
            inputs.fired = self.clock;
        }
        inputs.reset = if now.contains(Buttons::RESET) { self.clock } else { inputs.reset };
        inputs.buttons.copy_within(..MEMORY, 1);
        (inputs.buttons[0], inputs.pointer) = (now, action.pointer);
        self.draws += 1;
        self.births.clear();
        self.broken.clear();
        for body in self.crowds.iter_mut().flat_map(|crowd| &mut crowd.bodies) {
            body.plan = body.plain_plan();
        }
    }

    /// Puts the place from which a kind's next object comes where another object is.
    pub fn nest(&mut self, character: usize, [parent, at]: [usize; 2]) {
        let &Body { place, position, .. } = &self.crowds[parent].bodies[at];
        let absent = &mut self.crowds[character].absent;
        (absent.place, absent.position, absent.velocity) = (place, position, [0; 2]);
        absent.plan = absent.plain_plan();
    }

    /// Plans that a kind's objects give way to those that it starts with.
    pub fn restart(&mut self, setup: &Setup, character: usize) {
        self.crowds[character].bodies.iter_mut().for_each(|body| body.plan.is_visible = false);
        self.births.retain(|birth| birth.character != character);
        self.births.extend(setup.rules.characters[character].starts.iter().map(|start| Birth {
            character,
            id: None,
            plan: Plan {
                is_under_way: true,
                ..Plan::new(start.position, start.velocity, start.symbol)
            },
        }));
    }

    /// Begins a new life, with the kinds that start again.
    pub fn revive(&mut self, setup: &Setup) {
        let all = setup.rules.characters.iter().enumerate();
        all.filter(|(_, known)| known.restarts).for_each(|(at, _)| self.restart(setup, at));
        self.commit(setup);
        self.revived = self.clock;
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.crowds.iter().flat_map(|crowd| &crowd.bodies)
    }

    /// Carries out the plans.
    pub fn commit(&mut self, setup: &Setup) {
        self.count_hits(setup);
        self.clock = self.clock.saturating_add(1).min(i32::MAX / 2);
        let now = self.clock;
        for (character, (crowd, known)) in
            self.crowds.iter_mut().zip(&setup.rules.characters).enumerate()
        {
            let is_blinking = setup.scripts[character].blinks
                && crowd.bodies.is_empty()
                && now - crowd.vanished <= COASTING;
            if let Some(at) =
                self.births.iter().position(|birth| is_blinking && birth.character == character)
            {
                let (Birth { id, plan, .. }, mut body) =
                    (self.births.remove(at), crowd.absent.clone());
                let velocity = AXES.map(|axis| {
                    (plan.position()[axis] - body.position[axis]).clamp(-LARGEST, LARGEST) * FINE
                });
                (body.id, body.is_visible, body.born) = (id.unwrap_or(body.id), true, now);
                (body.plan, body.trail, crowd.counted) = (Plan { velocity, ..plan }, None, now);
                crowd.bodies.push(body);
            } else if now - crowd.vanished <= COASTING + 1 && known.parent.is_none() {
                let absent = &mut crowd.absent;
                if now - crowd.vanished > COASTING {
                    absent.velocity = [0; 2];
                }
                absent.plan = absent.plain_plan();
                absent.go(now);
                absent.plan = absent.plain_plan();
            }
            let mut has_lost = false;
            for body in &mut crowd.bodies {
                if !body.plan.is_visible {
                    (body.is_visible, has_lost) = (false, true);
                    body.plan = body.plain_plan();
                }
                body.go(now);
            }
            if has_lost {
                let gone = crowd.bodies.extract_if(.., |body| !body.is_visible).last();
                crowd.absent = gone.unwrap_or_else(|| crowd.absent.clone());
                (crowd.absent.plan, crowd.vanished, crowd.counted) =
                    (crowd.absent.plain_plan(), now, now);
            }
        }
        for at in 0..self.births.len() {
            self.bear(setup, self.births[at]);
        }
        self.births.clear();
        for piece in self.broken.drain(..) {
            Arc::make_mut(&mut self.pieces)[piece] = false;
        }
        self.read_dials(setup);
    }

    fn bear(&mut self, setup: &Setup, Birth { character, id, plan }: Birth) {
        let crowd = &mut self.crowds[character];
        if crowd.bodies.len() == MOST_OBJECTS {
            return;
        }
        // A lone object comes back as the one that it was, as it does in the tracker.
        let mut body = match crowd.bodies.is_empty() {
            true => crowd.absent.clone(),
            false => Body::unseen([0; 2], 0, setup.scripts[character].keeps_history),
        };
        self.next_id = self.next_id.checked_add(1).unwrap_or(FIRST_ID);
        let old = Some(body.id).filter(|id| *id != 0);
        body.appear(id.or(old).unwrap_or(self.next_id), plan, self.clock);
        crowd.bodies.push(body);
        crowd.counted = self.clock;
    }

    fn read_dials(&mut self, setup: &Setup) {
        for (crowd, known) in self.crowds.iter_mut().zip(&setup.rules.characters) {
            let Some(dial) = &known.dial else { continue };
            let sticks = self.inputs.turning(dial);
            crowd.absent.reading = crowd.absent.reading.map(|old| dial.turned(old, sticks));
            for body in &mut crowd.bodies {
                let position = body.position[dial.axis];
                let corrected = body.reading.map(|old| dial.corrected(old, sticks, position));
                body.reading = corrected.or(Some(dial.at_rest(position)));
            }
        }
    }

    /// Notes what each object that turns back has met.
    fn count_hits(&mut self, setup: &Setup) {
        for character in (0..self.crowds.len()).filter(|at| setup.scripts[*at].counts_hits) {
            for at in 0..self.crowds[character].bodies.len() {
                let view = self.view(setup, character, at);
                let turns = AXES.map(|axis| {
                    view.plan.velocity[axis].signum() * view.body.motions[axis].direction < 0
                });
                if turns == [false; 2] {
                    continue;
                }
                let is_near = |whom| view.value(Term::Between(whom, Relation::Approach)) <= HIT;
                let is_piece =
                    matches!(view.nearest(Whom::Piece), Other::Piece(_)) && is_near(Whom::Piece);
                let mut others =
                    self.crowds.iter().enumerate().filter(|(other, _)| *other != character);
                let is_hit = others.any(|(other, crowd)| {
                    let size = setup.rules.characters[other].size;
                    let meets =
                        |body: &Body| swept(view.area(), view.body.course(), [body.position, size]);
                    crowd.bodies.iter().any(|body| meets(body) <= HIT)
                });
                let body = &mut self.crowds[character].bodies[at];
                body.hits += i32::from(is_hit);
                for axis in AXES.into_iter().filter(|axis| turns[*axis]) {
                    body.motions[axis].is_off_piece = is_piece;
                }
            }
        }
    }
}
