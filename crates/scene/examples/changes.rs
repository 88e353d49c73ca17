//! Keeps a copy of a frame up to date, and hears only of what changed.

use onlooker_scene::{Frame, FrameError};

fn main() -> Result<(), FrameError> {
    let mut frame = Frame::filled(160, 210, [0, 0, 0])?;
    let mut copy = frame.clone();
    frame.add_colours(&[[255, 255, 255]])?;
    frame.patch(100..104, 80, &[1, 1])?;
    copy.catch_up(&frame, |row, columns, _| println!("row {row} changed at {columns:?}"));
    Ok(())
}
