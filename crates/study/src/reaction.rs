//! Reaction time: the median wait from a cue to the first push of a player who was at rest.
//!
//! A cue is something turning toward a player who moves along one line, as a ball does.

use onlooker_play::episodes::Moment;
use onlooker_report::permutations;

/// An earlier push was on its way before the cue, and a later one does not answer it.
const QUICKEST_SECONDS: f64 = 0.08;
const SLOWEST_SECONDS: f64 = 0.75;
/// A thing must go one way for this long before a turn, and the other way after it.
const STEADY_SECONDS: f64 = 0.1;
/// A heading is taken over this long, since positions are whole pixels and jitter by one.
const HEADING_SECONDS: f64 = 0.033;
/// Pixels a second. What is faster has jumped, or is another thing of the same kind.
const FASTEST: f64 = 720.0;
/// A player moves along one line if its travel that way is this many times that across.
const ALONG_ONE_LINE: i32 = 4;
const FEWEST_ANSWERS: usize = 5;
/// Reactions bunch within about this long, and pushes that ignore the cue do not.
const BUNCH_SECONDS: f64 = 0.15;
const LEVEL: f64 = 0.01;
/// About so many waits from moments of rest are compared with.
const RESTS: usize = 500;

/// Times are in frames.
#[derive(Clone, Copy)]
pub struct Reaction {
    pub median: f64,
    pub answers: usize,
    /// The same measure from every frame of rest, cue or no cue.
    pub by_chance: f64,
    pub beats_chance: bool,
}

fn median(mut values: Vec<usize>) -> f64 {
    values.sort_unstable();
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) as f64 / 2.0
}

/// Whether more of the waits fall close together than as many waits from rest would.
fn bunches(waits: &[usize], rests: &[usize], frames: f64) -> bool {
    let densest = |[own, _]: [&[f64]; 2]| {
        let mut own = own.to_vec();
        own.sort_by(f64::total_cmp);
        let within = |at: usize| own[at..].partition_point(|wait| *wait <= own[at] + frames);
        (0..own.len()).map(within).max().unwrap_or(0) as f64
    };
    let waits = Vec::from_iter(waits.iter().map(|wait| *wait as f64));
    let rests =
        Vec::from_iter(rests.iter().step_by((rests.len() / RESTS) | 1).map(|wait| *wait as f64));
    let (found, by_chance) = (densest([&waits, &rests]), permutations([&waits, &rests], densest));
    (by_chance.iter().filter(|count| **count >= found).count() as f64)
        < LEVEL * by_chance.len() as f64
}

/// Of the kind that gives the most answers.
pub fn measure(play: &[Moment], player: usize, kinds: usize, frame_rate: f64) -> Option<Reaction> {
    let [quickest, slowest, steady, heading] =
        [QUICKEST_SECONDS, SLOWEST_SECONDS, STEADY_SECONDS, HEADING_SECONDS]
            .map(|seconds| ((seconds * frame_rate).round() as usize).clamp(1, 600));
    let place =
        |kind: usize, frame: usize, axis: usize| Some(play.get(frame)?.of(kind)?.position[axis]);
    let step = |kind, frame: usize, axis| {
        Some((place(kind, frame, axis)? - place(kind, frame - 1, axis)?).abs())
            .filter(|&step| f64::from(step) <= FASTEST / frame_rate)
    };
    let travel = |axis| (1..play.len()).filter_map(|frame| step(player, frame, axis)).sum::<i32>();
    let across = (0..2).find(|&axis| ALONG_ONE_LINE * travel(axis) < travel(1 - axis))?;
    let line = median(Vec::from_iter(
        (0..play.len()).filter_map(|frame| Some(place(player, frame, across)?.max(0) as usize)),
    )) as i32;

    // An input is stored with the frame that it led to, so it was chosen on seeing the one before.
    let wait = |cue: usize| {
        let pushed = play[cue..].iter().take(slowest + 2).position(|it| it.steer != [0; 2])?;
        pushed.checked_sub(1).filter(|&wait| wait >= quickest)
    };
    let answers = |kind: usize| {
        let nearing = |from: usize, to: usize| {
            let gap = |frame| Some((place(kind, frame, across)? - line).abs());
            Some(gap(from)? - gap(to)?)
        };
        let turns = |&frame: &usize| {
            let side = |frame| place(kind, frame, across).map(|at| at < line);
            nearing(frame - heading, frame) > Some(0)
                && nearing(frame - heading - steady, frame - heading).is_some_and(|by| by < 0)
                && nearing(frame, frame + steady) > Some(0)
                && side(frame - heading - steady) == side(frame + steady)
                && (frame - steady..=frame + steady).all(|at| step(kind, at, across).is_some())
        };
        let mut cues = Vec::from_iter((heading + steady..play.len()).filter(turns));
        cues.dedup_by(|later, earlier| *later - *earlier <= 2 * steady);
        Vec::from_iter(cues.into_iter().filter_map(wait))
    };
    let waits = (0..kinds).filter(|&kind| kind != player).map(answers).max_by_key(Vec::len)?;
    let rests = Vec::from_iter((0..play.len()).filter_map(wait));
    (waits.len() >= FEWEST_ANSWERS).then(|| Reaction {
        answers: waits.len(),
        beats_chance: bunches(&waits, &rests, BUNCH_SECONDS * frame_rate),
        median: median(waits),
        by_chance: median(rests),
    })
}
