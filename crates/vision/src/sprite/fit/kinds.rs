//! Agglomerative clustering of signatures into kinds, and what each kind is like.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::Rect;

use super::control::Response;
use super::presence::Presence;
use super::statistics::{Entry, LONGEST_FLICKER, Statistics, Tracklet};
use crate::sprite::appearance::{KindModel, Scroll};
use crate::sprite::blobs::{Signature, gap};
use crate::sprite::drawing::Sprite;
use crate::sprite::mask::Mask;
use crate::sprite::{AppearanceModel, Doubt};
use crate::union_find::UnionFind;

const MOST_KINDS: usize = 48;
const MOST_DISPLAYS: usize = 8;
const MOST_SPRITES: usize = 32;
const MOST_STILL: usize = 512;
/// The share of its frames on which a thing that moves is usually in a travelling track.
const TRAVELLING_SHARE: f64 = 0.25;
/// A kind needs so many travelling frames, as such a share of all. Much travel excuses much rest.
const ENOUGH_TRAVEL: [(u64, f64); 2] = [(12, TRAVELLING_SHARE), (240, 0.1)];
/// Tracks that take a step less often are only hopping among like things, such as pellets.
const LEAST_STEPS: f64 = 0.004;
/// What spends this share of its time beside something larger is a loose piece of that.
const SCRAP_SHARE: f64 = 0.85;
/// A look that spends this share of its time in the tracks of another is of that one's kind.
const KIN_SHARE: f64 = 0.3;
/// Two kinds of one shape that meet less than this are one kind that changes colour.
const MOST_MEETING: f64 = 0.2;
/// How many of a kind's commonest sprites another's usual shape is looked for in.
const COMPARED_SHAPES: usize = 16;
/// The weakest response to the joystick that counts as control.
const LEAST_CONTROL: f64 = 0.05;
/// The share of the strongest response that is nearly as strong.
const NEARLY: f64 = 0.75;

/// The most play that is asked for to settle that, as a multiple of what there is.
const MOST_TIMES: f64 = 10.0;
const THICKEST_RIPPLE: i32 = 4;
/// The console draws a sprite 8 pixels wide, or doubled.
const WIDEST_SPRITE: u8 = 16;

type Members<'a> = Vec<(Signature, &'a Entry)>;

/// Where its commonest look has been.
fn home(members: &Members) -> Rect {
    members[0].1.area.unwrap_or_default()
}

/// Gives the [`home`] of each moving kind.
pub fn fit(statistics: &Statistics, model: &mut AppearanceModel) -> Vec<Rect> {
    let total = |members: &Members, part: fn(&Entry) -> u64| {
        members.iter().map(|(_, entry)| part(entry)).sum::<u64>()
    };
    let moves = |members: &Members| {
        let travelling = total(members, |entry| entry.travelling_frames);
        let share_of = |count: u64| count as f64 / total(members, |entry| entry.frames) as f64;
        let enough =
            |&(frames, share): &(u64, f64)| travelling >= frames && share_of(travelling) >= share;
        ENOUGH_TRAVEL.iter().any(enough)
            && share_of(total(members, |entry| entry.steps)) >= LEAST_STEPS
    };
    let (mut moving, still): (Vec<_>, Vec<_>) = families(statistics).into_iter().partition(moves);
    let is_scrap = |members: &mut Members| {
        total(members, |entry| entry.attached) as f64
            >= SCRAP_SHARE * total(members, |e| e.frames) as f64
            || is_ripple(members, model)
    };
    let scraps: Members = moving.extract_if(.., is_scrap).flatten().collect();
    model.scraps = scraps.into_iter().take(MOST_STILL).map(|(signature, _)| signature).collect();
    moving.sort_by_key(|members| Reverse(total(members, |entry| entry.travelling_frames)));
    moving.truncate(4 * MOST_KINDS);
    let mut moving = join_recoloured(moving, &statistics.tracklets);
    moving.truncate(MOST_KINDS);
    let mut still = still.concat();
    if let Some(members) = backdrop(&moving).map(|at| &moving[at]) {
        let (colour, area) = (members[0].0.0, home(members));
        model
            .scrolls
            .push(Scroll { rows: [area.top as u16, area.bottom() as u16], colours: vec![colour] });
        moving.retain(|members| members[0].0.0 != colour || !home(members).overlaps(area));
    }
    still.sort_by_key(|(_, entry)| Reverse(entry.frames));
    model.still = still.iter().take(MOST_STILL).map(|(signature, _)| *signature).collect();
    model.kinds = moving.iter().map(|members| describe(members, &statistics.tracklets)).collect();

    let homes = moving.iter().map(home).collect();
    find_controlled(&moving, statistics.frames, model);
    model.kinds.iter_mut().zip(1..).for_each(|(kind, number)| kind.name = format!("kind{number}"));
    for (area, number) in display_areas(statistics, model).into_iter().zip(1..) {
        let name = format!("display{number}");
        model.kinds.push(KindModel {
            name,
            area,
            display: true,
            single: true,
            ..KindModel::default()
        });
    }
    let mut beneath: Vec<_> = statistics.beneath.clone().into_iter().collect();
    beneath.sort_by_key(|(_, count)| Reverse(*count));
    let enough = beneath.iter().map(|(_, count)| count).sum::<u64>() / 16;
    model.ground = beneath
        .into_iter()
        .filter(|(_, count)| *count > enough)
        .map(|(colour, _)| colour)
        .collect();
    if model.ground.is_empty() {
        model.ground.extend(
            model.background.as_ref().and_then(|b| crate::commonest(b.cells.iter().copied())),
        );
    }
    homes
}

