//! Python source and a spec, to a task in the intermediate representation.
//!
//! Only what is listed here is let through: anything else is an error that names it, never an approximation.

mod contract;
mod error;
mod inline;
mod lower;
mod module;
mod names;
mod source;
mod spec;
mod syntax;
mod types;

pub use contract::{Lowered, Rejected, lower};
pub use error::{Error, ErrorKind};
pub use inline::{Contracted, Survey, survey};
pub use source::{Code, clean};
pub use spec::{Clauses, Spec};
pub use syntax::{NESTING_LIMIT, SOURCE_LIMIT};
pub use types::value_from_json;
