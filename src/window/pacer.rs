//! Keeps a game to its own frame rate.

use std::fmt;
use std::time::{Duration, Instant};

/// Further behind than this, catching up would be a burst that nobody can play.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(150);

/// How well a session kept time, pauses apart.
pub struct Pace {
    pub fps: f64,
    pub target: f64,
    /// Frames that began more than a frame after their time.
    pub late: u64,
}

impl fmt::Display for Pace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fps, target, late } = self;
        write!(
            out,
            "{fps:.2} frames a second of the game's {target:.2}; {late} late frames, none dropped"
        )
    }
}

pub struct Pacer {
    period: Duration,
    /// When the last frame was due and when it began. Absent at the start and after a pause.
    last: Option<(Instant, Instant)>,
    played: Duration,
    intervals: u64,
    late: u64,
}

impl Pacer {
    pub fn new(frame_rate: f64) -> Self {
        let period = Duration::from_secs_f64(frame_rate.recip());
        Self { period, last: None, played: Duration::ZERO, intervals: 0, late: 0 }
    }

    /// Sleeps until the next frame is due. Times are counted from the start, so errors do not add up.
    pub fn wait(&mut self) {
        let Some((last_due, last_began)) = self.last else {
            self.last = Some((Instant::now(), Instant::now()));
            return;
        };
        let due = last_due + self.period;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let now = Instant::now();
        self.late += u64::from(now - due > self.period);
        self.played += now - last_began;
        self.intervals += 1;
        self.last = Some((if now - due > LONGEST_CATCH_UP { now } else { due }, now));
    }

    /// Stops the clock until the next frame.
    pub fn pause(&mut self) {
        self.last = None;
    }

    pub fn pace(&self) -> Pace {
        let target = self.period.as_secs_f64().recip();
        let fps = if self.intervals == 0 {
            target
        } else {
            self.intervals as f64 / self.played.as_secs_f64()
        };
        Pace { fps, target, late: self.late }
    }
}
