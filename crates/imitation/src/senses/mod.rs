//! From measurements of play to a model's discrete sensors and actions.

mod aim;
mod choose;
mod complete;
mod discretise;
mod encoder;
mod formula;
mod readings;
mod schema;
mod survey;

pub(super) use aim::{Catch, ROUTES};
pub(super) use choose::Steering;
pub(super) use complete::complete;
pub(super) use encoder::Encoder;
pub(super) use formula::Formula;
pub(super) use readings::{Cell, Column, LONGEST_LAG, Memory, Readings, identifier};
pub use schema::Schema;
pub(super) use schema::{Actions, Quantity, Sensor};
