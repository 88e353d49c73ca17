//! All the play on one line of frames, with each object's unbroken stretches as tracklets.

use std::collections::BTreeMap;
use std::ops::Range;

use onlooker_scene::{Action, Observations, Piece, Role, Status};

use super::{quantile, share, tally};
use crate::mechanics::model::{AXES, Entity, MOST_ENTITIES, Pair, Side, apart, minus};
use crate::mechanics::velocity::Flight;

/// Empty frames between episodes, so that no effect is sought across an end.
const GAP: usize = 256;
/// An object that is out of sight for this long was only flickering or blinking.
const BLINK: usize = 10;
/// One that is alone of its kind may be hidden for this long, if it comes back where it could have.
const HIDDEN: usize = 30;
/// A longer step ends one tracklet and starts another.
const JUMP: i32 = 14;
/// A shorter episode beside a longer one is only the wait for Reset, or what follows a game.
const SHORTEST_GAME: usize = 240;
const FEWEST_FRAMES: usize = 4;
/// An object has turned back once it is this far from its furthest point.
const TURNED: i32 = 3;
/// What shows this early in an episode is of the game's opening scene.
pub(super) const OPENING: usize = 400;

pub(super) struct Tracklet {
    pub entity: usize,
    pub start: usize,
    pub path: Vec<Pair>,
    /// For each place, the size and the symbol that it showed there.
    pub looks: Vec<(Pair, i32)>,
    pub episode: usize,
}

pub(super) struct Episode {
    pub frames: Range<usize>,
    /// Whether the game was seen to be over.
    pub is_over: bool,
}

#[derive(Default)]
pub(super) struct Timeline<'a> {
    pub tracklets: Vec<Tracklet>,
    /// For each frame, the tracklets in it.
    pub present: Vec<Vec<usize>>,
    pub actions: Vec<Action>,
    /// Absent between episodes.
    pub statuses: Vec<Option<&'a Status>>,
    pub episodes: Vec<Episode>,
    pub pieces: &'a [Piece],
}

impl Tracklet {
    /// The first frame without it.
    pub fn end(&self) -> usize {
        self.start + self.path.len()
    }

    /// Where it is, or was nearest in time.
    pub fn at(&self, frame: usize) -> Pair {
        self.path[frame.clamp(self.start, self.end() - 1) - self.start]
    }

    /// The size that it shows, or showed nearest in time.
    pub fn size(&self, frame: usize) -> Pair {
        self.looks[frame.clamp(self.start, self.end() - 1) - self.start].0
    }

    /// The flight that starts on a frame.
    pub fn after(&self, frame: usize, longest: usize) -> Flight {
        Flight::along(
            self.path.iter().skip(frame.saturating_sub(self.start)).take(longest).copied(),
        )
    }

    /// The flight that ends on a frame.
    pub fn before(&self, frame: usize, longest: usize) -> Flight {
        let end = (frame + 1).saturating_sub(self.start).min(self.path.len());
        Flight::ending(&self.path[end.saturating_sub(longest)..end])
    }

    /// Each move over so many frames, with the frame that it starts on.
    pub fn moves(&self, frames: usize) -> impl Iterator<Item = (usize, Pair)> {
        (self.start..).zip(self.path.windows(frames + 1).map(move |it| minus(it[frames], it[0])))
    }

    /// The last frame before each turn back along an axis, with the side that it turned from.
    pub fn turns(&self, axis: usize) -> Vec<(usize, Side)> {
        let (mut turns, mut sign, mut furthest) = (Vec::new(), 0, 0);
        for (at, place) in self.path.iter().enumerate() {
            let gone = place[axis] - self.path[furthest][axis];
            if sign != 0 && gone * sign >= 0 {
                furthest = at;
            } else if gone.abs() >= TURNED {
                turns.extend(
                    (sign != 0).then_some((self.start + furthest, Side { axis, onward: sign > 0 })),
                );
                (sign, furthest) = (gone.signum(), at);
            }
        }
        turns
    }

    fn heading(&self) -> Option<Side> {
        Side::of(minus(self.path[self.path.len() - 1], self.path[0]))
    }

    fn cut_at_turns(mut self, axis: usize) -> Vec<Self> {
        let mut parts = Vec::new();
        for (frame, _) in self.turns(axis).into_iter().rev() {
            let at = frame + 1 - self.start;
            parts.push(Self {
                start: frame + 1,
                path: self.path.split_off(at),
                looks: self.looks.split_off(at),
                ..self
            });
        }
        parts.push(self);
        parts
    }
}

