//! What a participant is shown before each game of a study.

use std::time::Duration;

use anyhow::Result;

use super::seat::Seat;

const COUNTDOWN: u32 = 3;
const FAREWELL: Duration = Duration::from_millis(1500);

pub struct Briefing {
    /// The researcher's own words.
    pub instructions: String,
}

impl Briefing {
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

/// Lines of at most `width` letters, broken between words where they can be.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_whitespace() {
            for part in Vec::from_iter(word.chars()).chunks(width.max(1)) {
                if !line.is_empty() && line.chars().count() + 1 + part.len() > width {
                    lines.push(std::mem::take(&mut line));
                }
                line.extend(
                    (!line.is_empty()).then_some(' ').into_iter().chain(part.iter().copied()),
                );
            }
        }
        lines.push(line);
    }
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_word_is_lost_in_wrapping() {
        assert_eq!(super::wrap("ab c defghi\r\n\r\nj", 4), ["ab c", "defg", "hi", "", "j"]);
    }
}