fn response(members: &Members) -> Response {
    let mut response = Response::default();
    members.iter().for_each(|(_, entry)| response.add(&entry.response));
    response
}

/// The kind that only shows how the view moves, as clouds do: wide things, far apart, that answer
/// the joystick as one and better than anything else does.
fn backdrop(kinds: &[Members]) -> Option<usize> {
    let strengths = kinds.iter().map(|members| response(members).strength()).enumerate();
    let (at, strength) = strengths.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let total =
        |part: fn(&Entry) -> u64| kinds[at].iter().map(|(_, entry)| part(entry)).sum::<u64>();
    let as_one = 2 * total(|entry| entry.in_step) > total(|entry| entry.steps);
    (strength >= LEAST_CONTROL && as_one && kinds[at][0].0.1 > WIDEST_SPRITE).then_some(at)
}

/// Whether it is a thin strip of scenery that moves along its rows, as a belt or a wave does.
fn is_ripple(members: &Members, model: &AppearanceModel) -> bool {
    let (Signature(colour, ..), area) = (members[0].0, home(members));
    let (Some(background), Some(around)) =
        (&model.background, area.grown(3).intersection(model.bounds()))
    else {
        return false;
    };
    let rows = (around.top..around.bottom()).map(|y| {
        &background.cells[y as usize * background.width..]
            [around.left as usize..around.right() as usize]
    });
    area.height <= THICKEST_RIPPLE
        && 10 * rows.flatten().filter(|&&cell| cell == colour).count() >= around.area() as usize
}

/// The controlled kind moves with the joystick, or failing that turns with it.
fn find_controlled(kinds: &[Members], frames: u64, model: &mut AppearanceModel) {
    let responses: Vec<Response> = kinds.iter().map(response).collect();
    let seen = |at: usize| kinds[at].iter().map(|(_, entry)| entry.frames).sum::<u64>();
    let best = |measure: fn(&Response) -> f64| {
        let all = || responses.iter().map(measure).enumerate();
        let best = all().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 >= LEAST_CONTROL)?;
        // A guided shot answers the stick as well as whoever fired it, but is seen far less.
        let is_owner =
            |it: &(usize, f64)| it.1 >= NEARLY * best.1 && seen(it.0) >= 2 * seen(best.0);
        all().filter(is_owner).max_by(|a, b| a.1.total_cmp(&b.1)).or(Some(best))
    };
    let (moves, turns) = (best(Response::strength), best(Response::turning));
    if let Some((at, _)) =
        moves.filter(|moves| turns.is_none_or(|turns| 2.0 * moves.1 > turns.1)).or(turns)
    {
        model.kinds[at].controlled = true;
    } else if responses.iter().any(Response::has_inputs) {
        let needed = responses.iter().filter_map(|response| response.play_needed(LEAST_CONTROL));
        let times = needed.fold(MOST_TIMES, f64::min).max(2.0);
        model
            .doubts
            .0
            .push(Doubt::NoControl(((frames as f64 * times) as u64).next_multiple_of(600)));
    }
}

