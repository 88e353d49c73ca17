//! Agglomerative clustering of signatures into kinds, and what each kind is like.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::Rect;

use super::control::Controls;
use super::player;
use super::presence::Presence;
use super::statistics::{Entry, Family, LONGEST_FLICKER, Statistics, Tracklet};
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
/// What never moves must stay for so many sixtieths of a second in each of so many places, and be
/// so many pixels wide and high. The background may hold only so many times its area of its colour.
const STAY_TICKS: u32 = 60;
const FEWEST_PLACES: usize = 3;
const SMALLEST_STANDING: u8 = 4;
const MOST_BACKGROUND: usize = 4;
/// Frames that count as one moment. More than a flicker lasts.
const MOMENT: u32 = 8;
/// The most play that is asked for to find the player, as a multiple of what there is.
const MOST_TIMES: f64 = 10.0;
/// The pixels by which one thing's sizes may differ, in plain frames and in pooled ones.
const SMEARS: [u8; 2] = [1, 4];
const LEAST_ROAMING: i32 = 4;
const THICKEST_RIPPLE: i32 = 4;
/// The console draws a sprite 8 pixels wide, or doubled.
const WIDEST_SPRITE: u8 = 16;

/// Gives the home of each moving kind.
pub fn fit(statistics: &Statistics, model: &mut AppearanceModel) -> Vec<Rect> {
    let Statistics { controls, tracklets, .. } = statistics;
    let travel = |family: &Family| family.total(|entry| entry.travelling_frames);
    let moves = |family: &Family| {
        let share_of = |count: u64| count as f64 / family.frames() as f64;
        let enough = |&(frames, share): &(u64, f64)| {
            travel(family) >= frames && share_of(travel(family)) >= share
        };
        ENOUGH_TRAVEL.iter().any(enough) && share_of(family.steps()) >= LEAST_STEPS
    };
    let (mut moving, mut still): (Vec<_>, Vec<_>) =
        families(statistics).into_iter().partition(moves);
    // A paddle that rests against a wall of its colour looks like a ripple.
    let is_scrap = |family: &mut Family| {
        family.total(|entry| entry.attached) as f64 >= SCRAP_SHARE * family.frames() as f64
            || is_ripple(family, model)
                && player::evidence(family, controls) < player::LEAST_EVIDENCE
    };
    let scraps = Vec::from_iter(moving.extract_if(.., is_scrap).flat_map(|family| family.0));
    model.scraps = scraps.into_iter().take(MOST_STILL).map(|(signature, _)| signature).collect();
    moving.sort_by_key(|family| Reverse(travel(family)));
    moving.truncate(4 * MOST_KINDS);
    drop_composites(&mut moving);
    let mut moving = join_recoloured(moving, tracklets, model);
    moving.truncate(MOST_KINDS);
    if let Some(family) = backdrop(&moving, controls) {
        let (colour, area) = (family.usual().0, family.home());
        model
            .scrolls
            .push(Scroll { rows: [area.top as u16, area.bottom() as u16], colours: vec![colour] });
        moving.retain(|family| family.usual().0 != colour || !family.home().overlaps(area));
    }

    // The player may stay put while it turns, or while the world goes by.
    let movers = BTreeSet::from_iter(moving.iter().map(Family::usual));
    moving.append(&mut still);
    let player = player::take(&mut moving, controls);
    let (mut moving, mut still): (Vec<_>, Vec<_>) =
        moving.into_iter().partition(|family| movers.contains(&family.usual()));
    let steered = player.as_ref().ok().map(Family::usual);
    match player {
        Ok(player) => moving.push(player),
        Err(evidence) if !controls.iter().all(Controls::is_idle) => {
            let times = (2.0 * player::LEAST_EVIDENCE / evidence).clamp(2.0, MOST_TIMES);
            let frames = (controls.len() as f64 * times) as u64;
            model.doubts.0.push(Doubt::NoControl(frames.next_multiple_of(600)));
        }
        Err(_) => {}
    }
    let field = tracklets_of(&Vec::from_iter(&moving), tracklets)
        .iter()
        .map(|own| own.area)
        .reduce(Rect::union);
    let is_standing = |family: &mut Family| {
        field.is_some_and(|field| comes_and_goes(family, tracklets, field, model))
    };
    let standing = Vec::from_iter(still.extract_if(.., is_standing).take(MOST_KINDS / 4));
    moving.sort_by_key(|family| Reverse(travel(family)));
    let mut still = Vec::from_iter(still.into_iter().flat_map(|family| family.0));
    still.sort_by_key(|(_, entry)| Reverse(entry.frames));
    model.still = still.iter().take(MOST_STILL).map(|(signature, _)| *signature).collect();
    let kind = |family: &Family| describe(family, tracklets, Some(family.usual()) == steered);
    let anywhere =
        |family| KindModel { single: false, area: field.unwrap_or_default(), ..kind(family) };
    model.kinds = moving.iter().map(kind).chain(standing.iter().map(anywhere)).collect();

    let homes = moving.iter().map(Family::home).collect();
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

/// Drops each look that is only some copies of a commoner family's, touching.
fn drop_composites(families: &mut Vec<Family>) {
    let shape =
        |entry: &Entry| Some(Mask::of(&entry.sprites.values().max_by_key(|sprite| sprite.0)?.1));
    let plural = families.iter().filter(|family| family.crowd() > 1.5);
    let usual = Vec::from_iter(plural.filter_map(|family| {
        Some((family.0[0], shape(family.0[0].1).filter(|shape| !shape.is_box())?))
    }));
    for family in families.iter_mut() {
        family.0.retain(|(signature, entry)| {
            let mut others = usual
                .iter()
                .filter(|((own, other), _)| own.0 == signature.0 && other.frames > entry.frames);
            !others.any(|(_, part)| shape(entry).is_some_and(|whole| whole.cover(part).is_some()))
        });
    }
    families.retain(|family| !family.0.is_empty());
}

/// Whether something that never moves is an object, as a pickup is: it keeps one look, and stands
/// now here and now there in the `field` of play.
fn comes_and_goes(
    family: &Family,
    tracklets: &[Tracklet],
    field: Rect,
    model: &AppearanceModel,
) -> bool {
    let (Signature(colour, width, height), usual) = family.0[0];
    let mut places: Vec<&Tracklet> = Vec::new();
    for tracklet in tracklets.iter().filter(|tracklet| tracklet.signature == family.usual()) {
        let Tracklet { frames, area, .. } = tracklet;
        let stays = frames.end - frames.start >= model.pace.frames(STAY_TICKS).into();
        // What comes all at once is laid out, as scenery is.
        let is_old =
            |other: &&Tracklet| other.area.overlaps(*area) || other.frames.start == frames.start;
        if stays && area.overlaps(field) && !places.iter().any(is_old) {
            places.push(tracklet);
        }
    }
    let is_scenery = model.background.as_ref().is_some_and(|background| {
        background.cells.iter().filter(|&&cell| cell == colour).count()
            > MOST_BACKGROUND * usize::from(width) * usize::from(height)
    });
    places.len() >= FEWEST_PLACES
        && width.min(height) >= SMALLEST_STANDING
        && 2 * usual.frames >= family.frames()
        && !is_scenery
}

/// The kind that only shows how the view moves, as clouds do: wide things, far apart, that go
/// against the joystick as one.
fn backdrop<'k, 'a>(kinds: &'k [Family<'a>], controls: &[Controls]) -> Option<&'k Family<'a>> {
    let is_wide = |family: &&Family| family.usual().1 > WIDEST_SPRITE;
    kinds.iter().filter(is_wide).find(|family| {
        family.moves_as_one()
            && player::contingency(family, controls).opposed >= player::LEAST_EVIDENCE
    })
}

