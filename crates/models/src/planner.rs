//! Plays the real game from pixels, by looking ahead in the learned one.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use anyhow::{Context, Result, ensure};
use onlooker_play::games::game::Game;
use onlooker_play::games::players::switches::{RESTART, startup};
use onlooker_play::games::players::{Player, RandomInputs};
use onlooker_play::games::record::play;
use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_recording::Step;
use onlooker_rules::mechanics::Planner;
use onlooker_scene::{Buttons, Event, Input, Model, Tracks};
use serde::Serialize;

use crate::GameModel;

/// The frames of random play on which dials are measured.
const PROBE_FRAMES: u64 = 4000;
/// A game that has met its limit is given this many frames to show its last point.
const AFTERMATH: i64 = 60;
/// A start that shows within this many frames of our own is the same one.
const OPENING: i64 = 300;
/// A game in which the score stands still for this many frames is given up.
const STALEMATE: i64 = 3600;

/// One game that was played to its end, as read from its pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct GameResult {
    /// The player's, less the opponent's.
    pub score: i64,
    pub frames: i64,
}

/// A player for any game of which there is a model. It starts a new game when one is over.
pub struct PlannerPlayer {
    tracker: OnlineTracker,
    /// Absent where it plays at random, to measure the real game as the learned one is measured.
    planner: Option<Planner>,
    random: RandomInputs,
    /// The buttons to come, and for how many frames each.
    presses: VecDeque<(Buttons, u32)>,
    is_starting: bool,
    /// The score and the frames at which the model says that a game ends.
    limits: [Option<i64>; 2],
    present: GameResult,
    since_score: i64,
    results: Vec<GameResult>,
    games: usize,
}

impl PlannerPlayer {
    /// Measures the game's dials on a console of its own, since emulators turn them at different paces.
    pub fn new(model: &GameModel, game: &Game, seed: u64) -> Result<Self> {
        let mut player = Self::at_random(model, game, seed)?;
        let mut rules = model.rules()?.clone();
        let runs = |name: &str| model.mechanics().is_some_and(|it| it.is_exact(name));
        if rules
            .entities()
            .iter()
            .enumerate()
            .any(|(at, it)| rules.dial(at).is_some() && runs(&it.name))
        {
            let (mut tracker, mut tracks) = (model.tracker.live(), Tracks::default());
            play(
                &mut game.start()?,
                &mut Self::at_random(model, game, seed)?,
                Some(PROBE_FRAMES),
                |step| {
                    tracks.scenes.push(tracker.see(&step.frame, &step.input).clone());
                    Ok(ControlFlow::Continue(()))
                },
            )?;
            tracks.kinds = tracker.kinds().to_vec();
            rules.remeasure_dials(&tracks);
        }
        player.planner = Some(Planner::new(model.game(&rules, seed)?, seed));
        Ok(player)
    }

    /// One that holds random inputs, and uses the model only to see games end.
    pub fn at_random(model: &GameModel, game: &Game, seed: u64) -> Result<Self> {
        let mechanics = model.mechanics().context("the model has no mechanics to plan with; learn it again, as rules and with `tracker=sprite`")?;
        let [learned, played] = [&model.tracker.profile().name, &game.profile.name];
        ensure!(
            learned == played || learned.is_empty() || played.is_empty(),
            "the model is of {learned}, not {played}; give a model of this game"
        );
        ensure!(
            model.frame_rate.is_some(),
            "the model's play did not say how long a picture lasts; import that with `frame_skip=N`, and learn again"
        );
        ensure!(
            model.frame_rate() > 45.0,
            "the model is of {:.0} pictures a second, and the console shows every frame; learn one from play with no frame skip",
            model.frame_rate()
        );
        Ok(Self {
            tracker: model.tracker.live(),
            planner: None,
            random: RandomInputs::new(seed),
            presses: startup(&game.profile).iter().copied().collect(),
            is_starting: true,
            limits: mechanics.limits(),
            present: GameResult::default(),
            since_score: 0,
            results: Vec::new(),
            games: usize::MAX,
        })
    }

    /// Ends the session after so many games.
    pub fn for_games(self, games: usize) -> Self {
        Self { games, ..self }
    }

    /// The games that it has finished.
    pub fn results(&self) -> &[GameResult] {
        &self.results
    }

    fn is_over(&self) -> bool {
        let (status, [points, frames]) = (self.tracker.status(), self.limits);
        let has_won = points.is_some() && status.score.max(status.opponent) >= points;
        status.over && self.present.frames > AFTERMATH
            || has_won && self.since_score >= AFTERMATH
            || frames.is_some_and(|frames| self.present.frames >= frames + 2 * AFTERMATH)
            || frames.is_none() && self.since_score >= STALEMATE
    }
}

impl Player for PlannerPlayer {
    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        self.presses.retain(|press| press.1 > 0);
        if self.results.len() >= self.games {
            return Ok(None);
        } else if self.presses.is_empty() {
            if std::mem::take(&mut self.is_starting) {
                self.tracker.start_episode();
            }
            self.presses.extend(self.random.next().filter(|_| self.planner.is_none()));
        }
        let press = self.presses.front_mut().map(|press| {
            press.1 -= 1;
            press.0
        });
        Ok(Some(press.unwrap_or_default().into()))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        self.tracker.see(&step.frame, &step.input);
        if self.is_starting {
            return Ok(());
        }
        // In some games Fire starts the next one before the last is seen to be over.
        if self.tracker.status().started && self.present.frames > OPENING {
            self.results.push(std::mem::take(&mut self.present));
        }
        let score = self.tracker.status().points().unwrap_or(self.present.score);
        self.since_score = if score == self.present.score { self.since_score + 1 } else { 0 };
        self.present = GameResult { score, frames: self.present.frames + 1 };
        if self.is_over() {
            self.results.push(std::mem::take(&mut self.present));
            (self.presses, self.is_starting, self.since_score) = (RESTART.into(), true, 0);
        } else if let Some(planner) = &mut self.planner {
            self.presses.push_back((planner.act(self.tracker.scene(), self.tracker.status()), 1));
        }
        Ok(())
    }
}
