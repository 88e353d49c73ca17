//! From the counters' readings to steady numbers, lost lives, and counters that start afresh.

use onlooker_scene::{Meaning, Status};

use super::line::Reading;
use crate::Pace;

/// Sixtieths of a second for which a reading must hold to be beyond doubt. Icons blink, and things
/// pass over.
pub const STEADY_TICKS: u32 = 12;
/// Signs of a start that come within this many of each other are one start.
const START_TICKS: u32 = 30;

/// One counter's readings, debounced.
#[derive(Default, Clone, Copy)]
struct Debounced {
    latest: Option<i64>,
    /// The frames that have shown `latest`.
    held: u32,
    /// The last number that was beyond doubt.
    steady: Option<i64>,
    /// Whether it has been blank since then.
    blanked: bool,
}

/// A change from one number beyond doubt to another.
struct Change {
    from: i64,
    to: i64,
    after_blank: bool,
}

impl Debounced {
    /// A number for which `is_sure` holds needs no second look.
    fn push(
        &mut self,
        reading: Reading,
        pace: Pace,
        is_sure: impl Fn(i64) -> bool,
    ) -> Option<Change> {
        self.blanked |= reading == Reading::Blank;
        let Reading::Number(to) = reading else { return None };
        self.held = if self.latest == Some(to) { self.held.saturating_add(1) } else { 1 };
        self.latest = Some(to);
        if self.held < pace.frames(STEADY_TICKS) && self.steady.is_some() && !is_sure(to) {
            return None;
        }
        let after_blank = std::mem::take(&mut self.blanked);
        let from = self.steady.replace(to).filter(|&from| from != to)?;
        Some(Change { from, to, after_blank })
    }

    /// A score counts at once when it rises, and only beyond doubt when it falls.
    fn score(&self) -> Option<i64> {
        self.latest.max(self.steady)
    }
}

/// What a score of so many digits has lost, if it went from nearly all nines to nearly none.
fn rollover(from: i64, to: i64, digits: usize) -> Option<i64> {
    // A display with no leading zeros does not show its width, but six digits is the usual limit.
    let width = from.checked_ilog10()? + 1;
    let full = 10i64
        .checked_pow(width)
        .filter(|_| width >= 6 || width >= 3 && width as usize == digits)?;
    (to < from && 20 * (full - from + to) <= full).then_some(full)
}

#[derive(Default)]
pub struct Counters {
    scores: [Debounced; 2],
    /// The points that have rolled off the score's display.
    carried: i64,
    lives: Debounced,
    /// Frames since the last start. Absent where the next frame is one.
    age: Option<u32>,
    /// Whether a life has been lost since then.
    has_lost: bool,
    /// Whether the lives shown are the spare ones, and whether they are icons.
    spare: bool,
    icons: bool,
    pace: Pace,
}

impl Counters {
    pub fn new(spare: bool, icons: bool, pace: Pace) -> Self {
        Self { spare, icons, pace, ..Self::default() }
    }

