//! Learns when and where new objects appear: on fire, on a timer, or at a constant hazard.

use onlooker_scene::{Buttons, Scenery};

use super::timeline::{OPENING, Timeline, Tracklet};
use super::{common, median, quantile, share, tally};
use crate::mechanics::game::terrain::Maze;
use crate::mechanics::model::{
    AXES, CERTAIN, Course, Effect, Entity, FINE, Motion, Pair, Rule, Side, Start, Trigger, apart,
    minus,
};

/// An object may show this many frames after the press that made it.
const FIRE_LAG: usize = 8;
/// Places this near are one.
const SAME_PLACE: i32 = 5;
const MOST_WAYS: usize = 8;
/// One that is still in the maze after this many frames has left its den.
const OUT: usize = 16;
/// A formation that was never seen to come back is taken to, after this many frames.
const UNSEEN_RETURN: i32 = 60;

/// Gives each entity its objects at the start, and the rules that bring more.
pub(super) fn fit(
    timeline: &Timeline,
    entities: &mut [Entity],
    fatal: &[[usize; 2]],
    course: &Course,
    walls: &Scenery,
) {
    for at in 0..entities.len() {
        let entity = &entities[at];
        let is_removed = |it: &Entity| {
            it.rules.iter().any(|rule| {
                rule.effects.contains(&Effect::Remove) && matches!(&rule.trigger, Trigger::Touches { others, .. } if others.contains(&at))
            })
        };
        let vanishes = entity.rules.iter().any(|rule| rule.effects.contains(&Effect::Vanish));
        let is_mortal = vanishes || entities.iter().any(is_removed);
        let births = Births::of(timeline, at, fatal, course.pause);
        let mut rules = Vec::new();
        if matches!(entity.motion, Motion::Marches(_)) {
            let waves = births.all.iter().filter(|it| it.is_first).map(|it| it.wait);
            let trigger = Trigger::Fewer {
                count: 1,
                wait: median(waves).unwrap_or(UNSEEN_RETURN),
                fire: false,
            };
            rules.push(Rule::new(trigger, CERTAIN, vec![Effect::Return]));
        } else if let Some(clearance) =
            entity.clearance.filter(|_| !entity.is_player() && timeline.opens(at))
        {
            let starts = timeline.episodes.iter().map(|it| it.frames.start + course.wait as usize);
            let restarts = fatal.iter().map(|it| it[0] + course.pause as usize);
            rules.extend(release(
                timeline,
                at,
                &Maze::new(walls, entity, clearance),
                starts.chain(restarts),
            ));
        } else if is_mortal || !timeline.opens(at) {
            rules.extend(births.rule(timeline, entities, at));
            // With no rule to remove it, it lasts as long as it usually did.
            let lifetime = median(births.all.iter().map(|it| it.tracklet.path.len() as i32));
            let lifetime = lifetime.filter(|_| !vanishes && !rules.is_empty());
            rules.extend(
                lifetime.map(|age| Rule::new(Trigger::Age(age), CERTAIN, vec![Effect::Vanish])),
            );
        }
        let waits_for_birth = rules.first().is_some_and(|it| it.effects != [Effect::Return]);
        entities[at].starts =
            starts(timeline, &entities[at], at, if waits_for_birth { 2 } else { OPENING });
        if waits_for_birth && matches!(entities[at].motion, Motion::Roams { .. }) {
            entities[at].starts.clear();
        }
        // A ball that stands at the start is left over from the game before, and would bar the serve.
        let flies = |it: &Rule| matches!(&it.effects[..], [Effect::Appear { ways, .. }] if ways[0].1[1] != [0; 2]);
        if entities[at].motion == Motion::Straight && rules.first().is_some_and(flies) {
            entities[at].starts.retain(|start| start.velocity != [0; 2]);
        }
        rules.append(&mut entities[at].rules);
        entities[at].rules = rules;
    }
}

/// What roams a maze may begin shut in a den. It is taken to appear when and where it gets out.
fn release(
    timeline: &Timeline,
    entity: usize,
    maze: &Maze,
    starts: impl Iterator<Item = usize>,
) -> Option<Rule> {
    let way_out = |start: usize| {
        let frames =
            (start..timeline.present.len()).take_while(|frame| timeline.statuses[*frame].is_some());
        frames.take(3 * OPENING).find_map(|frame| {
            let is_out = |it: &&Tracklet| {
                it.end() > frame + OUT && [0, OUT].iter().all(|on| maze.is_free(it.at(frame + on)))
            };
            Some(((frame - start) as i32, timeline.at(frame, entity).find(is_out)?.at(frame)))
        })
    };
    let (waits, places): (Vec<_>, Vec<_>) = starts.filter_map(way_out).unzip();
    let place = tally(places, |a, b| apart(*a, *b) <= SAME_PLACE).first()?.1;
    let trigger =
        Trigger::Fewer { count: timeline.most(entity).max(1), wait: median(waits)?, fire: false };
    Some(Rule::new(
        trigger,
        CERTAIN,
        vec![Effect::Appear { at: None, aimed: 0, ways: vec![(1, [place, [0; 2]])] }],
    ))
}

