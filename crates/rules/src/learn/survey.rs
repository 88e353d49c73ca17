//! What is read straight off the play before any rule is learned: each kind's facts.

use std::cmp::Reverse;

use onlooker_scene::{Meaning, Observations, Role};

use super::hiding::hides;
use super::wrecks::wrecks;
use super::{commonest, course, mobile, quantile, share, tally};
use crate::dial::Dial;
use crate::game::{Walls, padded};
use crate::language::{AXES, Aspect, Character, Feature, GAME, Group, MOST_OBJECTS, Pair, Parent};
use crate::language::{FINE, Rule, Rules, Side, Start, Term, swept};
use crate::text::MOST_KINDS;
use crate::timeline::{Stake, Timeline, Tracklet, coarse_axes, usual_speeds};

/// The longest that the player, and anything else, is taken to be only hidden, in seconds.
const HIDING_SECONDS: [f64; 2] = [1.0, 0.35];
/// The longest rest between the steps of what moves only now and then.
const STEP_SECONDS: f64 = 1.0;
/// Places this near are one.
const SAME_PLACE: i32 = 4;
/// After a lost life, an object this near to where one began has gone back there.
const NEAR_START: i32 = 10;
/// An object that keeps further than this from walls on some side is not hemmed in by them.
const WIDEST_MARGIN: i32 = 4;
/// The share of an object's places that may seem to be in a wall, through errors of tracking.
const IN_WALLS: f64 = 0.03;
/// The share of its time that the player spends at an end which stops it.
const LINGERING: f64 = 0.01;
const SMALLEST_CROWD: usize = 4;
const IN_STEP: f32 = 0.7;
const FEWEST_LANDINGS: usize = 10;
/// So many births or places are looked at.
const ENOUGH: usize = 200;

/// Rules that have all their facts and no rule yet, and the play as those facts have it.
pub(super) fn survey(plays: &[Observations]) -> (Rules, Timeline<'_>) {
    let mut characters = cast(plays);
    let mut timeline = Timeline::new(plays, &characters);
    characters = arrange(&timeline, characters);
    timeline.trace(plays, &characters);
    timeline.find_contacts(&characters);
    for (at, known) in characters.iter_mut().enumerate() {
        if known.role == Role::Moving && !known.is_confined {
            known.wrecks = wrecks(&timeline, at);
        }
    }
    if characters.iter().any(|known| !known.wrecks.is_empty()) {
        timeline.trace(plays, &characters);
        timeline.find_contacts(&characters);
    }
    let course = course::fit(&timeline, &characters);
    timeline.date(&course, &characters);
    let (walls, mut coarse) =
        (Walls::new(&timeline.layout.walls), vec![[false; 2]; characters.len()]);
    let has_player = characters.iter().any(|known| timeline.is_player(known));
    for at in (0..characters.len()).filter(|at| *at != GAME) {
        let (parent, known) = (parent(&timeline, &characters, at), &mut characters[at]);
        (known.range, known.most) = (range(&timeline, at, known), most(&timeline, at));
        if known.role == Role::Display {
            continue;
        }
        let is_steered = timeline.is_player(known) || !has_player && known.most == 1;
        known.parent = parent.filter(|_| !timeline.is_player(known));
        known.is_in_step = known.most >= SMALLEST_CROWD && is_in_step(&timeline, at);
        known.lands = lands(&timeline, &walls, at, known.size);
        known.margins = margins(&timeline, &walls, at, known).filter(|_| !known.lands);
        // A dial sets a place, and knows nothing of walls on the way there.
        let is_in_maze = known.margins.is_some() && mobile(known) == [true; 2];
        known.dial = (is_steered && !is_in_maze).then(|| dial(&timeline, at)).flatten();
        let is_free =
            AXES.map(|axis| mobile(known)[axis] && known.dial.is_none_or(|dial| dial.axis != axis));
        let speeds = |axis| usual_speeds(&timeline, at, axis, !is_steered);
        known.speeds = AXES.map(|axis| is_free[axis].then(|| speeds(axis)).flatten());
        // Fractions of a pixel give uneven steps too.
        let has_fractions =
            known.speeds.iter().all(|own| own.iter().flatten().any(|speed| speed % FINE != 0));
        if known.most == 1 && timeline.rate > 30.0 && !has_fractions {
            let found = coarse_axes(&timeline, at);
            coarse[at] = AXES.map(|axis| is_free[axis] && found[axis]);
            known.speeds = AXES.map(|axis| known.speeds[axis].take().filter(|_| !coarse[at][axis]));
        }
    }
    timeline.measure(&characters, &coarse);
    for (at, known) in characters.iter_mut().enumerate().skip(1) {
        known.starts = starts(&timeline, at, known);
        known.restarts = restarts(&timeline, at, known, course.pause);
    }
    let is_own = |known: &Character| {
        timeline.is_player(known)
            || known.parent.is_some_and(|parent| timeline.is_player(&characters[parent.character]))
    };
    let members = Vec::from_iter(
        (0..characters.len())
            .filter(|at| characters[*at].role == Role::Moving && !is_own(&characters[*at])),
    );
    let name = ["anything", "anything else"]
        .into_iter()
        .find(|name| characters.iter().all(|known| known.name != *name));
    let groups = Vec::from_iter(
        name.filter(|_| members.len() > 1).map(|name| Group { name: name.into(), members }),
    );
    (Rules { course, characters, groups }, timeline)
}

