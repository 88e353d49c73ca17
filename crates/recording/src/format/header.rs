//! The header: JSON since version 3, so that a new field needs no new version.

use serde::Deserialize;

use super::record;
use crate::header::{ActionSet, Emulation, Header, PlayerKind};

/// The header of versions 1 and 2.
#[derive(Deserialize)]
struct Binary {
    player: PlayerKind,
    frame_rate: f64,
    aspect: Option<f64>,
    game: Option<String>,
    emulation: Option<Emulation>,
    action_set: Option<ActionSet>,
    lossy: bool,
    seed: Option<u64>,
    participant: String,
    notes: String,
}

pub fn encode(header: &Header) -> Vec<u8> {
    serde_json::to_vec(header).expect("plain fields always make JSON")
}

pub fn decode(version: u16, mut bytes: &[u8]) -> Result<Header, String> {
    let header = if version >= 3 {
        serde_json::from_slice(bytes).map_err(|error| error.to_string())?
    } else {
        let old: Binary = record::take(&mut bytes)?;
        let frame_skip = if version == 2 { record::take(&mut bytes)? } else { 1 };
        let is_session = version == 2 && !bytes.is_empty();
        let (date, late_frames) = if is_session { record::take(&mut bytes)? } else { (None, None) };
        record::end(bytes)?;
        Header {
            frame_skip: Some(frame_skip),
            aspect: old.aspect,
            game: old.game,
            emulation: old.emulation,
            action_set: old.action_set,
            lossy: old.lossy,
            seed: old.seed,
            participant: old.participant,
            notes: old.notes,
            date,
            late_frames,
            ..Header::new(old.player, old.frame_rate)
        }
    };
    if header.is_plausible() { Ok(header) } else { Err("its frame rate is impossible".into()) }
}
