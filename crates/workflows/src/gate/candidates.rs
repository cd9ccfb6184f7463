//! Gate 3: candidates and retries within a budget. It is also the way in to the other three.

use super::behaviour::against_program;
use super::bench::Bench;
use super::budget::{Meter, Stop};
use super::jobs::Subject;
use super::pipeline::Pipeline;
use super::prompts;
use super::request::{GateRequest, with};
use super::result::{
    CandidatesGate, ConsistencyCheckName, GateAttempt, GateResult, GateStatus, GateStopReason as Reason, GateVerdict,
};
use super::source::read_spec;
use crate::host::Engine;
use llm::{Message, Model};
use python::Spec;
use serde_json::{Value as Json, json};

/// The most other candidates that the chosen one is compared with.
const RIVAL_LIMIT: usize = 3;

struct Search<'a> {
    pipeline: &'a Pipeline<'a>,
    generator: &'a dyn Model,
    /// What the generator is told.
    brief: Vec<String>,
    /// The spec with the function and its types fixed, so that a candidate cannot choose easier ones.
    spec: Json,
    attempts: Vec<GateAttempt>,
    best: Option<GateResult>,
    /// The last error, and how many times in a row it came.
    repeated: (String, u32),
}

fn stop(reason: Reason, message: impl Into<String>) -> Stop {
    Stop { reason, message: message.into() }
}

/// Higher is better.
fn score(result: &GateResult) -> [usize; 5] {
    let (first, checks) = (&result.gates.gate1_deterministic, &result.gates.gate2_consistency.checks);
    let comparisons = result.gates.gate4_behavioral.comparisons.iter().map(|own| own.status);
    let passed =
        checks.iter().map(|own| own.status).chain(comparisons).filter(|own| *own == GateStatus::Passed).count();
    let (is_sound, has_run) = (
        result.verdict != GateVerdict::HardReject,
        result.counterexample.is_some() || result.gates.gate4_behavioral.runs > 0,
    );
    [has_run.into(), is_sound.into(), (!first.is_stub).into(), (first.status == GateStatus::Passed).into(), passed]
}

/// The gate whose retries a rewrite would use, and what to tell the generator. Nothing if the code is not at fault.
fn complaint(result: &GateResult) -> Option<(usize, String)> {
    let (first, fourth) = (&result.gates.gate1_deterministic, &result.gates.gate4_behavioral);
    let errors = result.diagnostics.iter().filter(|own| own.severity == crate::diagnostic::Severity::Error);
    let errors: String = errors.map(|own| format!("\n{}", own.render("code", false))).collect();
    if result.counterexample.is_some() && first.status != GateStatus::Failed {
        return Some((0, format!("{}{errors}", fourth.summary)));
    } else if first.is_stub || !errors.is_empty() {
        return Some((0, format!("{}{errors}", first.summary)));
    }
    let checks = result
        .gates
        .gate2_consistency
        .checks
        .iter()
        .filter(|own| own.status == GateStatus::Failed && !is_about_spec(own.name));
    let comparisons =
        fourth.comparisons.iter().filter(|own| own.status == GateStatus::Failed).map(|own| own.evidence.clone());
    let problems: Vec<String> =
        checks.map(|own| format!("{} No: {}", own.question, own.evidence)).chain(comparisons).collect();
    (!problems.is_empty()).then(|| (1, problems.join("\n")))
}

fn is_about_spec(check: ConsistencyCheckName) -> bool {
    matches!(check, ConsistencyCheckName::Doc2anno | ConsistencyCheckName::Anno2doc)
}

