//! Repair: the search proposes, and only what is then verified from its final text comes back.

use super::case::Case;
use crate::host::{Host, Interruption};
use crate::project;
use crate::verify::decide::{Decision, decide};
use crate::verify::{Request, VerifyResult, VerifyStatus};
use search::repair::{Candidate, Search};
use serde::{Deserialize, Serialize};
use similar::TextDiff;
use smt::SolverError;
use tsify::Tsify;

/// The share of the time left that one proof may take.
const PROOF_SHARE: f64 = 0.5;
/// After this many candidates that could be neither proved nor refuted, the rest will fare no better.
const UNDECIDED_LIMIT: usize = 3;
/// Edits in one file. Two functions that share a helper could otherwise undo each other's repairs for ever.
const EDIT_LIMIT: usize = 50;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RepairRequest {
    pub code: String,
    pub spec: serde_json::Value,
    /// The name in the diff's header.
    pub file: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum RepairStatus {
    Repaired,
    Failed,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
pub struct RepairEdit {
    /// Counted from 1, in the code as it was given.
    pub line: usize,
    #[tsify(
        type = r#""operator" | "constant" | "operand" | "condition" | "guard" | "clamp" | "update" | "removal" | "move""#
    )]
    pub kind: String,
    pub description: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RepairResult {
    /// Code that verifies as it is counts as repaired, with no edits.
    pub status: RepairStatus,
    /// Verified against the whole contract. Absent when the repair failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub edits: Vec<RepairEdit>,
    /// A unified diff from the given code; empty when there are no edits.
    pub diff: String,
    /// What was done, or why nothing was.
    pub message: String,
    /// The verdict on the code as it was given.
    pub original: VerifyResult,
    /// How many edited versions were run.
    pub candidates: usize,
    pub time_ms: f64,
}

impl RepairResult {
    fn failed(original: VerifyResult, message: &str) -> RepairResult {
        RepairResult {
            status: RepairStatus::Failed,
            code: None,
            edits: Vec::new(),
            diff: String::new(),
            message: message.into(),
            original,
            candidates: 0,
            time_ms: 0.0,
        }
    }

    pub fn interrupted(interruption: &Interruption) -> RepairResult {
        let original = VerifyResult::interrupted(interruption);
        let message: String = original.diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect();
        RepairResult::failed(original, &message)
    }
}

/// A search for the repair of one case, and what it has come to.
struct Attempt {
    /// A version that is proved, or why there is none.
    outcome: Result<Candidate, String>,
    tried: usize,
}

fn attempt(case: &Case, host: Host) -> Result<Attempt, SolverError> {
    // Loading the solver starts the job again, which is cheapest now.
    if matches!(host.solver.run(""), Err(SolverError::NotLoaded)) {
        return Err(SolverError::NotLoaded);
    }
    let exhausted = format!("no small edits make `{}` meet its contract", case.lowered.subject);
    let Some(mut search) = Search::new(&case.code, &case.spec, &case.calls, &case.frozen()) else {
        return Ok(Attempt { outcome: Err(exhausted), tried: 0 });
    };
    let mut undecided = Vec::new();
    while undecided.len() < UNDECIDED_LIMIT
        && let Some(candidate) = search.next(u64::MAX, &|| host.has_time())
    {
        let Ok(lowered) = python::lower(&candidate.code, &case.spec) else { continue };
        match decide(&lowered, &[], host.within((host.deadline - (host.now)()) * PROOF_SHARE))? {
            Decision::Proved(..) => return Ok(Attempt { outcome: Ok(candidate), tried: search.tried }),
            Decision::Refuted(failing) => search.refute(candidate, &failing.calls),
            Decision::Vacuous(_) | Decision::Open(_) => undecided.push(candidate),
        }
    }
    let reason = match undecided.first() {
        Some(Candidate { edits, .. }) => {
            let steps: Vec<String> =
                edits.iter().map(|own| format!("line {}: {}", own.line, own.description)).collect();
            format!("this passes every test but could not be proved: {}", steps.join("; "))
        }
        None if host.has_time() => exhausted,
        None => "the time limit was reached before a repair was found".into(),
    };
    Ok(Attempt { outcome: Err(reason), tried: search.tried })
}

/// The line of `given` that a line of an edited `code` comes from.
fn line_in(given: &str, code: &str, line: usize) -> usize {
    let diff = TextDiff::from_lines(given, code);
    let change = diff.ops().iter().find(|change| change.new_range().contains(&(line - 1)));
    change.map_or(line, |own| own.old_range().start + (line - own.new_range().start).min(own.old_range().len()).max(1))
}

/// Mends one refuted function after another, until the whole text is verified or one of them resists.
fn mend(request: &RepairRequest, result: &mut RepairResult, host: Host) -> Result<(), SolverError> {
    let (mut code, mut verdict, mut edits) = (request.code.clone(), result.original.clone(), Vec::new());
    let mut drifts = false;
    while verdict.status != VerifyStatus::Verified {
        let Some(case) = Case::of(&code, &request.spec, &verdict).filter(|_| edits.len() < EDIT_LIMIT) else {
            let name = verdict.function.unwrap_or_default();
            result.message = match verdict.status {
                _ if !edits.is_empty() => {
                    format!("`{name}` is not proved, so name the function that is to be repaired")
                }
                VerifyStatus::Unknown => "no failing input is known, so there is nothing to mend".into(),
                _ => "the code could not be checked".into(),
            };
            return Ok(());
        };
        let Attempt { outcome, tried } = attempt(&case, host)?;
        result.candidates += tried;
        let candidate = match outcome {
            Ok(candidate) => candidate,
            Err(reason) => {
                result.message = reason;
                return Ok(());
            }
        };
        edits.extend(candidate.edits.iter().map(|edit| RepairEdit {
            line: line_in(&request.code, &code, edit.line),
            kind: format!("{:?}", edit.kind).to_lowercase(),
            description: edit.description.clone(),
        }));
        drifts |= candidate.drift() > 0;
        if case.is_whole() {
            code = candidate.code;
            break;
        }
        code = candidate.applied_to(&case.code, &code).unwrap_or(code);
        verdict = check(&code, &request.spec, host)?;
    }
    let file = request.file.as_deref().unwrap_or("code.py");
    edits.sort_by_key(|edit| edit.line);
    result.diff = TextDiff::from_lines(&request.code, &code).unified_diff().header(file, file).to_string();
    result.message = match edits.len() {
        0 => "the code meets its contract as it is".into(),
        1 => "verified after 1 edit".into(),
        count => format!("verified after {count} edits"),
    };
    if drifts {
        result.message.push_str("; some inputs that met the contract before now have another outcome");
    }
    (result.status, result.code, result.edits) = (RepairStatus::Repaired, Some(code), edits);
    Ok(())
}

fn check(code: &str, spec: &serde_json::Value, host: Host) -> Result<VerifyResult, SolverError> {
    project::verify(Request { code: code.into(), spec: spec.clone(), ..Request::default() }, host)
}

pub fn repair(request: RepairRequest, host: Host) -> Result<RepairResult, SolverError> {
    let start = (host.now)();
    let mut result = RepairResult::failed(check(&request.code, &request.spec, host)?, "");
    mend(&request, &mut result, host)?;
    result.time_ms = (host.now)() - start;
    Ok(result)
}
