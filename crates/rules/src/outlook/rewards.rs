//! The cells that pay: by a touch, by being reached, or by a shot from there.

use super::flights::Flights;
use super::ground::Ground;
use crate::game::{Setup, World};
use crate::language::{Pair, Whom, swept};
use crate::touches::{Gun, Touches, places_of};

/// An award that is e times as large is worth so many more beats of the way.
pub const PATIENCE: f32 = 8.0;
/// The beats that a target counts as further off, for each pixel of a shot's flight.
const RANGE_COST: f32 = 0.1;

pub(super) struct Rewards {
    player: usize,
    /// Each with its award.
    touched: Vec<(Whom, f32)>,
    reached: Vec<(usize, f32)>,
    gun: Option<Gun>,
}

impl Rewards {
    pub fn new(touches: &Touches, ground: &Ground) -> Self {
        let reached = ground
            .places
            .iter()
            .enumerate()
            .filter_map(|(cell, place)| Some((cell, touches.award_at(*place)?)));
        Self {
            player: touches.player,
            touched: touches.rewards(),
            reached: reached.collect(),
            gun: touches.gun(),
        }
    }

    /// For each cell that pays, a distance in beats: the larger its award, the further below 0.
    /// With them comes whether a shot from `own` would hit, if there is a gun.
    pub fn goals(
        &self,
        ground: &Ground,
        setup: &Setup,
        world: &World,
        flights: &mut Flights,
        own: Pair,
    ) -> (Vec<f32>, Option<bool>) {
        let mut goals = vec![f32::INFINITY; ground.places.len()];
        let mut add = |cell: usize, award: f32, beyond: f32| {
            goals[cell] = goals[cell].min(beyond - PATIENCE * award.max(1.0).ln());
        };
        self.reached.iter().for_each(|(cell, award)| add(*cell, *award, 0.0));
        for (whom, award) in &self.touched {
            places_of(setup, world, self.player, whom)
                .for_each(|place| add(ground.cell(place), *award, 0.0));
        }
        let Some(&Gun { axis, speed, ref targets }) = self.gun.as_ref() else {
            return (goals, None);
        };
        let (characters, across, mut is_aimed) = (&setup.rules.characters, 1 - axis, false);
        let (muzzle, level) =
            (characters[self.player].size[across] / 2, ground.places[ground.cell(own)][axis]);
        for &(target, award) in targets {
            for body in &world.crowds[target].bodies {
                let range = (body.position[axis] - own[axis]).abs();
                let then = flights
                    .place(setup, body.id, (range as f32 / speed) as usize)
                    .unwrap_or(body.position);
                // The player's places from which a shot would strike it, a pixel inside its edges.
                let [mut low, mut high] = [[level; 2]; 2];
                low[across] = then[across] - muzzle + 1;
                high[across] = then[across] - muzzle + characters[target].size[across] - 2;
                let is_clear = |from: Pair| {
                    let (mut corner, mut line) = (from, [1; 2]);
                    corner[across] += muzzle;
                    (corner[axis], line[axis]) = (own[axis].min(then[axis]), range);
                    let mut near = setup.grid.near([corner, line], 0, &world.pieces);
                    near.all(|piece| swept([corner, line], [0; 2], setup.grid.boxes[piece]) > 0)
                };
                is_aimed |= (low[across]..=high[across]).contains(&own[across]) && is_clear(own);
                for cell in ground.within([low, high]).filter(|cell| is_clear(ground.places[*cell]))
                {
                    add(cell, award, RANGE_COST * range as f32);
                }
            }
        }
        (goals, Some(is_aimed))
    }
}