impl Search<'_> {
    /// Takes a version's result, and says whether the search is over.
    fn note(&mut self, result: GateResult, candidate: u32, retry: u32) -> Result<Option<(usize, String)>, Stop> {
        let (complaint, verdict, checks) = (complaint(&result), result.verdict, &result.gates.gate2_consistency.checks);
        let is_disputed = checks.iter().any(|own| own.status == GateStatus::Failed && is_about_spec(own.name));
        let is_aborted = result.diagnostics.iter().any(|own| own.code == "aborted");
        let is_vacuous = result.diagnostics.iter().any(|own| own.code == "vacuous");
        let summary = complaint
            .as_ref()
            .map_or(&result.gates.gate1_deterministic.summary, |(_, text)| text)
            .lines()
            .next()
            .unwrap_or("")
            .to_owned();
        self.repeated.1 = if complaint.is_none() {
            0
        } else if self.repeated.0 == summary {
            self.repeated.1 + 1
        } else {
            1
        };
        self.repeated.0.clone_from(&summary);
        self.attempts.push(GateAttempt { candidate, retry, code: result.code.clone(), verdict, summary });
        if verdict == GateVerdict::FullPass || self.best.as_ref().is_none_or(|best| score(&result) > score(best)) {
            self.best = Some(result);
        }
        let limit = self.pipeline.request.budget.same_error_limit;
        match self.pipeline.meter.stop.borrow().clone() {
            _ if verdict == GateVerdict::FullPass => Err(stop(Reason::Passed, format!("candidate {candidate} passed"))),
            Some(stop) => Err(stop),
            None if is_aborted => Err(stop(Reason::Aborted, "the run was cancelled")),
            None if is_vacuous => Err(stop(Reason::SpecAtFault, "no input meets the precondition")),
            None if is_disputed && complaint.is_none() => {
                Err(stop(Reason::SpecAtFault, "the spec and the intent disagree, which no code can mend"))
            }
            None if self.repeated.1 >= limit => {
                Err(stop(Reason::SameError, format!("the same error came {limit} times in a row")))
            }
            None => Ok(complaint),
        }
    }

    /// One candidate, from `given` or from nothing, with its rewrites.
    async fn candidate(&mut self, number: u32, mut given: Option<&str>) -> Result<(), Stop> {
        let (Pipeline { request, meter, .. }, mut retries) = (self.pipeline, [0, 0]);
        let mut messages = prompts::candidate(&self.brief, number);
        loop {
            let (subject, is_generated) = match given.take() {
                Some(code) => (Subject { code: code.into(), spec: request.spec.clone() }, false),
                None => {
                    let reply = meter.ask(self.generator, &messages).await?;
                    (Subject { code: llm::extract_code(&reply).unwrap_or(reply), spec: self.spec.clone() }, true)
                }
            };
            let result = self.pipeline.assess(&subject, is_generated).await;
            let refuted =
                result.gates.gate1_deterministic.verification.clone().filter(|own| own.counterexample.is_some());
            match self.note(result, number, retries[0] + retries[1])? {
                Some((gate, problem)) if retries[gate] < request.budget.retries_per_gate => {
                    retries[gate] += 1;
                    let problem = self.pipeline.bench.feedback(&subject, refuted).await.unwrap_or(problem);
                    // Only the last version is shown, which keeps the prompt short.
                    messages.truncate(2);
                    messages
                        .extend([Message::assistant(prompts::fenced("Code", &subject.code)), prompts::retry(&problem)]);
                }
                _ => return Ok(()),
            }
        }
    }

    async fn run(&mut self) -> Stop {
        let (request, mut stale) = (self.pipeline.request, 0);
        let has_contract =
            read_spec(self.spec.clone()).is_ok_and(|spec| !spec.ensures.is_empty() || !spec.invariant.is_empty());
        for number in 1..=request.budget.max_candidates {
            let before = self.best.as_ref().map(score);
            if let Err(stop) = self.candidate(number, request.code.as_deref().filter(|_| number == 1)).await {
                return stop;
            }
            stale = if self.best.as_ref().map(score) > before { 0 } else { stale + 1 };
            if !has_contract && self.best.as_ref().is_some_and(|best| best.verdict != GateVerdict::HardReject) {
                return stop(Reason::SpecAtFault, "the spec is empty, so no candidate can be proved");
            } else if stale >= request.budget.plateau_window {
                return stop(Reason::Plateau, format!("{stale} candidates in a row were no better"));
            }
        }
        stop(Reason::MaxCandidates, format!("all {} candidates were tried", request.budget.max_candidates))
    }

    /// The best result, compared with the other candidates that got through gate 1.
    async fn finish(self, Stop { reason, message }: Stop) -> GateResult {
        let mut result = self.best.unwrap_or_else(|| {
            let mut result = GateResult { verdict: GateVerdict::HardReject, ..GateResult::new("") };
            result.gates.gate1_deterministic.summary = "there is no code".into();
            result.skip_rest("there is no code");
            result
        });
        let (subject, mut seen) = (Subject { code: result.code.clone(), spec: self.spec }, vec![&result.code]);
        let mut comparisons = Vec::new();
        for rival in self.attempts.iter().rev().filter(|own| own.verdict != GateVerdict::HardReject) {
            if seen.len() <= RIVAL_LIMIT && !seen.contains(&&rival.code) && result.verdict != GateVerdict::HardReject {
                seen.push(&rival.code);
                comparisons.push(
                    against_program(
                        self.pipeline.bench,
                        &subject,
                        format!("candidate {}", rival.candidate),
                        &rival.code,
                    )
                    .await,
                );
            }
        }
        // A rival that was turned down is no authority, so a difference is only for a person to look at.
        let differences = comparisons.iter().filter(|own| own.status == GateStatus::Failed);
        result.review.extend(
            differences.map(|own| format!("{} also meets the spec, but differs: {}", own.against, own.evidence)),
        );
        result.gates.gate4_behavioral.comparisons.extend(comparisons);
        let status = if reason == Reason::Passed { GateStatus::Passed } else { GateStatus::Failed };
        result.review.extend((reason != Reason::Passed).then(|| format!("no candidate passed: {message}")));
        result.gates.gate3_candidates =
            CandidatesGate { status, summary: message, attempts: self.attempts, stop_reason: Some(reason) };
        result
    }
}

