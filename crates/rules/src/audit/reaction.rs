//! What a character reacts to, and after how many frames.

use serde::Serialize;

use super::finding::{Exhibit, Finding, LEVEL};
use crate::cues::cue::Cue;
use crate::cues::moves::{LONGEST_DELAY, Moves};
use crate::cues::{bits, bits_by_delay, peak};
use crate::play::Play;
use crate::stats::sign_flip;

/// The name that stands for the player's inputs among the kinds.
const INPUTS: &str = "input";
const MOST_REACTIONS: usize = 3;
/// A further reaction must tell at least this share of what the first does.
const LEAST_SHARE: f64 = 0.2;
const LEAST_BITS: f64 = 0.005;
/// A delay stands out if the median delay tells less than it by this share.
const PROMINENCE: f64 = 0.3;
/// A cue can give the delay if it tells this share of what the best of its source does.
const LEAST_FOR_DELAY: f64 = 0.1;

/// One thing that a character's moves depend on.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reaction {
    /// A kind's name, or `input`.
    pub to: String,
    pub cue: Cue,
    /// From the frame that shows the cue to the first frame that shows the answer.
    #[serde(skip)]
    pub delay: usize,
    /// The same, where it stands out from the other delays. Else that one is only the best of a flat curve.
    #[serde(rename = "delay")]
    pub clear_delay: Option<usize>,
    /// Its effect is the bits a step that the cue tells of the direction of the next move.
    #[serde(flatten)]
    pub finding: Finding,
    /// Those bits at each delay, from 0.
    pub bits_by_delay: Vec<f64>,
}

impl Reaction {
    /// The kind that it is to, unless it is to the inputs.
    pub(super) fn kind(&self) -> Option<&str> {
        (!Cue::OF_INPUTS.contains(&self.cue)).then_some(&self.to)
    }

    /// What a character reacts to, the most telling first. Each adds to those before it.
    pub(super) fn all(plays: &[Play], name: &str, others: &[&str]) -> Vec<Self> {
        let mut moves = Moves::of(plays, name);
        let sources = [None].into_iter().chain(others.iter().map(|other| Some(*other)));
        let tries = (1 + others.len()) * Cue::OF_OBJECTS.len() * (LONGEST_DELAY + 1);
        let mut leads = Vec::from_iter(sources.map(|source| Lead::of(&moves, source, tries)));
        let mut found: Vec<Self> = Vec::new();
        while found.len() < MOST_REACTIONS {
            let least = found
                .first()
                .map_or(0.0, |first| LEAST_SHARE * first.finding.effect)
                .max(LEAST_BITS);
            let tested = leads.iter().map(|lead| lead.test(&moves, tries)).enumerate();
            let sound = tested.filter(|(_, it)| it.finding.p < LEVEL && it.finding.effect >= least);
            let best = sound.max_by(|a, b| a.1.finding.effect.total_cmp(&b.1.finding.effect));
            let Some((at, reaction)) = best else { break };
            leads.remove(at).cues.iter().for_each(|seen| moves.allow_for(seen));
            found.push(reaction);
        }
        found
    }

    /// For each block, how much better its cue does at its own delay than at another.
    pub(super) fn preference(&self, plays: &[Play], name: &str, other_delay: usize) -> Vec<f64> {
        let moves = Moves::of(plays, name);
        let signals = moves.signals(self.kind());
        let Some(signal) = signals.iter().find(|signal| signal.cue == self.cue) else {
            return vec![];
        };
        let [own, other] =
            [self.delay, other_delay].map(|delay| moves.savings(&moves.seen(signal, delay)));
        moves.by_block(&Vec::from_iter(own.iter().zip(other).map(|(own, other)| own - other)))
    }
}

/// The best that one kind, or the inputs, offer.
struct Lead<'a> {
    source: Option<&'a str>,
    cue: Cue,
    delay: usize,
    bits_by_delay: Vec<f64>,
    /// What the character saw of that cue, and of the source's most telling one if that is another.
    cues: Vec<Vec<u8>>,
}

impl<'a> Lead<'a> {
    /// Something slow to change tells much at any delay, so the delay is taken from the cue that
    /// has the sharpest peak, of those that pass the test.
    fn of(moves: &Moves, source: Option<&'a str>, tries: usize) -> Self {
        let signals = moves.signals(source);
        let curves = Vec::from_iter(signals.iter().map(|signal| bits_by_delay(moves, signal)));
        let sharpness = |curve: &[f64]| {
            let top = peak(curve);
            let beside =
                [top.checked_sub(2), Some(top + 2)].into_iter().filter_map(|at| curve.get(at?));
            curve[top] - beside.fold(0.0, |most, bits| bits.max(most))
        };
        let heights = Vec::from_iter(curves.iter().map(|curve| curve[peak(curve)]));
        let strongest = peak(&heights);
        let is_sound = |at: &usize| {
            let savings = || moves.savings(&moves.seen(&signals[*at], peak(&curves[*at])));
            heights[*at] >= LEAST_FOR_DELAY * heights[strongest]
                && chance(moves, &savings(), tries) < LEVEL
        };
        let sound = (0..curves.len()).filter(is_sound);
        let sharpest =
            sound.max_by(|a, b| sharpness(&curves[*a]).total_cmp(&sharpness(&curves[*b])));
        let sharpest = sharpest.unwrap_or(strongest);
        let mut chosen = vec![sharpest, strongest];
        chosen.dedup();
        let cues = chosen.iter().map(|at| moves.seen(&signals[*at], peak(&curves[*at]))).collect();
        let (cue, bits_by_delay) = (signals[sharpest].cue, curves[sharpest].clone());
        Self { source, cue, delay: peak(&bits_by_delay), bits_by_delay, cues }
    }

    /// Whether the curve has a peak, and one that is not just the end of a slope.
    fn stands_out(&self) -> bool {
        let mut sorted = self.bits_by_delay.clone();
        sorted.sort_by(f64::total_cmp);
        let (top, usual) = (self.bits_by_delay[self.delay], sorted[sorted.len() / 2]);
        self.delay + 2 < LONGEST_DELAY && top - usual.max(0.0) >= PROMINENCE * top
    }

    fn test(&self, moves: &Moves, tries: usize) -> Reaction {
        let savings = moves.savings(&self.cues[0]);
        let (to, delay) = (self.source.unwrap_or(INPUTS), self.delay);
        let (effect, cue) = (bits(&savings), self.cue.words(to));
        let clearest = moves.rows.get(peak(&savings)).map(|row| Exhibit {
            recording: row.recording,
            frame: row.frame,
            lead: delay + 12,
            id: Some(row.id),
            caption: format!("It answers {cue}."),
        });
        let frames = if delay == 1 { "frame" } else { "frames" };
        let clear_delay = self.stands_out().then_some(delay);
        let when =
            clear_delay.map_or("at no clear delay".into(), |_| format!("after {delay} {frames}"));
        let finding = Finding {
            summary: format!("reacts to {cue}, {when} ({effect:.2} bits a step)"),
            effect,
            p: chance(moves, &savings, tries),
            clips: Vec::from_iter(clearest),
        };
        Reaction {
            to: to.into(),
            cue: self.cue,
            delay,
            clear_delay,
            finding,
            bits_by_delay: self.bits_by_delay.clone(),
        }
    }
}

/// `tries` is the number of cues and delays that this one was picked from.
fn chance(moves: &Moves, savings: &[f64], tries: usize) -> f64 {
    (sign_flip(&moves.by_block(savings)) * tries as f64).min(1.0)
}
