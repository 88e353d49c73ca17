//! The episode detector: where games start and end, from pixels and inputs, frame by frame.
//!
//! A game runs while it shows signs of life: it answers the stick, gives points or takes lives.
//! When these stop for longer than any pause, it is over, and its end is dated from the last one.

use onlooker_scene::{Action, Buttons, Frame, Layout, Meaning, Status};
use serde::Serialize;

use super::cycling::Cycling;
use super::motion::Motion;
use super::responsiveness::Responsiveness;

/// Seconds of ignored pushes that end a game: with lives left, and with none. Pauses last up to 8.
const IGNORED_SECONDS: [f64; 2] = [15.0, 9.0];
/// With no life left to wait for, it also ends when the picture is frozen, or nobody plays.
const FROZEN_SECONDS: f64 = 10.0;
const IDLE_SECONDS: f64 = 30.0;
/// When another game follows or the play stops, this long shows that a game was over before.
const HINDSIGHT_SECONDS: f64 = 3.0;
/// A last death takes about this long to play out.
const DYING_SECONDS: f64 = 2.0;
/// A detector is primed on at most so many frames.
const PRIMING_FRAMES: u64 = 10_000;
/// The time in which the displays come to show a new game.
const OPENING_SECONDS: f64 = 0.5;
/// What is shorter, and takes no life, is the wait for a game to begin.
const SHORTEST_SECONDS: f64 = 3.0;

/// One game, or as much of it as a recording holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Episode {
    /// Its first frame, counting from 0.
    pub start: u64,
    /// The first frame after it.
    pub end: u64,
    /// The points won in it, less the opponent's. Absent where no score was found.
    pub score: Option<i64>,
    /// Absent where no lives were found.
    pub lives_lost: Option<u32>,
    /// Whether it was played to its end, and not cut short.
    pub finished: bool,
}

/// The game in progress.
#[derive(Default)]
struct Current {
    start: u64,
    /// The frame of the latest sign of its start, and what the score showed then.
    opened: u64,
    opening: Option<i64>,
    points: Option<i64>,
    /// The lives lost before its end, and after.
    lives_lost: u32,
    lost_since: u32,
    last_life: bool,
    /// The frame of the latest sign of life, if there has been one.
    alive: Option<u64>,
    /// Whether it has answered the stick, or Reset started it.
    is_real: bool,
    /// Its end, once it is over.
    end: Option<u64>,
}

pub struct Detector {
    motion: Motion,
    responsiveness: Responsiveness,
    cycling: Cycling,
    frame_rate: f64,
    has_score: bool,
    has_lives: bool,
    has_opponent: bool,
    /// Whether the source marks its episodes. The pictures then start and end none.
    is_marked: bool,
    pointer: Option<i16>,
    frame: u64,
    /// The latest frame that showed anything new.
    changed: u64,
    /// What the score showed at the very start.
    first_opening: Option<i64>,
    current: Current,
    episodes: Vec<Episode>,
}

impl Detector {
    /// `layout` says which counters are read. It works with none, though later and less surely.
    pub fn new(frame_rate: f64, layout: &Layout) -> Self {
        let has = |meaning| layout.counters.iter().any(|counter| counter.meaning == meaning);
        Self {
            motion: Motion::default(),
            responsiveness: Responsiveness::new(frame_rate),
            cycling: Cycling::default(),
            frame_rate,
            has_score: has(Meaning::Score) || has(Meaning::Opponent),
            has_lives: has(Meaning::Lives),
            has_opponent: has(Meaning::Opponent),
            is_marked: false,
            pointer: None,
            frame: 0,
            changed: 0,
            first_opening: None,
            current: Current::default(),
            episodes: Vec::new(),
        }
    }

    /// One whose episodes start only where [`Self::mark`] says.
    pub fn believing_marks(self) -> Self {
        Self { is_marked: true, ..self }
    }

    /// Says that the latest frame ends an episode, and whether it `finished` a game.
    pub fn mark(&mut self, finished: bool) {
        if self.frame > self.current.start {
            self.current.end = self.current.end.or(finished.then_some(self.frame));
            self.episodes.extend(self.close(true));
        }
        self.open(self.frame);
    }

    pub fn has_lives(&self) -> bool {
        self.has_lives
    }

    /// Frames since the present game was last seen to start.
    pub fn age(&self) -> u64 {
        self.frame - self.current.opened
    }

    /// Whether the latest frame starts a game.
    pub fn has_started(&self) -> bool {
        self.current.start + 1 == self.frame
    }

    /// Whether the latest frame is known to come after its game's end.
    pub fn is_over(&self) -> bool {
        self.current.end.is_some()
    }

    /// The games before the present one.
    pub fn earlier(&self) -> &[Episode] {
        &self.episodes
    }

    /// The present one, if it has been a game, as it would be if the play stopped here.
    pub fn present(&self) -> Option<Episode> {
        self.close(false).filter(|_| self.frame > self.current.start)
    }

