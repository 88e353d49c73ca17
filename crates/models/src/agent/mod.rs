//! An agent that learns a game by playing it: it fits a tracker and rules to its own play, plans in
//! them, and explores. Its methods are named as in Dopamine.

mod exploration;
mod explorer;
mod habit;
mod memory;
mod refit;
mod saved;
mod senses;
mod stint;
mod trials;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
pub use explorer::Explorer;
pub use habit::{Habit, Lean};
use memory::Memory;
use onlooker_play::games::profile::Profile;
use onlooker_play::sources::source::Source;
pub use onlooker_recording::ActionList;
use onlooker_recording::{End, Header, Outcome, PlayerKind, Step};
use onlooker_rules::ActionValues;
use onlooker_scene::{Frame, Input};
use refit::{Former, Schooling, timed};
pub use refit::{Lesson, Refit, Seconds};
pub use saved::Saved;
use serde::{Deserialize, Serialize};
use stint::{Sight, Stint};
use trials::Trials;

use crate::GameModel;

/// The first model waits for this much play, in steps and in seconds.
const FIRST_FIT: (u64, f64) = (1000, 60.0);
/// Each refit has this many times the play of the one before, so all cost little more than the last.
const GROWTH: u64 = 3;
/// It learns from no more than so many of its latest steps, which bounds its memory.
const MOST_STEPS: usize = 60_000;
/// One step in so many is kept back from a refit, and at most so many.
const KEPT_BACK: (usize, usize) = (8, 3000);

/// What an agent is told of its game.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// How many of the game's frames each step lasts. By default the model's, or 1.
    pub frame_skip: Option<u32>,
    /// Steps a second. By default the model's, or 60 over the frame skip.
    pub frame_rate: Option<f64>,
    /// A name for its models.
    pub game: Option<String>,
    pub seed: u64,
    /// A model to start from.
    pub model: Option<Arc<GameModel>>,
}

/// How far an agent has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The pictures that it has been shown, those that it learns from, and those with the player found.
    pub steps: u64,
    pub steps_learned: u64,
    pub steps_tracked: u64,
    /// The count of steps learned at which it next refits.
    pub next_fit: u64,
    pub seconds: Seconds,
}

/// All that an agent is, but for its play, its model and its stint.
#[derive(Clone, Serialize, Deserialize)]
struct State {
    header: Header,
    actions: ActionList,
    progress: Progress,
    eval_mode: bool,
    /// The width and height of its pictures.
    size: Option<[usize; 2]>,
    /// The latest action, while an episode is open.
    action: Option<usize>,
    /// The lives that it was last told of.
    lives: Option<u32>,
    /// The steps since it last scored.
    quiet: u32,
    trials: Trials,
    values: ActionValues,
    former: Option<Former>,
}

/// Is given pictures, rewards and lives, and gives actions. With one seed it repeats exactly.
///
/// Where a reward or the lives are `None`, they are read from the pictures.
pub struct Agent {
    state: State,
    /// The input of each action.
    inputs: Vec<Input>,
    habits: Vec<Habit>,
    memory: Memory,
    model: Option<Arc<GameModel>>,
    stint: Option<Stint>,
}

