//! The rules run as a game, each frame made from their own last one.

use std::marker::PhantomData;

use onlooker_scene::{Action, Buttons, Horizon, Kind, Object, Rect, Role, Scene, Scenery, Tracks};

use super::dial::FINE;
use super::rule::{Character, Start, narrow};
use super::term::AXES;
use super::world::{Body, KindMap, Shown, World};
use super::{MOST_OBJECTS, Rules};

/// How far an object may stray beyond where its kind was ever seen.
const MARGIN: i16 = 4;

/// A game that runs on rules alone.
///
/// Rules can lead where the play never went. Then an object that leaves its kind's range vanishes
/// if its kind was seen to come back, and stops otherwise; and one that is overdue appears.
#[derive(Debug, Clone)]
pub struct Simulation<'a> {
    world: World,
    scene: Scene,
    /// It once borrowed its rules, and programs name that lifetime.
    rules: PhantomData<&'a Rules>,
}

impl Rules {
    /// How long a free run keeps an object near the real one. Every object follows the rules, so a
    /// mistake about one can spoil another.
    pub fn horizon(&self, tracks: &Tracks, entity: &str) -> Horizon {
        let (mut watching, mut watched) = (Simulation::before(self, tracks), 0);
        let run = |(start, id): (usize, u32)| {
            let unseen = std::mem::replace(&mut watched, start + 1)..=start;
            tracks.scenes[unseen].iter().for_each(|scene| watching.watch(scene, &tracks.kinds));
            let mut free = watching.clone();
            Horizon::length(tracks, start, id, |action| free.step(action).place(id))
        };
        Horizon { frames: Horizon::starts(tracks, entity).into_iter().map(run).collect() }
    }
}

impl<'a> Simulation<'a> {
    /// From the start that the rules state.
    pub fn new(rules: &'a Rules, scenery: &'a Scenery) -> Self {
        let mut simulation = Self::empty(rules, scenery);
        for frames_back in [2, 1, 0] {
            let mut shown = Vec::new();
            for (character, known) in rules.characters.iter().enumerate() {
                shown.extend(known.starts.iter().enumerate().map(|(at, start)| {
                    let Start { position, velocity, symbol } = *start;
                    let back = |axis: usize| {
                        i32::from(position[axis]) - frames_back * i32::from(velocity[axis])
                    };
                    Shown {
                        character,
                        id: own_id(character, at),
                        position: AXES.map(back).map(narrow),
                        short: None,
                        symbol,
                    }
                }));
            }
            simulation.world.press(Action::default());
            simulation.show(Action::default(), &shown);
        }
        simulation
    }

    /// Before the first frame of a recording, ready to [`watch`](Self::watch) it.
    pub fn before(rules: &'a Rules, tracks: &'a Tracks) -> Self {
        Self::empty(rules, &tracks.scenery)
    }

    fn empty(rules: &Rules, scenery: &Scenery) -> Self {
        Self {
            world: World::new(&rules.characters, scenery),
            scene: Scene::default(),
            rules: PhantomData,
        }
    }