    /// Every game, as they would be if the play stopped here.
    pub fn episodes(&self) -> Vec<Episode> {
        self.episodes.iter().copied().chain(self.present()).collect()
    }

    /// Takes the next frame, with what its counters say.
    pub fn see(&mut self, frame: &Frame, action: Action, counters: &Status) {
        if !self.is_marked {
            let is_reset = action.buttons.contains(Buttons::RESET);
            if is_reset || counters.started && self.frame > 0 {
                self.start(!is_reset);
                self.current.is_real = is_reset;
            }
            self.watch(frame, action, counters);
        }
        let is_opening = self.seconds_since(self.current.opened) <= OPENING_SECONDS;
        let game = &mut self.current;
        if is_opening {
            let shown = game.opening.into_iter().chain(counters.points());
            game.opening = shown.min_by_key(|points| points.abs());
        }
        if game.end.is_none() {
            game.points = counters.points().or(game.points);
            game.lives_lost += u32::from(counters.life_lost);
            // A finished game may put its lives back, so only play shows that one was won.
            let has_changed = counters.life_lost || game.alive == Some(self.frame);
            game.last_life = counters.last_life || game.last_life && !has_changed;
            let end = || counters.over.then_some(self.frame + 1).or_else(|| self.end_by(false));
            self.current.end = if self.is_marked { None } else { end() };
            // Counters show the next game's start. Without them only its answers do.
            if self.is_over() && self.has_counters() {
                self.responsiveness.despair();
            }
        } else {
            game.lost_since += u32::from(counters.life_lost);
        }
        self.frame += 1;
    }

    fn has_counters(&self) -> bool {
        self.has_score || self.has_lives
    }

    /// One new scheme may be a new level, but a match against an opponent has none.
    fn cycled(&self) -> Option<f64> {
        let is_match = self.has_opponent && !self.has_lives && self.current.alive.is_some();
        self.cycling.since(if is_match { 1 } else { 2 })
    }

    fn knows_answers(&self) -> bool {
        self.responsiveness.strength() >= 1.0
    }

    /// One that knows from the start what answers the stick. `show` is asked for the first so many
    /// frames of the play.
    pub(crate) fn primed_on<E>(
        frame_rate: f64,
        layout: &Layout,
        show: impl FnOnce(u64, &mut dyn FnMut(&Frame, Action)) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut primer = Self::new(frame_rate, &Layout::default());
        show(PRIMING_FRAMES, &mut |frame, action| {
            if primer.responsiveness.strength() < 2.0 {
                primer.see(frame, action, &Status::default());
            }
        })?;
        Ok(primer.primed(layout))
    }

    /// A detector for other play of the same game, which knows from the start what answers the stick.
    pub fn primed(&self, layout: &Layout) -> Self {
        let mut responsiveness = self.responsiveness.clone();
        responsiveness.reassure(0);
        Self { responsiveness, ..Self::new(self.frame_rate, layout) }
    }

    fn seconds_since(&self, frame: u64) -> f64 {
        self.frame.saturating_sub(frame) as f64 / self.frame_rate
    }

    /// Looks for signs of life.
    fn watch(&mut self, frame: &Frame, action: Action, counters: &Status) {
        self.motion.see(frame);
        self.changed = if self.motion.is_new { self.frame } else { self.changed };
        let is_blind = !self.has_counters();
        self.cycling.see(&self.motion.histogram, self.frame as f64 / self.frame_rate);
        let is_cycling = self.cycled().is_some();

        let mut direction = action.buttons.direction();
        // A paddle that follows the mouse presses nothing, so the pointer's move stands in.
        let pointers = std::mem::replace(&mut self.pointer, action.pointer).zip(action.pointer);
        if let Some((old, new)) = pointers.filter(|_| direction == [0; 2]) {
            direction[0] = new.cmp(&old) as i32;
        }
        let is_opening = self.seconds_since(self.current.opened) <= OPENING_SECONDS;
        let (is_known, game) = (self.knows_answers(), &mut self.current);
        let is_over = game.end.is_some();
        self.responsiveness.may_be_over = game.last_life;
        let answers = self.responsiveness.see(self.frame, direction, &self.motion.moves, is_over);
        let (old, new) = game.points.zip(counters.points()).unwrap_or_default();
        let has_scored = new > old || new < old && counters.opponent.is_some();
        // Only points that still stand show that the same game goes on.
        let stands = old != 0 && old.signum() == new.signum();
        // A game that plays itself may score, but it begins at 0 or follows the last life.
        let may_be_show = is_over && is_known && (game.last_life || !stands);
        let has_event = (has_scored && !is_opening || counters.life_lost) && !may_be_show;
        // With nothing else to go by, a game runs as soon as the picture does.
        let is_ignored =
            self.responsiveness.is_telling() && self.responsiveness.ignored_since().is_some();
        let goes_on = is_over && is_blind && !is_ignored && self.motion.is_new;
        if is_cycling || counters.over || !(answers || has_event || goes_on) {
            return;
        }
        if is_over {
            if stands || self.has_lives && !game.last_life && game.lives_lost > 0 {
                game.end = None;
                game.lives_lost += std::mem::take(&mut game.lost_since);
            } else {
                self.start(false);
            }
        }
        let was_alive = self.current.alive.replace(self.frame).is_some();
        self.responsiveness.reassure(self.frame);
        self.current.is_real |= answers;
        if !(was_alive && self.cycling.is_fresh(self.frame as f64 / self.frame_rate)) {
            self.cycling.accept(&self.motion.histogram);
        }
    }

