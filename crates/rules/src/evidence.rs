//! How often each rule holds, how often it is right, and what no rule explains.

use std::collections::BTreeMap;

use onlooker_scene::{Observations, Tracks};
use serde::{Deserialize, Serialize};

use crate::game::{Clause, Setup, View};
use crate::language::{AXES, Amount, Aspect, CERTAIN, FINE, GAME, Rule, Rules, Whom};
use crate::learn::odds::stake_of;
use crate::play::scramble;
use crate::timeline::{Stake, Timeline};

/// A rule is in doubt until it has held on so many held-out steps.
const FEWEST_HELD_OUT: usize = 3;
/// The share of the probability that is kept for outcomes that a rule does not list.
const UNLISTED: f64 = 0.02;

/// Steps, and those of them that were predicted rightly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub steps: usize,
    pub right: usize,
}

impl Count {
    fn add(&mut self, right: bool) {
        self.steps += 1;
        self.right += usize::from(right);
    }

    pub fn accuracy(&self) -> Option<f64> {
        (self.steps > 0).then(|| self.right as f64 / self.steps as f64)
    }
}

/// One step of one object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    /// Which of the recordings, from 0.
    pub recording: usize,
    /// The frame that the step leads into.
    pub frame: usize,
    pub id: u32,
}

/// A rule's commonest mistake.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub moment: Moment,
    /// What the rule said there, in words.
    pub said: String,
    /// What it should have said.
    pub happened: String,
    /// How often it misses by just that much.
    pub times: usize,
}

/// What is known of one rule. It is right where one of its outcomes comes about.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// The steps on which it holds, and no rule above it has decided.
    pub support: Count,
    /// Those of them that the learner keeps from its search.
    pub held_out: Count,
    /// A step on which it is right.
    pub example: Option<Moment>,
    pub failure: Option<Failure>,
}

/// How well the rules foretell one sort of event. A rule by chance counts for its share.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct EventScore {
    /// How many the play holds, and how many the rules call for.
    pub happened: usize,
    pub predicted: usize,
    /// Those that came just after a rule that calls for them held.
    pub right: usize,
    /// How many would be so if the rules held as often at random moments.
    pub right_by_chance: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Events {
    /// `hits` are turns at a touch and removals; then `points` and `deaths`.
    pub events: BTreeMap<&'static str, EventScore>,
    /// How many outcomes were left to chance.
    pub chance_outcomes: usize,
    /// The mean surprise at them in nats, and that if each listed outcome were as likely.
    pub log_loss: Option<f64>,
    pub uniform_log_loss: Option<f64>,
}

/// What some play says of the rules.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// In the order of [`Rules::sentences`].
    pub rules: Vec<Vec<Evidence>>,
    pub events: Events,
    /// In words: what it showed, and no rule explains.
    pub unexplained: Vec<String>,
}

impl Rules {
    /// Tries every rule at every step of live play, as hindsight has it.
    pub fn report(&self, plays: &[Observations]) -> Report {
        if plays.is_empty() {
            return Report::default();
        }
        let timeline = Timeline::by(self, plays);
        let setup = Setup::new(self, timeline.kinds, timeline.layout, false);
        let logs =
            self.characters.iter().map(|known| vec![Log::default(); known.rules.len()]).collect();
        let mut judge = Judge {
            timeline: &timeline,
            logs,
            surprises: [0.0; 3],
            hits: EventScore::default(),
            causes: Default::default(),
        };
        timeline.replay(&setup, |world, frame| {
            for character in (0..self.characters.len())
                .filter(|at| self.characters[*at].running().next().is_some())
            {
                for at in 0..world.crowds[character].bodies.len() {
                    let mut view = timeline.before_jump(world.view(&setup, character, at), frame);
                    [true, false].into_iter().for_each(|of_motion| view.pull_triggers(of_motion));
                    judge.try_lists(
                        &view,
                        frame,
                        Some(view.body.id as usize - 1),
                        &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
                        None,
                    );
                    world.crowds[character].bodies[at].plan.held = view.plan.held;
                }
                let (arrivals, newborn) =
                    (world.arrivals(&setup, character), world.newborn(character).next());
                if arrivals.is_some() || character == GAME {
                    let new = newborn.map(|at| &timeline.tracklets[at]);
                    let mut view = world.birth_view(&setup, character, new);
                    (character == GAME).then(|| view.pull_triggers(false));
                    judge.try_lists(
                        &view,
                        frame,
                        newborn,
                        if character == GAME { &[9, 10] } else { &[13, 14, 15, 16, 17] },
                        arrivals,
                    );
                    let held = view.plan.held;
                    world.crowds[character].absent.hold(held);
                }
            }
        });
        judge.close(self)
    }

