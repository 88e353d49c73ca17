//! An agent's own play, compressed as it comes.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use onlooker_recording::{Header, Outcome, Reader, Step, Writer};

/// The steps that are compressed together.
const PART_STEPS: usize = 128;

#[derive(Clone, Default)]
pub struct Memory {
    parts: VecDeque<Arc<[u8]>>,
    /// The latest steps. The last of them may yet turn out to have ended its episode.
    tail: Vec<(Step, Outcome)>,
}

impl Memory {
    pub fn push(&mut self, step: &Step, outcome: Outcome) -> Result<()> {
        if self.tail.len() == PART_STEPS {
            let mut writer = Writer::scratch(Vec::new())?;
            self.tail.drain(..).try_for_each(|(step, outcome)| writer.push(&step, outcome))?;
            self.parts.push_back(writer.finish()?.into());
        }
        self.tail.push((step.clone(), outcome));
        Ok(())
    }

    pub fn last_outcome(&mut self) -> Option<&mut Outcome> {
        self.tail.last_mut().map(|(_, outcome)| outcome)
    }

    /// Forgets all but about the latest so many steps.
    pub fn keep(&mut self, steps: usize) {
        self.parts.drain(..self.parts.len().saturating_sub(steps / PART_STEPS));
    }

    /// Takes off about the latest so many steps.
    pub fn split_off(&mut self, steps: usize) -> Self {
        let parts = self.parts.split_off(self.parts.len().saturating_sub(steps / PART_STEPS));
        Self { parts, tail: std::mem::take(&mut self.tail) }
    }

    /// All of it as the bytes of one recording.
    pub fn to_bytes(&self, header: &Header) -> Result<Vec<u8>> {
        let mut writer = Writer::new(Vec::new(), header)?;
        for part in &self.parts {
            replay(part.clone(), |step, outcome| Ok(writer.push(step, outcome)?))?;
        }
        self.tail.iter().try_for_each(|(step, outcome)| writer.push(step, *outcome))?;
        Ok(writer.finish()?)
    }
}

/// Shows `each` every step of a recording.
pub fn replay(bytes: Arc<[u8]>, mut each: impl FnMut(&Step, Outcome) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_bytes("the agent's play".as_ref(), bytes)?;
    let mut outcomes = reader.outcomes().into_iter();
    while let Some(step) = reader.next_step()? {
        each(step, outcomes.next().unwrap_or_default())?;
    }
    Ok(())
}
