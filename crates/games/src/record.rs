//! A player, a game and a file, joined.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use anyhow::{Context, Result};
use onlooker_host::Core;
use onlooker_recording::{Header, Recorder, Step, Writer};

use crate::players::Player;
use onlooker_files::output::Output;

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
                Some(input) => {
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
    let (mut recorder, mut count) = (None, 0);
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
        (played, _) => played,
    }
}
