//! One runner for each table and curve.
