//! Tells a copy of some play from other play, whatever file it is in.

use anyhow::Result;
use onlooker_files::hash;

use super::source::Source;

/// One frame in so many is hashed.
const STRIDE: u64 = 30;

/// A hash of the pictures of the first `frames`. Labels, inputs and the file's format are no part of it.
pub fn fingerprint(source: &Source, frames: u64) -> Result<String> {
    let (mut hashes, mut count) = (String::new(), 0);
    source.clone().with_progress(|_| {}).read_range(0..frames, |number, step| {
        if number.is_multiple_of(STRIDE) {
            hashes += &hash::of_bytes(&step.frame.to_rgb());
        }
        count += 1;
        Ok(())
    })?;
    Ok(hash::of_bytes(format!("{count} {hashes}").as_bytes())[..16].to_owned())
}
