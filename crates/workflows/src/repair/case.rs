//! From a verdict back to the code, the contract and the input that it is about.

use crate::project::is_general;
use crate::verify::{Counterexample, VerifyResult, prepare};
use indexmap::IndexMap;
use ir::{Call, Task, Type, Value};
use python::{Contracted, Lowered, Spec};
use search::repair::{contract_functions, read_literal};
use serde_json::Value as Json;

pub(super) struct Case {
    /// The code as it was given or, if its contracts are in its source, what the refuted one needs, on the same lines.
    pub code: String,
    pub spec: Spec,
    pub lowered: Lowered,
    pub calls: Vec<Call>,
    /// The code's own contracts, if those are what was checked.
    units: Vec<Contracted>,
}

/// The calls that a counterexample describes. Nothing if it does not fit the task.
fn calls_of(task: &Task, example: &Counterexample) -> Option<Vec<Call>> {
    let read = |literals: &IndexMap<String, String>, name: &str| read_literal(literals.get(name)?, &task.program);
    let call = |entry: usize, inputs: &IndexMap<String, String>| {
        let argument = |(name, kind): &(ir::Name, Type)| match kind {
            Type::Object(class, fields) if &**name == "self" => {
                let field = |(name, _): &(ir::Name, Type)| Some((name.clone(), read(&example.literals.state, name)?));
                Some(Value::object(*class, fields.iter().map(field).collect::<Option<_>>()?))
            }
            _ => read(inputs, name),
        };
        Some(Call { entry, args: task.entries[entry].inputs(task).iter().map(argument).collect::<Option<_>>()? })
    };
    let entry = |name: &str| task.entries.iter().position(|own| *task.program.functions[own.function].name == *name);
    match task.class {
        None => Some(vec![call(0, &example.literals.inputs)?]),
        Some(_) if example.calls.is_empty() => None,
        Some(_) => example.calls.iter().map(|step| call(entry(&step.method)?, &step.inputs)).collect(),
    }
}

impl Case {
    /// Nothing unless `result` has a counterexample that fits `code` and `spec`.
    pub fn of(code: &str, spec: &Json, result: &VerifyResult) -> Option<Case> {
        let (example, mut spec) = (result.counterexample.as_ref()?, spec.clone());
        let units = if is_general(&spec) { python::survey(code).ok()?.contracted } else { Vec::new() };
        let mut code = code.to_owned();
        if let Some(unit) = units.iter().find(|unit| Some(&unit.name) == result.function.as_ref()) {
            (code, spec["function"]) = (unit.code.clone().ok()?, unit.name.as_str().into());
        }
        let (lowered, spec) = prepare(&code, spec).ok()?;
        Some(Case { calls: calls_of(&lowered.task, example)?, code, spec, lowered, units })
    }

    /// Whether a proof of this case covers all that was claimed of the given code.
    pub fn is_whole(&self) -> bool {
        self.units.is_empty()
    }

    /// The functions that the contracts in the source call.
    pub fn frozen(&self) -> Vec<String> {
        let called = |unit: &Contracted| {
            let spec = Spec { function: Some(unit.name.clone()), ..self.spec.clone() };
            Some(contract_functions(&python::lower(unit.code.as_ref().ok()?, &spec).ok()?.task))
        };
        self.units.iter().filter(|unit| unit.name != self.lowered.subject).filter_map(called).flatten().collect()
    }
}
