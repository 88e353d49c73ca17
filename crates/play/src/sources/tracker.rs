//! Recordings to tracks: a tracker model is fitted to some play, then run online, frame by frame.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use onlooker_recording::{End, Header, Outcome, Step};
use onlooker_scene::{
    Action, Frame, Input, Kind, Layout, Observations, Scene, Scenery, Status, Tracks, in_parallel,
};
use onlooker_vision::Tracker;
use onlooker_vision::difference::{PaddleTracker, PlainTracker, Symbols};
pub use onlooker_vision::sprite::Art;
use onlooker_vision::sprite::{AppearanceModel, Doubt, SpriteTracker};
use serde::{Deserialize, Serialize};

use crate::episodes::Detector;
use crate::games::profile::Profile;
use crate::sources::clips::TrainingClips;
use crate::sources::source::{ATARI_FRAME_RATE, Source};

/// The ways of finding objects.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TrackerKind {
    /// The paper's: what changes between frames, with its heuristics where a profile has hints.
    Difference,
    /// Learns the background and sprites of any game.
    #[default]
    Sprite,
}

impl FromStr for TrackerKind {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "difference" => Ok(Self::Difference),
            "sprite" => Ok(Self::Sprite),
            _ => bail!("the trackers are `sprite` and `difference`"),
        }
    }
}

impl fmt::Display for TrackerKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Which game it is, and which tracker to fit.
#[derive(Debug, Clone, Default)]
pub struct TrackerOptions {
    /// A game's name or a profile's file. By default, the game that the recordings name.
    pub game: Option<String>,
    pub tracker: Option<TrackerKind>,
}

impl TrackerOptions {
    pub fn new(game: Option<&str>, tracker: Option<TrackerKind>) -> Self {
        Self { game: game.map(str::to_owned), tracker }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fitted {
    Difference(Symbols),
    Sprite(Box<AppearanceModel>),
}

/// A game's profile, a tracker and what that has learned of the game's looks.
///
/// A model carries its tracker model, so that kinds and symbols mean the same on a new recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrackerModel {
    profile: Profile,
    tracker: Fitted,
}

impl TrackerModel {
    /// Learns the game's looks from some play.
    pub fn fit(sources: &[Source], options: &TrackerOptions) -> Result<Self> {
        let mut tracker = Self::fit_appearance(sources, options)?;
        if let (Some(hints), Fitted::Difference(known)) =
            (&tracker.profile.hints, &mut tracker.tracker)
        {
            let collect = |source: &Source| {
                let mut tracker = PaddleTracker::new(hints, Symbols::default());
                source.read(|step| {
                    tracker.see(&step.frame, Default::default());
                    Ok(())
                })?;
                anyhow::Ok(tracker.into_symbols())
            };
            in_parallel(sources, collect)?.into_iter().for_each(|symbols| known.merge(symbols));
        }
        Ok(tracker)
    }

    /// Like [`Self::fit`], but may skip what only keeps symbols' numbers alike between files.
    pub fn fit_appearance(sources: &[Source], options: &TrackerOptions) -> Result<Self> {
        let (headers, unnamed) = (sources.iter().map(Source::header), Header::default());
        let named = headers.min_by_key(|header| header.game.is_none()).unwrap_or(&unnamed);
        let profile = Profile::for_play(named, options.game.as_deref())?;
        let mut tracker = Self::unfitted(profile);
        sources.iter().try_for_each(|source| tracker.check_game(source))?;
        if options.tracker.unwrap_or_default() == TrackerKind::Sprite {
            let clips = TrainingClips::of(sources, &tracker.profile)?;
            let mut looks = onlooker_vision::sprite::fit(&clips, tracker.profile.hints.as_ref())?;
            if let Some(source) =
                sources.first().filter(|_| looks.doubts().contains(&Doubt::NoSprites))
            {
                bail!("{}: {}", source.path().display(), Doubt::NoSprites);
            }
            looks.rename(&tracker.profile.kinds);
            tracker.tracker = Fitted::Sprite(Box::new(looks));
        }
        Ok(tracker)
    }

    /// The paper's tracker, which needs no fit.
    pub fn unfitted(profile: Profile) -> Self {
        Self { profile, tracker: Fitted::Difference(Symbols::default()) }
    }

