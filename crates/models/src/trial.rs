//! A check of a learned game by playing it, since a model that foretells each next frame well can
//! still fall apart within seconds.

use anyhow::Result;
use onlooker_play::games::players::RandomInputs;
use onlooker_scene::Action;
use serde::Serialize;

use crate::{GameModel, Simulator};

/// A game has collapsed if nothing but the player moves for this many seconds.
const STILL_SECONDS: f64 = 30.0;

/// How a learned game went against random inputs. A new game starts whenever one ends.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Trial {
    pub minutes: f64,
    /// The player's, less the opponent's.
    pub points_a_minute: f64,
    pub games_a_minute: f64,
    pub lives_lost: u64,
    /// What is wrong with the game, if anything.
    pub warnings: Vec<String>,
}

impl GameModel {
    /// Plays its game for some minutes.
    pub fn try_out(&self, minutes: f64, seed: u64) -> Result<Trial> {
        let inputs = RandomInputs::new(seed).flat_map(|(buttons, frames)| {
            std::iter::repeat_n(Action { buttons, pointer: None }, frames as usize)
        });
        self.try_on(inputs, minutes, seed)
    }

    pub(crate) fn try_on(
        &self,
        inputs: impl Iterator<Item = Action>,
        minutes: f64,
        seed: u64,
    ) -> Result<Trial> {
        let (mut game, kinds) = (Simulator::new(self.clone(), seed)?, self.art()?.kinds());
        let mut trial = Trial { minutes, ..Trial::default() };
        let (mut points, mut awards, mut games, mut still) = (0, 0, 0, 0);
        let (mut places, mut collapse) = (Vec::new(), None);
        let frames = (minutes * 60.0 * self.frame_rate()) as usize;
        for (frame, action) in inputs.take(frames).enumerate() {
            let outcome = game.act(action);
            points += outcome.points;
            awards += u64::from(outcome.points != 0);
            trial.lives_lost += u64::from(outcome.life_lost);
            let others = game.objects().filter(|it| !kinds[it.kind].controlled);
            let before = std::mem::replace(&mut places, others.map(|it| it.position).collect());
            still = if before == places { still + 1 } else { 0 };
            if f64::from(still) >= STILL_SECONDS * self.frame_rate() {
                collapse.get_or_insert((frame - still as usize + 1) as f64 / self.frame_rate());
            }
            if outcome.over {
                games += 1;
                game.reset(None);
            }
        }
        trial.points_a_minute = points as f64 / minutes;
        trial.games_a_minute = f64::from(games) / minutes;
        let against = format!("in {minutes} minutes of random inputs");
        let warnings = [
            collapse.map(|at| {
                format!(
                    "the learned game collapses: after {at:.0} seconds nothing but the player moves"
                )
            }),
            (awards == 0).then(|| format!("the learned game never scores {against}")),
            (games == 0).then(|| format!("the learned game never ends {against}")),
        ];
        let advice =
            |it| format!("{it}; give longer play that shows points, lost lives and whole games");
        trial.warnings = warnings.into_iter().flatten().map(advice).collect();
        Ok(trial)
    }
}
