//! A console of its own, on which to measure how the player's object answers this emulator.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use onlooker_host::Core;
use onlooker_scene::{Input, Pad, Rect, Tracks};

use super::Player;
use super::starter::frame_by_frame;
use crate::games::game::Game;
use crate::games::record::play;
use crate::sources::tracker::{OnlineTracker, TrackerModel};

/// Emulators move a player up to about a fifth apart, and one skipped frame doubles its stride.
const SAME_STRIDE: std::ops::Range<f64> = 0.65..1.5;

pub struct Probe {
    core: Core,
    tracker: OnlineTracker,
}

impl Probe {
    /// Why a model of unknown rate may not play.
    pub const UNTIMED: &str = "the model's play did not say how long a picture lasts, and its \
        player does not move as on the console; import that play with `frame_skip=N`, and learn again";

    /// A console that has just been switched on.
    pub fn new(game: &Game, tracker: &TrackerModel) -> Result<Self> {
        Ok(Self { core: game.start()?, tracker: tracker.online() })
    }

    /// Refuses a model of unknown rate, unless its player's stride shows that no frame was skipped.
    pub fn check_every_frame(learned: f64, measured: f64) -> Result<()> {
        ensure!(SAME_STRIDE.contains(&(learned / measured)), Self::UNTIMED);
        Ok(())
    }

    /// One on which a game has been started.
    pub fn started(game: &Game, tracker: &TrackerModel) -> Result<Self> {
        let mut probe = Self::new(game, tracker)?;
        for buttons in frame_by_frame(game.profile.startup_or_usual()) {
            probe.hold(Input::from(buttons).pads[0], 1)?;
        }
        Ok(probe)
    }

    /// Holds a pad state, and gives the player's box after that if it shows.
    pub fn hold(&mut self, pad: Pad, frames: usize) -> Result<Option<Rect>> {
        for _ in 0..frames {
            let pad = self.core.wire(pad);
            self.tracker.see(self.core.step([pad, Pad::default()])?.frame, &Input::default());
        }
        let player = self.tracker.kinds().iter().position(|kind| kind.controlled);
        Ok(player.and_then(|kind| self.tracker.scene().of_kind(kind)).map(|object| object.bounds))
    }

    /// Lets a player play some steps of `skip` frames each, and tracks the last frame of each.
    pub fn watch(mut self, player: &mut dyn Player, steps: u64, skip: u64) -> Result<Tracks> {
        let (mut scenes, mut frames) = (Vec::new(), 0u64);
        play(&mut self.core, player, Some(steps * skip), |step| {
            frames += 1;
            if frames.is_multiple_of(skip) {
                scenes.push(self.tracker.see(&step.frame, &step.input).clone());
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(Tracks { kinds: self.tracker.kinds().to_vec(), scenes, ..Tracks::default() })
    }
}
