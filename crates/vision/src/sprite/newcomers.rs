//! Kinds that first show after the fit, by leader clustering: a lasting track of no known kind
//! founds one, and whatever looks like any of its frames joins it.

use std::collections::BTreeMap;

use onlooker_scene::{Kind, Rgb, Role};

use super::blobs::Signature;
use super::labels::{colour_name, distinct};

const MOST_NEWCOMERS: usize = 32;
/// Sixtieths of a second for which a track must last. An explosion does not.
pub const LASTING_TICKS: u32 = 30;

/// The new kinds, by their looks.
#[derive(Default)]
pub struct Newcomers {
    kinds: BTreeMap<Signature, usize>,
    count: usize,
}

impl Newcomers {
    /// The kind of a look that differs by a pixel at most.
    pub fn find(&self, Signature(colour, width, height): Signature) -> Option<usize> {
        let same_colour = self.kinds.range(Signature(colour, 0, 0)..=Signature(colour, 255, 255));
        let apart = |known: &Signature| known.1.abs_diff(width).max(known.2.abs_diff(height));
        let (nearest, kind) = same_colour.min_by_key(|(known, _)| apart(known))?;
        (apart(nearest) <= 1).then_some(*kind)
    }

    /// Adds a kind to `all`, named for its look, while there is room.
    pub fn found(
        &mut self,
        look: Signature,
        palette: &[Rgb],
        all: &mut Vec<Kind>,
    ) -> Option<usize> {
        let Signature(colour, width, height) = look;
        let colour = palette.get(usize::from(colour)).filter(|_| self.count < MOST_NEWCOMERS)?;
        let taken = Vec::from_iter(all.iter().map(|kind| kind.name.clone()));
        let name = distinct(&format!("{} {width}x{height}", colour_name(*colour)), &taken);
        all.push(Kind { name, role: Role::Moving, controlled: false });
        self.count += 1;
        self.widen(all.len() - 1, look);
        Some(all.len() - 1)
    }

    /// Notes one more look of a new kind.
    pub fn widen(&mut self, kind: usize, look: Signature) {
        self.kinds.entry(look).or_insert(kind);
    }
}
