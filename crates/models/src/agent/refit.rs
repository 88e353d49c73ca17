//! Learning a model anew from an agent's play, and what the agent's time goes on.

use anyhow::Result;
use cpu_time::ProcessTime;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_rules::Params;
use serde::{Deserialize, Serialize};

use crate::{GameModel, Learner};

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
    pub model: Result<GameModel>,
    pub seconds: Seconds,
}

impl Refit {
    pub fn of(play: &Source, seed: u64) -> Self {
        let (plays, mut seconds) = (std::slice::from_ref(play), Seconds::default());
        let fit = || TrackerModel::fit(&Source::split(plays)?, &Default::default());
        let tracker = timed(&mut seconds.fitting_tracker, fit);
        let model = timed(&mut seconds.learning_rules, || {
            let learner = Learner::Rules(Params { seed, ..Default::default() });
            // Read back from its text, it is the very model that a saved agent comes back with.
            GameModel::from_text(&GameModel::learn_through(tracker?, plays, &learner)?.to_text()?)
        });
        Self { model, seconds }
    }
}