    /// The same game, free to outlive its rules.
    pub fn into_owned(self) -> Simulation<'static> {
        Simulation { world: self.world, scene: self.scene, rules: PhantomData }
    }

    /// Takes a real frame in place of a simulated one. `kinds` are those that the scene refers to.
    pub fn watch(&mut self, scene: &Scene, kinds: &[Kind]) {
        self.watch_some(scene, kinds, &vec![true; self.world.characters.len()]);
    }

    /// Like [`Self::watch`], with rules only for the entities that are `ruled`.
    pub fn watch_some(&mut self, scene: &Scene, kinds: &[Kind], ruled: &[bool]) {
        self.plan(scene.action, ruled);
        self.show(scene.action, &KindMap::new(&self.world.characters, kinds).shown(scene));
    }

    fn plan(&mut self, action: Action, ruled: &[bool]) {
        self.world.press(action);
        (0..ruled.len()).filter(|at| ruled[*at]).for_each(|at| self.world.plan_for(at));
    }

    /// The latest frame. An object's kind is its place in [`Model::entities`](onlooker_scene::Model).
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Makes the frame that an input leads to.
    pub fn step(&mut self, action: Action) -> &Scene {
        self.advance(action, &vec![true; self.world.characters.len()], [])
    }

    /// Moves the entities that are `ruled`. `others` are the objects of the rest.
    pub(crate) fn advance(
        &mut self,
        action: Action,
        ruled: &[bool],
        others: impl IntoIterator<Item = Object>,
    ) -> &Scene {
        self.plan(action, ruled);
        let mut shown = Vec::from_iter(others.into_iter().map(|it| Shown::of(it.kind, &it)));
        for character in (0..ruled.len()).filter(|at| ruled[*at]) {
            shown.extend(
                self.world.bodies(character).iter().filter_map(|body| self.next(character, body)),
            );
        }
        self.show(action, &shown);
        &self.scene
    }

    /// The stick that turns a dial toward a pixel, where some object has a dial.
    pub fn steer(&self, pointer: [i16; 2]) -> Option<Buttons> {
        let mut characters = self.world.characters.iter().enumerate();
        let (at, character, dial) = characters.find_map(|(at, it)| Some((at, it, it.dial?)))?;
        let reading = self.world.bodies(at)[0].reading?;
        let waiting: i32 = (0..dial.lag).map(|ago| self.world.stick(dial.stick, ago)).sum();
        let wanted = i32::from(pointer[dial.axis]) - i32::from(character.size[dial.axis]) / 2;
        let miss = wanted * FINE - reading.setting - waiting * dial.gain;
        let ways = [[Buttons::LEFT, Buttons::RIGHT], [Buttons::UP, Buttons::DOWN]][dial.stick];
        let turn = ways[usize::from((miss > 0) == (dial.gain > 0))];
        Some(if 3 * miss.abs() > 2 * dial.gain.abs() { turn } else { Buttons::NONE })
    }

    fn next(&self, character: usize, body: &Body) -> Option<Shown> {
        let (known, mut plan) = (&self.world.characters[character], body.plan);
        let overdue = known.longest_absence.is_some_and(|longest| body.age > longest);
        if !plan.visible && !body.visible && body.id != 0 && overdue {
            (plan.visible, plan.position) = (true, self.world.entry(character));
        }
        let inside = within_range(known, plan.position, MARGIN);
        if inside != plan.position
            && body.visible
            && known.longest_absence.is_some()
            && known.dial.is_none()
        {
            return None;
        }
        let id = if body.id == 0 { own_id(character, 0) } else { body.id };
        plan.position =
            if known.role == Role::Moving { inside } else { within_range(known, inside, 0) };
        let (position, symbol) = (plan.drawn(), plan.symbol);
        let short = Some(AXES.map(|axis| position[axis] != plan.position[axis]));
        plan.visible.then_some(Shown { character, id, position, short, symbol })
    }

    fn show(&mut self, action: Action, shown: &[Shown]) {
        self.world.see(shown);
        let object = |&Shown { character, id, position, symbol, .. }: &Shown| {
            let [position, size] =
                [position, self.world.characters[character].size].map(|it| it.map(i32::from));
            let bounds = Rect::new(position[0], position[1], size[0], size[1]);
            Object { id, kind: character, position, bounds, symbol: symbol as u32, sighted: true }
        };
        self.scene.action = action;
        self.scene.objects.clear();
        self.scene.objects.extend(shown.iter().map(object));
        self.scene.objects.sort_by_key(|object| object.id);
    }
}

/// An id that no tracker will have given out.
fn own_id(character: usize, at: usize) -> u32 {
    (1 << 31) + (character * MOST_OBJECTS + at) as u32
}

fn within_range(character: &Character, position: [i16; 2], margin: i16) -> [i16; 2] {
    let Some(range) = character.range else { return position };
    AXES.map(|axis| position[axis].clamp(range[axis][0] - margin, range[axis][1] + margin))
}