/// The objects of the first episode, in the fullest of its first frames.
fn starts(timeline: &Timeline, entity: &Entity, at: usize, frames: usize) -> Vec<Start> {
    let most = timeline.most(at).max(1) as usize;
    let opening = timeline.episodes[0].frames.clone().take(frames).rev();
    let most = if matches!(entity.motion, Motion::Marches(_)) { usize::MAX } else { most };
    let fullest = opening.max_by_key(|frame| timeline.at(*frame, at).count().min(most));
    let start = |it: &Tracklet| {
        let symbol = tally(it.looks.iter().take(OPENING).map(|it| it.1), i32::eq)[0].1;
        let velocity = match entity.motion {
            Motion::Straight => it.after(it.start + 2, usize::MAX).simplest(),
            // Only the way of its first step counts.
            Motion::Marches(_) => it
                .moves(1)
                .map(|it| it.1)
                .find(|by| *by != [0; 2])
                .unwrap_or_default()
                .map(|by| by.signum() * FINE),
            _ => [0; 2],
        };
        Start { position: it.path[0], velocity, symbol }
    };
    fullest.into_iter().flat_map(|frame| timeline.at(frame, at).take(most).map(start)).collect()
}

struct Birth<'a> {
    tracklet: &'a Tracklet,
    /// Frames of play since their number last changed, and whether it was 0.
    wait: i32,
    is_first: bool,
}

struct Births<'a> {
    all: Vec<Birth<'a>>,
    /// For each frame with room for another, the frames since their number last changed.
    waits: Vec<i32>,
    most: i32,
}

impl<'a> Births<'a> {
    fn of(timeline: &'a Timeline, entity: usize, fatal: &[[usize; 2]], pause: i32) -> Self {
        let mut births = Self { all: Vec::new(), waits: Vec::new(), most: timeline.most(entity) };
        let is_paused = |frame: usize| {
            fatal.iter().any(|it| (it[0] + 1..it[0] + pause as usize).contains(&frame))
        };
        for episode in &timeline.episodes {
            let (mut count, mut wait) = (timeline.at(episode.frames.start, entity).count(), 0);
            for frame in episode.frames.clone().skip(1) {
                // One may end and the next begin on the same frame, which leaves their number as it was.
                wait *= i32::from(timeline.at(frame - 1, entity).all(|it| it.end() > frame));
                let born = timeline
                    .at(frame, entity)
                    .filter(|it| it.start == frame && !is_a_change(timeline, it));
                births.all.extend(born.map(|tracklet| Birth {
                    tracklet,
                    wait,
                    is_first: count == 0,
                }));
                births
                    .waits
                    .extend(((count as i32) < births.most && !is_paused(frame)).then_some(wait));
                let now = timeline.at(frame, entity).count();
                wait = if now == count { wait + i32::from(!is_paused(frame)) } else { 0 };
                count = now;
            }
        }
        births
    }

    fn rule(&self, timeline: &Timeline, entities: &[Entity], entity: usize) -> Option<Rule> {
        if self.all.len() < 2 || self.all.len() * 3 < timeline.of(entity).count() {
            return None;
        }
        let is_fired = |frame: usize| {
            timeline.actions[frame - FIRE_LAG..=frame]
                .iter()
                .any(|it| it.buttons.contains(Buttons::FIRE))
        };
        let fired = share(self.all.iter().map(|it| is_fired(it.tracklet.start)));
        let by_chance = share(timeline.frames().map(is_fired));
        let fire = fired >= 0.75 && fired * self.all.len() as f64 * (fired / by_chance).ln() > 4.0;
        let waits = |share| quantile(self.all.iter().map(|it| it.wait), share).unwrap_or(0);
        let is_timed = waits(0.75) - waits(0.25) <= 2 + waits(0.5) / 10;
        let wait = waits(if is_timed {
            0.5
        } else if fire {
            0.25
        } else {
            0.1
        });
        let (late, ready) = (
            self.all.iter().filter(|it| it.wait >= wait),
            self.waits.iter().filter(|it| **it >= wait),
        );
        let hazard =
            (late.count() * CERTAIN as usize / ready.count().max(1)).clamp(1, CERTAIN as usize);
        let chance = if fire || is_timed { CERTAIN } else { hazard as i32 };
        Some(Rule::new(
            Trigger::Fewer { count: self.most, wait, fire },
            chance,
            vec![self.place(timeline, entities, entity)],
        ))
    }

