//! The paper's claims, and the rules that turn numbers into verdicts.

use anyhow::Result;
use onlooker_report::{Estimate, Spread, Table, format_number};
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Verdict {
    #[serde(rename = "holds")]
    Holds,
    #[serde(rename = "holds in part")]
    InPart,
    /// The seeds differ too much to tell.
    #[serde(rename = "undecided")]
    Undecided,
    #[serde(rename = "fails")]
    Fails,
}

impl Verdict {
    pub fn of(holds: bool, holds_in_part: bool) -> Self {
        match (holds, holds_in_part) {
            (true, _) => Self::Holds,
            (false, true) => Self::InPart,
            (false, false) => Self::Fails,
        }
    }

    /// It holds if the whole interval lies in the first range, and in part if in the second. It
    /// fails if all of it lies outside the first.
    fn within(estimate: Option<Estimate>, ranges: [[f64; 2]; 2]) -> Self {
        let Some([low, high]) = estimate.and_then(|estimate| estimate.interval) else {
            return Self::Undecided;
        };
        let [holds, in_part] = ranges.map(|[least, most]| least <= low && high <= most);
        match low <= ranges[0][1] && ranges[0][0] <= high && !in_part {
            true => Self::Undecided,
            false => Self::of(holds, in_part),
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::InPart => "holds in part",
            Self::Undecided => "undecided",
            Self::Fails => "fails",
        }
    }
}

/// What a claim says of a figure as some setting goes through its values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Rises,
    Falls,
    Same,
    Differs,
}

/// How far two means may lie apart, as a share of the lower, to be the same and nearly so.
const SAME: [f64; 2] = [0.1, 0.25];

/// The mean change over paired seeds, in units of `scale`.
fn change(before: &[f64], after: &[f64], scale: f64) -> Option<Estimate> {
    Estimate::mean(&Vec::from_iter(before.iter().zip(after).map(|(a, b)| (b - a) / scale)))
}

/// 1 or -1 if the change's interval excludes 0, else 0.
fn clear_change(before: &[f64], after: &[f64]) -> i8 {
    let clear = change(before, after, 1.0).filter(|change| change.excludes(0.0));
    clear.map_or(0, |change| change.value.signum() as i8)
}

