//! Where runs happen: the workers and the CPython sandbox, as typed calls.

use super::jobs::Subject;
use super::jobs::check::Description;
use super::jobs::inputs::Simpler;
use super::jobs::observe::Runs;
use super::result::PythonRuntime;
use super::source::Refusal;
use super::source::program::Program;
use super::trial::{Observation, Trial};
use crate::diagnostic::{Diagnostic, Severity};
use crate::host::{Engine, Interruption};
use crate::verify::{Counterexample, VerifyResult};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

/// The job that the host gives to the sandbox rather than to a worker.
const SANDBOX_JOB: &str = "cpython";
/// Milliseconds for one input and for a batch, and for an input that matters on its own.
const LIMITS: (u32, u32) = (120, 1500);
const DETAILED_LIMITS: (u32, u32) = (2000, 0);
const SHRINK_ROUNDS: usize = 60;

#[derive(Clone, Copy)]
pub struct Bench<'a>(pub &'a dyn Engine);

/// A subject, ready to run.
#[derive(Clone)]
pub struct Runnable {
    pub subject: Subject,
    pub program: Program,
    pub runtime: PythonRuntime,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Stop at the first input that breaks the contract, and trace branches.
    Test,
    /// Give a digest of every run.
    Compare,
    /// Give the whole record of every run, with more time.
    Record,
}

impl Bench<'_> {
    async fn send(self, kind: &str, input: Json) -> Result<Json, Refusal> {
        let explain =
            |interruption: Interruption| VerifyResult::interrupted(&interruption).diagnostics.remove(0).into();
        self.0.run(kind, input).await.map_err(explain)
    }

    pub async fn job<Output: DeserializeOwned>(self, kind: &str, input: impl Serialize) -> Result<Output, Refusal> {
        let output = self.send(kind, json!(input)).await?;
        serde_json::from_value(output)
            .map_err(|error| Diagnostic::new(Severity::Warning, "crash", error.to_string()))?
    }

    pub async fn describe(self, subject: &Subject) -> Result<Description, Refusal> {
        self.job("gate.describe", subject).await
    }

    /// The trace and likely cause of a counterexample, if the interpreter can run the code.
    pub async fn feedback(self, Subject { code, spec }: &Subject, refuted: Option<VerifyResult>) -> Option<String> {
        let feedback =
            self.send("repair.feedback", json!({ "code": code, "spec": spec, "result": refuted? })).await.ok()?;
        feedback["text"].as_str().map(String::from)
    }

    pub async fn runnable(self, subject: &Subject) -> Result<Runnable, Refusal> {
        let Description { program, is_in_subset, .. } = self.describe(subject).await?;
        let runtime = if is_in_subset { PythonRuntime::Interpreter } else { PythonRuntime::Cpython };
        Ok(Runnable { subject: subject.clone(), program, runtime })
    }

    /// One observation for each input, from the first on, until the batch's time is up.
    pub async fn observe(
        self,
        runnable: &Runnable,
        trials: &[Trial],
        purpose: Purpose,
    ) -> Result<Vec<Observation>, Refusal> {
        let (program, is_detailed) = (&runnable.program, purpose == Purpose::Record);
        if runnable.runtime == PythonRuntime::Interpreter {
            return self
                .job("gate.observe", Runs { subject: runnable.subject.clone(), trials: trials.into(), is_detailed })
                .await;
        }
        let (run_ms, batch_ms) = if is_detailed { DETAILED_LIMITS } else { LIMITS };
        let set_up = json!({ "program": program, "isDetailed": is_detailed, "isTest": purpose == Purpose::Test });
        let inputs: Vec<String> = trials.iter().map(|trial| json!(trial).to_string()).collect();
        let batch = json!({ "setUp": set_up.to_string(), "inputs": inputs, "runMs": run_ms, "batchMs": batch_ms });
        let replies: Vec<String> = serde_json::from_value(self.send(SANDBOX_JOB, batch).await?).unwrap_or_default();
        // The code can write any reply, so the input in a record is never taken from one.
        let read = |(reply, trial): (&String, &Trial)| {
            let mut seen: Observation = serde_json::from_str(reply).unwrap_or_default();
            seen.call = seen.call.min(trial.len() - 1);
            let steps = trial[..=seen.call].iter().filter(|_| program.is_sequence);
            let calls = steps.map(|own| program.step(&own.method, &own.literals.inputs)).collect();
            seen.record = is_detailed.then(|| Counterexample {
                literals: trial[seen.call].literals.clone(),
                calls,
                ..seen.record.take().unwrap_or_default()
            });
            seen
        };
        Ok(replies.iter().zip(trials).map(read).collect())
    }

    pub async fn record(self, runnable: &Runnable, trial: &Trial) -> Result<Observation, Refusal> {
        Ok(self.observe(runnable, std::slice::from_ref(trial), Purpose::Record).await?.pop().unwrap_or_default())
    }

    /// A simpler input that shows the same kind of fault. `find` gives the position of the first in a batch that does.
    pub async fn shrink(self, subject: &Subject, trial: Trial, find: impl AsyncFn(&[Trial]) -> Option<usize>) -> Trial {
        let mut request = Simpler { subject: subject.clone(), trial, harmless: Vec::new() };
        for _ in 0..SHRINK_ROUNDS {
            let mut trials: Vec<Trial> = self.job("gate.shrink", &request).await.unwrap_or_default();
            let Some(index) = find(&trials).await else { break };
            request.trial = trials.swap_remove(index);
            request.harmless.extend(trials.into_iter().take(index));
        }
        request.trial
    }
}
