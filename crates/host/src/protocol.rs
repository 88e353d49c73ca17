//! What the host and its child say to each other.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use onlooker_scene::Pad;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Wiring;

/// The libretro id of the standard joypad.
pub const JOYPAD: u32 = libretro_sys::DEVICE_JOYPAD;
const MAX_MESSAGE_BYTES: usize = 128 << 20;

/// A core, a game and how to run them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Config {
    #[serde(with = "any_path")]
    pub core: PathBuf,
    #[serde(with = "any_path")]
    pub rom: PathBuf,
    /// Core options that must exist and take these values.
    pub options: BTreeMap<String, String>,
    /// Core options to set where the core offers them.
    pub preferred_options: BTreeMap<String, String>,
    /// The libretro device on each port.
    pub devices: [u32; 2],
    /// Whether each tick brings the console's memory.
    pub ram: bool,
    /// Whether each tick brings its sound.
    pub sound: bool,
    /// The program that hosts the core. The crate's documentation gives the default.
    #[serde(skip)]
    pub program: Option<PathBuf>,
    /// What [`crate::Core::wire`] does.
    #[serde(skip)]
    pub wiring: Wiring,
    /// What the device on port 0 fires with, where that is not the joypad's B.
    #[serde(skip)]
    pub fire: onlooker_scene::Buttons,
}

impl Config {
    pub fn new(core: impl Into<PathBuf>, rom: impl Into<PathBuf>) -> Self {
        Self {
            core: core.into(),
            rom: rom.into(),
            options: BTreeMap::new(),
            preferred_options: BTreeMap::new(),
            devices: [JOYPAD; 2],
            ram: false,
            sound: false,
            program: None,
            wiring: Wiring::Direct,
            fire: Default::default(),
        }
    }
}

/// Serde refuses a path that is not Unicode, but takes any `OsString`.
mod any_path {
    use super::*;

    pub fn serialize<S: serde::Serializer>(
        path: &std::path::Path,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(out)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(from).map(PathBuf::from)
    }
}

/// What a core says of itself once its game is loaded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CoreInfo {
    pub name: String,
    pub version: String,
    pub frame_rate: f64,
    /// Stereo samples a second.
    pub sample_rate: f64,
    /// The picture's width over its height, as it should be shown.
    pub aspect: f64,
    /// Every option that the core offers, with the value in force.
    pub options: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Run([Pad; 2]),
    /// Answered by nothing, unless the core refuses it.
    LoadState(Vec<u8>),
    /// Answered by the time that these frames took, with their pictures thrown away.
    Time(Vec<[Pad; 2]>),
}

/// What one frame changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Ran {
    pub size: [usize; 2],
    /// The rows that changed. Their pixels follow the message, at three bytes each.
    pub rows: Vec<u16>,
    pub ram: Vec<u8>,
    pub sound: Vec<i16>,
    /// The frame rate and the sample rate, if the core has just changed them.
    pub rates: Option<[f64; 2]>,
}

/// Sends a message and any plain bytes after it in one write, so the reader wakes once.
pub fn send(
    out: &mut impl Write,
    buffer: &mut Vec<u8>,
    message: &impl Serialize,
    tail: &[u8],
) -> io::Result<()> {
    buffer.clear();
    buffer.extend([0; 4]);
    let length =
        bincode::serde::encode_into_std_write(message, buffer, bincode::config::standard());
    buffer[..4].copy_from_slice(&(length.map_err(io::Error::other)? as u32).to_le_bytes());
    buffer.extend(tail);
    out.write_all(buffer)
}

pub fn receive<T: DeserializeOwned>(from: &mut impl Read, buffer: &mut Vec<u8>) -> io::Result<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_MESSAGE_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    buffer.resize(length, 0);
    from.read_exact(buffer)?;
    let decoded = bincode::serde::decode_from_slice(buffer, bincode::config::standard());
    decoded.map(|(message, _)| message).map_err(io::Error::other)
}
