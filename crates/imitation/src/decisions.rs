//! What a model's decisions do over some play, and names for them from that.

use anyhow::Result;
use onlooker_bayes::{Data, Filter, Model};

use crate::Schema;

/// How many steps are followed, and how many are kept to draw over time.
const FOLLOWED: usize = 100_000;
const DRAWN: usize = 600;
/// The values of a motor that does nothing.
const IDLE: [&str; 4] = ["none", "no", "0", "still"];
/// A decision is named for what it does on at least this share of its steps.
const NOTABLE: f64 = 0.15;

/// What a model makes of some play.
pub struct Account {
    /// The expected steps in each decision.
    pub time: Vec<f64>,
    /// `[column][decision][value]` for the sensors and then the motors, in expected steps.
    pub values: Vec<Vec<Vec<f64>>>,
    /// `[decision][next]`, from the likeliest decision of each step.
    pub follows: Vec<Vec<f64>>,
    /// `[decision][sensor]`, in expected steps.
    pub attends: Vec<Vec<f64>>,
    /// The belief and the focus at each step of the middle of the longest sequence.
    pub course: Vec<[Vec<f64>; 2]>,
}

impl Account {
    pub fn of(model: &Model, data: &Data) -> Result<Self> {
        let (shape, decisions, data) = (model.shape(), model.decisions(), data.first(FOLLOWED));
        let zeros = |columns| vec![vec![0.0; columns]; decisions];
        let columns =
            shape.sensors().iter().copied().chain(shape.motors().iter().map(|it| it.values));
        let mut account = Self {
            time: vec![0.0; decisions],
            values: columns.map(zeros).collect(),
            follows: zeros(decisions),
            attends: zeros(shape.sensors().len()),
            course: Vec::new(),
        };
        let longest = data.sequences().enumerate().max_by_key(|it| it.1.len()).map(|it| it.0);
        for (number, steps) in data.sequences().enumerate() {
            let (mut filter, mut last) = (Filter::new(model), None::<usize>);
            let start = steps.len().saturating_sub(DRAWN) / 2;
            for (at, step) in steps.enumerate() {
                filter.observe(step)?;
                let belief = filter.belief();
                for (decision, &weight) in belief.iter().enumerate() {
                    account.time[decision] += weight;
                    for (values, &value) in account.values.iter_mut().zip(step) {
                        values[decision][usize::from(value)] += weight;
                    }
                    let attends = account.attends[decision].iter_mut().zip(filter.focus());
                    attends.for_each(|(sum, focus)| *sum += weight * focus);
                }
                let likeliest = (0..decisions).max_by(|&a, &b| belief[a].total_cmp(&belief[b]));
                if let Some((from, to)) = std::mem::replace(&mut last, likeliest).zip(likeliest) {
                    account.follows[from][to] += 1.0;
                }
                if Some(number) == longest && (start..start + DRAWN).contains(&at) {
                    account.course.push([belief.to_vec(), filter.focus().to_vec()]);
                }
            }
        }
        Ok(account)
    }

    /// The decisions that are the likeliest at some step.
    pub fn occurring(&self) -> Vec<usize> {
        (0..self.time.len()).filter(|at| self.follows[*at].iter().sum::<f64>() > 0.0).collect()
    }

    /// Each is named for its actions, and where those are alike for when it is taken.
    pub fn names(&self, schema: &Schema) -> Vec<String> {
        if self.time.len() == 1 {
            return vec!["play".into()];
        }
        let deeds =
            Vec::from_iter((0..self.time.len()).map(|decision| self.deed(decision, schema)));
        let mut names = Vec::<String>::new();
        for (decision, deed) in deeds.iter().enumerate() {
            let rivals = Vec::from_iter(
                (0..deeds.len()).filter(|it| *it != decision && deeds[*it] == *deed),
            );
            let occasion = self.occasion(decision, &rivals, schema).map(|it| format!(" when {it}"));
            let name: String =
                (deed.clone() + &occasion.unwrap_or_default()).chars().take(120).collect();
            let numbered = (2..).map(|number| format!("{name} ({number})"));
            names.extend([name.clone()].into_iter().chain(numbered).find(|it| !names.contains(it)));
        }
        names
    }

    fn deed(&self, decision: usize, schema: &Schema) -> String {
        let motors = schema.actions.motors().zip(&self.values[schema.sensors().count()..]);
        let deeds = motors.filter_map(|((_, name), steps)| {
            let (labels, total) = (schema.quantities[name].labels(), self.time[decision].max(1e-9));
            let mut usual = Vec::from_iter(steps[decision].iter().map(|it| it / total).zip(labels));
            usual.retain(|(share, label)| *share >= NOTABLE && !IDLE.contains(&&label[..]));
            usual.sort_by(|a, b| b.0.total_cmp(&a.0));
            let often =
                if usual.iter().map(|it| it.0).sum::<f64>() < 0.5 { "sometimes " } else { "" };
            match Vec::from_iter(usual.into_iter().take(2).map(|it| it.1)).join(" or ").as_str() {
                "" => None,
                "yes" => Some(format!("{often}{name}")),
                values => Some(format!("{often}{name} {values}")),
            }
        });
        Some(Vec::from_iter(deeds).join(" and "))
            .filter(|it| !it.is_empty())
            .unwrap_or("wait".into())
    }

    /// The value of a quantity that most sets a decision apart from its rivals.
    fn occasion(&self, decision: usize, rivals: &[usize], schema: &Schema) -> Option<String> {
        let mut best = (NOTABLE, None);
        let theirs: f64 = rivals.iter().map(|it| self.time[*it]).sum();
        for (sensor, steps) in schema.sensors().zip(&self.values).filter(|_| !rivals.is_empty()) {
            let mut stride = steps[decision].len();
            for name in &sensor.reads {
                let labels = schema.quantities[name].labels();
                stride /= labels.len();
                let mut excess = vec![0.0; labels.len()];
                for (value, own) in steps[decision].iter().enumerate() {
                    let others: f64 = rivals.iter().map(|it| steps[*it][value]).sum();
                    excess[value / stride % labels.len()] +=
                        own / self.time[decision] - others / theirs;
                }
                for (excess, label) in excess.into_iter().zip(labels) {
                    if excess > best.0 {
                        best = (excess, Some(format!("{name} {label}")));
                    }
                }
            }
        }
        best.1
    }
}
