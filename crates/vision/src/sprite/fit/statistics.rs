//! Statistics of the tracklets in the clips, by the signature of each blob.
//!
//! Each signature's commonest sprites are kept by the Misra-Gries algorithm.

use std::collections::BTreeMap;

use onlooker_scene::{Action, Rect};

use super::control::{Conduct, Controls};
use super::presence::Presence;
use super::{Clips, each_clip};
use crate::sprite::AppearanceModel;
use crate::sprite::association::Track;
use crate::sprite::blobs::{Blob, Signature, gap};
use crate::sprite::drawing::Drawing;
use crate::sprite::mask::MAX_SIDE;
use crate::sprite::tracker::Detector;

/// Bounds on the memory, which scrolling scenery would otherwise fill.
const MOST_SIGNATURES: usize = 8192;
const MOST_SPRITES: usize = 24;
const MOST_TRACKLETS: usize = 200_000;
const MOST_SIGHTINGS: usize = 1 << 20;
/// A gap up to this long may be flicker.
pub const LONGEST_FLICKER: usize = 4;
/// A track that stays within this many pixels has not gone anywhere.
const LEAST_RANGE: i32 = 4;
/// A loose piece of a sprite has at most this many pixels, and lies this near the rest.
const LARGEST_SCRAP: i32 = 16;
const SCRAP_GAP: i32 = 3;
/// An explosion is a cloud of specks this small.
const LARGEST_SPECK: i32 = 6;

/// All that was seen of one signature.
#[derive(Default)]
pub struct Entry {
    pub frames: u64,
    pub travelling_frames: u64,
    /// Those of its steps that others of its colour, far off, took with it.
    pub in_step: u64,
    /// Its frames right beside something much larger, or in a cloud of specks.
    pub attached: u64,
    /// Its frames, by the signature that the track had most.
    pub within: BTreeMap<Signature, u64>,
    pub sprites: BTreeMap<u64, (u64, Drawing)>,
    /// Its sightings, by the frames that it had been unseen before.
    pub gaps: [u64; LONGEST_FLICKER + 1],
    /// Each sighting's frame, and what its track had just done.
    sightings: Vec<(u32, Conduct)>,
    /// Where it has been.
    pub area: Option<Rect>,
}

/// Looks that are of one thing, the commonest first.
pub struct Family<'a>(pub Vec<(Signature, &'a Entry)>);

impl Family<'_> {
    pub fn total(&self, part: fn(&Entry) -> u64) -> u64 {
        self.0.iter().map(|(_, entry)| part(entry)).sum()
    }

    pub fn frames(&self) -> u64 {
        self.total(|entry| entry.frames)
    }

    pub fn sightings(&self) -> impl Iterator<Item = (u32, Conduct)> {
        self.0.iter().flat_map(|(_, entry)| entry.sightings.iter().copied())
    }

    /// Its sightings in another place than the one before.
    pub fn steps(&self) -> u64 {
        self.sightings().filter(|(_, conduct)| conduct.has_moved()).count() as u64
    }

    /// Whether it mostly moves with far things of its colour, as scenery does when the view moves.
    pub fn moves_as_one(&self) -> bool {
        2 * self.total(|entry| entry.in_step) > self.steps()
    }

    /// How many of it there are where one of it is seen, on average: Kish's design effect. The mean
    /// over frames would be too low for specks that come in bursts.
    pub fn crowd(&self) -> f64 {
        let mut frames = Vec::from_iter(self.sightings().map(|(frame, _)| frame));
        frames.sort();
        let pairs: usize = frames.chunk_by(u32::eq).map(|together| together.len().pow(2)).sum();
        (pairs as f64 / frames.len() as f64).max(1.0)
    }

    /// How many of it move at once, on average, while any does.
    pub fn moving_crowd(&self) -> f64 {
        let steps = self.sightings().filter(|(_, conduct)| conduct.has_moved());
        self.steps() as f64 / f64::from(Presence::of(steps.map(|(frame, _)| frame)).count().max(1))
    }

    /// The frames that either spent in tracks which mostly had the other's looks.
    pub fn shared_frames(&self, other: &Self) -> u64 {
        let within = |guest: &Self, host: &Self| -> u64 {
            let pairs = guest
                .0
                .iter()
                .flat_map(|(_, entry)| host.0.iter().map(|look| entry.within.get(&look.0)));
            pairs.flatten().sum()
        };
        within(self, other) + within(other, self)
    }

    pub fn usual(&self) -> Signature {
        self.0[0].0
    }

    /// Where its commonest look has been.
    pub fn home(&self) -> Rect {
        self.0[0].1.area.unwrap_or_default()
    }

    pub fn sprites(&self) -> Vec<&(u64, Drawing)> {
        self.0.iter().flat_map(|(_, entry)| entry.sprites.values()).collect()
    }
}

