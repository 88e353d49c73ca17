//! The encoding of what a block holds.

use serde::{Deserialize, Serialize};

const MALFORMED: &str = "a record is malformed";

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<{ super::block::MAX_BYTES }>()
}

pub fn encode(record: &impl Serialize, out: &mut Vec<u8>) {
    out.clear();
    bincode::serde::encode_into_std_write(record, out, config()).expect("memory takes any record");
}

/// Reads a value off the front of `bytes`.
pub fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, String> {
    let (value, used) =
        bincode::serde::borrow_decode_from_slice(bytes, config()).map_err(|_| MALFORMED)?;
    *bytes = &bytes[used..];
    Ok(value)
}

/// Refuses bytes that are left over.
pub fn end(rest: &[u8]) -> Result<(), String> {
    if rest.is_empty() { Ok(()) } else { Err(MALFORMED.into()) }
}
