//! Compares reduction methods on one entity, sharing the work that they have in common.

use onlooker_scene::situation::Situations;
use onlooker_scene::{Stretches, Tally};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::layout::{Entity, Layout};
use super::reduce::Training;
use super::table::{Table, random};
use super::{Observations, PairsError, Params, Reduction, names};

/// How one reduction method did.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    pub method: Reduction,
    pub tally: Tally,
    pub stretches: Stretches,
    /// The share of the training pairs that it kept.
    pub retained: f64,
}

impl Params {
    /// Scores each method by random cross-validation, reducing inside each training fold.
    pub fn cross_validate(
        &self,
        plays: &[&Situations],
        entity: &str,
        methods: &[Reduction],
        folds: usize,
    ) -> Result<Vec<Trial>, PairsError> {
        if folds < 2 {
            return Err(PairsError::Folds(folds));
        }
        let entities = self.survey(plays)?;
        let layout = layout_of(&entities, entity)?;
        let seen = Observations::of(layout, plays);
        let mut fold_of = Vec::from_iter((0..seen.steps.len()).map(|at| at % folds));
        fold_of.shuffle(&mut random(self.seed, u64::MAX));
        let split = |fold| {
            let (test, train) = (0..fold_of.len()).partition(|at| fold_of[*at] == fold);
            Split { train, test }
        };
        Ok(self.compare(layout, plays, &seen, &Vec::from_iter((0..folds).map(split)), methods))
    }

    /// Scores each method on a recording that it did not learn from.
    pub fn hold_out(
        &self,
        train: &[&Situations],
        test: &Situations,
        entity: &str,
        methods: &[Reduction],
    ) -> Result<Vec<Trial>, PairsError> {
        let entities = self.survey(train)?;
        let layout = layout_of(&entities, entity)?;
        let seen = Observations::of(layout, &[train, &[test]].concat());
        let first = Observations::of(layout, train).steps.len();
        let split =
            Split { train: (0..first).collect(), test: (first..seen.steps.len()).collect() };
        Ok(self.compare(layout, &[test], &seen, &[split], methods))
    }

    fn compare(
        &self,
        layout: Layout,
        plays: &[&Situations],
        seen: &Observations,
        splits: &[Split],
        methods: &[Reduction],
    ) -> Vec<Trial> {
        let metric = layout.metric(&self.distance);
        let run = |Split { train, test }: &Split| {
            let points = seen.points.select(train.iter().copied());
            let steps = Vec::from_iter(train.iter().map(|at| seen.steps[*at]));
            let training = Training::new(&points, &steps, &metric, self);
            let score = |method: &Reduction| {
                let kept = training.reduce(*method);
                let table = Table::merging(&points, &steps, &kept, &metric);
                let predict =
                    |at: &usize| table.predict(seen.points.row(*at), &seen.cases[*at].1, self.seed);
                (Vec::from_iter(test.iter().map(predict)), kept.len())
            };
            Vec::from_iter(methods.iter().map(score))
        };
        let runs: Vec<_> = splits.par_iter().map(run).collect();
        let offered: usize = splits.iter().map(|split| split.train.len()).sum();
        let trial = |(at, method): (usize, &Reduction)| {
            let (mut tally, mut stretches) = (Tally::default(), Stretches::default());
            for (split, run) in splits.iter().zip(&runs) {
                for (tested, step) in split.test.iter().zip(&run[at].0) {
                    let (play, case) = &seen.cases[*tested];
                    tally.count(play, case, *step);
                    let recording = plays.iter().position(|other| std::ptr::eq(*other, *play));
                    stretches.count(recording.unwrap_or(0), case, *step == case.outcome(play));
                }
            }
            let kept: usize = runs.iter().map(|run| run[at].1).sum();
            Trial {
                method: *method,
                tally,
                stretches,
                retained: kept as f64 / offered.max(1) as f64,
            }
        };
        methods.iter().enumerate().map(trial).collect()
    }
}

/// Which observations to learn from, and which to predict.
struct Split {
    train: Vec<usize>,
    test: Vec<usize>,
}

fn layout_of<'a>(entities: &'a [Entity], name: &str) -> Result<Layout<'a>, PairsError> {
    let unknown =
        || PairsError::UnknownEntity { name: name.into(), known: names(entities).join(", ") };
    let subject = entities.iter().position(|entity| entity.name == name).ok_or_else(unknown)?;
    Ok(Layout { entities, subject })
}
