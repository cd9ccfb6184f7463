//! The job that judges a candidate.

use super::brief::{Parameters, parameters};
use crate::diagnostic::{Diagnostic, Severity};
use crate::host::Host;
use crate::verify::decide::decide;
use crate::verify::{Counterexample, Request, VerifyResult, VerifyStatus, prepare, report};
use ir::Call;
use python::{Lowered, value_from_json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smt::SolverError;

#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub request: Request,
    pub parameters: Option<Parameters>,
    /// What broke the candidates before it.
    pub earlier: Vec<Counterexample>,
}

/// The same input for this code, if it takes it.
fn call(lowered: &Lowered, example: &Counterexample) -> Option<Call> {
    let task = Some(&lowered.task).filter(|task| task.class.is_none())?;
    let state = Value::Object(example.pre_state.clone());
    let args = task.entries[0].params.iter().map(|(name, kind)| {
        value_from_json(if &**name == "self" { &state } else { example.inputs.get(&**name)? }, kind, &task.program)
    });
    Some(Call { entry: 0, args: args.collect::<Option<_>>()? })
}

fn wrong_parameters(subject: &str, expected: &Parameters) -> VerifyResult {
    let shown =
        expected.iter().map(|(name, kind)| kind.as_ref().map_or(name.clone(), |kind| format!("{name}: {kind}")));
    let message = format!("`{subject}` must take exactly ({})", shown.collect::<Vec<_>>().join(", "));
    VerifyResult::new(VerifyStatus::EncodingError, vec![Diagnostic::new(Severity::Error, "signature", message)])
}

pub fn check(
    Candidate { request, parameters: expected, earlier }: Candidate,
    host: Host,
) -> Result<VerifyResult, SolverError> {
    let start = (host.now)();
    let result = match (prepare(&request.code, request.spec), expected) {
        (Err(refusal), _) => *refusal,
        (Ok((lowered, _)), Some(expected)) if parameters(&lowered) != expected => {
            wrong_parameters(&lowered.subject, &expected)
        }
        (Ok((mut lowered, spec)), _) => {
            let known: Vec<Call> = earlier.iter().filter_map(|example| call(&lowered, example)).collect();
            lowered.examples.splice(..0, known);
            report(&lowered, &spec, decide(&lowered, &request.hints, host)?)
        }
    };
    Ok(VerifyResult { time_ms: (host.now)() - start, ..result })
}
