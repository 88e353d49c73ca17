//! What differs between the characters of two sets of recordings.

use onlooker_scene::Tracks;
use serde::Serialize;

use super::finding::{Exhibit, Finding, LEVEL};
use super::foresight::{Foresight, Verdict};
use super::pauses::Unpaused;
use super::predictability::Marks;
use super::profile::{Audit, AuditError, Profile, cast};
use crate::Evidence;
use crate::play::Play;
use crate::stats::{sign_flip, upper_tail};

/// A smaller loss of accuracy is within what two draws of the same game give.
const LEAST_LOSS: f64 = 0.02;

/// The audits of two sets of recordings, and what changed from the first to the second.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub before: Audit,
    pub after: Audit,
    /// Their clips count the second set's recordings from 0.
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub entity: String,
    /// `rules`, `delay`, `foresight` or `presence`. The effect is, in that order: the accuracy that
    /// each set's rules lose on the other set, the frames gained, the change in correlation, and 1.
    pub topic: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
}

impl Comparison {
    /// Both sets must have been tracked alike, so that their kinds have the same names.
    pub fn of(before: &[Tracks], after: &[Tracks], seed: u64) -> Result<Self, AuditError> {
        let unpaused = [before, after].map(Unpaused::of);
        let audit = |set: usize| Audit::of_unpaused(&unpaused[set], seed);
        let (old, new) = rayon::join(|| audit(0), || audit(1));
        let (audits, sets) = ([old?, new?], unpaused.each_ref().map(|set| &set.tracks[..]));
        let starts = sets.map(|set| Vec::from_iter(set.iter().map(Play::first_part)));
        let wholes = sets.map(|set| Vec::from_iter(set.iter().map(Play::whole)));
        let [names, new_names] = wholes.each_ref().map(|plays| cast(plays));
        // By the set that is scored, then by the set that the rules are from.
        let marks = starts
            .each_ref()
            .map(|plays| audits.each_ref().map(|it| Marks::of(&it.rules, plays, &names)));
        let evidence = sets.map(|set| audits[0].rules.report_tracks(set).rules);
        let mut changes = Vec::new();
        let mut note = |name: &str, topic, finding: Option<Finding>| {
            changes.extend(finding.map(|finding| Change { entity: name.into(), topic, finding }));
        };
        for (at, name) in names.iter().enumerate() {
            let (Some(old), Some(new)) = (audits[0].character(name), audits[1].character(name))
            else {
                note(name, "presence", Some(presence("first")));
                continue;
            };
            let marks =
                marks.each_ref().map(|by_rules| by_rules.each_ref().map(|marks| &marks[at]));
            let mut broken =
                rules(marks).map(|own| with_broken_rule(own, &audits[0], name, &evidence));
            broken.iter_mut().for_each(|finding| unpaused[1].restore(finding));
            note(name, "rules", broken);
            note(name, "delay", delay([old, new], &wholes));
            note(name, "foresight", foresight(&old.foresight, &new.foresight));
        }
        for name in new_names.iter().filter(|name| !names.contains(name)) {
            note(name, "presence", Some(presence("second")));
        }
        let [before, after] = audits;
        Ok(Self { before, after, changes })
    }
}

fn presence(set: &str) -> Finding {
    Finding {
        summary: format!("it moves only in the {set} set"),
        effect: 1.0,
        p: 0.0,
        clips: vec![],
    }
}

/// Rules that are merely better win on both sets. After a change, each set's own rules win.
fn rules(marks: [[&Marks; 2]; 2]) -> Option<Finding> {
    let leads = [0, 1].map(|set| marks[set][set].lead_over(marks[set][1 - set]));
    let losses =
        [0, 1].map(|set| leads[set].iter().sum::<f64>() / marks[set][set].samples().max(1) as f64);
    let (effect, p) = (losses[0].midpoint(losses[1]), sign_flip(&leads.concat()));
    let summary =
        format!("each set's rules lose {:.1} points of accuracy on the other", 100.0 * effect);
    let is_mutual = losses[0].min(losses[1]) > 0.0;
    (p < LEVEL && effect >= LEAST_LOSS && is_mutual).then_some(Finding {
        summary,
        effect,
        p,
        clips: vec![],
    })
}

