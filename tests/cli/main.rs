//! End-to-end tests of the `onlooker` binary. They make one program, to link it only once.

mod arrays;
mod audit;
mod behaviour;
mod datasets;
mod demo;
mod episodes;
mod exchange;
mod explore;
mod golden;
mod help;
mod host;
mod imitate;
mod judge;
mod maps;
mod markup;
mod readme;
mod record;
mod rules;
mod scores;
mod setup;
mod sprites;
mod study;
mod summary;
mod support;
mod track;
mod window;
