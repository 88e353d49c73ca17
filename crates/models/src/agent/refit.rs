//! Learning a model anew from an agent's play, and what the agent's time goes on.

use std::sync::Arc;

use anyhow::Result;
use cpu_time::ProcessTime;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_recording::Header;
use onlooker_rules::{ActionValues, Params};
use onlooker_scene::Input;
use serde::{Deserialize, Serialize};

use super::memory;
use super::senses::Senses;
use super::trials::Trials;
use crate::{GameModel, Learner};

/// Foresights that are this close cannot be told apart, and then the model of more play is kept.
const TIE: f64 = 0.1;

/// The whole process's CPU-seconds during each stage of an agent's work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Seconds {
    pub fitting_tracker: f64,
    pub learning_rules: f64,
    pub tracking: f64,
    pub planning: f64,
}

/// Does some work, and adds its time to `seconds`.
pub(super) fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let (start, result) = (ProcessTime::now(), work());
    *seconds += start.elapsed().as_secs_f64();
    result
}

/// A model of some play, or why there is none. It is made apart from the agent, so that the work
/// can be given up and leave that as it was.
pub struct Refit {
    pub model: Result<Arc<GameModel>>,
    /// Absent unless the model is a new one.
    pub(super) values: Option<ActionValues>,
    pub seconds: Seconds,
}

/// What the last refit replaced. A model that foretells well can still play badly.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Former {
    /// As its file has it.
    pub model: String,
    pub values: ActionValues,
    pub trials: Trials,
}

/// What a refit learns from.
pub struct Lesson {
    pub play: Source,
    /// The model so far, and later play than that. Whichever model foretells this better is kept.
    pub(super) rival: Option<(Arc<GameModel>, Source)>,
    pub(super) schooling: Schooling,
}

/// All of an agent's play, with the input of each of its actions.
pub(super) struct Schooling {
    pub play: Arc<[u8]>,
    pub header: Header,
    pub inputs: Vec<Input>,
}

impl Schooling {
    fn seed(&self) -> u64 {
        self.header.seed.unwrap_or(0)
    }

    /// Learns action values, as a model's tracker sees the play.
    pub fn values(&self, model: &GameModel) -> Result<ActionValues> {
        let (mut senses, mut lives) = (Senses::new(model, &self.header, &self.inputs), None);
        let mut values =
            ActionValues::new(model.rules()?, self.header.pace(), &senses.actions, self.seed());
        memory::replay(self.play.clone(), |step, outcome| {
            senses.see(step);
            values.add(senses.glance.clone(), senses.outcome(outcome, lives), senses.is_first);
            lives = outcome.lives.filter(|_| outcome.end.is_none());
            outcome.end.inspect(|_| senses.start_game());
            Ok(())
        })?;
        Ok(values)
    }
}

impl Refit {
    pub fn of(Lesson { play, rival, schooling }: Lesson) -> Self {
        let (mut seconds, mut values) = (Seconds::default(), None);
        let model =
            choose(play, rival.as_ref(), schooling.seed(), &mut seconds).and_then(|model| {
                if rival.is_none_or(|(old, _)| !Arc::ptr_eq(&old, &model)) {
                    values = Some(timed(&mut seconds.planning, || schooling.values(&model))?);
                }
                Ok(model)
            });
        Self { model, values, seconds }
    }
}

fn choose(
    play: Source,
    rival: Option<&(Arc<GameModel>, Source)>,
    seed: u64,
    seconds: &mut Seconds,
) -> Result<Arc<GameModel>> {
    let seen = [play];
    let mut tracker = timed(&mut seconds.fitting_tracker, || {
        TrackerModel::fit(&Source::split(&seen)?, &Default::default())
    })?;
    rival.iter().for_each(|(old, _)| tracker.keep_names(&old.tracker));
    timed(&mut seconds.learning_rules, || {
        let learner = Learner::Rules(Params { seed, ..Default::default() });
        // Read back from its text, it is the very model that a saved agent comes back with.
        let new =
            GameModel::from_text(&GameModel::learn_through(tracker, &seen, &learner)?.to_text()?)?;
        let is_better = |(old, unseen): &&(Arc<GameModel>, Source)| {
            let foresight =
                |model: &GameModel| model.foresight(std::slice::from_ref(unseen), seed).ok();
            foresight(old) > foresight(&new).map(|own| own + TIE)
        };
        Ok(rival.filter(is_better).map_or_else(|| new.into(), |(old, _)| old.clone()))
    })
}
