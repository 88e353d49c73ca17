//! Seeing that a game is over, by a tracker that is fitted to the first game of the session.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use onlooker_recording::{Header, PlayerKind, Reader, Step, Writer};
use onlooker_scene::{Action, Meaning};
use onlooker_vision::Tracker;
use onlooker_vision::sprite::{AppearanceModel, ClipFrame, Clips, SpriteTracker, fit};

use super::RandomPlayer;
use crate::games::record::play;

/// Enough of a first game to fit to, and a bound on its memory.
const MOST_FRAMES: u64 = 7200;
const MOST_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub enum Lookout {
    #[default]
    New,
    /// The first game so far, and its frames.
    Learning(Box<Writer<Vec<u8>>>, u64),
    /// The tracker, and whether it has said that this game is over.
    Watching(Box<SpriteTracker>, bool),
    /// The game shows no lives to go by.
    Blind,
}

pub fn action(step: &Step) -> Action {
    Action { buttons: step.input.buttons(), pointer: None }
}

impl Lookout {
    /// Whether this frame is the first to show that the game is over.
    pub fn watch(&mut self, step: &Step) -> Result<bool> {
        if matches!(self, Self::New) {
            *self = Self::Learning(
                Box::new(Writer::new(Vec::new(), &Header::new(PlayerKind::Random, 60.0))?),
                0,
            );
        }
        match self {
            Self::Learning(game, frames) if *frames < MOST_FRAMES && game.bytes() < MOST_BYTES => {
                *frames += 1;
                game.push(step, Default::default())?;
            }
            Self::Watching(tracker, told) => {
                tracker.see(&step.frame, action(step));
                let over = tracker.status().is_some_and(|status| status.over);
                return Ok(!std::mem::replace(told, over) && over);
            }
            _ => {}
        }
        Ok(false)
    }

    /// Says that a game has ended. The first one is what it learns from.
    pub fn learn(&mut self) -> Result<()> {
        *self = match std::mem::take(self) {
            Self::Learning(game, _) => {
                let model = fit(&Game(game.finish()?.into()), None)?;
                let has_lives =
                    model.layout().counters.iter().any(|counter| counter.meaning == Meaning::Lives);
                if has_lives {
                    Self::Watching(Box::new(SpriteTracker::new(model)), false)
                } else {
                    Self::Blind
                }
            }
            other => other,
        };
        Ok(())
    }
}

/// What a game looks like, from random play on a console of its own.
pub fn rehearse(game: &crate::games::game::Game, frames: u64) -> Result<AppearanceModel> {
    let mut played = Writer::new(Vec::new(), &Header::new(PlayerKind::Random, 60.0))?;
    play(&mut game.start()?, &mut RandomPlayer::new(&game.profile, 1), Some(frames), |step| {
        played.push(step, Default::default())?;
        Ok(if played.bytes() < MOST_BYTES {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    Ok(fit(&Game(played.finish()?.into()), None)?)
}

/// A recording in memory.
struct Game(Arc<[u8]>);

impl Clips for Game {
    type Error = onlooker_recording::Error;

    fn is_lossy(&self) -> bool {
        false
    }

    fn count(&self) -> usize {
        1
    }

    fn show(&self, _: usize, watch: &mut dyn FnMut(ClipFrame)) -> Result<(), Self::Error> {
        let (mut reader, mut cut) =
            (Reader::from_bytes("the first game".as_ref(), self.0.clone())?, true);
        while let Some(step) = reader.next_step()? {
            watch(ClipFrame {
                frame: &step.frame,
                action: action(step),
                cut: std::mem::take(&mut cut),
            });
        }
        Ok(())
    }
}
