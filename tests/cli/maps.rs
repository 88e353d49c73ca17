//! `map` and its experiments.