impl Expect {
    /// The verdict on `values[setting][seed]`.
    pub fn judge(self, values: &[Vec<f64>]) -> Verdict {
        let mean = |values: &&Vec<f64>| Spread::of(values.iter().copied()).mean;
        let mut by_mean: Vec<&Vec<f64>> = values.iter().collect();
        by_mean.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
        let [lowest, .., highest] = by_mean[..] else { return Verdict::Fails };
        let (ratio, is_clear) =
            (mean(&highest) / mean(&lowest), clear_change(lowest, highest) != 0);
        // A change that is not clear counts against a claim only where it is clearly small.
        let same = |before: &Vec<f64>, after: &Vec<f64>| {
            let change = change(before, after, mean(&before).abs().max(f64::MIN_POSITIVE));
            Verdict::within(change, SAME.map(|share| [-share, share]))
        };
        let unclear = |before, after| match same(before, after) {
            Verdict::Holds => Verdict::Fails,
            _ => Verdict::Undecided,
        };
        let wanted = match self {
            _ if by_mean.iter().any(|values| mean(values).is_nan()) => return Verdict::Fails,
            Self::Same => return same(lowest, highest),
            Self::Differs if !is_clear => return unclear(lowest, highest),
            Self::Differs => return Verdict::of(ratio > 1.05, true),
            Self::Rises => 1,
            Self::Falls => -1,
        };
        let overall = clear_change(&values[0], &values[values.len() - 1]);
        let has_step =
            |sign: i8| values.windows(2).any(|pair| clear_change(&pair[0], &pair[1]) == sign);
        if overall == 0 && !has_step(wanted) {
            return unclear(&values[0], &values[values.len() - 1]);
        }
        Verdict::of(overall == wanted && !has_step(-wanted), overall != -wanted)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Claim {
    /// The paper's figure, or "ours" for an aim of this project.
    pub figure: String,
    pub claim: String,
    pub verdict: Verdict,
    pub evidence: String,
}

impl Claim {
    pub fn new(figure: &str, claim: impl Into<String>, verdict: Verdict, evidence: String) -> Self {
        Self { figure: figure.to_owned(), claim: claim.into(), verdict, evidence }
    }

    /// A claim about `values[setting][seed]`, whose evidence is `what` and the means in order.
    pub fn compare(
        figure: &str,
        claim: impl Into<String>,
        expect: Expect,
        what: &str,
        values: &[Vec<f64>],
    ) -> Self {
        let means: Vec<String> =
            values.iter().map(|all| format_number(Spread::of(all.clone()).mean)).collect();
        Self::new(figure, claim, expect.judge(values), format!("{what}: {}", means.join(", ")))
    }

    /// A claim that the mean of `values` lies in the first range, or in part in the second.
    pub fn within(
        figure: &str,
        claim: impl Into<String>,
        ranges: [[f64; 2]; 2],
        what: &str,
        values: &[f64],
    ) -> Self {
        let (mean, [least, most]) = (Estimate::mean(values), ranges[0].map(format_number));
        let range = match ranges[0][0].is_finite() {
            true => format!("from {least} to {most}"),
            false => format!("at most {most}"),
        };
        let shown = mean.map(|mean| mean.to_string()).unwrap_or_default();
        let evidence = format!("{what}: {shown}; claimed {range}");
        Self::new(figure, claim, Verdict::within(mean, ranges), evidence)
    }

    /// The same for a distance or a ratio, of which less is never against the claim.
    pub fn at_most(
        figure: &str,
        claim: impl Into<String>,
        limits: [f64; 2],
        what: &str,
        values: &[f64],
    ) -> Self {
        Self::within(figure, claim, limits.map(|most| [f64::NEG_INFINITY, most]), what, values)
    }
}

const TERMS: &str = "SGNG, the stable growing neural gas, learns a graph of nodes from positions; \
    GNG, the growing neural gas, never stops adding nodes. Reference points are a designer's \
    waypoints. The cumulated distance sums, over them, the distance to the nearest node. \
    Sensitivity is its inverse, and specificity the inverse of the mean distance from a node \
    to the nearest reference point. Homogeneity is higher the more evenly the nodes are spaced. \
    Settling is the time to 90% of the last node count. Unrest is the root mean square change of \
    sensitivity between readings in a run's second half.";

/// Starts an outcome with who taught and the verdicts. `numbers` joins them in `results.json`.
pub fn report(
    account: &str,
    seeds: usize,
    claims: &[Claim],
    numbers: impl Serialize,
) -> Result<Outcome> {
    let results = serde_json::json!({"teachers": account, "seeds": seeds, "claims": claims, "numbers": numbers});
    let mut outcome = Outcome::new(&results)?;
    let mut table = Table::new(["figure", "claim", "verdict", "evidence"]);
    outcome.summary = format!("{account}\n");
    for Claim { figure, claim, verdict, evidence } in claims {
        table.push([figure, claim, verdict.words(), evidence]);
        outcome.summary +=
            &format!("\n{figure:>4}  {:<13}  {claim}\n{:21}{evidence}", verdict.words(), "");
    }
    outcome
        .page
        .text(format!("{account} Bands and ± show one standard deviation over {seeds} seeds, and brackets a mean's 95% interval."))
        .text(TERMS);
    outcome.table(
        "claims",
        &format!(
            "Claims of Tencé et al. (2013) by figure, and Onlooker's own aims, judged by 95% \
             intervals over {seeds} seeds. {account}"
        ),
        &table,
    );
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, InPart, Undecided};
    use super::*;

    #[test]
    fn verdicts_follow_the_numbers() {
        let around = |means: &[f64]| -> Vec<Vec<f64>> {
            let noise = |setting: usize, seed: usize| ((setting + seed) % 2) as f64 - 0.5;
            let seeds =
                |(at, mean): (usize, &f64)| (0..10).map(|seed| mean + noise(at, seed)).collect();
            means.iter().enumerate().map(seeds).collect()
        };
        for (expect, means, verdict) in [
            (Expect::Rises, &[10.0, 20.0, 30.0][..], Holds),
            (Expect::Rises, &[10.0, 40.0, 30.0], InPart),
            (Expect::Rises, &[10.0, 10.1], Fails),
            (Expect::Rises, &[30.0, 40.0, 10.0], Fails),
            (Expect::Rises, &[1.0, 1.5], Undecided),
            (Expect::Differs, &[1.0, 1.5], Undecided),
            (Expect::Falls, &[30.0, 10.0], Holds),
            (Expect::Same, &[100.0, 103.0], Holds),
            (Expect::Same, &[100.0, 115.0], InPart),
            (Expect::Same, &[1.0, 1.1], Undecided),
            (Expect::Same, &[100.0, 150.0], Fails),
            (Expect::Same, &[100.0, f64::NAN], Fails),
            (Expect::Differs, &[100.0, 150.0], Holds),
            (Expect::Differs, &[100.0, 100.1], Fails),
        ] {
            assert_eq!(expect.judge(&around(means)), verdict, "{expect:?} {means:?}");
        }
        let about_25 = |mean| {
            Claim::within("", "", [[17.0, 37.0], [12.0, 50.0]], "", &around(&[mean])[0]).verdict
        };
        assert_eq!([5.4, 14.0, 25.0, 60.0].map(about_25), [Fails, InPart, Holds, Fails]);
    }
}
