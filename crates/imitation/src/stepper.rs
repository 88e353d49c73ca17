//! A model at the controls of any game that gives it a picture for each step.

use anyhow::{Context, Result, ensure};
use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_scene::{Frame, Input};

use crate::Imitator;
use crate::policy::Policy;

/// Plays one episode.
pub struct Stepper<'a> {
    imitator: &'a Imitator,
    policy: Policy<'a>,
    online: OnlineTracker,
    size: Option<[usize; 2]>,
}

impl<'a> Stepper<'a> {
    pub fn new(imitator: &'a Imitator, seed: u64) -> Result<Self> {
        let tracker = imitator
            .senses
            .tracker_model()
            .context("only a model learned from recordings can play")?;
        let online = tracker.online();
        let mut policy = Policy::new(imitator, online.kinds(), seed)?;
        ensure!(
            !policy.has_mouse(),
            "the model holds a mouse, which only the emulator has; use `record`"
        );
        // As in a recording, the first picture comes after a step of its own.
        policy.act(None)?;
        let size =
            tracker.art().map(|art| art.background()).map(|frame| [frame.height(), frame.width()]);
        Ok(Self { imitator, policy, online, size })
    }

    /// Takes in a picture and the input that led to it. Gives which of the `choices` to hold next.
    pub fn step(&mut self, frame: &Frame, input: &Input, choices: &[Input]) -> Result<usize> {
        let [height, width] = self.size.unwrap_or([frame.height(), frame.width()]);
        ensure!(
            [frame.height(), frame.width()] == [height, width],
            "the model knows frames {height} high and {width} wide; play the game that it learned from"
        );
        self.online.see(frame, input);
        let (online, nodes) = (&self.online, self.imitator.senses.world.nodes());
        self.policy.see((online.scene(), online.status()), online.kinds(), None, nodes)?;
        let (wanted, _) = self.policy.act(self.imitator.calibration.as_ref())?;
        Ok(wanted.nearest(choices.iter().map(|choice| online.action(choice).buttons)))
    }
}
