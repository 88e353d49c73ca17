//! The value of each term, as one object sees it.

use onlooker_scene::{Buttons, Rect};

use super::{Body, Plan, World};
use crate::lists::dial::{Dial, FINE, Reading};
use crate::lists::rule::{Aspect, narrow};
use crate::lists::term::{AXES, Axis, Control, Feature, Relation, Term};

/// Scenery is noticed up to this far away.
const REACH: i32 = 8;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(super) world: &'a World,
    pub(super) character: usize,
    pub(super) body: &'a Body,
    /// As far as it is decided.
    pub(super) plan: Plan,
}

impl<'a> View<'a> {
    /// What the first rule that holds says of an aspect.
    pub(super) fn decide(&mut self, aspect: Aspect) -> i16 {
        let rules = self.world.characters[self.character].rules.iter().enumerate();
        let rule = rules.filter(|(_, rule)| rule.aspect == aspect).find(|(_, rule)| {
            rule.conditions.iter().all(|condition| condition.holds(self.value(condition.term)))
        });
        let rule = rule.filter(|(at, _)| !self.body.doubts(*at));
        let amount = rule.map_or(aspect.otherwise(), |(_, rule)| rule.amount);
        let value = amount.value(amount.term.map_or(0, |term| self.value(term)));
        self.plan.decided[aspect.index()] = rule.map(|(at, _)| (at as u16, value));
        value
    }

    pub fn value(&self, term: Term) -> i16 {
        narrow(match term {
            Term::Mine(own) => self.own(own),
            Term::Theirs(kind, theirs) => self.nearest(kind).own(theirs),
            Term::Between(kind, relation) => self.between(&self.nearest(kind), relation),
            Term::Count(kind) => {
                self.world.bodies(kind).iter().filter(|b| b.visible).count() as i32
            }
            Term::Input(control) => self.input(control),
        })
    }

    /// The values of many terms. Those about one other kind should stand together.
    pub fn values(&self, terms: &[Term], out: &mut Vec<i16>) {
        let mut other = *self;
        let mut found = None;
        for term in terms {
            if let Term::Theirs(kind, _) | Term::Between(kind, _) = *term
                && found.replace(kind) != Some(kind)
            {
                other = self.nearest(kind);
            }
            out.push(match *term {
                Term::Theirs(_, theirs) => narrow(other.own(theirs)),
                Term::Between(_, relation) => narrow(self.between(&other, relation)),
                term => self.value(term),
            });
        }
    }

    /// The nearest other object of a kind. Where there is no other, it is this one.
    fn nearest(&self, character: usize) -> Self {
        let distance = |body: &&Body| -> i32 {
            let apart = |axis: Axis| i32::from(body.position[axis]) - self.at(axis);
            AXES.map(|axis| apart(axis).abs()).iter().sum()
        };
        let others = self.world.bodies(character).iter().filter(|b| !std::ptr::eq(*b, self.body));
        match others.min_by_key(distance) {
            // Objects of one kind decide at once, so none knows another's plan.
            Some(body) if character == self.character => {
                Self { body, plan: body.plain_plan(), ..*self }
            }
            Some(body) => Self { world: self.world, character, body, plan: body.plan },
            None => *self,
        }
    }

    fn at(&self, axis: Axis) -> i32 {
        self.body.position[axis].into()
    }

    fn size(&self, axis: Axis) -> i32 {
        self.world.characters[self.character].size[axis].into()
    }

    fn centre(&self, axis: Axis) -> i32 {
        self.at(axis) + self.size(axis) / 2
    }

    fn bounds(&self) -> Rect {
        Rect::new(self.at(0), self.at(1), self.size(0), self.size(1))
    }

    /// How far its dial puts it beyond where it is drawn.
    fn drift(&self, axis: Axis) -> i32 {
        match self.world.characters[self.character].dial.zip(self.body.reading) {
            Some((dial, reading)) if dial.axis == axis => reading.exact - dial.shown(reading),
            _ => 0,
        }
    }

    /// Its dial, with the reading that the step to come will have.
    fn dialled(&self) -> Option<(Dial, Reading)> {
        let dial = self.world.characters[self.character].dial?;
        Some((dial, dial.turned(self.body.reading?, self.world.stick(dial.stick, dial.lag))))
    }

    fn coming(&self, axis: Axis) -> i32 {
        i32::from(self.plan.position[axis]) - self.at(axis)
    }

