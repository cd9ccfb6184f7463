//! What users ask for. A job runs in a worker, where it may block on the solver; the rest runs beside the caller.

pub mod compliance;
pub mod diagnostic;
pub mod gate;
pub mod host;
pub mod jobs;
mod probe;
pub mod problems;
pub mod project;
pub mod repair;
pub mod synthesis;
pub mod verify;

pub use python::Spec;
