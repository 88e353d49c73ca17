//! The sessions of a study, each counted once and under one name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use onlooker_play::sources::source::Source;
use onlooker_report::shared_name;
use serde::Serialize;

use crate::comparison::Comparison;
use crate::labels::key;
use crate::people::{Participant, participants};
use crate::session::Session;

/// A file that is not counted.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LeftOut {
    pub file: String,
    pub reason: String,
}

/// What was played in some recordings. It holds no absolute path.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    pub sessions: Vec<Session>,
    pub left_out: Vec<LeftOut>,
    pub participants: Vec<Participant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

/// Reads each source, as [`Session::of_each`] does. One that cannot be read is an error.
pub fn summarise(sources: &[Source], game: Option<&str>) -> Result<Summary> {
    Ok(Summary::new(
        Session::of_each(sources, game).into_iter().collect::<Result<_>>()?,
        Vec::new(),
    ))
}

impl Summary {
    pub fn new(mut sessions: Vec<Session>, mut left_out: Vec<LeftOut>) -> Self {
        let files =
            sessions.iter().map(|own| &own.file).chain(left_out.iter().map(|own| &own.file));
        let paths = Vec::from_iter(files.map(PathBuf::from));
        let texts = sessions.iter_mut().map(|own| (&mut own.file, &mut own.warnings[..]));
        for (file, texts) in texts.chain(
            left_out.iter_mut().map(|own| (&mut own.file, std::slice::from_mut(&mut own.reason))),
        ) {
            let name = shared_name(file.as_ref(), &paths);
            texts.iter_mut().for_each(|text| *text = text.replace(&*file, &name));
            *file = name;
        }
        unify(&mut sessions, |session| &mut session.participant);
        unify(&mut sessions, |session| &mut session.condition);
        left_out.extend(remove_copies(&mut sessions));
        if sessions.iter().any(|session| !session.participant.is_empty()) {
            // Two such files may be of two people.
            for session in sessions.iter_mut().filter(|session| session.participant.is_empty()) {
                session.participant.clone_from(&session.file);
                let advice = "import it with `participant=LABEL`";
                session.warnings.push(format!(
                    "it names no participant, so it stands as one of its own; {advice}"
                ));
            }
        }
        Self { participants: participants(&sessions), sessions, left_out, comparison: None }
    }

    /// All that the user should know, each with its file.
    pub fn warnings(&self) -> Vec<String> {
        let left_out =
            self.left_out.iter().map(|own| format!("{} is left out: {}", own.file, own.reason));
        let own = self.sessions.iter().flat_map(|session| {
            session.warnings.iter().map(|warning| format!("{}: {warning}", session.file))
        });
        left_out.chain(own).map(|text| text.replace(char::is_control, " ")).collect()
    }
}

/// Gives labels that differ only in case, spaces or Unicode form their first spelling.
fn unify(sessions: &mut [Session], label: fn(&mut Session) -> &mut String) {
    let mut spellings = BTreeMap::new();
    for session in sessions {
        let own = label(session).trim().to_owned();
        let first = spellings.entry(key(&own)).or_insert(own.clone());
        if *first != own {
            session.warnings.push(format!("its label {own:?} is taken to be {first:?}"));
        }
        label(session).clone_from(first);
    }
}

/// Keeps one of each play: a labelled one, and the one that lies in the fewest folders.
fn remove_copies(sessions: &mut Vec<Session>) -> Vec<LeftOut> {
    let mut order = Vec::from_iter(0..sessions.len());
    order.sort_by_key(|at| {
        let Session { participant, file, .. } = &sessions[*at];
        (participant.is_empty(), !file.ends_with(".olr"), file.matches('/').count(), file.len())
    });
    let (mut kept, mut copies) = (Vec::<usize>::new(), BTreeMap::new());
    for at in order {
        let own = &sessions[at];
        let twins = Vec::from_iter(
            kept.iter()
                .map(|other| &sessions[*other])
                .filter(|other| other.fingerprint == own.fingerprint),
        );
        let is_original = |other: &&&Session| {
            (own.participant.is_empty() || own.participant == other.participant)
                && (own.condition.is_empty() || own.condition == other.condition)
        };
        if let Some(original) = twins.iter().find(is_original) {
            let reason = format!("it is a copy of {}", original.file);
            copies.insert(at, LeftOut { file: own.file.clone(), reason });
            continue;
        }
        let warning = twins.first().map(|twin| {
            format!(
                "it shows the same play as {}, under another label; remove the wrong one",
                twin.file
            )
        });
        sessions[at].warnings.extend(warning);
        kept.push(at);
    }
    let mut numbers = 0..;
    sessions.retain(|_| numbers.next().is_some_and(|at| !copies.contains_key(&at)));
    copies.into_values().collect()
}
