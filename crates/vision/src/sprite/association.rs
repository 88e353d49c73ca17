//! Data association by greedy nearest neighbours, with a constant-velocity motion model.
//!
//! It is SORT's scheme (Bewley et al. 2016) without the Kalman filter, and adds the splitting of
//! merged blobs by template matching.

use onlooker_scene::{Rect, Rgb};

use super::blobs::{Blob, Blobs, Signature};
use super::colours::ColourSet;
use super::mask::Mask;
use super::parts::Part;

/// Frames that a track may go unseen, as when it flickers or passes behind something.
const MAX_AGE: u32 = 24;
/// How far from its expected place a track may be found, in pixels.
const REACH: f32 = 12.0;
/// How far it may leap to a new blob of its very look, as a paddle does when frames are skipped.
const LEAP: i32 = 48;
/// Anything smaller is a shot, and a like one that has just come is the next shot.
const SMALLEST_LEAPER: i32 = 12;
const THICKEST_SHOT: i32 = 2;
/// The side up to which a sprite may grow by taking in pieces.
const LARGEST_REJOINED: i32 = 24;
/// How far from its last place a thing that bounces off another is looked for.
const TURN: i32 = 5;
/// Steps that a sprite must take, shape unchanged, before its track counts as travelling.
const STEPS_TO_TRAVEL: u32 = 3;

/// Two tracks in one blob are followed apart for at most this many frames.
const LONGEST_MERGE: u32 = 120;
/// A track this old is a thing of its own, and no piece of another.
const ESTABLISHED: u32 = 12;

/// One thing followed from frame to frame. `T` is what the associator's owner keeps about it.
pub struct Track<T> {
    pub notes: T,
    pub bounds: Rect,
    pub signature: Signature,
    pub fingerprint: u64,
    pub mask: Mask,
    /// Its blob in this frame, unless it is unseen or shares one.
    pub blob: Option<usize>,
    /// Frames since it was last seen.
    pub missed: u32,
    /// The frames that it was unseen just before this sighting.
    pub came_back_after: u32,
    /// Frames on which it has been seen.
    pub age: u32,
    /// The move of its box since it was last seen.
    pub shift: [i32; 2],
    area: i32,
    colours: ColourSet,
    velocity: [f32; 2],
    /// The largest size that it has had of late, which it may have again once uncovered.
    full_size: [f32; 2],
    /// Its last few fingerprints and where it had them. A counter changes its look, but never its place.
    recent: [(u64, [i32; 2]); 4],
    /// The frames for which it has had its present look.
    look_age: u32,
    steps: u32,
    merged_frames: u32,
}

fn centre(area: Rect) -> [f32; 2] {
    [area.left as f32 + area.width as f32 / 2.0, area.top as f32 + area.height as f32 / 2.0]
}

impl<T: Default> Track<T> {
    fn new(at: usize, blobs: &Blobs) -> Self {
        let blob = &blobs.all[at];
        Self {
            notes: T::default(),
            bounds: blob.bounds,
            signature: blob.signature,
            fingerprint: blob.fingerprint,
            mask: blobs.mask(blob),
            blob: Some(at),
            missed: 0,
            came_back_after: 0,
            age: 1,
            shift: [0; 2],
            area: blob.area,
            colours: blob.colours,
            velocity: [0.0; 2],
            full_size: [blob.bounds.width as f32, blob.bounds.height as f32],
            recent: [(blob.fingerprint, [blob.bounds.left, blob.bounds.top]); 4],
            look_age: 0,
            steps: 0,
            merged_frames: 0,
        }
    }
}

impl<T> Track<T> {
    pub fn travels(&self) -> bool {
        self.steps >= STEPS_TO_TRAVEL
    }

    /// Whether it keeps moving, and has not just hopped between like things now and then.
    pub fn is_brisk(&self) -> bool {
        self.steps >= 2 * STEPS_TO_TRAVEL && self.steps >= self.age / 32
    }

    /// Where it should be in the frame that is being matched.
    pub fn expected(&self) -> Rect {
        let [dx, dy] =
            self.velocity.map(|speed| (speed * (self.missed + 1).min(8) as f32).round() as i32);
        Rect { left: self.bounds.left + dx, top: self.bounds.top + dy, ..self.bounds }
    }

    fn shares_colour(&self, blob: &Blob) -> bool {
        self.colours.contains(blob.signature.0) || blob.colours.contains(self.signature.0)
    }

