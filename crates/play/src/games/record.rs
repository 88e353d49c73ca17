//! A player, a game and a file, joined.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use anyhow::{Context, Result};
use onlooker_files::output::{Existing, Output};
use onlooker_host::Core;
use onlooker_recording::{Header, Reader, Recorder, Step, Writer};

use crate::games::players::Player;

/// Lets `player` play on a core that was just started, and hands each step to `each`.
///
/// It ends after `frames`, or when the player or `each` ends it, and gives the frames played.
pub fn play(
    core: &mut Core,
    player: &mut dyn Player,
    frames: Option<u64>,
    mut each: impl FnMut(&Step) -> Result<ControlFlow<()>>,
) -> Result<u64> {
    let (mut step, mut queued) = (Step::default(), VecDeque::new());
    let (mut played, mut limit) = (0, frames.unwrap_or(u64::MAX));
    loop {
        while queued.len() <= player.lag().min(32) && played + (queued.len() as u64) < limit {
            let mut events = Vec::new();
            match player.act(&mut events)? {
                Some(mut input) => {
                    input.pads[0] = core.wire(input.pads[0]);
                    core.queue(input.pads);
                    queued.push_back((input, events));
                }
                None => limit = 0,
            }
        }
        let Some((input, events)) = queued.pop_front() else { return Ok(played) };
        let tick = core.next_tick()?;
        (step.input, step.events) = (input, events);
        step.frame.clone_from(tick.frame);
        tick.ram.clone_into(&mut step.ram);
        played += 1;
        if each(&step)?.is_break() {
            return Ok(played);
        }
        player.watch(&step, tick.sound)?;
    }
}

/// Like [`play`], and writes every step to `output` as it comes.
///
/// `progress` hears the count after each frame and may end the session. If the core fails, what
/// was played is kept as a complete recording.
pub fn record(
    core: &mut Core,
    player: &mut dyn Player,
    header: &Header,
    output: &Output,
    frames: Option<u64>,
    mut progress: impl FnMut(u64) -> ControlFlow<()>,
) -> Result<u64> {
    let shown = output.path().display();
    let cut_short =
        || format!("{}; what was recorded until now stays readable", output.cannot_write());
    let (mut recorder, mut count, first_rate) = (None, 0, core.info().frame_rate);
    let played = play(core, player, frames, |step| {
        // Not before the first frame, so that a game that never starts replaces no file.
        let recorder = match &mut recorder {
            Some(recorder) => recorder,
            none => {
                let (file, draft) = output.draft()?;
                let writer = Writer::new(file, header).with_context(|| output.cannot_write())?;
                output.publish(draft)?;
                none.insert(Recorder::start(writer))
            }
        };
        recorder.push(step).with_context(cut_short)?;
        count += 1;
        Ok(progress(count))
    });
    match (played, recorder.map(Recorder::finish)) {
        (Err(error), Some(Ok(()))) => {
            Err(error.context(format!("stopped after {count} frames, which are kept in {shown}")))
        }
        (Ok(_), Some(Err(error))) => Err(error).with_context(cut_short),
        (Ok(played), Some(Ok(()))) if core.info().frame_rate != first_rate => {
            restate_rate(output, core.info().frame_rate).map(|()| played)
        }
        (played, _) => played,
    }
}

/// A recording has one rate, so one whose core changed it is written again with the last.
fn restate_rate(output: &Output, rate: f64) -> Result<()> {
    restate(output, |header| {
        let news = format!("The core changed its rate from {:.2} during play.", header.pace());
        header.notes = format!("{}\n{news}", header.notes).trim_start().into();
        header.frame_rate = Some(rate);
    })
}

/// Writes a finished recording again, with what is known only at its end in its header.
pub fn restate(output: &Output, change: impl FnOnce(&mut Header)) -> Result<()> {
    let mut reader = Reader::open(output.path())?;
    let mut header = reader.header().clone();
    change(&mut header);
    Output::claim(output.path(), Existing::Replace, &[])?.write_with(|file| {
        let mut writer = Writer::new(file, &header)?;
        while let Some(step) = reader.next_step()? {
            writer.push(step, Default::default())?;
        }
        Ok(writer.finish().map(drop)?)
    })
}
