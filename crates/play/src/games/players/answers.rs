//! Whether the picture answers the joystick, judged from pixels.
//!
//! A game that is over often goes on moving, so stillness is not test enough. While the inputs are
//! random, anything that keeps moving the way they point must be under their control.

use std::collections::{BTreeMap, VecDeque};

use onlooker_scene::{Buttons, Frame, grey};

/// Frames in which nothing moves before the game counts as over.
const STILL_FRAMES: u32 = 420;
/// How many held inputs the evidence covers, which is about twenty seconds.
const WINDOW: usize = 100;
/// Standard deviations by which agreement must beat chance. There are dozens of colours to try.
const SIGNIFICANT: f32 = 3.3;
/// Rows in a band. Bands keep the player apart from other things of its colour.
const BAND: usize = 48;

/// A grey level, within one band of rows or anywhere.
type Thing = (u8, Option<usize>);
/// The sign of a move along each axis.
type Direction = [i32; 2];

#[derive(Default)]
pub struct Answers {
    previous: Frame,
    held: Buttons,
    /// How far each thing has moved during this input.
    travel: BTreeMap<Thing, [f32; 2]>,
    /// For each earlier input, its direction and that of each thing that moved.
    holds: VecDeque<(Direction, Vec<(Thing, Direction)>)>,
    still: u32,
}

impl Answers {
    pub fn watch(&mut self, frame: &Frame, held: Buttons) {
        if held != self.held {
            let sign = |travel: f32| i32::from(travel > 0.1) - i32::from(travel < -0.1);
            let moved = std::mem::take(&mut self.travel).into_iter();
            let moved = moved.map(|(thing, travel)| (thing, travel.map(sign))).collect();
            self.holds.push_back((self.held.direction(), moved));
            self.holds.drain(..self.holds.len().saturating_sub(WINDOW));
            self.held = held;
        }
        self.still += 1;
        if frame.continues(&self.previous) {
            self.add_travel(frame);
        }
        self.previous.clone_from(frame);
    }

    /// A thing has moved from the middle of the pixels it left toward the middle of those it took.
    fn add_travel(&mut self, frame: &Frame) {
        // Pixels, and the sums of their columns and rows: for those left, then those taken.
        let mut sums = BTreeMap::<Thing, [[usize; 3]; 2]>::new();
        let rows = frame.bytes().chunks(frame.row_bytes());
        for (y, (new, old)) in rows.zip(self.previous.bytes().chunks(frame.row_bytes())).enumerate()
        {
            let depth = frame.row_bytes() / frame.width();
            let (mut x, columns) = (0, if new == old { 0 } else { frame.width() });
            while x < columns {
                let pair = |x: usize| (old[x * depth], new[x * depth]);
                let length = (x..columns).take_while(|&other| pair(other) == pair(x)).count();
                if pair(x).0 != pair(x).1 {
                    let levels = [&self.previous, frame].map(|frame| grey(frame.colour(x, y)));
                    for (side, band) in
                        [(0, None), (1, None), (0, Some(y / BAND)), (1, Some(y / BAND))]
                    {
                        let sum = &mut sums.entry((levels[side], band)).or_default()[side];
                        let columns = length * (2 * x + length - 1) / 2;
                        *sum = [sum[0] + length, sum[1] + columns, sum[2] + length * y];
                    }
                }
                x += length;
            }
        }
        for (thing, [left, taken]) in sums.into_iter().filter(|(_, [a, b])| a[0] > 0 && b[0] > 0) {
            self.still = 0;
            let middle = |sum: [usize; 3], axis: usize| sum[1 + axis] as f32 / sum[0] as f32;
            for (axis, travel) in self.travel.entry(thing).or_default().iter_mut().enumerate() {
                *travel += (middle(taken, axis) - middle(left, axis)).clamp(-8.0, 8.0);
            }
        }
    }

    pub fn have_stopped(&self) -> bool {
        self.still > STILL_FRAMES
            || (self.holds.len() == WINDOW && self.best_agreement() < SIGNIFICANT)
    }

    /// A sign test of each joystick axis against each axis of each thing, since a paddle may
    /// move across the picture for Up.
    fn best_agreement(&self) -> f32 {
        let mut tallies = BTreeMap::<(Thing, usize, usize), (i32, i32)>::new();
        for (direction, moved) in &self.holds {
            for (thing, travel) in moved {
                for (stick, axis) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                    let vote = direction[stick] * travel[axis];
                    let (sum, count) = tallies.entry((*thing, stick, axis)).or_default();
                    (*sum, *count) = (*sum + vote, *count + vote.abs());
                }
            }
        }
        let score = |&(sum, count): &(i32, i32)| sum.abs() as f32 / (count.max(1) as f32).sqrt();
        tallies.values().map(score).fold(0.0, f32::max)
    }
}
