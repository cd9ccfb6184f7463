//! From a counterexample to its trace, the line at fault and what to do about it.

use super::case::Case;
use super::words::Story;
use crate::host::Host;
use crate::jobs::JobError;
use crate::verify::decide::Decision;
use crate::verify::{Property, VerifyResult, report};
use indexmap::IndexMap;
use ir::Program;
use search::inputs::Failing;
use search::repair::{Event, Fault, Step, Trace};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Serialize, Deserialize)]
pub struct FeedbackRequest {
    pub code: String,
    #[serde(default)]
    pub spec: serde_json::Value,
    /// What `verify` said of this code and spec.
    pub result: VerifyResult,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum TraceEvent {
    Call,
    Statement,
    Branch,
    Return,
    Raise,
}

/// One step of a run. Values are Python source, as they are after the step.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
pub struct TraceStep {
    pub line: usize,
    /// That line, without its indentation.
    pub source: String,
    pub function: String,
    /// The position in `counterexample.calls`, for a class; otherwise 0.
    pub call: usize,
    /// How many calls are open below this one.
    pub depth: usize,
    pub event: TraceEvent,
    /// For a branch: whether its test was true, or its `for` found an item.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken: Option<bool>,
    /// What was returned, or the name of what was raised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[tsify(type = "Record<string, string>")]
    pub variables: IndexMap<String, String>,
    /// The fields of `self`.
    #[tsify(type = "Record<string, string>")]
    pub state: IndexMap<String, String>,
    /// What the step changed, such as `total` or `self.tokens`.
    pub changed: Vec<String>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Feedback {
    pub property_violated: Property,
    pub trace: Vec<TraceStep>,
    /// How many steps of a long run are left out after the hundredth.
    pub omitted_steps: usize,
    /// Counted from 1, in the code as it was given.
    pub fault_line: usize,
    pub fault_source: String,
    /// The lines whose values reach the failure.
    pub slice: Vec<usize>,
    pub root_cause: String,
    pub suggested_fix: String,
    /// A Python condition that must hold before `guardLine` for the failing path to go right. Absent if there is
    /// none, as when a wrong constant is stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair_guard: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard_line: Option<usize>,
    /// All of this as plain text, for a person or a prompt.
    pub text: String,
}

fn source_line(program: &Program, line: usize) -> String {
    program.sources[0].text.split('\n').nth(line - 1).unwrap_or("").trim().into()
}

impl TraceStep {
    fn of(step: &Step, program: &Program) -> TraceStep {
        let (event, taken, value) = match &step.event {
            Event::Call => (TraceEvent::Call, None, None),
            Event::Statement => (TraceEvent::Statement, None, None),
            Event::Branch(taken) => (TraceEvent::Branch, Some(*taken), None),
            Event::Return(value) => (TraceEvent::Return, None, Some(value.clone())),
            Event::Raise(name) => (TraceEvent::Raise, None, Some(name.clone())),
        };
        let field = |(name, value): &(String, String)| Some((name.strip_prefix("self.")?.into(), value.clone()));
        TraceStep {
            line: program.line(step.span),
            source: source_line(program, program.line(step.span)),
            function: program.functions[step.function].name.to_string(),
            call: step.call,
            depth: step.depth,
            event,
            taken,
            value,
            variables: step.values.iter().filter(|own| field(own).is_none()).cloned().collect(),
            state: step.values.iter().filter_map(field).collect(),
            changed: step.changed.iter().map(|(name, _)| name.clone()).collect(),
        }
    }
}

/// Runs the counterexample again and explains it. It needs no solver.
pub fn feedback(request: FeedbackRequest, host: Host) -> Result<Feedback, JobError> {
    let refuse = |message: &str| JobError::Failed(message.into());
    let stale = || refuse("the counterexample does not fail on this code and spec: verify them again");
    if request.result.counterexample.is_none() {
        return Err(refuse("feedback needs a result whose status is `counterexample`"));
    }
    let Case { code, spec, lowered, calls, .. } =
        Case::of(&request.code, &request.spec, &request.result).ok_or_else(stale)?;
    let (task, program) = (&lowered.task, &lowered.task.program);
    let trace = Trace::of(task, &calls);
    let failing = Failing::of(&calls, &trace.run).ok_or_else(stale)?;
    let fault = Fault::locate((&code, &spec), task, &failing.calls, &trace, &|| host.has_time()).ok_or_else(stale)?;
    let (failure, result) = (failing.failure, report(&lowered, &spec, Decision::Refuted(failing)));
    let (property, example) = result.property_violated.zip(result.counterexample).ok_or_else(stale)?;
    let fault_source = source_line(program, fault.line);
    let story = Story { program, trace: &trace, fault: &fault, source: &fault_source, failure, property: &property };
    let mut feedback = Feedback {
        trace: trace.steps.iter().map(|step| TraceStep::of(step, program)).collect(),
        omitted_steps: trace.omitted,
        root_cause: story.root_cause(),
        suggested_fix: story.suggested_fix(),
        guard_line: fault.guard.as_ref().map(|guard| guard.line),
        repair_guard: fault.guard.map(|guard| guard.text),
        fault_line: fault.line,
        fault_source,
        slice: fault.slice,
        property_violated: property,
        text: String::new(),
    };
    feedback.text = feedback.render(&example);
    Ok(feedback)
}
