//! The paper's claims, and the rules that turn numbers into verdicts.

use anyhow::Result;
use onlooker_report::{Spread, Table, format_number};
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Verdict {
    #[serde(rename = "holds")]
    Holds,
    #[serde(rename = "holds in part")]
    InPart,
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

    fn words(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::InPart => "holds in part",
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

/// 1 or -1 if the mean change over paired seeds is more than twice its standard error, else 0.
fn clear_change(before: &[f64], after: &[f64]) -> i8 {
    let change = Spread::of(before.iter().zip(after).map(|(before, after)| after - before));
    let is_clear = change.mean.abs() > 2.0 * change.deviation / (before.len() as f64).sqrt();
    if is_clear { change.mean.signum() as i8 } else { 0 }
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
        let wanted = match self {
            _ if by_mean.iter().any(|values| mean(values).is_nan()) => return Verdict::Fails,
            Self::Same => return Verdict::of(ratio <= 1.05 || !is_clear, ratio <= 1.25),
            Self::Differs => return Verdict::of(is_clear && ratio > 1.05, is_clear),
            Self::Rises => 1,
            Self::Falls => -1,
        };
        let overall = clear_change(&values[0], &values[values.len() - 1]);
        let has_step =
            |sign: i8| values.windows(2).any(|pair| clear_change(&pair[0], &pair[1]) == sign);
        Verdict::of(
            overall == wanted && !has_step(-wanted),
            overall == wanted || overall == 0 && has_step(wanted),
        )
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

    /// A claim that holds if the mean of `values` is at most `limits[0]`, and in part up to `limits[1]`.
    pub fn at_most(
        figure: &str,
        claim: impl Into<String>,
        limits: [f64; 2],
        what: &str,
        values: &[f64],
    ) -> Self {
        let spread = Spread::of(values.iter().copied());
        let worst = format_number(values.iter().copied().fold(f64::NAN, f64::max));
        let evidence = format!("{what}: {spread}, worst seed {worst} (limit {})", limits[0]);
        Self::new(
            figure,
            claim,
            Verdict::of(spread.mean <= limits[0], spread.mean <= limits[1]),
            evidence,
        )
    }
}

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
        .text(format!("{account} Bands and ± show one standard deviation over {seeds} seeds."));
    outcome.table(
        "claims",
        "Claims of Tencé et al. (2013) by figure, and aims of ours, with computed verdicts.",
        &table,
    );
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, InPart};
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
            (Expect::Falls, &[30.0, 10.0], Holds),
            (Expect::Same, &[100.0, 103.0], Holds),
            (Expect::Same, &[100.0, 115.0], InPart),
            (Expect::Same, &[100.0, 150.0], Fails),
            (Expect::Same, &[100.0, f64::NAN], Fails),
            (Expect::Differs, &[100.0, 150.0], Holds),
            (Expect::Differs, &[100.0, 100.1], Fails),
        ] {
            assert_eq!(expect.judge(&around(means)), verdict, "{expect:?} {means:?}");
        }
    }
}