/// Names the first set's rule that makes the most new mistakes on the second.
fn with_broken_rule(
    mut finding: Finding,
    old: &Audit,
    name: &str,
    evidence: &[Vec<Vec<Evidence>>; 2],
) -> Finding {
    let mut characters = old.rules.sentences().enumerate();
    let Some((entity, (_, rules))) = characters.find(|(_, ([_, kind], _))| *kind == name) else {
        return finding;
    };
    let rules = rules.into_iter().zip(evidence[0][entity].iter().zip(&evidence[1][entity]));
    let accuracy = |evidence: &Evidence| evidence.support.accuracy().unwrap_or(1.0);
    let harm = |(old, new): (&Evidence, &Evidence)| {
        (accuracy(old) - accuracy(new)) * new.support.steps as f64
    };
    if let Some((rule, (old, new))) = rules.max_by(|a, b| harm(a.1).total_cmp(&harm(b.1)))
        && let Some(failure) = &new.failure
    {
        let [old, new] = [old, new].map(|evidence| 100.0 * accuracy(evidence));
        finding.summary += &format!(
            "; \"{rule}\" falls from {old:.0}% to {new:.0}% right, and most often should say \"{}\"",
            failure.happened
        );
        let (moment, caption) = (failure.moment, format!("The old rule says: {}.", failure.said));
        finding.clips.push(Exhibit {
            recording: moment.recording,
            frame: moment.frame,
            lead: 20,
            id: Some(moment.id),
            caption,
        });
    }
    finding
}

/// Each set must prefer its own delay to the other's.
fn delay([old, new]: [&Profile; 2], plays: &[Vec<Play>; 2]) -> Option<Finding> {
    let before = old.reactions.first()?;
    let after = new.reactions.iter().find(|it| it.to == before.to && it.delay != before.delay)?;
    let preferences = [
        before.preference(&plays[0], &old.name, after.delay),
        after.preference(&plays[1], &new.name, before.delay),
    ];
    let p = sign_flip(&preferences[0]).max(sign_flip(&preferences[1]));
    (p < LEVEL).then(|| Finding {
        summary: format!(
            "its delay in reacting to {} goes from {} to {} frames",
            before.to, before.delay, after.delay
        ),
        effect: after.delay as f64 - before.delay as f64,
        p,
        clips: after.finding.clips.clone(),
    })
}

/// Fisher's test of two correlations, over entrances.
fn foresight(old: &Foresight, new: &Foresight) -> Option<Finding> {
    let summary = match (old.verdict, new.verdict) {
        (Verdict::NoSign, Verdict::Clairvoyant) => "it has become clairvoyant",
        (Verdict::Clairvoyant, Verdict::NoSign) => "it is no longer clairvoyant",
        (Verdict::Untested, Verdict::Clairvoyant) => {
            let summary = "it is clairvoyant now, and gave nothing to test before".into();
            return Some(Finding { summary, ..new.finding.clone() });
        }
        (Verdict::Clairvoyant, Verdict::Untested) => {
            let summary = "it was clairvoyant, and gives nothing to test now".into();
            return Some(Finding {
                summary,
                effect: -old.finding.effect.abs(),
                p: old.finding.p,
                clips: vec![],
            });
        }
        _ => return None,
    };
    let [before, after] = [old, new].map(|it| it.finding.effect.abs().min(0.999));
    let variance: f64 = [old, new].iter().map(|it| 1.0 / (it.entrances - 3) as f64).sum();
    let p = 2.0 * upper_tail((after.atanh() - before.atanh()).abs() / variance.sqrt());
    (p < LEVEL).then(|| Finding {
        summary: summary.into(),
        effect: after - before,
        p,
        clips: new.finding.clips.clone(),
    })
}
