//! The gate's work inside a worker. Each job starts from source, and keeps nothing.

pub mod check;
pub mod equate;
pub mod explore;
pub mod inputs;
pub mod observe;
pub mod strength;

use super::source::Refusal;
use crate::host::Host;
use crate::jobs::{JobError, serve};
use crate::verify::prepare;
use python::{Lowered, Spec};
use serde::{Deserialize, Serialize};

/// Code under a contract.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Subject {
    pub code: String,
    pub spec: serde_json::Value,
}

impl Subject {
    pub fn new(code: &str, spec: &Spec) -> Subject {
        Subject { code: code.into(), spec: serde_json::json!(spec) }
    }

    fn lower(&self) -> Result<(Lowered, Spec), Refusal> {
        prepare(&self.code, self.spec.clone()).map_err(|mut refused| refused.diagnostics.remove(0).into())
    }
}

/// Why a job has no answer: the solver is missing, or the input is at fault.
pub enum Halt {
    Solver(smt::SolverError),
    Refused(Refusal),
}

impl From<smt::SolverError> for Halt {
    fn from(error: smt::SolverError) -> Halt {
        Halt::Solver(error)
    }
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Halt {
        Halt::Refused(refusal)
    }
}

/// Every job's output is a `Result` whose error is a diagnostic.
fn answer<T>(outcome: Result<T, Halt>) -> Result<Result<T, Refusal>, smt::SolverError> {
    match outcome {
        Ok(output) => Ok(Ok(output)),
        Err(Halt::Refused(refusal)) => Ok(Err(refusal)),
        Err(Halt::Solver(error)) => Err(error),
    }
}

pub(crate) fn job(kind: &str, input: &str, host: Host) -> Result<String, JobError> {
    match kind {
        "gate.check" => serve(input, |subject| answer(check::check(subject, host))),
        "gate.describe" => serve(input, |subject| answer(check::describe(subject))),
        "gate.explore" => serve(input, |subject| answer(explore::explore(subject, host))),
        "gate.strength" => serve(input, |request| answer(strength::assess(request, host))),
        "gate.inputs" => serve(input, |request| answer(inputs::generate(request, host))),
        "gate.shrink" => serve(input, |request| answer(inputs::simplify(request))),
        "gate.observe" => serve(input, |request| answer(observe::observe(request, host))),
        "gate.adapt" => serve(input, |request| answer(equate::adapt(request))),
        "gate.equate" => serve(input, |request| answer(equate::equate(request, host))),
        "gate.lemmas" => serve(input, |request| answer(equate::lemmas(request))),
        _ => Err(JobError::unknown(kind)),
    }
}
