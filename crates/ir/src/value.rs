//! Python values. Cloning one shares it, as assignment does in Python.

use crate::code::{ClassId, Name};
use dashu_int::IBig;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub type Shared<T> = Rc<RefCell<T>>;
pub type Members = IndexSet<Key, FxBuildHasher>;
pub type Entries = IndexMap<Key, Value, FxBuildHasher>;

/// Deeper values, which may be cyclic, are not compared or shown.
pub(crate) const NESTING_LIMIT: u32 = 40;

#[derive(Clone, Debug, Default)]
pub enum Value {
    /// What a local holds before it is assigned.
    #[default]
    Unbound,
    None,
    Bool(bool),
    Int(IBig),
    Float(f64),
    Str(Rc<[char]>),
    Tuple(Rc<[Value]>),
    List(Shared<Vec<Value>>),
    Set(Shared<Members>),
    Dict(Shared<Entries>),
    /// A class and the position of its member.
    Enum(ClassId, usize),
    Object(Shared<Object>),
}

#[derive(Clone, Debug)]
pub struct Object {
    pub class: Option<ClassId>,
    pub fields: Vec<(Name, Value)>,
}

/// A hashable value, under Python's equality: `1`, `1.0` and `True` are one key.
#[derive(Clone, Debug)]
pub struct Key(pub Value);

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        crate::ops::equal(&self.0, &other.0, 0).unwrap_or(false)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Value::Bool(flag) => f64::from(*flag).to_bits().hash(state),
            Value::Int(int) => int.to_f64().value().to_bits().hash(state),
            Value::Float(float) => (float + 0.0).to_bits().hash(state),
            Value::Str(text) => text.hash(state),
            Value::Tuple(items) => items.iter().for_each(|item| Key(item.clone()).hash(state)),
            Value::Enum(_, member) => member.hash(state),
            _ => {}
        }
    }
}

impl Object {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|(own, _)| **own == *name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: &Name, value: Value) {
        match self.fields.iter_mut().find(|(own, _)| own == name) {
            Some(field) => field.1 = value,
            None => self.fields.push((name.clone(), value)),
        }
    }
}

fn shared<T>(contents: T) -> Shared<T> {
    Rc::new(RefCell::new(contents))
}

impl Value {
    pub fn int(value: impl Into<IBig>) -> Value {
        Value::Int(value.into())
    }

    pub fn text(text: &str) -> Value {
        Value::Str(text.chars().collect())
    }

    pub fn list(items: Vec<Value>) -> Value {
        Value::List(shared(items))
    }

    pub fn set(members: impl IntoIterator<Item = Value>) -> Value {
        Value::Set(shared(members.into_iter().map(Key).collect()))
    }

    pub fn dict(entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
        Value::Dict(shared(entries.into_iter().map(|(key, value)| (Key(key), value)).collect()))
    }

    pub fn object(class: Option<ClassId>, fields: Vec<(Name, Value)>) -> Value {
        Value::Object(shared(Object { class, fields }))
    }

    /// An `int`, or a `bool` as one.
    pub fn as_int(&self) -> Option<IBig> {
        match self {
            Value::Int(int) => Some(int.clone()),
            Value::Bool(flag) => Some(IBig::from(*flag)),
            _ => None,
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_int()?.try_into().ok()
    }

    pub fn as_string(&self) -> Option<String> {
        if let Value::Str(text) = self { Some(text.iter().collect()) } else { None }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Bool(_) | Value::Int(_) | Value::Float(_))
    }

    /// Whether it, or something inside it, can change.
    pub fn is_mutable(&self) -> bool {
        match self {
            Value::Tuple(items) => items.iter().any(Value::is_mutable),
            _ => self.address().is_some(),
        }
    }

    /// What tells one mutable object from another.
    pub fn address(&self) -> Option<usize> {
        match self {
            Value::List(list) => Some(Rc::as_ptr(list).addr()),
            Value::Set(set) => Some(Rc::as_ptr(set).addr()),
            Value::Dict(dict) => Some(Rc::as_ptr(dict).addr()),
            Value::Object(object) => Some(Rc::as_ptr(object).addr()),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Unbound | Value::None => "NoneType",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            Value::Str(_) => "str",
            Value::Tuple(_) => "tuple",
            Value::List(_) => "list",
            Value::Set(_) => "set",
            Value::Dict(_) => "dict",
            Value::Enum(..) | Value::Object(_) => "object",
        }
    }

    /// The length of a built-in container.
    pub fn size(&self) -> Option<usize> {
        match self {
            Value::Str(text) => Some(text.len()),
            Value::Tuple(items) => Some(items.len()),
            Value::List(list) => Some(list.borrow().len()),
            Value::Set(set) => Some(set.borrow().len()),
            Value::Dict(dict) => Some(dict.borrow().len()),
            _ => None,
        }
    }

    /// What it holds directly: items, members, keys and values in turn, or fields.
    pub fn parts(&self) -> Vec<Value> {
        match self {
            Value::Tuple(items) => items.to_vec(),
            Value::List(list) => list.borrow().clone(),
            Value::Set(set) => set.borrow().iter().map(|key| key.0.clone()).collect(),
            Value::Dict(dict) => dict.borrow().iter().flat_map(|(key, value)| [key.0.clone(), value.clone()]).collect(),
            Value::Object(object) => object.borrow().fields.iter().map(|(_, value)| value.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// A new container of the same kind that holds `parts`, laid out as [`Value::parts`] gives them.
    pub fn with_parts(&self, parts: Vec<Value>) -> Value {
        match self {
            Value::Tuple(_) => Value::Tuple(parts.into()),
            Value::List(_) => Value::list(parts),
            Value::Set(_) => Value::set(parts),
            Value::Dict(_) => Value::dict(parts.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()))),
            Value::Object(object) => {
                let object = object.borrow();
                Value::object(object.class, object.fields.iter().map(|(name, _)| name.clone()).zip(parts).collect())
            }
            _ => self.clone(),
        }
    }

    /// A copy that no later change reaches. What was shared inside it is no longer, so it is for reading only.
    pub fn snapshot(&self) -> Value {
        self.copy_to_depth(NESTING_LIMIT, &mut 1_000_000)
    }

    fn copy_to_depth(&self, depth: u32, budget: &mut usize) -> Value {
        if depth == 0 || *budget == 0 || !self.is_mutable() {
            return self.clone();
        }
        *budget -= 1;
        self.with_parts(self.parts().iter().map(|part| part.copy_to_depth(depth - 1, budget)).collect())
    }

    /// Whether the two have the same types and contents, in the same order.
    pub fn is_same(&self, other: &Value) -> bool {
        self.is_same_to_depth(other, NESTING_LIMIT)
    }

    fn is_same_to_depth(&self, other: &Value, depth: u32) -> bool {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::Str(a), Value::Str(b)) => a == b,
            (Value::Enum(a, i), Value::Enum(b, j)) => (a, i) == (b, j),
            _ if depth == 0
                || std::mem::discriminant(self) != std::mem::discriminant(other)
                || self.size() != other.size() =>
            {
                false
            }
            _ => {
                let (left, right) = (self.parts(), other.parts());
                left.len() == right.len() && left.iter().zip(&right).all(|(a, b)| a.is_same_to_depth(b, depth - 1))
            }
        }
    }
}