/// One track, in brief.
pub struct Tracklet {
    /// The signature that it had most.
    pub signature: Signature,
    pub frames: std::ops::Range<u64>,
    pub area: Rect,
    pub travelled: bool,
}

#[derive(Default)]
pub struct Statistics {
    pub entries: BTreeMap<Signature, Entry>,
    pub tracklets: Vec<Tracklet>,
    /// How often each colour of the background lay under a travelling thing.
    pub beneath: BTreeMap<u8, u64>,
    /// For each frame.
    pub controls: Vec<Controls>,
}

#[derive(Default)]
struct TrackLog {
    signatures: Vec<(Signature, u64)>,
    frames: std::ops::Range<u64>,
    area: Rect,
    /// The sum of its moves, and the box around all such sums.
    walked: [i32; 2],
    range: Rect,
    fingerprint: u64,
    conduct: Conduct,
}

pub fn gather<C: Clips>(clips: &C, model: &AppearanceModel) -> Result<Statistics, C::Error> {
    let each = each_clip(clips, |clip| gather_clip(clips, clip, model))?;
    Ok(each.into_iter().reduce(Statistics::followed_by).unwrap_or_default())
}

fn gather_clip<C: Clips>(
    clips: &C,
    clip: usize,
    model: &AppearanceModel,
) -> Result<Statistics, C::Error> {
    let (mut statistics, mut detector) = (Statistics::default(), Detector::<TrackLog>::new(model));
    let (mut moves, mut action, mut room) =
        (Vec::new(), Action::default(), MOST_SIGHTINGS / clips.count());
    clips.show(clip, &mut |shot| {
        if shot.cut {
            detector.associator.tracks.drain(..).for_each(|track| statistics.close(&track));
        }
        detector.detect(shot.frame, model);
        let frame = statistics.controls.len() as u64;
        statistics
            .controls
            .push(Controls::of(shot.action, std::mem::replace(&mut action, shot.action)));
        detector.associator.ended.iter().for_each(|track| statistics.close(track));
        let moved = detector
            .associator
            .tracks
            .iter()
            .filter(|track| track.missed == 0 && track.shift != [0; 2]);
        moves.clear();
        moves.extend(moved.map(|track| ((track.signature.0, track.shift), track.bounds)));
        moves.sort_unstable_by_key(|entry| entry.0);
        moves.dedup_by(|later, first| {
            let alike = later.0 == first.0;
            first.1 = if alike { first.1.union(later.1) } else { first.1 };
            alike
        });
        let in_step = |signature: Signature, shift| {
            let found = moves.binary_search_by_key(&(signature.0, shift), |entry| entry.0);
            found.is_ok_and(|at| moves[at].1.width.max(moves[at].1.height) > MAX_SIDE)
        };
        for track in detector.associator.tracks.iter_mut().filter(|track| track.missed == 0) {
            track.notes.write(track.signature, track.bounds, track.shift, frame);
            if statistics.entries.len() == MOST_SIGNATURES
                && !statistics.entries.contains_key(&track.signature)
            {
                continue;
            }
            let entry = statistics.entries.entry(track.signature).or_default();
            let old = std::mem::replace(&mut track.notes.fingerprint, track.fingerprint);
            track.notes.conduct.push(track.shift, track.age > 1 && old != track.fingerprint);
            room = room.saturating_sub(1);
            entry.sightings.extend((room > 0).then_some((frame as u32, track.notes.conduct)));
            entry.in_step +=
                u64::from(track.shift != [0; 2] && in_step(track.signature, track.shift));
            entry.area = Some(entry.area.map_or(track.bounds, |area| area.union(track.bounds)));
            if let Some(gaps) = entry.gaps.get_mut(track.came_back_after as usize) {
                *gaps += 1;
            }
            if let Some(blob) = track.blob {
                let blob = &detector.blobs.all[blob];
                entry.count_sprite(track.fingerprint, || detector.blobs.drawing(blob));
                entry.attached += u64::from(is_attached(blob, &detector.blobs.all));
            }
            if track.travels() {
                let Rect { left, top, width, height } = track.bounds;
                let middle = (top + height / 2) * detector.picture.width as i32 + left + width / 2;
                if let Some(&colour) = detector.foreground.background.get(middle as usize) {
                    *statistics.beneath.entry(colour).or_default() += 1;
                }
            }
        }
    })?;
    detector.associator.tracks.iter().for_each(|track| statistics.close(track));
    Ok(statistics)
}

