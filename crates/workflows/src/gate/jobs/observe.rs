//! Runs given inputs in the interpreter, and reports as the sandbox does.

use super::{Halt, Subject};
use crate::gate::ReplayOutcome;
use crate::gate::trial::{self, Observation, Trial};
use crate::host::Host;
use crate::verify::Counterexample;
use ir::{Cause, Outcome, Program, Run, Runner, Stop, Task, Value};
use serde::{Deserialize, Serialize};

const FUEL: u64 = 200_000;
const BATCH_FUEL: u64 = 5_000_000;
const DEPTH_LIMIT: u32 = 20;

#[derive(Serialize, Deserialize)]
pub struct Runs {
    pub subject: Subject,
    pub trials: Vec<Trial>,
    pub is_detailed: bool,
}

/// The same text for values that Python calls equal.
fn canonical(value: &Value, program: &Program, depth: u32) -> String {
    let mut parts: Vec<String> =
        value.parts().iter().filter(|_| depth > 0).map(|part| canonical(part, program, depth - 1)).collect();
    match value {
        Value::Bool(flag) => return u8::from(*flag).to_string(),
        Value::Float(float) if float.fract() == 0.0 => return format!("{:.0}", float + 0.0),
        Value::Tuple(_) | Value::List(_) => return format!("{}[{}]", value.type_name(), parts.join(",")),
        Value::Set(_) => {}
        Value::Dict(_) => parts = parts.chunks(2).map(|pair| pair.join(":")).collect(),
        Value::Object(object) => {
            parts =
                object.borrow().fields.iter().zip(parts).map(|((name, _), field)| format!("{name}={field}")).collect()
        }
        _ => return value.repr(program),
    }
    parts.sort_unstable();
    format!("{}[{}]", value.type_name(), parts.join(","))
}

/// What a run returned or raised and left in `self`, and what it left in its other arguments.
pub fn digest(task: &Task, run: &Run) -> Option<(String, String)> {
    let show = |value: &Value| canonical(value, &task.program, DEPTH_LIMIT);
    let ending = match (&run.result, run.outcome) {
        (Some(Ok(value)), _) => show(value),
        (Some(Err(exception)), _) => format!("raises {}", task.program.exceptions.name(*exception)),
        (None, Outcome::Failed(failure)) if failure.cause == Cause::NeverReturns => "never returns".into(),
        (None, _) => return None,
    };
    let has_self = task.class.is_some() || task.entries[0].params.first().is_some_and(|(name, _)| &**name == "self");
    let (instance, arguments) = run.after.split_at(has_self.into());
    // How a whole class keeps its state is its own affair.
    let state: String = instance.iter().filter(|_| task.class.is_none()).map(show).collect();
    Some((format!("{} {ending} {state}", run.call), arguments.iter().map(show).collect::<Vec<_>>().join(",")))
}

pub fn observe(request: Runs, host: Host) -> Result<Vec<Observation>, Halt> {
    let ((lowered, _), mut observations, mut spent) = (request.subject.lower()?, Vec::new(), 0);
    for trial in &request.trials {
        if spent > BATCH_FUEL || !host.has_time() {
            break;
        }
        let Some(calls) = trial::read(&lowered, trial) else {
            observations.push(Observation::default());
            continue;
        };
        let run = Runner { task: &lowered.task, fuel: FUEL }.run(&calls);
        spent += run.steps;
        let outcome = match run.outcome {
            // Two programs may differ here for no other reason than the order of a set.
            _ if !run.is_exact => ReplayOutcome::Unknown,
            Outcome::Passed => ReplayOutcome::Passed,
            Outcome::Failed(_) => ReplayOutcome::Violated,
            Outcome::Excluded(_) => ReplayOutcome::Excluded,
            Outcome::Unsure(Stop::Exhausted, _) => ReplayOutcome::TooSlow,
            Outcome::Unsure(..) => ReplayOutcome::Unknown,
        };
        let (digest, arguments) = digest(&lowered.task, &run).filter(|_| run.is_exact).unzip();
        observations.push(Observation {
            outcome,
            call: run.call,
            digest,
            arguments: arguments.unwrap_or_default(),
            output_literal: run
                .result
                .iter()
                .flatten()
                .next()
                .map(|value| trial::excerpt(&value.repr(&lowered.task.program))),
            exception: run
                .result
                .clone()
                .and_then(Result::err)
                .map(|own| lowered.task.program.exceptions.name(own).into()),
            record: request.is_detailed.then(|| Counterexample::new(&lowered.task, &calls[..=run.call], &run)),
            ..Observation::default()
        });
    }
    Ok(observations)
}
