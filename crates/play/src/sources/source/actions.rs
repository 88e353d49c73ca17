//! The inputs that come with imported frames.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use onlooker_recording::ActionSet;
use onlooker_recording::import::Contents;
use onlooker_scene::{Buttons, Input};

use super::joins::Stretch;
use crate::games::profile::Profile;
use crate::sources::inputs_csv;

/// Whether the pad states are the originals: in our own export of play that never had codes,
/// unless someone has since edited the codes.
pub fn are_pads(contents: &Contents, profile: &Profile) -> bool {
    let same = |(code, input): (&i64, &Input)| *code == i64::from(profile.code_of(input));
    match (&contents.codes, &contents.inputs) {
        (None, pads) => pads.is_some(),
        (Some(codes), Some(pads))
            if contents.about.action_set.is_none() && contents.about.unknown.is_empty() =>
        {
            profile.name.is_empty() || codes.iter().zip(pads).all(same)
        }
        _ => false,
    }
}

/// An input for each code, and the set that then numbers them. With no set, or no game to give
/// a minimal one, an input has its code and no buttons.
pub fn of_codes(
    contents: &Contents,
    stretches: &[Stretch],
    set: Option<ActionSet>,
    profile: &Profile,
) -> Result<(Vec<Input>, Option<ActionSet>)> {
    let codes = contents.codes.as_deref().unwrap_or_default();
    let minimal = profile.minimal_actions().filter(|_| set == Some(ActionSet::Minimal));
    let is_known = minimal.is_some() || set == Some(ActionSet::Full);
    let full = Vec::from_iter((0..).map_while(|code| profile.buttons_of(code, ActionSet::Full)));
    // A name means what it says, so play that has any is kept in the full set.
    let has_names = contents.named.contains(&true);
    let mut inputs = vec![Input::default(); codes.len()];
    for step in stretches.iter().flat_map(|stretch| stretch.steps.clone()) {
        let (code, is_named) = (codes[step], contents.named.get(step) == Some(&true));
        let own = minimal.filter(|_| !is_named);
        let count = own.map_or(full.len(), <[u8]>::len);
        if !(0..count as i64).contains(&code) {
            bail!(
                "the action of frame {step} is {code}, outside {} set of 0 to {}; correct it, \
                 or check `action_set=SET` and `game=NAME`",
                match own {
                    None => "ALE's full",
                    Some(_) if profile.actions.is_empty() => "ALE's minimal",
                    Some(_) => "the named",
                },
                count - 1
            );
        }
        let in_full = own.map_or(code as u8, |set| set[code as usize]);
        let held = if is_known || is_named { full[usize::from(in_full)] } else { Buttons::NONE };
        inputs[step] =
            Input { code: Some(if has_names { in_full } else { code as u8 }), ..held.into() };
    }
    Ok((inputs, if has_names && is_known { Some(ActionSet::Full) } else { set }))
}

pub fn csv_beside_frames(folder: &Path) -> Result<Option<PathBuf>> {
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