    /// Takes the next frame's readings, the digits that the score shows, and whether Reset is held.
    pub fn update(
        &mut self,
        read: impl Fn(Meaning) -> Reading,
        digits: usize,
        reset: bool,
        status: &mut Status,
    ) {
        let readings = [Meaning::Score, Meaning::Opponent].map(&read);
        // Before a game a counter may show other things, so one side alone proves nothing.
        let cleared = readings.iter().all(|r| matches!(r, Reading::Number(0) | Reading::Blank));
        let (mut starts, pace) = (reset, self.pace);
        let young = self.age.is_none_or(|age| age < pace.frames(START_TICKS));
        for (side, (score, reading)) in self.scores.iter_mut().zip(readings).enumerate() {
            if let Some(Change { from, to, after_blank }) =
                score.push(reading, pace, |to| to == 0 && cleared)
            {
                match rollover(from, to, digits).filter(|_| side == 0 && !reset && !young) {
                    Some(carry) => self.carried = self.carried.saturating_add(carry),
                    None => starts |= to < from && (cleared || after_blank || 4 * to <= from),
                }
            }
        }
        let Debounced { steady, blanked, .. } = self.lives;
        let doubtful = self.icons || blanked || read(Meaning::Lives) == Reading::Blank;
        let lives = match read(Meaning::Lives) {
            // No digit is drawn for no spare life.
            Reading::Blank if self.spare && steady == Some(1) => Reading::Number(0),
            reading => reading,
        };
        let change = self.lives.push(lives, pace, |to| !doubtful && steady == Some(to + 1));
        status.life_lost = false;
        if let Some(Change { from, to, .. }) = change {
            // With no points to clear, only the lives tell of a new game. Some games draw no 0.
            let is_wiped = from == 0 && to > 1 && !matches!(readings[0], Reading::Number(_));
            if to > from && self.has_lost && (is_wiped || self.scores[0].score().unwrap_or(0) == 0)
            {
                (starts, self.scores[0].latest) = (true, self.scores[0].latest.map(|_| 0));
                self.scores[0].steady = self.scores[0].latest;
            }
            status.life_lost = to + 1 == from && !young && !starts;
        }
        status.started = self.age.is_none() || (starts && !young);
        self.age = Some(if status.started { 0 } else { self.age.unwrap_or(0).saturating_add(1) });
        self.has_lost = !status.started && (self.has_lost || status.life_lost);
        if status.started {
            (self.carried, self.lives) = (0, Debounced::default());
            self.lives.push(lives, pace, |_| true);
        }
        [status.score, status.opponent] = self.scores.map(|score| score.score());
        status.score = status.score.map(|score| score.saturating_add(self.carried));
        status.is_score_hidden =
            status.score.is_some() && !matches!(readings[0], Reading::Number(_));
        status.lives = self.lives.steady;
        let last = i64::from(!self.spare);
        status.last_life = status.lives == Some(last);
        status.over = status.lives.is_some_and(|lives| lives < last)
            && !status.started
            && (status.over || status.life_lost);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last score, and how many games started, when each number shows for a second.
    fn read(numbers: &[i64], digits: usize) -> (Option<i64>, usize) {
        let (mut counters, mut status, mut starts) = (Counters::default(), Status::default(), 0);
        for &number in numbers.iter().flat_map(|number| [number; 60]) {
            let read = |meaning| match meaning {
                Meaning::Score => Reading::Number(number),
                _ => Reading::Blank,
            };
            counters.update(read, digits, false, &mut status);
            starts += usize::from(status.started);
        }
        (status.score, starts)
    }

    #[test]
    fn a_score_that_cannot_be_read_holds_and_says_so() {
        let (mut counters, mut status) = (Counters::default(), Status::default());
        let readings = [Reading::Blank, Reading::Number(5), Reading::Blank, Reading::Unclear];
        let told = readings.map(|score| {
            let read = |meaning| if meaning == Meaning::Score { score } else { Reading::Blank };
            counters.update(read, 4, false, &mut status);
            (status.score, status.is_score_hidden)
        });
        assert_eq!(told, [(None, false), (Some(5), false), (Some(5), true), (Some(5), true)]);
    }

    #[test]
    fn lives_that_come_back_start_a_game_whose_score_is_not_drawn_yet() {
        let (mut counters, mut status) =
            (Counters::new(true, true, Pace::default()), Status::default());
        let mut starts = 0;
        let shown = [(Reading::Number(30), 1), (Reading::Number(30), 0), (Reading::Blank, 3)];
        for (score, lives) in shown.into_iter().flat_map(|shown| [shown; 60]) {
            let read = |meaning| match meaning {
                Meaning::Score => score,
                Meaning::Lives => Reading::Number(lives),
                _ => Reading::Blank,
            };
            counters.update(read, 2, false, &mut status);
            starts += usize::from(status.started);
        }
        assert_eq!((status.score, starts), (Some(0), 2));
    }

    #[test]
    fn a_score_that_rolls_over_goes_on_and_one_that_is_cleared_starts_a_game() {
        assert_eq!(read(&[0, 9970, 9995, 20, 75], 4), (Some(10_075), 1));
        assert_eq!(read(&[0, 9995, 0, 9990, 5], 4), (Some(20_005), 1));
        assert_eq!(read(&[0, 999_950, 50], 2), (Some(1_000_050), 1));
        assert_eq!(read(&[0, 6100, 0, 15], 4), (Some(15), 2));
        assert_eq!(read(&[0, 990, 0, 10], 1), (Some(10), 2));
        assert_eq!(read(&[0, 9995, 20, 300, 0, 5], 4), (Some(5), 2));
    }
}
