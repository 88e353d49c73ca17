//! What every file of Onlooker's needs: safe output, a format and version, and a hash.

pub mod hash;
pub mod output;
pub mod versioned;