    /// The same from tracks alone.
    pub fn report_tracks(&self, recordings: &[Tracks]) -> Report {
        self.report(&Vec::from_iter(recordings.iter().map(crate::learn::bare)))
    }

    /// Whether held-out play leaves a rule in doubt: it has too few steps of it, or falls clearly
    /// short of the rule's chance. The numbers are those of [`Self::sentences`].
    pub fn is_doubtful(&self, character: usize, rule: usize, held_out: Count) -> bool {
        let chance = f64::from(self.characters[character].rules[rule].chance) / f64::from(CERTAIN);
        let due = chance * held_out.steps as f64;
        held_out.right < FEWEST_HELD_OUT || (held_out.right as f64) < 0.6 * due
    }
}

struct Judge<'a> {
    timeline: &'a Timeline<'a>,
    logs: Vec<Vec<Log>>,
    /// How many outcomes were by chance, their surprise, and that at even odds.
    surprises: [f64; 3],
    hits: EventScore,
    /// For each stake, the frames in which a rule with conditions called for it, each with its chance.
    causes: [Vec<(usize, f32)>; 3],
}

impl Judge<'_> {
    fn try_lists(
        &mut self,
        view: &View,
        frame: usize,
        tracklet: Option<usize>,
        lists: &[usize],
        arrivals: Option<i32>,
    ) {
        // A death's cause may show a little after its date.
        let [is_live, was_live] = [0, self.timeline.window()[1]]
            .map(|ago| self.timeline.ticks[frame.saturating_sub(ago)].is_live);
        let lists =
            lists.iter().filter(|list| is_live || was_live && **list == Aspect::Life.index());
        for list in lists.map(|list| &view.script().lists[*list]) {
            for clause in list.iter().filter(|clause| view.applies(clause)) {
                let (rule, truth) =
                    (&clause.rule, self.truth(view, &clause.rule, frame, tracklet, arrivals));
                let Some(truth) = truth else { break };
                let said = |amount: &Amount| match rule.aspect {
                    Aspect::Move(axis) => view.checked(axis, view.amount(amount)),
                    _ => view.amount(amount),
                };
                let is_right =
                    |amount: &Amount| agrees(view, rule.aspect, amount, said(amount), truth);
                let share: i32 = rule
                    .odds
                    .iter()
                    .filter(|(_, amount)| is_right(amount))
                    .map(|odds| odds.0)
                    .sum();
                let [recording, number] = self.timeline.ticks[frame].source;
                let moment = Moment {
                    recording,
                    frame: number,
                    id: tracklet.map_or(0, |at| self.timeline.tracklets[at].id),
                };
                let values = if share > 0 { [truth; 2] } else { [said(&rule.likeliest()), truth] };
                self.logs[view.character][clause.number].add(
                    moment,
                    values,
                    self.timeline.is_held_out(frame),
                );
                self.note(clause, frame, share);
                if rule.chance == CERTAIN || share > 0 {
                    break;
                }
            }
        }
    }

    fn truth(
        &self,
        view: &View,
        rule: &Rule,
        frame: usize,
        tracklet: Option<usize>,
        arrivals: Option<i32>,
    ) -> Option<i32> {
        let timeline = self.timeline;
        if let Some(stake) = stake_of(rule) {
            let ([before, after], events) = (
                timeline.window_of(rule, &view.setup.rules.course),
                &timeline.events[stake as usize],
            );
            // One with no conditions holds in every frame, and so is right in just that of its event.
            let [before, after] =
                if rule.all_conditions().next().is_none() { [0; 2] } else { [before, after] };
            let next = events.get(events.partition_point(|(date, _)| date + after < frame));
            let is_told = next.is_some_and(|(date, _)| *date <= frame + before);
            let points = i32::from(is_told) * rule.likeliest().plus;
            return timeline.shows(stake, frame).then_some(points);
        }
        match (rule.aspect, tracklet) {
            (Aspect::Appear, _) => arrivals,
            (Aspect::Remove(whom), _) if whom != Whom::Piece => {
                let crate::game::Other::Body(_, body) = view.nearest(whom) else { return None };
                Some(
                    FINE * i32::from(
                        timeline
                            .tracklets
                            .get((body.id as usize).checked_sub(1)?)?
                            .get(frame + timeline.window()[0])
                            .is_none(),
                    ),
                )
            }
            (aspect, tracklet) => timeline.truth(tracklet?, frame, aspect),
        }
    }

    /// `share` is the weight of those of a rule's odds that came about.
    fn note(&mut self, clause: &Clause, frame: usize, share: i32) {
        let (rule, chance) = (&clause.rule, f64::from(clause.chance));
        if rule.chance < CERTAIN || rule.odds.len() > 1 {
            let total: f64 = rule.odds.iter().map(|odds| f64::from(odds.0)).sum();
            let options = (rule.odds.len() + usize::from(rule.chance < CERTAIN)) as f64;
            let is_unlisted = share == 0 && rule.chance == CERTAIN;
            let own = if share > 0 { chance * f64::from(share) / total } else { 1.0 - chance };
            let [own, even] = if is_unlisted { [UNLISTED; 2] } else { [own, 1.0 / options] };
            self.surprises = [
                self.surprises[0] + 1.0,
                self.surprises[1] - own.ln(),
                self.surprises[2] - even.ln(),
            ];
        }
        if let Some(stake) = stake_of(rule).filter(|_| rule.all_conditions().next().is_some()) {
            self.causes[stake as usize].push((frame, clause.chance));
        } else if matches!(rule.aspect, Aspect::Remove(_))
            || rule.contact().is_some()
                && AXES.into_iter().any(|axis| rule.aspect == Aspect::Move(axis))
        {
            self.hits.right_by_chance += chance;
            self.hits.right += usize::from(share > 0);
        }
    }

    fn close(self, rules: &Rules) -> Report {
        let (timeline, mut events, mut unexplained) =
            (self.timeline, Events::default(), Vec::new());
        let live = timeline.ticks.iter().filter(|tick| tick.is_live).count().max(1) as f64;
        for (stake, name) in
            Stake::ALL.into_iter().zip(["awards", "of the opponent's awards", "lost lives"])
        {
            let (dates, causes) = (&timeline.events[stake as usize], &self.causes[stake as usize]);
            let own = rules.characters.iter().flat_map(|known| known.running());
            let own = own.filter(|rule| stake_of(rule) == Some(stake));
            let windows = own.map(|rule| timeline.window_of(rule, &rules.course));
            let [before, after] = windows.max().unwrap_or(timeline.window());
            let is_foretold = |(date, _): &&(usize, i32)| {
                causes
                    .get(causes.partition_point(|cause| cause.0 + before < *date))
                    .is_some_and(|cause| cause.0 <= date + after)
            };
            let (right, onsets) = (
                dates.iter().filter(is_foretold).count(),
                causes.chunk_by(|a, b| b.0 - a.0 <= before + after),
            );
            let covered: usize =
                onsets.map(|run| run[run.len() - 1].0 - run[0].0 + before + after + 1).sum();
            if dates.is_empty() && causes.is_empty() {
                continue;
            }
            let score = events
                .events
                .entry(if stake == Stake::Death { "deaths" } else { "points" })
                .or_default();
            score.happened += dates.len();
            score.predicted += causes.iter().map(|cause| cause.1).sum::<f32>().round() as usize;
            score.right += right;
            score.right_by_chance += dates.len() as f64 * (covered as f64 / live).min(1.0);
            if 5 * right < 4 * dates.len() {
                unexplained.push(format!(
                    "no rule explains {} of the {} {name}",
                    dates.len() - right,
                    dates.len()
                ));
            }
        }
        let blind = timeline.ticks.iter().filter(|tick| tick.is_live && tick.is_blind).count();
        let seconds = (blind as f64 / timeline.rate).round();
        if seconds > 1.0 {
            unexplained.push(format!(
                "the score was hidden for {seconds} seconds, and what gave points then is not known"
            ));
        }
        let removals =
            timeline.changes.values().flatten().filter(|change| change.1.is_some()).count();
        let turns = timeline.touches.iter().filter(|touch| {
            let turns = |own: &crate::timeline::Tracklet| {
                let [old, new] =
                    [touch.frame.saturating_sub(1), touch.frame + timeline.window()[1]]
                        .map(|frame| own.step(frame));
                AXES.into_iter().any(|axis| old[axis] * new[axis] < 0)
            };
            let mut parties = [Some(touch.character), touch.other].into_iter().flatten();
            parties.any(|party| {
                !timeline.is_player(&rules.characters[party])
                    && timeline.at(touch.frame, party).any(turns)
            })
        });
        let (happened, called) =
            ((removals + turns.count()).max(self.hits.right), self.hits.right_by_chance);
        let hits = EventScore {
            happened,
            predicted: called.round() as usize,
            right: self.hits.right,
            right_by_chance: called * happened as f64 / live,
        };
        events.events.extend((happened > 0).then_some(("hits", hits)));
        let [count, own, even] = self.surprises;
        events.chance_outcomes = count as usize;
        [events.log_loss, events.uniform_log_loss] =
            [own, even].map(|nats| (count > 0.0).then_some(nats / count));

        let close = |(logs, known): (Vec<Log>, &crate::language::Character)| {
            Vec::from_iter(
                logs.into_iter().zip(&known.rules).map(|(log, rule)| log.close(rules, rule.aspect)),
            )
        };
        Report {
            rules: self.logs.into_iter().zip(&rules.characters).map(close).collect(),
            events,
            unexplained,
        }
    }
}

