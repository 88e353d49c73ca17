//! Gives the rules of points and deaths their chances and awards, by sharing each event among the
//! rules that held just before it (expectation maximisation). What none accounts for keeps the odds
//! that were seen, as a rule of the game itself.

use std::collections::BTreeMap;

use super::blame::windfalls;
use super::list::rounded;
use super::tally;
use crate::game::Setup;
use crate::language::{Amount, Aspect, CERTAIN, Feature, GAME, Rule, Rules, Term};
use crate::timeline::{Stake, Timeline};

const ROUNDS: usize = 12;
const MOST_AWARDS: usize = 4;
/// A rule of points fires once as it begins to hold, if that keeps this share of its events.
const ONSET_SHARE: f32 = 0.75;

/// This share of the events may be left to no rule at all, as errors of dating.
const STRAYS: f32 = 0.05;

/// One rule, with the frames in which it held and whether it then began to.
#[derive(Default)]
pub(super) struct Suspect {
    pub firings: Vec<(usize, bool)>,
    window: [usize; 2],
}

impl Suspect {
    /// Those of its firings that may have caused an event of this date.
    pub fn near(&self, date: usize) -> &[(usize, bool)] {
        let ([before, after], firings) = (self.window, &self.firings);
        &firings[firings.partition_point(|firing| firing.0 + before < date)
            ..firings.partition_point(|firing| firing.0 <= date + after)]
    }
}

/// Gives the game a rule for each sort of event, to take those that no other accounts for.
pub(super) fn allow_for_chance(timeline: &Timeline, rules: &mut Rules) {
    for stake in Stake::ALL.into_iter().filter(|stake| !timeline.events[*stake as usize].is_empty())
    {
        let amount = if stake == Stake::Loss { Amount::whole(-1) } else { Amount::YES };
        rules.characters[GAME]
            .rules
            .push(Rule { chance: 10, ..Rule::new([], stake.aspect(), amount) });
    }
}

pub(super) fn weigh(timeline: &Timeline, rules: &mut Rules) {
    let mut suspects = firings(timeline, rules);
    for stake in Stake::ALL {
        let (places, mut own): (Vec<[usize; 2]>, Vec<Suspect>) = suspects
            .extract_if(.., |[character, at], _| {
                stake_of(&rules.characters[*character].rules[*at]) == Some(stake)
            })
            .unzip();
        let rule = |at: usize| &rules.characters[places[at][0]].rules[places[at][1]];
        let mut chances =
            Vec::from_iter((0..own.len()).map(|at| rule(at).chance as f32 / CERTAIN as f32));
        let credits = share_out(timeline, stake, &own, &mut chances);
        let mut is_onset = vec![false; own.len()];
        for (at, suspect) in own.iter_mut().enumerate().filter(|_| stake != Stake::Death) {
            let firings = suspect.firings.iter().copied().filter(|firing| firing.1).collect();
            let onsets = Suspect { firings, ..*suspect };
            let events = &timeline.events[stake as usize];
            let kept =
                credits[at].iter().filter(|(event, _)| !onsets.near(events[*event].0).is_empty());
            let [kept, all] = [
                kept.map(|credit| credit.1).sum::<f32>(),
                credits[at].iter().map(|credit| credit.1).sum(),
            ];
            let is_once =
                |term: Term| matches!(term.feature(), Some(Feature::Taking | Feature::Leaving));
            if kept >= ONSET_SHARE * all
                && kept > 0.2 * onsets.firings.len() as f32
                && !rule(at).terms().any(is_once)
                && !rule(at).conditions.is_empty()
            {
                (*suspect, is_onset[at]) = (onsets, true);
            }
        }
        let credits = share_out(timeline, stake, &own, &mut chances);
        for (at, [character, number]) in places.iter().copied().enumerate() {
            let rule = &mut rules.characters[character].rules[number];
            let sign = if stake == Stake::Loss { -1 } else { 1 };
            let awards = tally(
                credits[at]
                    .iter()
                    .map(|(event, share)| (timeline.events[stake as usize][*event].1, *share)),
            );
            let total: f32 = awards.iter().map(|award| award.1).sum();
            let usual =
                awards.iter().take(MOST_AWARDS).filter(|award| award.1 >= 0.05 * awards[0].1);
            let odds = usual.map(|(points, share)| {
                (((20.0 * share / total).round() as i32).max(1), Amount::whole(sign * points))
            });
            (rule.odds, rule.is_off) = (
                odds.collect(),
                total
                    < 0.7
                        + if rule.conditions.is_empty() {
                            STRAYS * timeline.events[stake as usize].len() as f32
                        } else {
                            0.0
                        },
            );
            rule.chance = if chances[at] > 0.95 { CERTAIN } else { rounded(chances[at]) };
            if let [(weight, _)] = &mut rule.odds[..] {
                *weight = 1;
            }
            if is_onset[at] {
                rule.trigger = std::mem::take(&mut rule.conditions);
            }
        }
    }
    rules.characters.iter_mut().for_each(|known| known.rules.retain(|rule| !rule.is_off));
    rules.characters[GAME].rules.sort_by_key(|rule| rule.aspect.index());
}

