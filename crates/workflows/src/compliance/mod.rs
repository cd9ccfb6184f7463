//! Policies with the solver and with an LLM.

mod formalise;
mod guard;

pub use formalise::formalise;
pub use guard::guard;

use crate::diagnostic::{Diagnostic, Severity};
use crate::host::Host;
use crate::jobs::{JobError, serve};
use ir::{Source, Span};
use policy::solve::{self, Context, Failure, Solved};
use policy::{Formula, Policy, PolicyDocument};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// `text` is what was parsed.
pub fn diagnostic(error: policy::Error, text: &str) -> Diagnostic {
    let source = Source { name: "code".into(), text: text.into(), margin: String::new() };
    let span = error.span.map(|span| Span { source: 0, start: span.start as u32, end: span.end as u32 });
    Diagnostic { help: error.help, ..Diagnostic::new(Severity::Error, error.code, error.message).at(&[source], span) }
}

/// Each job reads the fields that it needs.
#[derive(Deserialize)]
struct Request {
    policy: PolicyDocument,
    other: Option<PolicyDocument>,
    #[serde(default)]
    premises: Vec<Formula>,
    #[serde(default)]
    claims: Vec<Formula>,
    #[serde(default)]
    facts: Vec<Value>,
    #[serde(default)]
    fixed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Response {
    Answer(Value),
    Refused(Diagnostic),
    Undecided(String),
}

pub(crate) fn job(kind: &str, input: &str, host: Host) -> Result<String, JobError> {
    let context = Context { solver: host.solver, has_time: &|| host.has_time() };
    serve(input, |request| match answer(kind, request, context) {
        Ok(Some(answer)) => Ok(Response::Answer(answer)),
        Ok(None) => Err(JobError::unknown(kind)),
        Err(Failure::Solver(error)) => Err(error.into()),
        Err(Failure::Refused(error)) => Ok(Response::Refused(diagnostic(policy::Error { span: None, ..error }, ""))),
        Err(Failure::Undecided) => Ok(Response::Undecided(match host.has_time() {
            true => "the solver could not decide; products of variables are the usual cause".into(),
            false => "the solver could not decide in time; raise the timeout".into(),
        })),
    })
}

fn answer(kind: &str, request: Request, context: Context) -> Solved<Option<Value>> {
    let Request { policy, other, premises, claims, facts, fixed } = request;
    let policy = &Policy::try_from(policy)?;
    let answer = match (kind, other) {
        ("policy.isConsistent", _) => serde_json::to_value(solve::is_consistent(policy, context)?),
        ("policy.consistency", _) => serde_json::to_value(solve::consistency(policy, context)?),
        ("policy.analyze", _) => serde_json::to_value(solve::analyze(policy, context)?),
        ("policy.query", _) => serde_json::to_value(solve::query(policy, premises, claims, context)?),
        ("policy.suggest", _) => serde_json::to_value(solve::suggest(policy, &facts, &fixed, context)?),
        ("policy.compare", Some(other)) => serde_json::to_value(solve::compare(policy, &other.try_into()?, context)?),
        _ => return Ok(None),
    };
    Ok(answer.ok())
}
