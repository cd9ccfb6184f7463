//! The intermediate representation of a program and its contract, and the interpreter that runs both.
//!
//! The interpreter raises only what CPython surely raises. Where it is not sure, it stops as unsupported.

mod builtin;
mod check;
mod code;
mod exception;
mod interp;
mod ops;
mod show;
mod task;
mod value;
mod walk;

pub use builtin::{Builtin, Method};
pub use check::{Call, Cause, Failure, Outcome, Run, Runner};
pub use code::*;
pub use exception::{Exception, Exceptions};
pub use interp::{DEPTH_LIMIT, Frame, Machine, Observer, Stop};
pub use task::*;
pub use value::{Key, Object, Value};
pub use walk::Node;