    /// At fixed places, or from the entity whose offset gathers the births into fewer.
    fn place(&self, timeline: &Timeline, entities: &[Entity], entity: usize) -> Effect {
        let mut births = Vec::from_iter(self.all.iter().map(|it| it.tracklet));
        // The first of those that are alike stands for them, so let it be the best measured.
        births.sort_by_key(|it| std::cmp::Reverse(it.after(it.start + 2, usize::MAX).frames));
        let way = |it: &Tracklet, from: Option<usize>| {
            let velocity =
                if entities[entity].motion == Motion::Straight { launch(it) } else { [0; 2] };
            // Its first places may be clipped, so they are worked back from a later one.
            let lead = if velocity == [0; 2] { 0 } else { (it.path.len() - 1).min(6) };
            let place = AXES.map(|axis| it.path[lead][axis] - velocity[axis] * lead as i32 / FINE);
            let parents =
                from.map(|from| timeline.at(it.start, from).map(|parent| parent.at(it.start)));
            let origin = parents
                .map_or(Some([0; 2]), |parents| parents.min_by_key(|at| apart(*at, place)))?;
            Some([minus(place, origin), velocity])
        };
        let gathered = |from: Option<usize>| {
            let places = tally(births.iter().filter_map(|it| way(it, from)), |a, b| {
                apart(a[0], b[0]) <= SAME_PLACE
            });
            // A parent must do clearly better, since an offset from what stands still is as good.
            places.iter().take(2).map(|it| it.0).sum::<i32>() * if from.is_some() { 3 } else { 4 }
        };
        let parents = (0..entities.len()).filter(|other| *other != entity).map(Some);
        let at = parents.chain([None]).max_by_key(|from| gathered(*from)).flatten();
        let is_like = |a: &[Pair; 2], b: &[Pair; 2]| {
            apart(a[0], b[0]) <= SAME_PLACE && apart(a[1], b[1]) <= 300
        };
        let ways = common(tally(births.iter().filter_map(|it| way(it, at)), is_like), MOST_WAYS);
        let player = entities.iter().position(Entity::is_player);
        let aim = at.zip(player).zip(Side::of(ways[0].1[1]));
        let aimed = aim.map_or(0, |((parent, player), way)| {
            self.aim(timeline, [parent, player], 1 - way.axis)
        });
        Effect::Appear { at, aimed, ways }
    }

    /// How much more often than by chance a birth is from the parent most in line with the player.
    fn aim(&self, timeline: &Timeline, [parent, player]: [usize; 2], axis: usize) -> i32 {
        let (mut aimed, mut expected, mut count) = (0.0, 0.0, 0.0);
        for &Birth { tracklet: born, .. } in &self.all {
            let lines = || timeline.at(born.start, parent).map(|it| it.at(born.start)[axis]);
            let nearest = |to: i32| lines().min_by_key(|line| (line - to).abs());
            let target = timeline
                .at(born.start, player)
                .next()
                .and_then(|it| nearest(it.at(born.start)[axis]));
            if let Some((target, own)) = target.zip(nearest(born.path[0][axis])) {
                let is_same = |a: &i32, b: &i32| (a - b).abs() <= SAME_PLACE;
                aimed += f64::from(is_same(&target, &own));
                expected += 1.0 / tally(lines(), is_same).len() as f64;
                count += 1.0;
            }
        }
        let excess: f64 = aimed - expected;
        let is_clear = excess > 3.0 * f64::sqrt(expected);
        if is_clear { (100.0 * excess / (count - expected)) as i32 * (CERTAIN / 100) } else { 0 }
    }
}

/// The velocity that it sets out with: over all its life where it never turns.
fn launch(it: &Tracklet) -> Pair {
    let first = it.after(it.start + 2, usize::MAX);
    if first.frames * 2 > it.path.len() || AXES.iter().any(|axis| !it.turns(*axis).is_empty()) {
        return first.simplest();
    }
    let frames = it.path.len() - 1;
    let velocity = minus(it.path[frames], it.path[0]).map(|by| by * FINE / frames as i32);
    crate::mechanics::velocity::Flight { velocity, frames }.simplest()
}

/// Whether an object begins where one of its size ends, and so is that one changed or found again.
fn is_a_change(timeline: &Timeline, it: &Tracklet) -> bool {
    let earlier = [1, 8].into_iter().flat_map(|back| &timeline.present[it.start - back]);
    earlier.map(|at| &timeline.tracklets[*at]).any(|old| {
        old.end() <= it.start + 3
            && apart(old.at(it.start), it.path[0]) <= 2 * SAME_PLACE
            && apart(old.size(it.start - 8), it.size(it.start + 8)) <= 3
    })
}
