//! How often and how long a player holds the controls.

use anyhow::Result;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_scene::Buttons;

/// The presses a minute, and their mean length in seconds.
pub fn measure(source: &Source, model: &TrackerModel) -> Result<(Option<f64>, Option<f64>)> {
    let Some(rate) = source.header().frame_rate else { return Ok((None, None)) };
    let controls = Buttons::FIRE | Buttons::UP | Buttons::DOWN | Buttons::LEFT | Buttons::RIGHT;
    let (header, mut last) = (source.header(), 0);
    let (mut frames, mut presses, mut held) = (0.0, 0.0, 0.0);
    source.read(|step| {
        // Under the mouse, the directions are the steering's and not the person's.
        let own = if step.input.pointer.is_some() { Buttons::FIRE } else { controls };
        let now = model.profile().action(&step.input, header.action_set).buttons.0 & own.0;
        frames += 1.0;
        presses += f64::from((now & !last).count_ones());
        held += f64::from(now.count_ones());
        last = now;
        Ok(())
    })?;
    let minutes = f64::max(frames, 1.0) / rate / 60.0;
    Ok((Some(presses / minutes), (presses > 0.0).then(|| held / presses / rate)))
}
