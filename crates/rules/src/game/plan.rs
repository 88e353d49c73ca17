//! Lets every object's rules decide: first all motion, then the events, and last what appears.

use onlooker_scene::Action;

use super::body::{Body, Plan};
use super::setup::Setup;
use super::view::{Other, View};
use super::world::{Birth, Luck, World};
use crate::language::{AXES, Amount, Aspect, CERTAIN, FINE, GAME, MOST_OBJECTS, Parent};
use crate::language::{Axis, Pair, Whom, pixel};

/// How far an object may stray beyond where its kind was ever seen.
pub(super) const MARGIN: i32 = 4;
/// A plan does not count on a birth whose place is left to chance over more pixels than this.
const MOST_SPREAD: i32 = 32;

/// The points and the lost life of one step. With [`Luck::Expected`] they are means.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stakes {
    /// The player's and the opponent's.
    pub points: [f32; 2],
    pub death: f32,
}

/// What one object's events do to others.
#[derive(Default)]
struct Effects {
    piece: Option<usize>,
    /// A character, and the id of its object.
    victim: Option<(usize, u32)>,
    offspring: Option<usize>,
}

impl World {
    /// Runs on by one frame.
    pub fn step(&mut self, setup: &Setup, action: Action) -> Stakes {
        self.press(action);
        let stakes = self.plan(setup);
        self.keep_in_range(setup);
        self.commit(setup);
        stakes
    }

    pub fn plan(&mut self, setup: &Setup) -> Stakes {
        for character in 0..self.crowds.len() {
            for at in 0..self.crowds[character].bodies.len() {
                let mut view = self.view(setup, character, at);
                view.plan_motion();
                self.crowds[character].bodies[at].plan = view.plan;
            }
        }
        let mut stakes = Stakes::default();
        let mut view = self.absent_view(setup, GAME);
        view.pull_triggers(false);
        view.plan_stakes(&mut stakes);
        let held = view.plan.held;
        self.crowds[GAME].absent.hold(held);
        for character in (0..self.crowds.len()).filter(|at| setup.scripts[*at].has_events) {
            for at in 0..self.crowds[character].bodies.len() {
                let mut view = self.view(setup, character, at);
                let effects = view.plan_events(&mut stakes);
                self.crowds[character].bodies[at].plan = view.plan;
                self.bring_about(setup, effects, [character, at]);
            }
        }
        for character in (0..self.crowds.len()).filter(|at| setup.scripts[*at].awaits_leaving) {
            for at in 0..self.crowds[character].bodies.len() {
                let mut view = self.view(setup, character, at);
                view.pull_triggers(false);
                view.plan_stakes(&mut stakes);
                self.crowds[character].bodies[at].plan = view.plan;
            }
        }
        (0..self.crowds.len()).for_each(|character| self.plan_births(setup, character));
        stakes
    }

    fn bring_about(&mut self, setup: &Setup, effects: Effects, cause: [usize; 2]) {
        self.broken.extend(effects.piece);
        if let Some((character, id)) = effects.victim {
            let victim = self.crowds[character].bodies.iter_mut().find(|body| body.id == id);
            victim.into_iter().for_each(|body| body.plan.is_visible = false);
        }
        if let Some(character) = effects.offspring.filter(|_| self.births.len() < MOST_OBJECTS) {
            self.nest(character, cause);
            self.plan_birth(setup, character);
        }
    }

    fn plan_births(&mut self, setup: &Setup, character: usize) {
        let (known, crowd) = (&setup.rules.characters[character], &self.crowds[character]);
        let room = known.most.saturating_sub(crowd.number());
        if room == 0 || setup.scripts[character].lists[Aspect::Appear.index()].is_empty() {
            return;
        }
        if let Some(parent) = known.parent {
            let Some(at) = self.choose_parent(setup, character, parent) else { return };
            self.nest(character, [parent.character, at]);
        }
        match self.absent_view(setup, character).answer(Aspect::Appear) {
            count if count == Amount::ALL.plus => self.restart(setup, character),
            count => (0..room.min(pixel(count).max(0) as usize))
                .for_each(|_| self.plan_birth(setup, character)),
        }
    }

    fn choose_parent(&self, setup: &Setup, character: usize, parent: Parent) -> Option<usize> {
        let (parents, view) =
            (&self.crowds[parent.character].bodies, self.absent_view(setup, character));
        let any = match self.luck {
            Luck::Seed(seed) if view.draw(seed, 1, CERTAIN as u64) >= parent.aimed as u64 => {
                return (!parents.is_empty())
                    .then(|| view.draw(seed, 2, parents.len() as u64) as usize);
            }
            _ if parents.len() < 2 => return parents.first().map(|_| 0),
            _ => 0,
        };
        let Some(player) = self.player(setup) else { return Some(any) };
        let line = |at: &usize| {
            let [x, y] =
                AXES.map(|axis| (parents[*at].position[axis] - player.position[axis]).abs());
            (x.min(y), x.max(y))
        };
        (0..parents.len()).min_by_key(line)
    }