    /// How unlikely it is that the blob is this track, if it can be at all.
    fn cost(&self, expected: Rect, blob: &Blob) -> Option<f32> {
        let ([x, y], [to_x, to_y]) = (centre(expected), centre(blob.bounds));
        let growth = [blob.bounds.width - expected.width, blob.bounds.height - expected.height]
            .map(|n| n.abs() as f32);
        let (dx, dy) = ((x - to_x).abs(), (y - to_y).abs());
        let distance = (dx - growth[0] / 2.0).max(0.0) + (dy - growth[1] / 2.0).max(0.0);
        let recoloured = growth == [0.0; 2] && blob.area == self.area && distance <= REACH / 3.0;
        let unlike = (self.area - blob.area).abs() as f32 / self.area.max(blob.area) as f32;
        let reach = if unlike > 0.6 { REACH / 4.0 } else { REACH };
        let look = if blob.fingerprint == self.fingerprint {
            0.0
        } else if self.shares_colour(blob) {
            1.0
        } else {
            6.0
        };
        let possible = distance <= reach && (recoloured || self.shares_colour(blob));
        possible.then_some(dx + dy + look + 12.0 * unlike + 0.4 * self.missed.min(8) as f32)
    }

    fn move_to(&mut self, bounds: Rect) {
        let (from, to) = (self.bounds, bounds);
        // Where the size changes, the edge that moved least tells the move.
        let least = |a: i32, b: i32| if a.abs() <= b.abs() { a } else { b };
        self.shift = [
            least(to.left - from.left, to.right() - from.right()),
            least(to.top - from.top, to.bottom() - from.bottom()),
        ];
        for axis in 0..2 {
            let speed = self.shift[axis] as f32 / (self.missed + 1) as f32;
            let is_off = self.age <= 2 && (speed - self.velocity[axis]).abs() > REACH / 2.0;
            self.velocity[axis] += (speed - self.velocity[axis]) * if is_off { 1.0 } else { 0.4 };
        }
        (self.bounds, self.came_back_after, self.missed, self.age) =
            (bounds, self.missed, 0, self.age.saturating_add(1));
    }

    fn take(&mut self, at: usize, blobs: &Blobs) {
        let blob = &blobs.all[at];
        let was_smeared = self.shift == [0; 2] && self.look_age == 1;
        self.move_to(blob.bounds);
        let place = [blob.bounds.left, blob.bounds.top];
        let known = self.recent.iter().position(|seen| seen.0 == blob.fingerprint);
        let stepped = known.is_some_and(|at| self.recent[at].1 != place);
        self.steps = self.steps.saturating_add(stepped.into());
        // In pooled frames a jump is a smear, and neither that nor its end moves both edges.
        if was_smeared && known == Some(1) && self.shift == [0; 2] {
            self.shift = [0, 1].map(|axis| place[axis] - self.recent[1].1[axis]);
        }
        self.look_age = if known == Some(0) { self.look_age.saturating_add(1) } else { 1 };
        self.recent[..=known.unwrap_or(3)].rotate_right(1);
        self.recent[0] = (blob.fingerprint, place);
        if blob.fingerprint != self.fingerprint {
            self.mask = blobs.mask(blob);
        }
        for (full, side) in self.full_size.iter_mut().zip([blob.bounds.width, blob.bounds.height]) {
            // Were any rejoined size to count, a sprite would swallow whatever it drops, bit by bit.
            *full = (*full - 0.05).max(if blob.rejoined && side > LARGEST_REJOINED {
                0.0
            } else {
                side as f32
            });
        }
        (self.signature, self.fingerprint, self.area) =
            (blob.signature, blob.fingerprint, blob.area);
        (self.colours, self.merged_frames) = (blob.colours, 0);
    }

    /// The place near its expected one where its shape best fits a larger blob, if it fits well.
    fn find_within(&self, blob: &Blob, shape: &Mask) -> Option<Rect> {
        let expected = self.expected();
        let offsets = (-3..=3i32).flat_map(|dy| (-3..=3i32).map(move |dx| (dx, dy)));
        let fits = offsets.map(|(dx, dy)| {
            let place = Rect { left: expected.left + dx, top: expected.top + dy, ..expected };
            let overlap = shape
                .overlap(&self.mask, [place.left - blob.bounds.left, place.top - blob.bounds.top]);
            (overlap as i32, -dx.abs() - dy.abs(), place)
        });
        let (overlap, _, place) = fits.max_by_key(|&(overlap, nearness, _)| (overlap, nearness))?;
        (10 * overlap >= 6 * self.area).then_some(place)
    }