/// The game, and a character for each kind that shows.
fn cast(plays: &[Observations]) -> Vec<Character> {
    let (kinds, rate) = (&plays[0].tracks.kinds, plays[0].tracks.frame_rate);
    let mut looks = vec![Vec::new(); kinds.len()];
    for (frame, scene) in plays.iter().flat_map(|play| &play.tracks.scenes).enumerate() {
        for object in &scene.objects {
            let looks = &mut looks[object.kind.min(kinds.len() - 1)];
            looks.extend(
                (looks.len() < ENOUGH || frame % 31 == 0)
                    .then_some(([object.bounds.width, object.bounds.height], object.symbol)),
            );
        }
    }
    let character = |(kind, looks): (&onlooker_scene::Kind, Vec<(Pair, u32)>)| {
        let seconds =
            HIDING_SECONDS[usize::from(!kind.controlled)] * f64::from(kind.role == Role::Moving);
        Some(Character {
            size: commonest(looks.iter().map(|look| look.0))?.map(|side| side.max(1)),
            symbol: commonest(looks.iter().map(|look| look.1))?.min(9999) as i32,
            hides: (seconds * rate).round() as i32,
            is_confined: kind.controlled,
            ..Character::new(&kind.name, kind.role)
        })
    };
    [Character::game()]
        .into_iter()
        .chain(kinds.iter().zip(looks).filter_map(character).take(MOST_KINDS / 2))
        .collect()
}

