//! The inputs that come with imported frames.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use onlooker_recording::ActionSet;
use onlooker_recording::import::Contents;
use onlooker_scene::{Buttons, Input};

use super::ImportOptions;
use crate::games::profile::Profile;
use crate::sources::inputs_csv;

/// Games whose minimal sets stand in for an unknown game's: the commonest of 4, 6 and 9 actions.
const STAND_INS: [&str; 4] = ["breakout", "space_invaders", "ms_pacman", "seaquest"];

#[derive(Default)]
pub struct Actions {
    /// Empty where the source has none.
    pub inputs: Vec<Input>,
    pub set: Option<ActionSet>,
    pub warnings: Vec<String>,
}

/// The CSV that `options` names, or else the one in a folder of frames.
pub fn csv_of(path: &Path, options: &ImportOptions) -> Result<Option<PathBuf>> {
    options.actions.clone().map_or_else(|| csv_beside_frames(path), |csv| Ok(Some(csv)))
}

pub fn read(steps: &Contents, set: Option<ActionSet>, profile: &Profile) -> Result<Actions> {
    let (codes, pads) = (steps.codes.clone(), steps.inputs.clone());
    match (codes, pads) {
        (None, None) => Ok(Actions {
            warnings: vec!["it has no actions, so no input is held on any frame".into()],
            ..Actions::default()
        }),
        // Our own export of play that never had codes: its pad states are the originals.
        (codes, Some(inputs)) if set.is_none() && agree(codes.as_deref(), &inputs, profile) => {
            Ok(Actions { inputs, ..Actions::default() })
        }
        (None, Some(inputs)) => Ok(Actions { inputs, ..Actions::default() }),
        (Some(codes), _) => from_codes(&codes, set, profile),
    }
}

/// False where someone has since edited the codes, which then count.
fn agree(codes: Option<&[i64]>, inputs: &[Input], profile: &Profile) -> bool {
    let same = |(code, input): (&i64, &Input)| *code == i64::from(profile.code_of(input));
    profile.name.is_empty() || codes.is_none_or(|codes| codes.iter().zip(inputs).all(same))
}

fn from_codes(codes: &[i64], stated: Option<ActionSet>, profile: &Profile) -> Result<Actions> {
    let (set, highest) =
        (stated.unwrap_or(ActionSet::Full), codes.iter().copied().max().unwrap_or(0));
    let fits =
        |profile: &Profile| profile.minimal_actions().is_some_and(|set| highest < set.len() as i64);
    let known = profile.minimal_actions().is_some();
    let (mut reading, mut warnings) = (profile.clone(), Vec::new());
    if set == ActionSet::Minimal && !known {
        reading = STAND_INS.map(Profile::of).into_iter().find(fits).unwrap_or_default();
        warnings
            .push("each game has its own minimal set, so name the game with `game=NAME`".into());
    }
    let differs = profile.minimal_actions().is_some_and(|set| {
        codes
            .iter()
            .any(|&code| set.get(code as usize).is_some_and(|&full| i64::from(full) != code))
    });
    // Most games' minimal sets have at most ten actions.
    if stated.is_none() && if known { fits(profile) && differs } else { (2..10).contains(&highest) }
    {
        warnings.push(
            "its actions are read as ALE's full set, but a minimal set would fit too; if that is \
             what they are, import it with `action_set=minimal`"
                .into(),
        );
    }
    let buttons: Vec<Buttons> = (0..).map_while(|code| reading.buttons_of(code, set)).collect();
    let input = |(frame, &code): (usize, &i64)| match buttons.get(code as usize) {
        Some(&held) => Ok(Input { code: Some(code as u8), ..held.into() }),
        None => bail!(
            "the action of frame {frame} is {code}, outside ALE's {} set of 0 to {}; correct it, \
             or check `action_set=SET` and `game=NAME`",
            format!("{set:?}").to_lowercase(),
            buttons.len().max(1) - 1
        ),
    };
    let inputs = codes.iter().enumerate().map(input).collect::<Result<_>>()?;
    Ok(Actions { inputs, set: Some(set), warnings })
}

fn csv_beside_frames(folder: &Path) -> Result<Option<PathBuf>> {
    let Ok(entries) = folder.read_dir() else { return Ok(None) };
    let mut names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
    let lower = |name: &std::ffi::OsString| name.to_string_lossy().to_lowercase();
    names.retain(|name| {
        !lower(name).starts_with('.')
            && [".csv", ".tsv"].iter().any(|end| lower(name).ends_with(end))
    });
    if names.len() > 1 {
        names.retain(|name| ["actions.csv", inputs_csv::FILE].contains(&lower(name).as_str()));
        let shown = folder.display();
        ensure!(
            names.len() == 1,
            "{shown} holds several CSV files; name the one to use with `actions=FILE`"
        );
    }
    Ok(names.first().map(|name| folder.join(name)))
}
