//! Gamepads, as keys named `PadUp`, `PadSouth` and so on.

use anyhow::{Result, anyhow};
use gilrs::{Axis, Button, EventType, Gilrs};

/// How far a stick must lean to count as a direction.
const LEAN: f32 = 0.5;

pub struct Gamepads(Gilrs);

impl Gamepads {
    pub fn open() -> Result<Self> {
        Gilrs::new().map(Self).map_err(|error| anyhow!("{error}"))
    }

    /// The keys that went down (true) or up since the last call.
    pub fn poll(&mut self) -> Vec<(String, bool)> {
        let key = |button: Button| format!("Pad{button:?}").replace("DPad", "");
        let lean =
            |low, high, value: f32| vec![(key(low), value < -LEAN), (key(high), value > LEAN)];
        let changes =
            std::iter::from_fn(|| self.0.next_event()).flat_map(|event| match event.event {
                EventType::ButtonPressed(button, _) => vec![(key(button), true)],
                EventType::ButtonReleased(button, _) => vec![(key(button), false)],
                EventType::AxisChanged(Axis::LeftStickX, x, _) => {
                    lean(Button::DPadLeft, Button::DPadRight, x)
                }
                EventType::AxisChanged(Axis::LeftStickY, y, _) => {
                    lean(Button::DPadDown, Button::DPadUp, y)
                }
                _ => Vec::new(),
            });
        changes.collect()
    }
}
