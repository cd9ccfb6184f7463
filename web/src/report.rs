//! The parts of a verification result that the page reads, and how they are drawn in every view.

use crate::ui::*;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, PartialEq, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    pub status: String,
    pub function: String,
    pub property_violated: Option<Property>,
    pub counterexample: Option<Counterexample>,
    pub properties: Vec<Property>,
    pub loops: Vec<Loop>,
    pub assumptions: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub time_ms: f64,
}

#[derive(Clone, PartialEq, Default, Deserialize)]
#[serde(default)]
pub struct Property {
    pub name: String,
    pub formula: String,
    pub status: String,
    pub counterexample: Option<Counterexample>,
}

#[derive(Clone, PartialEq, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Counterexample {
    literals: Literals,
    pre_state: Map<String, Value>,
    post_state: Map<String, Value>,
    output_literal: Option<String>,
    exception: Option<String>,
    calls: Vec<Call>,
}

#[derive(Clone, PartialEq, Default, Deserialize)]
#[serde(default)]
struct Literals {
    inputs: Map<String, Value>,
    state: Map<String, Value>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Call {
    source: String,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Loop {
    pub line: usize,
    pub invariants: Vec<String>,
    pub decreases: Option<String>,
}

#[derive(Clone, PartialEq, Default, Deserialize)]
#[serde(default)]
pub struct Diagnostic {
    pub severity: String,
    pub code: String,
    pub message: String,
    pub span: Option<Location>,
    pub help: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub source: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: usize,
    pub output_tokens: usize,
}

impl Usage {
    pub fn summary(self) -> String {
        format!("{} tokens in, {} out", self.input_tokens, self.output_tokens)
    }
}

/// Why a run with a model ended early.
#[derive(Clone, PartialEq, Deserialize)]
pub struct RunError {
    pub code: String,
    pub message: String,
}

/// A string as it stands, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

pub fn pairs(table: &Map<String, Value>) -> Vec<(String, String)> {
    table.iter().map(|(name, value)| (name.clone(), plain(value))).collect()
}

pub fn as_python(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        _ => value.to_string(),
    }
}

/// A labelled line of an example.
pub fn fact(label: &str, body: AnyView) -> AnyView {
    group("fact", [span("label", label), body])
}

impl Counterexample {
    fn given(&self) -> Vec<(String, String)> {
        let state = pairs(&self.literals.state).into_iter().map(|(name, value)| (format!("self.{name}"), value));
        state.chain(pairs(&self.literals.inputs)).collect()
    }

    fn calls(&self) -> String {
        self.calls.iter().map(|call| call.source.as_str()).collect::<Vec<_>>().join("\n")
    }

    fn input(&self) -> AnyView {
        if self.calls.is_empty() { values(self.given()) } else { listing(self.calls()) }
    }

    pub fn view(&self) -> AnyView {
        let changed = self.post_state.iter().filter(|(name, value)| self.pre_state.get(*name) != Some(value));
        let changed: Vec<_> = changed.map(|(name, value)| (format!("self.{name}"), as_python(value))).collect();
        let shown =
            |label, text: &Option<String>| maybe(text.as_ref(), |text| fact(label, group("values", [code(text)])));
        group(
            "facts",
            [
                fact(if self.calls.is_empty() { "Given" } else { "Calls" }, self.input()),
                shown("Returns", &self.output_literal),
                shown("Raises", &self.exception),
                when(!changed.is_empty(), || fact("Leaves", values(changed))),
            ],
        )
    }
}

impl Diagnostic {
    /// Where, what, and what to try.
    pub fn sentence(&self) -> String {
        let place = self.span.as_ref().map_or(String::new(), |at| match at.source.as_str() {
            "code" | "policy" => format!("Line {}: ", at.line),
            clause => format!("In `{clause}`: "),
        });
        let help = self.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
        format!("{place}{}{help}", self.message)
    }

    pub fn view(&self) -> AnyView {
        prose("", &self.sentence())
    }

    pub fn underline(&self, at: &Location) -> Underline {
        let Location { line, column, end_line, end_column, .. } = *at;
        Underline { line, column, end_line, end_column, severity: self.severity.clone(), message: self.sentence() }
    }
}

/// The tone and the word for a verification status.
pub fn describe(status: &str) -> (Tone, &'static str) {
    match status {
        "verified" => (Tone::Good, "Verified"),
        "counterexample" => (Tone::Bad, "Counterexample"),
        "parse_error" => (Tone::Unsure, "Syntax error"),
        "encoding_error" => (Tone::Unsure, "Cannot be checked"),
        _ => (Tone::Unsure, "Unknown"),
    }
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        let ((tone, title), function) = (describe(&self.status), &self.function);
        let first = self.diagnostics.first().map_or("", |diagnostic| &diagnostic.message);
        let detail = match (&self.property_violated, tone) {
            (_, Tone::Good) if self.properties.is_empty() => {
                format!("`{function}` always returns without an error. The contract asks for nothing more.")
            }
            (_, Tone::Good) => format!("`{function}` meets its contract for every allowed input."),
            (Some(broken), _) if self.properties.iter().any(|own| own.name == broken.name) => {
                format!("`{function}` breaks `{}` on an input that was run.", broken.name)
            }
            (Some(broken), _) => format!("`{function}` breaks `{}`: {first}.", broken.name),
            _ => first.into(),
        };
        Verdict::new(tone, title, detail)
    }
}
