//! Traces and recordings to maps.
