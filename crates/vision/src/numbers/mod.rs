//! Reading the numbers on the screen, and the episodes that they tell of.

pub mod debounce;
pub mod digits;
pub mod glyph;
pub mod line;
pub mod pooling;
