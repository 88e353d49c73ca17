//! Names for the learned kinds: from a user's list, or from a profile's hints.

use onlooker_scene::Rect;

use super::AppearanceModel;
use super::appearance::KindModel;
use super::drawing::{Fingerprint, Sprite};
use crate::difference::PaddleHints;

impl AppearanceModel {
    pub(super) fn code_of(&self, sprite: &Sprite) -> String {
        format!("{:06x}", sprite.drawing.fingerprint(self.palette()) >> 40)
    }

    /// The code of a kind's commonest sprite. Where an earlier kind has that sprite too, as two
    /// displays do, its place is part of the code.
    pub(super) fn code(&self, kind: usize) -> Option<String> {
        let KindModel { sprites, area, .. } = self.kinds.get(kind)?;
        let mut print = Fingerprint(sprites.first()?.drawing.fingerprint(self.palette()));
        let mut others = self.kinds[..kind].iter().flat_map(|kind| &kind.sprites);
        if others.any(|sprite| sprite.drawing.fingerprint(self.palette()) == print.0) {
            print.add(area.left & 0xfff, area.top & 0xfff, 1, [0; 3]);
        }
        Some(format!("{:06x}", print.0 >> 40))
    }

    /// Gives one name to the kinds that `keys` pick, which become one kind if they move.
    ///
    /// A key is a kind's present name or the code of one of its sprites. False if none is found.
    pub fn rename(&mut self, name: &str, keys: &[String]) -> bool {
        let picked = |at: usize| {
            let kind = &self.kinds[at];
            let codes = kind.sprites.iter().map(|sprite| self.code_of(sprite));
            codes
                .chain([kind.name.clone()])
                .chain(self.code(at))
                .any(|own| keys.iter().any(|key| key.trim().eq_ignore_ascii_case(&own)))
        };
        let found: Vec<usize> = (0..self.kinds.len()).filter(|&at| picked(at)).collect();
        let Some((&first, rest)) = found.split_first() else { return false };
        for &at in rest.iter().rev() {
            if !self.kinds[first].display && !self.kinds[at].display {
                let other = self.kinds.remove(at);
                self.kinds[first].take_in(other);
                self.kinds[first].single = false;
            }
        }
        name.clone_into(&mut self.kinds[first].name);
        true
    }

    /// Keeps only a ball, two paddles and two scores, under the hints' names.
    ///
    /// `homes` say where each moving kind usually is. Its whole area will not do, since a game
    /// that is over passes its colours from one paddle to the other.
    pub(super) fn commit(&mut self, hints: &PaddleHints, homes: &[Rect]) {
        let Some(background) = &self.background else { return };
        let [width, height] = background.size();
        let scenery = self.scenery();
        let names = [&hints.ball].into_iter().chain(&hints.paddles).chain(&hints.scores);
        let named =
            |name: &String| KindModel { name: name.clone(), single: true, ..KindModel::default() };
        let mut entities: Vec<KindModel> = names.map(named).collect();
        // Kinds come commonest first, so each entity takes its usual shape from its main kind.
        for (kind, home) in std::mem::take(&mut self.kinds).into_iter().zip(homes) {
            let Some([wide, high]) = kind.sprites.first().map(|sprite| sprite.drawing.size())
            else {
                continue;
            };
            let upright = home.width <= 2 * wide + 2;
            let paddle = 1 + usize::from(2 * home.left > width);
            // A stroke of a digit can look like a paddle, and so widen its home.
            if upright || high > 3 * wide && entities[paddle].sprites.is_empty() {
                entities[paddle].take_in(kind);
            } else if high <= 3 * wide {
                entities[0].take_in(kind);
            }
        }
        // The scores stand above the first wall.
        let wall = (0..height)
            .find(|&y| (0..width).filter(|&x| scenery.is_solid(x, y)).count() as i32 > width / 2);
        for (side, score) in (0..).zip(&mut entities[3..]) {
            (score.display, score.area) =
                (true, Rect::new(side * (width / 2), 0, width / 2, wall.unwrap_or(0)));
        }
        entities.iter_mut().for_each(|entity| entity.controlled = entity.name == hints.controlled);
        (self.kinds, self.committed) = (entities, true);
    }
}

impl KindModel {
    fn take_in(&mut self, other: Self) {
        self.area = if self.sprites.is_empty() { other.area } else { self.area.union(other.area) };
        self.flicker = if self.sprites.is_empty() { other.flicker } else { self.flicker };
        self.controlled |= other.controlled;
        self.signatures.extend(other.signatures);
        self.sprites.extend(other.sprites);
    }
}
