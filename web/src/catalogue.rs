//! The package's problems, read once.

use crate::report::{as_python, fact, plain};
use crate::ui::*;
use crate::{api, host};
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::sync::LazyLock;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Problem {
    pub id: String,
    pub name: String,
    pub category: String,
    pub description: String,
    pub signature: String,
    pub solution: String,
    pub buggy: String,
    examples: Vec<Example>,
    /// The whole problem, which is also its spec.
    #[serde(skip)]
    pub json: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Example {
    pre_state: Map<String, Value>,
    inputs: Map<String, Value>,
    output: Value,
    post_state: Map<String, Value>,
}

pub static PROBLEMS: LazyLock<Vec<Problem>> = LazyLock::new(|| {
    let load = |id: String| {
        let json = api::json(api::get_problem(&id)).ok()?;
        Some(Problem { json: json.clone(), ..host::read(&json).ok()? })
    };
    api::typed::<Vec<String>>(api::list_problems()).unwrap_or_default().into_iter().filter_map(load).collect()
});

pub fn find(id: &str) -> Option<&'static Problem> {
    PROBLEMS.iter().find(|problem| problem.id == id)
}

/// Choices for a `select`, of which the first is every category.
pub fn categories() -> Vec<(String, String)> {
    let all = PROBLEMS.iter().map(|problem| (problem.category.clone(), problem.category.replace('_', " ")));
    let mut choices: Vec<_> = [(String::new(), "all".into())].into_iter().chain(all).collect();
    choices.dedup();
    choices
}

fn assignments(prefix: &str, table: &Map<String, Value>) -> Vec<(String, String)> {
    table.iter().map(|(name, value)| (format!("{prefix}{name}"), as_python(value))).collect()
}

impl Example {
    fn view(&self) -> AnyView {
        let given = values(assignments("self.", &self.pre_state).into_iter().chain(assignments("", &self.inputs)));
        let returns = fact("Returns", group("values", [code(as_python(&self.output))]));
        group(
            "facts example",
            [fact("Given", given), returns, fact("Leaves", values(assignments("self.", &self.post_state)))],
        )
    }
}

impl Problem {
    pub fn title(&self) -> String {
        format!("{} {}", self.id, self.name)
    }

    /// The description's paragraphs and lists, its examples and its precondition.
    pub fn statement(&self) -> AnyView {
        let blocks = self.description.split("\n\n").flat_map(|block| {
            let parts: Vec<String> = format!("\n{block}").split("\n- ").map(Into::into).collect();
            [prose("", parts[0].trim()), when(parts.len() > 1, || bullets(&parts[1..]))]
        });
        let folded = |title, body| fold("aside", title, RwSignal::new(false), body);
        let clauses = |key: &str| self.json[key].as_object().into_iter().flat_map(Map::values).map(plain);
        let assumed: Vec<_> = clauses("requires").chain(clauses("invariant")).collect();
        let extras = [
            folded("Examples", group("", self.examples.iter().map(Example::view))),
            folded("What holds before the call", listing(assumed.join("\n"))),
        ];
        group("body stack statement", blocks.chain([group("", extras)]))
    }
}