fn is_attached(blob: &Blob, all: &[Blob]) -> bool {
    let within = |reach| all.iter().filter(move |other| gap(blob.bounds, other.bounds) <= reach);
    let is_speck = |blob: &Blob| blob.area <= LARGEST_SPECK;
    (blob.area <= LARGEST_SCRAP && within(SCRAP_GAP).any(|other| other.area >= 3 * blob.area))
        || (is_speck(blob) && within(2 * SCRAP_GAP).filter(|other| is_speck(other)).count() >= 3)
}

impl TrackLog {
    fn write(&mut self, signature: Signature, bounds: Rect, shift: [i32; 2], frame: u64) {
        if self.signatures.is_empty() {
            (self.frames.start, self.area) = (frame, bounds);
        }
        match self.signatures.iter().position(|(known, _)| *known == signature) {
            Some(at) => self.signatures[at].1 += 1,
            None => self.signatures.push((signature, 1)),
        }
        (self.frames.end, self.area) = (frame + 1, self.area.union(bounds));
        self.walked = [self.walked[0] + shift[0], self.walked[1] + shift[1]];
        self.range = self.range.union(Rect::new(self.walked[0], self.walked[1], 0, 0));
    }
}

fn add_counts<K: Ord>(counts: &mut BTreeMap<K, u64>, more: BTreeMap<K, u64>) {
    more.into_iter().for_each(|(key, count)| *counts.entry(key).or_default() += count);
}

impl Entry {
    /// Takes in what was seen from `offset` frames on.
    fn add(&mut self, more: Self, offset: u64) {
        let later = |(frame, conduct)| (frame + offset as u32, conduct);
        self.sightings.extend(more.sightings.into_iter().map(later));
        self.frames += more.frames;
        self.travelling_frames += more.travelling_frames;
        self.in_step += more.in_step;
        self.area = self.area.into_iter().chain(more.area).reduce(Rect::union);
        self.attached += more.attached;
        add_counts(&mut self.within, more.within);
        for (fingerprint, (count, drawing)) in more.sprites {
            self.sprites.entry(fingerprint).or_insert((0, drawing)).0 += count;
        }
        self.gaps.iter_mut().zip(more.gaps).for_each(|(sum, more)| *sum += more);
    }

    /// Keeps the commonest sprites in bounded room: a new one wears the others down until it fits.
    fn count_sprite(&mut self, fingerprint: u64, draw: impl FnOnce() -> Drawing) {
        if let Some((count, _)) = self.sprites.get_mut(&fingerprint) {
            *count += 1;
        } else if self.sprites.len() < MOST_SPRITES {
            self.sprites.insert(fingerprint, (1, draw()));
        } else {
            self.sprites.retain(|_, (count, _)| {
                *count -= 1;
                *count > 0
            });
        }
    }
}

impl Statistics {
    /// Whether moving things keep to a place.
    pub fn is_roamed(&self, area: Rect) -> bool {
        self.tracklets
            .iter()
            .filter(|tracklet| tracklet.travelled && tracklet.area.overlaps(area))
            .take(3)
            .count()
            == 3
    }

    fn followed_by(mut self, later: Self) -> Self {
        let offset = self.controls.len() as u64;
        self.tracklets.extend(later.tracklets.into_iter().map(|tracklet| Tracklet {
            frames: tracklet.frames.start + offset..tracklet.frames.end + offset,
            ..tracklet
        }));
        self.tracklets.truncate(MOST_TRACKLETS);
        add_counts(&mut self.beneath, later.beneath);
        self.controls.extend(later.controls);
        for (signature, more) in later.entries {
            self.entries.entry(signature).or_default().add(more, offset);
        }
        self
    }

    fn close(&mut self, track: &Track<TrackLog>) {
        let TrackLog { signatures, frames, area, range, .. } = &track.notes;
        let Some(&(main, _)) = signatures.iter().max_by_key(|(_, frames)| frames) else { return };
        // Lossy and pooled pictures seldom show one shape twice, but the distance covered can tell.
        let range = range.width.max(range.height);
        let travelled = (track.travels() && range >= LEAST_RANGE) || range >= 4 * LEAST_RANGE;
        for (signature, frames) in signatures {
            if let Some(entry) = self.entries.get_mut(signature) {
                entry.frames += frames;
                entry.travelling_frames += frames * u64::from(travelled);
                *entry.within.entry(main).or_default() += frames;
            }
        }
        if self.tracklets.len() < MOST_TRACKLETS {
            self.tracklets.push(Tracklet {
                signature: main,
                frames: frames.clone(),
                area: *area,
                travelled,
            });
        }
    }
}