/// Whether it is a thin strip of scenery that moves along its rows, as a belt or a wave does.
fn is_ripple(family: &Family, model: &AppearanceModel) -> bool {
    let (Signature(colour, ..), area) = (family.usual(), family.home());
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

/// Groups the looks, the commonest of each group first.
///
/// Each look joins at most one other, so a rare scrap that two kinds share cannot unite them.
fn families(statistics: &Statistics) -> Vec<Family<'_>> {
    let mut all: Vec<_> =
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
    let mut families = BTreeMap::<usize, Vec<_>>::new();
    all.iter()
        .enumerate()
        .for_each(|(at, member)| families.entry(sets.root(at)).or_default().push(*member));
    families.into_values().map(Family).collect()
}

/// Games recolour everything between levels, and cycle through colours once they are over.
/// They also resize things, such as a paddle, and pooling draws a fast thing longer than a slow one.
fn join_recoloured<'a>(
    families: Vec<Family<'a>>,
    tracklets: &[Tracklet],
    model: &AppearanceModel,
) -> Vec<Family<'a>> {
    let is_pooled = model.pace.0 > 0;
    let mut joined: Vec<(Family, Vec<Mask>, Presence)> = Vec::new();
    for family in families {
        let mut sprites = family.sprites();
        sprites.sort_by_key(|(count, _)| Reverse(*count));
        let shapes: Vec<Mask> =
            sprites.iter().take(COMPARED_SHAPES).map(|(_, drawing)| Mask::of(drawing)).collect();
        let moments = || family.sightings().map(|(frame, _)| frame / MOMENT);
        let presence = Presence::of(moments());
        // What never comes clear of the picture's side has not shown its shape.
        let is_cut_off = family.0.iter().all(|(look, entry)| {
            let area = entry.area.unwrap_or_default();
            area.width == look.1.into() && (area.left == 0 || area.right() == model.bounds().width)
        });
        let same = joined.iter_mut().find(|(kind, known, theirs)| {
            let (Signature(colour, width, height), other) = (family.usual(), kind.usual());
            let near = |a: u8, b: u8| a.abs_diff(b) <= a.min(b) / 2;
            let stretched = near(width, other.1)
                && near(height, other.2)
                && (width == other.1 || height == other.2);
            let growth = width.abs_diff(other.1).max(height.abs_diff(other.2));
            let resized =
                colour == other.0 && (stretched || growth <= SMEARS[usize::from(is_pooled)]);
            let meeting = presence.share_with(theirs);
            let recoloured = shapes.first().is_some_and(|usual| known.contains(usual));
            let akin = recoloured || resized;
            let in_turns = || is_single(&tracklets_of(&[kind, &family], tracklets));
            let shares_tracks = colour == other.0
                && (is_cut_off
                    || family.shared_frames(kind) as f64 >= KIN_SHARE * family.frames() as f64);
            kind.home().overlaps(family.home())
                && (shares_tracks || (recoloured && meeting < MOST_MEETING) || (akin && in_turns()))
        });
        match same {
            Some((kind, _, theirs)) => {
                theirs.extend(moments());
                kind.0.extend(family.0);
            }
            None => joined.push((family, shapes, presence)),
        }
    }
    joined.into_iter().map(|(family, ..)| family).collect()
}

