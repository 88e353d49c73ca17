//! Fits an appearance model to a clip, and then follows the square that moves in it.

use onlooker_scene::{Action, Frame, FrameError};
use onlooker_vision::Tracker;
use onlooker_vision::sprite::{ClipFrame, Clips, SpriteTracker, fit};

fn frame(time: usize) -> Result<Frame, FrameError> {
    let mut frame = Frame::filled(160, 210, [0, 0, 80])?;
    frame.add_colours(&[[255, 255, 0]])?;
    frame.patch(time..time + 6, 20 + time, &[1; 6])?;
    Ok(frame)
}

struct Square;

impl Clips for Square {
    type Error = FrameError;

    fn is_lossy(&self) -> bool {
        false
    }

    fn count(&self) -> usize {
        1
    }

    fn show(&self, _: usize, watch: &mut dyn FnMut(ClipFrame)) -> Result<(), FrameError> {
        for time in 0..100 {
            watch(ClipFrame { frame: &frame(time)?, action: Action::default(), cut: time == 0 });
        }
        Ok(())
    }
}

fn main() -> Result<(), FrameError> {
    let mut tracker = SpriteTracker::new(fit(&Square, None)?);
    for time in 0..5 {
        for object in &tracker.see(&frame(time)?, Action::default()).objects {
            println!("frame {time}: object {} is at {:?}", object.id, object.position);
        }
    }
    Ok(())
}
