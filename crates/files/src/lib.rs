//! What every file of Onlooker's needs: safe output, a format and version, a hash, and the one
//! reader of tables.

pub mod hash;
pub mod output;
pub mod table;
pub mod versioned;
