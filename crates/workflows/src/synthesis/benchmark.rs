//! Many problems in a row: a model's attempts at them or, without one, the checks of their own programs.

use super::cegis::{Tools, synthesize};
use super::result::{SolvedBy, SynthesisEvent, SynthesisResult, SynthesisSettings, SynthesisStatus};
use crate::problems::Problem;
use crate::verify::VerifyStatus;
use llm::{LlmError, Model, Usage};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tsify::Tsify;

/// Errors that are about one problem. Any other would come again, so it ends the benchmark.
const LOCAL_ERRORS: [&str; 7] =
    ["bad_spec", "empty", "truncated", "refused", "prompt_too_long", "interrupted", "timeout"];

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum BenchmarkMode {
    Check,
    Synthesis,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct BenchmarkRow {
    pub id: String,
    pub name: String,
    pub category: String,
    /// Solved or, without a model, its solution verified and its buggy version refuted.
    pub passed: bool,
    /// In a few words.
    pub outcome: String,
    /// Whether `repair` made the code that verifies.
    pub repaired: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub solution: Option<VerifyStatus>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub buggy: Option<VerifyStatus>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<SynthesisResult>,
    pub time_ms: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct BenchmarkReport {
    /// Of this format.
    pub version: u32,
    pub mode: BenchmarkMode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub settings: SynthesisSettings,
    /// The problems asked for. A run that ended early has fewer rows, and an `error`.
    pub total: usize,
    pub passed: usize,
    pub repaired: usize,
    pub rows: Vec<BenchmarkRow>,
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[tsify(type = "{ code: string; message: string }")]
    pub error: Option<LlmError>,
    pub time_ms: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BenchmarkEvent {
    Start { id: String, index: usize, total: usize },
    Synthesis { id: String, event: SynthesisEvent },
    Row { row: Box<BenchmarkRow>, index: usize, total: usize },
}

impl BenchmarkRow {
    async fn check(&mut self, problem: &Problem, use_repair: bool, tools: Tools<'_>) -> Result<(), LlmError> {
        let spec = json!(problem.spec);
        for (code, status) in [(&problem.solution, &mut self.solution), (&problem.buggy, &mut self.buggy)] {
            if !code.is_empty() {
                *status = Some(tools.verdict("verify", json!({ "code": code, "spec": spec })).await?.status);
            }
        }
        self.repaired = use_repair
            && self.buggy == Some(VerifyStatus::Counterexample)
            && tools.repair(&problem.buggy, &spec).await?.is_some();
        let fault = match (self.solution, self.buggy) {
            (None, None) => Some("nothing to check"),
            (Some(status), _) if status != VerifyStatus::Verified => Some("solution not verified"),
            (_, Some(status)) if status != VerifyStatus::Counterexample => Some("bug not found"),
            _ => None,
        };
        (self.passed, self.outcome) = (fault.is_none(), fault.unwrap_or("passed").into());
        Ok(())
    }

    fn record(&mut self, result: SynthesisResult) -> Result<(), LlmError> {
        self.passed = result.status == SynthesisStatus::Success;
        self.repaired = result.solved_by == Some(SolvedBy::Repair);
        self.outcome = match &result.error {
            Some(error) => format!("error: {}", error.code),
            None if self.repaired => "solved by repair".into(),
            None if self.passed => "solved".into(),
            None => "not solved".into(),
        };
        let fatal = result.error.clone().filter(|error| !LOCAL_ERRORS.contains(&error.code.as_str()));
        self.synthesis = Some(result);
        fatal.map_or(Ok(()), Err)
    }
}

pub async fn run(
    problems: &[Problem],
    model: Option<&dyn Model>,
    settings: SynthesisSettings,
    tools: Tools<'_>,
    emit: &dyn Fn(BenchmarkEvent),
) -> BenchmarkReport {
    let (start, total, mut rows, mut error) = ((tools.now)(), problems.len(), Vec::new(), None);
    for (index, problem) in problems.iter().enumerate() {
        let (id, name, category) = (problem.id.clone(), problem.name.clone(), problem.category.clone());
        emit(BenchmarkEvent::Start { id: id.clone(), index, total });
        let (start, mut row) = ((tools.now)(), BenchmarkRow { id, name, category, ..BenchmarkRow::default() });
        let forward = |event| emit(BenchmarkEvent::Synthesis { id: problem.id.clone(), event });
        let outcome = match model {
            Some(model) => row.record(synthesize(json!(problem), model, settings, tools, &forward).await),
            None => row.check(problem, settings.use_repair == Some(true), tools).await,
        };
        (row.time_ms, error) = ((tools.now)() - start, outcome.err());
        // Attempts that were paid for are kept, even if their run was cut short.
        if error.is_none() || row.synthesis.as_ref().is_some_and(|result| result.iterations > 0) {
            emit(BenchmarkEvent::Row { row: Box::new(row.clone()), index, total });
            rows.push(row);
        }
        if error.is_some() {
            break;
        }
    }
    let mut usage = Usage::default();
    rows.iter().filter_map(|row| row.synthesis.as_ref()).for_each(|result| usage += result.usage);
    BenchmarkReport {
        version: 1,
        mode: if model.is_some() { BenchmarkMode::Synthesis } else { BenchmarkMode::Check },
        model: None,
        settings,
        total,
        passed: rows.iter().filter(|row| row.passed).count(),
        repaired: rows.iter().filter(|row| row.repaired).count(),
        rows,
        usage,
        error,
        time_ms: (tools.now)() - start,
    }
}
