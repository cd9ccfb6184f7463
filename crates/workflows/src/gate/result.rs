//! What `gate`, `equivalent` and `replay` answer.

use crate::diagnostic::Diagnostic;
use crate::verify::{Counterexample, Property, VerifyResult};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum GateVerdict {
    FullPass,
    PartialPass,
    HardReject,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum GateName {
    Gate1Deterministic,
    Gate2Consistency,
    Gate3Candidates,
    Gate4Behavioral,
}

#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum GateStatus {
    Passed,
    Failed,
    /// It ran and found nothing, but could not establish what it is for.
    Inconclusive,
    #[default]
    Skipped,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum PythonRuntime {
    Interpreter,
    Cpython,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum WeaknessKind {
    Stub,
    Mutant,
}

/// Other code that also meets the spec, on every input that was tried.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct SpecWeakness {
    pub kind: WeaknessKind,
    /// The stub's body, or the mutant's changed line.
    pub code: String,
    pub message: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DeterministicGate {
    pub status: GateStatus,
    pub summary: String,
    /// The proof, the counterexample or the reason for neither, as `verify` gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<VerifyResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime: Option<PythonRuntime>,
    pub weaknesses: Vec<SpecWeakness>,
    /// Whether the code ignores its input, or hands it back, and the spec lets it.
    pub is_stub: bool,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum ConsistencyCheckName {
    AnnoSound,
    AnnoComplete,
    Doc2code,
    Doc2anno,
    Code2doc,
    Anno2doc,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum DecidedBy {
    Solver,
    Testing,
    Llm,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ConsistencyCheck {
    pub name: ConsistencyCheckName,
    /// What the check asks, in a sentence.
    pub question: String,
    pub status: GateStatus,
    pub evidence: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<DecidedBy>,
    /// The code, spec or prose that the checker wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reconstruction: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct ConsistencyGate {
    pub status: GateStatus,
    pub summary: String,
    /// Always the six, in the same order.
    pub checks: Vec<ConsistencyCheck>,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum GateStopReason {
    Passed,
    MaxCandidates,
    Plateau,
    SameError,
    CallLimit,
    /// The spec is malformed, empty or at odds with the intent, which no code can mend.
    SpecAtFault,
    LlmError,
    Aborted,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct GateAttempt {
    /// Counted from 1.
    pub candidate: u32,
    /// 0 for a candidate's first version.
    pub retry: u32,
    pub code: String,
    pub verdict: GateVerdict,
    pub summary: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CandidatesGate {
    pub status: GateStatus,
    pub summary: String,
    pub attempts: Vec<GateAttempt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stop_reason: Option<GateStopReason>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct BranchCoverage {
    /// Each condition and each `for` has two branches.
    pub total: usize,
    pub covered: usize,
    /// Those of the covered that only an input from the solver reached.
    pub solved: usize,
    /// The lines with a branch that no input took.
    pub uncovered: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct GateComparison {
    /// `example 1`, `reference` or `candidate 2`.
    pub against: String,
    pub status: GateStatus,
    pub evidence: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct BehavioralGate {
    pub status: GateStatus,
    pub summary: String,
    /// Runs that met the precondition and passed.
    pub runs: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<BranchCoverage>,
    pub comparisons: Vec<GateComparison>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct Gates {
    pub gate1_deterministic: DeterministicGate,
    pub gate2_consistency: ConsistencyGate,
    pub gate3_candidates: CandidatesGate,
    pub gate4_behavioral: BehavioralGate,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct GateUsage {
    pub calls: u32,
    /// The most calls that the budget allows.
    pub call_limit: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct GateResult {
    pub verdict: GateVerdict,
    pub gates_passed: Vec<GateName>,
    pub gates: Gates,
    /// The code that the verdict is about: the given code, or the best candidate.
    pub code: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property_violated: Option<Property>,
    /// What a person should look at.
    pub review: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub usage: GateUsage,
    pub time_ms: f64,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum EquivalenceStatus {
    Equivalent,
    Different,
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct EquivalenceResult {
    pub status: EquivalenceStatus,
    pub message: String,
    /// The inputs on which both were run and agreed.
    pub agreed: usize,
    /// An input on which they differ, with what the first program does on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    /// The same input, with what the second program does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<Counterexample>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum ReplayOutcome {
    /// The run breaks the contract.
    Violated,
    Passed,
    /// The input does not meet the precondition.
    Excluded,
    TooSlow,
    /// The run says nothing about the code: it needed something that it cannot have here.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ReplayResult {
    pub outcome: ReplayOutcome,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property_violated: Option<Property>,
    /// The input, with what CPython made of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Counterexample>,
}

impl Gates {
    pub fn overview(&self) -> [(GateName, GateStatus, &str); 4] {
        [
            (GateName::Gate1Deterministic, self.gate1_deterministic.status, &self.gate1_deterministic.summary),
            (GateName::Gate2Consistency, self.gate2_consistency.status, &self.gate2_consistency.summary),
            (GateName::Gate3Candidates, self.gate3_candidates.status, &self.gate3_candidates.summary),
            (GateName::Gate4Behavioral, self.gate4_behavioral.status, &self.gate4_behavioral.summary),
        ]
    }
}

impl GateStatus {
    /// The worst of `parts`, leaving out the skipped.
    pub fn of(parts: impl IntoIterator<Item = GateStatus>) -> GateStatus {
        let parts: Vec<GateStatus> = parts.into_iter().collect();
        let worst_first = [GateStatus::Failed, GateStatus::Inconclusive, GateStatus::Passed];
        worst_first.into_iter().find(|status| parts.contains(status)).unwrap_or_default()
    }
}

/// A variant's name, as JSON spells it.
pub(super) fn label(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
}
