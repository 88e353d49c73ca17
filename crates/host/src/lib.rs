//! Loads and steps a libretro core in a child process.
