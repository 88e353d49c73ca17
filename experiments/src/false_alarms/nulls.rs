//! Simulated studies whose sides do not differ, unless a difference is planted.

use onlooker_imitation::judge::{Judgement, Trajectory, Votes};
use onlooker_play::episodes::Episode;
use onlooker_report::Estimate;
use onlooker_scene::Buttons;
use onlooker_study::{Comparison, Device, Difference, Factor, Life, Measure, Session};
use rand::Rng;
use rand_chacha::ChaCha8Rng as Random;
use statrs::distribution::{ContinuousCDF, Normal};

pub struct Null {
    pub name: &'static str,
    pub planted: &'static str,
    pub tests: &'static [&'static str],
    /// How many times slower than most it is.
    pub cost: u32,
    /// Whether each test raises an alarm.
    pub simulate: fn(&mut Random, bool) -> Vec<bool>,
}

const COMPARISON: &[&str] = &["p", "interval", "Hedges' g"];

const fn study(
    name: &'static str,
    planted: &'static str,
    simulate: fn(&mut Random, bool) -> Vec<bool>,
) -> Null {
    Null { name, planted, tests: COMPARISON, cost: 1, simulate }
}

pub const NULLS: &[Null] = &[
    study("6 games each, whose lives correlate 0.3", "2 SD", |random, is_planted| {
        two_people(random, [1, 6], 0.0, 2.0 * f64::from(is_planted))
    }),
    study("2 sessions of 3 games each", "6 SD", |random, is_planted| {
        two_people(random, [2, 3], 0.2, 6.0 * f64::from(is_planted))
    }),
    study("groups of 8", "2 SD", |random, is_planted| {
        groups(random, [8, 8], &[Measure::Life], |side, z| {
            z + 2.0 * f64::from(is_planted && side == 0)
        })
    }),
    study("skewed groups of 2 and 20", "20 medians", |random, is_planted| {
        groups(random, [2, 20], &[Measure::Life], |side, z| {
            (0.8 * z).exp() + 20.0 * f64::from(is_planted && side == 0)
        })
    }),
    study("groups of 5 and 20, SDs 3 and 1", "6", |random, is_planted| {
        groups(random, [5, 20], &[Measure::Life], |side, z| {
            [3.0 * z + 6.0 * f64::from(is_planted), z][side]
        })
    }),
    study("groups of 5 and 20, SDs 1 and 3", "4", |random, is_planted| {
        groups(random, [5, 20], &[Measure::Life], |side, z| {
            [z + 4.0 * f64::from(is_planted), 3.0 * z][side]
        })
    }),
    study("any of 5 measures, groups of 12", "1 SD", |random, is_planted| {
        groups(random, [12, 12], &Measure::ALL, |side, z| z + f64::from(is_planted && side == 0))
    }),
    study("2 conditions in 12 people", "1.5 SD", conditions),
    Null {
        name: "20 judges who agree on 58% of 16 clips",
        planted: "70% right",
        tests: &["p", "interval"],
        cost: 1,
        simulate: |random, is_planted| blind(random, 20, 0.2 * f64::from(is_planted)),
    },
    Null {
        name: "1 judge of 16 clips",
        planted: "90% right",
        tests: &["p", "interval"],
        cost: 1,
        simulate: |random, is_planted| blind(random, 1, 0.45 * f64::from(is_planted)),
    },
    Null {
        name: "3 sessions a side",
        planted: "thrice the presses",
        tests: &["AUC's interval"],
        cost: 10,
        simulate: judge,
    },
    Null {
        name: "15 stretches, with errors in bursts",
        planted: "80% for 90%",
        tests: &["accuracy's interval"],
        cost: 1,
        simulate: accuracy,
    },
];

fn normal(random: &mut Random) -> f64 {
    Normal::standard().inverse_cdf(random.random_range(1e-12..1.0))
}

/// A session with these lives in each finished game, and the other measures as `value` draws them.
fn session(participant: String, games: &[Vec<f64>], mut value: impl FnMut() -> f64) -> Session {
    let mut session = Session {
        participant,
        device: Some(Device::Keys),
        frame_rate: Some(60.0),
        ..Session::default()
    };
    for (start, lives) in (0..).zip(games) {
        let (end, score) = (start + 1, Some((1e3 * value()) as i64));
        session.episodes.push(Episode { start, end, score, finished: true, ..Episode::default() });
        session.lives.extend(lives.iter().map(|seconds| Life {
            start,
            end,
            seconds: Some(*seconds),
        }));
    }
    [session.presses_a_minute, session.press_seconds, session.reaction_frames] =
        [(); 3].map(|()| Some(value()));
    session
}