    /// Gives kinds new names, and keeps them in the profile by the kinds' codes. Moving kinds that
    /// get one name become one.
    pub fn rename(&mut self, names: &[(String, String)]) -> Result<()> {
        let art = self.art().context("only the sprite tracker's kinds can be named")?;
        let (kinds, mut wishes) = (art.kinds(), BTreeMap::<String, Vec<String>>::new());
        let (mut kept, before) = (self.profile.kinds.clone(), &self.profile.kinds);
        kept.retain(|name, _| names.iter().all(|(old, _)| old != name));
        let codes = Vec::from_iter((0..kinds.len()).map(|at| art.code(at)));
        let known = kinds.iter().zip(&codes).filter(|(_, code)| code.is_some());
        for (at, (old, new)) in names.iter().enumerate() {
            let Some((_, code)) = known.clone().find(|(kind, _)| kind.name == *old) else {
                let known = Vec::from_iter(known.map(|(kind, _)| &kind.name[..]));
                bail!("no kind that can be named is `{old}`; choose from {}", known.join(", "));
            };
            ensure!(
                names[..at].iter().all(|it| it.0 != *old),
                "`{old}` is named twice; choose one"
            );
            let stays = |kind: &Kind| kind.name == *new && names.iter().all(|it| it.0 != *new);
            ensure!(!kinds.iter().any(stays), "another kind is named `{new}`; choose another name");
            wishes.entry(new.clone()).or_default().push(old.clone());
            let keys = before.get(old).cloned().unwrap_or_else(|| Vec::from_iter(code.clone()));
            kept.entry(new.clone()).or_default().extend(keys);
        }
        self.profile.kinds = kept;
        if let Fitted::Sprite(looks) = &mut self.tracker {
            looks.rename(&wishes);
        }
        Ok(())
    }

    /// Gives kinds the names that they had in an `earlier` fit of the same game.
    pub fn keep_names(&mut self, earlier: &Self) {
        if let (Fitted::Sprite(new), Fitted::Sprite(old)) = (&mut self.tracker, &earlier.tracker) {
            new.keep_names(old);
        }
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn tracker(&self) -> TrackerKind {
        match self.tracker {
            Fitted::Difference(_) => TrackerKind::Difference,
            Fitted::Sprite(_) => TrackerKind::Sprite,
        }
    }

    /// What was amiss with the play that it was just fitted to.
    pub fn warnings(&self) -> Vec<String> {
        match &self.tracker {
            Fitted::Difference(_) => Vec::new(),
            Fitted::Sprite(model) => model.doubts().iter().map(Doubt::to_string).collect(),
        }
    }

    /// The learned background and sprites, which only the sprite tracker has.
    pub fn art(&self) -> Option<Art<'_>> {
        match &self.tracker {
            Fitted::Difference(_) => None,
            Fitted::Sprite(looks) => Art::of(looks),
        }
    }

    /// What a person would call each kind that is known before tracking starts.
    pub fn labels(&self) -> Vec<String> {
        self.online().layout().labels
    }

    /// A tracker for live play, which also sees games start and end.
    pub fn live(&self) -> OnlineTracker {
        let online = self.online();
        OnlineTracker {
            detector: Some(Detector::new(ATARI_FRAME_RATE, &online.layout())),
            ..online
        }
    }

    /// The same, but quicker: a game is over only once its lives are gone.
    pub fn online(&self) -> OnlineTracker {
        let tracker: Box<dyn Tracker> = match (&self.tracker, &self.profile.hints) {
            (Fitted::Difference(symbols), Some(hints)) => {
                Box::new(PaddleTracker::new(hints, symbols.clone()))
            }
            (Fitted::Difference(_), None) => Box::new(PlainTracker::default()),
            (Fitted::Sprite(looks), _) => {
                Box::new(SpriteTracker::new(AppearanceModel::clone(looks)))
            }
        };
        OnlineTracker {
            detector: None,
            tracker,
            profile: self.profile.clone(),
            numbering: Vec::new(),
            scene: Scene::default(),
            status: Status::default(),
            first_id: 0,
            last_id: 0,
        }
    }

    /// A tracker for the steps of one source.
    pub fn online_for(&self, source: &Source) -> Result<OnlineTracker> {
        self.check_game(source)?;
        Ok(self.online().reading(source.header()))
    }

    /// The tracks of one source. Each scene depends on the tracker model and on no later frame.
    pub fn track(&self, source: &Source) -> Result<Tracks> {
        self.track_from(source, |_| [0; 2])
    }

    /// The same, with the moving objects where they are in the world, if that scrolls.
    pub fn track_in_world(&self, source: &Source) -> Result<Tracks> {
        self.track_from(source, |status| status.camera)
    }

    fn track_from(&self, source: &Source, corner: fn(&Status) -> [i32; 2]) -> Result<Tracks> {
        let mut scenes = Vec::new();
        let online = self.follow(source, u64::MAX, |_, online| {
            let mut scene = online.scene().clone();
            scene.objects.iter_mut().for_each(|object| object.shift(corner(online.status())));
            scenes.push(scene);
            Ok(())
        })?;
        Ok(online.tracks(scenes, source))
    }

    /// The tracks of one source, with its pieces of scenery, numbers and episodes.
    pub fn observe(&self, source: &Source) -> Result<Observations> {
        let (mut scenes, mut statuses) = (Vec::new(), Vec::new());
        let mut online = self.online_for(source)?;
        online.detector = Some(Detector::new(source.header().pace(), &online.layout()));
        let online = online.follow(source, u64::MAX, |_, online| {
            scenes.push(online.scene().clone());
            statuses.push(online.status().clone());
            Ok(())
        })?;
        Ok(Observations::new(online.tracks(scenes, source), online.layout(), statuses))
    }

