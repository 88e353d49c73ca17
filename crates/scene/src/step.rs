//! The question that every model answers, and the form of its answer.

use crate::Role;
use crate::situation::{Situations, State};

/// What happens to one object between two frames. A prediction is right when it is equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// It vanishes, or stays out of sight.
    Hidden,
    /// It shows, this many whole pixels right and down. Appearing counts as no move.
    Move([i32; 2]),
    /// A display changes to this symbol.
    Show(u32),
}

impl Step {
    pub const STILL: Self = Self::Move([0, 0]);

    fn between(role: Role, before: Option<&State>, after: Option<&State>) -> Self {
        match (role, before, after) {
            (_, _, None) => Self::Hidden,
            (Role::Moving, None, _) => Self::STILL,
            (Role::Moving, Some(before), Some(after)) => Self::Move([0, 1].map(|axis| {
                // Snapped first, so that a steady half pixel rounds the same way on every frame.
                let gap = after.position[axis] - before.position[axis];
                ((gap * 1024.0).round() / 1024.0).round() as i32
            })),
            (Role::Display, Some(before), Some(after)) if before.symbol == after.symbol => {
                Self::STILL
            }
            (Role::Display, _, Some(after)) => Self::Show(after.symbol),
        }
    }
}

/// One step to predict, from the frames before `frame` and the action that led to `frame`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Case {
    /// The frame that the step leads into, from 1.
    pub frame: usize,
    pub kind: usize,
    /// The object, or `None` where the frame before shows none of its kind.
    pub id: Option<u32>,
}

impl Case {
    /// Every step of a kind: one for each object in sight, or one while none is.
    pub fn all(play: &Situations, kind: usize) -> Vec<Self> {
        let mut cases = Vec::with_capacity(play.frames.len());
        for (frame, before) in (1..play.frames.len()).zip(&play.frames) {
            let earlier = cases.len();
            cases.extend(before.of_kind(kind).map(|state| Self {
                frame,
                kind,
                id: Some(state.id),
            }));
            if cases.len() == earlier {
                cases.push(Self { frame, kind, id: None });
            }
        }
        cases
    }

    /// The object as it was before the step.
    pub fn subject<'a>(&self, play: &'a Situations) -> Option<&'a State> {
        play.frames[self.frame - 1].with_id(self.id?)
    }

    /// What really happened.
    pub fn outcome(&self, play: &Situations) -> Step {
        let now = &play.frames[self.frame];
        let after = self.id.map_or_else(|| now.of_kind(self.kind).next(), |id| now.with_id(id));
        Step::between(play.kinds[self.kind].role, self.subject(play), after)
    }

    /// The step in which nothing changes.
    pub fn no_change(&self) -> Step {
        if self.id.is_some() { Step::STILL } else { Step::Hidden }
    }
}
