//! A stretch of one episode under one model and mode. It follows from its steps and the count of
//! those before it, so a saved agent keeps only these.

use anyhow::Result;
use onlooker_recording::{Outcome, Step};
use onlooker_scene::{Buttons, Input};

use super::State;
use super::exploration::Exploration;
use super::habit::{Habit, held};
use super::memory::Memory;
use super::senses::Senses;
use crate::GameModel;
use crate::pilot::Pilot;

/// How often a second a random hold may break in. They then take about a fifth of the time.
const HOLDS_A_SECOND: f64 = 0.5;
/// After so many seconds with no point it may be stuck.
const BOREDOM: f64 = 6.0;

pub(super) struct Stint {
    pub start: u64,
    pub steps: Memory,
    /// The count of steps before its next.
    pub next: u64,
    /// The habit that it keeps to, when it does not learn.
    pub settled: Option<usize>,
    /// Absent before the first model.
    pub sight: Option<Sight>,
    exploration: Exploration,
    /// Presses what the rules know nothing of, so that they may learn of it.
    whims: Exploration,
}

pub(super) struct Sight {
    pub senses: Senses,
    pilot: Pilot,
}

impl Stint {
    pub fn new(
        state: &State,
        model: Option<&GameModel>,
        inputs: &[Input],
        start: u64,
        settled: Option<usize>,
    ) -> Result<Self> {
        let (seed, rate) =
            (state.header.seed.unwrap_or(0).rotate_left(32) ^ start, state.header.pace());
        let sight = |model: &GameModel| -> Result<Sight> {
            let senses = Senses::new(model, &state.header, inputs);
            let game = model.game(&model.rules()?.for_planning(), seed)?;
            Ok(Sight {
                pilot: Pilot::new(
                    &game,
                    model.frame_rate(),
                    &senses.actions,
                    seed,
                    !state.eval_mode,
                ),
                senses,
            })
        };
        Ok(Self {
            start,
            steps: Memory::default(),
            next: start,
            settled,
            sight: model.map(sight).transpose()?,
            exploration: Exploration::new(inputs.len(), rate, !seed),
            whims: Exploration::new(inputs.len(), rate, seed),
        })
    }

    /// Says whether the player was found.
    pub fn follow(&mut self, step: &Step) -> Result<bool> {
        self.steps.push(step, Outcome::default())?;
        self.next += 1;
        let Some(Sight { senses, .. }) = &mut self.sight else { return Ok(false) };
        senses.see(step);
        Ok(senses.tracker.scene().player(senses.tracker.kinds()).is_some())
    }

    /// The action that follows its latest step.
    pub fn choose(&mut self, habit: Habit, state: &State) -> usize {
        let Some(Sight { senses, pilot }) = &mut self.sight else {
            return self.exploration.hold();
        };
        // It follows the game while another habit plays it.
        pilot.see(&senses.tracker);
        let rate = state.header.pace();
        // A hold is drawn even if it is not used, so that the draws follow from the steps alone.
        let hold = self.exploration.interrupt(HOLDS_A_SECOND);
        let is_bored = habit != Habit::Plan && f64::from(state.quiet) > BOREDOM * rate;
        // Values learn only of what is tried.
        if let Some(hold) = hold.filter(|_| is_bored || habit.goes_by_values() && !state.eval_mode)
        {
            return hold;
        }
        let buttons = match habit {
            Habit::Plan => pilot.plan(&senses.tracker, Some(senses.actions[self.whims.hold()])),
            Habit::Values => state.values.ranked(&senses.glance).first().copied(),
            Habit::Shielded => pilot.first_safe(&state.values.ranked(&senses.glance)),
            Habit::Blind(leans) => held(leans, self.next, rate),
        };
        let nearest = |buttons: Buttons| buttons.nearest(senses.actions.iter().copied());
        buttons.map_or_else(|| self.exploration.hold(), nearest)
    }
}
