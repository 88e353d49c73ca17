//! The presses that start a game, for players that do so by themselves.

use onlooker_scene::Buttons;

use crate::games::profile::Profile;

/// Most games need a moment after power-on, and start on Reset.
const STARTUP: [(Buttons, u32); 2] = [(Buttons::NONE, 60), (Buttons::RESET, 4)];
/// Some games ignore Reset while the joystick is pushed.
pub const RESTART: [(Buttons, u32); 2] = [(Buttons::NONE, 2), (Buttons::RESET, 4)];

/// The profile's own start-up, or else the usual one.
pub fn startup(profile: &Profile) -> &[(Buttons, u32)] {
    if profile.startup.is_empty() { &STARTUP } else { &profile.startup }
}

/// Some presses as the buttons of each frame.
pub fn frame_by_frame(presses: &[(Buttons, u32)]) -> impl Iterator<Item = Buttons> {
    presses.iter().flat_map(|&(buttons, frames)| (0..frames.min(36_000)).map(move |_| buttons))
}
