//! Whether a character acts on things before they are visible: the paper's "clairvoyant" one.
//!
//! At each entrance of another kind, whatever could have been worked out from the screen is taken
//! out of both the newcomer's path and the character's stance. A fair character knows nothing of
//! what is left.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::entrance::{Entrance, Watch};
use super::finding::{Exhibit, Finding};
use super::regression::{Basis, dot};
use crate::cues::path::Path;
use crate::play::Play;

/// An accusation needs more than other findings do.
const LEVEL: f64 = 0.001;
const LEAST_CORRELATION: f64 = 0.4;
const FEWEST_ENTRANCES: usize = 8;
/// Longer series are shuffled in this many runs of neighbouring entrances.
const MOST_RUNS: usize = 40;
const SHUFFLES: usize = 50_000;
/// Shuffling stops once this many have matched the real order, since the answer is then plain.
const ENOUGH_MATCHES: usize = 100;
/// A surprise of under this many pixels is the tracker's or the display's rounding.
const LEAST_SURPRISE: [f64; 3] = [2.0, 0.25, 2.0];
const LONGEST_CLIP: usize = 120;
const SECRETS: [&str; 3] = ["where {} will appear", "which way {} will go", "where {} will arrive"];

/// What the test of foresight concluded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It knows what nothing on the screen told.
    Clairvoyant,
    NoSign,
    /// The player steers it, or too little came as a surprise.
    Untested,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Foresight {
    pub verdict: Verdict,
    /// The kind of which it seems to know most.
    pub of: Option<String>,
    /// How many entrances of that kind were tested.
    pub entrances: usize,
    /// Each kind that comes and goes but could not be tested, with the reason.
    #[serde(skip)]
    pub(super) gaps: Vec<String>,
    /// Its effect is the partial correlation of the character's stance with what was to come.
    #[serde(flatten)]
    pub finding: Finding,
}

impl Foresight {
    pub(super) fn untested(reason: &str) -> Self {
        let finding = Finding {
            summary: format!("not tested: {reason}"),
            effect: 0.0,
            p: f64::NAN,
            clips: vec![],
        };
        Self { verdict: Verdict::Untested, of: None, entrances: 0, gaps: Vec::new(), finding }
    }

    pub(super) fn of(plays: &[Play], name: &str, others: &[&str], seed: u64) -> Self {
        let paths = Vec::from_iter(plays.iter().map(|play| Path::of(play, name)));
        let (range, mut tests, mut gaps) = (Path::range(&paths), Vec::new(), Vec::new());
        for &newcomer in others {
            let bystanders = others.iter().copied().filter(|other| *other != newcomer).collect();
            let (watch, earlier) =
                (Watch { plays, paths: &paths, newcomer, bystanders }, tests.len());
            let mut gap = None;
            for axis in (0..2).filter(|axis| range[*axis][0] < range[*axis][1]) {
                let entrances = watch.entrances(axis);
                let launches = entrances.iter().filter(|entrance| entrance.is_launch).count();
                gap = match entrances.len() {
                    0 => None,
                    1..FEWEST_ENTRANCES => Some(format!("enters under {FEWEST_ENTRANCES} times")),
                    count if 2 * launches > count => {
                        Some("appears right beside it, as if it had let that go".into())
                    }
                    _ => {
                        tests.extend(Self::test(newcomer, axis, &entrances, seed));
                        Some("enters only where the screen foretells".into())
                    }
                };
            }
            gaps.extend(
                gap.filter(|_| tests.len() == earlier)
                    .map(|gap| format!("{newcomer}, which {gap}")),
            );
        }
        let tries = tests.len() as f64;
        let weight = |it: &Self| {
            (it.finding.effect.abs() < LEAST_CORRELATION, it.finding.p, -it.finding.effect.abs())
        };
        let Some(mut best) =
            tests.into_iter().reduce(|a, b| if weight(&b) < weight(&a) { b } else { a })
        else {
            if gaps.is_empty() {
                gaps.push("what is to come, since nothing enters while it is in sight".into());
            }
            let reason = format!("what it may know of {}", gaps.join("; or of "));
            return Self { gaps, ..Self::untested(&reason) };
        };
        best.gaps = gaps;
        let Finding { summary, effect, p, .. } = &mut best.finding;
        *p = (*p * tries).min(1.0);
        let figures = format!("r = {effect:.2} over {} entrances", best.entrances);
        if *p < LEVEL && effect.abs() >= LEAST_CORRELATION {
            best.verdict = Verdict::Clairvoyant;
            *summary =
                format!("CLAIRVOYANT: it acts on {summary} before that is shown ({figures})");
        } else {
            *summary = format!("no sign that it knows {summary} ({figures})");
        }
        best
    }

