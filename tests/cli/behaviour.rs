//! `learn`, `eval` and Table I.