impl Agent {
    /// For a game with these actions, in ALE's words: `NOOP`, `LEFT`, `UPFIRE` and so on.
    pub fn new(names: &[impl AsRef<str>], options: Options) -> Result<Self> {
        let (actions, model) = (ActionList::new(names)?, options.model);
        ensure!(!actions.is_empty(), "no action is named; give their names, such as NOOP and FIRE");
        let skip = options.frame_skip.or(model.as_deref().map(GameModel::frame_skip)).unwrap_or(1);
        ensure!((1..=1000).contains(&skip), "`frame_skip` is {skip}; give one from 1 to 1000");
        let rate = options.frame_rate.or(model.as_deref().map(GameModel::frame_rate));
        let rate = rate.unwrap_or(Header::CONSOLE_RATE / f64::from(skip));
        ensure!((0.01..=1e4).contains(&rate), "`frame_rate` is {rate}; give from 0.01 to 10000");
        let mut header = Header::new(PlayerKind::Model, rate);
        (header.frame_skip, header.seed, header.game) =
            (Some(skip), Some(options.seed), options.game);
        let (mut next_fit, mut size) = (FIRST_FIT.0.max((FIRST_FIT.1 * rate) as u64), None);
        if let Some(model) = &model {
            let (own, name) = (model.frame_skip(), &model.tracker.profile().name);
            ensure!(
                own == skip,
                "the model is of play with `frame_skip={own}`; give the agent that"
            );
            model.rules()?;
            let background = model.art()?.background();
            size = Some([background.width(), background.height()]);
            header.game = header.game.or(Some(name.clone()).filter(|name| !name.is_empty()));
            // A few minutes of its own play would give a worse model than the one that it has.
            next_fit *= GROWTH * GROWTH;
        }
        Profile::state_actions(&mut header, &actions);
        let progress = Progress { next_fit, ..Progress::default() };
        let (action, lives, quiet, trials, values, former) = Default::default();
        let state = State {
            header,
            actions,
            progress,
            eval_mode: false,
            size,
            action,
            lives,
            quiet,
            trials,
            values,
            former,
        };
        let mut agent = Self::of(state, model.clone());
        if let Some(model) = model {
            agent.state.values = agent.schooling()?.values(&model)?;
        }
        Ok(agent)
    }

    fn of(state: State, model: Option<Arc<GameModel>>) -> Self {
        let profile = Profile::of_play(&state.header);
        let inputs = profile.inputs(state.actions.codes());
        let habits = Habit::all(&Vec::from_iter(
            inputs.iter().map(|input| profile.action(input, &[]).buttons),
        ));
        Self { state, inputs, habits, memory: Memory::default(), model, stint: None }
    }

    /// Takes an episode's first picture, and gives the index of an action.
    pub fn begin_episode(&mut self, frame: &Frame, lives: Option<u32>) -> Result<usize> {
        ensure!(
            self.state.action.is_none(),
            "`begin_episode` was called in an episode; call `end_episode` first"
        );
        self.answer(frame, Input::default(), Outcome { lives, ..Outcome::default() })
    }

    /// Takes what the last action led to, and gives the next.
    pub fn step(
        &mut self,
        reward: Option<f64>,
        frame: &Frame,
        lives: Option<u32>,
    ) -> Result<usize> {
        let input = self.last_input("step", reward)?;
        self.answer(frame, input, Outcome { reward, lives, ..Outcome::default() })
    }

    /// Takes what the last action led to, where that ended the episode. `is_over` says that the
    /// game ended, and was not cut short.
    pub fn end_episode(
        &mut self,
        reward: Option<f64>,
        frame: Option<&Frame>,
        lives: Option<u32>,
        is_over: bool,
    ) -> Result<()> {
        let input = self.last_input("end_episode", reward)?;
        let end = Some(if is_over { End::Terminated } else { End::Truncated });
        if let Some(frame) = frame {
            self.check_size(frame)?;
            let step = Step { frame: frame.clone(), input, ..Step::default() };
            self.follow(&step, self.state.progress.steps)?;
            self.remember(&step, Outcome { reward, end, lives, chosen: None })?;
        } else if let Some(last) = self.memory.last_outcome().filter(|_| !self.state.eval_mode) {
            last.reward = last.reward.into_iter().chain(reward).reduce(|sum, more| sum + more);
            (last.end, last.lives) = (end, lives.or(last.lives));
        }
        (self.state.action, self.stint) = (None, None);
        Ok(())
    }

    /// Whether it has stopped learning and exploring.
    pub fn eval_mode(&self) -> bool {
        self.state.eval_mode
    }

