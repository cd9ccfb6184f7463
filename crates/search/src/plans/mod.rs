//! Finds a plan that may prove a task with loops, recursion or a class.

use ir::Call;
use prover::{Encoding, Plan, Prover};
use python::Lowered;
use smt::SolverError;

/// The plan that the source's own comments give.
pub fn annotated(lowered: &Lowered) -> Plan {
    let mut plan = Plan::default();
    for annotation in &lowered.task.annotations {
        let site = plan.sites.entry(annotation.site).or_default();
        if annotation.is_measure { &mut site.measures } else { &mut site.invariants }.push(annotation.clause.clone());
    }
    plan
}

/// Offers plans to `attempt`, the likeliest first, until it accepts one.
pub fn propose(
    lowered: &Lowered,
    _: &Encoding,
    _: &[Vec<Call>],
    _: &[String],
    _: Prover,
    attempt: &mut dyn FnMut(Plan) -> Result<bool, SolverError>,
) -> Result<(), SolverError> {
    attempt(annotated(lowered)).map(drop)
}