    /// A small thing fits anywhere inside a large one. So it is put where it explains most of
    /// `rest`, the pixels that the large one leaves over, even if it has turned round to get there.
    fn find_beside(&self, blob: &Blob, shape: &Mask, rest: &Mask) -> Option<Rect> {
        let offsets = (-TURN..=TURN).flat_map(|dy| (-TURN..=TURN).map(move |dx| (dx, dy)));
        let expected = self.expected();
        let fits = offsets.map(|(dx, dy)| {
            let place =
                Rect { left: self.bounds.left + dx, top: self.bounds.top + dy, ..self.bounds };
            let corner = [place.left - blob.bounds.left, place.top - blob.bounds.top];
            let away = (place.left - expected.left).abs() + (place.top - expected.top).abs();
            ((rest.overlap(&self.mask, corner), shape.overlap(&self.mask, corner), -away), place)
        });
        let ((explained, overlap, _), place) = fits.max_by_key(|fit| fit.0)?;
        (explained > 0 && overlap as i32 == self.area).then_some(place)
    }
}

pub struct Associator<T> {
    pub tracks: Vec<Track<T>>,
    /// The tracks that this frame ended.
    pub ended: Vec<Track<T>>,
    /// For each blob, its track.
    owners: Vec<Option<usize>>,
    candidates: Vec<(f32, usize, usize)>,
}

impl<T> Default for Associator<T> {
    fn default() -> Self {
        Self { tracks: Vec::new(), ended: Vec::new(), owners: Vec::new(), candidates: Vec::new() }
    }
}

impl<T: Default> Associator<T> {
    /// Whether a part is likely to be a travelling thing. A ball may take the colour of its rows.
    pub fn expects(&self, part: &Part) -> bool {
        self.tracks.iter().any(|track| {
            let [width, height] = track.full_size.map(|side| side as i32 + 2);
            let is_recoloured = track.missed == 0
                && track.area < SMALLEST_LEAPER
                && part.bounds.overlaps(track.expected());
            track.travels()
                && (track.colours.contains(part.colour) || is_recoloured)
                && (part.bounds.width <= width && part.bounds.height <= height)
                && track.bounds.union(track.expected()).grown(3).overlaps(part.bounds)
        })
    }

    /// Whether a track of this size is due about there.
    pub fn expects_whole(&self, place: Rect) -> bool {
        let fits = |track: &Track<T>| {
            track.bounds.width == place.width
                && place.height as f32 <= track.full_size[1] + 1.0
                && track.bounds.union(track.expected()).grown(REACH as i32 / 2).overlaps(place)
        };
        self.tracks.iter().any(fits)
    }

    pub fn associate(&mut self, blobs: &mut Blobs, palette: &[Rgb]) {
        self.pair_up(blobs);
        self.rejoin_pieces(blobs, palette);
        let merged = self.split_merged_blobs(blobs);
        self.leap(blobs, &merged);
        for (at, track) in self.tracks.iter_mut().enumerate() {
            match (merged.iter().find(|found| found.0 == at), track.blob) {
                (Some(&(_, place)), _) => {
                    track.move_to(place);
                    (track.blob, track.merged_frames) = (None, track.merged_frames + 1);
                }
                (None, Some(blob)) => track.take(blob, blobs),
                (None, None) => track.missed += 1,
            }
        }
        self.ended.clear();
        self.ended
            .extend(self.tracks.extract_if(.., |track| {
                track.missed > MAX_AGE.min(3 + 2 * track.age.min(MAX_AGE))
            }));
        let unowned = (0..blobs.all.len()).filter(|&blob| self.owners[blob].is_none());
        self.tracks.extend(unowned.map(|blob| Track::new(blob, blobs)));
    }

    /// The likeliest pairs first, one to one.
    fn pair_up(&mut self, blobs: &Blobs) {
        self.owners.clear();
        self.owners.resize(blobs.all.len(), None);
        self.candidates.clear();
        for (at, track) in self.tracks.iter_mut().enumerate() {
            track.blob = None;
            let expected = track.expected();
            let around = expected.grown(REACH as i32);
            let near =
                blobs.all.iter().enumerate().filter(|(_, blob)| blob.bounds.overlaps(around));
            self.candidates.extend(
                near.filter_map(|(blob, found)| Some((track.cost(expected, found)?, at, blob))),
            );
        }
        self.assign();
    }

