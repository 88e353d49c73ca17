//! The game as learned from the teacher's play, in which a model can practise with no emulator.

use anyhow::Result;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_rules::{Game, Params, Rules, Ways};
use onlooker_scene::{Kind, Observations, Tracks, in_parallel};

use super::controls::{Controls, sighting};

/// The game and the controls are learned from about this many frames, so that long play takes no longer.
const FRAMES: u64 = 60_000;

/// How some play went.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub steps: u64,
    /// The points gained, and how often a point or a life was lost.
    pub gains: u64,
    pub losses: u64,
    /// The sum of the risks of where the player stood, cubed so that close calls count most.
    pub exposure: f64,
    /// Over stretches of the play, the sum and the sum of squares of what its inputs gained on the
    /// route, beyond the inputs of the stretch before.
    pub leaning: [f64; 2],
}

impl Tally {
    pub fn add(&mut self, points: i64, life_lost: bool, ways: Option<&Ways>) {
        self.steps += 1;
        self.gains = self.gains.saturating_add(points.max(0) as u64);
        self.losses += u64::from(points < 0 || life_lost);
        self.exposure += ways.map_or(0.0, |ways| f64::from(ways.exposure).powi(3));
    }

    /// Whether the inputs keep to the route more than chance would have them.
    pub fn follows_route(&self) -> bool {
        self.leaning[0] > 2.0 * self.leaning[1].sqrt()
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            steps: self.steps + other.steps,
            gains: self.gains.saturating_add(other.gains),
            losses: self.losses + other.losses,
            exposure: self.exposure + other.exposure,
            leaning: [0, 1].map(|moment| self.leaning[moment] + other.leaning[moment]),
        }
    }
}

/// The learned game, and how the teacher did in the real one.
#[derive(Debug, Clone)]
pub struct Practice {
    pub game: Game,
    pub kinds: Vec<Kind>,
    pub teacher: Tally,
}

/// The first episodes of the teacher's play, tracked.
pub struct Excerpt {
    plays: Vec<Observations>,
    pub controls: Controls,
}

impl Excerpt {
    pub fn of(tracker: &TrackerModel, episodes: &[Source]) -> Result<Self> {
        let mut left = FRAMES;
        let share = |episode: &Source| {
            let frames = episode.frames().unwrap_or(FRAMES).min(left);
            left -= frames;
            Some(frames).filter(|frames| *frames > 0)
        };
        let shares = Vec::from_iter(episodes.iter().map_while(share));
        let observe = |(at, &frames): (usize, &u64)| {
            let mut online = tracker.online_for(&episodes[at])?;
            let (mut scenes, mut statuses, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
            episodes[at].read_range(0..frames, |_, step| {
                scenes.push(online.see(&step.frame, &step.input).clone());
                statuses.push(online.status().clone());
                pointers.push(step.input.pointer);
                Ok(())
            })?;
            let (kinds, frame_rate) = (online.kinds().to_vec(), episodes[at].header().pace());
            let tracks = Tracks { kinds, scenes, scenery: online.scenery(), frame_rate };
            anyhow::Ok((Observations::new(tracks, online.layout(), statuses), pointers))
        };
        let observed = in_parallel(Vec::from_iter(shares.iter().enumerate()), observe)?;
        let (plays, pointers): (Vec<Observations>, Vec<_>) = observed.into_iter().unzip();
        let sightings = |Observations { tracks, .. }: &Observations| {
            Vec::from_iter(tracks.scenes.iter().map(|scene| sighting(scene, &tracks.kinds)))
        };
        let mut controls =
            Controls::measure(&Vec::from_iter(plays.iter().map(sightings)), &pointers.concat());
        let in_walls = plays.iter().flat_map(|Observations { tracks, layout, .. }| {
            let objects = tracks.scenes.iter().flat_map(|scene| &scene.objects);
            objects
                .filter(|object| tracks.kinds[object.kind].controlled)
                .map(|own| layout.walls.meets(own.bounds))
        });
        let in_walls = Vec::from_iter(in_walls);
        controls.shuns_walls = controls.speeds.is_some_and(|speeds| !speeds.contains(&0.0))
            && 100 * in_walls.iter().filter(|is_in| **is_in).count() < in_walls.len();
        Ok(Self { plays, controls })
    }

    /// None where no object answers the player.
    pub fn learn_game(&self) -> Option<(Rules, Game)> {
        let Observations { tracks, layout, .. } = self.plays.first()?;
        let player = tracks.kinds.iter().find(|kind| kind.controlled)?;
        let rules = Params::default().fit(&self.plays).ok()?;
        // A teacher who keeps off the walls never shows that they stop it, and a model will meet them.
        let walled = self.controls.shuns_walls.then(|| rules.walled(&player.name));
        let game = Game::new(walled.as_ref().unwrap_or(&rules), &tracks.kinds, layout, 0);
        Some((rules, game))
    }
}
