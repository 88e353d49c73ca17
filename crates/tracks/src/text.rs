//! Tracks as CSV and as MOTChallenge text.
