//! Turns a task into proof obligations and has the solver discharge them. Only this crate makes a [`Proof`].
//!
//! Paths are merged, never enumerated. What cannot be modelled exactly becomes an obligation that it is never reached.

mod encode;
mod exec;
mod exhaust;
mod heap;
mod ops;
mod plan;
mod prove;
mod shape;
mod sym;
mod witness;

pub use encode::{Encoding, Goal, Obligation, encode};
pub use exhaust::{Exhaustion, exhaust};
pub use plan::{Induction, Loops, Plan, Site};
pub use prove::{Budget, Proof, Prover, Verdict};