/// Groups the looks, the commonest of each group first.
///
/// Each look joins at most one other, so a rare scrap that two kinds share cannot unite them.
fn families(statistics: &Statistics) -> Vec<Members<'_>> {
    let mut all: Members =
        statistics.entries.iter().map(|(signature, entry)| (*signature, entry)).collect();
    all.sort_by_key(|(_, entry)| Reverse(entry.frames));
    let place: BTreeMap<Signature, usize> =
        all.iter().zip(0..).map(|((signature, _), at)| (*signature, at)).collect();
    let mut sets = UnionFind::default();
    sets.reset(all.len());
    let mut founders: Vec<usize> = Vec::new();
    let travels =
        |entry: &Entry| entry.travelling_frames as f64 >= TRAVELLING_SHARE * entry.frames as f64;
    for (at, (signature, entry)) in all.iter().enumerate() {
        let kin = entry
            .within
            .iter()
            .filter(|(other, _)| *other != signature)
            .max_by_key(|(_, frames)| **frames);
        let kin = kin.filter(|(_, frames)| **frames as f64 >= KIN_SHARE * entry.frames as f64);
        let twin = || {
            let alike = |(Signature(colour, width, height), other): (Signature, &Entry)| {
                let near = |a: u8, b: u8| a.abs_diff(b) <= a.min(b) / 4;
                colour == signature.0
                    && near(width, signature.1)
                    && near(height, signature.2)
                    && travels(other) == travels(entry)
            };
            founders.iter().copied().find(|&founder| alike(all[founder]))
        };
        match kin.and_then(|(other, _)| place.get(other).copied()).or_else(twin) {
            Some(other) if sets.root(other) != sets.root(at) => drop(sets.unite(at, other)),
            _ => {}
        }
        founders.extend((sets.root(at) == at).then_some(at));
    }
    let mut families = BTreeMap::<usize, Members>::new();
    all.iter()
        .enumerate()
        .for_each(|(at, member)| families.entry(sets.root(at)).or_default().push(*member));
    families.into_values().collect()
}

/// Games recolour everything between levels, and cycle through colours once they are over.
/// They also resize things, such as a paddle.
fn join_recoloured<'a>(families: Vec<Members<'a>>, tracklets: &[Tracklet]) -> Vec<Members<'a>> {
    let mut joined: Vec<(Members, Vec<Mask>, Presence)> = Vec::new();
    for members in families {
        let mut sprites: Vec<_> =
            members.iter().flat_map(|(_, entry)| entry.sprites.values()).collect();
        sprites.sort_by_key(|(count, _)| Reverse(*count));
        let shapes: Vec<Mask> =
            sprites.iter().take(COMPARED_SHAPES).map(|(_, drawing)| Mask::of(drawing)).collect();
        let mut presence = Presence::default();
        members.iter().for_each(|(_, entry)| presence.add(&entry.presence, 0));
        let same = joined.iter_mut().find(|(kind, known, theirs)| {
            let (Signature(colour, width, height), other) = (members[0].0, kind[0].0);
            let near = |a: u8, b: u8| a.abs_diff(b) <= a.min(b) / 2;
            let resized = colour == other.0
                && near(width, other.1)
                && near(height, other.2)
                && (width == other.1 || height == other.2);
            let meeting = presence.share_with(theirs);
            let recoloured = shapes.first().is_some_and(|usual| known.contains(usual));
            let akin = recoloured || resized;
            let in_turns = || is_single(&travellers(kind.iter().chain(&members), tracklets));
            home(kind).overlaps(home(&members))
                && ((recoloured && meeting < MOST_MEETING) || (akin && in_turns()))
        });
        match same {
            Some((kind, _, theirs)) => {
                kind.extend(members);
                theirs.add(&presence, 0);
            }
            None => joined.push((members, shapes, presence)),
        }
    }
    joined.into_iter().map(|(members, ..)| members).collect()
}

