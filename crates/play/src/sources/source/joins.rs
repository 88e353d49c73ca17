//! Where the episodes of imported play lie among its steps and its pictures.
//!
//! Tools differ in what they store at a join: the final picture or none, a step that only resets,
//! black padding, or an end that is only a lost life. The pictures tell, since a new game looks
//! like the first.

use std::ops::Range;

use anyhow::{Result, ensure};
use onlooker_recording::import::{Align, Contents};
use onlooker_recording::{End, Outcome};

use super::pictures::{Pictures, difference};

/// Consecutive steps and their pictures, of which there are as many or one more.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    pub steps: Range<usize>,
    pub pictures: Range<usize>,
}

impl Stretch {
    pub fn has_final_picture(&self) -> bool {
        self.pictures.len() > self.steps.len()
    }
}

/// The episodes as they are marked, with one picture to each step.
pub fn as_marked(outcomes: &[Outcome]) -> Vec<Stretch> {
    let mut start = 0;
    let stretch = |episode: &[Outcome]| {
        start += episode.len();
        Stretch { steps: start - episode.len()..start, pictures: start - episode.len()..start }
    };
    outcomes.split_inclusive(|outcome| outcome.end.is_some()).map(stretch).collect()
}

/// Finds the episodes, and corrects the ends in `contents`, which has an outcome for each step.
pub fn find(contents: &mut Contents, pictures: &mut Pictures) -> Result<Vec<Stretch>> {
    let (frames, steps) = (pictures.count(), contents.outcomes.len());
    let mut marked = as_marked(&contents.outcomes);
    let mismatch = format!(
        "it has {frames} frames but {steps} actions; give one action a frame, with at most one more \
         frame at the end of each episode{}",
        contents.warnings.iter().map(|warning| format!(" ({warning})")).collect::<String>()
    );
    ensure!((steps..=steps + marked.len()).contains(&frames), mismatch);
    let (mut spare, is_led_to) = (frames - steps, contents.align == Some(Align::LedTo));
    if spare == 0 {
        marked = without_padding(contents, pictures)?;
    }
    let (all_spare, has_resets) = (spare == marked.len(), spare <= 1 && !is_led_to);
    let first = marked.first().map_or(0, |first| first.pictures.start);
    let opening = pictures.get(first)?.clone();
    let calm = if marked.len() > 1 { pictures.calm_rows(first)? } else { Vec::new() };
    // For a picture: how far it is from the one before, and from the opening.
    let mut distances = |last: usize, next: usize| -> Result<[usize; 2]> {
        let before = pictures.get(last)?.clone();
        let now = pictures.get(next)?;
        Ok([&before, &opening].map(|other| difference(now, other, calm.iter().copied())))
    };
    let (mut episodes, mut shift, mut resets) = (Vec::<Stretch>::new(), 0, 0);
    let mut skips_a_step = false;
    for (at, Stretch { steps, .. }) in marked.iter().enumerate() {
        let start = steps.start + usize::from(std::mem::take(&mut skips_a_step));
        let mut episode =
            Stretch { steps: start..steps.end, pictures: start + shift..steps.end + shift };
        let (after, next) = (episode.pictures.end, marked.get(at + 1));
        let is_next_to = next.is_some_and(|next| next.steps.start == steps.end);
        let opens_late = if all_spare || !is_next_to {
            all_spare
        } else if after + 1 < frames {
            let (here, [jump, late]) =
                (distances(after - 1, after)?[1], distances(after, after + 1)?);
            late * 4 < here.min(jump)
        } else {
            resets > 0
        };
        if opens_late && !all_spare && has_resets {
            // A vector environment spends a step on its reset, and ignores that step's action.
            (skips_a_step, resets) = (true, resets + 1);
            episode.pictures.end += 1;
        } else if spare > 0 && (opens_late || next.is_none()) {
            (spare, shift) = (spare - 1, shift + 1);
            episode.pictures.end += 1;
        }
        episodes.extend((!episode.steps.is_empty()).then_some(episode));
    }
    ensure!(spare == 0, mismatch);
    if resets > 0 {
        contents.warnings.push(format!("{resets} steps only reset the game, and are left out"));
    }

    let mut joins = Vec::new();
    for two in episodes.windows(2) {
        let (last, next) =
            (contents.outcomes[two[0].steps.end - 1], contents.outcomes[two[1].steps.start]);
        let [jump, from_opening] = distances(two[0].pictures.end - 1, two[1].pictures.start)?;
        let goes_on =
            last.lives.zip(next.lives).filter(|lives| lives.1 > 0).map(|(last, next)| next <= last);
        joins.push((jump, from_opening, goes_on));
    }
    // How far a new game may be from the opening. With no clear one, the first picture may be none.
    let restarts = joins.iter().filter(|(jump, from_opening, _)| from_opening * 10 < *jump);
    let leeway = restarts.map(|(_, from_opening, _)| 2 * from_opening).max();
    let lives_fall = contents.outcomes.windows(2).any(|two| two[1].lives < two[0].lives);
    let mut lost = 0;
    for (episode, (jump, from_opening, goes_on)) in episodes.iter().zip(joins) {
        let looks_unbroken =
            leeway.is_some_and(|leeway| from_opening > leeway && 4 * from_opening >= jump);
        let end = &mut contents.outcomes[episode.steps.end - 1].end;
        if *end == Some(End::Terminated) && goes_on.filter(|_| lives_fall).unwrap_or(looks_unbroken)
        {
            (*end, lost) = (None, lost + 1);
        }
    }
    if lost > 0 {
        contents
            .warnings
            .push(format!("{lost} of its ends are only lost lives, and end no episode"));
    }
    Ok(episodes)
}