pub(crate) fn stake_of(rule: &Rule) -> Option<Stake> {
    match (rule.aspect, rule.likeliest().plus.signum()) {
        (Aspect::Points, 1) => Some(Stake::Gain),
        (Aspect::Points, -1) => Some(Stake::Loss),
        (Aspect::Life, 1) => Some(Stake::Death),
        _ => None,
    }
}

/// By character and rule.
pub(super) fn firings(timeline: &Timeline, rules: &Rules) -> BTreeMap<[usize; 2], Suspect> {
    let (setup, mut all) =
        (Setup::new(rules, timeline.kinds, timeline.layout, false), BTreeMap::<_, Suspect>::new());
    for (character, known) in rules.characters.iter().enumerate() {
        for (at, rule) in known.rules.iter().enumerate().filter(|it| stake_of(it.1).is_some()) {
            let window = timeline.window_of(rule, &rules.course);
            all.insert([character, at], Suspect { firings: Vec::new(), window });
        }
    }
    let (mut held, after) = (Vec::new(), timeline.window()[1]);
    timeline.replay(&setup, |world, frame| {
        let before = std::mem::take(&mut held);
        // A death's cause may show a little after its date.
        if !timeline.ticks[frame].is_live && !timeline.ticks[frame.saturating_sub(after)].is_live {
            return;
        }
        for (&[character, at], suspect) in &mut all {
            let rule = &rules.characters[character].rules[at];
            if stake_of(rule).is_some_and(|stake| !timeline.shows(stake, frame)) {
                continue;
            }
            let views = (0..world.crowds[character].bodies.len())
                .map(|body| world.view(&setup, character, body));
            for view in views.chain((character == GAME).then(|| world.absent_view(&setup, GAME))) {
                if view.meets(&rule.conditions) {
                    suspect.firings.push((frame, !before.contains(&(character, at, view.body.id))));
                    held.push((character, at, view.body.id));
                }
            }
        }
    });
    all
}

/// Fits the chances. Gives each suspect's share of each event that it has any of.
pub(super) fn share_out(
    timeline: &Timeline,
    stake: Stake,
    suspects: &[Suspect],
    chances: &mut [f32],
) -> Vec<Vec<(usize, f32)>> {
    let counts = |(date, _): &(usize, i32)| {
        Vec::from_iter(suspects.iter().map(|suspect| suspect.near(*date).len() as f32))
    };
    let (counts, mut credits) =
        (Vec::from_iter(timeline.events[stake as usize].iter().map(counts)), Vec::new());
    // In a game a death ends its frame, so a rule that then goes on holding has no more tries.
    let tries = Vec::from_iter(suspects.iter().map(|suspect| {
        suspect.firings.iter().filter(|firing| timeline.ticks[firing.0].is_live).count().max(1)
            as f32
    }));
    // For each suspect, the shares of its events that are common awards and windfalls.
    let (windfalls, mut sorts) = (windfalls(timeline, stake), vec![[0.5f32; 2]; suspects.len()]);
    for _ in 0..ROUNDS {
        credits = vec![Vec::new(); suspects.len()];
        for (event, counts) in counts.iter().enumerate() {
            let claim =
                |at: usize| counts[at] * chances[at] * sorts[at][usize::from(windfalls[event])];
            let total: f32 = (0..suspects.len()).map(claim).sum();
            for at in (0..suspects.len()).filter(|at| counts[*at] > 0.0) {
                credits[at].push((event, claim(at) / total));
            }
        }
        for at in 0..suspects.len() {
            let mut sums = [0.0; 2];
            credits[at]
                .iter()
                .for_each(|(event, share)| sums[usize::from(windfalls[*event])] += share);
            chances[at] = ((sums[0] + sums[1]) / tries[at]).clamp(1e-7, 1.0);
            if windfalls.contains(&true) {
                sorts[at] = sums.map(|sum| (sum + 0.01) / (sums[0] + sums[1] + 0.02));
            }
        }
    }
    credits
}
