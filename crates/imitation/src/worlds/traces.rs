//! What a player in a traced world can measure: self, others, pickups and the map.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use onlooker_gas::{Point, PointSet, distance};
use onlooker_maps::trace::{Segment, Traces, read_points};
use onlooker_maps::{self as maps, MAX_INPUTS};
use serde::{Deserialize, Serialize};

use super::{SenseOptions, World, learn_map};
use crate::senses::{Cell, Column, Quantity, Readings, Schema};

/// Ways to move, anticlockwise from where the player faces, and not moving.
const MOVES: [&str; 9] = [
    "forward",
    "forward-left",
    "left",
    "back-left",
    "back",
    "back-right",
    "right",
    "forward-right",
    "still",
];
/// Degrees a second between the default ranges of turning.
const TURNS: [f64; 6] = [-300.0, -100.0, -20.0, 20.0, 100.0, 300.0];
const OUTCOMES: [&str; 3] = ["move", "turn", "climb"];
const THINGS: [&str; 5] = ["other.", "pickup.", "node.", "node.next_", "node.ahead_"];
/// `node.ahead` is the node nearest to where the player will be after this many seconds.
const LOOK_AHEAD: f64 = 0.5;
/// The most other players that are looked at in one step.
const MOST_OTHERS: usize = 256;

/// The nodes of a learned map, unless a number is given.
const NODES: usize = 100;

/// Learns the map and the pace of the `players`, or of all if none is named.
pub fn fit(
    sessions: &[Traces],
    players: &[String],
    options: &SenseOptions,
    schema: &mut Schema,
) -> Result<World> {
    let mut teachers = resample(sessions, options.rate)?;
    for traces in &mut teachers {
        traces.players.retain(|trace| players.is_empty() || players.contains(&trace.player));
    }
    let pickups = options.pickups.as_deref().map(read_points).transpose()?;
    let arena = Arena::new(&teachers, options.rate, pickups.unwrap_or_default());
    arena.suggest(schema);
    let map = match &options.map {
        Some(map) => Some(map.clone()),
        None => learn_map(&teachers, options.rate, options.nodes, NODES)?,
    };
    Ok(World { arena: Some(arena), map, ..World::default() })
}

fn resample(sessions: &[Traces], rate: f64) -> Result<Vec<Traces>> {
    maps::check_rate(rate)?;
    let (seconds, most) = (sessions.iter().map(Traces::duration).sum::<f64>(), MAX_INPUTS / 4);
    ensure!(
        seconds * rate <= most as f64,
        "{seconds:.0} seconds of play at {rate} a second pass the limit of {most} steps; lower \
         `rate=HZ`, or name the time column `ms` if it is in milliseconds"
    );
    Ok(sessions.iter().map(|traces| traces.resample(rate)).collect())
}

/// How traces are measured.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arena {
    /// Steps a second.
    pub rate: f64,
    /// A player who moves less than this in a step is still.
    pub still: f64,
    pub pickups: Vec<Point>,
}

