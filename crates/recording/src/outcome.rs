use serde::{Deserialize, Serialize};

/// Why an episode ends, in Gymnasium's terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    /// The game is over.
    Terminated,
    /// The play stops for another reason, such as a limit on time.
    Truncated,
}

/// What the source of some play said of one frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub reward: Option<f64>,
    /// Present on the last frame of an episode.
    pub end: Option<End>,
    /// The source's own count of lives on this frame. ALE counts 0 in a game that has none.
    pub lives: Option<u32>,
    /// The code that the player chose, where a sticky console applied the frame's input instead.
    pub chosen: Option<u8>,
}

impl Outcome {
    /// As an environment's `step` gives them.
    pub fn new(reward: Option<f64>, terminated: bool, truncated: bool) -> Self {
        let end = terminated.then_some(End::Terminated).or(truncated.then_some(End::Truncated));
        Self { reward, end, ..Self::default() }
    }

    /// The first frame of each episode, given the outcome of every frame or of none.
    pub fn episodes(outcomes: &[Self]) -> Vec<u64> {
        let ends = (1..outcomes.len() as u64).zip(outcomes).filter(|(_, step)| step.end.is_some());
        [0].into_iter().chain(ends.map(|(next, _)| next)).collect()
    }
}
