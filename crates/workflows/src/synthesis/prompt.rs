//! All that the model is told.

use crate::verify::{Counterexample, VerifyResult, VerifyStatus};
use python::{Clauses, Spec};
use serde_json::Value;

pub const SYSTEM: &str = "You write Python that a verifier must prove correct for every input. \
    Keep it plain: no I/O, and no imports but math and typing. Reply with only the code, in one python code block.";
pub const NO_CODE: &str = "Your reply held no Python definition. Reply with only the code, in one python code block.";
pub const UNFINISHED: &str = "Your reply was empty or cut off. Reply with only the code, in one python code block.";
pub const REPEATED: &str = "You have sent this code before. Change it.\n";
const AGAIN: &str = "Reply with the whole corrected code.";
const EXAMPLE_LIMIT: usize = 3;

/// A Markdown block that nothing in `code` can close.
pub fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}python\n{}\n{fence}", code.trim_end())
}

fn literal(json: &Value) -> String {
    match json {
        Value::Null => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        _ => json.to_string(),
    }
}

fn bindings(table: &Value, prefix: &str) -> Vec<String> {
    table
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| format!("{prefix}{name} = {}", literal(value)))
        .collect()
}

fn example(example: &Value) -> String {
    let given = [bindings(&example["preState"], "self."), bindings(&example["inputs"], "")].concat();
    let outcome = [vec![format!("returns {}", literal(&example["output"]))], bindings(&example["postState"], "self.")];
    format!("{} -> {}", given.join(", "), outcome.concat().join(", "))
}

/// Nothing if there are no items.
fn section(title: &str, items: impl IntoIterator<Item = String>) -> String {
    let items: String = items.into_iter().map(|item| format!("\n- {}", item.replace('\n', "\n  "))).collect();
    if items.is_empty() { items } else { format!("{title}:{items}") }
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

/// The first request. It reads only the keys that it names, and so never a problem's solution.
pub fn task(json: &Value, spec: &Spec, signature: Option<&str>) -> String {
    let clauses = |title: &str, clauses: &Clauses| section(title, clauses.texts().into_iter().map(String::from));
    let params = spec.params.iter().filter(|_| signature.is_none()).map(|(name, kind)| format!("{name}: {kind}"));
    let fields = joined(spec.state.iter().map(|(name, kind)| format!("self.{name}: {kind}")), ", ");
    let examples = json["examples"].as_array().into_iter().flatten().filter(|own| own.get("output").is_some());
    let helpers = spec.helpers.texts().join("\n\n");
    let request = match (signature, &spec.function) {
        (Some(line), _) if fields.is_empty() => format!("Write `{line}`."),
        (Some(line), _) => format!("Write only the method `{line}`, without a class. Its fields are {fields}."),
        (None, name) => {
            let name = name.as_ref().map_or("the function".into(), |name| format!("`{name}`"));
            let fields = if fields.is_empty() { fields } else { format!(" It is a method, with the fields {fields}.") };
            format!("Write {name}, with a type annotation on each parameter.{fields}")
        }
    };
    let parts = [
        json["description"].as_str().unwrap_or("").trim().into(),
        section("Parameters", params),
        clauses("You may assume", &spec.requires),
        clauses("This must stay true", &spec.invariant),
        clauses("After the call (`result` is what it returns, `old(x)` is x before it)", &spec.ensures),
        clauses("It may raise only", &spec.raises),
        if helpers.is_empty() {
            helpers
        } else {
            format!("The contract, but not your code, can call:\n{}", fenced(&helpers))
        },
        section("Examples", examples.take(EXAMPLE_LIMIT).map(example)),
        request,
    ];
    joined(parts, "\n\n")
}

fn counterexample(result: &VerifyResult, example: &Counterexample) -> String {
    let changed = example.post_state.iter().filter(|(name, value)| example.pre_state.get(*name) != Some(value));
    let outcome = (example.output_literal.iter().map(|output| format!("returns {output}")))
        .chain(example.exception.iter().map(|exception| format!("raises {exception}")))
        .chain(changed.map(|(name, value)| format!("leaves self.{name} = {}", literal(value))));
    let broken = result.property_violated.iter().map(|own| format!("It breaks {}: {}", own.name, own.formula));
    let input = format!("Counterexample: {}", example.describe().join(", "));
    let outcome = Some(joined(outcome, " and ")).filter(|text| !text.is_empty()).map(|text| format!("It {text}."));
    joined(broken.chain([input]).chain(outcome), "\n")
}

/// What is wrong with a candidate. An `explanation` takes the place of the bare counterexample.
pub fn feedback(result: &VerifyResult, explanation: Option<String>, has_loop: bool) -> String {
    let diagnostics = joined(result.diagnostics.iter().map(|found| found.render("code", false)), "\n");
    match (&result.counterexample, result.status) {
        (Some(example), _) => format!("{}\n{AGAIN}", explanation.unwrap_or_else(|| counterexample(result, example))),
        (None, VerifyStatus::Unknown) if has_loop => format!(
            "The code was neither proved nor refuted:\n{diagnostics}\nIf it is right, reply with only its loop \
            invariants, as Python expressions in JSON: {{\"invariants\": [\"0 <= i <= n\"]}}. Otherwise send simpler code."
        ),
        (None, VerifyStatus::Unknown) => {
            format!("The code was neither proved nor refuted:\n{diagnostics}\nSend simpler code.")
        }
        (None, _) => format!("The code could not be checked:\n{diagnostics}\n{AGAIN}"),
    }
}