/// Settles which kinds hide and which are two, and puts them in the order of deciding: what the
/// player steers, and then the steadiest.
fn arrange(timeline: &Timeline, characters: Vec<Character>) -> Vec<Character> {
    let player = characters.iter().position(|known| timeline.is_player(known));
    let mut ranked = Vec::new();
    for (at, known) in characters.iter().enumerate().skip(1) {
        let hides = if Some(at) == player { known.hides } else { hides(timeline, &characters, at) };
        let changes = timeline.of(at).flat_map(|tracklet| {
            (tracklet.start + 3..tracklet.end())
                .map(|frame| (1..3).all(|back| tracklet.step(frame) != tracklet.step(frame - back)))
        });
        let rank = (
            known.role == Role::Display,
            Some(at) != player,
            most(timeline, at) > 1,
            (share(changes) * 1e4) as u32,
        );
        let ways = player.and_then(|player| {
            two_ways(timeline, [at, player], [known.size, characters[player].size])
        });
        for heading in ways.map_or(vec![None], |ways| ways.map(Some).into()) {
            let way = heading
                .map(|way| format!(" going {}", ["left", "right", "up", "down"][way.index()]));
            let name = known.name.clone() + &way.unwrap_or_default();
            ranked.push((rank, Character { name, heading, hides, ..known.clone() }));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    [Character::game()].into_iter().chain(ranked.into_iter().map(|(_, known)| known)).collect()
}

/// The two ways of a kind whose objects come from the player if they go one way, and not if they go
/// the other, as shots and bombs do.
fn two_ways(timeline: &Timeline, [at, player]: [usize; 2], sizes: [Pair; 2]) -> Option<[Side; 2]> {
    let from_player = |side: Side| {
        let goes = |tracklet: &&Tracklet| {
            tracklet.travel()[side.axis] * side.sign()
                > SAME_PLACE + tracklet.travel()[1 - side.axis].abs()
        };
        let is_near = |new: &Tracklet| {
            timeline.at(new.start, player).any(|own| {
                swept([own.place(new.start), sizes[1]], [0; 2], [new.place(0), sizes[0]])
                    <= 3 * SAME_PLACE
            })
        };
        let near = Vec::from_iter(timeline.of(at).filter(goes).map(is_near));
        (near.len() >= 8 && 10 * near.len() >= timeline.of(at).count()).then(|| share(near))
    };
    let pairs = Side::ALL.into_iter().map(|side| [side, Side { onward: !side.onward, ..side }]);
    pairs.filter(|_| at != player).find(|[out, back]| {
        from_player(*out) > Some(0.5) && from_player(*back).is_some_and(|share| share < 0.2)
    })
}

/// How many there may be. Where one comes as another goes, that is one more than ever show.
fn most(timeline: &Timeline, at: usize) -> usize {
    let frames = (0..timeline.ticks.len()).step_by(timeline.ticks.len() / 2000 + 1);
    let most = quantile(
        frames.map(|frame| timeline.at(frame, at).count() as i32).filter(|count| *count > 0),
        0.97,
    )
    .unwrap_or(1) as usize;
    let births = timeline.of(at).filter(|new| timeline.ticks[new.start].is_live).take(ENOUGH);
    let is_full = share(births.map(|new| timeline.at(new.start - 1, at).count() == most)) > 0.5;
    (most + usize::from(is_full)).min(MOST_OBJECTS)
}

/// Whether most of its objects' moves along some axis are made by most of a crowd at once.
fn is_in_step(timeline: &Timeline, at: usize) -> bool {
    AXES.into_iter().any(|axis| {
        let (mut shared, mut moves) = (0.0, 0.0);
        for frame in 1..timeline.ticks.len() {
            let steps = tally(timeline.at(frame, at).map(|one| (one.step(frame)[axis], 1.0)));
            let crowd: f32 = steps.iter().map(|(_, count)| count).sum();
            for (_, count) in steps.into_iter().filter(|(by, _)| *by != 0) {
                let is_shared = crowd >= SMALLEST_CROWD as f32 && count / crowd >= IN_STEP;
                shared += if is_shared { count } else { 0.0 };
                moves += count;
            }
        }
        shared / moves.max(1.0) >= IN_STEP
    })
}

/// For the player, an end at which it has not lingered may be only the end of what was explored.
fn range(timeline: &Timeline, at: usize, known: &Character) -> Option<[Pair; 2]> {
    let places = Vec::from_iter(
        timeline
            .of(at)
            .flat_map(|tracklet| timeline.live(tracklet))
            .filter(|(_, one)| !one.is_guessed)
            .map(|(_, one)| one.position),
    );
    let whole = timeline.layout.walls.bounds();
    let end = |side: Side| {
        let outward = || places.iter().map(|place| place[side.axis] * side.sign());
        let (furthest, usual) = (outward().max()?, quantile(outward(), 0.995)?);
        let edge = [0, [whole.width, whole.height][side.axis] - known.size[side.axis]][side.end()]
            * side.sign();
        let is_near = furthest - usual <= SAME_PLACE || whole.area() == 0;
        let lingers = share(outward().map(|place| place == usual)) >= LINGERING;
        Some(
            side.sign()
                * if is_near || !known.is_confined {
                    furthest
                } else if lingers {
                    usual
                } else {
                    furthest.max(edge)
                },
        )
    };
    let [left, right, top, bottom] = Side::ALL.map(end);
    Some([[left?, right?], [top?, bottom?]])
}

fn dial(timeline: &Timeline, at: usize) -> Option<Dial> {
    let sighting = |frame: usize| {
        let seen =
            timeline.at(frame, at).find_map(|own| own.get(frame)).filter(|one| !one.is_guessed);
        (
            timeline.ticks[frame].action.buttons.direction(),
            seen.filter(|_| timeline.ticks[frame].is_live).map(|one| one.position),
        )
    };
    let plays =
        Vec::from_iter(timeline.games.iter().map(|game| game.clone().map(sighting).collect()));
    Dial::fit(&plays, ((60.0 / timeline.rate).round() as usize).clamp(1, 8))
}

/// The kind whose offsets gather the births into the fewest places, if clearly fewer than their own.
fn parent(timeline: &Timeline, characters: &[Character], at: usize) -> Option<Parent> {
    let mut births =
        Vec::from_iter(timeline.of(at).filter(|new| timeline.ticks[new.start].is_live));
    births = births.iter().copied().step_by(births.len() / ENOUGH + 1).collect();
    let apart = |a: Pair, b: Pair| (a[0] - b[0]).abs().max((a[1] - b[1]).abs());
    let gathered = |mut places: Vec<Pair>| -> usize {
        let take = |_| {
            let near = |centre: Pair| {
                places.iter().filter(|place| apart(**place, centre) <= SAME_PLACE).count()
            };
            let (count, centre) = places
                .iter()
                .take(40)
                .map(|centre| (near(*centre), *centre))
                .max()
                .unwrap_or_default();
            places.retain(|place| apart(*place, centre) > SAME_PLACE);
            count
        };
        (0..3).map(take).sum()
    };
    let from = |other: usize| {
        let offset = |new: &&Tracklet| {
            let offsets = timeline
                .at(new.start - 1, other)
                .map(|old| AXES.map(|axis| new.place(0)[axis] - old.place(new.start - 1)[axis]));
            let reach = 6 * SAME_PLACE + characters[other].size.into_iter().max().unwrap_or(0);
            offsets
                .min_by_key(|offset| offset[0].abs() + offset[1].abs())
                .filter(|offset| apart(*offset, [0; 2]) <= reach)
        };
        (gathered(births.iter().filter_map(offset).collect()), Reverse(other))
    };
    let others = (0..characters.len())
        .filter(|other| *other != at && characters[*other].role == Role::Moving);
    let (count, Reverse(character)) = others.map(from).max()?;
    let alone = gathered(births.iter().map(|new| new.place(0)).collect());
    (count >= 5 && 3 * count >= births.len() && 10 * count > 11 * alone)
        .then_some(Parent { character, aimed: 0 })
}

/// How far a kind keeps from walls on each side, if it is hemmed in by them.
fn margins(timeline: &Timeline, walls: &Walls, at: usize, known: &Character) -> Option<[i32; 4]> {
    let first_room = |(frame, _): &(usize, _)| timeline.ticks[*frame].status.room == 0;
    let live = timeline.of(at).flat_map(|tracklet| timeline.live(tracklet)).filter(first_room);
    // Each place counts once, so that a long wait in a den weighs little.
    let mut places = Vec::from_iter(live.map(|(_, one)| one.position));
    places.sort_unstable();
    places.dedup();
    places = places.iter().copied().step_by(places.len() / (5 * ENOUGH) + 1).collect();
    let in_walls = |margins| {
        share(places.iter().map(|place| walls.meets(padded([*place, known.size], margins))))
    };
    let mut margins = [0, 0, 1, 1].map(|axis| -(known.size[axis] - 1) / 2);
    // The player is tracked best. If it is seen in walls it passes them, as on a one-way platform.
    let most = IN_WALLS * if timeline.is_player(known) { 0.5 } else { 2.0 };
    let astray =
        Some(in_walls(margins)).filter(|share| *share < most && places.len() > ENOUGH / 2)?;
    let allowed = astray + IN_WALLS / if astray == 0.0 { 15.0 } else { 3.0 };
    let mut grows = [true; 4];
    for side in (0..4).cycle().take(4 * (WIDEST_MARGIN - margins.iter().min()?) as usize) {
        margins[side] += i32::from(grows[side] && margins[side] < WIDEST_MARGIN);
        if grows[side] && in_walls(margins) > allowed {
            (margins[side], grows[side]) = (margins[side] - 1, false);
        }
    }
    (grows == [false; 4]).then_some(margins)
}

/// Whether the tops of walls end its falls, while it rises through them.
fn lands(timeline: &Timeline, walls: &Walls, at: usize, size: Pair) -> bool {
    let (mut falls, mut rises) = (Vec::new(), Vec::new());
    for tracklet in timeline.of(at) {
        for (frame, one) in timeline.live(tracklet) {
            let ([_, from], [x, to]) = (one.position, tracklet.place(frame + 1));
            // For each step that reaches a wall, whether it goes on.
            let passes = |by: i32, room: Option<i32>| {
                room.filter(|room| by >= 1.max(*room)).map(|room| by > room)
            };
            falls.extend(passes(to - from, walls.drop([[x, from], size])));
            rises.extend(passes(from - to, Some(walls.room([[x, from], size], Side::at(2)))));
        }
    }
    falls.len().min(rises.len()) >= FEWEST_LANDINGS && share(falls) < IN_WALLS && share(rises) > 0.5
}

/// The objects in the first frame of live play that has the player.
fn starts(timeline: &Timeline, at: usize, known: &Character) -> Vec<Start> {
    let mut counters =
        timeline.layout.counters.iter().filter(|counter| counter.meaning != Meaning::Other);
    if counters.any(|counter| timeline.kinds[counter.kind].name == known.kind) {
        return Vec::new();
    }
    let start = |tracklet: &Tracklet, frame: usize| {
        let one = tracklet.get(frame)?;
        // What moves only now and then goes by its last step, and with none would never begin.
        let soon = (frame..frame + timeline.frames(STEP_SECONDS)).map_while(|at| tracklet.get(at));
        let mut steps = soon.map(|one| one.velocity).skip_while(|by| *by == [0; 2]);
        let step = steps.next().filter(|_| share(steps.map(|by| by == [0; 2])) > 0.5);
        let velocity = step.filter(|_| !known.is_confined).unwrap_or(one.velocity);
        Some(Start { position: one.position, velocity, symbol: one.symbol })
    };
    let game = timeline.games.iter().max_by_key(|game| game.len()).cloned().unwrap_or_default();
    let mut live = game.filter(|frame| timeline.ticks[*frame].is_live).skip(timeline.frames(0.1));
    let frame = if timeline.is_player(known) {
        live.find(|frame| timeline.at(*frame, at).next().is_some())
    } else {
        live.next()
    };
    frame
        .into_iter()
        .flat_map(|frame| timeline.at(frame, at).filter_map(move |own| start(own, frame)))
        .take(MOST_OBJECTS)
        .collect()
}

fn restarts(timeline: &Timeline, at: usize, known: &Character, pause: i32) -> bool {
    let is_back = |&(death, _): &(usize, i32)| {
        let after = death + pause as usize + timeline.frames(0.1);
        let is_at_start = |own: &Tracklet| {
            known.starts.iter().any(|start| {
                swept([own.place(after), [1; 2]], [0; 2], [start.position, [1; 2]]) <= NEAR_START
            })
        };
        let is_live = timeline
            .ticks
            .get(after)
            .is_some_and(|tick| tick.is_live && tick.source[0] == timeline.ticks[death].source[0]);
        is_live.then(|| {
            timeline.at(after, at).all(is_at_start)
                && 2 * timeline.at(after, at).count() >= known.starts.len().saturating_sub(2)
        })
    };
    known.role == Role::Moving
        && share(timeline.events[Stake::Death as usize].iter().filter_map(is_back)) >= 0.5
}

/// Drops the facts that no rule has needed, and adds those that the rules call for.
pub(super) fn settle(rules: &mut Rules) {
    let deadly = |rule: &&Rule| rule.aspect == Aspect::Life;
    let mut fatal = Vec::new();
    for (at, known) in rules.characters.iter().enumerate() {
        let met = known.rules.iter().filter(deadly).filter_map(Rule::contact);
        fatal.extend(met.flat_map(|(whom, _)| [rules.members(&whom), &[at]].concat()));
    }
    let all = rules
        .characters
        .iter()
        .flat_map(|known| &known.rules)
        .filter(|rule| rule.aspect != Aspect::Symbol);
    let looks_matter =
        all.flat_map(Rule::terms).any(|term| term.feature() == Some(Feature::Symbol));
    for (at, known) in rules.characters.iter_mut().enumerate() {
        known.rules.retain(|rule| looks_matter || rule.aspect != Aspect::Symbol);
        // What took a life would take the next at once, if both stayed where they were.
        known.restarts |= fatal.contains(&at) && known.starts.len() <= 8;
        let reads = |feature| {
            known.rules.iter().flat_map(Rule::terms).any(|term| term == Term::Mine(feature))
        };
        let needs = [reads(Feature::Pull), known.decides(Aspect::Appear)];
        known.dial = known.dial.filter(|_| needs[0]);
        known.parent = known.parent.filter(|_| needs[1]);
        known.range = known.range.filter(|_| known.role == Role::Moving);
    }
}
