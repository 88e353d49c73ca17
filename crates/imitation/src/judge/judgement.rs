//! The believability test: a teacher's play beside a model's, by measures, a classifier and people.

mod blind;
mod classifier;
mod film;
mod forest;
mod habits;
mod logistic;
mod present;
mod protocol;
mod trajectory;

pub use blind::{BlindTest, Key, Verdicts};
use habits::Habits;
use onlooker_report::Estimate;
pub use protocol::{Hearing, NewGames};
use serde::Serialize;
pub use trajectory::{Rallies, Trajectory};

/// One player's habits, and how far they are from the teacher's.
#[derive(Debug, Clone, Serialize)]
pub struct Standing {
    pub name: String,
    /// How well a classifier tells its held-out clips from the teacher's: 0.5 is not at all, and 1
    /// always. For the teacher it is the control, half of its play against the other half. Absent
    /// where there are too few clips. It is the higher of the next two.
    pub auc: Option<f64>,
    /// Of logistic regression, and of extremely randomised trees.
    pub auc_logistic: Option<f64>,
    pub auc_trees: Option<f64>,
    /// Its 95% interval, over folds of whole stretches of play.
    pub auc_interval: Option<[f64; 2]>,
    /// Its share of balls returned, over the teacher's.
    pub return_ratio: Option<f64>,
    /// Distances from the teacher's distributions, from 0 to 1.
    pub hold_distance: f64,
    pub action_distance: f64,
    pub position_distance: f64,
    #[serde(flatten)]
    habits: Habits,
}

/// The teacher, then each of its rivals.
#[derive(Debug, Clone, Serialize)]
pub struct Judgement {
    pub players: Vec<Standing>,
}

impl Judgement {
    /// Compares sessions. The seed deals the clips out for training and testing the classifier.
    pub fn of(teacher: &[Trajectory], rivals: &[(&str, &[Trajectory])], seed: u64) -> Self {
        let model = Habits::of(teacher);
        let standing = |name: &str, sessions: &[Trajectory], aucs: Option<[Estimate; 2]>| {
            let auc = aucs.map(|[a, b]| if a.value >= b.value { a } else { b });
            let habits = Habits::of(sessions);
            let [hold_distance, action_distance, position_distance] = habits.distances(&model);
            let shares = habits.return_share.zip(model.return_share.filter(|&share| share > 0.0));
            let return_ratio = shares.map(|(own, teachers)| own / teachers);
            Standing {
                name: name.into(),
                auc: auc.map(|it| it.value),
                auc_logistic: aucs.map(|it| it[0].value),
                auc_trees: aucs.map(|it| it[1].value),
                auc_interval: auc.and_then(|it| it.interval),
                return_ratio,
                hold_distance,
                action_distance,
                position_distance,
                habits,
            }
        };
        let mut players = vec![standing("teacher", teacher, classifier::control(teacher, seed))];
        for &(name, sessions) in rivals {
            // A rival plays every frame, and must not be told from a teacher by frames skipped.
            let thin = |it: &Trajectory| it.at_rate(teacher.first().unwrap_or(it).frame_rate);
            let sessions = &Vec::from_iter(sessions.iter().map(thin));
            players.push(standing(name, sessions, classifier::auc(teacher, sessions, seed)));
        }
        Self { players }
    }
}
