//! An input as Python source, and what a run of it showed. Both pass between workers and the sandbox.

use super::result::ReplayOutcome;
use crate::verify::counterexample::{Counterexample, Literals};
use ir::{Call, Machine, Type, Value};
use python::Lowered;
use serde::{Deserialize, Serialize};

const LITERAL_FUEL: u64 = 1_000_000;
/// A value is cut to this many characters in a sentence.
const QUOTE_LIMIT: usize = 200;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Invocation {
    pub method: String,
    #[serde(flatten)]
    pub literals: Literals,
}

/// One call or, for a whole class, the calls from its constructor on.
pub type Trial = Vec<Invocation>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Observation {
    pub outcome: ReplayOutcome,
    pub message: String,
    /// The position of the last call made.
    pub call: usize,
    /// The position of the broken property among that entry's.
    pub property: Option<usize>,
    pub line: Option<usize>,
    /// What the call returned or raised, and left in `self`. It is equal for runs that Python would call equal.
    pub digest: Option<String>,
    /// Likewise, what it left in its arguments.
    pub arguments: String,
    pub output_literal: Option<String>,
    pub exception: Option<String>,
    /// The branches that no earlier run took.
    pub branches: Vec<usize>,
    /// With the first run of a batch, the line of each branch.
    pub branch_lines: Vec<usize>,
    /// Only when asked for.
    pub record: Option<Counterexample>,
}

pub fn write(lowered: &Lowered, calls: &[Call]) -> Trial {
    let (task, program) = (&lowered.task, &lowered.task.program);
    let invocation = |call: &Call| {
        let (entry, mut literals) = (&task.entries[call.entry], Literals::default());
        for ((name, _), value) in entry.inputs(task).iter().zip(&call.args) {
            match value {
                Value::Object(object) if &**name == "self" => {
                    let fields = &object.borrow().fields;
                    literals.state =
                        fields.iter().map(|(name, field)| (name.to_string(), field.repr(program))).collect()
                }
                _ => drop(literals.inputs.insert(name.to_string(), value.repr(program))),
            }
        }
        Invocation { method: program.functions[entry.function].name.to_string(), literals }
    };
    calls.iter().map(invocation).collect()
}

/// The value of a Python literal.
pub fn evaluate(lowered: &Lowered, literal: &str) -> Option<Value> {
    let clause = lowered.clause(lowered.task.entries[0].function, None, literal).ok()?;
    Machine::new(&lowered.task.program, LITERAL_FUEL).clause(&clause, |_| Value::Unbound).ok()
}

pub fn read(lowered: &Lowered, trial: &Trial) -> Option<Vec<Call>> {
    let task = &lowered.task;
    let call = |Invocation { method, literals }: &Invocation| {
        let is_called =
            |entry: &ir::Entry| task.class.is_none() || *task.program.functions[entry.function].name == **method;
        let entry = task.entries.iter().position(is_called)?;
        let argument = |(name, kind): &(ir::Name, Type)| match kind {
            Type::Object(class, fields) if &**name == "self" => {
                let field = |(name, _): &(ir::Name, Type)| {
                    Some((name.clone(), evaluate(lowered, literals.state.get(&**name)?)?))
                };
                Some(Value::object(*class, fields.iter().map(field).collect::<Option<_>>()?))
            }
            _ => evaluate(lowered, literals.inputs.get(&**name)?),
        };
        Some(Call { entry, args: task.entries[entry].inputs(task).iter().map(argument).collect::<Option<_>>()? })
    };
    trial.iter().map(call).collect()
}

/// `function` is called if the counterexample has no calls of its own.
pub fn of_counterexample(example: &Counterexample, function: &str) -> Trial {
    if example.calls.is_empty() {
        return vec![Invocation { method: function.into(), literals: example.literals.clone() }];
    }
    let literals = |inputs: &_| Literals { inputs: Clone::clone(inputs), ..Literals::default() };
    example
        .calls
        .iter()
        .map(|step| Invocation { method: step.method.clone(), literals: literals(&step.inputs) })
        .collect()
}

pub fn excerpt(text: &str) -> String {
    text.char_indices().nth(QUOTE_LIMIT).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Such as "on x = 1".
pub fn on_input(example: &Counterexample) -> String {
    match example.describe().iter().map(|line| excerpt(line)).collect::<Vec<_>>() {
        lines if lines.is_empty() => "with no arguments".into(),
        lines => format!("on {}", lines.join(", ")),
    }
}

/// Such as "returns 2".
pub fn behaviour(example: &Counterexample) -> String {
    let ending = match (&example.output_literal, &example.exception) {
        (Some(output), _) => format!("returns {}", excerpt(output)),
        (_, Some(exception)) => format!("raises {}", excerpt(exception)),
        _ => "never returns".into(),
    };
    let changed = example.post_state.iter().filter(|(name, value)| example.pre_state.get(*name) != Some(value));
    changed
        .fold(ending, |text, (name, value)| format!("{text} and leaves {}", excerpt(&format!("self.{name} = {value}"))))
}
