//! Learns and evaluates what each object does.
