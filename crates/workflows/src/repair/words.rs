//! A fault in plain sentences.

use super::feedback::{Feedback, TraceEvent, TraceStep};
use crate::verify::{Counterexample, Property};
use ir::{Cause, Failure, Program};
use search::repair::{EditKind, Event, Fault, Step, Trace};

/// Of a long trace, the text shows this many steps from each end.
const SHOWN_STEPS: usize = 15;

pub(super) struct Story<'a> {
    pub program: &'a Program,
    pub trace: &'a Trace,
    pub fault: &'a Fault,
    /// The line at fault.
    pub source: &'a str,
    pub failure: Failure,
    pub property: &'a Property,
}

/// ` when a = 1 and b = 2`, for those of a step's variables that `is_shown` picks.
fn when(word: &str, step: &Step, is_shown: impl Fn(&str) -> bool) -> String {
    let shown = step.values.iter().filter(|(name, _)| is_shown(name)).take(4);
    let values: Vec<String> = shown.map(|(name, value)| format!("{name} = {value}")).collect();
    if values.is_empty() { String::new() } else { format!(" {word} {}", values.join(" and ")) }
}

fn names(text: &str, name: &str) -> bool {
    let mut words = text.split(|own: char| !own.is_alphanumeric() && own != '_' && own != '.');
    words.any(|word| word.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

impl Story<'_> {
    /// What a step did.
    fn deed(&self, step: &Step) -> String {
        let text = self.program.text(step.span);
        let inputs = when("when", step, |name| name != "_" && names(text, name));
        let change = |(name, earlier): &(String, Option<String>)| {
            let now = step.values.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value);
            earlier
                .as_ref()
                .map_or(format!("sets {name} to {now}"), |earlier| format!("takes {name} from {earlier} to {now}"))
        };
        match &step.event {
            Event::Raise(name) => format!("raises {name}{inputs}"),
            Event::Statement if text == "break" => "leaves the loop".into(),
            Event::Statement if text == "continue" => "skips the rest of the pass".into(),
            Event::Return(value) => format!("returns {value}{inputs}"),
            Event::Branch(taken) if text.starts_with("for ") => {
                format!("{}{inputs}", ["stops", "goes on"][usize::from(*taken)])
            }
            Event::Branch(taken) => format!("finds its test {}{inputs}", ["false", "true"][usize::from(*taken)]),
            _ if step.changed.is_empty() => format!("changes nothing{inputs}"),
            _ => step.changed.iter().map(change).collect::<Vec<_>>().join(" and "),
        }
    }

    /// How the call ends, and what is wrong with that.
    fn ending(&self) -> String {
        let (Property { name, formula, .. }, last) = (self.property, self.trace.steps.last());
        let line = self.failure.span.map_or(self.fault.line, |span| self.program.line(span));
        match self.failure.cause {
            Cause::Raised(_) if line == self.fault.line => "which the contract does not allow".into(),
            Cause::Raised(exception) => {
                format!("and line {line} then raises {}", self.program.exceptions.name(exception))
            }
            Cause::NeverReturns => format!("and the loop on line {line} repeats the same state for ever"),
            Cause::MissingReturn => "and the call then runs off its end without returning a value".into(),
            Cause::Property(..) => {
                let ends_call = last.is_some_and(|step| matches!(step.event, Event::Return(_) | Event::Raise(_)));
                let is_read = |name: &str| name.contains('.') && self.fault.variables.iter().any(|own| own == name);
                let state = last.map_or(String::new(), |step| when("with", step, is_read));
                if ends_call && self.fault.step == Some(self.trace.steps.len() - 1) {
                    let state = if state.is_empty() { state } else { format!("{}, ", state.trim_start()) };
                    return format!("{state}which breaks {name}: `{formula}`");
                }
                let end = match last.map(|step| &step.event) {
                    Some(Event::Return(value)) if names(formula, "result") => format!("returns {value}"),
                    Some(Event::Raise(exception)) => format!("raises {exception}"),
                    _ if names(formula, "result") => "returns None".into(),
                    _ => "ends".into(),
                };
                format!("and the call {end}{state}, which breaks {name}: `{formula}`")
            }
        }
    }

    pub fn root_cause(&self) -> String {
        let (line, source, ending) = (self.fault.line, self.source, self.ending());
        match (&self.fault.edit, self.fault.step) {
            (Some((edit, true)), _) if edit.kind == EditKind::Update => {
                format!("A statement is missing at line {line}, `{source}`, {ending}.")
            }
            (_, Some(step)) => format!("Line {line}, `{source}`, {}, {ending}.", self.deed(&self.trace.steps[step])),
            (_, None) => format!("The run passes line {line}, `{source}`, {ending}."),
        }
    }

    pub fn suggested_fix(&self) -> String {
        let (line, Property { name, formula, .. }) = (self.fault.line, self.property);
        let rest = "No single edit was found that mends the whole contract.";
        match (&self.fault.edit, &self.fault.guard, self.failure.cause) {
            (Some((edit, true)), ..) => format!("On line {line}, {}.", edit.description),
            (_, Some(guard), _) => format!("Make sure that `{}` holds before line {}. {rest}", guard.text, guard.line),
            (Some((edit, _)), ..) => format!("Start on line {line}: {}. {rest}", edit.description),
            (.., Cause::Raised(exception)) => {
                let name = self.program.exceptions.name(exception);
                format!("Handle this input before line {line}, or list {name} in the spec's `raises`.")
            }
            (.., Cause::NeverReturns) => {
                format!("Make each pass of the loop on line {line} change what its test reads.")
            }
            (.., Cause::MissingReturn) => format!("Return a value on the path through line {line}."),
            (.., Cause::Property(..)) => {
                let lines: Vec<String> = self.fault.slice.iter().map(usize::to_string).collect();
                format!(
                    "Rework the computation (lines: {}) so that {name} holds: `{formula}`. {rest}",
                    lines.join(", ")
                )
            }
        }
    }
}

