//! A program together with what is claimed of it.

use crate::code::{ClassId, Expr, FunctionId, Name, Program, Slot, Span};
use crate::exception::Exception;

#[derive(Clone, PartialEq, Debug)]
pub enum Type {
    None,
    Bool,
    Int,
    Float,
    Str,
    List(Box<Type>),
    Set(Box<Type>),
    Dict(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    /// `tuple[T, ...]`.
    TupleOf(Box<Type>),
    Union(Vec<Type>),
    Enum(ClassId),
    Object(Option<ClassId>, Vec<(Name, Type)>),
    /// Can be tested, never proved.
    Any,
}

pub struct Task {
    pub program: Program,
    /// The function under contract or, for a whole class, its constructor and then its public methods.
    pub entries: Vec<Entry>,
    /// Set when the claim covers every sequence of calls on an instance. Each entry's first parameter is the instance.
    pub class: Option<ClassId>,
    /// Invariants and ranking functions that the source gives in comments, by loop. They are checked, not trusted.
    pub annotations: Vec<Annotation>,
}

pub struct Entry {
    pub function: FunctionId,
    pub params: Vec<(Name, Type)>,
    pub requires: Vec<Property>,
    /// In the spec's order.
    pub ensures: Vec<Property>,
    pub raises: Vec<Exception>,
}

#[derive(Clone)]
pub struct Property {
    pub name: String,
    pub clause: Clause,
    /// A method's invariant must also hold after a permitted exception.
    pub survives_exceptions: bool,
}

pub struct Annotation {
    pub site: Span,
    pub clause: Clause,
    pub is_measure: bool,
}

/// An expression with a frame of its own, filled from the code's.
#[derive(Clone, Debug)]
pub struct Clause {
    pub text: String,
    pub expr: Expr,
    /// For each slot, where its value comes from; nothing for a temporary.
    pub inputs: Vec<Option<Input>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Input {
    /// In a contract, the caller's argument; at a loop, the local.
    Now(Slot),
    /// The argument as it was when the call began.
    Old(Slot),
    /// The local as it was when the loop began.
    Entry(Slot),
    Result,
}

impl Clause {
    pub fn reads(&self, input: Input) -> bool {
        self.inputs.contains(&Some(input))
    }
}

impl Entry {
    /// The parameters that a caller passes: all but the instance of a whole class.
    pub fn inputs<'a>(&'a self, task: &Task) -> &'a [(Name, Type)] {
        &self.params[usize::from(task.class.is_some())..]
    }
}

impl Type {
    /// The union of `options`, flat and without repeats.
    pub fn union(options: impl IntoIterator<Item = Type>) -> Type {
        let mut flat = Vec::new();
        for option in
            options.into_iter().flat_map(|option| if let Type::Union(inner) = option { inner } else { vec![option] })
        {
            if !flat.contains(&option) {
                flat.push(option);
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Type::Union(flat) }
    }

    pub fn has_length(&self) -> bool {
        matches!(self, Type::Str | Type::List(_) | Type::Set(_) | Type::Dict(..) | Type::TupleOf(_))
    }

    /// Whether `test` holds of this type or of one inside it.
    pub fn contains(&self, test: &dyn Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::List(item) | Type::Set(item) | Type::TupleOf(item) => item.contains(test),
                Type::Dict(key, value) => key.contains(test) || value.contains(test),
                Type::Tuple(parts) | Type::Union(parts) => parts.iter().any(|part| part.contains(test)),
                Type::Object(_, fields) => fields.iter().any(|(_, field)| field.contains(test)),
                _ => false,
            }
    }

    /// As an annotation.
    pub fn show(&self, program: &Program) -> String {
        let list = |parts: &[Type], separator: &str| {
            parts.iter().map(|part| part.show(program)).collect::<Vec<_>>().join(separator)
        };
        match self {
            Type::List(item) => format!("list[{}]", item.show(program)),
            Type::Set(item) => format!("set[{}]", item.show(program)),
            Type::Dict(key, value) => format!("dict[{}, {}]", key.show(program), value.show(program)),
            Type::Tuple(parts) => format!("tuple[{}]", list(parts, ", ")),
            Type::TupleOf(item) => format!("tuple[{}, ...]", item.show(program)),
            Type::Union(parts) => list(parts, " | "),
            Type::Enum(class) | Type::Object(Some(class), _) => program.classes[*class].name.to_string(),
            Type::Object(..) => "object".into(),
            Type::None | Type::Any => format!("{self:?}"),
            Type::Bool | Type::Int | Type::Float | Type::Str => format!("{self:?}").to_lowercase(),
        }
    }
}
