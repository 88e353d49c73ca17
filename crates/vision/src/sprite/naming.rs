//! Names for the learned kinds: from a user's list, or from a profile's hints.

use std::collections::BTreeMap;

use onlooker_scene::Rect;

use super::AppearanceModel;
use super::appearance::KindModel;
use super::drawing::{Fingerprint, Sprite};
use super::labels::distinct;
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

    /// The keys that pick a kind, the surest first: its code, its name, its place among the moving
    /// kinds or the displays, as `kind2` or `display1`, and the code of each of its sprites.
    fn keys_of(&self, at: usize) -> impl Iterator<Item = String> {
        let kind = &self.kinds[at];
        let place = self.kinds[..=at].iter().filter(|other| other.display == kind.display).count();
        let place = format!("{}{place}", if kind.display { "display" } else { "kind" });
        let own = [self.code(at), Some(kind.name.clone()), (!self.committed).then_some(place)];
        own.into_iter().flatten().chain(kind.sprites.iter().map(|sprite| self.code_of(sprite)))
    }

    /// Gives each name to the kinds that its keys pick, which become one kind if they move.
    ///
    /// A key may pick none, as a later level's enemy is missing from short play.
    pub fn rename(&mut self, names: &BTreeMap<String, Vec<String>>) {
        let name_of = |at: usize| {
            self.keys_of(at).find_map(|own| {
                let is_own = |key: &String| key.trim().eq_ignore_ascii_case(&own);
                names.iter().find(|(_, keys)| keys.iter().any(is_own))
            })
        };
        let mut given = Vec::from_iter((0..self.kinds.len()).map(|at| Some(name_of(at)?.0)));
        for at in (0..given.len()).rev() {
            let first = given.iter().position(|name| name.is_some() && *name == given[at]);
            let Some(first) = first.filter(|first| *first < at) else { continue };
            given[at] = None;
            if !self.kinds[first].display && !self.kinds[at].display {
                given.remove(at);
                let other = self.kinds.remove(at);
                self.kinds[first].take_in(other);
                self.kinds[first].single = false;
            }
        }
        let wished = Vec::from_iter(given.iter().flatten().copied().cloned());
        let mut taken = Vec::from_iter(self.kinds().into_iter().map(|kind| kind.name));
        taken.extend_from_slice(&wished);
        for (kind, name) in self.kinds.iter_mut().zip(given) {
            if let Some(name) = name {
                kind.name.clone_from(name);
            } else if wished.contains(&kind.name) {
                kind.name = distinct(&kind.name, &taken);
                taken.push(kind.name.clone());
            }
        }
    }

    /// Gives each moving kind the name that it had in an `earlier` fit of the same game.
    pub fn keep_names(&mut self, earlier: &Self) {
        let is_plain = |kind: &&KindModel| !kind.display && !kind.controlled;
        let mut names = BTreeMap::<String, Vec<String>>::new();
        for old in earlier.kinds.iter().filter(is_plain) {
            let code = old.sprites.first().map(|sprite| earlier.code_of(sprite));
            let is_heir = |new: &&KindModel| {
                new.sprites.iter().any(|sprite| Some(self.code_of(sprite)) == code)
                    && names.values().all(|taken| taken[0] != new.name)
            };
            let heir = self.kinds.iter().filter(is_plain).find(is_heir);
            names.extend(heir.map(|new| (old.name.clone(), vec![new.name.clone()])));
        }
        self.rename(&names);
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
