//! Scores any model's predictions beside trivial guesses.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::situation::Situations;
use crate::{Case, Step, Tracks};

/// What a model holds for one kind of object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Learned {
    pub name: String,
    /// How many pairs or rules.
    pub size: usize,
}

/// A learned account of what each kind of object does.
pub trait Model: Sync {
    /// The kinds that it predicts.
    fn entities(&self) -> Vec<Learned>;

    /// A step for each case. `cases` has a list for each entity, in order of frame, and `play` is
    /// the causal form of `tracks`. A prediction may use only the frames before the case's own,
    /// and that frame's action.
    fn predict(&self, tracks: &Tracks, play: &Situations, cases: &[Vec<Case>]) -> Vec<Vec<Step>>;
}

/// A model's predictions for one kind of object in one recording.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Forecast {
    pub steps: Vec<(Case, Step)>,
    pub tally: Tally,
    pub stretches: Stretches,
}

impl Forecast {
    /// Runs a model over a recording under the held-out protocol. There is one forecast for each
    /// of [`Model::entities`], empty where the recording has no such kind.
    pub fn of(model: &dyn Model, tracks: &Tracks) -> Vec<Self> {
        let play = Situations::causal(tracks);
        let cases = |learned: &Learned| {
            play.kind_named(&learned.name).map(|kind| Case::all(&play, kind)).unwrap_or_default()
        };
        let cases = Vec::from_iter(model.entities().iter().map(cases));
        let predicted = model.predict(tracks, &play, &cases);
        let forecast = |(cases, predicted): (Vec<Case>, Vec<Step>)| {
            let steps: Vec<_> = cases.into_iter().zip(predicted).collect();
            let (mut tally, mut stretches) = (Tally::default(), Stretches::default());
            for (case, step) in &steps {
                tally.count(&play, case, *step);
                stretches.count(0, case, *step == case.outcome(&play));
            }
            Self { steps, tally, stretches }
        };
        cases.into_iter().zip(predicted).map(forecast).collect()
    }
}

/// The right predictions and all predictions in each stretch of play. Neighbouring frames are
/// alike, so an accuracy's interval counts stretches.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Stretches(BTreeMap<[usize; 2], [f64; 2]>);

impl Stretches {
    pub const FRAMES: usize = 300;

    pub fn count(&mut self, recording: usize, case: &Case, is_right: bool) {
        let [right, all] = self.0.entry([recording, case.frame / Self::FRAMES]).or_default();
        (*right, *all) = (*right + f64::from(is_right), *all + 1.0);
    }

    pub fn counts(&self) -> Vec<[f64; 2]> {
        self.0.values().copied().collect()
    }
}

/// A guess that takes no learning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    StaysStill,
    LastMove,
    MoveBeforeLast,
}

impl Baseline {
    pub const ALL: [Self; 3] = [Self::StaysStill, Self::LastMove, Self::MoveBeforeLast];

    pub fn name(self) -> &'static str {
        match self {
            Self::StaysStill => "stays still",
            Self::LastMove => "same move as last frame",
            Self::MoveBeforeLast => "same move as two frames ago",
        }
    }

    pub fn guess(self, play: &Situations, case: &Case) -> Step {
        let frames_ago = match self {
            Self::StaysStill => return case.no_change(),
            Self::LastMove => 1,
            Self::MoveBeforeLast => 2,
        };
        let earlier = (case.id.is_some() && case.frame > frames_ago)
            .then(|| Case { frame: case.frame - frames_ago, ..*case }.outcome(play));
        earlier.filter(|step| matches!(step, Step::Move(_))).unwrap_or(case.no_change())
    }
}

/// Counts of right predictions. Tallies of folds or recordings add up, and shares come last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    samples: usize,
    right: usize,
    /// For each baseline, the steps that it gets wrong.
    events: [usize; 3],
    /// Those of them that the model gets right.
    events_right: [usize; 3],
}

impl Tally {
    /// Counts one prediction.
    pub fn count(&mut self, play: &Situations, case: &Case, predicted: Step) {
        let outcome = case.outcome(play);
        let right = usize::from(predicted == outcome);
        self.samples += 1;
        self.right += right;
        for baseline in Baseline::ALL {
            if baseline.guess(play, case) != outcome {
                self.events[baseline as usize] += 1;
                self.events_right[baseline as usize] += right;
            }
        }
    }

    pub fn samples(&self) -> usize {
        self.samples
    }

    /// The share of right predictions, if there were any to make.
    pub fn accuracy(&self) -> Option<f64> {
        share(self.right, self.samples)
    }

    /// The baseline that is right most often.
    pub fn best_baseline(&self) -> Baseline {
        let best = Baseline::ALL.into_iter().min_by_key(|baseline| self.events[*baseline as usize]);
        best.unwrap_or(Baseline::StaysStill)
    }

    /// The accuracy of the best baseline.
    pub fn baseline(&self) -> Option<f64> {
        share(self.samples - self.events(), self.samples)
    }

    /// How many steps the best baseline gets wrong.
    pub fn events(&self) -> usize {
        self.events[self.best_baseline() as usize]
    }

    /// The model's accuracy on those steps, if there are any.
    pub fn event_accuracy(&self) -> Option<f64> {
        share(self.events_right[self.best_baseline() as usize], self.events())
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.samples += other.samples;
        self.right += other.right;
        for baseline in 0..Baseline::ALL.len() {
            self.events[baseline] += other.events[baseline];
            self.events_right[baseline] += other.events_right[baseline];
        }
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
