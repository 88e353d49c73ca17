//! The learned game: rules drawn with the learned sprites and background, with no emulator.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use onlooker_play::games::players::Player;
use onlooker_play::games::profile::Profile;
use onlooker_play::sources::source::Source;
use onlooker_recording::{Header, PlayerKind, Step};
use onlooker_scene::{Action, Frame, Horizon, Input, Kind, Meaning, Role, Scene, Tracks};
use serde::Serialize;

use crate::GameModel;
use crate::simulator::{Follower, Simulator};

/// The columns between the real picture and the simulated one.
const GUTTER: usize = 4;
/// By default this many frames are watched first, to get past the start-up and learn a dial's setting.
const WARM_UP: usize = 600;

/// What happened in a simulated game.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    pub frames: u64,
    /// The player's, less the opponent's, over all the games.
    pub points: i64,
    pub lives_lost: u64,
    /// How many games came to their end. A new one starts after each.
    pub episodes: u64,
    pub entities: BTreeMap<String, EntityStatistics>,
    /// When following a recording of several games: the frame at which the one followed ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode_end: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct EntityStatistics {
    /// Such as serves.
    pub appearances: u64,
    /// Such as points scored.
    pub symbol_changes: u64,
    /// The last frame that had one of either.
    pub last_event: Option<u64>,
    /// When following a recording: the median of [`Horizon`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub median_horizon: Option<usize>,
}

/// Game after game of a model, with a count of what happens.
pub struct Session {
    simulator: Simulator,
    kinds: Vec<Kind>,
    /// The kind of each display that shows a number, and which number.
    counters: Vec<(usize, Meaning)>,
    statistics: Statistics,
}

impl Session {
    /// From the start that the rules state. The seed settles all that is left to chance.
    pub fn new(model: &GameModel, seed: u64) -> Result<Self> {
        let (simulator, art) = (Simulator::new(model.clone(), seed)?, model.art()?);
        let lists = model.model().entities().into_iter();
        let entities = lists.map(|list| (list.name, EntityStatistics::default())).collect();
        let counters = art.layout().counters.into_iter();
        Ok(Self {
            simulator,
            kinds: art.kinds(),
            counters: counters.map(|counter| (counter.kind, counter.meaning)).collect(),
            statistics: Statistics { entities, ..Statistics::default() },
        })
    }

    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    pub fn profile(&self) -> &Profile {
        self.simulator.model().tracker_model().profile()
    }

    /// The header for a recording of this game.
    pub fn header(&self, player: PlayerKind) -> Header {
        let mut header =
            Header { player, frame_rate: self.simulator.model().frame_rate, ..Header::default() };
        header.game = Some(self.profile().name.clone()).filter(|name| !name.is_empty());
        header.notes = "simulated from learned rules".into();
        header
    }

    /// The picture's width and height.
    pub fn size(&self) -> [usize; 2] {
        let frame = self.simulator.render();
        [frame.width(), frame.height()]
    }

    /// Lets a player play until it ends the session, or for `frames`.
    pub fn play(
        mut self,
        player: &mut dyn Player,
        frames: u64,
        mut each: impl FnMut(&Step) -> Result<()>,
    ) -> Result<Statistics> {
        for _ in 0..frames {
            let mut step = Step::default();
            let Some(input) = player.act(&mut step.events)? else { break };
            (step.frame, step.input) = (self.step(&input), input);
            each(&step)?;
            player.watch(&step, &[])?;
        }
        Ok(self.statistics)
    }

