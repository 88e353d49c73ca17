//! The same play in other orders, which shows how much a map owes to chance.

use onlooker_gas::Point;
use rand::Rng;
use rand::seq::SliceRandom;

/// Longer paths are cut, so that one unbroken path has other orders too.
pub const STRETCH_SECONDS: f64 = 15.0;

/// Every position of some paths of `rate` a second, with their stretches in a random order.
pub fn shuffled(paths: &[&[Point]], rate: f64, random: &mut impl Rng) -> Vec<Point> {
    let length = (STRETCH_SECONDS * rate).ceil().max(1.0) as usize;
    let mut stretches = Vec::from_iter(paths.iter().flat_map(|path| path.chunks(length)));
    stretches.shuffle(random);
    stretches.concat()
}