impl TraceStep {
    fn render(&self) -> String {
        let value = |name: &String| {
            let value = name.strip_prefix("self.").map_or(self.variables.get(name), |field| self.state.get(field))?;
            Some(format!("{name} = {value}"))
        };
        let notes: Vec<String> = match (self.event, &self.value) {
            (TraceEvent::Call, _) => self.variables.keys().filter_map(value).collect(),
            (TraceEvent::Return, Some(value)) => vec![format!("returns {value}")],
            (TraceEvent::Raise, Some(name)) => vec![format!("raises {name}")],
            (TraceEvent::Branch, _) if self.changed.is_empty() => {
                let words = if self.source.starts_with("for ") { ["done", "goes on"] } else { ["false", "true"] };
                vec![words[usize::from(self.taken == Some(true))].into()]
            }
            _ => self.changed.iter().filter_map(value).collect(),
        };
        let arrow = if notes.is_empty() { "" } else { "  -> " };
        format!("  line {}: {}{}{arrow}{}", self.line, "  ".repeat(self.depth.min(8)), self.source, notes.join(", "))
    }
}

impl Feedback {
    pub(super) fn render(&self, example: &Counterexample) -> String {
        let Property { name, formula, .. } = &self.property_violated;
        let mut lines = vec![format!("Broken: {name}: {formula}"), "Input:".into()];
        lines.extend(example.describe().iter().map(|line| format!("  {line}")));
        lines.push("Trace:".into());
        let mut steps: Vec<String> = self.trace.iter().map(TraceStep::render).collect();
        if steps.len() > 2 * SHOWN_STEPS + 1 {
            let hidden = SHOWN_STEPS..steps.len() - SHOWN_STEPS;
            steps.splice(hidden.clone(), [format!("  ... {} more steps", hidden.len() + self.omitted_steps)]);
        }
        lines.extend(steps);
        lines.push(format!("Cause: {}", self.root_cause));
        let guard = self.repair_guard.iter().zip(self.guard_line);
        lines.extend(guard.map(|(guard, line)| format!("Needed before line {line}: {guard}")));
        lines.push(format!("Fix: {}", self.suggested_fix));
        lines.join("\n")
    }
}
