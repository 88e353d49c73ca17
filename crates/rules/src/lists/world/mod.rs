//! The game as an onlooker remembers it. It is fed one frame at a time, so nothing that rules
//! read from it can depend on a later one.

mod body;
mod motion;
mod truth;
mod view;

use std::sync::Arc;

pub(crate) use body::{Body, Plan};
pub(crate) use motion::LONG_AGO;
use motion::later;
use onlooker_scene::{Action, Buttons, Kind, Object, Scene, Scenery};
pub(crate) use truth::Truth;
pub(crate) use view::View;

use super::rule::{Aspect, Character, narrow};
use super::term::{AXES, Axis, MEMORY};

/// The objects of one kind.
#[derive(Debug, Clone)]
struct Instances {
    /// Those in sight, in order of id; or else the last one seen. Never empty.
    bodies: Vec<Body>,
    since_vanishing: i16,
}

/// An object as a frame shows it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shown {
    pub character: usize,
    pub id: u32,
    /// Where it is drawn.
    pub position: [i16; 2],
    /// On each axis, whether that is short of its exact place, if this is known.
    pub short: Option<[bool; 2]>,
    pub symbol: i16,
}

#[derive(Debug, Clone)]
pub(crate) struct World {
    pub characters: Arc<[Character]>,
    scenery: Arc<Scenery>,
    instances: Vec<Instances>,
    axis_orders: Arc<[[Axis; 2]]>,
    coarse: Arc<[[bool; 2]]>,
    /// The number of the frame to come.
    frame: usize,
    /// The latest first.
    actions: [Action; MEMORY + 1],
    since_stick: [i16; 2],
    since_fire: i16,
    since_reset: i16,
}

/// For each of a tracker's kinds, the character of that name.
pub(crate) struct KindMap(Vec<Option<usize>>);

impl KindMap {
    pub fn new(characters: &[Character], kinds: &[Kind]) -> Self {
        let named = |kind: &Kind| characters.iter().position(|known| known.name == kind.name);
        Self(kinds.iter().map(named).collect())
    }

    pub fn shown(&self, scene: &Scene) -> Vec<Shown> {
        let shown = |object: &Object| Some(Shown::of((*self.0.get(object.kind)?)?, object));
        scene.objects.iter().filter_map(shown).collect()
    }
}

impl Shown {
    pub fn of(character: usize, object: &Object) -> Self {
        let symbol = narrow(object.symbol.min(i32::MAX as u32) as i32);
        Self {
            character,
            id: object.id,
            position: object.position.map(narrow),
            short: None,
            symbol,
        }
    }
}

impl World {
    pub fn new(characters: &[Character], scenery: &Scenery) -> Self {
        let of_kind = |character: &Character| Instances {
            bodies: vec![Body::unseen(character.starts.first().map_or([0; 2], |at| at.position))],
            since_vanishing: LONG_AGO,
        };
        Self {
            characters: characters.into(),
            scenery: scenery.clone().into(),
            instances: characters.iter().map(of_kind).collect(),
            axis_orders: characters.iter().map(Character::axis_order).collect(),
            coarse: characters.iter().map(Character::is_coarse).collect(),
            frame: 0,
            actions: [Action::default(); MEMORY + 1],
            since_stick: [LONG_AGO; 2],
            since_fire: LONG_AGO,
            since_reset: LONG_AGO,
        }
    }

    /// The objects of a kind that are in sight, or else the last one seen.
    pub fn bodies(&self, character: usize) -> &[Body] {
        &self.instances[character].bodies
    }

    /// The stick along an axis, so many frames before the latest input.
    pub fn stick(&self, axis: Axis, ago: usize) -> i32 {
        self.actions[ago].buttons.direction()[axis]
    }

    /// Takes the input that leads to the next frame.
    pub fn press(&mut self, action: Action) {
        let (before, now) = (self.actions[0].buttons, action.buttons);
        let since = |time, happened: bool| if happened { 0 } else { later(time) };
        let moved = |axis: Axis| before.direction()[axis] != now.direction()[axis];
        self.since_stick = AXES.map(|axis| since(self.since_stick[axis], moved(axis)));
        let fired = now.contains(Buttons::FIRE) && !before.contains(Buttons::FIRE);
        self.since_fire = since(self.since_fire, fired);
        self.since_reset = since(self.since_reset, now.contains(Buttons::RESET));
        self.actions.copy_within(..MEMORY, 1);
        self.actions[0] = action;
        for body in self.instances.iter_mut().flat_map(|of_kind| &mut of_kind.bodies) {
            body.plan = body.plain_plan();
        }
    }

