//! Each object's path by its own rules, were it alone. A path is kept while the object keeps to it.

use std::collections::{BTreeMap, VecDeque};

use crate::game::{Body, Luck, Setup, View, World};
use crate::language::{Pair, Rules};
use crate::{RulesError, Text};

struct Flight {
    character: usize,
    /// The object at the end of `path`, and the time there.
    body: Body,
    clock: i32,
    /// Where the player was when it set out, for what gives chase.
    player: Pair,
    /// From the present on.
    path: VecDeque<Pair>,
}

pub(super) struct Flights {
    /// With no objects and no pieces.
    empty: World,
    /// By id.
    all: BTreeMap<u32, Flight>,
}

impl Flights {
    pub fn new(setup: &Setup) -> Self {
        let mut empty = World::empty(setup, Luck::Likeliest);
        empty.pieces = vec![false; empty.pieces.len()].into();
        Self { empty, all: BTreeMap::new() }
    }

    /// Moves on to the next frame of a watched world.
    pub fn follow(&mut self, setup: &Setup, world: &World, player: Pair) {
        let mut old = std::mem::take(&mut self.all);
        for (character, crowd) in world.crowds.iter().enumerate() {
            for body in crowd.bodies.iter().filter(|_| !setup.scripts[character].is_player) {
                let mut kept = old.remove(&body.id).filter(|flight| flight.character == character);
                kept = kept.take_if(|flight| {
                    flight.at(1, setup, &mut self.empty) == Some(body.position)
                        && flight.path.pop_front().is_some()
                });
                let flight = kept.unwrap_or_else(|| Flight {
                    character,
                    body: Body { trail: None, ..body.clone() },
                    clock: world.clock,
                    player,
                    path: [body.position].into(),
                });
                self.all.insert(body.id, flight);
            }
        }
    }

    /// Where an object will be in so many frames, unless it has left its range by then.
    pub fn place(&mut self, setup: &Setup, id: u32, frames: usize) -> Option<Pair> {
        self.all.get_mut(&id)?.at(frames, setup, &mut self.empty)
    }
}

impl Flight {
    fn at(&mut self, frames: usize, setup: &Setup, world: &mut World) -> Option<Pair> {
        while self.path.len() <= frames && self.body.plan.is_visible {
            let players =
                world.crowds.iter_mut().zip(&setup.scripts).filter(|(_, script)| script.is_player);
            players.for_each(|(crowd, _)| crowd.absent.position = self.player);
            (world.clock, self.body.plan) = (self.clock, self.body.plain_plan());
            let mut view = View::new(world, setup, self.character, &self.body);
            view.plan_motion();
            self.body.plan = view.plan;
            self.body.plan.keep_in_range(setup, self.character);
            self.clock += 1;
            self.body.go(self.clock);
            self.path.push_back(self.body.position);
        }
        self.path.get(frames).copied()
    }
}

impl Rules {
    /// Rules by which things only fly straight and bounce. Each kind has its name, its size, and
    /// the least and greatest places that it reaches on each axis.
    pub fn of_flights(kinds: &[(&str, Pair, [Pair; 2])]) -> Result<Self, RulesError> {
        let mut lines = String::new();
        for (name, [width, height], walls) in kinds {
            lines += &format!("object {}\nsize {width} by {height}\n", crate::text::name(name));
            for (axis, ends) in ["x", "y"].into_iter().zip(walls) {
                let [least, most] = ends.map(|end| end.clamp(-9999, 9999));
                lines += &format!(
                    "glides in {axis} at 0\n\
                     if my projected {axis} is at most {} and my {axis} direction is -1 then mirror {axis}\n\
                     if my projected {axis} is at least {} and my {axis} direction is 1 then mirror {axis}\n\
                     otherwise keep going in {axis}\n",
                    least - 1,
                    most + 1
                );
            }
        }
        Self::read(Text { lines: &lines, first: 1 }, None)
    }
}
