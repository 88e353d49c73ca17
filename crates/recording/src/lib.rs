//! The recording format, with import and export.
