//! Where players went, as positions over time.

mod breaks;
mod clock;
mod players;
mod read;

pub use clock::{TIME_NAMES, USUAL_TICKS};
use onlooker_scene::Tracks;
pub use read::{ReadOptions, X_NAMES, Y_NAMES, read_points};

/// A place. On a flat map its third coordinate is 0.
pub type Position = [f64; 3];

/// An unbroken stretch of one player's movement. A death, a teleport or a gap ends it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Segment {
    /// In seconds, never falling.
    pub times: Vec<f64>,
    pub positions: Vec<Position>,
    /// `extras[column][sample]`, for the columns of [`Traces::extra_names`]. NaN where one is missing.
    pub extras: Vec<Vec<f64>>,
}

impl Segment {
    pub fn duration(&self) -> f64 {
        self.times.last().zip(self.times.first()).map_or(0.0, |(last, first)| last - first)
    }

    /// The samples of these indices, in this order.
    fn pick(&self, samples: impl Iterator<Item = usize> + Clone) -> Self {
        let of = |values: &Vec<f64>| samples.clone().map(|at| values[at]).collect();
        Self {
            times: of(&self.times),
            positions: samples.clone().map(|at| self.positions[at]).collect(),
            extras: self.extras.iter().map(of).collect(),
        }
    }

    /// Samples at the multiples of `1 / rate` seconds that it spans, so all players share a clock.
    ///
    /// Positions are interpolated. Extras keep their last value, as angles and counts need.
    pub fn resample(&self, rate: f64) -> Self {
        // Lets a time such as 0.3, which has no exact binary form, count as on its tick.
        const SLACK: f64 = 1e-6;
        let (Some(first), Some(last)) = (self.times.first(), self.times.last()) else {
            return self.clone();
        };
        let ticks = (first * rate - SLACK).ceil() as i64..=(last * rate + SLACK).floor() as i64;
        let times: Vec<f64> = ticks.map(|tick| tick as f64 / rate).collect();
        let latest =
            |time: f64| self.times.partition_point(|&t| t <= time + SLACK / rate).max(1) - 1;
        let before: Vec<usize> = times.iter().map(|&time| latest(time)).collect();
        let mut resampled = self.pick(before.iter().copied());
        for ((position, &at), time) in resampled.positions.iter_mut().zip(&before).zip(&times) {
            if let Some(next) = self.positions.get(at + 1) {
                let share =
                    ((time - self.times[at]) / (self.times[at + 1] - self.times[at])).max(0.0);
                *position =
                    [0, 1, 2].map(|axis| position[axis] + share * (next[axis] - position[axis]));
            }
        }
        Self { times, ..resampled }
    }
}

/// All that one player did.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    pub player: String,
    /// In order of their start. None is empty.
    pub segments: Vec<Segment>,
}

/// The players of one session, on one clock.
#[derive(Debug, Clone, Default)]
pub struct Traces {
    /// In order of name, with numbers in their own order.
    pub players: Vec<Trace>,
    /// 2 or 3.
    pub dimensions: usize,
    /// Whether positions are a screen's pixels, with y down.
    pub on_screen: bool,
    /// Present where only ticks or rows are counted: how many of them the times take for a second.
    pub assumed_ticks: Option<f64>,
    /// The file's other columns of numbers, such as `health`, as [`onlooker_files::table::plain_name`] gives them.
    pub extra_names: Vec<String>,
    /// For a table, which of its columns were taken for what, in words.
    pub columns: String,
    /// For a table, what was left out, merged or assumed in reading it.
    pub notes: Vec<String>,
}

/// Traces are equal whatever their files looked like.
impl PartialEq for Traces {
    fn eq(&self, other: &Self) -> bool {
        (&self.players, self.dimensions, &self.extra_names)
            == (&other.players, other.dimensions, &other.extra_names)
    }
}

impl Traces {
    /// The centres of the objects of some kinds, in pixels with y down. Each object is a player.
    pub fn from_tracks(tracks: &Tracks, kinds: &[usize]) -> Self {
        let mut objects = std::collections::BTreeMap::<_, Segment>::new();
        for (frame, scene) in tracks.scenes.iter().enumerate() {
            for object in
                scene.objects.iter().filter(|seen| seen.sighted && kinds.contains(&seen.kind))
            {
                let onlooker_scene::Rect { left, top, width, height } = object.bounds;
                let centre = |start: i32, length: i32| f64::from(start) + f64::from(length) / 2.0;
                let path = objects.entry((object.kind, object.id)).or_default();
                path.times.push(frame as f64 / tracks.frame_rate);
                path.positions.push([centre(left, width), centre(top, height), 0.0]);
            }
        }
        let limits = breaks::Limits::of(objects.values());
        let players = objects.iter().map(|(&(kind, id), path)| Trace {
            player: format!("{} {id}", tracks.kinds[kind].name),
            segments: limits.split(path),
        });
        Self { players: players.collect(), dimensions: 2, on_screen: true, ..Self::default() }
    }

    /// The index in [`Segment::extras`] of a column such as `health`, `yaw` or `is_bot`.
    pub fn extra(&self, name: &str) -> Option<usize> {
        let name = onlooker_files::table::plain_name(name);
        self.extra_names.iter().position(|known| *known == name)
    }

    /// Removes the players that an `is_bot` column marks. Says whether there is such a column.
    pub fn remove_bots(&mut self) -> bool {
        let Some(column) = self.extra("is_bot").or(self.extra("bot")) else { return false };
        let is_marked = |segment: &Segment| segment.extras[column].iter().any(|&flag| flag > 0.0);
        self.players.retain(|trace| !trace.segments.iter().any(is_marked));
        true
    }

    pub fn segments(&self) -> impl Iterator<Item = &Segment> + Clone {
        self.players.iter().flat_map(|trace| &trace.segments)
    }

    /// The seconds of play, summed over players.
    pub fn duration(&self) -> f64 {
        self.segments().map(Segment::duration).sum()
    }

    /// The median speed of the steps that move.
    pub fn usual_speed(sessions: &[Self]) -> Option<f64> {
        let steps = sessions.iter().flat_map(Self::segments).flat_map(breaks::steps);
        let speeds =
            steps.map(|(seconds, length)| length / seconds).filter(|speed| speed.is_normal());
        breaks::quantile(speeds.collect(), 0.5)
    }

    /// Every segment at `rate` samples a second. See [`Segment::resample`].
    ///
    /// The result holds about `duration() * rate` samples, which the caller should bound.
    pub fn resample(&self, rate: f64) -> Self {
        let players = self.players.iter().map(|trace| {
            let segments = trace.segments.iter().map(|segment| segment.resample(rate));
            let segments = segments.filter(|segment| !segment.times.is_empty()).collect();
            Trace { player: trace.player.clone(), segments }
        });
        let (extra_names, dimensions) = (self.extra_names.clone(), self.dimensions);
        let assumed_ticks = self.assumed_ticks;
        Self {
            players: players.collect(),
            dimensions,
            extra_names,
            assumed_ticks,
            ..Self::default()
        }
    }

    /// Every position with its time, as an onlooker of all the players at once would see them.
    pub fn in_time_order(&self) -> Vec<(f64, Position)> {
        let timed =
            |segment: &Segment| segment.times.clone().into_iter().zip(segment.positions.clone());
        let mut samples: Vec<_> = self.segments().flat_map(timed).collect();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples
    }
}

#[cfg(test)]
mod tests;
