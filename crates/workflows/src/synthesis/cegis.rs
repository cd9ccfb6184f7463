//! Ask, check, repair, explain, and ask again.

use super::brief::{Brief, complaint};
use super::check::Candidate;
use super::prompt;
use super::result::{SolvedBy, SynthesisAttempt, SynthesisEvent, SynthesisResult, SynthesisSettings, SynthesisStatus};
use crate::host::{Engine, Interruption};
use crate::repair::{Feedback, RepairResult};
use crate::verify::{Request, VerifyResult, VerifyStatus};
use llm::{LlmError, Message, Model, extract_code, extract_json};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::cell::RefCell;

const ITERATIONS: u32 = 10;
/// How many attempts a prompt shows, so that its cost does not grow with the run.
const MEMORY: usize = 3;
const HINT_LIMIT: usize = 30;

/// What a run has from its host.
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub engine: &'a dyn Engine,
    /// Milliseconds since some fixed moment.
    pub now: &'a dyn Fn() -> f64,
    /// Why the host has cancelled the run, which reaches it as an aborted job or call.
    pub cancellation: &'a dyn Fn() -> LlmError,
}

impl Tools<'_> {
    /// The outer error ends the run; the inner one ends only this job.
    async fn job<T: DeserializeOwned>(&self, kind: &str, input: Value) -> Result<Result<T, Interruption>, LlmError> {
        let malformed = |error: serde_json::Error| Interruption::Crashed { message: error.to_string() };
        match self.engine.run(kind, input).await {
            Err(Interruption::Aborted) => Err((self.cancellation)()),
            output => Ok(output.and_then(|output| serde_json::from_value(output).map_err(malformed))),
        }
    }

    pub(super) async fn verdict(&self, kind: &str, input: Value) -> Result<VerifyResult, LlmError> {
        Ok(self.job(kind, input).await?.unwrap_or_else(|interruption| VerifyResult::interrupted(&interruption)))
    }

    /// Code that small edits have made verify.
    pub(super) async fn repair(&self, code: &str, spec: &Value) -> Result<Option<String>, LlmError> {
        let outcome = self.job::<RepairResult>("repair.repair", json!({ "code": code, "spec": spec })).await?;
        Ok(outcome.ok().and_then(|outcome| outcome.code))
    }
}

struct Run<'a> {
    tools: Tools<'a>,
    model: &'a dyn Model,
    emit: &'a dyn Fn(SynthesisEvent),
    settings: SynthesisSettings,
    brief: Brief,
}

struct Solution {
    code: String,
    proof: VerifyResult,
    by: SolvedBy,
}

pub async fn synthesize(
    spec: Value,
    model: &dyn Model,
    settings: SynthesisSettings,
    tools: Tools<'_>,
    emit: &dyn Fn(SynthesisEvent),
) -> SynthesisResult {
    let (start, mut history) = ((tools.now)(), Vec::new());
    let search = async {
        let brief: Result<Result<Brief, String>, _> = tools.job("synthesis.brief", spec).await?;
        let brief = brief.unwrap_or_else(|interruption| Err(complaint(&VerifyResult::interrupted(&interruption))));
        let brief = brief.map_err(|message| LlmError::new("bad_spec", message))?;
        Run { tools, model, emit, settings, brief }.search(&mut history).await
    };
    let mut result = SynthesisResult::default();
    match search.await {
        Ok(None) => {}
        Ok(Some(Solution { code, proof, by })) => {
            result.status = SynthesisStatus::Success;
            (result.code, result.verification, result.solved_by) = (Some(code), Some(proof), Some(by));
        }
        Err(error) => {
            result.status = if error.code == "timeout" { SynthesisStatus::Timeout } else { SynthesisStatus::Error };
            result.error = Some(error);
        }
    }
    history.iter().for_each(|attempt| result.usage += attempt.usage);
    let result =
        SynthesisResult { iterations: history.len() as u32, history, time_ms: (tools.now)() - start, ..result };
    emit(SynthesisEvent::Done { iteration: result.iterations, status: result.status });
    result
}