/// Whether what an amount said is what happened, as nearly as that can be measured.
fn agrees(view: &View, aspect: Aspect, amount: &Amount, said: i32, truth: i32) -> bool {
    let glides = |axis: usize| view.known().speeds[axis].is_some();
    match aspect {
        _ if amount.is_dice() => {
            (amount.plus..amount.plus.saturating_add(amount.times)).contains(&truth)
        }
        Aspect::Move(axis) | Aspect::Launch(axis) if glides(axis) => {
            (said - truth).abs() <= (FINE / 25).max(truth.abs() / 10)
        }
        Aspect::Move(_) if said % FINE != 0 => (said - truth).abs() < FINE.max(truth.abs() / 4),
        Aspect::Jump(axis) if glides(axis) => (said - truth).abs() <= FINE,
        Aspect::Points => said.signum() == truth.signum(),
        _ => said == truth,
    }
}

#[derive(Clone, Default)]
struct Log {
    evidence: Evidence,
    /// By how much it missed: how often, and one such step with what was said and what happened.
    mistakes: BTreeMap<i32, (usize, Moment, [i32; 2])>,
}

impl Log {
    fn add(&mut self, moment: Moment, [said, happened]: [i32; 2], is_held_out: bool) {
        // Each step has the same chance of being the one that is kept.
        let replaces = |count: usize| scramble(moment.frame as u64).is_multiple_of(count as u64);
        self.evidence.support.add(said == happened);
        if is_held_out {
            self.evidence.held_out.add(said == happened);
        }
        if said != happened {
            let kept =
                self.mistakes.entry(happened - said).or_insert((0, moment, [said, happened]));
            kept.0 += 1;
            if replaces(kept.0) {
                (kept.1, kept.2) = (moment, [said, happened]);
            }
        } else if replaces(self.evidence.support.right) {
            self.evidence.example = Some(moment);
        }
    }

    fn close(self, rules: &Rules, aspect: Aspect) -> Evidence {
        let commonest = self.mistakes.into_values().max_by_key(|mistake| mistake.0);
        let failure = commonest.map(|(times, moment, values)| {
            let [said, happened] =
                values.map(|value| rules.outcome_in_words(aspect, &Amount::fine(value)));
            Failure { moment, said, happened, times }
        });
        Evidence { failure, ..self.evidence }
    }
}
