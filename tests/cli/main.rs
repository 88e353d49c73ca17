//! End-to-end tests of the `onlooker` binary. They make one program, to link it only once.

mod behaviour;
mod maps;
mod support;
