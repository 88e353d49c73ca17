//! Each player's standing beside the teacher.

use onlooker_scene::Buttons;
use serde::Serialize;

use super::classifier::{self, Aucs, FEWEST_FOR_BASELINE, FEWEST_SESSIONS};
use super::features::{CLIP_SECONDS, clips};
use super::habits::Habits;
use super::trajectory::Trajectory;

/// The pixels by which something that stands still may seem to move.
const JITTER: f32 = 4.0;

/// One player's habits, and how far they are from the teacher's.
#[derive(Debug, Clone, Serialize)]
pub struct Standing {
    pub name: String,
    /// How well a classifier tells its held-out clips from the teacher's: 0.5 is not at all, and 1
    /// always. For the teacher it is the baseline, half of their sessions against the rest. Absent
    /// where there are too few sessions. It is the higher of the next two.
    pub auc: Option<f64>,
    /// Of logistic regression, and of extremely randomised trees.
    pub auc_logistic: Option<f64>,
    pub auc_trees: Option<f64>,
    /// Its 95% interval, over sessions.
    pub auc_interval: Option<[f64; 2]>,
    /// Its share of balls returned, over the teacher's.
    pub return_ratio: Option<f64>,
    /// Distances from the teacher's distributions, from 0 to 1.
    pub hold_distance: f64,
    pub action_distance: f64,
    pub position_distance: f64,
    #[serde(flatten)]
    pub(super) habits: Habits,
}

/// The teacher, then each of its rivals.
#[derive(Debug, Clone, Serialize)]
pub struct Judgement {
    pub players: Vec<Standing>,
    /// Whether the model has seen none of the teacher's sessions here, as far as its file knows.
    pub held_out: bool,
    /// What is missing or left out, and why.
    pub notes: Vec<String>,
}

impl Judgement {
    /// Compares sessions. The seed deals them out for training and testing the classifier.
    pub fn of(teacher: &[Trajectory], rivals: &[(&str, &[Trajectory])], seed: u64) -> Self {
        // No player may be told from another by skipped frames, or by keys that one emulator lacks.
        let sides = Vec::from_iter([teacher].into_iter().chain(rivals.iter().map(|rival| rival.1)));
        let rate =
            sides.iter().copied().flatten().map(|own| own.frame_rate).fold(f64::INFINITY, f64::min);
        let idle = idle_directions(&sides);
        let thin = |sessions: &[Trajectory]| {
            Vec::from_iter(sessions.iter().map(|own| own.thinned(rate, idle)))
        };
        let teacher = &thin(teacher);
        let (model, taught) = (Habits::of(teacher), clips(teacher));
        let standing = |name: &str, sessions: &[Trajectory], aucs: Option<Aucs>| {
            let auc = aucs.map(|[a, b]| if a.value >= b.value { a } else { b });
            let habits = Habits::of(sessions);
            let [hold_distance, action_distance, position_distance] = habits.distances(&model);
            let shares = habits.return_share.zip(model.return_share.filter(|&share| share > 0.0));
            let return_ratio = shares.map(|(own, teachers)| own / teachers);
            Standing {
                name: name.into(),
                auc: auc.map(|auc| auc.value),
                auc_logistic: aucs.map(|both| both[0].value),
                auc_trees: aucs.map(|both| both[1].value),
                auc_interval: auc.and_then(|auc| auc.interval),
                return_ratio,
                hold_distance,
                action_distance,
                position_distance,
                habits,
            }
        };
        let mut players = vec![standing("teacher", teacher, classifier::baseline(&taught, seed))];
        let mut counts = vec![("the teacher".to_owned(), taught.len())];
        for &(name, sessions) in rivals {
            let sessions = &thin(sessions);
            let own = clips(sessions);
            players.push(standing(name, sessions, classifier::auc([&taught, &own], seed)));
            counts.push((format!("{name} play"), own.len()));
        }
        let few = counts.iter().filter(|(_, count)| *count < FEWEST_SESSIONS);
        let few = Vec::from_iter(few.map(|(name, count)| format!("{name} has {count}")));
        let mut notes = Vec::from_iter((!few.is_empty()).then(|| format!(
            "An AUC needs {FEWEST_SESSIONS} sessions a side, each of {CLIP_SECONDS} seconds or more; {}.",
            few.join(", and ")
        )));
        notes.extend(players[0].auc.is_none().then(|| {
            format!(
                "The teacher's baseline needs {FEWEST_FOR_BASELINE} of their sessions, not {}.",
                taught.len()
            )
        }));
        Self { players, held_out: true, notes }
    }
}

/// The directions along which the player never travels, and which some side never pushes.
fn idle_directions(sides: &[&[Trajectory]]) -> Buttons {
    let mut idle = Buttons::NONE;
    for (axis, both) in
        [Buttons::LEFT | Buttons::RIGHT, Buttons::UP | Buttons::DOWN].into_iter().enumerate()
    {
        let never_pushes = |side: &&[Trajectory]| {
            side.iter().flat_map(|own| &own.moments).all(|moment| moment.buttons.0 & both.0 == 0)
        };
        let stays = |session: &Trajectory| {
            let mut places =
                Vec::from_iter(session.moments.iter().filter_map(|own| Some(own.place?[axis])));
            places.sort_by(f32::total_cmp);
            // The ends may be the tracker's mistakes.
            let middle = &places[places.len() / 20..places.len() - places.len() / 20];
            middle.first().zip(middle.last()).is_some_and(|(low, high)| high - low <= JITTER)
        };
        if sides.iter().any(never_pushes) && sides.iter().copied().flatten().all(stays) {
            idle = idle | both;
        }
    }
    idle
}