fn has_loop(code: &str) -> bool {
    code.lines().any(|line| ["for ", "while "].iter().any(|keyword| line.trim_start().starts_with(keyword)))
}

fn hints(reply: &str) -> Vec<String> {
    let json = extract_json(reply).unwrap_or_default();
    let listed = json.get("invariants").unwrap_or(&json).as_array().into_iter().flatten();
    listed.filter_map(Value::as_str).take(HINT_LIMIT).map(Into::into).collect()
}

/// `code` with the invariants of its proof as comments, so that it verifies without hints.
fn annotated(code: &str, proof: &VerifyResult) -> String {
    let mut lines = Vec::new();
    for (line, number) in code.lines().zip(1..) {
        let margin = &line[..line.len() - line.trim_start().len()];
        let found = proof.loops.iter().filter(|found| found.line == number && has_loop(line));
        let clauses = found.flat_map(|found| &found.invariants).map(|clause| clause.replace(char::is_control, " "));
        lines.extend(clauses.map(|clause| format!("{margin}# invariant: {clause}")));
        lines.push(line.into());
    }
    lines.join("\n")
}

impl Run<'_> {
    async fn search(&self, history: &mut Vec<SynthesisAttempt>) -> Result<Option<Solution>, LlmError> {
        let last = self.settings.max_iterations.map_or(ITERATIONS, u32::from);
        for iteration in 1..=last {
            let mut attempt = SynthesisAttempt { iteration, ..SynthesisAttempt::default() };
            let mut outcome = self.attempt(&mut attempt, history).await;
            attempt.error = outcome.as_ref().err().cloned();
            // One such reply may be chance; two in a row are the model or its limit.
            let is_unfinished =
                attempt.error.as_ref().is_some_and(|error| ["empty", "truncated"].contains(&&*error.code));
            if is_unfinished && iteration < last && history.last().is_none_or(|previous| previous.error.is_none()) {
                (attempt.feedback, outcome) = (Some(prompt::UNFINISHED.into()), Ok(None));
            }
            if let Some(text) = attempt.feedback.clone() {
                (self.emit)(SynthesisEvent::Feedback { iteration, text });
            }
            history.push(attempt);
            if !matches!(outcome, Ok(None)) {
                return outcome;
            }
        }
        Ok(None)
    }

    fn messages(&self, earlier: &[SynthesisAttempt]) -> Vec<Message> {
        let mut messages = vec![Message::system(prompt::SYSTEM), Message::user(&self.brief.prompt)];
        for attempt in &earlier[earlier.len().saturating_sub(MEMORY)..] {
            let said = attempt.code.as_deref().map_or("(no code)".into(), prompt::fenced);
            messages.extend([Message::assistant(said), Message::user(attempt.feedback.clone().unwrap_or_default())]);
        }
        messages
    }

    async fn ask(&self, attempt: &mut SynthesisAttempt, earlier: &[SynthesisAttempt]) -> Result<(), LlmError> {
        let (iteration, messages, streamed) = (attempt.iteration, self.messages(earlier), RefCell::new(String::new()));
        (self.emit)(SynthesisEvent::Prompt { iteration, messages: messages.clone() });
        let on_text = |text: &str| {
            streamed.borrow_mut().push_str(text);
            (self.emit)(SynthesisEvent::Text { iteration, text: text.into() });
        };
        let reply = self.model.complete(&messages, &on_text).await;
        attempt.reply = streamed.take();
        let reply = reply.map_err(|error| if error.code == "aborted" { (self.tools.cancellation)() } else { error })?;
        (attempt.reply, attempt.usage) = (reply.text, reply.usage);
        (self.emit)(SynthesisEvent::Reply { iteration, usage: reply.usage });
        Ok(())
    }

    async fn check(
        &self,
        code: &str,
        hints: &[String],
        earlier: &[SynthesisAttempt],
    ) -> Result<VerifyResult, LlmError> {
        let (code, spec, hints) = (code.into(), self.brief.spec.clone(), hints.into());
        let candidate = Candidate {
            request: Request { code, spec, hints, ..Request::default() },
            parameters: self.brief.parameters.clone(),
            earlier: earlier.iter().filter_map(|own| own.verification.as_ref()?.counterexample.clone()).collect(),
        };
        self.tools.verdict("synthesis.check", json!(candidate)).await
    }

    /// Code that was changed after its check counts only with a proof of its own.
    async fn confirm(&self, code: String, by: SolvedBy) -> Result<Option<Solution>, LlmError> {
        let proof = self.check(&code, &[], &[]).await?;
        Ok((proof.status == VerifyStatus::Verified).then_some(Solution { code, proof, by }))
    }

    /// Fills in `attempt` as it goes, so that an interrupted one keeps what it had.
    async fn attempt(
        &self,
        attempt: &mut SynthesisAttempt,
        earlier: &[SynthesisAttempt],
    ) -> Result<Option<Solution>, LlmError> {
        self.ask(attempt, earlier).await?;
        let iteration = attempt.iteration;
        attempt.code = extract_code(&attempt.reply);
        let is_open =
            |own: &&SynthesisAttempt| own.verification.as_ref().is_some_and(|own| own.status == VerifyStatus::Unknown);
        if let Some(open) = earlier.last().filter(is_open) {
            attempt.hints = hints(&attempt.reply);
            attempt.code = attempt.code.take().or(open.code.clone().filter(|_| !attempt.hints.is_empty()));
        }
        let Some(code) = attempt.code.clone() else {
            attempt.feedback = Some(prompt::NO_CODE.into());
            return Ok(None);
        };
        (self.emit)(SynthesisEvent::Candidate { iteration, code: code.clone() });
        let result = self.check(&code, &attempt.hints, earlier).await?;
        attempt.verification = Some(result.clone());
        (self.emit)(SynthesisEvent::Verdict { iteration, result: Box::new(result.clone()) });

        let is_repeat = attempt.hints.is_empty() && earlier.iter().any(|own| own.code == attempt.code);
        let is_vacuous = result.diagnostics.first().is_some_and(|first| first.code == "vacuous");
        let mut explanation = None;
        match result.status {
            VerifyStatus::Verified => {
                let standalone = match attempt.hints.is_empty() {
                    true => None,
                    false => self.confirm(annotated(&code, &result), SolvedBy::Llm).await?,
                };
                return Ok(standalone.or(Some(Solution { code, proof: result, by: SolvedBy::Llm })));
            }
            VerifyStatus::EncodingError if is_vacuous => return Err(LlmError::new("bad_spec", complaint(&result))),
            VerifyStatus::Counterexample => {
                if !is_repeat && let Some(solution) = self.repair(iteration, &code).await? {
                    attempt.repaired = Some(solution.code.clone());
                    return Ok(Some(solution));
                }
                explanation = self.explain(&code, &result).await?;
            }
            _ => {}
        }
        let feedback = prompt::feedback(&result, explanation, has_loop(&code));
        attempt.feedback = Some(format!("{}{feedback}", if is_repeat { prompt::REPEATED } else { "" }));
        Ok(None)
    }

    async fn repair(&self, iteration: u32, code: &str) -> Result<Option<Solution>, LlmError> {
        if self.settings.use_repair == Some(false) {
            return Ok(None);
        }
        let solution = match self.tools.repair(code, &self.brief.spec).await? {
            Some(code) => self.confirm(code, SolvedBy::Repair).await?,
            None => None,
        };
        (self.emit)(SynthesisEvent::Repair {
            iteration,
            code: solution.as_ref().map(|solution| solution.code.clone()),
        });
        Ok(solution)
    }

    /// Nothing without CE2P, or if the job gave no answer: the counterexample alone still helps.
    async fn explain(&self, code: &str, result: &VerifyResult) -> Result<Option<String>, LlmError> {
        if self.settings.use_ce2p == Some(false) {
            return Ok(None);
        }
        let input = json!({ "code": code, "spec": self.brief.spec, "result": result });
        Ok(self.tools.job::<Feedback>("repair.feedback", input).await?.ok().map(|feedback| feedback.text))
    }
}