    fn own(&self, wanted: Feature) -> i32 {
        let (body, character) = (self.body, &self.world.characters[self.character]);
        let motion = &body.motions[wanted.axis().unwrap_or(0)];
        match wanted {
            Feature::Position(axis) => self.at(axis),
            Feature::Odd(axis) => self.at(axis) & 1,
            Feature::Ahead(axis) => self.at(axis) + i32::from(body.course(axis)),
            Feature::Move(_, ago) => motion.moves[ago - 1].into(),

            Feature::Speed(_) => motion.moves[0].abs().into(),

            Feature::Stride(_) => motion.stride.into(),
            Feature::Direction(_) => motion.stride.signum().into(),
            Feature::Rhythm(_) => motion.rhythm().into(),
            Feature::Pull => {
                self.dialled().map_or(0, |(dial, next)| dial.shown(next) - self.at(dial.axis))
            }
            Feature::Setting => self.dialled().map_or(0, |(_, next)| next.setting.div_euclid(FINE)),
            Feature::Coming(axis) => self.coming(axis),
            Feature::Turning(axis) => {
                (self.coming(axis).signum() * i32::from(motion.stride) < 0).into()
            }
            Feature::Leaving => (body.visible && !self.plan.visible).into(),
            Feature::SinceMove(_) => motion.since_move.into(),
            Feature::Overdue(_) => (motion.since_move + 1 - motion.pause).clamp(-9, 9).into(),
            Feature::SinceChange(_) => motion.since_change().into(),
            Feature::SinceTurn(_) => motion.since_turn.into(),
            Feature::SinceAppearing if body.visible => body.age.into(),
            Feature::SinceAppearing => super::LONG_AGO.into(),
            Feature::SinceVanishing => self.world.instances[self.character].since_vanishing.into(),
            Feature::SinceSymbol => body.since_symbol.into(),
            Feature::Beat(period) => body.beats.since_rest(period, self.world.frame).into(),
            Feature::Tick(period) => body.ticks.since_busiest(period, self.world.frame).into(),
            Feature::Rounded(_) => motion.rounded.into(),
            Feature::Visible => body.visible.into(),
            Feature::Symbol => body.symbol.into(),
            Feature::PreviousSymbol => body.previous_symbol.into(),
            Feature::NextSymbol => {
                let first = character.starts.first().map_or(0, |start| start.symbol);
                character.successors.get(&body.symbol).copied().unwrap_or(first).into()
            }
            Feature::Room(axis, onward) => self.room(axis, onward),
            Feature::OnScenery => self.world.scenery.meets(self.bounds()).into(),
        }
    }

    fn room(&self, axis: Axis, onward: bool) -> i32 {
        let blocked = |distance: &i32| {
            let (mut corner, mut size) = ([self.at(0), self.at(1)], [self.size(0), self.size(1)]);
            corner[axis] += if onward { size[axis] + distance } else { -1 - distance };
            size[axis] = 1;
            self.world.scenery.meets(Rect::new(corner[0], corner[1], size[0], size[1]))
        };
        (0..REACH).find(blocked).unwrap_or(REACH)
    }

    fn between(&self, other: &Self, relation: Relation) -> i32 {
        let gap = |axis| other.centre(axis) - self.centre(axis);
        match relation {
            Relation::Gap(axis, ago) => {
                let since = other.body.motions[axis].moves[..ago].iter();
                gap(axis) - since.map(|by| i32::from(*by)).sum::<i32>()
            }
            Relation::FineGap(axis) => gap(axis) + other.drift(axis) - self.drift(axis),
            Relation::ComingGap(axis) => gap(axis) + other.coming(axis),
            Relation::Distance(axis) => gap(axis).abs(),
            Relation::Touching => {
                let seen = other.body.visible && !std::ptr::eq(other.body, self.body);
                (seen && self.bounds().grown(1).overlaps(other.bounds())).into()
            }
        }
    }

    fn input(&self, control: Control) -> i32 {
        let world = self.world;
        match control {
            Control::Stick(axis, ago) => world.stick(axis, ago),
            Control::Fire(ago) => world.actions[ago].buttons.contains(Buttons::FIRE).into(),
            Control::SinceStick(axis) => world.since_stick[axis].into(),
            Control::SinceFire => world.since_fire.into(),
            Control::SinceReset => world.since_reset.into(),
            Control::Pointer(axis) => {
                world.actions[0].pointer.map_or(0, |at| i32::from(at) - self.centre(axis))
            }
        }
    }
}
