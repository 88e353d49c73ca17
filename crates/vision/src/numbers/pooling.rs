//! The maximum of two frames draws a digit that changes as both of its shapes at once, and a 3
//! under a 4 looks like a 9.

use std::collections::BTreeSet;

use super::glyph::Glyph;
use super::line::Character;

/// Tells such blends of one counter from its digits.
#[derive(Default)]
pub struct Blends {
    before: Vec<Character>,
    /// The shapes that have lasted for two frames, as no blend does.
    lasting: BTreeSet<Glyph>,
}

impl Blends {
    /// Takes a frame's digits. Says whether one has a new shape that holds all of its last.
    pub fn has_one(&mut self, digits: &[Character]) -> bool {
        let mut has_one = false;
        for (new, old) in digits.iter().rev().zip(self.before.iter().rev()) {
            let [dx, dy] = [old.bounds.left - new.bounds.left, old.bounds.top - new.bounds.top];
            let is_kept = |x, y| !old.glyph.is_ink(x, y) || new.glyph.is_ink(x + dx, y + dy);
            if new.glyph == old.glyph {
                self.lasting.insert(new.glyph);
            } else if !self.lasting.contains(&new.glyph) {
                has_one |=
                    (0..old.glyph.height).all(|y| (0..old.glyph.width).all(|x| is_kept(x, y)));
            }
        }
        digits.clone_into(&mut self.before);
        has_one
    }
}

#[cfg(test)]
mod tests {
    use onlooker_scene::Rect;

    use super::*;

    #[test]
    fn two_digits_at_once_are_doubted_and_a_shape_that_has_lasted_is_not() {
        let [three, four, both] =
            ["### ..# ### ..# ###", "#.# #.# ### ..# ..#", "### #.# ### ..# ###"];
        let mut blends = Blends::default();
        let doubts = [three, three, both, four, both, both, three, both].map(|shape| {
            let (bounds, glyph) = (Rect::new(7, 9, 3, 5), Glyph::parse(shape));
            blends.has_one(&[Character { bounds, glyph, digit: None }])
        });
        assert_eq!(doubts, [false, false, true, false, true, false, false, false]);
    }
}