    pub fn set_eval_mode(&mut self, eval_mode: bool) {
        if std::mem::replace(&mut self.state.eval_mode, eval_mode) != eval_mode {
            self.stint = None;
            // What it remembers next will not follow from what it remembered last.
            self.memory.last_outcome().into_iter().for_each(|last| {
                last.end.get_or_insert(End::Truncated);
            });
        }
    }

    /// The model that it plans in. There is none before its first fit.
    pub fn model(&self) -> Option<&Arc<GameModel>> {
        self.model.as_ref()
    }

    pub fn progress(&self) -> Progress {
        self.state.progress
    }

    /// The habit that has paid best so far.
    pub fn habit(&self) -> Habit {
        self.habits[self.state.trials.winner(&self.habits)]
    }

    pub fn seed(&self) -> u64 {
        self.state.header.seed.unwrap_or(0)
    }

    /// The play that it learns from.
    pub fn play(&self) -> Result<Source> {
        ensure!(
            self.state.progress.steps_learned > 0,
            "the agent has not played; let it step first"
        );
        Source::from_bytes("the agent's play", self.memory.to_bytes(&self.state.header)?)
    }

    /// Whether its next step will start with a refit.
    pub fn is_due(&self) -> bool {
        let Progress { steps_learned, next_fit, .. } = self.state.progress;
        !self.state.eval_mode && steps_learned >= next_fit
    }

    /// Its play, of which the latest is kept back where there is a model for a new one to beat.
    pub fn lesson(&self) -> Result<Lesson> {
        let (learned, schooling) = (self.state.progress.steps_learned, self.schooling()?);
        let Some(old) = self.model.clone().filter(|_| learned > 2 * FIRST_FIT.0) else {
            return Ok(Lesson { play: self.play()?, rival: None, schooling });
        };
        let source = |memory: &Memory| {
            Source::from_bytes("the agent's play", memory.to_bytes(&self.state.header)?)
        };
        let mut earlier = self.memory.clone();
        let later = earlier.split_off((learned as usize / KEPT_BACK.0).min(KEPT_BACK.1));
        Ok(Lesson { play: source(&earlier)?, rival: Some((old, source(&later)?)), schooling })
    }

    /// Learns from its play now, and keeps the new model unless the old one foretells new play better.
    pub fn refit(&mut self) -> Result<&Arc<GameModel>> {
        self.adopt(Refit::of(self.lesson()?))
    }

    /// Takes a refit of its play. After one that failed it goes on as it was.
    pub fn adopt(&mut self, Refit { model, values, seconds }: Refit) -> Result<&Arc<GameModel>> {
        let progress = &mut self.state.progress;
        progress.seconds.fitting_tracker += seconds.fitting_tracker;
        progress.seconds.learning_rules += seconds.learning_rules;
        progress.seconds.planning += seconds.planning;
        if progress.steps_learned >= progress.next_fit {
            progress.next_fit = GROWTH * progress.steps_learned;
        }
        let model = model.context("the agent's play gives no model yet; let it play on")?;
        if let Some(values) = values {
            let old = self.model.as_deref().map(GameModel::to_text).transpose()?;
            let values = std::mem::replace(&mut self.state.values, values);
            let trials = self.state.trials.clone();
            (self.stint, self.state.former) =
                (None, old.map(|model| Former { model, values, trials }));
            self.state.trials.doubt_plan(&self.habits);
        }
        Ok(self.model.insert(model))
    }

    /// Goes back to the model before this one, if that played better.
    fn review(&mut self) -> Result<()> {
        let State { trials, values, former, eval_mode, .. } = &mut self.state;
        let was_better =
            |former: &mut Former| !*eval_mode && trials.has_fallen_from(&former.trials);
        if let Some(former) = former.take_if(was_better) {
            (self.model, self.stint) = (Some(GameModel::from_text(&former.model)?.into()), None);
            *values = former.values;
            trials.go_back_to(former.trials);
        }
        Ok(())
    }

