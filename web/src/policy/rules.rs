//! The verdict on the facts, rule by rule.

use super::{Desk, Rule, facts};
use crate::api;
use crate::host::{Outcome, to_js};
use crate::report::pairs;
use crate::ui::*;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Past this many rules, those that hold are the first to be left out.
const ROW_LIMIT: usize = 200;

#[derive(Clone, PartialEq, Deserialize)]
pub struct Compliance {
    pub status: String,
    violations: Vec<Violation>,
    missing: Vec<String>,
    invalid: Vec<Invalid>,
    undetermined: Vec<String>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Violation {
    name: String,
    counterexample: Map<String, Value>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Invalid {
    name: String,
    expected: String,
}

pub fn check(desk: Desk) -> Outcome<Compliance> {
    let engine = desk.engine.get().map_err(|fault| fault.sentence())?;
    api::typed(engine.check(&to_js(&facts::parse(&desk.facts.get())?)))
}

/// The first few of `names`, as code.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_at_checked(8) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

pub fn verdict(checked: &Outcome<Compliance>) -> Verdict {
    let found = match checked {
        Ok(found) => found,
        Err(error) => return Verdict::new(Tone::Unsure, "Cannot be checked", error),
    };
    match found.status.as_str() {
        "compliant" => Verdict::new(Tone::Good, "Compliant", "These facts meet every rule."),
        "violated" => Verdict::new(
            Tone::Bad,
            "Violated",
            format!("These facts break {}.", listed(found.violations.iter().map(|it| &it.name))),
        ),
        "undetermined" => {
            Verdict::new(Tone::Unsure, "Undetermined", format!("The rules need {}.", listed(&found.missing)))
        }
        _ => {
            let faults: Vec<_> =
                found.invalid.iter().map(|it| format!("`{}` must be {}.", it.name, it.expected)).collect();
            Verdict::new(Tone::Unsure, "Invalid input", faults.join(" "))
        }
    }
}

fn row(rule: &Rule, violation: Option<&Violation>, is_open: bool) -> AnyView {
    let (tone, word) = match (violation, is_open) {
        (Some(_), _) => (Tone::Bad, "violated"),
        (_, true) => (Tone::Unsure, "undetermined"),
        _ => (Tone::Good, "holds"),
    };
    let meaning = rule.description.as_ref().map_or_else(|| code(&rule.expression), |text| span("small", text));
    let evidence = maybe(violation, |violation| values(pairs(&violation.counterexample)));
    finding(tone, word, &rule.name, group("", [group("muted", [meaning]), evidence]))
}

pub fn list(desk: Desk, checked: Memo<Outcome<Compliance>>) -> AnyView {
    live(move || {
        let (Ok(found), document) = (checked.get(), desk.document.read()) else { return nothing() };
        let judge = |rule: &Rule| {
            (found.violations.iter().find(|it| it.name == rule.name), found.undetermined.contains(&rule.name))
        };
        let mut rules: Vec<_> = document.rules.iter().map(|rule| (rule, judge(rule))).collect();
        let left_out = rules.len().saturating_sub(ROW_LIMIT);
        if left_out > 0 {
            rules.sort_by_key(|(_, (violation, is_open))| (violation.is_none(), !is_open));
        }
        let rows = rules.into_iter().take(ROW_LIMIT).map(|(rule, (violation, is_open))| row(rule, violation, is_open));
        let rest = when(left_out > 0, || prose("aside", &format!("And {left_out} more.")));
        card("Rules", nothing(), group("body", rows.chain([rest])))
    })
}
