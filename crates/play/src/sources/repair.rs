//! A whole recording from the intact parts of a damaged one.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use onlooker_files::output::Output;
use onlooker_recording::{End, Salvage, Writer};

/// The header's notes list this many gaps at most.
const LISTED_GAPS: usize = 50;

/// What was saved, and what could not be.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Repaired {
    pub frames: u64,
    /// In the numbering of the damaged file. One that is cut short may have had more frames.
    pub lost: Vec<Range<u64>>,
    pub header_lost: bool,
}

impl Repaired {
    /// What is lost, in words.
    pub fn losses(&self) -> Vec<String> {
        let gap = |gap: &Range<u64>| format!("frames {} to {} were lost", gap.start, gap.end - 1);
        let mut losses: Vec<String> = self.lost.iter().take(LISTED_GAPS).map(gap).collect();
        if self.lost.len() > LISTED_GAPS {
            losses.push(format!("so were {} more stretches", self.lost.len() - LISTED_GAPS));
        }
        if self.header_lost {
            losses.push("the header was lost, so the game and player are unknown".into());
        }
        losses
    }
}

/// Writes the intact frames of `path` end to end. The new header's notes say what is missing.
pub fn repair(path: &Path, output: &Output) -> Result<Repaired> {
    let mut salvage = Salvage::open(path)?;
    let (frames, lost) = (salvage.frames(), salvage.lost());
    ensure!(frames > 0, "{}: no chunk of it is intact; restore it from a copy", path.display());
    let repaired = Repaired { frames, lost, header_lost: salvage.header().is_none() };
    let mut header = salvage.header().cloned().unwrap_or_default();
    if repaired.lost.first().is_some_and(|gap| gap.start < frames) {
        // The inputs no longer lead from power-on to these frames.
        header.emulation = None;
    }
    if !repaired.losses().is_empty() {
        let notes = format!("{}\nRepaired: {}.", header.notes, repaired.losses().join("; "));
        header.notes = notes.trim_start().to_owned();
    }
    output.write_with(|file| {
        let mut writer = Writer::new(file, &header)?;
        while let Some((frame, step)) = salvage.next_step()? {
            let (step, mut outcome) = (step.clone(), salvage.outcome());
            // Nothing may be tracked or learned across a gap.
            if repaired.lost.binary_search_by_key(&(frame + 1), |gap| gap.start).is_ok() {
                outcome.end.get_or_insert(End::Truncated);
            }
            writer.push(&step, outcome)?;
        }
        writer.finish()?;
        Ok(repaired)
    })
}
