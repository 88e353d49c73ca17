//! Plays a tracked game by the planner, and acts where that finds no reason to.

use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_rules::{Game, Planner};
use onlooker_scene::{Buttons, Role};

/// For this long it trusts that waiting is right, where no plan is better than another.
const PATIENCE_SECONDS: f64 = 2.0;

/// When nothing else has moved for this long, the game may be waiting for Fire.
const SERVE_SECONDS: f64 = 0.5;

pub(crate) struct Pilot {
    planner: Planner,
    actions: Vec<Buttons>,
    /// Where the moving objects but the player last were. Absent before a game's first frame.
    places: Option<Vec<[i32; 2]>>,
    /// The steps for which they have not moved, and for which no plan has been better than another.
    still: u32,
    indifferent: u32,
    rate: f64,
}

impl Pilot {
    /// It plans in a `game` of so many steps a second, among `actions`.
    pub fn new(game: &Game, rate: f64, actions: &[Buttons], seed: u64, explores: bool) -> Self {
        let planner = Planner::new(game, rate, actions, seed);
        let planner = if explores { planner.exploring() } else { planner };
        Self { planner, actions: actions.into(), places: None, still: 0, indifferent: 0, rate }
    }

    pub fn start_game(&mut self) {
        self.places = None;
    }

    /// Takes in what a tracker has just seen.
    pub fn see(&mut self, tracker: &OnlineTracker) {
        let (scene, kinds) = (tracker.scene(), tracker.kinds());
        let moving = scene.objects.iter().filter(|object| {
            kinds[object.kind].role == Role::Moving && !kinds[object.kind].controlled
        });
        let places = Some(moving.map(|object| object.position).collect());
        self.still = if places == self.places { self.still + 1 } else { 0 };
        self.places = places;
        self.planner.see(scene, tracker.status());
    }

    /// The first of some inputs that is about as safe as any.
    pub fn first_safe(&self, inputs: &[Buttons]) -> Option<Buttons> {
        self.planner.first_safe(inputs)
    }

    /// What to hold next. Of what the rules do not read it holds the `whim`, or else taps Fire.
    /// Nothing where the model gives no reason to act, as before a game starts.
    pub fn plan(&mut self, tracker: &OnlineTracker, whim: Option<Buttons>) -> Option<Buttons> {
        if self.places.is_none() {
            return Some(Buttons::NONE);
        }
        let tap = Buttons::of_parts([0, 0, 1 - tracker.scene().action.buttons.parts()[2]]);
        let mut buttons = self.planner.act(whim.unwrap_or(tap));
        self.indifferent = if self.planner.is_indifferent() { self.indifferent + 1 } else { 0 };
        let [still, indifferent] =
            [self.still, self.indifferent].map(|steps| f64::from(steps) / self.rate);
        if still > SERVE_SECONDS && (still / SERVE_SECONDS).fract() < 0.3 {
            buttons = serving(buttons, &self.actions);
        }
        (indifferent <= PATIENCE_SECONDS).then_some(buttons)
    }
}

/// Some buttons with Fire. Where no action joins them, Fire comes first, or it would never be pressed.
fn serving(buttons: Buttons, actions: &[Buttons]) -> Buttons {
    let both = buttons | Buttons::FIRE;
    let is_lost = !actions[both.nearest(actions.iter().copied())].contains(Buttons::FIRE);
    if is_lost && actions.contains(&Buttons::FIRE) { Buttons::FIRE } else { both }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_serve_is_made_even_where_fire_goes_with_no_direction() {
        let (left, both) = (Buttons::LEFT, Buttons::LEFT | Buttons::FIRE);
        assert_eq!(serving(left, &[Buttons::NONE, Buttons::FIRE, left]), Buttons::FIRE);
        assert_eq!(serving(left, &[Buttons::NONE, Buttons::FIRE, left, both]), both);
        assert!(serving(left, &[Buttons::NONE, left]).contains(left));
    }
}
