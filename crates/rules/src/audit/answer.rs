//! The one answer to "does it cheat?".

use serde::Serialize;

use super::foresight::{Foresight, Verdict};

/// What no audit tests.
const BEYOND_IT: &str =
    "knowledge of a visible object's next random move, and unfair speed or strength";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Answer {
    /// `clairvoyant` if any character is, `untested` if none could be tested, and else `no_sign`.
    pub verdict: Verdict,
    pub summary: String,
    /// What could not be tested, and why.
    pub untested: Vec<String>,
}

impl Answer {
    /// From each character that the player does not steer.
    pub(super) fn of(characters: &[(&str, &Foresight)]) -> Self {
        let with = |verdict| characters.iter().filter(move |(_, own)| own.verdict == verdict);
        let describe =
            |(name, own): &(&str, &Foresight)| format!("{name}: {}", own.finding.summary);
        let cheats = Vec::from_iter(with(Verdict::Clairvoyant).map(describe));
        let fair = Vec::from_iter(with(Verdict::NoSign).map(|(name, own)| {
            format!("{name} at {} entrances of {}", own.entrances, own.of.as_deref().unwrap_or(""))
        }));
        let (verdict, summary) = match (&cheats[..], &fair[..]) {
            ([], []) => (Verdict::Untested, "Cannot tell: no character could be tested.".into()),
            ([], _) => (Verdict::NoSign, format!("No sign of it in {}.", fair.join(", nor in "))),
            _ => (Verdict::Clairvoyant, format!("Yes. {}.", cheats.join(". "))),
        };
        let mut gaps: Vec<(&String, Vec<&str>)> = Vec::new();
        for (name, gap) in
            characters.iter().flat_map(|(name, own)| own.gaps.iter().map(move |gap| (name, gap)))
        {
            match gaps.iter_mut().find(|known| known.0 == gap) {
                Some((_, names)) => names.push(name),
                None => gaps.push((gap, vec![name])),
            }
        }
        let gaps =
            gaps.iter().map(|(gap, names)| format!("what {} may know of {gap}", names.join(", ")));
        Self { verdict, summary, untested: gaps.chain([BEYOND_IT.into()]).collect() }
    }
}