    /// Absent where nothing came as a surprise.
    fn test(newcomer: &str, axis: usize, entrances: &[Entrance], seed: u64) -> Option<Self> {
        let count = entrances.len();
        let column = |value: &dyn Fn(&Entrance) -> f64| Vec::from_iter(entrances.iter().map(value));
        let clues =
            Vec::from_iter((0..entrances[0].clues.len()).map(|at| column(&|it| it.clues[at])));
        let stances = column(&|it| it.stance);
        let residues = |at: usize| {
            let (secrets, mut basis) = (column(&|it| it.secrets[at]), Basis::constant(count));
            basis.fit(&secrets, &clues);
            basis.fit(&stances, &clues);
            let mut surprises = Vec::from_iter(basis.residue(&secrets).into_iter().map(f64::abs));
            surprises.sort_by(f64::total_cmp);
            let is_surprising = surprises[count / 2] >= LEAST_SURPRISE[at];
            let stances = basis.novelty(&stances).unwrap_or(vec![0.0; count]);
            Some((at, stances, basis.novelty(&secrets).filter(|_| is_surprising)?))
        };
        let pairs = Vec::from_iter((0..SECRETS.len()).filter_map(residues));
        let strength =
            |(_, stances, secrets): &&(usize, Vec<f64>, Vec<f64>)| dot(stances, secrets).abs();
        let (secret, stances, secrets) =
            pairs.iter().max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
        let effect = dot(stances, secrets);
        let mut order = Vec::from_iter(0..count);
        let agreement = |at: &usize| stances[*at] * secrets[*at] * effect;
        order.sort_by(|a, b| agreement(b).total_cmp(&agreement(a)));
        let exhibit = |at: &usize| {
            let Entrance { recording, frame, lead, id, .. } = entrances[*at];
            let caption = format!("Where it stands as {newcomer} appears.");
            Exhibit { recording, frame, lead: lead.min(LONGEST_CLIP), id: Some(id), caption }
        };
        let finding = Finding {
            summary: format!(
                "{} in {}",
                SECRETS[*secret].replace("{}", newcomer),
                ["x", "y"][axis]
            ),
            effect,
            p: chance_of(effect.abs(), &pairs, seed),
            clips: order.iter().take(2).map(exhibit).collect(),
        };
        Some(Self {
            verdict: Verdict::NoSign,
            of: Some(newcomer.into()),
            entrances: count,
            gaps: Vec::new(),
            finding,
        })
    }
}

/// How often the strongest of the correlations is as strong with the entrances in another order.
fn chance_of(strength: f64, pairs: &[(usize, Vec<f64>, Vec<f64>)], seed: u64) -> f64 {
    let (count, mut random) = (pairs[0].1.len(), ChaCha8Rng::seed_from_u64(seed));
    let places = Vec::from_iter(0..count);
    let mut runs = Vec::from_iter(places.chunks(count.div_ceil(MOST_RUNS)));
    let (mut shuffles, mut matches) = (0, 0);
    while shuffles < SHUFFLES && matches < ENOUGH_MATCHES {
        runs.shuffle(&mut random);
        let is_match = pairs.iter().any(|(_, stances, secrets)| {
            let shuffled = runs.iter().copied().flatten().zip(stances);
            shuffled.map(|(at, stance)| secrets[*at] * stance).sum::<f64>().abs() >= strength - 1e-9
        });
        (shuffles, matches) = (shuffles + 1, matches + usize::from(is_match));
    }
    (matches + 1) as f64 / (shuffles + 1) as f64
}
