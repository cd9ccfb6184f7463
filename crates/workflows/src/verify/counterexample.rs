//! A failing input, as JSON and as Python source.

use indexmap::IndexMap;
use ir::{Call, Program, Run, Task, Type, Value};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tsify::Tsify;

/// JavaScript's numbers hold integers up to this exactly.
const SAFE_INTEGER: i64 = (1 << 53) - 1;

/// Python source for each value: nothing is lost.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct Literals {
    #[tsify(type = "Record<string, string>")]
    pub inputs: IndexMap<String, String>,
    #[tsify(type = "Record<string, string>")]
    pub state: IndexMap<String, String>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
pub struct Step {
    /// `__init__` for the first.
    pub method: String,
    /// Python source for each argument.
    #[tsify(type = "Record<string, string>")]
    pub inputs: IndexMap<String, String>,
    /// The call as a Python statement.
    pub source: String,
}

/// An input that was run and fails. Integers past 2^53 and floats that are not finite are given as strings.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Counterexample {
    #[tsify(type = "Record<string, unknown>")]
    pub inputs: Map<String, Json>,
    #[tsify(type = "Record<string, unknown>")]
    pub pre_state: Map<String, Json>,
    #[tsify(type = "Record<string, unknown>")]
    pub post_state: Map<String, Json>,
    #[tsify(type = "unknown")]
    pub output: Json,
    /// The output as Python source, if the call returned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_literal: Option<String>,
    /// The name of the exception that the call raised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
    pub literals: Literals,
    /// For a whole class, every call from the constructor on; the other fields describe the last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Step>,
}

pub fn to_json(value: &Value, program: &Program) -> Json {
    json_to_depth(value, program, 10)
}

fn json_to_depth(value: &Value, program: &Program, depth: u32) -> Json {
    let inner = |part: &Value| json_to_depth(part, program, depth - 1);
    match value {
        Value::None | Value::Unbound => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(_) if let Some(int) = value.as_i64().filter(|int| (-SAFE_INTEGER..=SAFE_INTEGER).contains(int)) => {
            int.into()
        }
        Value::Float(float) if float.is_finite() => (*float).into(),
        Value::Str(text) => text.iter().collect::<String>().into(),
        Value::Tuple(_) | Value::List(_) | Value::Set(_) if depth > 0 => value.parts().iter().map(inner).collect(),
        Value::Dict(_) if depth > 0 => Json::Object(
            value
                .parts()
                .chunks(2)
                .map(|pair| (pair[0].as_string().unwrap_or_else(|| pair[0].repr(program)), inner(&pair[1])))
                .collect(),
        ),
        Value::Object(object) if depth > 0 => {
            Json::Object(object.borrow().fields.iter().map(|(name, field)| (name.to_string(), inner(field))).collect())
        }
        _ => value.repr(program).into(),
    }
}

fn step(task: &Task, call: &Call) -> Step {
    let (program, entry) = (&task.program, &task.entries[call.entry]);
    let (function, class) = (&program.functions[entry.function], &program.classes[task.class.unwrap_or(0)]);
    let inputs: IndexMap<String, String> = entry
        .inputs(task)
        .iter()
        .zip(&call.args)
        .map(|((name, _), value)| (name.to_string(), value.repr(program)))
        .collect();
    let args = function.params[1..]
        .iter()
        .zip(inputs.values())
        .map(|(param, value)| if param.by_keyword { format!("{}={value}", param.name) } else { value.clone() });
    let args = args.collect::<Vec<_>>().join(", ");
    let source = match class.attribute(&function.name) {
        _ if call.entry == 0 => format!("obj = {}({args})", class.name),
        Some(ir::Attribute::Property(_)) => format!("obj.{}", function.name),
        _ => format!("obj.{}({args})", function.name),
    };
    Step { method: function.name.to_string(), inputs, source }
}

impl Counterexample {
    /// `run` is the run of `calls`.
    pub fn new(task: &Task, calls: &[Call], run: &Run) -> Counterexample {
        let (program, entry) = (&task.program, &task.entries[calls[run.call].entry]);
        let mut example = Counterexample {
            calls: calls.iter().filter(|_| task.class.is_some()).map(|call| step(task, call)).collect(),
            ..Counterexample::default()
        };
        for (index, (name, kind)) in entry.params.iter().enumerate() {
            let (before, after) = (&run.before[index], &run.after[index]);
            match (kind, before, to_json(before, program), to_json(after, program)) {
                (Type::Object(..), Value::Object(object), Json::Object(pre), Json::Object(post))
                    if index == 0 && (&**name == "self" || task.class.is_some()) =>
                {
                    example.literals.state = object
                        .borrow()
                        .fields
                        .iter()
                        .map(|(name, value)| (name.to_string(), value.repr(program)))
                        .collect();
                    (example.pre_state, example.post_state) = (pre, post);
                }
                (.., json, _) => {
                    example.inputs.insert(name.to_string(), json);
                    example.literals.inputs.insert(name.to_string(), before.repr(program));
                }
            }
        }
        match &run.result {
            Some(Ok(value)) => {
                (example.output, example.output_literal) = (to_json(value, program), Some(value.repr(program)))
            }
            Some(Err(exception)) => example.exception = Some(program.exceptions.name(*exception).into()),
            None => {}
        }
        example
    }

    /// The input as lines of Python.
    pub fn describe(&self) -> Vec<String> {
        let state = self.literals.state.iter().map(|(name, value)| format!("self.{name} = {value}"));
        match self.calls.is_empty() {
            true => state.chain(self.literals.inputs.iter().map(|(name, value)| format!("{name} = {value}"))).collect(),
            false => self.calls.iter().map(|step| step.source.clone()).collect(),
        }
    }
}
