//! Dates an object's end from its cause. What is hit often shows an explosion for a while, and
//! only then goes, long after any touch that a rule could read.

use std::collections::BTreeMap;

use super::share;
use crate::timeline::{Sighting, Timeline, Tracklet};

/// The longest that a wreck shows, and that it follows its touch by, in seconds.
const WRECK_SECONDS: f64 = 1.0;
const TOUCH_SECONDS: f64 = 0.1;
/// So many objects must have shown a symbol, and this share of them as a wreck would.
const FEWEST: usize = 4;
const MOST_OF_THEM: f64 = 0.7;

/// The symbols that a kind takes on at a touch, and shows only as it is about to go.
pub(super) fn wrecks(timeline: &Timeline, at: usize) -> Vec<i32> {
    let (longest, lag) = (timeline.frames(WRECK_SECONDS), timeline.frames(TOUCH_SECONDS).max(2));
    let ends = |one: &&Tracklet| timeline.ends_in_play(one);
    // For each symbol, the objects that show it, and how far into their lives they first do.
    let mut showings = BTreeMap::<i32, Vec<(&Tracklet, usize)>>::new();
    for tracklet in timeline.of(at) {
        for (age, one) in tracklet.sightings.iter().enumerate() {
            let all = showings.entry(one.symbol).or_default();
            if all.last().is_none_or(|(last, _)| !std::ptr::eq(*last, tracklet)) {
                all.push((tracklet, age));
            }
        }
    }
    let is_last = |(one, age): &(&Tracklet, usize)| {
        *age > lag && one.sightings.len() - age <= longest && ends(one)
    };
    showings.retain(|_, all| all.len() >= FEWEST && share(all.iter().map(is_last)) >= MOST_OF_THEM);
    // What shrinks at the picture's edge has touched nothing, and what is half hidden shows again.
    let was_hit = |(one, _): &(&Tracklet, usize)| {
        let is_whole = |one: &Sighting| !showings.contains_key(&one.symbol);
        let (life, rest) =
            one.sightings.split_at(one.sightings.iter().take_while(|one| is_whole(one)).count());
        rest.len() > lag
            && !rest.iter().any(is_whole)
            && life.iter().rev().take(lag).any(|one| one.is_near)
    };
    let hit = showings.iter().filter(|(_, all)| share(all.iter().map(was_hit)) >= MOST_OF_THEM);
    hit.map(|(symbol, _)| *symbol).collect()
}