    /// A second round, with a wider gate, for tracks that have just vanished and blobs just come.
    fn leap(&mut self, blobs: &Blobs, merged: &[(usize, Rect)]) {
        self.candidates.clear();
        for (at, track) in self.tracks.iter().enumerate() {
            // What flickers is only unseen, and a like thing nearby is another.
            let steady = track.age > 1 && track.came_back_after == 0;
            // A fast shot outruns the first round until its speed is known.
            let is_new =
                track.age == 1 && track.bounds.width.min(track.bounds.height) <= THICKEST_SHOT;
            // A pickup that has always lain still was taken, and its like is the next one.
            let lies = track.steps == 0 && track.shift == [0; 2] && track.age >= ESTABLISHED;
            if !(is_new || steady && !lies && track.area >= SMALLEST_LEAPER)
                || track.blob.is_some()
                || track.missed > 0
                || merged.iter().any(|found| found.0 == at)
            {
                continue;
            }
            let expected = track.expected();
            for (blob, found) in
                blobs.all.iter().enumerate().filter(|&(blob, _)| self.owners[blob].is_none())
            {
                let [dx, dy] = [found.bounds.left - expected.left, found.bounds.top - expected.top]
                    .map(i32::abs);
                // What slides along one axis may be cut short or smeared along it.
                let slid = found.signature.0 == track.signature.0
                    && ((dx == 0 && found.bounds.width == expected.width)
                        || (dy == 0 && found.bounds.height == expected.height));
                if dx + dy <= LEAP && (found.fingerprint == track.fingerprint || slid) {
                    self.candidates.push(((dx + dy) as f32, at, blob));
                }
            }
        }
        self.assign();
    }

    fn assign(&mut self) {
        self.candidates
            .sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        for &(_, track, blob) in &self.candidates {
            if self.tracks[track].blob.is_none() && self.owners[blob].is_none() {
                (self.tracks[track].blob, self.owners[blob]) = (Some(blob), Some(track));
            }
        }
    }

    /// Something in front can cut a sprite in pieces. A piece that fits its track's size goes back.
    fn rejoin_pieces(&mut self, blobs: &mut Blobs, palette: &[Rgb]) {
        for piece in 0..blobs.all.len() {
            if self.owners[piece].is_some() {
                continue;
            }
            let owner = self.tracks.iter().enumerate().find_map(|(at, track)| {
                let (whole, part) = (track.blob?, &blobs.all[piece]);
                let both = blobs.all[whole].bounds.union(part.bounds);
                let fits = both.width as f32 <= track.full_size[0] + 1.5
                    && both.height as f32 <= track.full_size[1] + 1.5;
                (fits && track.travels() && track.shares_colour(part)).then_some((at, whole))
            });
            if let Some((track, whole)) = owner {
                blobs.join(whole, piece, palette);
                self.owners[piece] = Some(track);
            }
        }
    }

    /// Two things of one colour that meet make one blob. Each is found in it by its last shape.
    fn split_merged_blobs(&self, blobs: &Blobs) -> Vec<(usize, Rect)> {
        let mut places = Vec::new();
        let sound = |track: &Track<T>| {
            track.age >= ESTABLISHED && track.merged_frames < LONGEST_MERGE && track.area >= 4
        };
        for (at, lost) in self.tracks.iter().enumerate() {
            if lost.blob.is_some() || lost.missed > 0 || !sound(lost) {
                continue;
            }
            let expected = lost.expected();
            for (blob, owner) in blobs.all.iter().zip(&self.owners) {
                let Some(owner) =
                    owner.filter(|_| blob.bounds.overlaps(expected) && lost.shares_colour(blob))
                else {
                    continue;
                };
                let host = &self.tracks[owner];
                if sound(host)
                    && (host.travels() || lost.travels())
                    && blob.area > host.area.max(lost.area)
                {
                    let shape = blobs.mask(blob);
                    if let Some((one, other)) =
                        lost.find_within(blob, &shape).zip(host.find_within(blob, &shape))
                    {
                        let rest = shape.without(
                            &host.mask,
                            [other.left - blob.bounds.left, other.top - blob.bounds.top],
                        );
                        let is_small = 4 * lost.area <= host.area;
                        let one = is_small
                            .then(|| lost.find_beside(blob, &shape, &rest))
                            .flatten()
                            .unwrap_or(one);
                        places.extend([(at, one), (owner, other)]);
                        break;
                    }
                }
            }
        }
        places
    }
}

#[cfg(test)]
mod tests;
