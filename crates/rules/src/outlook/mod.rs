//! What a player could foresee of a real game, by the learned rules: where things will pass, and
//! what each way would lead to. An imitation senses this.

mod flights;
mod ground;
mod hazards;
mod rewards;
mod ways;

use flights::Flights;
use onlooker_scene::{Object, Rect, Scene, Status};
use ways::Pathfinder;
pub use ways::{Gait, Ways};

use crate::game::{Body, Game, Watcher};
use crate::language::{AXES, Pair};

/// What is further off than this many frames, or comes no nearer for so many, is not coming.
const HORIZON: usize = 240;
const PATIENCE: usize = 16;

/// An object's arrival at the line along which the player moves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arrival {
    /// Its position along that line.
    pub place: f64,
    pub frames: f64,
}

pub struct Outlook {
    /// The beats of a detour that a certain hit is worth, on the player's own route.
    pub caution: f32,
    watcher: Watcher,
    flights: Flights,
    pathfinder: Option<Pathfinder>,
    ways: Option<Ways>,
    frame: usize,
}

impl Outlook {
    pub const BOLD: f32 = 8.0;

    /// It finds ways only if it is given the player's `gait`.
    pub fn new(game: &Game, frame_rate: f64, gait: Option<Gait>) -> Self {
        let pathfinder = gait.and_then(|gait| Pathfinder::new(&game.setup, frame_rate, gait));
        Self {
            caution: Self::BOLD,
            watcher: game.watcher(),
            flights: Flights::new(&game.setup),
            pathfinder,
            ways: None,
            frame: 0,
        }
    }

    /// Takes in the next frame.
    pub fn see(&mut self, scene: &Scene, status: &Status) {
        self.watcher.watch(scene, status);
        let Watcher { setup, world, .. } = &self.watcher;
        self.flights.follow(setup, world, world.player(setup).map_or([0; 2], |body| body.position));
        if let Some(pathfinder) =
            self.pathfinder.as_ref().filter(|own| self.frame.is_multiple_of(own.period()))
        {
            self.ways = pathfinder.ways(setup, world, &mut self.flights, self.caution);
        }
        self.frame += 1;
    }

    /// Absent where there is no player.
    pub fn ways(&self) -> Option<&Ways> {
        self.ways.as_ref()
    }

    /// For a `player` who moves along `axis`. There is none while the object stands or goes away.
    pub fn arrival(&mut self, object: &Object, player: Rect, axis: usize) -> Option<Arrival> {
        let across = 1 - axis;
        let span = |area: Rect| [[area.left, area.right()], [area.top, area.bottom()]][across];
        let ([low, high], [start, end]) = (span(object.bounds), span(player));
        let mut place = |frames| self.flights.place(&self.watcher.setup, object.id, frames);
        let from = place(0)?[across];
        let way = (1..=PATIENCE)
            .map_while(&mut place)
            .map(|to| (to[across] - from).signum())
            .find(|way| *way != 0)?;
        let [near, far] =
            if way > 0 { [start - high, end - low] } else { [low - end, high - start] };
        let (mut furthest, mut since) = (0, 0);
        for frames in (0..=HORIZON).take_while(|_| far > 0) {
            let to = place(frames)?;
            let gone = (to[across] - from) * way;
            if gone >= near {
                // It gets there within the last frame.
                let before = place(frames.saturating_sub(1))?;
                let early = f64::from((gone - near.max(0)).min(gone - furthest))
                    / f64::from((gone - furthest).max(1));
                let place = f64::from(to[axis]) - early * f64::from(to[axis] - before[axis]);
                return Some(Arrival { place, frames: frames as f64 - early });
            }
            (furthest, since) = if gone > furthest { (gone, frames) } else { (furthest, since) };
            if frames - since > PATIENCE {
                break;
            }
        }
        None
    }
}

/// The way that something has last gone, along one axis, if it has moved within a `beat` of frames.
fn heading(body: &Body, now: i32, beat: usize) -> Pair {
    let latest = usize::from(body.motions[1].moved > body.motions[0].moved);
    let motion = &body.motions[latest];
    AXES.map(|axis| {
        motion.stride.signum() * i32::from(axis == latest && now - motion.moved <= beat as i32)
    })
}
