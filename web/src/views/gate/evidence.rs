//! What each gate found.

use super::diagram;
use crate::report::{Counterexample, Diagnostic, Usage};
use crate::ui::*;
use leptos::prelude::*;
use serde::Deserialize;

const GATES: [&str; 4] = ["Test and prove", "Consistency", "Candidates", "Behaviour"];

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Gated {
    verdict: String,
    code: String,
    gates: Gates,
    counterexample: Option<Counterexample>,
    review: Vec<String>,
    diagnostics: Vec<Diagnostic>,
    usage: Spent,
}

#[derive(Clone, Default, Deserialize)]
struct Gates {
    gate1_deterministic: Gate,
    gate2_consistency: Gate,
    gate3_candidates: Gate,
    gate4_behavioral: Gate,
}

/// Any of the four: each has only its own kind of evidence.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Gate {
    status: String,
    summary: String,
    weaknesses: Vec<Weakness>,
    checks: Vec<Consistency>,
    attempts: Vec<Attempt>,
    comparisons: Vec<Comparison>,
}

#[derive(Clone, Deserialize)]
struct Weakness {
    message: String,
}

#[derive(Clone, Deserialize)]
pub struct Consistency {
    pub name: String,
    pub status: String,
    question: String,
    evidence: String,
    reconstruction: Option<String>,
}

#[derive(Clone, Deserialize)]
struct Attempt {
    candidate: usize,
    retry: usize,
    code: String,
    verdict: String,
    summary: String,
}

#[derive(Clone, Deserialize)]
struct Comparison {
    against: String,
    status: String,
    evidence: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spent {
    calls: usize,
    call_limit: usize,
    input_tokens: usize,
    output_tokens: usize,
}

/// The tone of a gate's status or of a verdict.
pub fn tone(status: &str) -> Tone {
    match status {
        "passed" | "full_pass" => Tone::Good,
        "failed" | "hard_reject" => Tone::Bad,
        "inconclusive" | "partial_pass" => Tone::Unsure,
        _ => Tone::Idle,
    }
}

fn item(name: &str, status: &str, text: &str, source: Option<(&str, &String)>) -> AnyView {
    let source = maybe(source, |(title, source)| fold("aside", title, RwSignal::new(false), listing(source)));
    finding(tone(status), &status.replace('_', " "), name, group("", [prose("muted small", text), source]))
}

impl Gate {
    fn evidence(&self, number: usize) -> AnyView {
        let weaknesses: Vec<_> = self.weaknesses.iter().map(|weakness| weakness.message.clone()).collect();
        let attempts = self.attempts.iter().map(|it| {
            let name = format!("Candidate {}, version {}", it.candidate, it.retry + 1);
            item(&name, &it.verdict, &it.summary, Some(("Its code", &it.code)))
        });
        let comparisons = self.comparisons.iter().map(|it| item(&it.against, &it.status, &it.evidence, None));
        let parts = [prose("muted small", &self.summary), group("muted small", [bullets(&weaknesses)])];
        let details = group("", parts.into_iter().chain(attempts).chain(comparisons));
        finding(tone(&self.status), &self.status, &format!("{number}. {}", GATES[number - 1]), details)
    }

    fn consistency(&self) -> AnyView {
        let checks = self.checks.iter().filter(|check| check.status != "skipped").map(|it| {
            let written = it.reconstruction.as_ref().map(|text| ("What the checker wrote", text));
            item(&it.name, &it.status, &format!("{} {}", it.question, it.evidence), written)
        });
        panel("The six consistency checks", [diagram::triangle(&self.checks), group("", checks)])
    }
}

impl Spent {
    fn view(&self) -> AnyView {
        let tokens = Usage { input_tokens: self.input_tokens, output_tokens: self.output_tokens }.summary();
        let text = format!("{} of at most {} model calls; {tokens}", self.calls, self.call_limit);
        let (calls, limit) = (self.calls.to_string(), self.call_limit.to_string());
        view! { <label class="field">{text}<meter max=limit value=calls /></label> }.into_any()
    }
}

impl Gated {
    pub fn verdict(&self) -> Verdict {
        let (title, detail) = match tone(&self.verdict) {
            Tone::Good => ("Full pass", "Proved against the spec, and every gate that could run passed."),
            Tone::Bad => ("Hard reject", "The code does not parse, or a run breaks the spec."),
            _ => ("Partial pass", "No run breaks the spec, but a person should review this."),
        };
        Verdict::new(tone(&self.verdict), title, detail)
    }

    /// Before a run, this draws the gates as not yet tried.
    pub fn view(&self, given: &str) -> AnyView {
        let Gates { gate1_deterministic: a, gate2_consistency: b, gate3_candidates: c, gate4_behavioral: d } =
            &self.gates;
        let (gates, has_run) = ([a, b, c, d], !self.verdict.is_empty());
        let stages = GATES.iter().zip(gates).map(|(title, gate)| diagram::stage(title, &gate.status));
        let notes = self.diagnostics.iter().filter(|it| it.code != "counterexample" && it.severity == "error");
        let evidence = gates.iter().zip(1..).map(|(gate, number)| gate.evidence(number));
        let spent = when(self.usage.calls > 0, || self.usage.view());
        let parts = [
            group("pipeline", stages),
            when(has_run && self.code.trim() != given.trim(), || {
                panel("The verdict is about this candidate", [diff(given, &self.code)])
            }),
            maybe(self.counterexample.as_ref(), |example| panel("The failing run", [example.view()])),
            when(!self.review.is_empty(), || panel("What to review", [bullets(&self.review)])),
            when(has_run, || {
                panel("Evidence", [group("", evidence)].into_iter().chain(notes.map(Diagnostic::view)).chain([spent]))
            }),
            b.consistency(),
        ];
        group("stack", parts)
    }
}