    /// Lets every character's rules decide, each knowing the plans of those before it.
    pub fn plan(&mut self) {
        (0..self.characters.len()).for_each(|character| self.plan_for(character));
    }

    pub fn plan_for(&mut self, character: usize) {
        for at in 0..self.instances[character].bodies.len() {
            self.instances[character].bodies[at].plan = self.decide(character, at);
        }
    }

    fn decide(&self, character: usize, at: usize) -> Plan {
        let mut view = self.view(character, at);
        let body = view.body;
        if body.visible {
            view.plan.visible = view.decide(Aspect::Vanish) == 0;
            for axis in self.axis_orders[character] {
                let by = view.decide(Aspect::Move(axis));
                view.plan.position[axis] = narrow(i32::from(body.position[axis]) + i32::from(by));
            }
            for axis in AXES.into_iter().filter(|axis| self.coarse[character][*axis]) {
                view.plan.rounds[axis] = Some(view.decide(Aspect::Rounding(axis)) != 0);
            }
        } else if view.decide(Aspect::Appear) != 0 {
            view.plan.visible = true;
            view.plan.position = AXES.map(|axis| view.decide(Aspect::Entry(axis)));
        }
        if view.plan.visible {
            view.plan.symbol = view.decide(Aspect::Symbol).max(0);
        }
        view.plan
    }

    /// Where a body that is out of sight would appear, if it did.
    pub fn entry(&self, character: usize) -> [i16; 2] {
        let mut view = self.view(character, 0);
        AXES.map(|axis| view.decide(Aspect::Entry(axis)))
    }

    pub fn view(&self, character: usize, at: usize) -> View<'_> {
        let body = &self.instances[character].bodies[at];
        View { world: self, character, body, plan: body.plain_plan() }
    }

    /// Compares the plans with the real frame that they were for.
    pub fn check_plans(&mut self, shown: &[Shown]) {
        for (character, of_kind) in self.instances.iter_mut().enumerate() {
            for body in &mut of_kind.bodies {
                body.check_plan(Truth::of(character, body, shown));
            }
        }
    }

    /// Takes in the next frame. Each kind's objects come in order of id.
    pub fn see(&mut self, shown: &[Shown]) {
        for (at, (of_kind, character)) in
            self.instances.iter_mut().zip(&*self.characters).enumerate()
        {
            of_kind.see(self.frame, shown.iter().filter(|shown| shown.character == at));
            if let Some(dial) = &character.dial {
                let stick = self.actions[dial.lag].buttons.direction()[dial.stick];
                of_kind.bodies.iter_mut().for_each(|body| body.read_dial(dial, stick));
            }
        }
        self.frame += 1;
    }
}

impl Instances {
    fn see<'s>(&mut self, frame: usize, shown: impl Iterator<Item = &'s Shown> + Clone) {
        self.since_vanishing = later(self.since_vanishing);
        let same = self.bodies.iter().map(|body| body.id).eq(shown.clone().map(|shown| shown.id));
        if !same {
            let stays = |body: &Body| shown.clone().any(|shown| shown.id == body.id);
            if self.bodies.iter().any(|body| body.visible && !stays(body)) {
                self.since_vanishing = 0;
            }
            if shown.clone().next().is_none() {
                self.bodies.truncate(1);
                return self.bodies[0].hide();
            }
            let mut known = std::mem::take(&mut self.bodies);
            for shown in shown.clone() {
                // The first to come back takes over the memory of the last one seen.
                let old = known.iter().position(|body| body.id == shown.id || !body.visible);
                let body =
                    old.map_or_else(|| Body::unseen(shown.position), |at| known.swap_remove(at));
                self.bodies.push(Body { id: shown.id, ..body });
            }
        }
        for (body, shown) in self.bodies.iter_mut().zip(shown) {
            body.show(frame, shown);
        }
    }
}
