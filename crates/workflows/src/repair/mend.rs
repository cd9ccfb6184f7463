//! Repair: the search proposes, and only what is then verified from its final text comes back.

use crate::host::{Host, Interruption};
use crate::verify::decide::{Decision, decide};
use crate::verify::{VerifyResult, VerifyStatus, prepare, report};
use ir::Call;
use python::Spec;
use search::repair::{Candidate, EditKind, Search};
use serde::{Deserialize, Serialize};
use smt::SolverError;
use tsify::Tsify;

/// The share of the time left that one proof may take.
const PROOF_SHARE: f64 = 0.5;
/// After this many candidates that could be neither proved nor refuted, the rest will fare no better.
const UNDECIDED_LIMIT: usize = 3;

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

fn kind_name(kind: EditKind) -> String {
    format!("{kind:?}").to_lowercase()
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

    fn accept(&mut self, request: &RepairRequest, Candidate { code, edits, .. }: Candidate) {
        let file = request.file.as_deref().unwrap_or("code.py");
        self.diff = similar::TextDiff::from_lines(&request.code, &code).unified_diff().header(file, file).to_string();
        self.message = format!("verified after {} edit{}", edits.len(), if edits.len() == 1 { "" } else { "s" });
        self.edits = (edits.into_iter())
            .map(|edit| RepairEdit { line: edit.line, kind: kind_name(edit.kind), description: edit.description })
            .collect();
        self.edits.sort_by_key(|edit| edit.line);
        (self.status, self.code) = (RepairStatus::Repaired, Some(code));
    }

    fn search(
        &mut self,
        request: &RepairRequest,
        spec: &Spec,
        failing: &[Call],
        host: Host,
    ) -> Result<(), SolverError> {
        // Loading the solver starts the job again, which is cheapest now.
        if !host.solver.is_loaded() && matches!(host.solver.run(""), Err(SolverError::NotLoaded)) {
            return Err(SolverError::NotLoaded);
        }
        let Some(mut search) = Search::new(&request.code, spec, failing) else { return Ok(()) };
        let mut undecided = Vec::new();
        while undecided.len() < UNDECIDED_LIMIT
            && let Some(candidate) = search.next(u64::MAX, &|| host.has_time())
        {
            let Ok(lowered) = python::lower(&candidate.code, spec) else { continue };
            let share = host.within((host.deadline - (host.now)()) * PROOF_SHARE);
            match decide(&lowered, &[], share)? {
                Decision::Proved(..) => {
                    self.accept(request, candidate);
                    break;
                }
                Decision::Refuted(failing) => search.refute(candidate, &failing.calls),
                Decision::Vacuous(_) | Decision::Open(_) => undecided.push(candidate),
            }
        }
        self.candidates = search.tried;
        match (self.status, undecided.first()) {
            (RepairStatus::Repaired, _) => {}
            (_, Some(Candidate { edits, .. })) => {
                let steps: Vec<String> =
                    edits.iter().map(|own| format!("line {}: {}", own.line, own.description)).collect();
                self.message = format!("this passes every test but could not be proved: {}", steps.join("; "));
            }
            _ if !host.has_time() => self.message = "the time limit was reached before a repair was found".into(),
            _ => {}
        }
        Ok(())
    }
}

pub fn repair(request: RepairRequest, host: Host) -> Result<RepairResult, SolverError> {
    let start = (host.now)();
    let mut result = match prepare(&request.code, request.spec.clone()) {
        Err(refusal) => RepairResult::failed(*refusal, "the code could not be checked"),
        Ok((lowered, spec)) => {
            let decision = decide(&lowered, &[], host)?;
            let failing = if let Decision::Refuted(failing) = &decision { Some(failing.calls.clone()) } else { None };
            let original = VerifyResult { time_ms: (host.now)() - start, ..report(&lowered, &spec, decision) };
            match (failing, original.status) {
                (Some(failing), _) => {
                    let mut result = RepairResult::failed(original, "no small edits make the code meet its contract");
                    result.search(&request, &spec, &failing, host)?;
                    result
                }
                (_, VerifyStatus::Verified) => RepairResult {
                    status: RepairStatus::Repaired,
                    code: Some(request.code),
                    ..RepairResult::failed(original, "the code meets its contract as it is")
                },
                (_, VerifyStatus::Unknown) => {
                    RepairResult::failed(original, "no failing input is known, so there is nothing to mend")
                }
                _ => RepairResult::failed(original, "the code could not be checked"),
            }
        }
    };
    result.time_ms = (host.now)() - start;
    Ok(result)
}