    /// The game's end, if it has been without a sign of life for long enough.
    fn end_by(&self, hindsight: bool) -> Option<u64> {
        let game = &self.current;
        let alive = game.alive.unwrap_or(game.opened);
        let moved = self.responsiveness.last_move().max(alive);
        let (quiet, frozen) =
            (self.seconds_since(moved), self.seconds_since(self.changed.max(alive)));
        let has_spares = self.has_lives && !game.last_life;
        let patience = |seconds| if hindsight && !has_spares { HINDSIGHT_SECONDS } else { seconds };
        let cycled = self.cycled().map(|since| (since * self.frame_rate).round() as u64);
        // Weak answers come and go in play too, and with no counters nothing would take that back.
        let is_heeded = self.responsiveness.is_telling() || self.has_counters();
        let ignored = self.responsiveness.ignored_since().filter(|_| is_heeded);
        let is_frozen = !has_spares && frozen >= patience(FROZEN_SECONDS);
        let is_over = cycled.is_some()
            || ignored.is_some_and(|since| {
                self.seconds_since(since) >= patience(IGNORED_SECONDS[usize::from(game.last_life)])
            })
            || is_frozen && game.alive.is_some()
            || !has_spares && is_heeded && quiet >= IDLE_SECONDS;
        is_over.then_some(())?;
        let dying = |since: u64| since + (DYING_SECONDS * self.frame_rate) as u64;
        let signs = [cycled, ignored.map(dying), is_frozen.then_some(self.changed + 1)];
        let end = signs.into_iter().flatten().min().unwrap_or(dying(moved));
        Some(end.max(game.start + 1).min(self.frame + 1))
    }

    /// A game starts with this frame. `by_itself` says that nobody pressed Reset for it.
    fn start(&mut self, by_itself: bool) {
        let game = &self.current;
        if self.seconds_since(game.start) < SHORTEST_SECONDS && game.lives_lost == 0 {
            let is_guess = game.start > 0 && !game.is_real && !self.has_counters();
            let start = if is_guess { self.frame } else { game.start };
            return self.open(start);
        }
        // One that starts anew by itself had ended, unless it had lives to spare.
        let has_ended = by_itself && (!self.has_lives || game.last_life);
        let closed = self.close(true).map(|mut episode| {
            if has_ended && !episode.finished {
                episode.finished = true;
                episode.lives_lost = episode.lives_lost.map(|lost| lost + 1);
            }
            episode
        });
        self.episodes.extend(closed);
        self.open(self.frame);
    }

    fn open(&mut self, start: u64) {
        if self.frame > 0 && start == self.frame {
            self.first_opening.get_or_insert(self.current.opening.unwrap_or(0));
        }
        self.current = Current { start, opened: self.frame, ..Current::default() };
        self.cycling.restart();
        self.responsiveness.reassure(self.frame);
    }

    /// The present game as it ends here. A stretch with no sign of life is none, unless it is all.
    fn close(&self, is_followed: bool) -> Option<Episode> {
        let game = &self.current;
        let end = game.end.or_else(|| self.end_by(true).filter(|_| !self.is_marked));
        let is_alone = !is_followed && self.episodes.is_empty();
        let is_brief = end.is_some_and(|end| {
            end.saturating_sub(game.opened) as f64 <= SHORTEST_SECONDS * self.frame_rate
        });
        let is_title = is_followed && self.episodes.is_empty() && !self.knows_answers();
        // A finished game's displays may come and go as if games were starting and scoring.
        let is_show = self.responsiveness.is_telling()
            && game.start > 0
            && !game.is_real
            && game.lives_lost == 0;
        let is_none = is_show || game.alive.is_none() && (is_brief || is_title);
        if is_none && !is_alone && !self.is_marked {
            return None;
        }
        // A score may be blank until the first points, and then its first number is no opening.
        let opening = match (game.opening, self.first_opening) {
            (Some(own), Some(first)) if !self.is_marked && own.abs() >= first.abs() => first,
            (own, _) => own.unwrap_or(0),
        };
        // Most games never show their last life going.
        let died = game.last_life && end.is_some();
        Some(Episode {
            start: game.start,
            end: end.unwrap_or(self.frame).min(self.frame),
            score: self.has_score.then(|| game.points.map_or(0, |points| points - opening)),
            lives_lost: self.has_lives.then_some(game.lives_lost + u32::from(died)),
            finished: end.is_some(),
        })
    }
}
