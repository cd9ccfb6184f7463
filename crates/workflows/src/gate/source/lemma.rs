//! A claim about contracts alone, put as a function that does nothing and whose parameters are the inputs and outputs.

use super::Refusal;
use super::clause::Clause;
use super::program::Program;
use crate::gate::trial::evaluate;
use indexmap::IndexMap;
use ir::{Type, Value};
use python::{Clauses, Lowered, Spec};

const NAME: &str = "proviso_lemma";
const RESULT: &str = "returned";

/// Clauses about the moment before a call, and about the moment after it.
#[derive(Clone, Default)]
pub struct Facts<'a> {
    pub before: Vec<&'a str>,
    pub after: Vec<&'a str>,
}

fn type_of(values: &[Value]) -> Type {
    let inside = |like: &Value, skip, step| {
        let alike = values.iter().filter(|other| other.type_name() == like.type_name());
        Box::new(type_of(
            &alike.flat_map(|other| other.parts().into_iter().skip(skip).step_by(step)).collect::<Vec<_>>(),
        ))
    };
    let kind = |value: &Value| match value {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int,
        Value::Float(_) => Type::Float,
        Value::Str(_) => Type::Str,
        Value::List(_) => Type::List(inside(value, 0, 1)),
        Value::Set(_) => Type::Set(inside(value, 0, 1)),
        Value::Dict(_) => Type::Dict(inside(value, 0, 2), inside(value, 1, 2)),
        Value::Tuple(items)
            if !items.is_empty() && values.iter().all(|other| other.size().is_none_or(|size| size == items.len())) =>
        {
            Type::Tuple((0..items.len()).map(|index| *inside(value, index, items.len())).collect())
        }
        Value::Tuple(_) => Type::TupleOf(inside(value, 0, 1)),
        Value::Enum(class, _) => Type::Enum(*class),
        Value::Object(object) => Type::Object(object.borrow().class, Vec::new()),
        Value::None | Value::Unbound => Type::None,
    };
    let kinds: IndexMap<&str, &Value> = values.iter().map(|value| (value.type_name(), value)).collect();
    if kinds.is_empty() { Type::Int } else { Type::union(kinds.into_values().map(kind)) }
}

/// The annotation of the results that `outputs` are examples of.
pub fn result_type(lowered: &Lowered, outputs: &[String]) -> String {
    type_of(&outputs.iter().filter_map(|literal| evaluate(lowered, literal)).collect::<Vec<_>>())
        .show(&lowered.task.program)
}

/// Code and a spec that hold if `assumed` implies `goal`, whatever a function that returns `result` may do.
pub fn write(
    program: &Program,
    spec: &Spec,
    result: &str,
    assumed: &Facts,
    goal: &Facts,
) -> Result<(String, Spec), Refusal> {
    let fields = spec.state.iter().map(|(name, kind)| (format!("self.{name}"), kind.clone(), true));
    // Only a function that returns nothing is taken to work on its arguments.
    let params = program
        .first()
        .1
        .params
        .iter()
        .map(|own| (own.name.clone(), own.annotation.clone(), own.is_mutable && result == "None"));
    let variables: Vec<(String, String, bool)> = fields.chain(params).collect();
    let spell = |path: &str, is_new: bool| format!("{}{}", if is_new { "new_" } else { "" }, path.replace('.', "_"));
    let clauses = |facts: &Facts| {
        let moments = facts.before.iter().map(|text| (text, false)).chain(facts.after.iter().map(|text| (text, true)));
        let rewrite = |(text, is_after): (&&str, bool)| {
            Ok(Clause::parse(text)?.rewrite(&|name, is_old| match variables.iter().find(|(path, ..)| path == name) {
                Some((path, _, can_change)) => Some(spell(path, *can_change && is_after && !is_old)),
                None => (name == "result").then(|| RESULT.into()),
            }))
        };
        moments.map(rewrite).collect::<Result<Vec<_>, Refusal>>().map(Clauses::List)
    };
    let mut params: IndexMap<String, String> =
        variables.iter().map(|(path, kind, _)| (spell(path, false), kind.clone())).collect();
    if !goal.after.is_empty() {
        params.extend(variables.iter().filter(|own| own.2).map(|(path, kind, _)| (spell(path, true), kind.clone())));
        params.insert(RESULT.into(), result.into());
    }
    let code = format!(
        "{}\n\ndef {NAME}({}):\n    pass\n",
        program.code,
        params.keys().cloned().collect::<Vec<_>>().join(", ")
    );
    let (requires, ensures) = (clauses(assumed)?, clauses(goal)?);
    Ok((
        code,
        Spec {
            function: Some(NAME.into()),
            params,
            requires,
            ensures,
            helpers: spec.helpers.clone(),
            ..Spec::default()
        },
    ))
}
