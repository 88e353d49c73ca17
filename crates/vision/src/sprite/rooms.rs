//! Rooms and levels, by the nearest neighbour among thumbnails of the backgrounds seen so far.

use crate::commonest;

/// Frames from one look to the next. A room must last for two looks, which a flash does not.
const PERIOD: u64 = 15;
/// One pixel in so many goes into a thumbnail. A prime, so that they come from every column.
const SPACING: usize = 37;
/// A game that scrolls has no end of them.
const MOST_ROOMS: usize = 256;

#[derive(Default)]
pub struct Rooms {
    pub current: u32,
    /// The thumbnail of each room but the fitted one.
    known: Vec<Vec<u8>>,
    last: Vec<u8>,
}

/// Whether most of what either shows, besides its commonest colour, is in the other too.
fn alike(a: &[u8], b: &[u8]) -> bool {
    let plain = commonest(a.iter().copied());
    let marked = || a.iter().zip(b).filter(|&(&a, &b)| Some(a) != plain || Some(b) != plain);
    2 * marked().filter(|(a, b)| a != b).count() <= marked().count() + a.len() / 32
}

impl Rooms {
    pub fn update(&mut self, frame: u64, background: &[u8], fitted: &[u8]) {
        if !frame.is_multiple_of(PERIOD) {
            return;
        }
        let thumbnail =
            |cells: &[u8]| -> Vec<u8> { cells.iter().step_by(SPACING).copied().collect() };
        let now = thumbnail(background);
        if now != self.last && !alike(&now, &self.last) {
            self.last = now;
            return;
        }
        let fitted = thumbnail(fitted);
        let rooms = || [&fitted].into_iter().chain(&self.known);
        if !rooms().nth(self.current as usize).is_some_and(|room| alike(room, &now)) {
            let room = rooms().position(|room| alike(room, &now));
            if room.is_none() && self.known.len() < MOST_ROOMS {
                self.known.push(now.clone());
            }
            self.current = room.unwrap_or(self.known.len()) as u32;
        }
        self.last = now;
    }
}
