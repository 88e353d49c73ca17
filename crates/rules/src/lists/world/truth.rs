//! What really happened to an object, aspect by aspect.

use super::{Body, Shown};
use crate::lists::rule::{Aspect, narrow};
use crate::lists::term::AXES;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Truth {
    /// Its exact place, if it was in sight.
    from: Option<[i16; 2]>,
    /// Its exact place and its symbol, if it is in sight now.
    to: Option<([i16; 2], i16)>,
    short: [bool; 2],
}

impl Truth {
    /// Where it is not known whether the object was drawn short, its plan has the benefit of the doubt.
    pub fn of(character: usize, body: &Body, shown: &[Shown]) -> Self {
        let is_it =
            |now: &&Shown| now.character == character && (now.id == body.id || !body.visible);
        let (from, now) = (body.visible.then_some(body.position), shown.iter().find(is_it));
        let Some(now) = now else { return Self { from, to: None, short: [false; 2] } };
        let fits = |axis: usize| {
            body.plan.rounds[axis].is_some() && body.plan.position[axis] & !1 == now.position[axis]
        };
        let short =
            now.short.unwrap_or(AXES.map(|axis| fits(axis) && body.plan.position[axis] & 1 == 1));
        let exact = AXES.map(|axis| now.position[axis] + i16::from(short[axis]));
        Self { from, to: Some((exact, now.symbol)), short }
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
            (Aspect::Rounding(axis), Some(_), Some((to, _))) if to[axis] & 1 == 1 => {
                Some(self.short[axis].into())
            }
            (Aspect::Symbol, _, Some((_, symbol))) => Some(symbol),
            _ => None,
        }
    }
}

impl Body {
    /// Compares its plan with what happened, before that frame is taken in.
    pub(super) fn check_plan(&mut self, truth: Truth) {
        for aspect in
            [Aspect::Vanish, Aspect::Appear, Aspect::Move(0), Aspect::Move(1), Aspect::Symbol]
        {
            let unchanged = if aspect == Aspect::Symbol { self.symbol } else { 0 };
            match (truth.says(aspect), self.plan.decided[aspect.index()]) {
                (Some(happened), _) if happened != unchanged => {
                    self.false_alarms.retain(|alarm| alarm.0 != aspect.index());
                }
                (Some(_), Some((rule, said))) if said != unchanged => {
                    self.false_alarms.push((aspect.index(), rule));
                }
                _ => {}
            }
        }
    }
}
