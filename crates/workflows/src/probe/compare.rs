//! What the interpreter and the encoding make of a call whose true outcome is known.

use super::{FUEL, RLIMIT, Written};
use crate::host::Host;
use crate::jobs::JobError;
use crate::verify::prepare;
use ir::{Call, Outcome, Program, Property, Runner, Task, Value};
use prover::{Budget, Goal, Loops, Obligation, Plan, Prover, encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use smt::{Effort, Floats, SolverError};

/// Deeper values may be cyclic.
const DEPTH_LIMIT: u32 = 12;

#[derive(Deserialize)]
pub(super) struct Request {
    code: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    #[serde(flatten)]
    call: Written,
    /// Without it, the call is only run.
    pin: Option<Pin>,
}

#[derive(Deserialize)]
struct Pin {
    /// A clause that is true of the real result and arguments.
    truth: String,
    raised: Option<String>,
    /// Without it, loops are cut with no invariant.
    unroll: Option<usize>,
    length: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Encoded {
    /// The true outcome is the only one.
    Exact,
    Possible,
    /// The encoding rules the true outcome out, which is unsound.
    Denied,
    /// The input cannot be pinned.
    Unpinned,
}

/// A value with all its types spelt out.
fn tree(value: &Value, program: &Program, depth: u32) -> Json {
    let contents: Json = match value {
        Value::Str(_) => value.as_string().into(),
        _ if depth > 0 && value.size().is_some() => {
            value.parts().iter().map(|part| tree(part, program, depth - 1)).collect()
        }
        _ => value.repr(program).into(),
    };
    json!([value.type_name(), contents])
}

fn interpret(task: &Task, call: &Call) -> Json {
    let (run, program) = (Runner { task, fuel: FUEL }.run(std::slice::from_ref(call)), &task.program);
    let after: Vec<Json> = run.after.iter().map(|arg| tree(arg, program, DEPTH_LIMIT)).collect();
    match (run.outcome, &run.result) {
        (Outcome::Unsure(..), _) => json!({ "skipped": "unsupported" }),
        _ if !run.is_exact => json!({ "skipped": "platform" }),
        (_, Some(Ok(value))) => json!({ "result": tree(value, program, DEPTH_LIMIT), "after": after }),
        (_, Some(Err(exception))) => json!({ "raised": program.exceptions.name(*exception), "after": after }),
        (_, None) => json!({ "raised": "nothing: it never returns" }),
    }
}

/// The task's two properties are the truth and its denial, so the denial fails just where the truth is possible.
fn examine(task: &Task, call: Call, pin: &Pin, host: Host) -> Result<Encoded, SolverError> {
    let loops = pin.unroll.map_or(Loops::Cut, Loops::Unroll);
    let encoding = encode(task, &Plan { loops, length: pin.length, pinned: Some(call.args), ..Plan::default() });
    if encoding.admits(0).is_false() {
        return Ok(Encoded::Unpinned);
    }
    let is_true_outcome = |goal: Goal| match (goal, &pin.raised) {
        (Goal::Property(_, 1), None) => true,
        (Goal::DoesNotRaise(exception), Some(name)) => task.program.exceptions.name(exception) == name,
        _ => false,
    };
    let is_gap = |goal: Goal| matches!(goal, Goal::Modelled(_) | Goal::Unwinds | Goal::Returns(_));
    let prover = Prover {
        task,
        solver: host.solver,
        budget: Budget {
            efforts: &[Effort { depth: 2, floats: Floats::Bounded, is_linear: false, rlimit: RLIMIT }],
            has_time: &|| host.has_time(),
        },
    };
    let is_impossible = |wanted: &dyn Fn(Goal) -> bool| {
        let chosen = encoding.obligations.iter().filter(|obligation| wanted(obligation.goal));
        prover.refutes(smt::any(chosen.map(|obligation: &Obligation| obligation.fails)), &mut |_| true)
    };
    Ok(if is_impossible(&|goal| is_true_outcome(goal) || is_gap(goal))? {
        Encoded::Denied
    } else if is_impossible(&|goal| !is_true_outcome(goal))? {
        Encoded::Exact
    } else {
        Encoded::Possible
    })
}

/// For each case a run and maybe a verdict on the encoding, or else why the code is refused.
pub(super) fn compare(request: Request, host: Host) -> Result<Json, JobError> {
    let mut lowered = match prepare(&request.code, Json::Null) {
        Ok((lowered, _)) => lowered,
        Err(refusal) => return Ok(json!({ "refused": refusal.diagnostics })),
    };
    let mut answers = Vec::new();
    for case in &request.cases {
        let call = case.call.call(&lowered)?;
        lowered.task.entries[0].ensures.clear();
        let run = interpret(&lowered.task, &call);
        let Some(pin) = &case.pin else {
            answers.push(json!({ "run": run }));
            continue;
        };
        for text in [pin.truth.clone(), format!("not ({})", pin.truth)] {
            let clause = lowered
                .clause(lowered.task.entries[0].function, None, &text)
                .map_err(|error| JobError::Failed(error.message))?;
            lowered.task.entries[0].ensures.push(Property { name: text, clause, survives_exceptions: false });
        }
        answers.push(json!({ "run": run, "encoded": examine(&lowered.task, call, pin, host)? }));
    }
    Ok(json!({ "answers": answers }))
}