fn describe(family: &Family, tracklets: &[Tracklet], controlled: bool) -> KindModel {
    let mut signatures = Vec::from_iter(family.0.iter().map(|(signature, _)| *signature));
    signatures.sort_unstable();
    let (tracklets, mut sprites) = (tracklets_of(&[family], tracklets), family.sprites());
    // The first is the usual shape. It has the commonest size, unless that is seen in one place
    // only, as that of a paddle is which rests half behind a wall.
    let roams = |(Signature(_, width, height), entry): &&(Signature, &Entry)| {
        entry.area.is_some_and(|area| {
            area.width + area.height > i32::from(*width) + i32::from(*height) + LEAST_ROAMING
        })
    };
    let (Signature(_, width, height), _) = family.0.iter().find(roams).unwrap_or(&family.0[0]);
    let usual_size = [*width, *height].map(i32::from);
    sprites.sort_by_key(|(count, drawing)| (drawing.size() != usual_size, Reverse(*count)));
    let usual = sprites.first().map(|(_, drawing)| Mask::of(drawing));
    if let Some(rest) = sprites.get_mut(1..) {
        rest.sort_by_key(|(count, _)| Reverse(*count));
    }
    let sprite = |(_, drawing): &(u64, _)| {
        let corner = usual.map_or([0; 2], |usual| Mask::of(drawing).align(&usual, [0; 2]));
        Sprite { offset: corner.map(|step| -step as i16), drawing: drawing.clone() }
    };
    let gaps = |gap: usize| family.0.iter().map(|(_, entry)| entry.gaps[gap]).sum::<u64>();
    let sightings: u64 = (0..=LONGEST_FLICKER).map(gaps).sum();
    KindModel {
        controlled,
        // A player that hops leaves a track behind, and takes it up again when it hops back.
        single: is_single(&tracklets) || controlled && family.moving_crowd() < 1.5,
        flicker: (1..=LONGEST_FLICKER).rfind(|&gap| 10 * gaps(gap) > sightings).unwrap_or(0) as u8,
        area: tracklets
            .iter()
            .map(|tracklet| tracklet.area)
            .reduce(Rect::union)
            .unwrap_or(family.home()),
        sprites: sprites.into_iter().take(MOST_SPRITES).map(sprite).collect(),
        signatures,
        ..KindModel::default()
    }
}

/// The tracklets of some families that travelled.
fn tracklets_of<'t>(families: &[&Family], tracklets: &'t [Tracklet]) -> Vec<&'t Tracklet> {
    let looks = families.iter().flat_map(|family| &family.0);
    let signatures = BTreeSet::from_iter(looks.map(|(signature, _)| *signature));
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
