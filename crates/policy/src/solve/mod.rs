//! Questions about a policy that need a solver. All facts that come back have been run through the evaluator.

mod analyze;
mod compare;
mod query;
mod session;
mod suggest;

pub use analyze::{PolicyAnalysis, PolicyConsistency, analyze, consistency, is_consistent};
pub use compare::{PolicyComparison, PolicyDifference, PolicyRelation, Side, compare};
pub use query::{QueryAnswer, query};
pub use suggest::{PolicySuggestion, suggest};

use crate::check::Scenario;
use crate::error::Error;
use smt::{Solver, SolverError};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub solver: &'a dyn Solver,
    pub has_time: &'a dyn Fn() -> bool,
}

#[derive(Debug)]
pub enum Failure {
    Solver(SolverError),
    Refused(Error),
    Undecided,
}

pub type Solved<T> = Result<T, Failure>;

impl From<SolverError> for Failure {
    fn from(error: SolverError) -> Failure {
        Failure::Solver(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Refused(error)
    }
}

/// For work that can go on when one question is too hard.
fn if_decided<T>(answer: Solved<T>) -> Solved<Option<T>> {
    match answer {
        Err(Failure::Undecided) => Ok(None),
        other => other.map(Some),
    }
}
