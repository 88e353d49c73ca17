//! Reading the numbers on the screen, and the episodes that they tell of.

pub mod digits;
pub mod episodes;
pub mod glyph;
pub mod line;
