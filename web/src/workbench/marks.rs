//! What is drawn inside the editors: underlines, values, the fault line and inferred invariants.

use super::check::{Check, Feedback, Step};
use crate::report::{Location, Loop, pairs};
use crate::ui::{Marks, Note};
use leptos::prelude::*;
use std::collections::BTreeMap;

impl Step {
    /// Every field and variable, as it is after the step.
    pub fn values(&self) -> Vec<(String, String)> {
        let fields = pairs(&self.state).into_iter().map(|(name, value)| (format!("self.{name}"), value));
        fields.chain(pairs(&self.variables)).collect()
    }

    /// What the step did.
    fn summary(&self) -> String {
        let changed = self.values().into_iter().filter(|(name, _)| self.event == "call" || self.changed.contains(name));
        let taken = self.taken.map(|is_taken| if is_taken { "True" } else { "False" }.to_string());
        let ending = self.value.as_ref().map(|value| format!("{}s {value}", self.event));
        changed
            .map(|(name, value)| format!("{name} = {value}"))
            .chain(taken)
            .chain(ending)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// Each line's latest values up to `step`.
fn trace(feedback: &Feedback, step: Option<usize>) -> Vec<Note> {
    let taken = feedback.trace.iter().take(step.map_or(usize::MAX, |step| step + 1));
    let latest: BTreeMap<usize, &Step> = taken.map(|step| (step.line, step)).collect();
    let here = step.and_then(|step| feedback.trace.get(step)).map(|step| step.line);
    let kind = |line| if here == Some(line) { "step" } else { "value" };
    let values = latest.into_iter().map(|(line, step)| Note { line, kind: kind(line), text: step.summary() });
    values.chain(feedback.fault_line.map(|line| Note { line, kind: "fault", text: "✕ fault".into() })).collect()
}

fn invariant(found: &Loop) -> Option<Note> {
    let kept = (!found.invariants.is_empty()).then(|| format!("invariant: {}", found.invariants.join(" and ")));
    let parts: Vec<_> = kept.into_iter().chain(found.decreases.iter().map(|it| format!("decreases: {it}"))).collect();
    (!parts.is_empty()).then(|| Note { line: found.line, kind: "invariant", text: parts.join("; ") })
}

pub fn in_code(check: Check) -> Marks {
    let Some(report) = check.current().map(|checked| checked.report) else { return Marks::default() };
    let placed = report.diagnostics.iter().filter_map(|diagnostic| Some((diagnostic, diagnostic.span.as_ref()?)));
    let underlines = placed.filter(|(_, at)| at.source == "code").map(|(it, at)| it.underline(at)).collect();
    let mut notes = check.feedback.get().map_or(Vec::new(), |feedback| trace(&feedback, check.step.get()));
    notes.extend(report.loops.iter().filter_map(invariant));
    notes.extend(linked(check, "python"));
    Marks { underlines, notes }
}

/// The line that the SMT-LIB pane is linked to.
fn linked(check: Check, language: &str) -> Option<Note> {
    let (_, line) = check.is_smt_open.get().then(|| check.cursor.get())?.filter(|(own, _)| *own == language)?;
    Some(Note { line, kind: "linked", text: String::new() })
}

/// A clause's place is counted from the clause's own start, so its text is looked up in the contract.
fn locate(contract: &str, at: &Location) -> Option<Location> {
    let first = at.text.lines().next()?;
    let holding = || contract.lines().enumerate().filter(|(_, line)| line.contains(first));
    let (index, line) = holding().find(|(_, line)| line.starts_with(&at.source)).or_else(|| holding().next())?;
    let shift = line[..line.rfind(first)?].encode_utf16().count();
    let end_shift = if at.end_line == at.line { shift } else { 0 };
    let (line, end_line) = (index + 1, index + 1 + at.end_line - at.line);
    Some(Location { line, end_line, column: at.column + shift, end_column: at.end_column + end_shift, ..at.clone() })
}

pub fn in_contract(check: Check) -> Marks {
    let Some(checked) = check.current() else { return Marks::default() };
    let underlines = checked.report.diagnostics.iter().filter_map(|diagnostic| {
        let at = diagnostic.span.as_ref().filter(|at| at.source != "code")?;
        Some(diagnostic.underline(&locate(&checked.contract, at)?))
    });
    Marks { underlines: underlines.collect(), notes: linked(check, "contract").into_iter().collect() }
}