/// The marked episodes, less black steps that fill a buffer and a ring buffer's stale slots.
fn without_padding(contents: &mut Contents, pictures: &mut Pictures) -> Result<Vec<Stretch>> {
    let count = contents.outcomes.len();
    let is_empty = |at: usize| {
        pictures.black[at]
            && contents.outcomes[at].reward.unwrap_or(0.0) == 0.0
            && contents.codes.as_ref().is_none_or(|codes| codes[at] <= 0)
    };
    let mut kept = Vec::from_iter((0..count).map(|at| !is_empty(at)));
    let has_ends = contents.outcomes.iter().any(|outcome| outcome.end.is_some());
    if contents.replay.is_none() {
        // A game may go black in play, so only what lies at a join is padding.
        let mut start = 0;
        for run in kept.chunk_by_mut(|a, b| a == b) {
            let end = start + run.len();
            let is_at_join =
                start == 0 || end == count || contents.outcomes[start - 1].end.is_some();
            if !(has_ends && is_at_join) || run.len() == count {
                run.fill(true);
            }
            start = end;
        }
    }
    match contents.replay.map(|checkpoint| checkpoint.filled) {
        Some(Some(filled)) => kept[filled as usize..].fill(false),
        Some(None) if count > 2 => {
            // A full checkpoint is written with one slot to go, which then shows other play.
            let mut jumps = Vec::new();
            for at in count.saturating_sub(16).max(1)..count {
                let before = pictures.get(at - 1)?.clone();
                jumps.push(difference(pictures.get(at)?, &before, 0..before.height()));
            }
            let last = jumps.pop().unwrap_or(0);
            jumps.sort_unstable();
            kept[count - 1] &= last <= 2 * jumps[jumps.len() * 3 / 4]
                || contents.outcomes[count - 2].end.is_some();
        }
        _ => {}
    }
    let left_out = kept.iter().filter(|&&kept| !kept).count();
    ensure!(left_out < count, "it holds only padding; give a checkpoint with play in it");
    if left_out > 0 {
        contents.warnings.push(format!("{left_out} steps are padding or stale, and are left out"));
    }
    for at in (1..count).filter(|&at| kept[at - 1] != kept[at]) {
        if kept[at] || kept[at..].contains(&true) {
            contents.outcomes[at - 1].end.get_or_insert(End::Truncated);
        }
    }
    let mut marked = as_marked(&contents.outcomes);
    marked.retain(|stretch| kept[stretch.steps.start]);
    if let Some(last) = marked.last_mut() {
        last.steps.end = last.steps.clone().find(|&at| !kept[at]).unwrap_or(last.steps.end);
        last.pictures = last.steps.clone();
    }
    Ok(marked)
}
