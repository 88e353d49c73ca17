//! Blames points and deaths on objects. Any object in the few frames before an event may have caused
//! it, so a rule accounts for the event if it covers one of them (multiple-instance learning,
//! Dietterich et al. 1997). Rules are taken by greedy set cover.

use super::list::rounded;
use super::sample::{NONE, Sample, Subject, Windows};
use super::search::{Fix, Search, Stakes, ln, tidy};
use crate::game::FAR;
use crate::language::{Amount, Condition, Feature, Rule, Term};
use crate::timeline::{Stake, Timeline};

const MOST_RULES: usize = 14;
/// Events are few, so the length of their rules counts for less than that of a move's.
const PRICE: f32 = 0.7;
/// What a rule costs beside its conditions, in nats.
const RULE_PRICE: f32 = 2.0;
/// A rule must save this share of all the surprise at the events.
const LEAST_SHARE: f32 = 0.015;

/// However many events the rules account for, so many are taken to be left.
const LEAST_LEFT: f32 = 0.3;

/// A windfall is so many times the median award.
const WINDFALL: i32 = 8;

const MOST_LAGS: isize = 4;

/// A kind's steps: in the whole window of each event, or just so many frames before it.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    sample: &'a Sample,
    lag: Option<isize>,
}

struct Blame<'a> {
    timeline: &'a Timeline<'a>,
    windows: &'a Windows,
    stake: Stake,
    /// The share of the frames that lie just before an event.
    covered: f32,
    /// For each event, its chance by the rules so far.
    chances: Vec<f32>,
}

/// Each rule with its character. Their chances and awards are only rough.
pub(super) fn blame(timeline: &Timeline, samples: &[Sample]) -> Vec<(usize, Rule)> {
    let live = timeline.ticks.iter().filter(|tick| tick.is_live).count().max(1);
    let cover = |windows: &Windows, stake: Stake, chances: Vec<f32>| {
        let covered = windows.events[stake as usize].iter().filter(|event| **event != NONE).count();
        let covered = covered as f32 / live as f32;
        Blame { timeline, windows, stake, covered, chances }.cover(samples)
    };
    let windows = Windows::of(timeline);
    let of_stake =
        |stake: Stake| cover(&windows, stake, vec![0.0; timeline.events[stake as usize].len()]);
    let mut rules = Vec::from_iter(Stake::ALL.into_iter().flat_map(of_stake));
    // Rare, large awards would be lost among the common ones, so they are blamed again by themselves.
    let windfalls = windfalls(timeline, Stake::Gain);
    if windfalls.contains(&true) {
        let chances = windfalls.iter().map(|is_windfall| f32::from(!is_windfall)).collect();
        let mut more = cover(&Windows::of_gains(timeline, &windfalls), Stake::Gain, chances);
        more.retain(|(character, new)| {
            rules
                .iter()
                .all(|(owner, old)| (owner, &old.conditions) != (character, &new.conditions))
        });
        rules.splice(..0, more);
    }
    rules
}

/// For each event, whether it is worth many times the usual one.
pub(super) fn windfalls(timeline: &Timeline, stake: Stake) -> Vec<bool> {
    let awards = timeline.events[stake as usize].iter().map(|(_, points)| *points);
    let usual = super::quantile(awards.clone(), 0.5).unwrap_or(0);
    awards.map(|points| points / WINDFALL >= usual.max(1)).collect()
}

