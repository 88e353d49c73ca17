//! Play from any file or from memory, and the tracker that is fitted to it.

mod clips;
pub mod fingerprint;
pub mod inputs_csv;
pub mod repair;
pub mod source;
pub mod tracker;
pub mod tracks_csv;
