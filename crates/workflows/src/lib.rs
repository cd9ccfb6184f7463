//! What users ask for. A job runs in a worker, where it may block on the solver; the rest runs beside the caller.

pub mod diagnostic;
pub mod host;
pub mod jobs;
pub mod verify;

pub use python::Spec;
