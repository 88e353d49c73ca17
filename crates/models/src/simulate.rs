//! The learned game: rules drawn with the learned sprites and background, with no emulator.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use onlooker_behaviour::rules::{Rules, Simulation};
use onlooker_behaviour::{Horizon, Model};
use onlooker_frame::{Buttons, Frame, Input};
use onlooker_recording::{Header, PlayerKind, Step};
use onlooker_tracks::{Action, Object, Role, Scene, Scenery, Tracks};
use serde::Serialize;

use crate::GameModel;
use onlooker_games::players::Player;
use onlooker_games::profile::Profile;
use onlooker_sources::source::Source;
use onlooker_sources::tracker::Art;

/// The columns between the real picture and the simulated one.
const GUTTER: usize = 4;
/// By default this many frames are watched first, to get past the start-up and learn a dial's setting.
const WARM_UP: usize = 600;

/// A model that is ready to be played.
pub struct LearnedGame<'a> {
    model: &'a GameModel,
    rules: &'a Rules,
    art: Art<'a>,
    scenery: Scenery,
    /// For each of the rules' entities, the tracker's kind of that name.
    looks: Vec<Option<usize>>,
}

/// What happened in a simulated game.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    pub frames: u64,
    pub entities: BTreeMap<String, EntityStatistics>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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

/// One game in progress.
pub struct Session<'a> {
    game: &'a LearnedGame<'a>,
    simulation: Simulation<'a>,
    names: Vec<String>,
    statistics: Statistics,
}

impl<'a> LearnedGame<'a> {
    pub fn of(model: &'a GameModel) -> Result<Self> {
        let rules = model.rules()?;
        let art = model
            .tracker_model()
            .art()
            .context("the model has no sprites to draw with; learn it with `tracker=sprite`")?;
        let kinds = art.kinds();
        let looks = rules
            .entities()
            .into_iter()
            .map(|it| kinds.iter().position(|kind| kind.name == it.name));
        Ok(Self { model, rules, art, scenery: art.scenery(), looks: looks.collect() })
    }

    pub fn profile(&self) -> &Profile {
        self.model.tracker_model().profile()
    }

    /// The header for a recording of this game.
    pub fn header(&self, player: PlayerKind) -> Header {
        let mut header = Header::new(player, self.model.frame_rate());
        header.game = Some(self.profile().name.clone()).filter(|name| !name.is_empty());
        header.notes = "simulated from learned rules".into();
        header
    }

    /// The picture's width and height.
    pub fn size(&self) -> [usize; 2] {
        let background = self.art.background();
        [background.width(), background.height()]
    }

    /// A game from the start that the rules state.
    pub fn start(&self) -> Session<'_> {
        self.session(Simulation::new(self.rules, &self.scenery))
    }

    fn session<'s>(&'s self, simulation: Simulation<'s>) -> Session<'s> {
        let names = Vec::from_iter(self.rules.entities().into_iter().map(|it| it.name));
        let entities =
            names.iter().map(|name| (name.clone(), EntityStatistics::default())).collect();
        Session { game: self, simulation, names, statistics: Statistics { frames: 0, entities } }
    }

    /// Lets a player play until it ends the session, or for `frames`.
    pub fn play(
        &self,
        player: &mut dyn Player,
        frames: u64,
        mut each: impl FnMut(&Step) -> Result<()>,
    ) -> Result<Statistics> {
        let mut session = self.start();
        for _ in 0..frames {
            let mut step = Step::default();
            let Some(input) = player.act(&mut step.events)? else { break };
            (step.frame, step.input) = (session.step(&input), input);
            each(&step)?;
            player.watch(&step, &[])?;
        }
        Ok(session.into_statistics())
    }

    /// Follows a recording's inputs. Each step has the real picture on the left and the simulated
    /// one on the right.
    pub fn follow(
        &self,
        source: &Source,
        plan: Following,
        mut each: impl FnMut(&Step) -> Result<()>,
    ) -> Result<Statistics> {
        let (episodes, mut tracks) = self.model.track_episodes(std::slice::from_ref(source))?;
        // A run stays within one episode: the one that holds its start, or else the longest.
        let at = match plan.start {
            Some(start) => episodes.iter().rposition(|episode| episode.start() <= start),
            None => (0..tracks.len()).max_by_key(|&at| tracks[at].scenes.len()),
        };
        let (source, tracks) = (&episodes[at.unwrap_or(0)], tracks.swap_remove(at.unwrap_or(0)));
        let start = plan.start.map_or_else(|| settled(&tracks), |start| start - source.start());
        let length = tracks.scenes.len() as u64;
        ensure!(
            start + 1 < length,
            "{} has {} frames up to that episode's end; choose an earlier start than {}",
            source.path().display(),
            source.start() + length,
            source.start() + start
        );
        let mut watching = Simulation::before(self.rules, &tracks);
        tracks.scenes[..=start as usize]
            .iter()
            .for_each(|scene| watching.watch(scene, &tracks.kinds));
        let mut session = self.session(watching.clone());
        let end = (start + 1).saturating_add(plan.frames.unwrap_or(u64::MAX));
        source.read_range(start + 1..end.min(length), |number, real| {
            let scene = &tracks.scenes[number as usize];
            let frame = beside(&real.frame, &session.advance(scene.action))?;
            watching.watch(scene, &tracks.kinds);
            if plan.resync.is_some_and(|frames| (number - start).is_multiple_of(frames)) {
                session.simulation = watching.clone();
            }
            each(&Step { frame, input: real.input, ..Step::default() })
        })?;
        let mut statistics = session.into_statistics();
        for kind in tracks.kinds.iter().filter(|kind| kind.role == Role::Moving) {
            if let Some(counts) = statistics.entities.get_mut(&kind.name) {
                counts.median_horizon = Horizon::of_rules(self.rules, &tracks, &kind.name).median();
            }
        }
        Ok(statistics)
    }
}

/// Which part of a recording to follow.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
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

impl Session<'_> {
    /// The frame that an input leads to.
    pub fn step(&mut self, input: &Input) -> Frame {
        self.advance(self.game.profile().action(input, None))
    }

    /// The stick that takes the player's paddle toward a pixel, where that has a dial.
    pub fn steer(&self, pointer: [i16; 2]) -> Option<Buttons> {
        self.simulation.steer(pointer)
    }

    pub fn into_statistics(self) -> Statistics {
        self.statistics
    }

    fn advance(&mut self, action: Action) -> Frame {
        let before = self.simulation.scene().clone();
        let scene = self.simulation.step(action);
        for object in &scene.objects {
            let counts = self
                .statistics
                .entities
                .get_mut(&self.names[object.kind])
                .expect("each has an entry");
            match before.with_id(object.id) {
                None => counts.appearances += 1,
                Some(last) if last.symbol != object.symbol => counts.symbol_changes += 1,
                Some(_) => continue,
            }
            counts.last_event = Some(self.statistics.frames);
        }
        self.statistics.frames += 1;
        let dressed =
            |object: &Object| Some(Object { kind: self.game.looks[object.kind]?, ..*object });
        self.game
            .art
            .draw(&Scene { action, objects: scene.objects.iter().filter_map(dressed).collect() })
    }
}

// The names of the first release.
#[doc(hidden)]
pub use self::{EntityStatistics as Doings, Statistics as Chronicle};

#[doc(hidden)]
impl Session<'_> {
    pub fn into_chronicle(self) -> Statistics {
        self.into_statistics()
    }
}
