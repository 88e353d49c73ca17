//! Drives the interpreter's world by what really happened, so that rules can be asked of it.

use std::sync::Arc;

use super::{Sighting, Stake, Timeline, Tracklet};
use crate::game::{Birth, Luck, Plan, Setup, View, World};
use crate::language::{AXES, Amount, Aspect, FINE, Whom, middle};
use crate::play::scramble;

/// So many that come at once where there were none are all coming back.
const WAVE: usize = 4;

fn plan(sighting: &Sighting) -> Plan {
    Plan {
        rounds: sighting.is_short,
        ..Plan::new(sighting.position, sighting.velocity, sighting.symbol)
    }
}

impl Timeline<'_> {
    /// Shows `each` the world before every step, with all its true plans. An object's id is its
    /// tracklet's place plus 1.
    pub fn replay(&self, setup: &Setup, mut each: impl FnMut(&mut World, usize)) {
        let (mut born, deaths) = (0, &self.events[Stake::Death as usize]);
        for game in &self.games {
            let mut world = World::empty(setup, Luck::Likeliest);
            if self.ticks[game.start].status.pieces.len() == world.pieces.len() {
                world.pieces = self.ticks[game.start].status.pieces.clone();
            }
            for frame in game.clone() {
                world.press(self.ticks[frame].action);
                for body in world.crowds.iter_mut().flat_map(|crowd| &mut crowd.bodies) {
                    let tracklet = body.id as usize - 1;
                    match self.tracklets[tracklet].get(frame) {
                        Some(sighting) => body.plan = Plan { held: body.held, ..plan(sighting) },
                        None => body.plan.is_visible = false,
                    }
                    body.plan.takes = self.takes(tracklet, frame);
                }
                for tracklet in
                    self.tracklets[born..].iter().take_while(|tracklet| tracklet.start == frame)
                {
                    born += 1;
                    let (character, plan) = (tracklet.character, plan(&tracklet.sightings[0]));
                    world.births.push(Birth { character, id: Some(born as u32), plan });
                }
                if frame > game.start {
                    each(&mut world, frame);
                }
                world.commit(setup);
                for (piece, _) in self.changes.get(&frame).into_iter().flatten() {
                    Arc::make_mut(&mut world.pieces)
                        .get_mut(*piece)
                        .into_iter()
                        .for_each(|there| *there ^= true);
                }
                let status = self.ticks[frame].status;
                world.scores = [status.score, status.opponent].map(Option::unwrap_or_default);
                world.lives_lost +=
                    i32::from(deaths.binary_search_by_key(&frame, |death| death.0).is_ok());
                if !self.ticks[frame].is_live
                    && self.ticks.get(frame + 1).is_some_and(|next| next.is_live)
                {
                    world.revived = world.clock;
                }
            }
        }
    }

    /// Whether a tracklet's step into a frame takes a piece.
    fn takes(&self, tracklet: usize, frame: usize) -> bool {
        self.changes.get(&frame).into_iter().flatten().any(|(_, taker)| *taker == Some(tracklet))
    }

    /// An object's view of its step into a frame, with no jump yet, as its rules of motion have it.
    pub fn before_jump<'a>(&self, mut view: View<'a>, frame: usize) -> View<'a> {
        if let Some(now) = self.tracklets[view.body.id as usize - 1].get(frame) {
            view.plan.place = AXES.map(|axis| view.plan.place[axis] - now.jump[axis] * FINE);
        }
        view
    }

    /// What a rule should have said of a tracklet's step into a frame, where the question arose.
    pub fn truth(&self, tracklet: usize, frame: usize, aspect: Aspect) -> Option<i32> {
        let own: &Tracklet = &self.tracklets[tracklet];
        let (now, first) = (own.get(frame), &own.sightings[0]);
        let seen = now.filter(|now| {
            !now.is_guessed || own.get(frame + 1).is_some_and(|next| !next.is_guessed)
        });
        let yes = |is: bool| i32::from(is) * FINE;
        Some(match aspect {
            Aspect::Move(axis) => seen?.velocity[axis],
            Aspect::Jump(axis) => seen?.jump[axis] * FINE,
            Aspect::Rounding(axis) => {
                yes(seen.filter(|now| now.position[axis] & 1 == 1)?.is_short[axis])
            }
            Aspect::Symbol => seen?.symbol.saturating_mul(FINE),
            Aspect::Vanish => yes(now.is_none()),
            Aspect::Remove(Whom::Piece) => yes(self.takes(tracklet, frame)),
            Aspect::Entry(axis) => first.position[axis].saturating_mul(FINE),
            Aspect::Launch(axis) => own.sightings.get(1).map(|_| first.velocity[axis])?,
            _ => return None,
        })
    }
}

impl World {
    /// The tracklets of a character that the coming step adds.
    pub fn newborn(&self, character: usize) -> impl Iterator<Item = usize> {
        let own = self.births.iter().filter(move |birth| birth.character == character);
        own.filter_map(|birth| Some(birth.id? as usize - 1))
    }

    /// What a rule of appearing should say of the coming step, where the question arises.
    pub fn arrivals(&self, setup: &Setup, character: usize) -> Option<i32> {
        let (known, count) =
            (&setup.rules.characters[character], self.crowds[character].bodies.len());
        let born = self.newborn(character).count();
        let has_parent =
            known.parent.is_none_or(|parent| !self.crowds[parent.character].bodies.is_empty());
        let is_wave = count == 0
            && born >= WAVE
            && 2 * born >= known.starts.len()
            && !known.starts.is_empty();
        (count < known.most && has_parent).then_some(if is_wave {
            Amount::ALL.plus
        } else {
            born as i32 * FINE
        })
    }

    /// The view from which a birth is decided: at the parent nearest to a new tracklet, or with none
    /// at any parent. So the rate at each sort of parent is that at which the game draws it.
    pub fn birth_view<'a>(
        &'a mut self,
        setup: &'a Setup,
        character: usize,
        newborn: Option<&Tracklet>,
    ) -> View<'a> {
        if let Some(parent) = setup.rules.characters[character].parent {
            let parents = &self.crowds[parent.character].bodies;
            let apart = |at: &usize| match newborn {
                Some(new) => AXES
                    .map(|axis| u64::from(parents[*at].position[axis].abs_diff(new.place(0)[axis])))
                    .iter()
                    .sum(),
                None => scramble(self.draws << 16 | *at as u64),
            };
            if let Some(at) = (0..parents.len()).min_by_key(apart) {
                self.nest(character, [parent.character, at]);
            }
        }
        // Only this view knows the place. In a game no other kind could read it.
        let mut view = self.absent_view(setup, character);
        view.plan.place = newborn.map_or(view.plan.place, |new| new.place(0).map(middle));
        view
    }
}