fn alarms(sessions: &[Session], by: Factor, sides: [&str; 2], measures: &[Measure]) -> Vec<bool> {
    let comparison = Comparison::of(sessions, by, sides, measures).expect("both sides have played");
    let tests: [fn(&Difference) -> bool; 3] = [
        |own| own.p.is_some_and(|p| p < 0.05),
        |own| own.difference.excludes(0.0),
        |own| own.hedges_g.is_some_and(|g| g.excludes(0.0)),
    ];
    tests.map(|test| comparison.differences.iter().any(test)).into()
}

/// Of the variance of a life, the session has the share given, and the game 0.3.
fn two_people(
    random: &mut Random,
    [sessions, games]: [usize; 2],
    share: f64,
    shift: f64,
) -> Vec<bool> {
    let mut all = Vec::new();
    for (name, shift) in [("a", shift), ("b", 0.0)].repeat(sessions) {
        let day = shift + share.sqrt() * normal(random);
        let game = |_| {
            let form = day + 0.3f64.sqrt() * normal(random);
            (0..5).map(|_| form + (0.7 - share).sqrt() * normal(random)).collect()
        };
        all.push(session(name.into(), &Vec::from_iter((0..games).map(game)), || 0.0));
    }
    alarms(&all, Factor::Participant, ["a", "b"], &[Measure::Life])
}

/// `value` makes a side's measure of a standard normal number.
fn groups(
    random: &mut Random,
    sizes: [usize; 2],
    measures: &[Measure],
    value: impl Fn(usize, f64) -> f64,
) -> Vec<bool> {
    let mut all = Vec::new();
    for (side, number) in (0..2).flat_map(|side| (0..sizes[side]).map(move |number| (side, number)))
    {
        let mut draw = || value(side, normal(random));
        let own = session(format!("{side}-{number}"), &[vec![draw()]], draw);
        all.push(Session { condition: side.to_string(), ..own });
    }
    alarms(&all, Factor::Condition, ["0", "1"], measures)
}

/// People differ twice as much as one person's sessions do.
fn conditions(random: &mut Random, is_planted: bool) -> Vec<bool> {
    let mut all = Vec::new();
    for person in 0..12 {
        let skill = 2.0 * normal(random);
        for (condition, shift) in [("a", 1.5 * f64::from(is_planted)), ("b", 0.0)] {
            let own = session(person.to_string(), &[vec![skill + shift + normal(random)]], || 0.0);
            all.push(Session { condition: condition.into(), ..own });
        }
    }
    alarms(&all, Factor::Condition, ["a", "b"], &[Measure::Life])
}

/// Each clip has its own chance of a vote for the teacher. Their spread of 0.2 makes judges agree.
fn blind(random: &mut Random, judges: u32, skill: f64) -> Vec<bool> {
    let votes = Votes::of(
        "",
        [skill, -skill].map(|lean| {
            let clip = |_| {
                let chance = (0.5 + lean + 0.2 * normal(random)).clamp(0.0, 1.0);
                [(0..judges).map(|_| u32::from(random.random_bool(chance))).sum(), judges]
            };
            (0..8).map(clip).collect()
        }),
    );
    vec![
        votes.p_value < 0.05,
        Estimate { value: 0.5, interval: votes.accuracy_interval }.excludes(0.5),
    ]
}

/// Sessions of a minute, whose pace of pressing differs by a third from one to the next.
fn judge(random: &mut Random, is_planted: bool) -> Vec<bool> {
    let [teacher, rival] = [0.05, if is_planted { 0.15 } else { 0.05 }].map(|usual: f64| {
        Vec::from_iter((0..3).map(|_| {
            let (pace, mut held) = ((usual * (0.3 * normal(random)).exp()).min(1.0), Buttons::NONE);
            let inputs = (0..3600).map(|_| {
                if random.random_bool(pace) {
                    held = [Buttons::NONE, Buttons::UP, Buttons::DOWN][random.random_range(0..3)];
                }
                held
            });
            Trajectory::of_inputs(inputs, 60.0)
        }))
    });
    let standing = &Judgement::of(&teacher, &[("", &rival)], 0).players[1];
    vec![Estimate { value: 0.5, interval: standing.auc_interval }.excludes(0.5)]
}

/// Errors come in bursts of 10 frames on average, as in the tests of Table I.
fn accuracy(random: &mut Random, is_planted: bool) -> Vec<bool> {
    let errors = if is_planted { 0.2 } else { 0.1 };
    let mut is_right = !random.random_bool(errors);
    let mut step = || {
        is_right ^= random.random_bool(if is_right { 0.1 * errors / (1.0 - errors) } else { 0.1 });
        f64::from(is_right)
    };
    let stretches = Vec::from_iter((0..15).map(|_| [(0..300).map(|_| step()).sum(), 300.0]));
    vec![Estimate::of_clusters(&stretches).is_some_and(|share| share.excludes(0.9))]
}
