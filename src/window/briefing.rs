//! What a participant is shown before each game of a study.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use onlooker_files::table::read_text;

use super::seat::Seat;

const COUNTDOWN: u32 = 3;
const FAREWELL: Duration = Duration::from_millis(1500);

pub struct Briefing {
    /// The researcher's own words.
    instructions: String,
}

impl Briefing {
    /// Refuses instructions that could not be shown as they are written.
    pub fn new(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Ok(Self { instructions: String::new() }) };
        let instructions = read_text(file)?;
        super::lettering::check(&instructions).with_context(|| file.display().to_string())?;
        Ok(Self { instructions })
    }

    /// Comes before game `number`, from 1. False if the person ends the session.
    pub fn before(
        &self,
        seat: &mut Seat,
        controls: &str,
        number: usize,
        games: usize,
    ) -> Result<bool> {
        let instructions = if number == 1 { self.instructions.trim() } else { "Game over." };
        let controls = controls.trim().replace("   ", "\n");
        let text = format!("{instructions}\n\nGame {number} of {games}\n\n{controls}");
        if !seat.announce(text.trim(), None)? {
            return Ok(false);
        }
        for count in (1..=COUNTDOWN).rev() {
            if !seat.announce(&format!("Starting in {count}"), Some(Duration::from_secs(1)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn after(&self, seat: &mut Seat) -> Result<()> {
        seat.announce("Game over. Thank you for playing.", Some(FAREWELL)).map(drop)
    }
}
