//! `verify` with no spec: every contract in the code is checked, and the worst verdict stands for all.

use super::plan::{Plan, Unit};
use crate::diagnostic::{Diagnostic, Severity};
use crate::host::{Host, Interruption};
use crate::verify::{self, Request, VerifyResult, VerifyStatus};
use python::Spec;
use serde_json::Value;
use smt::SolverError;

/// One hard function may take at most this share of the time that is left, while others wait.
const SHARE: f64 = 0.5;

/// Higher is worse.
pub(super) fn rank(status: VerifyStatus) -> u8 {
    match status {
        VerifyStatus::Verified => 0,
        VerifyStatus::Unknown => 1,
        VerifyStatus::EncodingError => 2,
        VerifyStatus::ParseError => 3,
        VerifyStatus::Counterexample => 4,
    }
}

/// Whether the spec says nothing that is about one function in particular.
pub(crate) fn is_general(spec: &Value) -> bool {
    Spec::from_json(spec.clone()).is_ok_and(|spec| {
        let has_types = !spec.params.is_empty() || !spec.state.is_empty() || !spec.test_inputs.is_empty();
        spec.function.is_none() && spec.clause_count() == 0 && spec.helpers.is_empty() && !has_types
    })
}

/// The request that checks one unit.
pub(super) fn narrow(request: &Request, unit: &Unit) -> Result<Request, Box<VerifyResult>> {
    let mut spec = request.spec.clone();
    if let Some(name) = &unit.name {
        spec["function"] = name.as_str().into();
    }
    Ok(Request { code: unit.code.clone()?, spec, ..request.clone() })
}

pub fn verify(mut request: Request, host: Host) -> Result<VerifyResult, SolverError> {
    let start = (host.now)();
    let units = if is_general(&request.spec) { Plan::of(&request.code).units } else { Vec::new() };
    if units.is_empty() {
        return verify::verify(request, host);
    }
    request.code.clear();
    let mut results = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let share = if index + 1 == units.len() { 1.0 } else { SHARE };
        let result = match narrow(&request, unit) {
            Err(refusal) => *refusal,
            Ok(_) if index > 0 && !host.has_time() => VerifyResult::interrupted(&Interruption::Timeout),
            Ok(request) => verify::verify(request, host.within((host.deadline - (host.now)()) * share))?,
        };
        results.push(unit.conclude(result));
    }
    Ok(VerifyResult { time_ms: (host.now)() - start, ..merge(results) })
}

/// The first of the worst results, with a note on each other one that is not a proof; or else all the proofs as one.
pub(super) fn merge(mut results: Vec<VerifyResult>) -> VerifyResult {
    let worst = results.iter().enumerate().min_by_key(|(_, result)| std::cmp::Reverse(rank(result.status)));
    let Some((index, _)) = worst else { return VerifyResult::new(VerifyStatus::Unknown, Vec::new()) };
    if results[index].status != VerifyStatus::Verified || results.len() == 1 {
        let mut worst = results.remove(index);
        for other in results.iter().filter(|other| other.status != VerifyStatus::Verified) {
            let (name, first) = (other.function.as_deref().unwrap_or_default(), other.diagnostics.first());
            let message = format!("`{name}` is not proved either: {}", first.map_or("", |first| &first.message));
            let span = first.and_then(|first| first.span.clone());
            worst.diagnostics.push(Diagnostic { span, ..Diagnostic::new(Severity::Note, "other", message) });
        }
        return worst;
    }
    let (mut all, mut names) = (VerifyResult::new(VerifyStatus::Verified, Vec::new()), Vec::new());
    for mut result in results {
        let name = result.function.unwrap_or_default();
        for own in &mut result.properties {
            own.property.name = format!("{name}.{}", own.property.name);
        }
        if result.properties.is_empty() {
            result.assumptions.retain(|assumption| !assumption.starts_with("The contract promises nothing"));
            result
                .assumptions
                .push(format!("`{name}` promises nothing, so it was checked only for crashes and endless loops."));
        }
        result.assumptions.retain(|assumption| !all.assumptions.contains(assumption));
        all.assumptions.extend(result.assumptions);
        all.properties.extend(result.properties);
        all.loops.extend(result.loops);
        all.diagnostics.extend(result.diagnostics);
        all.time_ms += result.time_ms;
        names.push(name);
    }
    VerifyResult { function: Some(names.join(", ")), ..all }
}
