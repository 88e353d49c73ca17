//! The game as learned from the teacher's play, in which a model can practise with no emulator.

use anyhow::Result;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_rules::{Game, Params, Rules};
use onlooker_scene::{Kind, Observations, Tracks, in_parallel};

use super::controls::{Controls, sighting};

/// The game and the controls are learned from about this many frames, so that long play takes no longer.
const FRAMES: u64 = 60_000;

/// How often play gains a point, and how often it loses a point or a life.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub steps: u64,
    pub gains: u64,
    pub losses: u64,
}

impl Tally {
    pub fn add(&mut self, points: i64, life_lost: bool) {
        self.steps += 1;
        self.gains += u64::from(points > 0);
        self.losses += u64::from(points < 0 || life_lost);
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            steps: self.steps + other.steps,
            gains: self.gains + other.gains,
            losses: self.losses + other.losses,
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
        let emulation = episodes.first().and_then(|it| it.header().emulation.as_ref());
        controls.core = emulation.map(|it| format!("{} {}", it.core_name, it.core_version));
        Ok(Self { plays, controls })
    }

    /// None where no object answers the player.
    pub fn learn_game(&self) -> Option<(Rules, Game)> {
        let Observations { tracks, layout, .. } = self.plays.first()?;
        tracks.kinds.iter().find(|kind| kind.controlled)?;
        let rules = Params::default().fit(&self.plays).ok()?;
        let game = Game::new(&rules, &tracks.kinds, layout, 0);
        Some((rules, game))
    }
}
