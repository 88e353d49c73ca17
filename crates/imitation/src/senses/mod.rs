//! From measurements of play to a model's discrete sensors and actions.

mod aim;
mod choose;
mod complete;
mod discretise;
mod encoder;
mod formula;
mod readings;
mod response;
mod schema;
mod survey;

pub(super) use complete::complete;
pub(super) use encoder::Encoder;
pub(super) use readings::{Cell, Column, Memory, Readings, identifier};
pub(super) use response::{LAGS, response};
pub use schema::Schema;
pub(super) use schema::{Actions, Quantity, Sensor};
