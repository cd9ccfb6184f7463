//! Compliance policies: named rules over typed facts, checked exactly and analysed by a solver.

mod bedrock;
pub mod check;
mod document;
mod error;
mod expr;
pub mod language;
mod model;
mod number;
pub mod rows;
mod smtlib;
pub mod solve;
mod typing;

pub use document::{Formula, PolicyDocument};
pub use error::{Error, Result};
pub use model::{Policy, PolicyVariable, VariableType};