fn describe(members: &Members, tracklets: &[Tracklet]) -> KindModel {
    let mut signatures: Vec<Signature> = members.iter().map(|(signature, _)| *signature).collect();
    signatures.sort_unstable();
    let tracklets = travellers(members.iter(), tracklets);
    let mut sprites: Vec<_> =
        members.iter().flat_map(|(_, entry)| entry.sprites.values()).collect();
    // The first is the usual shape, which must have the commonest size.
    let usual_size = [members[0].0.1, members[0].0.2].map(i32::from);
    sprites.sort_by_key(|(count, drawing)| (drawing.size() != usual_size, Reverse(*count)));
    let usual = sprites.first().map(|(_, drawing)| Mask::of(drawing));
    if let Some(rest) = sprites.get_mut(1..) {
        rest.sort_by_key(|(count, _)| Reverse(*count));
    }
    let sprite = |(_, drawing): &(u64, _)| {
        let corner = usual.map_or([0; 2], |usual| Mask::of(drawing).align(&usual, [0; 2]));
        Sprite { offset: corner.map(|step| -step as i16), drawing: drawing.clone() }
    };
    let gaps = |gap: usize| members.iter().map(|(_, entry)| entry.gaps[gap]).sum::<u64>();
    let sightings: u64 = (0..=LONGEST_FLICKER).map(gaps).sum();
    KindModel {
        single: is_single(&tracklets),
        flicker: (1..=LONGEST_FLICKER).rfind(|&gap| 10 * gaps(gap) > sightings).unwrap_or(0) as u8,
        area: tracklets
            .iter()
            .map(|tracklet| tracklet.area)
            .reduce(Rect::union)
            .unwrap_or_default(),
        sprites: sprites.into_iter().take(MOST_SPRITES).map(sprite).collect(),
        signatures,
        ..KindModel::default()
    }
}

/// The tracklets of some signatures that travelled.
fn travellers<'a, 'm: 'a, 't>(
    members: impl Iterator<Item = &'a (Signature, &'m Entry)>,
    tracklets: &'t [Tracklet],
) -> Vec<&'t Tracklet> {
    let signatures: BTreeSet<Signature> = members.map(|member| member.0).collect();
    tracklets
        .iter()
        .filter(|tracklet| tracklet.travelled && signatures.contains(&tracklet.signature))
        .collect()
}

/// Whether two were hardly ever about at once.
fn is_single(tracklets: &[&Tracklet]) -> bool {
    let mut spans: Vec<_> = tracklets.iter().map(|tracklet| tracklet.frames.clone()).collect();
    spans.sort_by_key(|span| span.start);
    let (mut reached, mut doubled, mut total) = (0, 0, 0);
    for span in spans {
        doubled += span.end.min(reached).saturating_sub(span.start);
        total += span.end - span.start;
        reached = reached.max(span.end);
    }
    50 * doubled <= total
}

/// The places where things that never move keep coming and going.
fn display_areas(statistics: &Statistics, model: &AppearanceModel) -> Vec<Rect> {
    /// Digits this close are one number.
    const DIGIT_GAP: i32 = 6;
    let tracklets = &statistics.tracklets;
    let mut areas: Vec<(Rect, u64)> = Vec::new();
    for tracklet in tracklets
        .iter()
        .filter(|tracklet| !tracklet.travelled && tracklet.frames.end - tracklet.frames.start >= 20)
    {
        let is_token = |kind: &KindModel| {
            kind.signatures.contains(&tracklet.signature) && !kind.may_rest_at(tracklet.area)
        };
        if model.still.contains(&tracklet.signature) || model.kinds.iter().any(is_token) {
            let (mut area, mut frames) =
                (tracklet.area, tracklet.frames.end - tracklet.frames.start);
            let beside = |a: Rect, b: Rect| {
                gap(a, b) <= DIGIT_GAP && a.top < b.bottom() && b.top < a.bottom()
            };
            while let Some(at) = areas.iter().position(|(other, _)| beside(area, *other)) {
                let (other, more) = areas.swap_remove(at);
                (area, frames) = (area.union(other), frames + more);
            }
            areas.push((area, frames));
        }
    }
    areas
        .retain(|(area, _)| area.height <= 32 && area.area() >= 12 && !statistics.is_roamed(*area));
    let counters = || model.counters.iter().map(|counter| counter.area);
    let pieces = model.placed_pieces();
    areas.retain(|(area, _)| {
        !counters()
            .chain(pieces.iter().map(|piece| piece.bounds))
            .any(|taken| taken.overlaps(*area))
    });
    areas.sort_by_key(|(area, frames)| (Reverse(*frames), area.top, area.left));
    areas.truncate(MOST_DISPLAYS);
    areas.extend(counters().map(|area| (area, 0)));
    areas.sort_by_key(|(area, _)| (area.top, area.left));
    areas.into_iter().map(|(area, _)| area).collect()
}