impl<'a> Timeline<'a> {
    /// With the entities that the play shows. Only their names, sizes and ranges are filled in.
    pub fn discover(plays: &'a [Observations]) -> (Self, Vec<Entity>) {
        let (mut timeline, mut entities) = (Self::by_kind(plays), Vec::new());
        for (at, kind) in plays[0].tracks.kinds.iter().enumerate() {
            let label = plays[0].layout.labels.get(at).unwrap_or(&kind.name);
            for heading in timeline.headings(at) {
                let name = heading.map_or(label.clone(), |it| {
                    format!("{label} going {}", crate::mechanics::model::WAYS[it.index()])
                });
                entities.push(Entity {
                    name,
                    kind: kind.name.clone(),
                    heading,
                    ..Entity::default()
                });
            }
        }
        entities.truncate(MOST_ENTITIES / 2);
        timeline.assign(plays, &entities);
        for (at, entity) in entities.iter_mut().enumerate() {
            let places = |axis: usize| {
                timeline.of(at).flat_map(move |it| it.path.iter().map(move |it| it[axis]))
            };
            entity.range =
                AXES.map(|axis| [0.0, 1.0].map(|end| quantile(places(axis), end).unwrap_or(0)));
            let looks = || timeline.of(at).flat_map(|it| it.looks.iter().step_by(7));
            entity.size = tally(looks().map(|it| it.0), Pair::eq).first().map_or([1; 2], |it| it.1);
            entity.symbol = tally(looks().map(|it| it.1), i32::eq).first().map_or(0, |it| it.1);
        }
        (timeline, entities)
    }

    /// With entities that are known already.
    pub fn new(plays: &'a [Observations], entities: &[Entity]) -> Self {
        let mut timeline = Self::by_kind(plays);
        timeline.assign(plays, entities);
        timeline
    }

    /// The tracklets of an entity.
    pub fn of(&self, entity: usize) -> impl Iterator<Item = &Tracklet> + Clone {
        self.tracklets.iter().filter(move |it| it.entity == entity)
    }

    /// Those of them that are in a frame.
    pub fn at(&self, frame: usize, entity: usize) -> impl Iterator<Item = &Tracklet> + Clone {
        self.present[frame]
            .iter()
            .map(|at| &self.tracklets[*at])
            .filter(move |it| it.entity == entity)
    }

    /// Every frame of play.
    pub fn frames(&self) -> impl Iterator<Item = usize> + Clone {
        self.episodes.iter().flat_map(|episode| episode.frames.clone())
    }

    /// The most of an entity that show at once, but for rare frames.
    pub fn most(&self, entity: usize) -> i32 {
        let counts = self.frames().step_by(3).map(|frame| self.at(frame, entity).count() as i32);
        quantile(counts.filter(|count| *count > 0), 0.95).unwrap_or(0)
    }

    /// Whether an entity is in the opening scene of most episodes.
    pub fn opens(&self, entity: usize) -> bool {
        let shows = |it: &Episode| {
            it.frames.clone().take(OPENING).any(|frame| self.at(frame, entity).next().is_some())
        };
        share(self.episodes.iter().map(shows)) > 0.5
    }

    /// Whether a tracklet ends before its episode does.
    pub fn vanishes(&self, tracklet: &Tracklet) -> bool {
        tracklet.end() < self.episodes[tracklet.episode].frames.end
    }

    /// Tracklets whose `entity` is as yet the tracker's kind.
    fn by_kind(plays: &'a [Observations]) -> Self {
        let mut timeline = Self::default();
        let games = |play: &'a Observations| play.statuses.chunk_by(|_, next| !next.started);
        let longest = plays.iter().flat_map(games).map(<[Status]>::len).max().unwrap_or(0);
        for play in plays {
            timeline.pieces = &play.layout.pieces;
            let mut first = 0;
            for statuses in games(play) {
                // The frame that ends a game may be the one that shows its last point or lost life.
                let over = statuses.iter().position(|it| it.over);
                if statuses.len() >= SHORTEST_GAME.min(longest / 8) {
                    timeline.add_episode(
                        play,
                        first..first + over.map_or(statuses.len(), |at| at + 1),
                        over.is_some(),
                    );
                }
                first += statuses.len();
            }
        }
        timeline
    }