impl Blame<'_> {
    /// The chance that a frame lies just before an event of which no rule tells.
    fn luck(&self) -> f32 {
        let left = self.chances.iter().filter(|chance| **chance < 2.0 * self.covered).count();
        (self.covered * ((left + 1) as f32 / self.chances.len() as f32).clamp(LEAST_LEFT, 1.0))
            .min(0.9)
    }

    fn cover(mut self, samples: &[Sample]) -> Vec<(usize, Rule)> {
        let blamed =
            self.chances.iter().step_by(self.windows.thinning[self.stake as usize] as usize);
        let least =
            LEAST_SHARE * blamed.filter(|chance| **chance == 0.0).count() as f32 * -ln(self.luck());
        let suspects = samples.iter().filter(|sample| {
            sample.subject == Subject::Bodies || sample.character == crate::language::GAME
        });
        // An input can change from one frame to the next, so the player is also tried in each alone.
        let [before, after] = self.timeline.window().map(|frames| frames as isize);
        let suspects = suspects.filter(|_| !self.chances.is_empty()).flat_map(|sample| {
            let lags = (-after..=before)
                .filter(|_| sample.is_player && before + after <= MOST_LAGS)
                .map(Some);
            lags.chain([None]).map(move |lag| Suspect { sample, lag })
        });
        let bound = |suspect| (self.stakes(suspect, false).totals().surprise, suspect, None);
        let (mut queue, mut rules) = (Vec::from_iter(suspects.map(bound)), Vec::new());
        while rules.len() < MOST_RULES {
            queue.sort_by(|a: &(f32, Suspect, Option<Vec<Condition>>), b| a.0.total_cmp(&b.0));
            let Some((gain, suspect, found)) =
                queue.pop().filter(|next| next.0 > least.max(RULE_PRICE))
            else {
                break;
            };
            let Some(conditions) = found else {
                queue.extend(
                    self.search(suspect)
                        .map(|(gain, conditions)| (gain, suspect, Some(conditions))),
                );
                continue;
            };
            let [seen, held_out] = [false, true].map(|is_held_out| {
                self.stakes(suspect, is_held_out).within(suspect.sample, &conditions)
            });
            let (totals, unseen) = (seen.totals(), held_out.totals());
            let chance = totals.rows / (totals.rows + totals.breaks + seen.unseen);
            // Held-out play contradicts it if that has few of the events that it calls for there.
            let due = chance * (unseen.rows + unseen.breaks) * totals.causes / totals.rows;
            let is_known = |(character, rule): &(usize, Rule)| {
                *character == suspect.sample.character && rule.conditions == tidy(&conditions)
            };
            if unseen.causes < due / 2.0 - due.sqrt() || rules.iter().any(is_known) {
                continue;
            }
            for rows in seen.causes().chain(held_out.causes()) {
                let old = &mut self.chances[rows[0].cause as usize];
                let tries =
                    if suspect.lag.is_some() { before + after + 1 } else { rows.len() as isize };
                *old = 1.0 - (1.0 - *old) * (1.0 - chance).powi(tries as i32);
            }
            let amount = if self.stake == Stake::Loss { Amount::whole(-1) } else { Amount::YES };
            rules.push((
                suspect.sample.character,
                Rule {
                    chance: rounded(chance),
                    ..Rule::new(tidy(&conditions), self.stake.aspect(), amount)
                },
            ));
            queue.iter_mut().for_each(|(.., found)| *found = None);
            queue.push((0.5 * gain, suspect, None));
        }
        rules
    }

    /// A piece that is taken lasts one frame, so the search would pass over it for a longer sign.
    fn search(&self, suspect: Suspect) -> Option<(f32, Vec<Condition>)> {
        let (stakes, taking) = (self.stakes(suspect, false), Term::Mine(Feature::Taking));
        let taken = suspect.sample.column(taking).map(|_| vec![Condition::at_least(taking, 1)]);
        let firsts = taken.into_iter().chain([Vec::new()]);
        let found = firsts.filter_map(|first| self.search_from(suspect.sample, &stakes, &first));
        found.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// What the player does not steer must have met something or reached a place. Otherwise it is
    /// likelier a sign of the event, as an explosion is.
    fn search_from(
        &self,
        sample: &Sample,
        stakes: &Stakes,
        first: &[Condition],
    ) -> Option<(f32, Vec<Condition>)> {
        let search = Search::new(sample, self.stake.aspect(), PRICE);
        let grown = search.grow(stakes, first);
        let (gain, conditions) =
            if first.is_empty() { search.polish(stakes, grown.1) } else { grown };
        let rule = Rule::new(tidy(&conditions), self.stake.aspect(), Amount::YES);
        let is_afar = |one: &Condition| one.term.whom().is_some() && one.holds(FAR);
        let merit = match (rule.contact(), rule.edge()) {
            (Some(_), _) => 1.0,
            // That another is far off only tells where that one is.
            _ if conditions.iter().all(is_afar) => return None,
            (None, Some(_)) => 0.7,
            _ if sample.is_player || sample.subject == Subject::Absent => 0.6,
            _ => return None,
        };
        Some((gain * merit, conditions))
    }

    fn stakes(&self, Suspect { sample, lag }: Suspect, of_held_out: bool) -> Stakes {
        let thinning = self.windows.thinning[self.stake as usize] as f32;
        let [before, after] = self.timeline.window();
        let (luck, width) =
            (self.luck(), if lag.is_some() { (before + after + 1) as f32 } else { 1.0 });
        let mut stakes = Stakes {
            unseen: 0.5 * (sample.thinning[1] as f32 / thinning).max(1.0),
            luck: luck / width,
            ..Stakes::default()
        };
        for (row, own) in (0..).zip(&sample.rows) {
            if let Some(cause) = self.windows.blamed(self.stake, own.frame) {
                let date = self.timeline.events[self.stake as usize][cause as usize].0;
                let is_older =
                    own.tracklet.is_none_or(|at| self.timeline.tracklets[at].start < date);
                if !is_older || self.timeline.is_held_out(date) != of_held_out {
                    continue;
                } else if lag.is_some_and(|lag| date as isize - lag != own.frame as isize) {
                    stakes.breaks.push((row, 1.0));
                } else {
                    let chance = 1.0 - (1.0 - luck) * (1.0 - self.chances[cause as usize]);
                    stakes.fixes.push(Fix {
                        row,
                        cause,
                        share: 1.0 - chance,
                        surprise: (1.0 - chance) * ln(width) - ln(chance),
                    });
                }
            } else if own.weight > 0.0
                && own.is_held_out == of_held_out
                && self.timeline.shows(self.stake, own.frame)
                && self.windows.events[self.stake as usize][own.frame] == NONE
            {
                stakes.breaks.push((row, own.weight / thinning));
            }
        }
        stakes.fixes.sort_by_key(|fix| fix.cause);
        stakes
    }
}
