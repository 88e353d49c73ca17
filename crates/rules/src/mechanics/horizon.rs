//! Free runs of a game from moments of real play.

use onlooker_scene::{Horizon, Observations};

use crate::mechanics::Game;
use crate::mechanics::game::Setup;

/// A game as it stood at each moment from which a run may start.
pub(crate) struct Runs<'a> {
    play: &'a Observations,
    /// The last real frame, the object to follow, and the game then.
    starts: Vec<(usize, u32, Game)>,
}

impl<'a> Runs<'a> {
    /// Takes one in `thinning` of the starts.
    pub fn new(game: &Game, play: &'a Observations, kind: &str, thinning: usize) -> Self {
        let (mut game, mut watched) = (game.clone(), 0);
        let start = |(frame, id): (usize, u32)| {
            for at in std::mem::replace(&mut watched, frame + 1)..=frame {
                game.watch(&play.tracks.scenes[at], &play.statuses[at]);
            }
            (frame, id, game.without_trails())
        };
        let starts = Horizon::starts(&play.tracks, kind).into_iter().step_by(thinning);
        Self { play, starts: starts.map(start).collect() }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// How long each run lasts, by a setup that may differ in its rules from the one that watched.
    pub fn lengths(&self, setup: &Setup) -> impl Iterator<Item = usize> {
        self.starts.iter().map(move |(frame, id, game)| {
            let mut game = game.clone();
            Horizon::length(&self.play.tracks, *frame, *id, |action| {
                game.run(setup, action);
                game.objects().find(|object| object.id == *id).map(|object| object.position)
            })
        })
    }
}

impl Game {
    /// How long it keeps an object of one kind near the real one, on the real inputs.
    pub fn horizon(&self, play: &Observations, kind: &str) -> Horizon {
        Horizon { frames: Runs::new(self, play, kind, 1).lengths(self.setup()).collect() }
    }
}
