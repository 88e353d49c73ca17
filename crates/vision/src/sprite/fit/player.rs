//! The player: the looks that the inputs explain best, with those that take turns with them.

use super::control::{Contingency, Controls};
use super::presence::Presence;
use super::statistics::Family;

/// The nats that chance does not give, among all the looks and lags that are tried.
pub const LEAST_EVIDENCE: f64 = 12.0;
/// The share of its frames on which another look of the player may show beside a known one.
const MOST_MEETING: f64 = 0.2;

/// What the inputs explain of one of a family's objects. Several that answer as one count once.
pub fn contingency(family: &Family, controls: &[Controls]) -> Contingency {
    let Contingency { moves, opposed, turns } = Contingency::of(family.sightings(), controls);
    let crowd = family.crowd();
    Contingency { moves: moves / crowd, opposed: opposed / crowd, turns: turns / crowd }
}

/// The nats for its being the player. The world answers the inputs too, where the view follows that.
pub fn evidence(family: &Family, controls: &[Controls]) -> f64 {
    let Contingency { moves, opposed, turns } = contingency(family, controls);
    if moves + turns > opposed && !family.moves_as_one() { moves + turns } else { 0.0 }
}

/// Takes the player's looks out of `families`. Failing that, gives the best evidence that there was.
pub fn take<'a>(families: &mut Vec<Family<'a>>, controls: &[Controls]) -> Result<Family<'a>, f64> {
    let mut ranked =
        Vec::from_iter(families.iter().map(|family| evidence(family, controls)).zip(0..));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut presence, mut own) = (Presence::default(), Vec::new());
    for &(_, at) in ranked.iter().take_while(|(evidence, _)| *evidence >= LEAST_EVIDENCE) {
        // Spare lives may have one of its looks, and they stand beside all the others.
        let steps = families[at].sightings().filter(|(_, conduct)| conduct.has_moved());
        let frames = || families[at].sightings().map(|(frame, _)| frame);
        let moments = if families[at].steps() > 0 {
            Presence::of(steps.map(|(frame, _)| frame))
        } else {
            Presence::of(frames())
        };
        if moments.share_with(&presence) <= MOST_MEETING {
            presence.extend(frames());
            own.push(at);
        }
    }
    let mut looks = Vec::from_iter(own.iter().flat_map(|&at| std::mem::take(&mut families[at].0)));
    families.retain(|family| !family.0.is_empty());
    looks.sort_by_key(|(_, entry)| std::cmp::Reverse(entry.frames));
    if looks.is_empty() {
        Err(ranked.first().map_or(0.0, |best| best.0))
    } else {
        Ok(Family(looks))
    }
}
