//! Writes a recording into memory, and seeks in it.

use onlooker_recording::{Header, PlayerKind, Reader, Step, Writer};
use onlooker_scene::{Buttons, Frame};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut writer = Writer::new(Vec::new(), &Header::new(PlayerKind::Scripted, 60.0))?;
    for level in 0..=255 {
        let frame = Frame::filled(160, 210, [level; 3])?;
        writer.push(
            &Step { frame, input: Buttons::FIRE.into(), ..Step::default() },
            Default::default(),
        )?;
    }
    let mut reader = Reader::from_bytes("fade".as_ref(), writer.finish()?)?;
    let step = reader.step_at(200)?.ok_or("the recording is too short")?;
    println!("frame 200 is {:?}, with {} held", step.frame.colour(0, 0), step.input.buttons());
    Ok(())
}
