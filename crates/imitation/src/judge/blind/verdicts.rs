//! Scores judges' answers. All judges see the same clips, so the clip is the unit of the test.

use std::path::PathBuf;

use anyhow::Result;
use onlooker_report::{
    Estimate, Spread, Table, format_number, format_p, permutations, shared_name,
};
use serde::Serialize;
use statrs::distribution::{Beta, Binomial, ContinuousCDF, DiscreteCDF};

use super::key::{Answers, Key, Who};

/// How some answers fell.
#[derive(Debug, Clone, Serialize)]
pub struct Votes {
    judge: String,
    answered: usize,
    /// The share of the answers that were right. Guessing gives 0.5.
    accuracy: Option<f64>,
    /// Its 95% interval.
    pub accuracy_interval: Option<[f64; 2]>,
    /// One-sided: the chance that guessing does at least as well.
    pub p_value: f64,
    /// The shares of each player's clips that were taken for the teacher's.
    model_believed: Option<f64>,
    teacher_believed: Option<f64>,
}

impl Votes {
    /// From each of the teacher's clips and each of the model's: the votes for the teacher, and all.
    pub fn of(judge: &str, sides: [Vec<[u32; 2]>; 2]) -> Self {
        let sides =
            sides.map(|clips| Vec::from_iter(clips.into_iter().filter(|[_, all]| *all > 0)));
        let total = |side: usize, at: usize| sides[side].iter().map(|clip| clip[at]).sum::<u32>();
        let (answered, clips) = (total(0, 1) + total(1, 1), sides[0].len() + sides[1].len());
        let right = total(0, 0) + total(1, 1) - total(1, 0);
        let share = |part: u32, whole: u32| (whole > 0).then(|| f64::from(part) / f64::from(whole));
        let accuracy = share(right, answered);
        let (estimate, p_value) = if answered as usize == clips {
            let guessing = Binomial::new(0.5, answered.into()).expect("a half is a probability");
            // Clopper and Pearson's exact interval.
            let low = |count: u32| {
                let beta = Beta::new(count.into(), (answered - count + 1).into());
                beta.map_or(0.0, |beta| beta.inverse_cdf(0.025))
            };
            let interval = Some([low(right), 1.0 - low(answered - right)]);
            (
                accuracy.map(|value| Estimate { value, interval }),
                guessing.cdf((answered - right).into()),
            )
        } else {
            let believed = sides.each_ref().map(|clips| {
                Vec::from_iter(clips.iter().filter_map(|[own, all]| share(*own, *all)))
            });
            let spreads = believed.each_ref().map(|side| Spread::of(side.iter().copied()));
            let variance: f64 = (0..2)
                .map(|side| spreads[side].deviation.powi(2) / believed[side].len() as f64)
                .sum();
            // Judges who all agree are as one.
            let trials = if variance > 0.0 { answered.into() } else { clips as f64 };
            let balanced = (1.0 + spreads[0].mean - spreads[1].mean) / 2.0;
            let estimate = Estimate::share(balanced, variance / 4.0, clips as f64 - 2.0, trials);
            // With its clips fixed, the teacher's side has the larger share just when its sum is larger.
            let sum = |sides: [&[f64]; 2]| sides[0].iter().sum::<f64>();
            let sides = [&believed[0][..], &believed[1]];
            let sums = permutations(sides, sum);
            let as_large = sums.iter().filter(|other| **other >= sum(sides) - 1e-9).count();
            (
                balanced.is_finite().then_some(estimate),
                (as_large + 1) as f64 / (sums.len() + 1) as f64,
            )
        };
        Self {
            judge: judge.to_owned(),
            answered: answered as usize,
            accuracy: estimate.map(|estimate| estimate.value).or(accuracy),
            accuracy_interval: estimate.and_then(|estimate| estimate.interval),
            p_value,
            model_believed: share(total(1, 0), total(1, 1)),
            teacher_believed: share(total(0, 0), total(0, 1)),
        }
    }
}

/// Each judge's result, and that of all together.
#[derive(Debug, Clone, Serialize)]
pub struct Verdicts {
    judges: Vec<Votes>,
    overall: Votes,
    /// The files that were left out, since their judge is counted by another.
    pub repeats: Vec<String>,
}

impl Key {
    /// Scores files that the page saved. A judge, known by id or by name, counts by their fullest.
    pub fn score(&self, files: &[PathBuf]) -> Result<Verdicts> {
        let read = |path: &PathBuf| anyhow::Ok((shared_name(path, files), self.answers(path)?));
        let mut all = files.iter().map(read).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|(_, own)| own.answers.iter().filter(|answer| answer.is_none()).count());
        let (mut counted, mut repeats) = (Vec::<(String, Answers)>::new(), Vec::new());
        for (file, own) in all {
            let name = |own: &Answers| {
                Vec::from_iter(own.judge.split_whitespace()).join(" ").to_lowercase()
            };
            let is_same = |(other_file, other): &(String, Answers)| {
                *other_file == file
                    || (!own.id.is_empty() && own.id == other.id)
                    || (!name(&own).is_empty() && name(&own) == name(other))
            };
            if counted.iter().any(is_same) { repeats.push(file) } else { counted.push((file, own)) }
        }
        let votes = |judge: &str, judges: &[(String, Answers)]| {
            Votes::of(
                judge,
                [Who::Teacher, Who::Model].map(|player| {
                    let clips = (0..self.clips.len()).filter(|at| self.clips[*at].player == player);
                    let count = |at: usize| {
                        let named =
                            Vec::from_iter(judges.iter().filter_map(|(_, own)| own.answers[at]));
                        [
                            named.iter().filter(|who| **who == Who::Teacher).count() as u32,
                            named.len() as u32,
                        ]
                    };
                    clips.map(count).collect()
                }),
            )
        };
        let judges = counted.chunks(1).map(|one| {
            let (file, own) = &one[0];
            votes(
                [&own.judge, &own.id]
                    .into_iter()
                    .find(|name| !name.trim().is_empty())
                    .unwrap_or(file),
                one,
            )
        });
        Ok(Verdicts { judges: judges.collect(), overall: votes("all", &counted), repeats })
    }
}

impl Verdicts {
    pub const CAPTION: &str = "The share of right answers in the blind test, where guessing gives 0.5, \
        and the shares of each side's clips that were taken for the teacher's. The clip is the unit: \
        one judge has the binomial test, and all together a permutation test of the clips' votes.";

    pub fn table(&self) -> Table {
        let header =
            ["judge", "answers", "right", "95% low", "95% high", "p (one-sided)"].map(String::from);
        let believed = ["model", "teacher"].map(|side| Table::grouped(side, "taken for teacher"));
        let mut table = Table::new(header.into_iter().chain(believed));
        for own in self.judges.iter().chain([&self.overall]) {
            let [low, high] = [0, 1].map(|end| own.accuracy_interval.map(|ends| ends[end]));
            let [right, low, high, model, teacher] =
                [own.accuracy, low, high, own.model_believed, own.teacher_believed]
                    .map(|number| format_number(number.unwrap_or(f64::NAN)));
            table.push([
                own.judge.clone(),
                own.answered.to_string(),
                right,
                low,
                high,
                format_p(own.p_value),
                model,
                teacher,
            ]);
        }
        table
    }
}
