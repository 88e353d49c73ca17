//! What a player did in one session, as far as pixels and inputs show.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::Result;
use onlooker_play::episodes::Episode;
use onlooker_play::games::game::Game;
use onlooker_play::games::players::Player;
use onlooker_play::games::record::play;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{OnlineTracker, TrackerModel};
use onlooker_recording::{PlayerKind, Step, Writer};
use onlooker_scene::{Buttons, Role};
use serde::Serialize;

use crate::worlds::World;
use crate::worlds::screen::{FeatureExtractor, nearest_offset, own_place};

/// A ball that is gone for this many frames has left the court.
const OUT_FRAMES: u32 = 12;
/// A ball has turned once it is this many pixels back from its furthest point.
const TURNED: i32 = 6;

/// How balls ended, in a game whose profile names a ball and a paddle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Rallies {
    pub returns: u32,
    /// Balls that passed the player, and those that passed the opponent.
    pub points_lost: u32,
    pub points_won: u32,
}

/// One frame of a game.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moment {
    /// Its number in the recording, and that of its game.
    pub frame: u64,
    pub game: usize,
    /// Whether anything but the player moved.
    pub is_busy: bool,
    /// The player's and the opponent's.
    pub scores: Option<[i32; 2]>,
    /// The stick and the fire button.
    pub buttons: Buttons,
    pub place: Option<[f32; 2]>,
    /// The offset of the nearest other moving thing.
    pub nearest: Option<[f32; 2]>,
}

#[derive(Debug, Clone, Default)]
pub struct Trajectory {
    pub(super) moments: Vec<Moment>,
    pub(super) frame_rate: f64,
    /// How often each display, such as a score, changed.
    pub(super) changes: BTreeMap<String, u32>,
    pub(super) rallies: Option<Rallies>,
    pub(super) episodes: Vec<Episode>,
}

impl Trajectory {
    /// Watches the games of a recording, and nothing that came between them.
    pub fn of(tracker: &TrackerModel, source: &Source) -> Result<Self> {
        let online = tracker.online_for(source)?;
        let mut observer = Observer::new(tracker, online, source.frame_rate()?);
        let (reading, mut game) = (tracker.read_episodes(source)?, 0);
        source.read_range(0..u64::MAX, |frame, step| {
            if frame > 0 && source.episodes().binary_search(&frame).is_ok() {
                observer.online.start_episode();
            }
            observer.online.see(&step.frame, &step.input);
            game += usize::from(reading.episodes.get(game).is_some_and(|own| own.end <= frame));
            if reading.episodes.get(game).is_some_and(|own| own.start <= frame) {
                let is_busy = reading.busy[frame as usize];
                observer.note(step, Moment { frame, game, is_busy, ..Moment::default() });
            }
            Ok(())
        })?;
        Ok(Self { episodes: reading.episodes, ..observer.trajectory })
    }

    /// One game of which only the inputs are known.
    pub fn of_inputs(inputs: impl IntoIterator<Item = Buttons>, frame_rate: f64) -> Self {
        let moments = inputs.into_iter().map(|buttons| Moment { buttons, ..Moment::default() });
        Self { moments: moments.collect(), frame_rate, ..Self::default() }
    }

    /// The moments of each game.
    pub(super) fn games(&self) -> impl Iterator<Item = &[Moment]> {
        self.moments.chunk_by(|a, b| a.game == b.game)
    }

    /// Watches `player` play a new game, and keeps no recording.
    pub fn of_new_game(
        tracker: &TrackerModel,
        game: &Game,
        player: &mut dyn Player,
        frames: u64,
    ) -> Result<Self> {
        let mut core = game.start()?;
        let mut played = Writer::new(Vec::new(), &game.header(core.info(), PlayerKind::Model)?)?;
        play(&mut core, player, Some(frames), |step| {
            played.push(step, Default::default())?;
            Ok(ControlFlow::Continue(()))
        })?;
        Self::of(tracker, &Source::from_bytes("a new game", played.finish()?)?)
    }

    /// As it would be with frames skipped down to `rate`, and the `idle` buttons never pressed.
    pub(super) fn thinned(&self, rate: f64, idle: Buttons) -> Self {
        let skip = (self.frame_rate / rate).round().max(1.0);
        let without = |own: &Moment| Moment { buttons: Buttons(own.buttons.0 & !idle.0), ..*own };
        let moments = self.moments.iter().step_by(skip as usize).map(without).collect();
        Self { moments, frame_rate: self.frame_rate / skip, ..self.clone() }
    }

