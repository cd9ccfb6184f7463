//! A problem file: a spec, with what it takes to pose it as an exercise.

use python::Spec;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tsify::Tsify;

/// One call and what it does.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProblemExample {
    #[tsify(type = "Record<string, unknown>")]
    pub pre_state: Map<String, Value>,
    #[tsify(type = "Record<string, unknown>")]
    pub inputs: Map<String, Value>,
    #[tsify(type = "unknown")]
    pub output: Value,
    #[tsify(type = "Record<string, unknown>")]
    pub post_state: Map<String, Value>,
}

/// A task in words, with the contract that a solution must meet. It can be passed wherever a spec is.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct Problem {
    pub id: String,
    pub name: String,
    pub category: String,
    pub description: String,
    /// The `def` line, without its colon.
    pub signature: String,
    /// In the catalogue, the first one starts from the initial state.
    pub examples: Vec<ProblemExample>,
    /// Code that meets the contract; empty if the file gives none.
    pub solution: String,
    /// Code that breaks it; empty if the file gives none.
    pub buggy: String,
    /// Kept as written, since the order of its keys is the order of its properties.
    #[serde(flatten)]
    #[tsify(type = "Spec")]
    pub spec: Map<String, Value>,
}

impl Problem {
    /// Reads a problem from TOML or JSON. Only `id` and `description` must be there.
    pub fn parse(text: &str) -> Result<Problem, String> {
        let explain = |error: python::Error| match error.help {
            Some(help) => format!("{}; {help}", error.message),
            None => error.message,
        };
        let mut json = Spec::read(text).map_err(explain)?;
        Spec::from_json(json.clone()).map_err(explain)?;
        let id = json["id"].clone();
        fill(&mut json, json!({ "name": id, "category": "custom", "signature": "", "solution": "", "buggy": "" }));
        let texts = ["id", "description", "name", "category", "signature", "solution", "buggy"];
        if let Some(key) = texts.into_iter().find(|key| !json[key].is_string()) {
            return Err(format!("a problem needs `{key}`, as a string"));
        }
        fill(&mut json, json!({ "examples": [] }));
        for example in json["examples"].as_array_mut().into_iter().flatten() {
            fill(example, json!({ "preState": {}, "inputs": {}, "output": null, "postState": {} }));
        }
        serde_json::from_value(json).map_err(|error| format!("the problem's `examples` are malformed: {error}"))
    }
}

/// Gives a table each of `defaults` that it lacks.
fn fill(table: &mut Value, defaults: Value) {
    if let (Value::Object(table), Value::Object(defaults)) = (table, defaults) {
        for (key, value) in defaults {
            table.entry(key).or_insert(value);
        }
    }
}
