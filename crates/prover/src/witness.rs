//! Reads inputs out of a model. They are guesses until the interpreter has run them.

use crate::encode::Encoding;
use crate::sym::{Seq, Sym, Table};
use ir::{Call, Task, Value};
use rustc_hash::FxHashMap;
use smt::{Literal, Model, Term};

/// Longer inputs are cut short; the replay then tells whether they still fail.
const LENGTH_LIMIT: i64 = 300;
const NESTED_LIMIT: usize = 2_000;

/// What is known of the model. Asking for more gives a placeholder, and a second pass gets the real value.
#[derive(Default)]
struct Reader {
    known: FxHashMap<Term, Literal>,
    wanted: Vec<Term>,
}

impl Reader {
    fn ask(&mut self, term: Term) -> Literal {
        self.known.get(&term).cloned().unwrap_or_else(|| {
            self.wanted.extend((self.wanted.len() + self.known.len() < NESTED_LIMIT).then_some(term));
            Literal::Bool(false)
        })
    }

    fn len(&mut self, items: &Seq) -> i64 {
        i64::try_from(self.ask(items.len).to_int()).unwrap_or(i64::MAX).clamp(0, LENGTH_LIMIT)
    }

    fn items(&mut self, items: &Seq) -> Vec<Value> {
        (0..self.len(items)).map(|index| self.value(&items.at(index.into()))).collect()
    }

    /// The keys that the order lists, and those among `codes` that the table has.
    fn entries(&mut self, table: &Table, codes: &[Term]) -> Vec<(Value, Value)> {
        let listed: Vec<Term> =
            (0..self.len(&table.order).min(64)).map(|index| table.order.code(index.into())).collect();
        let present: Vec<Term> =
            codes.iter().chain(&listed).copied().filter(|code| self.ask(table.has(*code)).is_true()).collect();
        present.into_iter().map(|code| (self.value(&table.key(code)), self.value(&table.value(code)))).collect()
    }

    fn value(&mut self, value: &Sym) -> Value {
        self.value_with(value, &[])
    }

    fn value_with(&mut self, value: &Sym, keys: &[Sym]) -> Value {
        let codes = |table: &Table| {
            keys.iter().filter(|key| key.is_like(&table.key)).filter_map(Sym::key_code).collect::<Vec<_>>()
        };
        match value {
            Sym::Bool(term) => Value::Bool(self.ask(*term).is_true()),
            Sym::Int(term) => Value::Int(self.ask(*term).to_int()),
            Sym::Float(term) => Value::Float(
                Some(self.ask(*term).to_float())
                    .filter(|float| !float.is_nan())
                    .unwrap_or(0.0)
                    .clamp(f64::MIN, f64::MAX),
            ),
            Sym::Enum(class, term) => Value::Enum(*class, self.ask(*term).to_int().try_into().unwrap_or(0)),
            Sym::Str(text, _) => Value::Str(
                self.items(text)
                    .iter()
                    .map(|code| code.as_i64().and_then(|code| char::from_u32(code as u32)).unwrap_or('\u{e000}'))
                    .collect(),
            ),
            Sym::Tuple(items) => Value::Tuple(items.iter().map(|item| self.value(item)).collect()),
            Sym::TupleOf(items) => Value::Tuple(self.items(items).into()),
            Sym::List(items) => Value::list(self.items(items)),
            Sym::Set(table) => Value::set(self.entries(table, &codes(table)).into_iter().map(|(key, _)| key)),
            Sym::Dict(table) => Value::dict(self.entries(table, &codes(table))),
            Sym::Object(class, fields) => Value::object(
                *class,
                fields.iter().map(|(name, field)| (name.clone(), self.value_with(field, keys))).collect(),
            ),
            Sym::Union(options) => {
                let chosen: Vec<&(Term, Sym)> =
                    options.iter().filter(|(guard, _)| self.ask(*guard).is_true()).collect();
                self.value_with(&chosen.first().unwrap_or(&&options[0]).1, keys)
            }
            _ => Value::None,
        }
    }
}

impl Encoding {
    /// The calls that `model` describes.
    pub fn witness(&self, model: &mut Model) -> Vec<Call> {
        let mut reader = Reader::default();
        loop {
            let made: Vec<_> = self
                .calls
                .iter()
                .enumerate()
                .filter(|(index, call)| *index == 0 || reader.ask(call.is_made).is_true())
                .collect();
            let calls = made
                .into_iter()
                .map(|(_, call)| Call {
                    entry: call.entry,
                    args: call.args.iter().map(|arg| reader.value_with(arg, &call.args)).collect(),
                })
                .collect();
            if reader.wanted.is_empty() {
                return calls;
            }
            let wanted = std::mem::take(&mut reader.wanted);
            reader.known.extend(wanted.iter().copied().zip(model.values(&wanted)));
        }
    }

    /// The first call's numbers and flags, each under its name in the code.
    pub fn names(&self, task: &Task) -> Vec<(String, Term)> {
        fn collect(name: String, value: &Sym, names: &mut Vec<(String, Term)>) {
            match value {
                Sym::Bool(term) | Sym::Int(term) | Sym::Float(term) => {
                    names.extend((!term.is_constant()).then_some((name, *term)))
                }
                Sym::Object(_, fields) => {
                    fields.iter().for_each(|(field, value)| collect(format!("{name}.{field}"), value, names))
                }
                _ => {
                    names.extend(value.len().filter(|len| !len.is_constant()).map(|len| (format!("len({name})"), len)))
                }
            }
        }
        let mut names = Vec::new();
        task.entries[0]
            .inputs(task)
            .iter()
            .zip(&self.calls[0].args)
            .for_each(|((name, _), value)| collect(name.to_string(), value, &mut names));
        names
    }
}
