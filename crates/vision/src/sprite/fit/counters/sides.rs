//! Whose each score is.

use onlooker_scene::Meaning;

use super::Candidate;
use crate::sprite::AppearanceModel;
use crate::sprite::appearance::KindModel;
use crate::sprite::colours::distance;
use crate::sprite::drawing::Sprite;

/// Colours this close, by [`distance`], are of one side.
const SAME_COLOUR: i32 = 100 * 100;

/// Whether a source's rewards have said whose each score is.
pub fn sides_are_told(candidates: &[Candidate]) -> bool {
    candidates.first().is_some_and(|candidate| candidate.told[0][0] > 0)
}

/// A score is of whoever it is most like in colour, or else nearest to: the player, or a rival of
/// the player's size.
pub fn take_sides(model: &mut AppearanceModel) {
    let of = |meaning| model.counters.iter().position(|counter| counter.meaning == meaning);
    let Some(one) = of(Meaning::Score) else { return };
    let player = model.kinds.iter().find(|kind| kind.controlled);
    let colour = |sprites: &[Sprite]| {
        let colour = crate::commonest(sprites.first()?.drawing.pixels().map(|pixel| pixel.2))?;
        model.palette().get(usize::from(colour)).copied()
    };
    let remoteness = |at: usize, owner: Option<&KindModel>| {
        let counter = &model.counters[at];
        let colours = owner.and_then(|owner| colour(&owner.sprites).zip(colour(&counter.font)));
        // With nothing to go by, the first player's score is on the left.
        let home = owner.filter(|owner| 2 * owner.area.width < model.bounds().width);
        let away = (counter.area.left - home.map_or(0, |owner| owner.area.left)).abs();
        let unlike = colours.map(|(a, b)| distance(a, b));
        (unlike.filter(|&unlike| unlike < SAME_COLOUR).unwrap_or(SAME_COLOUR), away)
    };
    let size = |kind: &KindModel| kind.sprites.first().map(|sprite| sprite.drawing.size());
    let is_rival = |kind: &&KindModel| {
        let sizes = size(kind).zip(player.and_then(size));
        let is_like =
            sizes.is_some_and(|(own, other)| (0..2).all(|at| (own[at] - other[at]).abs() <= 2));
        is_like
            && kind.single
            && !kind.controlled
            && player.is_some_and(|player| !player.area.overlaps(kind.area))
    };
    let (own, other) = (remoteness(one, player), of(Meaning::Opponent));
    let is_mistaken = match other {
        Some(other) => remoteness(other, player) < own,
        None => model
            .kinds
            .iter()
            .filter(is_rival)
            .map(|rival| remoteness(one, Some(rival)))
            .any(|theirs| theirs.0 <= own.0 && 2 * theirs.1 < own.1),
    };
    if is_mistaken {
        model.counters[one].meaning = Meaning::Opponent;
        other.into_iter().for_each(|other| model.counters[other].meaning = Meaning::Score);
    }
}
