//! Gates 1, 2 and 4 on one piece of code.

use super::behaviour;
use super::bench::Bench;
use super::budget::Meter;
use super::consistency::{self, Checker};
use super::deterministic::{Examination, examine};
use super::jobs::Subject;
use super::jobs::strength::{self, Strength};
use super::request::GateRequest;
use super::result::{
    BehavioralGate, DeterministicGate, GateResult, GateStatus, GateVerdict, Gates, PythonRuntime, label,
};
use super::source::read_spec;
use super::trial;
use crate::verify::{VerifyResult, VerifyStatus};
use llm::Model;

const NO_CONTRACT: &str = "the spec says nothing of what the code does, so only crashes were looked for";

pub struct Pipeline<'a> {
    pub bench: Bench<'a>,
    pub request: &'a GateRequest,
    pub checker: Option<&'a dyn Model>,
    pub meter: &'a Meter,
}

fn failure_summary(failure: &VerifyResult) -> String {
    let message = failure.diagnostics.first().map_or("", |own| &own.message);
    match (&failure.counterexample, &failure.property_violated) {
        (Some(example), Some(property)) => {
            format!(
                "{} the code {}, which breaks `{}`",
                trial::on_input(example),
                trial::behaviour(example),
                property.formula
            )
        }
        _ if failure.status == VerifyStatus::ParseError => format!("the code does not parse: {message}"),
        _ => message.into(),
    }
}

/// Code with no such function fails on every call.
fn is_rejected(examined: &Examination) -> bool {
    let is_absent = examined.refusal().is_some_and(|own| {
        own.message.starts_with("the code does not define") || own.message.starts_with("the code defines no")
    });
    is_absent || matches!(examined.verification.status, VerifyStatus::Counterexample | VerifyStatus::ParseError)
}

fn first_gate(examined: &Examination) -> DeterministicGate {
    let verification = &examined.verification;
    let why = verification.diagnostics.first().map_or("", |own| &own.message);
    let (status, summary) = match () {
        _ if is_rejected(examined) => (GateStatus::Failed, failure_summary(verification)),
        _ if examined.refusal().is_some() => (GateStatus::Inconclusive, format!("nothing was checked: {why}")),
        _ if !examined.has_contract => (GateStatus::Inconclusive, NO_CONTRACT.into()),
        _ if verification.status == VerifyStatus::Verified => {
            (GateStatus::Passed, "proved for every input that meets the precondition".into())
        }
        _ => (GateStatus::Inconclusive, format!("no failure was found, but there is no proof: {why}")),
    };
    let runtime = if examined.fuzzer.is_some() { PythonRuntime::Cpython } else { PythonRuntime::Interpreter };
    DeterministicGate {
        status,
        summary,
        verification: Some(verification.clone()),
        runtime: Some(runtime),
        ..DeterministicGate::default()
    }
}

impl GateResult {
    pub(super) fn new(code: &str) -> GateResult {
        let (gates_passed, gates, review, diagnostics, usage) = Default::default();
        let verdict = GateVerdict::PartialPass;
        GateResult {
            verdict,
            gates_passed,
            gates,
            code: code.into(),
            counterexample: None,
            property_violated: None,
            review,
            diagnostics,
            usage,
            time_ms: 0.0,
        }
    }

    fn adopt(&mut self, verification: VerifyResult) {
        (self.counterexample, self.property_violated) = (verification.counterexample, verification.property_violated);
        self.diagnostics = verification.diagnostics;
    }

    pub(super) fn skip_rest(&mut self, why: &str) {
        self.gates.gate2_consistency = consistency::skipped(why);
        self.gates.gate4_behavioral.summary = why.into();
    }

    /// Sets the verdict from the gates, and lists what a person should look at.
    fn conclude(mut self) -> GateResult {
        let Gates { gate1_deterministic: first, gate2_consistency: second, gate4_behavioral: fourth, .. } = &self.gates;
        let is_open = |status| matches!(status, GateStatus::Failed | GateStatus::Inconclusive);
        self.verdict = match () {
            _ if first.status == GateStatus::Failed || self.counterexample.is_some() => GateVerdict::HardReject,
            _ if first.status == GateStatus::Passed && !is_open(second.status) && !is_open(fourth.status) => {
                GateVerdict::FullPass
            }
            _ => GateVerdict::PartialPass,
        };
        let mut review: Vec<String> =
            (first.status == GateStatus::Inconclusive).then(|| first.summary.clone()).into_iter().collect();
        let checks = second.checks.iter().skip(1).filter(|own| is_open(own.status));
        review.extend(checks.map(|own| format!("{}: {}", label(own.name), own.evidence)));
        review.extend(
            (fourth.status == GateStatus::Inconclusive && fourth.runs == 0 && fourth.summary != first.summary)
                .then(|| fourth.summary.clone()),
        );
        review.extend(
            fourth
                .comparisons
                .iter()
                .filter(|own| is_open(own.status))
                .map(|own| format!("{}: {}", own.against, own.evidence)),
        );
        review.extend(first.weaknesses.iter().map(|own| format!("the spec may be too weak: {}", own.message)));
        self.review.splice(..0, review);
        self
    }
}

