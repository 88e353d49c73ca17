//! Dates points and deaths from their causes. A game tells of them later, by a steady delay.

use std::collections::BTreeMap;

use onlooker_scene::Status;

use super::{Stake, Timeline, Tracklet};
use crate::language::{AXES, Aspect, Character, Course, LARGEST, Rule};

/// The longest delays that are looked for, and the longest wait before play goes on, in seconds.
const POINTS_SECONDS: f64 = 0.8;
const DEATH_SECONDS: f64 = 5.0;
const WAIT_SECONDS: f64 = 8.0;
/// A death's cause may come so long before the player stops answering, or after.
const SLACK_SECONDS: f64 = 0.5;
/// A sign must tell so many nats, and this share of what the best does.
const LEAST_EVIDENCE: f64 = 6.0;
const RIVAL_SHARE: f64 = 0.5;
/// A touch must come before this share of the awards, and of the deaths, that the commonest sign does.
const TOUCH_SHARES: [f64; 2] = [0.8, 0.5];
const LEAST_PRECISION: f64 = 0.15;
const MOST_EVENTS: usize = 400;

/// What may come at a steady time before an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Touch(usize, Option<usize>),
    /// Any touch of this character's.
    AnyTouch(usize),
    /// It takes a piece. In a row of them it may never stop touching one.
    Taking(usize),
    End(usize),
    /// The player takes on a look.
    Look(i32),
    /// Fire goes down.
    Fire,
}

impl Sign {
    fn is_touch(self) -> bool {
        matches!(self, Self::Touch(..) | Self::AnyTouch(_) | Self::Taking(_))
    }
}

