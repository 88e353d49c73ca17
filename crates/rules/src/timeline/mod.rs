//! Play as hindsight has it: all on one line of frames, with unbroken tracklets, their velocities,
//! and each event dated from its cause.

mod contacts;
mod dating;
mod motion;
mod replay;
mod tracklets;

use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) use contacts::Touch;
pub(crate) use motion::{coarse_axes, usual_speeds};
use onlooker_scene::{Action, Kind, Layout, Observations, Status};
pub(crate) use tracklets::{Sighting, Tracklet};

use crate::language::{Aspect, Character, Rules};

/// Play is held out in stretches of so many seconds, one in so many.
const STRETCH_SECONDS: f64 = 4.0;
const HELD_OUT: usize = 5;
/// A score that is hidden for less than so many seconds only blinks.
const BLINK_SECONDS: f64 = 2.0;

/// The events that are blamed on objects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stake {
    Gain,
    /// Points for the opponent.
    Loss,
    Death,
}

impl Stake {
    pub const ALL: [Self; 3] = [Self::Gain, Self::Loss, Self::Death];

    pub fn aspect(self) -> Aspect {
        if self == Self::Death { Aspect::Life } else { Aspect::Points }
    }
}

/// One frame, and the step that led to it.
pub(crate) struct Tick<'a> {
    pub action: Action,
    pub status: &'a Status,
    /// Which of the plays, and which of its frames.
    pub source: [usize; 2],
    /// The tracklets in it.
    pub present: Vec<usize>,
    /// False for a game's first frame, and while it waits or shows a death.
    pub is_live: bool,
    /// Whether the score is long hidden. Then no one knows what gives points, and what does not.
    pub is_blind: bool,
}

pub(crate) struct Timeline<'a> {
    pub ticks: Vec<Tick<'a>>,
    pub games: Vec<Range<usize>>,
    /// In order of their first frames.
    pub tracklets: Vec<Tracklet>,
    pub kinds: &'a [Kind],
    pub layout: &'a Layout,
    /// Frames a second.
    pub rate: f64,
    /// For each of [`Stake::ALL`]: the frame of each event, and its points.
    pub events: [Vec<(usize, i32)>; 3],
    /// Each frame in which pieces come or go, with each piece and the tracklet that removed it.
    pub changes: BTreeMap<usize, Vec<(usize, Option<usize>)>>,
    pub touches: Vec<Touch>,
}

impl<'a> Timeline<'a> {
    /// The plays were tracked by one tracker, and there is at least one. Nothing is dated yet.
    pub fn new(plays: &'a [Observations], characters: &[Character]) -> Self {
        let (mut ticks, mut games) = (Vec::new(), Vec::<Range<usize>>::new());
        for (recording, play) in plays.iter().enumerate() {
            for (frame, (scene, status)) in
                play.tracks.scenes.iter().zip(&play.statuses).enumerate()
            {
                let is_first = frame == 0 || status.started;
                games.extend(is_first.then_some(ticks.len()..ticks.len()));
                games.last_mut().into_iter().for_each(|game| game.end += 1);
                let (source, is_live) = ([recording, frame], !is_first);
                ticks.push(Tick {
                    action: scene.action,
                    status,
                    source,
                    present: Vec::new(),
                    is_live,
                    is_blind: status.is_score_hidden,
                });
            }
        }
        let Observations { tracks, layout, .. } = &plays[0];
        let rate = if tracks.frame_rate > 0.0 { tracks.frame_rate } else { 60.0 };
        for spell in ticks.chunk_by_mut(|a, b| a.is_blind == b.is_blind) {
            let is_long = spell.len() as f64 >= BLINK_SECONDS * rate;
            spell.iter_mut().for_each(|tick| tick.is_blind &= is_long);
        }
        let (tracklets, events, changes, touches) = Default::default();
        let mut timeline = Self {
            ticks,
            games,
            tracklets,
            kinds: &tracks.kinds,
            layout,
            rate,
            events,
            changes,
            touches,
        };
        timeline.trace(plays, characters);
        timeline
    }

    /// All as the facts of some rules have it.
    pub fn by(rules: &Rules, plays: &'a [Observations]) -> Self {
        let mut timeline = Self::new(plays, &rules.characters);
        timeline.find_contacts(&rules.characters);
        timeline.date(&rules.course, &rules.characters);
        let is_coarse =
            |known: &Character| [0, 1].map(|axis| known.decides(Aspect::Rounding(axis)));
        timeline
            .measure(&rules.characters, &Vec::from_iter(rules.characters.iter().map(is_coarse)));
        timeline
    }

    /// The frames in a time, and at least one.
    pub fn frames(&self, seconds: f64) -> usize {
        ((seconds * self.rate).round() as usize).max(1)
    }

    /// Whether a frame is kept from the search for rules, to check them.
    pub fn is_held_out(&self, frame: usize) -> bool {
        let stretch = self.frames(STRETCH_SECONDS).min(self.ticks.len() / (4 * HELD_OUT) + 1);
        frame / stretch % HELD_OUT == HELD_OUT - 1
    }

    /// Whether an event of a frame would be seen.
    pub fn shows(&self, stake: Stake, frame: usize) -> bool {
        stake != Stake::Gain || !self.ticks[frame].is_blind
    }

    /// The tracklets of a character.
    pub fn of(&self, character: usize) -> impl Iterator<Item = &Tracklet> + Clone {
        self.tracklets.iter().filter(move |tracklet| tracklet.character == character)
    }

    /// Those of them that are in a frame.
    pub fn at(&self, frame: usize, character: usize) -> impl Iterator<Item = &Tracklet> + Clone {
        let present = self.ticks[frame].present.iter().map(|at| &self.tracklets[*at]);
        present.filter(move |tracklet| tracklet.character == character)
    }

    /// The sightings of a tracklet that are of live play, each with its frame.
    pub fn live<'t>(&self, tracklet: &'t Tracklet) -> impl Iterator<Item = (usize, &'t Sighting)> {
        (tracklet.start..).zip(&tracklet.sightings).filter(|(frame, _)| self.ticks[*frame].is_live)
    }

    pub fn ends_in_play(&self, tracklet: &Tracklet) -> bool {
        self.ticks.get(tracklet.end()).is_some_and(|tick| tick.is_live)
    }

    pub fn is_player(&self, character: &Character) -> bool {
        character.dial.is_some()
            || self.kinds.iter().any(|kind| kind.controlled && kind.name == character.kind)
    }
}