    /// Tracks the frames before `end`, and shows `each` the tracker after every one. It keeps
    /// nothing, so its memory does not grow, and it does not look for the ends of games.
    pub fn follow(
        &self,
        source: &Source,
        end: u64,
        each: impl FnMut(u64, &OnlineTracker) -> Result<()>,
    ) -> Result<OnlineTracker> {
        self.online_for(source)?.follow(source, end, each)
    }

    /// The tracks of each source, made in parallel.
    pub fn track_all(&self, sources: &[Source]) -> Result<Vec<Tracks>> {
        in_parallel(sources, |source| self.track(source))
    }

    fn check_game(&self, source: &Source) -> Result<()> {
        let (wanted, shown) = (&self.profile.name, source.path().display());
        if let Some(game) = source.header().game.as_ref().filter(|_| !wanted.is_empty()) {
            ensure!(
                game == wanted,
                "{shown} is of {game}, not {wanted}; use recordings of one game"
            );
        }
        Ok(())
    }
}

/// Follows one session, frame by frame.
pub struct OnlineTracker {
    tracker: Box<dyn Tracker>,
    profile: Profile,
    numbering: Vec<Input>,
    scene: Scene,
    status: Status,
    pub(crate) detector: Option<Detector>,
    /// The highest id of earlier episodes, and of all so far.
    first_id: u32,
    last_id: u32,
}

impl OnlineTracker {
    /// The same for play with this header, which says what the inputs' codes mean.
    pub fn reading(self, header: &Header) -> Self {
        Self { numbering: self.profile.numbering(header), ..self }
    }

    /// The same, but what is of no fitted kind founds a new one, in place of staying `other`. Rules
    /// speak of fitted kinds only, so this is for tracks that are read for themselves.
    pub fn learning_kinds(mut self) -> Self {
        self.tracker.learn_kinds();
        self
    }

    /// An input as learners see it.
    pub fn action(&self, input: &Input) -> Action {
        self.profile.action(input, &self.numbering)
    }

    pub(crate) fn detector(&self) -> &Detector {
        self.detector.as_ref().expect("only a tracker that has one is asked")
    }

    /// As [`TrackerModel::follow`].
    pub fn follow(
        mut self,
        source: &Source,
        end: u64,
        mut each: impl FnMut(u64, &Self) -> Result<()>,
    ) -> Result<Self> {
        let outcomes = if self.detector.is_some() { source.outcomes()? } else { &[] };
        let is_last = |outcome: &Outcome| outcome.end == Some(End::Terminated);
        source.read_range(0..end, |number, step: &Step| {
            if number > 0 && source.episodes().binary_search(&number).is_ok() {
                self.end_episode(outcomes.get(number as usize - 1).is_some_and(is_last));
            }
            self.see(&step.frame, &step.input);
            each(number, &self)
        })?;
        if outcomes.len() as u64 <= end && outcomes.last().is_some_and(is_last) {
            self.detector.iter_mut().for_each(|detector| detector.mark(true));
        }
        Ok(self)
    }

    /// The objects in the next frame, to which `input` led.
    pub fn see(&mut self, frame: &Frame, input: &Input) -> &Scene {
        let action = self.action(input);
        let scene = self.tracker.see(frame, action);
        self.scene.action = scene.action;
        self.scene.objects.clone_from(&scene.objects);
        for object in &mut self.scene.objects {
            object.id = object.id.saturating_add(self.first_id);
            self.last_id = self.last_id.max(object.id);
        }
        if let Some(counters) = self.tracker.status() {
            self.status.clone_from(counters);
        } else {
            self.status.over = false;
        }
        if let Some(detector) = &mut self.detector {
            detector.see(
                frame,
                self.scene.action,
                self.tracker.status().unwrap_or(&Status::default()),
            );
            self.status.started = self.tracker.status().is_some_and(|counters| counters.started)
                || detector.has_started();
            self.status.over |= detector.is_over();
        }
        &self.scene
    }

    /// The scene of the latest frame.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn kinds(&self) -> &[Kind] {
        self.tracker.kinds()
    }

    pub fn scenery(&self) -> Scenery {
        self.tracker.scenery()
    }

    /// The kinds' labels, the walls, and the pieces and counters that the status speaks of.
    pub fn layout(&self) -> Layout {
        self.tracker.layout()
    }

    /// The state of the game in the latest frame. Only the sprite tracker reads counters.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Says that the next frame starts an episode. No track goes on into it.
    pub fn start_episode(&mut self) {
        self.end_episode(false);
    }

    /// The same, and whether the episode before `finished` its game.
    fn end_episode(&mut self, finished: bool) {
        self.detector.iter_mut().for_each(|detector| detector.mark(finished));
        self.tracker.start_episode();
        self.first_id = self.last_id;
    }

    pub(crate) fn tracks(&self, scenes: Vec<Scene>, source: &Source) -> Tracks {
        let frame_rate = source.header().pace();
        Tracks { kinds: self.kinds().to_vec(), scenes, scenery: self.scenery(), frame_rate }
    }
}
