//! An agent put away, in formats that every release reads.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::memory::replay;
use super::{Agent, State};
use crate::GameModel;

/// An agent at one moment.
#[derive(Clone)]
pub struct Saved {
    /// JSON.
    pub state: String,
    pub model: Option<Arc<GameModel>>,
    /// Two recordings: of the play that it learns from, and of the stint in progress.
    pub memory: Vec<u8>,
    pub stint: Option<Vec<u8>>,
}

impl Agent {
    pub fn save(&self) -> Result<Saved> {
        let (header, stint) = (&self.state.header, self.stint.as_ref());
        Ok(Saved {
            state: serde_json::to_string(&(&self.state, stint.map_or(0, |stint| stint.start)))?,
            model: self.model.clone(),
            memory: self.memory.to_bytes(header)?,
            stint: stint.map(|stint| stint.steps.to_bytes(header)).transpose()?,
        })
    }

    /// It goes on exactly as the one that was saved. In an episode it first thinks that through again.
    pub fn restore(saved: Saved) -> Result<Self> {
        let (state, start): (State, u64) =
            serde_json::from_str(&saved.state).context("this is no saved agent")?;
        let count = state.actions.codes().len();
        ensure!(state.action.unwrap_or(0) < count, "the saved agent's action is none of its own");
        let mut agent = Self::of(state.clone(), saved.model);
        replay(saved.memory.into(), |step, outcome| agent.memory.push(step, outcome))?;
        if let Some(stint) = saved.stint {
            replay(stint.into(), |step, _| agent.follow(step, start).map(|_| _ = agent.choose()))?;
        }
        Ok(Self { state, ..agent })
    }
}
