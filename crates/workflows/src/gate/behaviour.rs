//! Gate 4: fuzzing, and comparison with examples and other programs.

use super::bench::{Bench, Purpose};
use super::equivalence::{Arguments, compare};
use super::fuzzer::Fuzzer;
use super::jobs::Subject;
use super::jobs::explore::Exploration;
use super::jobs::inputs::Batch;
use super::request::{GateExample, with};
use super::result::{EquivalenceResult, EquivalenceStatus, GateComparison, GateStatus, PythonRuntime, ReplayOutcome};
use super::source::Refusal;
use super::trial::{self, Trial};
use crate::verify::Counterexample;
use serde_json::{Value as Json, json};

/// Examples are written in decimal, so a float may be off in its last digits.
const TOLERANCE: f64 = 1e-9;

/// Goes on with gate 1's `fuzzer` if the code runs on CPython.
pub async fn explore(bench: Bench<'_>, subject: &Subject, fuzzer: Option<&mut Fuzzer>) -> Result<Exploration, Refusal> {
    let Some(fuzzer) = fuzzer else { return bench.job("gate.explore", subject).await };
    fuzzer.run(bench, usize::MAX).await?;
    Ok(std::mem::take(&mut fuzzer.found))
}

/// A difference fails; agreement passes, whether it is proved or only seen.
pub fn status_of(result: &EquivalenceResult) -> GateStatus {
    match result.status {
        EquivalenceStatus::Different => GateStatus::Failed,
        EquivalenceStatus::Unknown if result.agreed == 0 => GateStatus::Inconclusive,
        _ => GateStatus::Passed,
    }
}

pub async fn against_program(bench: Bench<'_>, subject: &Subject, against: String, other: &str) -> GateComparison {
    let result = compare(bench, subject, other, Arguments::OfProcedures).await;
    GateComparison { status: status_of(&result), evidence: name_sides(&result.message, &against), against }
}

/// A comparison's message, with its two programs named.
pub fn name_sides(message: &str, other: &str) -> String {
    message.replacen(" the first ", " the code ", 1).replacen(" and the second ", &format!(" and the {other} "), 1)
}

fn matches(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()))
        }
        // A large integer is recorded as a string.
        (Json::String(digits), Json::Number(number)) => digits.len() > 15 && *digits == number.to_string(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| matches(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && b.iter().all(|(key, b)| a.get(key).is_some_and(|a| matches(a, b)))
        }
        _ => actual == expected,
    }
}

fn meets(run: &Counterexample, example: &GateExample) -> bool {
    let is_set = run.output_literal.as_ref().is_some_and(|own| own.starts_with('{')) && run.output.is_array();
    let is_expected = match (run.output.as_array(), example.output.as_array()) {
        (Some(members), Some(expected)) if is_set => {
            members.len() == expected.len()
                && members.iter().all(|own| expected.iter().any(|other| matches(own, other)))
        }
        _ => matches(&run.output, &example.output),
    };
    let is_left = |(name, value): (&String, &Json)| run.post_state.get(name).is_some_and(|own| matches(own, value));
    run.exception == example.raises
        && (is_expected || run.exception.is_some())
        && example.post_state.iter().all(is_left)
}

async fn run_example(
    bench: Bench<'_>,
    subject: &Subject,
    example: &GateExample,
) -> Result<(GateStatus, String), Refusal> {
    let mut inputs = example.inputs.clone();
    inputs.extend((!example.pre_state.is_empty()).then(|| ("self".into(), example.pre_state.clone().into())));
    let others = subject.spec["testInputs"].as_array().into_iter().flatten().cloned();
    let test_inputs = [json!(inputs)].into_iter().chain(others).collect();
    // An example stands on its own, inside the precondition or not.
    let spec = with(
        &subject.spec,
        [("testInputs", test_inputs), ("requires", Json::Null), ("invariant", Json::Null), ("ensures", Json::Null)],
    );
    let subject = Subject { code: subject.code.clone(), spec };
    let mut runnable = bench.runnable(&subject).await?;
    let trials: Vec<Trial> = bench.job("gate.inputs", Batch { subject, ..Batch::default() }).await?;
    let trials = &trials[..trials.len().min(1)];
    let mut seen = bench.observe(&runnable, trials, Purpose::Record).await?.pop();
    if runnable.runtime == PythonRuntime::Interpreter && seen.as_ref().is_some_and(|own| own.digest.is_none()) {
        runnable.runtime = PythonRuntime::Cpython;
        seen = bench.observe(&runnable, trials, Purpose::Record).await?.pop();
    }
    let expected = example.raises.as_ref().map_or_else(|| trial::excerpt(&example.output.to_string()), String::clone);
    Ok(match seen.map(|own| (own.outcome, own.record, own.message)) {
        None => (GateStatus::Skipped, "an example cannot be run on a whole class".into()),
        Some((ReplayOutcome::Passed | ReplayOutcome::Violated, Some(run), _)) => {
            let story = format!("{} the code {}", trial::on_input(&run), trial::behaviour(&run));
            let state = if example.post_state.is_empty() {
                String::new()
            } else {
                format!(" and the state {}", json!(example.post_state))
            };
            if meets(&run, example) {
                (GateStatus::Passed, story)
            } else {
                (GateStatus::Failed, format!("{story}; the example has {expected}{state}"))
            }
        }
        Some((.., message)) => (GateStatus::Inconclusive, trial::excerpt(&message)),
    })
}

pub async fn against_example(
    bench: Bench<'_>,
    subject: &Subject,
    against: String,
    example: &GateExample,
) -> GateComparison {
    let (status, evidence) = run_example(bench, subject, example)
        .await
        .unwrap_or_else(|refusal| (GateStatus::Inconclusive, refusal.message));
    GateComparison { against, status, evidence }
}
