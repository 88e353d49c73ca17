//! A person playing a learned game.

use anyhow::Result;
use onlooker_models::simulate::{Session, Statistics};
use onlooker_play::draw::overlay::Canvas;
use onlooker_recording::{PlayerKind, Step};
use onlooker_scene::{Buttons, Input};

use super::keymap::Keymap;
use super::seat::{Caption, Hands, Seat};

/// Opens a window and plays until it is closed, or for `frames`.
pub fn play_learned(
    mut session: Session,
    keymap: Keymap,
    frames: u64,
    mut each: impl FnMut(&Step) -> Result<()>,
) -> Result<Statistics> {
    let (aspect, frame_rate) =
        (Canvas::aspect_for(session.size()), session.header(PlayerKind::Human).pace());
    let mut seat = Seat::silent("Onlooker", aspect, frame_rate, keymap)?;
    // Where the mouse lay when the keys took the paddle. It takes over again by moving.
    let mut parked = None;
    for frame in 1..=frames {
        let mut step = Step::default();
        let Some(Hands { buttons, pointer }) = seat.next_hands(&mut step.events)? else { break };
        if buttons.direction() != [0; 2] {
            parked = pointer;
        }
        let pointer = pointer.filter(|pointer| parked != Some(*pointer));
        let turn =
            pointer.and_then(|pointer| session.simulator().steer(pointer)).unwrap_or(Buttons::NONE);
        step.input = Input { pointer, ..(buttons | turn).into() };
        step.frame = session.step(&step.input);
        each(&step)?;
        let mouse =
            if session.simulator().steer([0; 2]).is_some() { "Mouse: paddle   " } else { "" };
        let controls = format!("{mouse}{}", seat.joystick_hints(true));
        let status = format!("learned game, no emulator   frame {frame}");
        seat.show(&step.frame, &[], Caption { recording: false, status, controls })?;
    }
    Ok(session.into_statistics())
}
