//! Where players went, as positions over time.