    fn schooling(&self) -> Result<Schooling> {
        let (header, inputs) = (self.state.header.clone(), self.inputs.clone());
        Ok(Schooling { play: self.memory.to_bytes(&header)?.into(), header, inputs })
    }

    fn last_input(&self, call: &str, reward: Option<f64>) -> Result<Input> {
        ensure!(
            reward.is_none_or(f64::is_finite),
            "`reward` is no finite number; give one, or none"
        );
        let action = self.state.action.with_context(|| {
            format!("`{call}` was called outside an episode; call `begin_episode` first")
        })?;
        Ok(self.inputs[action])
    }

    fn check_size(&mut self, frame: &Frame) -> Result<()> {
        let own = [frame.width(), frame.height()];
        let [width, height] = *self.state.size.get_or_insert(own);
        ensure!(
            own == [width, height],
            "`frame` is {} high and {} wide, but the agent knows frames {height} high and {width} \
             wide; give frames like those",
            own[1],
            own[0]
        );
        Ok(())
    }

    fn answer(&mut self, frame: &Frame, input: Input, outcome: Outcome) -> Result<usize> {
        self.check_size(frame)?;
        self.observe(&Step { frame: frame.clone(), input, ..Step::default() }, outcome)?;
        let action = self.choose().expect("it has just seen a frame");
        Ok(*self.state.action.insert(action))
    }

    fn observe(&mut self, step: &Step, outcome: Outcome) -> Result<()> {
        self.review()?;
        if self.is_due() {
            // Play that shows too little gives no model, and more of it may.
            let _ = self.refit();
        }
        let is_tracked = self.follow(step, self.state.progress.steps)?;
        self.state.progress.steps_tracked += u64::from(is_tracked);
        self.remember(step, outcome)
    }

    fn remember(&mut self, step: &Step, outcome: Outcome) -> Result<()> {
        let State { trials, values, progress, header, lives, quiet, eval_mode, .. } =
            &mut self.state;
        let told = std::mem::replace(lives, outcome.lives.filter(|_| outcome.end.is_none()));
        if let Some(Sight { senses, .. }) = self.stint.as_ref().and_then(|own| own.sight.as_ref()) {
            let brought = senses.outcome(outcome, told);
            *quiet = if brought.0 <= 0.0 { quiet.saturating_add(1) } else { 0 };
            if !*eval_mode {
                timed(&mut progress.seconds.planning, || {
                    values.add(senses.glance.clone(), brought, senses.is_first);
                });
                trials.note(
                    &self.habits,
                    progress.steps,
                    header.pace(),
                    brought.0,
                    senses.is_first,
                );
                if brought.1 {
                    trials.blame(&self.habits, progress.steps.saturating_sub(values.death_delay()));
                }
            }
        }
        self.state.progress.steps += 1;
        if !self.state.eval_mode {
            self.state.progress.steps_learned += 1;
            self.memory.push(step, outcome)?;
            self.memory.keep(MOST_STEPS);
        }
        Ok(())
    }

    /// Adds a step to the stint, or begins one at `start`. Says whether the player was found.
    fn follow(&mut self, step: &Step, start: u64) -> Result<bool> {
        let Self { state, inputs, habits, model, .. } = self;
        let settled = || state.eval_mode.then(|| state.trials.winner(habits));
        let new = || Stint::new(state, model.as_deref(), inputs, start, settled());
        let stint = self.stint.take().map_or_else(new, Ok)?;
        timed(&mut state.progress.seconds.tracking, || self.stint.insert(stint).follow(step))
    }

    /// The action that follows the latest step of the stint.
    fn choose(&mut self) -> Option<usize> {
        let (stint, mut seconds) = (self.stint.as_mut()?, 0.0);
        let habit = stint.settled.unwrap_or_else(|| self.state.trials.at(stint.next));
        let habit = self.habits.get(habit).copied().unwrap_or(Habit::Plan);
        let action = timed(&mut seconds, || stint.choose(habit, &self.state));
        self.state.progress.seconds.planning += seconds;
        Some(action)
    }
}