    pub fn plan_birth(&mut self, setup: &Setup, character: usize) {
        self.draws += 1;
        let mut view = self.absent_view(setup, character);
        for axis in AXES {
            let entry = view.decide(Aspect::Entry(axis));
            let amount = entry.map(|(clause, _)| clause.rule.odds[clause.likeliest].1);
            let spread = amount.filter(Amount::is_dice).map_or(0, |dice| dice.times.abs() / FINE);
            // A plan would head for the middle of where it may come.
            if self.luck == Luck::Expected && spread > MOST_SPREAD {
                self.crowds[character].unplaced += 1;
                return;
            }
            let otherwise = || view.amount(&Aspect::Entry(axis).otherwise());
            view.plan.place[axis] = entry.map_or_else(otherwise, |(_, said)| said) + FINE / 2;
        }
        let (velocity, symbol) = (view.launch(), pixel(view.answer(Aspect::Symbol)).max(0));
        let plan = Plan::new(view.plan.position(), velocity, symbol);
        self.births.push(Birth { character, id: None, plan });
    }

    /// Rules can lead where the play never went. Then an object that leaves its kind's range
    /// vanishes or turns back, and one that is overdue appears.
    fn keep_in_range(&mut self, setup: &Setup) {
        for (character, known) in setup.rules.characters.iter().enumerate() {
            let crowd = &mut self.crowds[character];
            for axis in AXES.into_iter().filter(|axis| setup.scripts[character].bounces[*axis]) {
                let Some(range) = known.range.filter(|_| known.is_in_step) else { break };
                let leaves = |Body { plan, .. }: &Body| {
                    plan.overshoot(axis, range).signum() * plan.velocity[axis] > 0
                };
                if crowd.bodies.iter().any(leaves) {
                    for Body { place, plan, .. } in &mut crowd.bodies {
                        plan.velocity[axis] *= -1;
                        plan.place[axis] = place[axis] + plan.velocity[axis];
                    }
                }
            }
            // A real one may stand where none was seen before.
            let moving = crowd.bodies.iter_mut().filter(|body| body.plan.place != body.place);
            moving.for_each(|body| body.plan.keep_in_range(setup, character));
            if known.longest_absence.is_some_and(|longest| self.clock - crowd.vanished > longest)
                && crowd.number() == 0
                && crowd.absent.id != 0
                && self.births.iter().all(|birth| birth.character != character)
            {
                self.plan_birth(setup, character);
            }
        }
    }
}

impl Plan {
    /// How far it leads beyond a range and its margin.
    fn overshoot(&self, axis: Axis, range: [Pair; 2]) -> i32 {
        let ([least, most], place) = (range[axis], self.place[axis]);
        place - place.clamp((least - MARGIN) * FINE, (most + MARGIN + 1) * FINE - 1)
    }

    #[inline]
    pub fn keep_in_range(&mut self, setup: &Setup, character: usize) {
        let Some(range) = setup.rules.characters[character].range else { return };
        for axis in AXES {
            let (over, script) = (self.overshoot(axis, range), &setup.scripts[character]);
            if over != 0 {
                self.is_visible &= script.bounces[axis] || script.is_player;
                self.velocity[axis] = -self.velocity[axis].abs() * over.signum();
                self.place[axis] -= over;
            }
        }
    }
}

impl View<'_> {
    /// The velocity of a new object, whose place is planned.
    pub fn launch(&self) -> [i32; 2] {
        AXES.map(|axis| self.answer(Aspect::Launch(axis)))
    }

    /// The aspect of the rule that decides a question, and what it says, unless that is no.
    #[inline]
    fn affirms(&self, aspect: Aspect) -> Option<(Aspect, i32)> {
        let (clause, said) = self.decide(aspect).filter(|(_, said)| *said != 0)?;
        Some((clause.rule.aspect, said))
    }

    fn plan_stakes(&self, stakes: &mut Stakes) {
        let [points, death] = [Aspect::Points, Aspect::Life].map(|aspect| match self.world.luck {
            Luck::Seed(_) => self.affirms(aspect).map_or(0.0, |(_, said)| pixel(said) as f32),
            _ => self.mean(aspect),
        });
        stakes.points[usize::from(points < 0.0)] += points.abs();
        stakes.death += (1.0 - stakes.death) * death.min(1.0);
    }

    /// Only what stays is ever seen to jump. So events are asked with no jump yet, as they were
    /// learned, and a jump is no escape from a touch.
    fn plan_events(&mut self, stakes: &mut Stakes) -> Effects {
        let unjumped = AXES.map(|axis| self.body.place[axis] + self.plan.velocity[axis]);
        let jumped = std::mem::replace(&mut self.plan.place, unjumped);
        self.pull_triggers(false);
        let mut effects = Effects::default();
        if let Some((Aspect::Remove(whom), _)) = self.affirms(Aspect::Remove(Whom::Piece)) {
            match self.nearest(whom) {
                Other::Piece(piece) => effects.piece = Some(piece),
                Other::Body(character, body) => effects.victim = Some((character, body.id)),
                Other::Nothing => {}
            }
        }
        self.plan.takes = effects.piece.is_some();
        self.plan.is_visible &= self.affirms(Aspect::Vanish).is_none();
        if !self.script().awaits_leaving {
            self.plan_stakes(stakes);
        }
        if let Some((Aspect::Make(character), _)) = self.affirms(Aspect::Make(GAME)) {
            effects.offspring = Some(character);
        }
        self.plan.mode = self.decide(Aspect::Mode).map(|(_, mode)| pixel(mode));
        if let Some((_, symbol)) = self.decide(Aspect::Symbol) {
            self.plan.symbol = pixel(symbol).max(0);
        }
        if self.plan.is_visible {
            self.plan.place = jumped;
        }
        effects
    }
}
