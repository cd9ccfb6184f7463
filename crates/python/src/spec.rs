//! The contract as users write it.

use crate::error::{Error, ErrorKind, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tsify::Tsify;

const FORMAT_VERSION: f64 = 1.0;
const CLAUSE_LIMIT: usize = 500;
const KEYS: [&str; 10] = [
    "function",
    "params",
    "state",
    "requires",
    "ensures",
    "invariant",
    "raises",
    "helpers",
    "testInputs",
    "descriptions",
];
/// A problem is a spec too; these say nothing about what is checked.
const PROBLEM_KEYS: [&str; 10] =
    ["id", "name", "category", "difficulty", "description", "signature", "examples", "solution", "buggy", "version"];

/// One Python expression, a list of them, or a table of them by name.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(untagged, expecting = "a string, a list of strings or a table of strings")]
pub enum Clauses {
    One(String),
    List(Vec<String>),
    Named(#[tsify(type = "Record<string, string>")] IndexMap<String, String>),
}

impl Default for Clauses {
    fn default() -> Clauses {
        Clauses::List(Vec::new())
    }
}

impl Clauses {
    /// Each clause behind its name. One without a name is called after `key` and its position.
    pub fn named(&self, key: &str) -> Vec<(String, &str)> {
        match self {
            Clauses::One(text) if text.trim().is_empty() => Vec::new(),
            Clauses::One(text) => vec![(key.into(), text)],
            Clauses::List(texts) if texts.len() == 1 => vec![(key.into(), &texts[0])],
            Clauses::List(texts) => {
                texts.iter().enumerate().map(|(index, text)| (format!("{key}[{index}]"), &**text)).collect()
            }
            Clauses::Named(table) => table.iter().map(|(name, text)| (name.clone(), &**text)).collect(),
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.named("").into_iter().map(|(_, text)| text).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.texts().is_empty()
    }
}

/// What is claimed of a function or a class.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    /// A function, `Class.method` or a class. By default, the last one defined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// Types of parameters, over the code's annotations.
    #[tsify(type = "Record<string, string>")]
    pub params: IndexMap<String, String>,
    /// Types of the fields of a method's `self`.
    #[tsify(type = "Record<string, string>")]
    pub state: IndexMap<String, String>,
    pub requires: Clauses,
    pub ensures: Clauses,
    pub invariant: Clauses,
    /// Names of the exceptions that the function may raise.
    pub raises: Clauses,
    /// Python functions for clauses to call.
    pub helpers: Clauses,
    /// Inputs to try first, by parameter. A method's fields go under `self`.
    #[tsify(type = "Record<string, unknown>[]")]
    pub test_inputs: Vec<Map<String, Value>>,
    /// A sentence for each named clause.
    #[tsify(type = "Record<string, string>")]
    pub descriptions: IndexMap<String, String>,
    /// Whether `invariant` was written before `ensures`, which is then the order of properties.
    #[serde(skip)]
    pub invariant_first: bool,
}

impl Spec {
    pub fn from_json(json: Value) -> Result<Spec> {
        let mut table = match json {
            Value::Null => Map::new(),
            Value::Object(table) => table,
            _ => return Err(Error::new(ErrorKind::Spec, "a spec is an object, such as { ensures: \"result >= 0\" }")),
        };
        if let Some(version) = table.get("version").filter(|own| own.as_f64().is_some_and(|own| own > FORMAT_VERSION)) {
            let message = format!("the spec is in version {version} of the format, which needs a later release");
            return Err(Error::new(ErrorKind::Spec, message));
        }
        if let Some(key) =
            table.keys().find(|key| !KEYS.contains(&key.as_str()) && !PROBLEM_KEYS.contains(&key.as_str()))
        {
            return Err(Error::new(ErrorKind::Spec, format!("the spec has an unknown key `{key}`")).suggest(key, KEYS));
        }
        table.retain(|key, value| !value.is_null() && KEYS.contains(&key.as_str()));
        let invariant_first =
            table.keys().find(|key| *key == "invariant" || *key == "ensures").is_some_and(|key| key == "invariant");
        let json = Value::Object(table);
        let spec = Spec::deserialize(&json).map_err(|error| {
            let is_wrong = |key: &&&str| {
                json.get(key).is_some_and(|value| Spec::deserialize(&serde_json::json!({ **key: value })).is_err())
            };
            Error::new(
                ErrorKind::Spec,
                format!("the spec's `{}` is malformed: {error}", KEYS.iter().find(is_wrong).unwrap_or(&"content")),
            )
        })?;
        match spec.clause_count() {
            ..=CLAUSE_LIMIT => Ok(Spec { invariant_first, ..spec }),
            count => {
                Err(Error::new(ErrorKind::Limit, format!("the spec has {count} clauses; the limit is {CLAUSE_LIMIT}")))
            }
        }
    }

    /// Reads a spec file, in JSON or TOML, as JSON.
    pub fn read(text: &str) -> Result<Value> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let text = fenced.map_or(&*text, |inside| inside.trim_start_matches(char::is_alphabetic));
        let malformed = |format: &str, error: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Spec, format!("the spec is not valid {format}: {}", error.to_string().trim_end()))
        };
        match text.trim_start().starts_with('{') {
            true => serde_json::from_str(text).map_err(|error| malformed("JSON", &error)),
            false => toml::from_str(text).map_err(|error| malformed("TOML", &error)),
        }
    }

    /// Whether it says what must hold afterwards. If not, the contracts in the source do.
    pub fn promises(&self) -> bool {
        !self.ensures.is_empty() || !self.invariant.is_empty()
    }

    pub fn clause_count(&self) -> usize {
        [&self.requires, &self.ensures, &self.invariant].iter().map(|clauses| clauses.texts().len()).sum()
    }
}
