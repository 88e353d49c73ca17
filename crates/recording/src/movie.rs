//! The `.bk2` movies of stable-retro: a zip of a header, an input log and perhaps a start state.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use onlooker_scene::{Buttons, Input};
use zip::ZipArchive;

use crate::error::refuse;
use crate::npy::damaged;
use crate::{Error, Problem};

/// An input log of this size is over a day of play.
const MAX_MEMBER_BYTES: u64 = 64 << 20;

/// A movie of an Atari 2600 game. It holds no pictures: a core must replay it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Movie {
    /// As stable-retro names it, such as `Pong-Atari2600-v0`.
    pub game: String,
    /// The saved state that it starts from. Absent for power-on.
    pub state: Option<Vec<u8>>,
    pub inputs: Vec<Input>,
}

impl Movie {
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::unpack(path).map_err(|problem| problem.at(path))
    }

    fn unpack(path: &Path) -> Result<Self, Problem> {
        let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
        let mut member = |name: &str| {
            let Some(at) = archive.index_for_name(name) else { return Ok(None) };
            let mut bytes = Vec::new();
            let mut member = archive.by_index(at).map_err(damaged)?.take(MAX_MEMBER_BYTES + 1);
            if member.read_to_end(&mut bytes).map_err(damaged)? as u64 > MAX_MEMBER_BYTES {
                refuse!("its {name} is over the limit of 64 MiB; record shorter movies");
            }
            Ok(Some(bytes))
        };
        let (Some(header), Some(log)) = (member("Header.txt")?, member("Input Log.txt")?) else {
            refuse!("it lacks Header.txt or Input Log.txt; give a .bk2 movie from stable-retro");
        };
        let header = String::from_utf8_lossy(&header);
        let field = |key: &str| {
            header.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' ')).map(str::trim)
        };
        if field("MovieVersion") != Some("Retro") {
            refuse!(
                "another emulator made it, whose core would not replay the same here; export its \
                 frames or video from that emulator, and import those"
            );
        } else if let Some(platform) = field("Platform").filter(|&platform| platform != "A26") {
            refuse!(
                "it is for the platform {platform}, and only the Atari 2600 core is pinned; save \
                 its frames as .npz from stable-retro, and import those"
            );
        }
        Ok(Self {
            game: field("GameName").unwrap_or_default().to_owned(),
            state: member("Core.bin")?.filter(|state| !state.is_empty()),
            inputs: parse_log(&String::from_utf8_lossy(&log))?,
        })
    }
}

/// A row is the console's switches, then each player's buttons: `|..|..D..B|`.
fn parse_log(log: &str) -> Result<Vec<Input>, Problem> {
    let mut inputs = Vec::new();
    for (line, row) in (1..).zip(log.lines()).filter(|(_, row)| row.starts_with('|')) {
        let mut input = Input::default();
        let players: Vec<&str> = row.trim_end().split_terminator('|').skip(2).collect();
        if !(1..=2).contains(&players.len()) {
            refuse!("line {line} of its input log is not of one or two players; record it again");
        }
        for (pad, letters) in input.pads.iter_mut().zip(players) {
            for letter in letters.chars().filter(|&letter| letter != '.') {
                pad.buttons = pad.buttons
                    | match letter {
                        'U' => Buttons::UP,
                        'D' => Buttons::DOWN,
                        'L' => Buttons::LEFT,
                        'R' => Buttons::RIGHT,
                        'B' => Buttons::FIRE,
                        'S' | 's' => Buttons::SELECT,
                        _ => refuse!(
                            "line {line} of its input log has the unknown button {letter:?}; record it again"
                        ),
                    };
            }
        }
        inputs.push(input);
    }
    if inputs.is_empty() {
        refuse!("its input log is empty; record it again");
    }
    Ok(inputs)
}
