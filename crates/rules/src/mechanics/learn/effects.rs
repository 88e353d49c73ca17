//! Learns event rules by greedy set cover: each happening is put down to the trigger that shortens
//! its description most, and is then not there for another to explain.

use std::collections::BTreeSet;

use onlooker_scene::{Piece, Rect};

use super::happenings::{AT_ONCE, Happening, Happenings, Occurrence, Sort, What, Window};
use super::occurrences::{self, FLIGHT};
use super::timeline::Timeline;
use super::{cases, code_length, common, median, quantile, tally};
use crate::mechanics::model::{
    AXES, CERTAIN, Condition, Effect, Entity, Motion, Pair, Rule, Side, Trigger, apart, minus,
};

/// What an effect must save, in nats, to pay for saying it.
const PRICE: f64 = 4.0;
/// An effect that follows less often than the first is dropped. One that follows as often as the
/// second is taken to be certain, and its failures to be the tracker's.
const RATES: [f64; 2] = [0.3, 0.45];
/// Boxes touch at the first margin. Sprites do not fill their boxes, so the others are tried too.
const MARGINS: [Pair; 4] = [[1, 1], [0, 0], [-1, -1], [-2, -2]];
/// An effect that is not certain must have followed this often, or it is likelier an error of tracking.
const FEWEST_BY_CHANCE: usize = 12;
/// Turns or ends within this many pixels of the outermost are at the same limit.
const BAND: i32 = 6;
/// A touch that always comes at one place is the likelier cause, so the place counts for less.
const PLACE_DISCOUNT: f64 = 0.5;

/// A trigger that may become a rule.
struct Candidate {
    entity: usize,
    trigger: Trigger,
    conditions: Vec<Condition>,
    occurrences: Vec<Occurrence>,
    sorts: Vec<Sort>,
    /// The effects that it has won, each with what followed every occurrence.
    won: Vec<(Sort, Vec<Option<Happening>>)>,
}

struct Learner<'a> {
    timeline: &'a Timeline<'a>,
    happenings: &'a Happenings,
    entities: &'a [Entity],
}

/// Gives each entity its rules. Returns the frames of each fatal trigger and of the loss after it.
pub(super) fn fit(
    timeline: &Timeline,
    happenings: &Happenings,
    entities: &mut [Entity],
) -> Vec<[usize; 2]> {
    let learner = Learner { timeline, happenings, entities };
    let mut candidates =
        Vec::from_iter((0..entities.len()).flat_map(|entity| learner.candidates(entity)));
    let mut taken = BTreeSet::new();
    for sort in Sort::ALL {
        let mut open = Vec::from_iter(
            (0..candidates.len()).filter(|at| candidates[*at].sorts.contains(&sort)),
        );
        loop {
            let offers = open
                .iter()
                .filter_map(|at| Some((*at, learner.offer(&candidates[*at], sort, &taken)?)));
            let offers = Vec::from_iter(offers);
            open = offers.iter().map(|it| it.0).collect();
            let merit = |(at, (saved, _)): &(usize, (f64, _))| {
                saved
                    * if matches!(candidates[*at].trigger, Trigger::Reaches(..)) {
                        PLACE_DISCOUNT
                    } else {
                        1.0
                    }
            };
            let Some((at, (_, followed))) =
                offers.into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b)))
            else {
                break;
            };
            open.retain(|other| *other != at);
            taken.extend(followed.iter().flatten());
            candidates[at].won.push((sort, followed));
        }
    }
    let mut rules = Vec::from_iter(candidates.iter().flat_map(|it| learner.rules(it)));
    rules.extend(
        (0..entities.len()).filter_map(|entity| Some((entity, learner.wandering(entity, &taken)?))),
    );
    rules.into_iter().for_each(|(entity, rule)| entities[entity].rules.push(rule));
    share_obstacles(entities);
    entities.iter_mut().for_each(|entity| reach_all_pieces(entity, timeline.pieces));
    let mut fatal = Vec::new();
    for candidate in &candidates {
        for (_, followed) in candidate.won.iter().filter(|won| won.0 == Sort::LoseLife) {
            fatal.extend(
                candidate
                    .occurrences
                    .iter()
                    .zip(followed)
                    .filter_map(|(it, loss)| Some([it.frame, (*loss)?.1])),
            );
        }
    }

    fatal
}

