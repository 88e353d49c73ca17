//! Starts a game for any player, sees it end, and starts the next.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use anyhow::Result;
use onlooker_recording::{Header, PlayerKind, Step, Writer};
use onlooker_scene::{Buttons, Event, Input, Layout, Status};

use super::{Player, RandomPlayer};
use crate::episodes::{Detector, Episode};
use crate::games::game::Game;
use crate::games::profile::Profile;
use crate::games::record::play;
use crate::sources::source::{ATARI_FRAME_RATE, Source};
use crate::sources::tracker::{OnlineTracker, TrackerModel};

/// Some games ignore Reset while the joystick is pushed.
const RESTART: [(Buttons, u32); 2] = [(Buttons::NONE, 2), (Buttons::RESET, 4)];
/// Random play loses a life within this many frames, which is how the lives are found.
const REHEARSAL_FRAMES: u64 = 4000;
const REHEARSAL_BYTES: u64 = 16 << 20;
/// A game that goes five minutes with no point and no lost life is given up.
const STALEMATE_FRAMES: u64 = 18_000;
/// A game that has met its limit is given this long to show its last point.
const AFTERMATH_FRAMES: u64 = 60;
/// It then runs on for at most this long, until its pictures show its end. A reader of the file
/// knows no limit, and would call it unfinished.
const RUN_ON_FRAMES: u64 = 1200;

/// Holds the console's switches, and counts the games that end.
pub struct Starter {
    profile: Profile,
    presses: VecDeque<Buttons>,
    /// Whether a Reset has been asked for, and has yet to be seen.
    is_restarting: bool,
    detector: Detector,
    /// Reads the score and the lives, by which an end is seen sooner.
    tracker: Option<OnlineTracker>,
    /// The game, until a tracker has been fitted to it. That waits for a first end.
    unrehearsed: Option<Game>,
    /// The score and the frames at which a game ends, where a model knows them.
    limits: [Option<i64>; 2],
    /// The counters as they last stood, and for how many frames.
    standing: ([Option<i64>; 3], u64),
    /// The start of the last game that was counted, by the detector's clock.
    counted: Option<u64>,
    /// The frames for which that game may still run on.
    run_on: u64,
    games: Vec<Episode>,
}

impl Starter {
    pub fn new(game: &Game) -> Self {
        Self { unrehearsed: Some(game.clone()), ..Self::without_console(&game.profile) }
    }

    /// For a game that is on no emulator. It reads no counters.
    pub fn without_console(profile: &Profile) -> Self {
        Self {
            profile: profile.clone(),
            presses: frame_by_frame(profile.startup_or_usual()).collect(),
            is_restarting: false,
            detector: Detector::new(ATARI_FRAME_RATE, &Layout::default()),
            tracker: None,
            unrehearsed: None,
            limits: [None; 2],
            standing: Default::default(),
            counted: None,
            run_on: 0,
            games: Vec::new(),
        }
    }

    /// One that reads the counters of its very first game, having played on a console of its own.
    pub fn rehearsed(game: &Game) -> Result<Self> {
        let mut starter = Self::new(game);
        starter.rehearse().map(|()| starter)
    }

    /// One that reads them by a model's tracker. `limits` are the model's score and frames of an end.
    pub fn of_model(game: &Game, tracker: &TrackerModel, limits: [Option<i64>; 2]) -> Self {
        let mut starter = Self { limits, ..Self::without_console(&game.profile) };
        starter.read_by(tracker);
        starter
    }

    fn read_by(&mut self, tracker: &TrackerModel) {
        let tracker = tracker.online();
        (self.detector, self.counted) = (self.detector.primed(&tracker.layout()), None);
        self.tracker = Some(tracker);
    }

    fn rehearse(&mut self) -> Result<()> {
        let Some(game) = self.unrehearsed.take() else { return Ok(()) };
        let (play, detector) = rehearse(&game, REHEARSAL_FRAMES)?;
        // A game that is not made of sprites is still seen to end.
        if let Ok(tracker) = TrackerModel::fit(&[play], &Default::default()) {
            self.detector = detector;
            self.read_by(&tracker);
        }
        Ok(())
    }

    /// Lets `player` play game after game.
    pub fn around<P: Player>(self, player: P) -> Restarting<P> {
        Restarting { starter: self, player, most_games: usize::MAX, is_playing: false }
    }

    /// The games that have ended or been given up.
    pub fn games(&self) -> &[Episode] {
        &self.games
    }

    /// Whether it found lives to count. Without them a game's end is seen later, and less surely.
    pub fn sees_lives(&self) -> bool {
        self.detector.has_lives()
    }

