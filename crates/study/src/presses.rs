//! How often and how long a player holds the controls.

use anyhow::Result;
use onlooker_play::games::profile::Profile;
use onlooker_play::sources::source::Source;
use onlooker_scene::Buttons;
use serde::Serialize;

/// What steered. A joystick or an agent's actions count as keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    Keys,
    Mouse,
}

/// What is unknown is absent, and so is the device of play with no inputs.
pub struct Presses {
    pub device: Option<Device>,
    pub a_minute: Option<f64>,
    pub seconds: Option<f64>,
}

pub fn measure(source: &Source, profile: &Profile) -> Result<Presses> {
    let controls = Buttons::FIRE | Buttons::UP | Buttons::DOWN | Buttons::LEFT | Buttons::RIGHT;
    let (header, mut last, mut has_mouse) = (source.header(), 0, false);
    let numbering = profile.numbering(header);
    let (mut frames, mut presses, mut held) = (0.0, 0.0, 0.0);
    source.read(|step| {
        has_mouse |= step.input.pointer.is_some();
        // Under the mouse, the directions are the steering's and not the person's.
        let own = if step.input.pointer.is_some() { Buttons::FIRE } else { controls };
        let now = profile.action(&step.input, &numbering).buttons.0 & own.0;
        frames += 1.0;
        presses += f64::from((now & !last).count_ones());
        held += f64::from(now.count_ones());
        last = now;
        Ok(())
    })?;
    Ok(Presses {
        device: if has_mouse {
            Some(Device::Mouse)
        } else {
            (presses > 0.0).then_some(Device::Keys)
        },
        a_minute: header.frame_rate.map(|rate| presses / f64::max(frames, 1.0) * rate * 60.0),
        seconds: header.frame_rate.filter(|_| presses > 0.0).map(|rate| held / presses / rate),
    })
}