/// What to tell the generator, and the spec to hold its code to.
async fn brief(bench: Bench<'_>, request: &GateRequest, spec: &Spec) -> (Vec<String>, Json) {
    let header =
        request.spec["signature"].as_str().map(|own| format!("{}:\n    ...", own.trim().trim_end_matches(':')));
    let mut known = None;
    for code in header.iter().chain(&request.code).chain(&request.reference) {
        if known.is_none() {
            known = bench.describe(&Subject { code: code.clone(), spec: request.spec.clone() }).await.ok();
        }
    }
    let pinned = known.as_ref().map_or(request.spec.clone(), |own| {
        let params = own.program.first().1.params.iter().map(|param| (param.name.clone(), json!(param.annotation)));
        let params = if own.program.is_sequence { json!(spec.params) } else { Json::Object(params.collect()) };
        with(
            &request.spec,
            [("function", json!(spec.function.as_ref().unwrap_or(&own.program.subject))), ("params", params)],
        )
    });
    let header = known.map(|own| own.signature).or(header).unwrap_or_else(|| {
        let examples = spec
            .test_inputs
            .iter()
            .take(1)
            .flat_map(|own| own.keys())
            .filter(|name| !spec.params.contains_key(*name) && *name != "self");
        let params = (!spec.state.is_empty())
            .then_some("self")
            .into_iter()
            .chain(spec.params.keys().chain(examples).map(String::as_str));
        let params = params.collect::<Vec<_>>().join(", ");
        let params =
            if params.is_empty() { "<the parameters that the contract names, with type annotations>" } else { &params };
        format!("def {}({params}):\n    ...", spec.function.as_deref().unwrap_or("solution"))
    });
    let intent = request.intent.iter().map(|intent| prompts::fenced("Description", intent));
    (intent.chain([prompts::signature(&header, spec), prompts::contract(spec)]).collect(), pinned)
}

/// Runs the four gates. An error is a fault in the request's shape.
pub async fn gate(
    request: GateRequest,
    engine: &dyn Engine,
    generator: Option<&dyn Model>,
    checker: Option<&dyn Model>,
) -> Result<GateResult, String> {
    let request = request.settle()?;
    let (bench, meter) = (Bench(engine), Meter::new(request.budget.call_limit()));
    let pipeline = Pipeline { bench, request: &request, checker, meter: &meter };
    let mut result = match (generator, read_spec(request.spec.clone()), &request.code) {
        (Some(generator), Ok(spec), _) => {
            let (brief, spec) = brief(bench, &request, &spec).await;
            let mut search = Search {
                pipeline: &pipeline,
                generator,
                brief,
                spec,
                attempts: Vec::new(),
                best: None,
                repeated: Default::default(),
            };
            let stop = search.run().await;
            search.finish(stop).await
        }
        (None, _, None) => return Err("gate needs `code`, or a `generator` to write it".into()),
        (.., code) => {
            let mut result = pipeline
                .assess(&Subject { code: code.clone().unwrap_or_default(), spec: request.spec.clone() }, false)
                .await;
            result.gates.gate3_candidates.summary =
                if generator.is_some() { "the spec is malformed" } else { "there is no generator LLM" }.into();
            result
        }
    };
    result.review.extend(
        request.is_self_checked.then(|| "the checker is also the generator, so it may repeat its own mistakes".into()),
    );
    result.gates_passed =
        result.gates.overview().into_iter().filter(|own| own.1 == GateStatus::Passed).map(|own| own.0).collect();
    Ok(GateResult { usage: meter.usage.get(), ..result })
}