    /// What to hold on the next frame, while a game is being started.
    pub fn press(&mut self) -> Result<Option<Buttons>> {
        if self.is_restarting {
            self.rehearse()?;
        }
        Ok(self.presses.pop_front())
    }

    pub fn watch(&mut self, step: &Step) {
        let (action, blank) = (self.profile.action(&step.input, &[]), Status::default());
        let status = self.tracker.as_mut().map_or(&blank, |tracker| {
            tracker.see(&step.frame, &step.input);
            tracker.status()
        });
        self.detector.see(&step.frame, action, status);
        let counters = [status.score, status.opponent, status.lives];
        let stood = if self.standing.0 == counters { self.standing.1 + 1 } else { 0 };
        self.standing = (counters, stood);
        let best = status.score.max(status.opponent);
        // A player may have started another game, or the game may have by itself.
        self.count(self.detector.earlier().last().copied());
        if self.run_on > 0 {
            let is_same = self.detector.present().map(|game| game.start) == self.counted;
            self.run_on = if is_same && !self.detector.is_over() { self.run_on - 1 } else { 0 };
        }
        if self.is_restarting || !self.presses.is_empty() {
            self.is_restarting &= !action.buttons.contains(Buttons::RESET);
            return;
        }
        let ([points, frames], age) = (self.limits, self.detector.age());
        let is_won = points.is_some() && best >= points && stood.min(age) >= AFTERMATH_FRAMES;
        let is_late = frames.is_some_and(|frames| age >= frames as u64 + 2 * AFTERMATH_FRAMES);
        let is_stuck = stood >= STALEMATE_FRAMES;
        if self.detector.is_over() || is_won || is_late || is_stuck {
            let game = self.detector.present();
            // A stalemate counts even if it never was a game, so that a session of so many ends.
            self.games.extend((is_stuck && game.is_none()).then(Episode::default));
            let finished = |game: Episode| game.finished || is_won || is_late;
            self.count(game.map(|game| Episode { finished: finished(game), ..game }));
            let is_unseen = (is_won || is_late) && !self.detector.is_over();
            self.run_on = if is_unseen { RUN_ON_FRAMES } else { 0 };
            self.standing.1 = if game.is_some() || is_stuck { 0 } else { stood };
            self.presses.extend(frame_by_frame(&RESTART));
            self.is_restarting = true;
        }
    }

    fn count(&mut self, game: Option<Episode>) {
        if let Some(game) = game.filter(|game| Some(game.start) > self.counted) {
            self.counted = Some(game.start);
            self.games.push(game);
        }
    }
}

/// Some presses as the buttons of each frame.
pub(super) fn frame_by_frame(presses: &[(Buttons, u32)]) -> impl Iterator<Item = Buttons> {
    presses.iter().flat_map(|&(buttons, frames)| (0..frames.min(36_000)).map(move |_| buttons))
}

/// Random play on a console of its own, and the detector that watched it.
pub(super) fn rehearse(game: &Game, frames: u64) -> Result<(Source, Detector)> {
    let mut played = Writer::new(Vec::new(), &Header::new(PlayerKind::Random, ATARI_FRAME_RATE))?;
    let mut player = Starter::without_console(&game.profile).around(RandomPlayer::new(1));
    play(&mut game.start()?, &mut player, Some(frames), |step| {
        played.push(step, Default::default())?;
        let has_room = played.bytes() < REHEARSAL_BYTES;
        Ok(if has_room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    Ok((Source::from_bytes("random play", played.finish()?)?, player.starter.detector))
}

/// A player whose games are started for it.
pub struct Restarting<P> {
    pub starter: Starter,
    pub player: P,
    most_games: usize,
    is_playing: bool,
}

impl<P> Restarting<P> {
    /// Ends the session after so many games.
    pub fn for_games(self, most_games: usize) -> Self {
        Self { most_games, ..self }
    }
}

impl<P: Player> Player for Restarting<P> {
    fn lag(&self) -> usize {
        self.player.lag()
    }

    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>> {
        if self.starter.run_on > 0 {
            return self.player.act(events);
        } else if self.starter.games.len() >= self.most_games {
            return Ok(None);
        }
        let press = self.starter.press()?;
        if !std::mem::replace(&mut self.is_playing, press.is_none()) && self.is_playing {
            self.player.start_game();
        }
        press.map_or_else(|| self.player.act(events), |buttons| Ok(Some(buttons.into())))
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()> {
        self.starter.watch(step);
        self.player.watch(step, sound)
    }
}
