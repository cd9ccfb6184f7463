//! Code and its contract as plain Python, for the sandbox and for exported tests.

use super::outline::Outline;
use super::stand_in::StandIn;
use super::{Refusal, read_spec};
use crate::verify::Property;
use crate::verify::counterexample::Step;
use indexmap::IndexMap;
use python::Spec;
use serde::{Deserialize, Serialize};

/// Before a name, it makes the name of the value on entry.
pub const OLD: &str = "_old_";
/// A clause may use these without a helper that imports them.
pub const MODULES: [&str; 12] = [
    "bisect",
    "collections",
    "datetime",
    "decimal",
    "fractions",
    "functools",
    "itertools",
    "json",
    "operator",
    "re",
    "statistics",
    "string",
];

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub source: String,
    pub survives_exceptions: bool,
    pub property: Property,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameter {
    pub name: String,
    pub annotation: String,
    pub is_keyword_only: bool,
    pub is_mutable: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Callee {
    pub takes_self: bool,
    pub is_property: bool,
    /// All but `self`.
    pub params: Vec<Parameter>,
    pub requires: Vec<Claim>,
    pub ensures: Vec<Claim>,
    pub raises: Vec<String>,
    /// Whether its annotation rules out `None`.
    pub must_return: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Program {
    pub code: String,
    pub helpers: Vec<String>,
    /// The function, `Class.method` or class under contract.
    pub subject: String,
    /// The class that the callees belong to.
    pub owner: Option<String>,
    /// Whether an input is a sequence of calls from the constructor on.
    pub is_sequence: bool,
    /// By name. There is one, unless inputs are sequences.
    pub callees: IndexMap<String, Callee>,
}

pub fn is_mutable(kind: &ir::Type) -> bool {
    use ir::Type::*;
    kind.contains(&|part| matches!(part, List(_) | Set(_) | Dict(..) | Object(..) | Any))
}

impl Program {
    pub fn read(code: &str, spec: serde_json::Value) -> Result<Program, Refusal> {
        let (outline, spec) = (Outline::parse(code)?, read_spec(spec)?);
        Program::new(&outline, &spec, &StandIn::new(&outline, &spec, &[])?)
    }

    pub fn new(outline: &Outline, spec: &Spec, stand_in: &StandIn) -> Result<Program, Refusal> {
        let (task, subject) = (&stand_in.lowered.task, &stand_in.lowered.subject);
        let owner = subject.split_once('.').map(|(class, _)| class).or(task.class.map(|_| subject.as_str()));
        let callee = |entry: &ir::Entry| {
            let function = &task.program.functions[entry.function];
            let takes_self = task.class.is_some() || entry.params.first().is_some_and(|(name, _)| &**name == "self");
            let claim = |own: &ir::Property| {
                let (name, formula, clause) = &stand_in.clauses[own.name.parse::<usize>().ok()?];
                let is_input = |name: &str| name == "self" || entry.params.iter().any(|(own, _)| **own == *name);
                let description =
                    spec.descriptions.get(name).cloned().unwrap_or_else(|| format!("`{formula}` holds after the call"));
                Some(Claim {
                    source: clause.rewrite(&|name, is_old| (is_old && is_input(name)).then(|| format!("{OLD}{name}"))),
                    survives_exceptions: own.survives_exceptions,
                    property: Property { name: name.clone(), description, formula: formula.clone() },
                })
            };
            let parameter = |((name, kind), param): (&(ir::Name, ir::Type), &ir::Param)| Parameter {
                name: name.to_string(),
                annotation: kind.show(&task.program),
                is_keyword_only: !param.by_position,
                is_mutable: is_mutable(kind),
            };
            let is_property = |(_, own): &(ir::Name, ir::Attribute)| *own == ir::Attribute::Property(entry.function);
            let raises = if entry.raises.is_empty() { spec.raises.texts() } else { vec!["Exception"] };
            let callee = Callee {
                takes_self,
                is_property: task.program.classes.iter().flat_map(|class| &class.attributes).any(is_property),
                params: entry.params.iter().zip(&function.params).skip(takes_self.into()).map(parameter).collect(),
                requires: entry.requires.iter().filter_map(claim).collect(),
                ensures: entry.ensures.iter().filter_map(claim).collect(),
                raises: raises.into_iter().map(|name| name.trim().into()).collect(),
                must_return: function.must_return,
            };
            (function.name.to_string(), callee)
        };
        let is_used = |name: &&str| {
            !outline.mentions(name)
                && stand_in.clauses.iter().any(|own| !own.2.mentions(&[name.to_string()]).is_empty())
        };
        let imports = MODULES.into_iter().filter(is_used).map(|name| Ok(format!("import {name}")));
        let helpers = spec.helpers.texts().into_iter().map(|text| Ok(Outline::parse(text)?.text));
        Ok(Program {
            code: outline.text.clone(),
            helpers: imports.chain(helpers).collect::<Result<_, Refusal>>()?,
            subject: subject.clone(),
            owner: owner.map(String::from),
            is_sequence: task.class.is_some(),
            callees: task.entries.iter().map(callee).collect(),
        })
    }

    /// The name of the only callee, or of the constructor.
    pub fn first(&self) -> (&str, &Callee) {
        self.callees.first().map(|(name, callee)| (name.as_str(), callee)).expect("a task has an entry")
    }

    /// A call of `method` on `obj` as a statement, with `inputs` as the source of each argument.
    pub fn step(&self, method: &str, inputs: &IndexMap<String, String>) -> Step {
        let source = match self.callees.get(method) {
            Some(callee) if method == "__init__" => {
                format!("obj = {}({})", self.owner.as_deref().unwrap_or(""), callee.arguments(inputs))
            }
            Some(callee) if !callee.is_property => format!("obj.{method}({})", callee.arguments(inputs)),
            _ => format!("obj.{method}"),
        };
        Step { method: method.into(), inputs: inputs.clone(), source }
    }
}

impl Callee {
    /// An argument list. A parameter that `inputs` leaves out is passed by its own name.
    pub fn arguments(&self, inputs: &IndexMap<String, String>) -> String {
        let argument = |Parameter { name, is_keyword_only, .. }: &Parameter| {
            let value = inputs.get(name).unwrap_or(name);
            if *is_keyword_only { format!("{name}={value}") } else { value.clone() }
        };
        self.params.iter().map(argument).collect::<Vec<_>>().join(", ")
    }
}
