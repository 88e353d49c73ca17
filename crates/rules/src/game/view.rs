//! The value of each term, as one object sees it.

use std::cell::Cell;

use onlooker_scene::Buttons;

use super::body::{Body, Plan};
use super::setup::Setup;
use super::terrain::{SIGHT, padded};
use super::world::World;
use crate::dial::{Dial, Reading};
use crate::language::{AXES, Axis, Character, Common, Condition, FINE, Feature, LARGEST, Pair};
use crate::language::{Relation, Side, Term, Whom, clearances, pixel, swept};

/// The clearance to what is not there.
pub(crate) const FAR: i32 = 999;
/// The most room that a rule can tell apart.
const MOST_ROOM: i32 = 8;
/// A piece is noticed this many pixels beyond an object's move.
const PIECE_REACH: i32 = 4;

pub(crate) struct View<'a> {
    pub world: &'a World,
    pub setup: &'a Setup,
    pub character: usize,
    pub body: &'a Body,
    /// As far as it is decided.
    pub plan: Plan,
    /// The latest others that were looked up.
    found: Cell<Option<(Whom, Other<'a>)>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Other<'a> {
    /// Its character, and the object.
    Body(usize, &'a Body),
    Piece(usize),
    Nothing,
}

impl<'a> View<'a> {
    #[inline]
    pub fn new(world: &'a World, setup: &'a Setup, character: usize, body: &'a Body) -> Self {
        Self { world, setup, character, body, plan: body.plan, found: Cell::new(None) }
    }

    #[inline]
    pub fn meets(&self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| condition.holds(self.value(condition.term)))
    }

    #[inline]
    pub fn value(&self, term: Term) -> i32 {
        match term {
            Term::Common(common) => self.common(common),
            Term::Mine(feature) => self.own(feature),
            Term::Theirs(whom, feature) => self.theirs(self.nearest(whom), feature),
            Term::Between(whom, relation) => self.between(self.nearest(whom), relation),
            Term::Count(Whom::Piece) => self.world.pieces.iter().map(|&is| i32::from(is)).sum(),
            Term::Count(whom) => {
                let members = self.setup.rules.members(&whom).iter();
                members.map(|member| self.world.crowds[*member].number() as i32).sum()
            }
        }
    }

    pub fn nearest(&self, whom: Whom) -> Other<'a> {
        if let Some((_, other)) = self.found.get().filter(|found| found.0 == whom) {
            return other;
        }
        let other =
            if whom == Whom::Piece { self.nearest_piece() } else { self.nearest_body(whom) };
        self.found.set(Some((whom, other)));
        other
    }

    fn nearest_body(&self, whom: Whom) -> Other<'a> {
        let (members, own) = (self.setup.rules.members(&whom), self.area());
        let mut best = (i32::MAX, Other::Nothing);
        for &member in members {
            let size = self.setup.rules.characters[member].size;
            for body in &self.world.crowds[member].bodies {
                let [x, y] = clearances(own, [body.position, size]);
                let distance =
                    2 * (x.max(y) + x.min(y).max(0)) + i32::from(x.min(y) > -size[0].min(size[1]));
                if distance < best.0 && !std::ptr::eq(body, self.body) {
                    best = (distance, Other::Body(member, body));
                }
            }
        }
        match (best.1, whom) {
            (Other::Nothing, Whom::Kind(kind)) if kind != self.character => {
                Other::Body(kind, &self.world.crowds[kind].absent)
            }
            (other, _) => other,
        }
    }

    fn nearest_piece(&self) -> Other<'a> {
        let (grid, own, by) = (&self.setup.grid, self.area(), self.body.course());
        let reach = PIECE_REACH + by[0].abs().max(by[1].abs()).min(SIGHT);
        let distance = |piece: usize| {
            let [x, y] = clearances(own, grid.boxes[piece]);
            (x.max(y).min(swept(own, by, grid.boxes[piece])), x + y, piece)
        };
        let nearest = grid.near(own, reach, &self.world.pieces).map(distance).min();
        nearest
            .filter(|found| found.0 <= PIECE_REACH)
            .map_or(Other::Nothing, |found| Other::Piece(found.2))
    }

    pub fn known(&self) -> &'a Character {
        &self.setup.rules.characters[self.character]
    }

    /// Its corner and its size.
    pub fn area(&self) -> [Pair; 2] {
        [self.body.position, self.known().size]
    }

    /// Another object's own view. Objects of one kind decide at once, so none knows another's plan.
    fn of(&self, character: usize, body: &'a Body) -> Self {
        let plan = if character == self.character { body.plain_plan() } else { body.plan };
        Self { character, body, plan, found: Cell::new(None), ..*self }
    }

    fn theirs(&self, other: Other<'a>, feature: Feature) -> i32 {
        match other {
            Other::Body(character, body) => self.of(character, body).own(feature),
            Other::Piece(piece) => match (feature, self.setup.grid.boxes[piece]) {
                (Feature::Position(axis), [at, _]) => at[axis],
                (Feature::Origin, [at, _]) => at[1],
                (Feature::Area, [_, size]) => size[0] * size[1],
                (feature, _) => (feature == Feature::Visible).into(),
            },
            Other::Nothing => 0,
        }
    }

    fn coming(&self) -> Pair {
        AXES.map(|axis| pixel(self.plan.place[axis]) - self.body.position[axis])
    }

    /// Its dial, with the reading that the step to come will have.
    fn dialled(&self) -> Option<(Dial, Reading)> {
        let dial = self.known().dial?;
        Some((dial, dial.turned(self.body.reading?, self.world.inputs.turning(&dial))))
    }

    /// How far its dial puts it beyond where it is drawn.
    fn drift(&self, axis: Axis) -> i32 {
        match self.known().dial.zip(self.body.reading) {
            Some((dial, reading)) if dial.axis == axis => reading.exact - dial.shown(reading),
            _ => 0,
        }
    }

    fn moved(&self, axis: Axis, ago: usize) -> i32 {
        let older = || self.body.history.as_ref().map_or(0, |all| all.moves[axis][ago - 1].into());
        self.body.motions[axis].moves.get(ago - 1).copied().unwrap_or_else(older)
    }

    /// How far it can go to a side before a wall, or an end of its range that stops it.
    pub fn room(&self, side: Side) -> i32 {
        let area = padded(self.area(), self.known().margins.unwrap_or_default());
        self.setup.walls.room(area, side).min(self.leeway(side))
    }

    fn leeway(&self, side: Side) -> i32 {
        let range = self.known().range.filter(|_| self.known().is_confined);
        let end = |range: [Pair; 2]| range[side.axis][side.end()] - self.body.position[side.axis];
        range.map_or(LARGEST, |range| (end(range) * side.sign()).max(0))
    }

    /// The most whole pixels that it is let go to a side.
    pub fn limit(&self, side: Side) -> i32 {
        let wall = self.known().margins.map(|_| self.room(side)).filter(|room| *room < SIGHT);
        let floor = || {
            let [[x, y], size] = self.area();
            let drop = self.setup.walls.drop([[x + self.coming()[0], y], size])?;
            Some(drop.min(self.leeway(side)))
        };
        let floor = (self.known().lands && side == Side::BELOW).then(floor).flatten();
        wall.or(floor).unwrap_or_else(|| self.leeway(side))
    }

    fn own(&self, feature: Feature) -> i32 {
        let (body, crowd) = (self.body, &self.world.crowds[self.character]);
        let since = |time: i32| (self.world.clock - time).min(LARGEST);
        let (history, frame) = (body.history.as_deref(), self.world.clock as usize);
        match feature {
            Feature::Position(axis) => body.position[axis],
            Feature::Odd(axis) => body.position[axis] & 1,
            Feature::Ahead(axis) => pixel(body.place[axis] + body.velocity[axis]),
            Feature::Destination(axis) => pixel(self.plan.place[axis]),
            Feature::Outermost(side) => {
                let outward = crowd.bodies.iter().map(|one| one.position[side.axis] * side.sign());
                outward.max().map_or(body.position[side.axis], |most| most * side.sign())
            }
            Feature::Origin => body.origin,
            Feature::Area => self.known().size[0] * self.known().size[1],
            Feature::Velocity(axis) => body.velocity[axis],
            Feature::Speed(axis) => body.velocity[axis].abs(),
            Feature::Move(axis, ago) => self.moved(axis, ago),
            Feature::Stride(axis) => body.motions[axis].stride,
            // One that is yet to come goes its kind's way, whatever the last one did.
            Feature::Direction(axis) => match self.known().heading {
                Some(way) if way.axis == axis && !body.is_visible => way.sign(),
                _ => body.motions[axis].direction,
            },
            Feature::Rhythm(axis) => history.map_or(0, |history| history.rhythm(axis)),
            Feature::Rounded(axis) => body.motions[axis].is_rounded.into(),
            Feature::Pull => {
                self.dialled().map_or(0, |(dial, next)| dial.shown(next) - body.position[dial.axis])
            }
            Feature::Setting => self.dialled().map_or(0, |(_, next)| pixel(next.setting)),
            Feature::Coming(axis) => self.coming()[axis],
            Feature::Turning(axis) => {
                (self.plan.velocity[axis].signum() * body.motions[axis].direction < 0).into()
            }
            Feature::Leaving => (body.is_visible && !self.plan.is_visible).into(),
            Feature::Taking => self.plan.takes.into(),
            Feature::Staying => crowd.staying() as i32,
            Feature::Hits => body.hits,
            Feature::Rebound(axis) => body.motions[axis].is_off_piece.into(),
            Feature::SinceMove(axis) => since(body.motions[axis].moved),
            Feature::Overdue(axis) => {
                (since(body.motions[axis].moved) + 1 - body.motions[axis].pause).clamp(-9, 9)
            }
            Feature::SinceTurn(axis) => since(body.motions[axis].turned),
            Feature::SinceChange(axis) => since(body.motions[axis].changed),
            Feature::SinceAppearing if body.is_visible => since(body.born),
            Feature::SinceAppearing => LARGEST,
            Feature::SinceVanishing => since(crowd.vanished),
            Feature::SinceCount => since(crowd.counted),
            Feature::SinceSymbol => since(body.restyled),
            Feature::Mode => body.mode,
            Feature::SinceMode => since(body.moded),
            Feature::Beat(period) => history.map_or(0, |all| all.beats.since_rest(period, frame)),
            Feature::Tick(period) => {
                history.map_or(0, |all| all.ticks.since_busiest(period, frame))
            }
            Feature::Visible => body.is_visible.into(),
            Feature::Symbol => body.symbol,
            Feature::PreviousSymbol => body.previous_symbol,
            Feature::NextSymbol => {
                let first = self.known().starts.first().map_or(0, |start| start.symbol);
                self.known().successors.get(&body.symbol).copied().unwrap_or(first)
            }
            Feature::Room(side) => self.room(side).min(MOST_ROOM),
            Feature::Opening(axis) => match self.world.inputs.stick(axis, 0) {
                0 => 0,
                push => self.own(Feature::Room(Side { axis, onward: push > 0 })),
            },
            Feature::Headroom(axis) => {
                let room = self.room(Side { axis, onward: body.motions[axis].direction >= 0 });
                let need = (body.velocity[axis].abs() + FINE - 1) / FINE;
                if room == SIGHT { MOST_ROOM } else { (room - need).min(MOST_ROOM) }
            }
            Feature::Leeway(axis) => {
                let (way, ahead) = (body.motions[axis].direction, self.own(Feature::Ahead(axis)));
                let end = self
                    .known()
                    .range
                    .filter(|_| way != 0)
                    .map(|range| range[axis][usize::from(way > 0)]);
                end.map_or(MOST_ROOM, |end| ((end - ahead) * way).min(MOST_ROOM))
            }
            Feature::OnScenery => self.setup.walls.meets(self.area()).into(),
        }
    }

    fn between(&self, other: Other<'a>, relation: Relation) -> i32 {
        let own = self.area();
        let (theirs, area) = match other {
            Other::Body(character, body) => (
                Some((character, body)),
                [body.position, self.setup.rules.characters[character].size],
            ),
            Other::Piece(piece) => (None, self.setup.grid.boxes[piece]),
            Other::Nothing => return if relation == Relation::Touching { 0 } else { FAR },
        };
        let view = || theirs.map(|(character, body)| self.of(character, body));
        let coming = || view().map_or([0; 2], |other| other.coming());
        let centre = |[at, size]: [Pair; 2], axis: Axis| at[axis] + size[axis] / 2;
        let gap = |axis: Axis| centre(area, axis) - centre(own, axis);
        let sweep = |mine: Pair, theirs: Pair| swept(own, AXES.map(|a| mine[a] - theirs[a]), area);
        let clearance = || clearances(own, area).into_iter().max().unwrap_or(FAR);
        let is_there = theirs.is_none_or(|(_, body)| body.is_visible);
        match relation {
            Relation::Gap(axis, ago) => {
                let since = |back| view().map_or(0, |other| other.moved(axis, back));
                gap(axis) - (1..=ago).map(since).sum::<i32>()
            }
            Relation::FineGap(axis) => {
                gap(axis) + view().map_or(0, |other| other.drift(axis)) - self.drift(axis)
            }
            Relation::ComingGap(axis) => gap(axis) + coming()[axis],
            Relation::Distance(axis) => gap(axis).abs(),
            Relation::Lead(axis) => gap(axis) * self.body.motions[axis].direction,
            Relation::Touching => (is_there && clearance() <= 0).into(),
            _ if !is_there => FAR,
            Relation::Clearance => clearance(),
            Relation::Apart(axis) => clearances(own, area)[axis],
            Relation::Approach => match theirs {
                Some((character, body)) if character > self.character => {
                    sweep(self.body.course(), body.course())
                }
                _ => sweep(self.body.course(), coming()),
            },
            Relation::Sweep => sweep(self.coming(), coming()),
        }
    }

    fn common(&self, common: Common) -> i32 {
        let (world, inputs) = (self.world, &self.world.inputs);
        let since = |time: i32| (world.clock - time).min(LARGEST);
        match common {
            Common::Stick(axis, ago) => inputs.stick(axis, ago),
            Common::Fire(ago) => inputs.buttons[ago].contains(Buttons::FIRE).into(),
            Common::SinceStick(axis) => since(inputs.pushed[axis]),
            Common::SinceFire => since(inputs.fired),
            Common::SinceReset => since(inputs.reset),
            Common::Pointer(axis) => inputs.pointer.map_or(0, |pointer| {
                i32::from(pointer) - self.body.position[axis] - self.known().size[axis] / 2
            }),
            Common::Score => world.scores[0].min(LARGEST.into()) as i32,
            Common::LivesLost => world.lives_lost,
            Common::SinceLife => since(world.revived),
            Common::Dice => FINE / 2,
        }
    }
}
