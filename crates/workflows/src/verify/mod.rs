//! Code and a spec in, a verdict out.

pub mod counterexample;
pub mod decide;
mod explain;
pub mod render;
mod result;

pub use counterexample::{Counterexample, Literals};
pub use result::{Invariants, Property, PropertyResult, PropertyStatus, VerifyResult, VerifyStatus};

use crate::diagnostic::{Diagnostic, Severity};
use crate::host::Host;
use crate::jobs::JobError;
use decide::{Decision, EFFORTS, decide};
use ir::{Exception, Runner};
use python::{Lowered, Spec};
use search::inputs::Failing;
use serde::{Deserialize, Serialize};
use smt::SolverError;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    pub code: String,
    pub spec: serde_json::Value,
    /// Decide each property, rather than stop at the first that is broken.
    pub all_properties: bool,
    /// Guessed loop invariants, in Python. They are checked like any other.
    pub hints: Vec<String>,
}

/// The task, or the result that says why there is none.
pub fn prepare(code: &str, spec: serde_json::Value) -> Result<(Lowered, Spec), Box<VerifyResult>> {
    let spec = Spec::from_json(spec).map_err(|error| VerifyResult::refused(error, &[]))?;
    Ok((python::lower(code, &spec).map_err(|rejected| VerifyResult::refused(rejected.error, &rejected.sources))?, spec))
}

pub fn verify(request: Request, host: Host) -> Result<VerifyResult, SolverError> {
    let start = (host.now)();
    let mut result = match prepare(&request.code, request.spec) {
        Ok((mut lowered, spec)) => {
            let mut result = report(&lowered, &spec, decide(&lowered, &request.hints, host)?);
            if request.all_properties {
                decide_each(&mut lowered, &request.hints, &mut result, host)?;
            }
            result
        }
        Err(refusal) => *refusal,
    };
    result.time_ms = (host.now)() - start;
    Ok(result)
}

fn counterexample(lowered: &Lowered, failing: &Failing) -> Counterexample {
    Counterexample::new(
        &lowered.task,
        &failing.calls,
        &Runner { task: &lowered.task, fuel: u64::MAX }.run(&failing.calls),
    )
}

pub fn report(lowered: &Lowered, spec: &Spec, decision: Decision) -> VerifyResult {
    let task = &lowered.task;
    let mut result = VerifyResult {
        function: Some(lowered.subject.clone()),
        assumptions: explain::assumptions(lowered, spec),
        ..VerifyResult::new(VerifyStatus::Unknown, Vec::new())
    };
    match decision {
        Decision::Proved(_, plan) => {
            (result.status, result.loops) = (VerifyStatus::Verified, explain::invariants(task, &plan))
        }
        Decision::Vacuous(entry) => {
            (result.status, result.diagnostics) =
                (VerifyStatus::EncodingError, vec![explain::vacuous(task, &task.entries[entry])])
        }
        Decision::Refuted(failing) => {
            let (violated, diagnostic) = explain::failure(task, spec, &failing);
            (result.status, result.diagnostics) = (VerifyStatus::Counterexample, vec![diagnostic]);
            (result.property_violated, result.counterexample) =
                (Some(violated), Some(counterexample(lowered, &failing)));
        }
        Decision::Open(doubt) => {
            result.diagnostics = explain::doubt(task, &doubt);
            result.loops = doubt.open.map_or(Vec::new(), |(_, plan)| explain::invariants(task, &plan));
        }
    }
    let warnings = lowered.warnings.iter().map(|warning| Diagnostic {
        severity: Severity::Warning,
        ..Diagnostic::of_error(warning.clone(), &task.program.sources)
    });
    result.diagnostics.extend(warnings);
    for own in task.entries.iter().flat_map(|entry| &entry.ensures) {
        let property = explain::property(own, spec);
        let status = match result.status {
            _ if result.properties.iter().any(|known| known.property == property) => continue,
            VerifyStatus::Verified => PropertyStatus::Proved,
            _ if result.property_violated.as_ref() == Some(&property) => PropertyStatus::Broken,
            _ => PropertyStatus::Unknown,
        };
        result.properties.push(PropertyResult { property, status, counterexample: None });
    }
    result
}

/// Decides each open property on its own, for the calls that return.
fn decide_each(
    lowered: &mut Lowered,
    hints: &[String],
    result: &mut VerifyResult,
    host: Host,
) -> Result<(), SolverError> {
    let promised: Vec<Vec<ir::Property>> = lowered.task.entries.iter().map(|entry| entry.ensures.clone()).collect();
    let mut left = result.properties.len() as f64;
    for outcome in result.properties.iter_mut().filter(|_| result.status != VerifyStatus::EncodingError) {
        let share = host.within((host.deadline - (host.now)()) / left);
        left -= 1.0;
        if outcome.status != PropertyStatus::Unknown {
            outcome.counterexample = result.counterexample.clone();
            continue;
        }
        for (entry, promised) in lowered.task.entries.iter_mut().zip(&promised) {
            // After a crash, which is reported already, nothing is promised.
            let survives = |own: &ir::Property| {
                own.survives_exceptions
                    && result.counterexample.as_ref().is_none_or(|example| example.exception.is_none())
            };
            entry.ensures = promised
                .iter()
                .filter(|own| own.name == outcome.property.name)
                .map(|own| ir::Property { survives_exceptions: survives(own), ..own.clone() })
                .collect();
            entry.raises = vec![Exception::ANY];
            lowered.task.program.functions[entry.function].must_return = false;
        }
        match decide(lowered, hints, share)? {
            Decision::Proved(..) => outcome.status = PropertyStatus::Proved,
            Decision::Refuted(failing) if matches!(failing.failure.cause, ir::Cause::Property(..)) => {
                (outcome.status, outcome.counterexample) =
                    (PropertyStatus::Broken, Some(counterexample(lowered, &failing)));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The obligations as one SMT-LIB script: `unsat` means that the contract holds. Loops are cut at the invariants
/// that comments give.
pub fn encode_method(request: Request) -> Result<String, JobError> {
    let refuse = |refusal: Box<VerifyResult>| {
        JobError::Failed(refusal.diagnostics.iter().map(|diagnostic| diagnostic.render("code", false)).collect())
    };
    let (lowered, _) = prepare(&request.code, request.spec).map_err(refuse)?;
    let (task, encoding) = (&lowered.task, prover::encode(&lowered.task, &search::plans::annotated(&lowered)));
    let mut names = encoding.names(task);
    for obligation in &encoding.obligations {
        let source = task.program.sources.get(obligation.span.source as usize).filter(|_| obligation.span.source > 0);
        let place = source.map_or_else(
            || format!("line {}", task.program.line(obligation.span)),
            |source| source.name.replace(char::is_control, " "),
        );
        names.push((format!("a failure at {place}"), obligation.fails));
    }
    let script = smt::script(
        smt::any(encoding.obligations.iter().map(|obligation| obligation.fails)),
        smt::Effort { depth: 3, ..EFFORTS[2] },
        &names,
    );
    Ok(format!("; `unsat` means that {} meets its contract.\n{script}", lowered.subject))
}
