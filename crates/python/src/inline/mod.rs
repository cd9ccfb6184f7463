//! Contracts that stand in the source: icontract's and deal's decorators, and CrossHair's docstrings.
//!
//! They play two parts. Of the function being checked they are the claim. And since decorators are enforced at run
//! time, they are also code, which every call of a decorated function runs.

mod claim;
mod condition;
mod decorator;
mod docstring;
mod enforce;
mod reentry;
mod slice;
mod survey;

pub(crate) use decorator::{Checks, Condition};
pub(crate) use enforce::{Enforced, Stages, Wrapper};
pub(crate) use survey::contracted_names;
pub use survey::{Contracted, Survey, survey};
