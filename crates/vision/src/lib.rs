//! Finds and follows objects from pixels.