impl Timeline<'_> {
    /// Each event at the frame in which the game told of it. A number that falls was misread or
    /// has wrapped round, and is no award. Nor is the sum of all that came while it was hidden.
    pub fn told(&self, stake: Stake, course: &Course) -> Vec<(usize, i32)> {
        let rise =
            |old: Option<i64>, new: Option<i64>| old.zip(new).map_or(0, |(old, new)| new - old);
        let amount = |before: &Status, now: &Status| match stake {
            Stake::Gain => rise(before.score, now.score),
            Stake::Loss => rise(before.opponent, now.opponent),
            Stake::Death => {
                (now.life_lost || now.over && !before.over && course.lives == Some(1)).into()
            }
        };
        let frames = self.games.iter().flat_map(|game| game.start + 1..game.end);
        let all = frames
            .filter(|frame| self.shows(stake, frame - 1))
            .map(|frame| (frame, amount(self.ticks[frame - 1].status, self.ticks[frame].status)));
        all.filter(|(_, amount)| (1..=LARGEST.into()).contains(amount))
            .map(|(frame, amount)| (frame, amount as i32))
            .collect()
    }

    /// Moves each event back to its cause, and marks the frames in which no game is played.
    pub fn date(&mut self, course: &Course, characters: &[Character]) {
        let start_of =
            |frame: usize| self.games[self.games.partition_point(|game| game.end <= frame)].start;
        self.events = Stake::ALL.map(|stake| {
            let delay = if stake == Stake::Death { course.life_delay } else { course.points_delay };
            let dated = |(frame, amount): (usize, i32)| {
                (frame.saturating_sub(delay as usize).max(start_of(frame) + 1), amount)
            };
            self.told(stake, course).into_iter().map(dated).collect()
        });
        let (departures, slack) = (self.fatal_departures(characters), self.slack());
        for (date, _) in &mut self.events[Stake::Death as usize] {
            let near = departures.iter().filter(|frame| frame.abs_diff(*date) <= slack);
            *date = near.min_by_key(|frame| frame.abs_diff(*date)).map_or(*date, |frame| *frame);
        }
        for game in &self.games {
            // A death in its last frames would never be told of.
            let live = game.start + 1..game.end.saturating_sub(course.life_delay as usize);
            game.clone().for_each(|frame| self.ticks[frame].is_live = live.contains(&frame));
        }
        let deaths =
            self.events[Stake::Death as usize].iter().map(|(frame, _)| (*frame, course.pause));
        deaths.clone().for_each(|(frame, _)| self.ticks[frame].is_live = true);
        for (frame, idle) in
            Vec::from_iter(deaths.chain(self.games.iter().map(|game| (game.start, course.wait))))
        {
            let end = self.games[self.games.partition_point(|game| game.end <= frame)].end;
            self.ticks[frame + 1..end.min(frame + 1 + idle as usize)]
                .iter_mut()
                .for_each(|tick| tick.is_live = false);
        }
    }

    /// The frames in which an object leaves where its rules take a life for that.
    fn fatal_departures(&self, characters: &[Character]) -> Vec<usize> {
        let is_fatal = |one: &&Tracklet| {
            let rules = characters[one.character].running();
            let rules = rules.filter(|rule| rule.aspect == Aspect::Life && rule.awaits_leaving());
            rules.filter_map(Rule::edge).any(|(side, limit)| one.ends_beyond(side, limit))
                && self.games.binary_search_by_key(&one.end(), |game| game.end).is_err()
        };
        self.tracklets.iter().filter(is_fatal).map(Tracklet::end).collect()
    }

    /// How many frames a death's cause may lie from its date.
    pub fn slack(&self) -> usize {
        self.frames(SLACK_SECONDS)
    }

    /// The frames in which an event's cause is looked for, counted from its date.
    pub fn window(&self) -> [usize; 2] {
        [self.frames(0.1).max(2), self.frames(0.06)]
    }

    /// The same for one rule. A game may tell of some points at the vanishing that brings them,
    /// though it is late with the rest.
    pub fn window_of(&self, rule: &Rule, course: &Course) -> [usize; 2] {
        let [before, after] = self.window();
        let is_prompt = rule.aspect == Aspect::Points && rule.awaits_leaving();
        [before, after + if is_prompt { course.points_delay as usize } else { 0 }]
    }

    /// Finds a course's delays, its wait and its pause.
    pub fn time(&self, characters: &[Character], course: &mut Course) {
        let player = characters.iter().position(|known| self.is_player(known));
        let (mut signs, answers) = (self.signs(player), self.answers(player));
        let frames =
            |stake| Vec::from_iter(self.told(stake, course).into_iter().map(|(frame, _)| frame));
        let (mut points, deaths) =
            ([frames(Stake::Gain), frames(Stake::Loss)].concat(), frames(Stake::Death));
        points = points.iter().copied().step_by(points.len() / MOST_EVENTS + 1).collect();

        // The latest touch that tells about as much as anything does, or else what tells most.
        let found = self.regular(&signs, &points, self.frames(POINTS_SECONDS), TOUCH_SHARES[0]);
        let latest = found.iter().filter(|sign| sign.1.is_touch()).min_by_key(|sign| sign.0);
        let delay =
            latest.or(found.iter().max_by(|a, b| a.2.total_cmp(&b.2))).map_or(0, |sign| sign.0);

        signs.remove(&Sign::Fire);
        let deaf = |from: &[usize], way: isize, seconds: f64| {
            deaf_span(&answers, from, way, self.frames(seconds))
        };
        let (before, slack) = (deaf(&deaths, -1, DEATH_SECONDS), self.slack());
        let mut found = self.regular(&signs, &deaths, before + slack, TOUCH_SHARES[1]);
        found.retain(|sign| sign.0 + slack >= before);
        let is_own = |sign: Sign| match sign {
            Sign::Touch(one, other) => {
                player.is_some_and(|player| [Some(one), other].contains(&Some(player)))
            }
            sign => Some(sign) == player.map(Sign::AnyTouch),
        };
        let own = found.iter().filter(|sign| is_own(sign.1)).max_by(|a, b| a.2.total_cmp(&b.2));
        let life_delay =
            own.or(found.iter().max_by_key(|sign| sign.0)).map_or(before, |sign| sign.0);

        let starts = Vec::from_iter(self.games.iter().map(|game| game.start));
        let is_midway = |frame: &usize| {
            self.games.iter().any(|game| game.contains(frame) && frame + slack < game.end)
        };
        let after =
            deaf(&Vec::from_iter(deaths.iter().copied().filter(is_midway)), 1, WAIT_SECONDS);
        (course.points_delay, course.life_delay) = (delay as i32, life_delay as i32);
        (course.pause, course.wait) =
            ((life_delay + after) as i32, deaf(&starts, 1, WAIT_SECONDS) as i32);
    }

    /// For each frame, how much it shows of a game that is played: above 0 where the player goes
    /// with the stick, and below where it does not, or where nothing moves.
    fn answers(&self, player: Option<usize>) -> Vec<f64> {
        let lag = self.frames(0.03);
        let agreement = |frame: usize| {
            let sticks = [0, lag]
                .map(|ago| self.ticks[frame.saturating_sub(ago)].action.buttons.direction());
            let by = player
                .and_then(|player| self.at(frame, player).next())
                .map_or([0; 2], |own| own.step(frame));
            AXES.map(|axis| (sticks[0][axis] + sticks[1][axis]).signum())
                .map(f64::from)
                .into_iter()
                .zip(by)
                .map(|(push, by)| [push.abs(), push * f64::from(by.signum())])
        };
        let mut usual = [[1.0, 0.0]; 2];
        for (axis, [push, agreed]) in
            (0..self.ticks.len()).flat_map(|frame| agreement(frame).enumerate())
        {
            usual[axis] = [usual[axis][0] + push, usual[axis][1] + agreed];
        }
        let usual = usual.map(|[pushes, agreed]| agreed / pushes);
        let moves = Vec::from_iter(self.ticks.iter().enumerate().map(|(frame, tick)| {
            tick.present.iter().any(|at| self.tracklets[*at].step(frame) != [0; 2])
        }));
        let busy = moves.iter().filter(|moves| **moves).count() as f64 / moves.len() as f64;
        let answer = |frame: usize| {
            let each = agreement(frame)
                .zip(usual)
                .map(|([push, agreed], usual)| usual * (agreed - push * usual / 2.0));
            each.sum::<f64>() + 0.05 * (f64::from(moves[frame]) - 0.7 * busy)
        };
        (0..self.ticks.len()).map(answer).collect()
    }

    fn signs(&self, player: Option<usize>) -> BTreeMap<Sign, Vec<usize>> {
        let mut signs = BTreeMap::<Sign, Vec<usize>>::new();
        for touch in &self.touches {
            let (one, other) = (touch.character, touch.other);
            let pair = other.map_or(Sign::Touch(one, None), |other| {
                Sign::Touch(one.min(other), Some(one.max(other)))
            });
            let any = other.into_iter().flat_map(|other| [one, other].map(Sign::AnyTouch));
            any.chain([pair]).for_each(|sign| signs.entry(sign).or_default().push(touch.frame));
        }
        for (frame, changes) in &self.changes {
            let taker = changes.iter().find_map(|(_, taker)| *taker);
            if let Some(character) = taker.map(|at| self.tracklets[at].character) {
                signs.entry(Sign::Taking(character)).or_default().push(*frame);
            }
        }
        for tracklet in &self.tracklets {
            if self.ends_in_play(tracklet) {
                signs.entry(Sign::End(tracklet.character)).or_default().push(tracklet.end());
            }
            let pairs = (tracklet.start + 1..).zip(tracklet.sightings.windows(2));
            for (frame, pair) in pairs.take_while(|_| Some(tracklet.character) == player) {
                if pair[0].symbol != pair[1].symbol {
                    signs.entry(Sign::Look(pair[1].symbol)).or_default().push(frame);
                }
            }
        }
        let fires =
            |frame: usize| self.ticks[frame].action.buttons.contains(onlooker_scene::Buttons::FIRE);
        signs.insert(
            Sign::Fire,
            (1..self.ticks.len()).filter(|frame| fires(*frame) && !fires(frame - 1)).collect(),
        );
        signs.values_mut().for_each(|frames| frames.sort_unstable());
        signs
    }

    /// The signs that come at a steady time before some events: that time, the sign, and its nats.
    fn regular(
        &self,
        signs: &BTreeMap<Sign, Vec<usize>>,
        events: &[usize],
        longest: usize,
        touch_share: f64,
    ) -> Vec<(usize, Sign, f64)> {
        let (jitter, all, mut found) =
            (self.frames(0.03), events.len() as f64, Vec::<((usize, Sign, f64), f64)>::new());
        for (sign, frames) in signs {
            // For each delay, the events that have the sign about then, and just then.
            let mut hits = vec![[0.0; 2]; longest + 1];
            for event in events {
                let near =
                    &frames[frames.partition_point(|frame| frame + longest + jitter < *event)..];
                let mut counted = longest + 1;
                for frame in near.iter().take_while(|frame| **frame <= event + jitter) {
                    let [least, most] =
                        [event.saturating_sub(frame + jitter), event + jitter - frame];
                    hits[least.min(counted)..counted.min(most + 1)]
                        .iter_mut()
                        .for_each(|hits| hits[0] += 1.0);
                    hits.get_mut(event.saturating_sub(*frame))
                        .into_iter()
                        .for_each(|hits| hits[1] += 1.0);
                    counted = counted.min(least);
                }
            }
            let chance =
                1.0 - (-((frames.len() * (2 * jitter + 1)) as f64) / self.ticks.len() as f64).exp();
            let best = hits
                .iter()
                .enumerate()
                .rev()
                .max_by(|a, b| a.1.partial_cmp(b.1).unwrap_or(std::cmp::Ordering::Equal));
            let Some((delay, &[hits, _])) =
                best.filter(|best| best.1[0] > 2.0_f64.max(chance * all))
            else {
                continue;
            };
            let misses = (all - hits) * ((1.0 - hits / all).max(1e-9) / (1.0 - chance)).ln();
            // A touch that is nearly always harmless was only a near miss.
            let is_harmless = sign.is_touch()
                && hits < LEAST_PRECISION * frames.len().min(3 * MOST_EVENTS) as f64;
            found.extend(
                (!is_harmless)
                    .then_some(((delay, *sign, hits * (hits / all / chance).ln() + misses), hits)),
            );
        }
        let best = found
            .iter()
            .fold([0.0_f64; 2], |best, (sign, hits)| [best[0].max(sign.2), best[1].max(*hits)]);
        // What follows from an event is steadier than the touch that caused it.
        found.retain(|((_, sign, nats), hits)| match sign.is_touch() {
            true => {
                *nats >= LEAST_EVIDENCE.max(RIVAL_SHARE / 3.0 * best[0])
                    && *hits >= touch_share * best[1]
            }
            false => *nats >= LEAST_EVIDENCE.max(RIVAL_SHARE * best[0]),
        });
        found.into_iter().map(|(sign, _)| sign).collect()
    }
}

/// For how many frames from some moments, going one `way` in time, the game is not played. It is
/// the change point of a cumulative sum (Page 1954).
fn deaf_span(answers: &[f64], from: &[usize], way: isize, longest: usize) -> usize {
    let (mut sum, mut best) = (0.0, (-0.5, 0));
    for span in 1..=longest {
        sum += from
            .iter()
            .filter_map(|frame| answers.get(frame.checked_add_signed(way * span as isize)?))
            .sum::<f64>();
        best = if sum < best.0 { (sum, span) } else { best };
    }
    best.1
}