impl Pipeline<'_> {
    async fn compare(&self, subject: &Subject, gate: &mut BehavioralGate) {
        for (example, number) in self.request.examples.iter().zip(1..) {
            gate.comparisons
                .push(behaviour::against_example(self.bench, subject, format!("example {number}"), example).await);
        }
        if let Some(reference) = &self.request.reference {
            gate.comparisons.push(behaviour::against_program(self.bench, subject, "reference".into(), reference).await);
        }
        gate.status = GateStatus::of(gate.comparisons.iter().map(|own| own.status).chain([gate.status]));
        let differences = gate.comparisons.iter().filter(|own| own.status == GateStatus::Failed);
        gate.summary.extend(differences.map(|own| format!("; differs from {}", own.against)));
    }

    /// `is_generated` code cannot supply a contract of its own.
    pub async fn assess(&self, subject: &Subject, is_generated: bool) -> GateResult {
        let (mut result, mut examined) = (GateResult::new(&subject.code), examine(self.bench, subject).await);
        let is_empty =
            read_spec(subject.spec.clone()).is_ok_and(|spec| spec.ensures.is_empty() && spec.invariant.is_empty());
        examined.has_contract &= !(is_empty && (is_generated || examined.fuzzer.is_some()));
        result.gates.gate1_deterministic = first_gate(&examined);
        result.adopt(examined.verification.clone());
        if is_rejected(&examined) || examined.refusal().is_some() {
            result.skip_rest("the code did not get through gate 1");
            return result.conclude();
        }

        // Fuzzing costs no LLM call, so it goes ahead of gate 2.
        let (explored, fourth) = (
            behaviour::explore(self.bench, subject, examined.fuzzer.as_mut()).await,
            &mut result.gates.gate4_behavioral,
        );
        let (obstacle, slow) = examined.fuzzer.map_or((None, 0), |own| (own.obstacle, own.slow.len()));
        let obstacle = explored.as_ref().err().map(|refusal| refusal.message.clone()).or(obstacle);
        let found = explored.unwrap_or_default();
        let (runs, coverage) = (found.runs, &found.coverage);
        (fourth.status, fourth.summary) = match (&found.failure, &obstacle) {
            (Some(failure), _) => (GateStatus::Failed, failure_summary(failure)),
            (None, Some(why)) if runs == 0 => (GateStatus::Inconclusive, format!("no run could be judged: {why}")),
            (None, None) if runs == 0 && slow > 0 => {
                (GateStatus::Inconclusive, "every run was too slow: the code may never return".into())
            }
            // A proof has an input of its own that meets the precondition.
            (None, None) if runs == 0 && examined.verification.status != VerifyStatus::Verified => {
                (GateStatus::Inconclusive, "no input that meets the precondition ran to its end".into())
            }
            _ => (
                GateStatus::Passed,
                format!("{runs} runs passed, and took {} of {} branches", coverage.covered, coverage.total),
            ),
        };
        (fourth.runs, fourth.coverage) = (runs, Some(found.coverage));
        if let Some(failure) = found.failure {
            result.gates.gate2_consistency = consistency::skipped("a run breaks the spec");
            result.adopt(failure);
            return result.conclude();
        }
        if fourth.status == GateStatus::Inconclusive && examined.has_contract {
            result.gates.gate1_deterministic.summary = fourth.summary.clone();
        }
        self.compare(subject, fourth).await;
        result.review.extend(obstacle.filter(|_| runs > 0).map(|why| format!("some runs could not be judged: {why}")));
        result.review.extend((slow > 0 && runs > 0).then(|| format!("{slow} inputs were skipped as too slow")));

        let first = &mut result.gates.gate1_deterministic;
        if examined.has_contract && runs > 0 {
            let request =
                strength::Request { subject: subject.clone(), corpus: found.corpus, outputs: found.outputs.clone() };
            match self.bench.job("gate.strength", request).await {
                Ok(Strength { weaknesses, is_stub }) => (first.weaknesses, first.is_stub) = (weaknesses, is_stub),
                Err(refusal) if first.status == GateStatus::Passed => {
                    (first.status, first.summary) = (
                        GateStatus::Inconclusive,
                        format!("proved, but the spec's strength could not be checked: {}", refusal.message),
                    )
                }
                Err(_) => {}
            }
        }
        if first.is_stub {
            let stub = first.weaknesses.first().map_or("", |own| &own.code);
            (first.status, first.summary) = (
                GateStatus::Inconclusive,
                format!("the code does no more than `{stub}`, and the spec allows other results"),
            );
        }
        let is_proved = examined.verification.status == VerifyStatus::Verified;
        result.gates.gate2_consistency = match self.checker {
            None => consistency::skipped("there is no checker LLM"),
            Some(_) if !examined.has_contract => consistency::skipped("the spec is empty"),
            Some(model) => {
                let (intent, retries) = (self.request.intent.as_deref(), self.request.budget.retries_per_gate);
                Checker {
                    bench: self.bench,
                    model,
                    meter: self.meter,
                    retries,
                    subject,
                    intent,
                    outputs: &found.outputs,
                }
                .run(is_proved)
                .await
            }
        };
        result.conclude()
    }
}
