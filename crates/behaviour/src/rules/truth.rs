//! What really happened to an object, aspect by aspect.

use super::rule::{Aspect, narrow};
use super::world::{Body, Shown};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Truth {
    /// Where it was, if it was in sight.
    from: Option<[i16; 2]>,
    /// Its position and symbol, if it is in sight now.
    to: Option<([i16; 2], i16)>,
}

impl Truth {
    pub fn of(character: usize, body: &Body, shown: &[Shown]) -> Self {
        let is_it =
            |now: &&Shown| now.character == character && (now.id == body.id || !body.visible);
        let to = shown.iter().find(is_it).map(|now| (now.position, now.symbol));
        Self { from: body.visible.then_some(body.position), to }
    }

    pub fn comes_or_goes(&self) -> bool {
        self.from.is_some() != self.to.is_some()
    }

    /// What a rule should have said, where the question arose.
    pub fn says(&self, aspect: Aspect) -> Option<i16> {
        match (aspect, self.from, self.to) {
            (Aspect::Vanish, Some(_), to) => Some(to.is_none().into()),
            (Aspect::Appear, None, to) => Some(to.is_some().into()),
            (Aspect::Entry(axis), None, Some((to, _))) => Some(to[axis]),
            (Aspect::Move(axis), Some(from), Some((to, _))) => {
                Some(narrow(i32::from(to[axis]) - i32::from(from[axis])))
            }
            (Aspect::Symbol, _, Some((_, symbol))) => Some(symbol),
            _ => None,
        }
    }
}
