//! The prover with no search for counterexamples in front of it, which would hide a false proof.

use super::{FUEL, RLIMIT, Written};
use crate::host::Host;
use crate::jobs::JobError;
use crate::verify::{decide::EFFORTS, prepare};
use ir::Call;
use prover::{Budget, Exhaustion, Loops, Plan, Prover, Verdict, encode, exhaust};
use serde::Deserialize;
use std::cell::Cell;

const UNROLLING: usize = 3;
const QUERY_LIMIT: usize = 60;
const EXHAUST_LIMIT: usize = 1000;

#[derive(Deserialize)]
pub(super) struct Request {
    code: String,
    spec: serde_json::Value,
    /// Runs that meet the contract, from which invariants are guessed.
    #[serde(default)]
    examples: Vec<Vec<Written>>,
}

/// `proved`, `open` or `refused`.
pub(super) fn prove(request: Request, host: Host) -> Result<&'static str, JobError> {
    let Ok((lowered, _)) = prepare(&request.code, request.spec) else { return Ok("refused") };
    let examples = request.examples.iter().map(|calls| calls.iter().map(|call| call.call(&lowered)).collect());
    let (task, corpus): (_, Vec<Vec<Call>>) = (&lowered.task, examples.collect::<Result<_, _>>()?);
    // A count of queries, unlike the clock, gives the same answer on every machine.
    let asked = Cell::new(0);
    let has_time = || asked.replace(asked.get() + 1) < QUERY_LIMIT && host.has_time();
    let efforts = EFFORTS.map(|effort| smt::Effort { rlimit: RLIMIT, ..effort });
    let prover = Prover { task, solver: host.solver, budget: Budget { efforts: &efforts, has_time: &has_time } };
    let plain = encode(task, &Plan::default());
    let mut is_proved = matches!(exhaust(task, &plain, EXHAUST_LIMIT, FUEL, &|| true), Exhaustion::Proved(_));
    let mut attempt = |plan: Plan| -> Result<bool, smt::SolverError> {
        is_proved = is_proved || matches!(prover.prove(&plan, &mut |_| false)?, Verdict::Proved(_));
        Ok(is_proved)
    };
    if !attempt(search::plans::annotated(&lowered))?
        && (!plain.loops.is_empty() || !plain.recursive.is_empty() || task.class.is_some())
        && !attempt(Plan { loops: Loops::Unroll(UNROLLING), ..Plan::default() })?
    {
        search::plans::propose(&lowered, &plain, &corpus, &[], prover, &mut |plan, _| attempt(plan))?;
    }
    Ok(if is_proved { "proved" } else { "open" })
}