    pub fn rallies(&self) -> Option<Rallies> {
        self.rallies
    }

    /// Each stretch of one input, as its buttons and its frames. The two ends are cut short.
    pub(super) fn holds(moments: &[Moment]) -> impl Iterator<Item = (Buttons, usize)> {
        moments.chunk_by(|a, b| a.buttons == b.buttons).map(|run| (run[0].buttons, run.len()))
    }
}

struct Observer {
    online: OnlineTracker,
    features: FeatureExtractor,
    /// The ball's kind, and the axis along which it comes and goes.
    ball: Option<(usize, usize)>,
    /// The furthest that the ball in play has got toward the player, or away, and which of those.
    flight: Option<(i32, Option<bool>)>,
    unseen: u32,
    /// The symbols that each kind of display last showed.
    shown: BTreeMap<usize, Vec<u32>>,
    trajectory: Trajectory,
}

impl Observer {
    fn new(tracker: &TrackerModel, online: OnlineTracker, frame_rate: f64) -> Self {
        let (profile, kinds) = (tracker.profile(), online.kinds());
        let kind = profile
            .hints
            .as_ref()
            .and_then(|hints| kinds.iter().position(|it| it.name == hints.ball));
        let ball = kind.zip(profile.paddle.map(|axis| 1 - axis as usize));
        let trajectory = Trajectory {
            frame_rate,
            rallies: ball.map(|_| Rallies::default()),
            ..Trajectory::default()
        };
        Self {
            features: FeatureExtractor::new(kinds, &World::default(), None),
            online,
            ball,
            flight: None,
            unseen: 0,
            shown: BTreeMap::new(),
            trajectory,
        }
    }

    /// Completes the moment of the frame that the tracker has just seen.
    fn note(&mut self, step: &Step, moment: Moment) {
        let (scene, kinds) = (self.online.scene(), self.online.kinds());
        let row = self.features.see(scene, kinds);
        let place = own_place(&row).map(|place| [place[0] as f32, place[1] as f32]);
        let played = Buttons::UP | Buttons::DOWN | Buttons::LEFT | Buttons::RIGHT | Buttons::FIRE;
        let buttons = Buttons(scene.action.buttons.0 & played.0);
        let (status, nearest) = (self.online.status(), nearest_offset(&row));
        let scores =
            status.score.map(|own| [own, status.opponent.unwrap_or(0)].map(|points| points as i32));
        self.trajectory.moments.push(Moment { buttons, place, nearest, scores, ..moment });

        for (kind, about) in kinds.iter().enumerate().filter(|it| it.1.role == Role::Display) {
            let symbols: Vec<u32> =
                scene.objects.iter().filter(|it| it.kind == kind).map(|it| it.symbol).collect();
            let before =
                (!symbols.is_empty()).then(|| self.shown.insert(kind, symbols.clone())).flatten();
            if before.is_some_and(|before| before != symbols) {
                *self.trajectory.changes.entry(about.name.clone()).or_default() += 1;
            }
        }
        if let Some(((kind, axis), place)) = self.ball.zip(place) {
            let middle = [step.frame.width(), step.frame.height()][axis] as f32 / 2.0;
            let side = if place[axis] < middle { -1 } else { 1 };
            self.follow_ball(scene.of_kind(kind).map(|ball| side * ball.position[axis]));
        }
    }

    /// `progress` grows as the ball nears the player's side.
    fn follow_ball(&mut self, progress: Option<i32>) {
        let rallies = self.trajectory.rallies.get_or_insert_default();
        self.unseen = if progress.is_some() { 0 } else { self.unseen + 1 };
        self.flight = match (progress, self.flight) {
            (None, Some((_, is_coming))) if self.unseen >= OUT_FRAMES => {
                rallies.points_lost += u32::from(is_coming == Some(true));
                rallies.points_won += u32::from(is_coming == Some(false));
                None
            }
            (None, flight) => flight,
            (Some(now), None) => Some((now, None)),
            (Some(now), Some((furthest, was_coming))) => {
                let is_coming = now > furthest;
                let goes_on = was_coming == Some(is_coming) || (now - furthest).abs() >= TURNED;
                rallies.returns += u32::from(goes_on && was_coming == Some(true) && !is_coming);
                Some(if goes_on { (now, Some(is_coming)) } else { (furthest, was_coming) })
            }
        };
    }
}