/// Degrees from -180 to 180.
fn wrap(degrees: f64) -> f64 {
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

/// The direction in degrees, and the distance, as seen from above.
fn polar(from: Point, to: Point) -> (f64, f64) {
    let [x, y] = [to[0] - from[0], to[1] - from[1]];
    (y.atan2(x).to_degrees(), x.hypot(y))
}

impl Arena {
    /// `sessions` are resampled to `rate`.
    fn new(sessions: &[Traces], rate: f64, pickups: Vec<Point>) -> Self {
        let steps = sessions.iter().flat_map(Traces::segments).flat_map(|s| s.positions.windows(2));
        let mut strides: Vec<f64> =
            steps.map(|step| polar(step[0], step[1]).1).filter(|&s| s > 0.0).collect();
        strides.sort_by(f64::total_cmp);
        Self { rate, still: strides.get(strides.len() / 2).unwrap_or(&1.0) / 10.0, pickups }
    }

    /// Moving and turning as the motion, unless the schema says otherwise.
    fn suggest(&self, schema: &mut Schema) {
        if schema.actions.motors().next().is_none() {
            schema.actions.motion = vec!["move".into(), "turn".into()];
        }
        let closed = Quantity { other: Some(false), ..Quantity::default() };
        let moves = Quantity { values: Some(MOVES.map(Into::into).into()), ..closed.clone() };
        schema.quantities.entry("move".into()).or_insert(moves);
        let turns = Quantity { edges: Some(TURNS.into()), ..closed };
        schema.quantities.entry("turn".into()).or_insert(turns);
    }

    /// A sequence for each segment of the `players`, or of all if none is named. All players are seen.
    pub fn read(
        &self,
        sessions: &[Traces],
        players: &[String],
        nodes: &[Point],
    ) -> Result<Readings> {
        let sessions = &resample(sessions, self.rate)?;
        let is_teacher = |name: &String| players.is_empty() || players.contains(name);
        let mut readings = Readings { words: MOVES.map(Into::into).into(), ..Readings::default() };
        readings.columns.extend(OUTCOMES.map(Column::outcome));
        readings.columns.extend(
            ["speed", "place.x", "place.y", "place.z", "place.heading"].map(Column::sensed),
        );
        for thing in THINGS {
            let parts = ["bearing", "distance", "height"].map(|part| format!("{thing}{part}"));
            readings.columns.extend(parts.map(|name| Column::sensed(&name)));
        }
        let mut extras = Vec::new();
        for name in sessions.iter().flat_map(|traces| &traces.extra_names) {
            if readings.column(name).is_none() && !["yaw", "isbot", "bot"].contains(&&name[..]) {
                readings.columns.push(Column::sensed(name));
                extras.push(name);
            }
        }
        let (pickups, nodes) = (PointSet::new(&self.pickups[..]), PointSet::new(nodes));
        for traces in sessions {
            let mut present = BTreeMap::<i64, Vec<(usize, Point)>>::new();
            for (player, trace) in traces.players.iter().enumerate() {
                for (&time, &place) in
                    trace.segments.iter().flat_map(|s| s.times.iter().zip(&s.positions))
                {
                    present.entry(self.tick(time)).or_default().push((player, place));
                }
            }
            let extras = extras.iter().map(|name| traces.extra(name)).collect();
            let view = View {
                arena: self,
                pickups: &pickups,
                nodes: &nodes,
                present,
                yaw: traces.extra("yaw"),
                extras,
            };
            for (player, trace) in
                traces.players.iter().enumerate().filter(|p| is_teacher(&p.1.player))
            {
                readings
                    .sequences
                    .extend(trace.segments.iter().map(|life| view.rows(player, life)));
            }
        }
        Ok(readings)
    }

    fn tick(&self, time: f64) -> i64 {
        (time * self.rate).round() as i64
    }
}

/// One session, ready to be looked at.
struct View<'a> {
    arena: &'a Arena,
    pickups: &'a PointSet,
    nodes: &'a PointSet,
    /// Who is where at each tick.
    present: BTreeMap<i64, Vec<(usize, Point)>>,
    yaw: Option<usize>,
    extras: Vec<Option<usize>>,
}

impl View<'_> {
    /// Where the player faces at each sample: the yaw, or else the way that it last moved.
    fn headings(&self, life: &Segment) -> Vec<f64> {
        let face = |heading: &mut f64, at: usize| {
            let (way, stride) = polar(life.positions[at.saturating_sub(1)], life.positions[at]);
            let moved = (stride >= self.arena.still).then_some(way);
            let yaw = self.yaw.map(|yaw| life.extras[yaw][at]).filter(|yaw| yaw.is_finite());
            *heading = yaw.or(moved).unwrap_or(*heading);
            Some(*heading)
        };
        (0..life.positions.len()).scan(0.0, face).collect()
    }

    /// A row for each sample but the last: what was so until then, and the step that followed.
    fn rows(&self, player: usize, life: &Segment) -> Vec<Cell> {
        let (mut rows, headings, rate) = (Vec::new(), self.headings(life), self.arena.rate);
        for (at, step) in life.positions.windows(2).enumerate() {
            let (before, here, heading) =
                (life.positions[at.saturating_sub(1)], step[0], headings[at]);
            let (way, stride) = polar(here, step[1]);
            let sector = ((way - heading).rem_euclid(360.0) / 45.0).round() as usize % 8;
            rows.push(Cell::of_word(if stride < self.arena.still { 8 } else { sector }));
            let (turn, climb) =
                (wrap(headings[at + 1] - heading) * rate, (step[1][2] - here[2]) * rate);
            let speed = polar(before, here).1 * rate;
            rows.extend(
                [turn, climb, speed, here[0], here[1], here[2], wrap(heading)].map(Cell::of),
            );

            let others = self.present[&self.arena.tick(life.times[at])].iter().take(MOST_OTHERS);
            let others = others.filter(|other| other.0 != player).map(|other| other.1);
            let other = others.min_by(|&a, &b| distance(here, a).total_cmp(&distance(here, b)));
            let ahead = onlooker_gas::between(before, here, 1.0 + LOOK_AHEAD * rate);
            let ([node, next], [ahead, _]) =
                (self.nodes.two_nearest(here), self.nodes.two_nearest(ahead));
            for thing in [other, self.pickups.two_nearest(here)[0], node, next, ahead] {
                rows.extend(thing.map_or([Cell::ABSENT; 3], |place| {
                    [
                        wrap(polar(here, place).0 - heading),
                        distance(here, place),
                        place[2] - here[2],
                    ]
                    .map(Cell::of)
                }));
            }
            let extra =
                |column: &Option<usize>| column.map_or(f64::NAN, |column| life.extras[column][at]);
            rows.extend(self.extras.iter().map(extra).map(Cell::of));
        }
        rows
    }
}
