//! The facts, as JSON or as a form made from the policy's variables. The JSON is what is kept.

use super::{Desk, Variable};
use crate::host::{self, Outcome, message, to_json};
use crate::report::plain;
use crate::ui::{self, *};
use crate::work::Field;
use leptos::prelude::*;
use serde_json::{Map, Value};

/// More inputs than this would stall the page, and nobody would fill them in.
const FORM_LIMIT: usize = 100;

pub fn parse(text: &str) -> Outcome<Value> {
    match host::parse_exactly(if text.trim().is_empty() { "{}" } else { text }).map(|facts| to_json(&facts)) {
        Ok(facts) if facts.is_object() => Ok(facts),
        Ok(_) => Err("The facts must be one JSON object. The command line checks files of many.".into()),
        Err(error) => Err(format!("The facts are not valid JSON: {}", message(error))),
    }
}

fn get<'a>(facts: &'a Value, name: &str) -> &'a Value {
    facts.get(name).unwrap_or_else(|| name.split('.').fold(facts, |holder, key| &holder[key]))
}

/// Sets a fact where it already is: under its dotted name, or nested.
fn put(table: &mut Map<String, Value>, name: &str, value: Value) {
    match name.split_once('.').filter(|_| !table.contains_key(name)) {
        Some((key, rest)) if let Value::Object(inner) = table.entry(key).or_insert(Map::new().into()) => {
            put(inner, rest, value)
        }
        _ if value.is_null() => drop(table.shift_remove(name)),
        _ => drop(table.insert(name.into(), value)),
    }
}

pub fn change(field: Field, changes: impl IntoIterator<Item = (String, Value)>) {
    if let Ok(Value::Object(mut table)) = parse(&field.now()) {
        changes.into_iter().for_each(|(name, value)| put(&mut table, &name, value));
        field.set(format!("{:#}\n", Value::Object(table)));
    }
}

fn control(variable: &Variable, field: Field, facts: Memo<Outcome<Value>>) -> AnyView {
    let (name, is_enum) = (StoredValue::new(variable.name.clone()), variable.kind == "enum");
    let shown = move || {
        let facts = facts.read();
        facts.iter().map(|facts| get(facts, &name.read_value())).filter(|value| !value.is_null()).map(plain).collect()
    };
    // A number stays the text that was typed unless JSON would write it the same way, so no digit is lost.
    let typed = move |text: String| {
        let literal = parse(&format!(r#"{{"it":{text}}}"#)).map(|facts| facts["it"].clone());
        let value = match literal {
            _ if text.is_empty() => Value::Null,
            Ok(value) if !is_enum && (value.is_number() || value.is_boolean()) && plain(&value) == text => value,
            _ => text.into(),
        };
        change(field, [(name.get_value(), value)]);
    };
    let options = |values: &[String]| {
        let given = values.iter().map(|value| (value.clone(), value.clone()));
        [(String::new(), "not given".into())].into_iter().chain(given).collect()
    };
    let binding = Binding::new(shown, typed);
    match variable.kind.as_str() {
        "bool" => select(&variable.name, options(&["true".into(), "false".into()]), binding),
        "enum" => select(&variable.name, options(&variable.values), binding),
        _ => input(&variable.name, "text", None, binding),
    }
}

pub fn card(desk: Desk) -> AnyView {
    let facts = Memo::new(move |_| parse(&desk.facts.get()));
    let variables = Memo::new(move |_| desk.document.read().variables.clone());
    let wants_json = RwSignal::new(false);
    // Once the JSON has had to be shown, it stays until the user leaves it.
    Effect::new(move || {
        if facts.read().is_err() || variables.read().len() > FORM_LIMIT {
            wants_json.set(true);
        }
    });
    let is_json = Memo::new(move |_| wants_json.get() || facts.read().is_err() || variables.read().len() > FORM_LIMIT);
    let body = live(move || match is_json.get() {
        true => plain_editor("Facts", "json", desk.facts),
        false => group("body form", variables.read().iter().map(|variable| control(variable, desk.facts, facts))),
    });
    let mode = |label, json| {
        option(
            span("", label),
            Signal::derive(move || is_json.get() == json),
            Handler::new(move || wants_json.set(json)),
        )
    };
    let tools =
        group("row", [file_button("Open", desk.facts), group("chips", [mode("Form", false), mode("JSON", true)])]);
    drop_zone(desk.facts, ui::card("Facts", tools, body))
}
