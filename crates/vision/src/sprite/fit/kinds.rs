//! Agglomerative clustering of signatures into kinds, and what each kind is like.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use onlooker_frame::Rect;

use super::control::Response;
use super::presence::Presence;
use super::statistics::{Entry, LONGEST_FLICKER, Statistics, Tracklet};
use crate::sprite::AppearanceModel;
use crate::sprite::appearance::{KindModel, Sprite};
use crate::sprite::blobs::{Signature, gap};
use crate::sprite::mask::Mask;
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
    };
    let scraps = moving.extract_if(.., is_scrap).flatten();
    model.scraps = scraps.take(MOST_STILL).map(|(signature, _)| signature).collect();
    moving.sort_by_key(|members| Reverse(total(members, |entry| entry.travelling_frames)));
    moving.truncate(4 * MOST_KINDS);
    let mut moving = join_recoloured(moving);
    moving.truncate(MOST_KINDS);
    let mut still = still.concat();
    still.sort_by_key(|(_, entry)| Reverse(entry.frames));
    model.still = still.iter().take(MOST_STILL).map(|(signature, _)| *signature).collect();
    model.kinds = moving.iter().map(|members| describe(members, &statistics.tracklets)).collect();

    let homes = moving.iter().map(home).collect();
    let strength = |members: &Members| {
        let mut response = Response::default();
        members.iter().for_each(|(_, entry)| response.add(&entry.response));
        response.strength()
    };
    let strongest = moving.iter().map(strength).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((at, _)) = strongest.filter(|(_, strength)| *strength >= LEAST_CONTROL) {
        model.kinds[at].controlled = true;
    }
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
fn join_recoloured(families: Vec<Members>) -> Vec<Members> {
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
            shapes.first().is_some_and(|usual| known.contains(usual))
                && home(kind).overlaps(home(&members))
                && presence.share_with(theirs) < MOST_MEETING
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
    let tracklets: Vec<&Tracklet> = tracklets
        .iter()
        .filter(|tracklet| {
            tracklet.travelled && signatures.binary_search(&tracklet.signature).is_ok()
        })
        .collect();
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
