//! What kind of value each variable holds, as seen in runs, so that edits mix like with like.

use super::formula::{Formula, Op};
use ir::{Frame, Observer, Program, Value};
use rustc_hash::FxHashMap;

/// Nothing for a variable that holds several kinds.
#[derive(Default)]
pub(super) struct Kinds(FxHashMap<String, Option<&'static str>>);

pub(super) struct KindWatcher<'a> {
    pub program: &'a Program,
    pub kinds: Kinds,
}

impl Kinds {
    fn note(&mut self, name: String, value: &Value) {
        let kind = match value {
            Value::Unbound => return,
            Value::None => None,
            Value::Int(_) | Value::Float(_) => Some("number"),
            _ => Some(value.type_name()),
        };
        self.0.entry(name).and_modify(|known| *known = known.filter(|_| *known == kind)).or_insert(kind);
    }

    pub fn of(&self, formula: &Formula) -> Option<&'static str> {
        match &formula.op {
            Op::Variable(name) => *self.0.get(name)?,
            Op::Bool(_) | Op::Compare(_) | Op::Not => Some("bool"),
            Op::Literal(text) if text.ends_with(['"', '\'']) => Some("str"),
            _ => formula.number().map(|_| "number"),
        }
    }
}

impl Observer for KindWatcher<'_> {
    fn leave(&mut self, frame: &Frame, _: Option<&Value>) {
        for (name, value) in self.program.functions[frame.function.unwrap_or(0)].slots.iter().zip(&frame.slots) {
            match value {
                Value::Object(object) if &**name == "self" => object
                    .borrow()
                    .fields
                    .iter()
                    .for_each(|(name, field)| self.kinds.note(format!("self.{name}"), field)),
                _ => self.kinds.note(name.to_string(), value),
            }
        }
    }
}