    /// Follows a recording's inputs. Each step has the real picture on the left and the simulated
    /// one on the right.
    pub fn follow(
        mut self,
        source: &Source,
        plan: Following,
        mut each: impl FnMut(&Step) -> Result<()>,
    ) -> Result<Statistics> {
        let (episodes, mut plays) =
            self.simulator.model().track_episodes(std::slice::from_ref(source))?;
        // A run stays within one episode: the one that holds its start, or else the longest.
        let at = match plan.start {
            Some(start) => episodes.iter().rposition(|episode| episode.start() <= start),
            None => (0..plays.len()).max_by_key(|&at| plays[at].statuses.len()),
        };
        let (source, play) = (&episodes[at.unwrap_or(0)], &plays.swap_remove(at.unwrap_or(0)));
        let tracks = &play.tracks;
        let start = plan
            .start
            .map_or_else(|| settled(tracks), |start| start.saturating_sub(source.start()));
        let length = tracks.scenes.len() as u64;
        ensure!(
            start + 1 < length,
            "{} has {} frames up to that episode's end; choose an earlier start than {}",
            source.path().display(),
            source.start() + length,
            source.start() + start
        );
        let (fresh, mut follower) = (self.simulator.clone(), Follower::new(&self.simulator, play));
        self.simulator = follower.at(start as usize);
        let end = (start + 1).saturating_add(plan.frames.unwrap_or(u64::MAX));
        source.read_range(start + 1..end.min(length), |number, real| {
            let scene = &tracks.scenes[number as usize];
            let frame = beside(&real.frame, &self.advance(scene.action))?;
            if plan.resync.is_some_and(|frames| (number - start).is_multiple_of(frames)) {
                self.simulator = follower.at(number as usize);
            }
            each(&Step { frame, input: real.input, ..Step::default() })
        })?;
        let mut statistics = self.statistics;
        let is_cut = episodes.len() > 1 && end > length;
        statistics.episode_end = is_cut.then_some(source.start() + length);
        for kind in tracks.kinds.iter().filter(|kind| kind.role == Role::Moving) {
            if let Some(counts) = statistics.entities.get_mut(&kind.name) {
                counts.median_horizon = fresh.horizon(play, &kind.name).median();
            }
        }
        Ok(statistics)
    }
}

/// Which part of a recording to follow.
#[derive(Debug, Clone, Copy, Default)]
pub struct Following {
    /// The last real frame that the simulation is shown. By default, one about ten seconds in.
    pub start: Option<u64>,
    pub frames: Option<u64>,
    /// The simulation is set back to the real game after every so many frames.
    pub resync: Option<u64>,
}

/// The first frame after the warm-up by which every kind that usually shows has shown for half a second.
fn settled(tracks: &Tracks) -> u64 {
    let showing =
        |kind: &usize| tracks.scenes.iter().filter(|scene| scene.of_kind(*kind).is_some()).count();
    let usual = Vec::from_iter(
        (0..tracks.kinds.len()).filter(|kind| 2 * showing(kind) > tracks.scenes.len()),
    );
    let is_full = |scene: &Scene| usual.iter().all(|kind| scene.of_kind(*kind).is_some());
    let skipped = WARM_UP.min(tracks.scenes.len() / 4);
    let wait =
        tracks.scenes[skipped..].windows(Horizon::SPACING).position(|run| run.iter().all(is_full));
    (skipped + wait.map_or(0, |wait| wait + Horizon::SPACING - 1)) as u64
}

fn beside(left: &Frame, right: &Frame) -> Result<Frame> {
    let (width, height) =
        (left.width() + GUTTER + right.width(), left.height().max(right.height()));
    let mut rgb = vec![255; 3 * width * height];
    for (frame, column) in [(left, 0), (right, left.width() + GUTTER)] {
        for (row, pixels) in rgb.chunks_mut(3 * width).zip(frame.to_rgb().chunks(3 * frame.width()))
        {
            row[3 * column..][..pixels.len()].copy_from_slice(pixels);
        }
    }
    Ok(Frame::from_rgb(width, height, &rgb)?)
}

impl Session {
    /// The frame that an input leads to.
    pub fn step(&mut self, input: &Input) -> Frame {
        self.advance(self.profile().action(input, &[]))
    }

    pub fn into_statistics(self) -> Statistics {
        self.statistics
    }

    fn advance(&mut self, action: Action) -> Frame {
        if self.simulator.status().over {
            self.simulator.reset(None);
        }
        let (before, numbers) = (self.simulator.scene(), self.simulator.status());
        let outcome = self.simulator.act(action);
        let (statistics, now) = (&mut self.statistics, self.simulator.status());
        let mut note = |kind: usize, has_appeared: bool| {
            let counts = statistics.entities.entry(self.kinds[kind].name.clone()).or_default();
            *if has_appeared { &mut counts.appearances } else { &mut counts.symbol_changes } += 1;
            counts.last_event = Some(statistics.frames);
        };
        for object in self.simulator.objects() {
            let last = before.with_id(object.id);
            if last.is_none_or(|last| last.symbol != object.symbol) {
                note(object.kind, last.is_none());
            }
        }
        let has_changed = |(_, meaning): &&(usize, Meaning)| match meaning {
            Meaning::Score => numbers.score != now.score,
            Meaning::Opponent => numbers.opponent != now.opponent,
            Meaning::Lives => numbers.lives != now.lives,
            _ => false,
        };
        self.counters.iter().filter(has_changed).for_each(|counter| note(counter.0, false));
        statistics.frames += 1;
        statistics.points += outcome.points;
        statistics.lives_lost += u64::from(outcome.life_lost);
        statistics.episodes += u64::from(outcome.over);
        self.simulator.render()
    }
}
