//! A systematic sample of the clips' frames, and all of their colours.

use onlooker_scene::{Frame, Rgb};

use super::{Clips, each_clip};
use crate::sprite::drawing::CLEAR;

/// The most frames kept, and the most memory that they take.
const MOST_STILLS: usize = 96;
const MOST_BYTES: usize = 48 << 20;

#[derive(Default)]
pub struct Sample {
    /// From all over the clips, evenly spaced, of its commonest size.
    pub stills: Vec<Frame>,
    /// From the first second of play. Some games show their lives only then, and after a death.
    pub opening: Option<Frame>,
    /// In order of first appearance.
    pub palette: Vec<Rgb>,
}

impl Sample {
    pub fn of<C: Clips>(clips: &C) -> Result<Self, C::Error> {
        let mut all = Self::default();
        for clip in each_clip(clips, |clip| Self::of_clip(clips, clip))? {
            all.add_colours(&clip.palette);
            all.stills.extend(clip.stills);
            all.opening = all.opening.or(clip.opening);
        }
        while all.is_over(1) {
            all.thin();
        }
        let sizes: Vec<_> = all.stills.iter().map(Frame::bounds).collect();
        let commonest =
            sizes.iter().max_by_key(|&size| sizes.iter().filter(|&other| other == size).count());
        all.stills.retain(|still| Some(&still.bounds()) == commonest);
        all.opening.take_if(|still| Some(&still.bounds()) != commonest);
        Ok(all)
    }

    fn of_clip<C: Clips>(clips: &C, clip: usize) -> Result<Self, C::Error> {
        let (mut seen, mut last_palette, mut spacing, mut wait) =
            (Self::default(), Vec::new(), 1, 0);
        let mut frame = 0;
        clips.show(clip, &mut |shot| {
            frame += 1;
            if frame == clips.frame_rate() as usize / 2 {
                seen.opening = Some(shot.frame.clone());
            }
            if shot.frame.palette() != last_palette {
                shot.frame.palette().clone_into(&mut last_palette);
                seen.add_colours(&last_palette);
            }
            if wait > 0 {
                wait -= 1;
                return;
            }
            seen.stills.push(shot.frame.clone());
            if seen.is_over(clips.count()) {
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

    /// The first goes. It is often blank, and that of every clip would outvote fine scenery.
    fn thin(&mut self) {
        self.stills = std::mem::take(&mut self.stills).into_iter().skip(1).step_by(2).collect();
    }

    fn add_colours(&mut self, colours: &[Rgb]) {
        for colour in colours {
            if self.palette.len() < CLEAR.into() && !self.palette.contains(colour) {
                self.palette.push(*colour);
            }
        }
    }
}
