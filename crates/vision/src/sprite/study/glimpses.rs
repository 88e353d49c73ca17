//! A first look at the footage: some of its frames, and all of its colours.

use onlooker_frame::{Frame, Rgb};

use super::{Footage, each_reel};
use crate::sprite::colours::CLEAR;

/// The most frames kept, and the most memory that they take.
const MOST_STILLS: usize = 96;
const MOST_BYTES: usize = 48 << 20;

#[derive(Default)]
pub struct Glimpses {
    /// From all over the footage, evenly spaced, of its commonest size.
    pub stills: Vec<Frame>,
    /// In order of first appearance.
    pub palette: Vec<Rgb>,
}

impl Glimpses {
    pub fn of<F: Footage>(footage: &F) -> Result<Self, F::Error> {
        let mut all = Self::default();
        for reel in each_reel(footage, |reel| Self::of_reel(footage, reel))? {
            all.add_colours(&reel.palette);
            all.stills.extend(reel.stills);
        }
        while all.is_over(1) {
            all.thin();
        }
        let sizes: Vec<_> = all.stills.iter().map(Frame::bounds).collect();
        let commonest =
            sizes.iter().max_by_key(|&size| sizes.iter().filter(|&other| other == size).count());
        all.stills.retain(|still| Some(&still.bounds()) == commonest);
        Ok(all)
    }

    fn of_reel<F: Footage>(footage: &F, reel: usize) -> Result<Self, F::Error> {
        let (mut seen, mut last_palette, mut spacing, mut wait) =
            (Self::default(), Vec::new(), 1, 0);
        footage.show(reel, &mut |shot| {
            if shot.frame.palette() != last_palette {
                shot.frame.palette().clone_into(&mut last_palette);
                seen.add_colours(&last_palette);
            }
            if wait > 0 {
                wait -= 1;
                return;
            }
            seen.stills.push(shot.frame.clone());
            if seen.is_over(footage.reels()) {
                seen.thin();
                spacing *= 2;
            }
            // One odd step in two, or the stills would never show what is drawn on alternate frames.
            wait = spacing - 1 + seen.stills.len() / 2 % 2;
        })?;
        Ok(seen)
    }

    /// Whether the stills take more than one of so many shares of the room.
    fn is_over(&self, shares: usize) -> bool {
        let bytes: usize = self.stills.iter().map(|still| still.bytes().len()).sum();
        self.stills.len() > 2
            && (shares * self.stills.len() > MOST_STILLS || shares * bytes > MOST_BYTES)
    }

    fn thin(&mut self) {
        self.stills = std::mem::take(&mut self.stills).into_iter().step_by(2).collect();
    }

    fn add_colours(&mut self, colours: &[Rgb]) {
        for colour in colours {
            if self.palette.len() < CLEAR.into() && !self.palette.contains(colour) {
                self.palette.push(*colour);
            }
        }
    }
}