    fn add_episode(&mut self, play: &'a Observations, frames: Range<usize>, is_over: bool) {
        let (start, scenes) = (self.actions.len() + GAP, &play.tracks.scenes[frames.clone()]);
        self.actions.resize(start, Action::default());
        self.statuses.resize(start, None);
        self.actions.extend(scenes.iter().map(|scene| scene.action));
        self.statuses.extend(play.statuses[frames].iter().map(Some));
        let mut open = BTreeMap::<u32, usize>::new();
        for (frame, scene) in (start..).zip(scenes) {
            for object in
                scene.objects.iter().filter(|it| play.tracks.kinds[it.kind].role == Role::Moving)
            {
                let is_alone =
                    || scene.objects.iter().filter(|it| it.kind == object.kind).count() == 1;
                let known = open.get(&object.id).map(|at| &mut self.tracklets[*at]);
                if !known.is_some_and(|it| {
                    it.entity == object.kind && extend(it, frame, object.position, is_alone)
                }) {
                    open.insert(object.id, self.tracklets.len());
                    let (path, episode) = (vec![object.position], self.episodes.len());
                    self.tracklets.push(Tracklet {
                        entity: object.kind,
                        start: frame,
                        path,
                        looks: Vec::new(),
                        episode,
                    });
                }
                let tracklet = &mut self.tracklets[open[&object.id]];
                let size = [object.bounds.width.max(1), object.bounds.height.max(1)];
                tracklet.looks.resize(tracklet.path.len(), (size, object.symbol as i32));
            }
        }
        self.tracklets.retain(|it| it.path.len() >= FEWEST_FRAMES);
        self.episodes.push(Episode { frames: start..self.actions.len(), is_over });
    }

    /// Two opposite ways if a kind's objects each keep to one of them, as shots and bombs do. Else
    /// no way, or nothing if the kind never shows.
    fn headings(&self, kind: usize) -> Vec<Option<Side>> {
        let straight = self.of(kind).filter(|it| it.turns(0).is_empty() && it.turns(1).is_empty());
        let keeps_to_axis = |it: &&Tracklet| {
            minus(it.at(it.end()), it.path[0]).iter().any(|gone| gone.abs() < TURNED)
        };
        let ways = tally(straight.filter(keeps_to_axis).filter_map(Tracklet::heading), Side::eq);
        match (&ways[..], self.of(kind).count() as i32) {
            (_, 0) => Vec::new(),
            ([a, b, ..], all)
                if a.1.axis == b.1.axis && b.0 >= 8 && 10 * (a.0 + b.0) >= 7 * all =>
            {
                vec![Some(a.1), Some(b.1)]
            }
            _ => vec![None],
        }
    }

    fn assign(&mut self, plays: &[Observations], entities: &[Entity]) {
        let frames = self.actions.len() + GAP;
        self.actions.resize(frames, Action::default());
        self.statuses.resize(frames, None);
        self.present = vec![Vec::new(); frames];
        for whole in std::mem::take(&mut self.tracklets) {
            let kind = &plays[0].tracks.kinds[whole.entity].name;
            let parts = match entities.iter().find(|it| it.kind == *kind).and_then(|it| it.heading)
            {
                Some(way) => whole.cut_at_turns(way.axis),
                None => vec![whole],
            };
            for part in parts.into_iter().filter(|it| it.path.len() >= FEWEST_FRAMES) {
                let is_own = |it: &Entity| {
                    it.kind == *kind && it.heading.is_none_or(|way| Some(way) == part.heading())
                };
                self.tracklets.extend(
                    entities.iter().position(is_own).map(|entity| Tracklet { entity, ..part }),
                );
            }
        }
        self.tracklets.sort_by_key(|it| it.start);
        for (at, tracklet) in self.tracklets.iter().enumerate() {
            self.present[tracklet.start..tracklet.end()]
                .iter_mut()
                .for_each(|frame| frame.push(at));
        }
    }
}

/// Adds a sighting, and the places between it and the last, if it goes on with the tracklet.
fn extend(tracklet: &mut Tracklet, frame: usize, place: Pair, is_alone: impl Fn() -> bool) -> bool {
    let (last, frames) = (tracklet.at(frame), (frame + 1).saturating_sub(tracklet.end()));
    let could_have_flown = || {
        let speed = tracklet.before(frame, 16).velocity;
        AXES.iter().all(|&axis| {
            (place[axis] - last[axis]).abs() <= 4 + speed[axis].abs() * frames as i32 / 800
        })
    };
    let goes_on = frames <= BLINK && apart(last, place) <= JUMP
        || frames <= HIDDEN && is_alone() && could_have_flown();
    let between = |step: usize| {
        AXES.map(|axis| last[axis] + (place[axis] - last[axis]) * step as i32 / frames as i32)
    };
    tracklet.path.extend((1..=frames).filter(|_| goes_on).map(between));
    goes_on
}