/// What bounces off pieces can get to them all, and behind them, though the play may not have.
fn reach_all_pieces(entity: &mut Entity, pieces: &[Piece]) {
    if entity.rules.iter().any(|rule| rule.is_of_pieces() && rule.bounce().is_some()) {
        let all = pieces.iter().map(|piece| piece.bounds).reduce(Rect::union).unwrap_or_default();
        for (axis, [least, most]) in
            [[all.left, all.right()], [all.top, all.bottom()]].into_iter().enumerate()
        {
            let range = &mut entity.range[axis];
            *range = [range[0].min(least - entity.size[axis]), range[1].max(most)];
        }
    }
}

/// People avoid shooting their own shields, so pieces that stop a kind going one way are taken to
/// stop it going the other.
fn share_obstacles(entities: &mut [Entity]) {
    for at in 0..entities.len() {
        let siblings = entities.iter().filter(|it| it.kind == entities[at].kind);
        let stops = siblings
            .flat_map(|it| &it.rules)
            .filter(|it| it.is_of_pieces())
            .find(|it| it.effects.contains(&Effect::Vanish));
        let shared = stops.filter(|_| !entities[at].rules.iter().any(Rule::is_of_pieces)).cloned();
        entities[at].rules.extend(shared);
    }
}

impl Learner<'_> {
    fn candidates(&self, entity: usize) -> Vec<Candidate> {
        let (own, mut found) = (&self.entities[entity], Vec::new());
        let is_permanent = own.is_player() || own.clearance.is_some();
        let mut sorts = Sort::ALL.to_vec();
        sorts.retain(|sort| !is_permanent || *sort != Sort::Vanish);
        for others in self.families(entity) {
            // What a touch brings about for both is one rule, which the more active of the two has.
            let mut sorts = sorts.clone();
            if others.first().is_some_and(|other| self.activity(*other) > self.activity(entity)) {
                sorts.retain(|sort| matches!(sort, Sort::Bounce(_) | Sort::Push));
                if !matches!(own.motion, Motion::Straight | Motion::Steered { .. }) {
                    continue;
                }
            } else if others.iter().any(|it| {
                self.entities[*it].is_player()
                    || self.entities[*it].clearance.is_some() && self.timeline.opens(*it)
            }) {
                sorts.retain(|sort| *sort != Sort::Remove);
            }

            // A life may be lost at a closer touch than the rest needs, so it has its own margin.
            let (fatal, rest): (Vec<_>, Vec<_>) =
                sorts.iter().partition(|sort| own.is_player() && **sort == Sort::LoseLife);
            for sorts in [fatal, rest].into_iter().filter(|sorts| !sorts.is_empty()) {
                let touches = |margin| Trigger::Touches { others: others.clone(), margin };
                found.extend(self.best_of(entity, MARGINS.map(touches), &sorts));
            }
        }
        for side in Side::ALL.into_iter().filter(|_| own.clearance.is_none()) {
            let own = self.timeline.of(entity);
            let turns = own.clone().flat_map(|it| {
                it.turns(side.axis)
                    .into_iter()
                    .filter(|turn| turn.1 == side)
                    .map(|turn| it.at(turn.0))
            });
            let leaving = own.filter(|it| {
                self.timeline.vanishes(it)
                    && minus(it.at(it.end()), it.at(it.end() - 12))[side.axis] * side.sign() > 0
            });
            let ends = Vec::from_iter(leaving.map(|it| it.at(it.end())));
            let edge = self.entities[entity].range[side.axis][usize::from(side.onward)];
            let leaves = !matches!(self.entities[entity].motion, Motion::Marches(_));
            let exits =
                [0.1, 0.5].into_iter().filter_map(|share| limit(ends.iter().copied(), side, share));
            let exits = exits.filter(|it| leaves && (it - edge).abs() <= 3 * BAND);
            let reaches = |limit| Trigger::Reaches(side, limit);
            found.extend(self.best_of(
                entity,
                limit(turns, side, 0.1).map(reaches),
                &[Sort::Bounce(side.axis)],
            ));
            found.extend(self.best_of(
                entity,
                exits.map(reaches),
                &[Sort::Vanish, Sort::Points, Sort::LoseLife],
            ));
        }
        found.retain(|it| it.occurrences.len() >= 2);
        found
    }

    /// Of some forms of one trigger, the first of those that explain the most, and the most surely.
    fn best_of(
        &self,
        entity: usize,
        triggers: impl IntoIterator<Item = Trigger>,
        sorts: &[Sort],
    ) -> Option<Candidate> {
        let weighed = triggers.into_iter().map(|trigger| {
            let candidate = self.candidate(entity, trigger, sorts);
            let offers =
                sorts.iter().filter_map(|sort| self.offer(&candidate, *sort, &BTreeSet::new()));
            (offers.map(|(saved, followed)| saved * rate(&followed)).sum::<f64>(), candidate)
        });
        weighed.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }

    /// The sets of others that one rule may speak of; the empty set is the pieces. Those of the
    /// opening scene that are alike in size and motion share their evidence.
    fn families(&self, entity: usize) -> Vec<Vec<usize>> {
        let is_like = |a: usize, b: usize| {
            let [one, two] = [&self.entities[a], &self.entities[b]];
            apart(one.size, two.size) <= 1
                && std::mem::discriminant(&one.motion) == std::mem::discriminant(&two.motion)
                && one.heading.or(two.heading).is_none()
                && [a, b].iter().all(|it| self.timeline.opens(*it))
        };
        let mut families: Vec<Vec<usize>> = Vec::new();
        for other in (0..self.entities.len()).filter(|other| *other != entity) {
            match families.iter_mut().find(|family| is_like(family[0], other)) {
                Some(family) => family.push(other),
                None => families.push(vec![other]),
            }
        }
        families.extend((!self.timeline.pieces.is_empty()).then(Vec::new));
        families
    }

    /// The player comes first, and then the faster.
    fn activity(&self, entity: usize) -> (bool, i32, usize) {
        let speeds =
            self.timeline.of(entity).map(|it| apart(it.after(it.start, FLIGHT).velocity, [0; 2]));
        (self.entities[entity].is_player(), median(speeds).unwrap_or(0), entity)
    }

    fn candidate(&self, entity: usize, trigger: Trigger, sorts: &[Sort]) -> Candidate {
        let mut occurrences =
            occurrences::find(self.timeline, self.happenings, self.entities, entity, &trigger);
        let mut conditions = Vec::new();
        if occurrences.iter().any(|it| !it.pieces.is_empty()) {
            let gone =
                self.happenings.following(&occurrences, Sort::Remove, AT_ONCE, &BTreeSet::new());
            conditions.extend(cases::precondition(&occurrences, &gone));
            occurrences.retain(|it| it.contact.meets(&conditions));
        }
        Candidate {
            entity,
            trigger,
            conditions,
            occurrences,
            sorts: sorts.to_vec(),
            won: Vec::new(),
        }
    }

    /// The nats that a candidate would save on the happenings of a sort, if that pays, and which.
    fn offer(
        &self,
        candidate: &Candidate,
        sort: Sort,
        taken: &BTreeSet<Happening>,
    ) -> Option<(f64, Vec<Option<Happening>>)> {
        let within = |window: &Window| {
            let followed = self.happenings.following(&candidate.occurrences, sort, *window, taken);
            let surprise = |(it, followed): (&Occurrence, &Option<Happening>)| {
                let chance = self.happenings.by_chance(it, sort, *window);
                -if followed.is_some() { chance } else { 1.0 - chance }.ln()
            };
            let mut trials = Vec::from_iter(candidate.occurrences.iter().zip(&followed));
            // A death scene can hold more touches, which say nothing.
            trials.dedup_by(|later, earlier| {
                sort == Sort::LoseLife && earlier.1.is_some_and(|loss| later.0.frame < loss.1)
            });
            let hits = trials.iter().filter(|it| it.1.is_some()).count();
            let saved = trials.iter().copied().map(surprise).sum::<f64>()
                - code_length(&[hits, trials.len() - hits]);

            let least = self
                .happenings
                .by_chance(candidate.occurrences.first()?, sort, *window)
                .max(RATES[0]);
            // Lives are lost seldom, and never for no reason.
            let (price, fewest) = match sort {
                Sort::LoseLife => (PRICE / 4.0, 2),
                _ => (PRICE, if rate(&followed) < RATES[1] { FEWEST_BY_CHANCE } else { 3 }),
            };
            (saved > price && hits >= fewest && rate(&followed) > least)
                .then_some((saved, followed))
        };
        sort.windows().iter().filter_map(within).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// One rule for the effects that are certain, and one for each that comes by chance.
    fn rules(&self, candidate: &Candidate) -> Vec<(usize, Rule)> {
        let mut rules: Vec<Rule> = Vec::new();
        let surest = candidate.won.iter().map(|won| rate(&won.1)).fold(0.0, f64::max);
        // A bounce is along one axis. How it sets the way along the other is one of its cases.
        let bounces = candidate.won.iter().filter(|won| matches!(won.0, Sort::Bounce(_)));
        let bounce = bounces.max_by(|a, b| rate(&a.1).total_cmp(&rate(&b.1))).map(|won| won.0);
        for (sort, followed) in candidate
            .won
            .iter()
            .filter(|won| !matches!(won.0, Sort::Bounce(_)) || Some(won.0) == bounce)
        {
            let effects = self.effects(candidate, *sort, followed);
            let chance = if surest >= RATES[1] {
                CERTAIN
            } else {
                (surest * 100.0) as i32 * (CERTAIN / 100)
            };
            // An effect that is much rarer than the others is a matter of its own.
            let chance = if rate(followed) < surest / 2.0 {
                (rate(followed) * 100.0) as i32 * (CERTAIN / 100)
            } else {
                chance
            };
            match rules.iter_mut().find(|rule| rule.chance == chance) {
                Some(rule) => rule.effects.extend(effects),
                None => rules.push(Rule {
                    conditions: candidate.conditions.clone(),
                    ..Rule::new(candidate.trigger.clone(), chance, effects)
                }),
            }
        }
        // What comes by chance goes first, before the rest can remove what it is about.
        rules.sort_by_key(|rule| rule.chance);
        rules.into_iter().map(|rule| (candidate.entity, rule)).collect()
    }

    fn effects(
        &self,
        candidate: &Candidate,
        sort: Sort,
        followed: &[Option<Happening>],
    ) -> Vec<Effect> {
        let hits = candidate.occurrences.iter().zip(followed);
        let hits = hits.filter_map(|(it, followed)| {
            Some((&self.timeline.tracklets[it.subject], (*followed)?.1))
        });
        match sort {
            Sort::Vanish => vec![Effect::Vanish],
            Sort::Remove => vec![Effect::Remove],
            Sort::LoseLife => vec![Effect::LoseLife],
            Sort::Points => vec![Effect::Points(cases::awards(
                hits.map(|(_, frame)| self.happenings.points[&frame]),
            ))],
            Sort::Push => {
                let flights =
                    Vec::from_iter(hits.map(|(it, frame)| it.after(frame + 1, usize::MAX)));
                let velocity = AXES
                    .map(|axis| median(flights.iter().map(|it| it.simplest()[axis])).unwrap_or(0));
                vec![Effect::Push(
                    velocity,
                    median(flights.iter().map(|it| it.frames as i32)).unwrap_or(0),
                )]
            }
            Sort::Bounce(axis) => {
                // A formation steps sideways as it turns, and at no other time.
                let step = median(hits.map(|(it, frame)| {
                    minus(it.at(frame + FLIGHT), it.at(frame - FLIGHT))[1 - axis]
                }));
                let step = step.filter(|by| {
                    *by != 0 && matches!(self.entities[candidate.entity].motion, Motion::Marches(_))
                });
                let shift =
                    step.map(|by| Effect::Shift(AXES.map(|it| if it == axis { 0 } else { by })));
                [Effect::Bounce(axis)].into_iter().chain(shift).collect()
            }
        }
    }

    /// Where most of an entity's turns have no cause that can be seen, they are left to chance.
    fn wandering(&self, entity: usize, taken: &BTreeSet<Happening>) -> Option<Rule> {
        let is_own = |it: &Happening| matches!(it.0, What::Turn(at, _) if self.timeline.tracklets[at].entity == entity);
        let (explained, loose): (Vec<_>, Vec<_>) =
            self.happenings.all().filter(is_own).partition(|it| taken.contains(it));
        if self.entities[entity].motion != Motion::Straight || loose.len() < explained.len().max(10)
        {
            return None;
        }
        let (mut flights, mut frames) = (Vec::new(), 0);
        for tracklet in self.timeline.of(entity) {
            let mut frame = tracklet.start;
            while frame + 1 < tracklet.end() {
                flights.push(tracklet.after(frame, usize::MAX));
                frame += flights[flights.len() - 1].frames.max(1);
            }
            frames += tracklet.path.len();
        }
        let chance = (flights.len() - self.timeline.of(entity).count()) * CERTAIN as usize / frames;
        flights.sort_by_key(|it| std::cmp::Reverse(it.frames));
        let velocities =
            common(tally(flights.iter().map(|it| it.simplest()), |a, b| apart(*a, *b) <= 300), 9);
        Some(Rule::new(
            Trigger::EachFrame,
            chance.max(1) as i32,
            vec![Effect::Velocity(velocities)],
        ))
    }
}

fn rate(followed: &[Option<Happening>]) -> f64 {
    super::share(followed.iter().map(Option::is_some))
}

/// The coordinate at which the outermost of some places gather: that which `share` of those fall short of.
fn limit(places: impl Iterator<Item = Pair>, side: Side, share: f64) -> Option<i32> {
    let outward = Vec::from_iter(places.map(|it| it[side.axis] * side.sign()));
    let outermost = quantile(outward.iter().copied(), 0.97)?;
    Some(quantile(outward.into_iter().filter(|it| *it >= outermost - BAND), share)? * side.sign())
}
