//! Types, from annotations and from example values.

use crate::error::{Error, Result, span};
use crate::module::Module;
use crate::names::{Binding, Origin};
use crate::syntax::parse_expression;
use dashu_int::IBig;
use ir::{Program, Span, Type, Value};
use ruff_python_ast::{Expr, Operator};
use ruff_text_size::Ranged;
use serde_json::Value as Json;

/// Aliases and classes may refer to one another this deep.
const DEPTH_LIMIT: u32 = 12;

impl Module<'_> {
    pub(crate) fn read_type(&self, annotation: &Expr, source: u32) -> Result<Type> {
        self.type_at(annotation, span(source, annotation.range()), 0)
    }

    fn type_at(&self, annotation: &Expr, at: Span, depth: u32) -> Result<Type> {
        let refuse = || {
            Error::unsupported(
                &format!("the type `{}`", self.program.text(at)),
                at,
                "use int, bool, float, str, None, an enum, a dataclass, or lists, tuples, sets, dicts and unions of them",
            )
        };
        if depth > DEPTH_LIMIT {
            return Err(refuse());
        }
        let inner = |part: &Expr| self.type_at(part, at, depth + 1);
        let quoted = |text: &str| inner(&parse_expression(text, at.source).map_err(|_| refuse())?);
        let (head, args): (&Expr, Vec<&Expr>) = match annotation {
            Expr::NoneLiteral(_) => return Ok(Type::None),
            Expr::StringLiteral(text) => return quoted(text.value.to_str()),
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                return Ok(Type::union([inner(&union.left)?, inner(&union.right)?]));
            }
            Expr::Subscript(generic) => (
                &generic.value,
                generic.slice.as_tuple_expr().map_or(vec![&generic.slice], |tuple| tuple.elts.iter().collect()),
            ),
            _ => (annotation, Vec::new()),
        };
        let name = match head {
            Expr::Attribute(path) if path.value.as_name_expr().is_some_and(|module| module.id == "typing") => {
                path.attr.to_string()
            }
            Expr::Name(name) => match self
                .names
                .resolve(&name.id, if at.source == 0 { Origin::Code } else { Origin::Spec })
            {
                Some(Binding::Alias(text)) => return quoted(&text),
                Some(Binding::Class(class)) if !self.program.classes[class].members.is_empty() => {
                    return Ok(Type::Enum(class));
                }
                Some(Binding::Class(class)) => {
                    let fields = self.classes[class].fields.as_ref().ok_or_else(refuse)?;
                    return Ok(Type::Object(
                        Some(class),
                        fields.iter().map(|(name, field)| Ok((name.clone(), inner(field)?))).collect::<Result<_>>()?,
                    ));
                }
                Some(Binding::Library(path)) => path.trim_start_matches("typing.").to_owned(),
                Some(_) => return Err(refuse()),
                None => name.id.to_string(),
            },
            _ => return Err(refuse()),
        };
        let part = |index: usize| args.get(index).map_or(Ok(Type::Any), |arg| inner(arg)).map(Box::new);
        Ok(match (name.as_str(), &args[..]) {
            ("int", []) => Type::Int,
            ("bool", []) => Type::Bool,
            ("float", []) => Type::Float,
            ("str", []) => Type::Str,
            ("Any" | "object", []) => Type::Any,
            ("list" | "List", [] | [_]) => Type::List(part(0)?),
            ("set" | "Set", [] | [_]) => Type::Set(part(0)?),
            ("dict" | "Dict", [] | [_, _]) => Type::Dict(part(0)?, part(1)?),
            ("tuple" | "Tuple", [] | [_, Expr::EllipsisLiteral(_)]) => Type::TupleOf(part(0)?),
            ("tuple" | "Tuple", _) => Type::Tuple(args.iter().map(|arg| inner(arg)).collect::<Result<_>>()?),
            ("Optional", [only]) => Type::union([inner(only)?, Type::None]),
            ("Union", [_, ..]) => Type::union(args.iter().map(|arg| inner(arg)).collect::<Result<Vec<_>>>()?),
            ("Sequence" | "collections.abc.Sequence", [_]) => {
                Type::union([Type::List(part(0)?), Type::TupleOf(part(0)?)])
            }
            _ => return Err(refuse()),
        })
    }
}

/// The narrowest type that holds every example. JSON cannot tell 1 from 1.0, so one fraction makes all floats.
pub(crate) fn infer(examples: &[&Json]) -> Type {
    let inside = |parts: Vec<&Json>| Box::new(infer(&parts));
    let kind = |example: &&Json| match example {
        Json::Null => Type::None,
        Json::Bool(_) => Type::Bool,
        Json::Number(_) if examples.iter().any(|other| other.is_f64()) => Type::Float,
        Json::Number(_) => Type::Int,
        Json::String(_) => Type::Str,
        Json::Array(_) => Type::List(inside(examples.iter().filter_map(|other| other.as_array()).flatten().collect())),
        Json::Object(_) => Type::Dict(
            Box::new(Type::Str),
            inside(examples.iter().filter_map(|other| other.as_object()).flat_map(|table| table.values()).collect()),
        ),
    };
    let mut kinds: Vec<&Json> = Vec::new();
    for example in examples {
        if !kinds.iter().any(|known| std::mem::discriminant(*known) == std::mem::discriminant(*example)) {
            kinds.push(example);
        }
    }
    if kinds.is_empty() { Type::Any } else { Type::union(kinds.iter().map(kind)) }
}

/// Fills the holes that a bare `list` or `dict` leaves in `declared`.
pub(crate) fn refine(declared: Type, seen: &Type) -> Type {
    match (declared, seen) {
        (Type::List(item), Type::List(seen)) => Type::List(Box::new(refine(*item, seen))),
        (Type::Set(item), Type::List(seen)) => Type::Set(Box::new(refine(*item, seen))),
        (Type::TupleOf(item), Type::List(seen)) => Type::TupleOf(Box::new(refine(*item, seen))),
        (Type::Dict(key, value), Type::Dict(seen_key, seen)) => {
            Type::Dict(Box::new(refine(*key, seen_key)), Box::new(refine(*value, seen)))
        }
        (Type::Any, seen) => seen.clone(),
        (declared, _) => declared,
    }
}

/// `json` as a value of type `kind`, if it is one. A large integer, a dict's key or an enum's member may be a string.
pub fn value_from_json(json: &Json, kind: &Type, program: &Program) -> Option<Value> {
    let each = |items: &[Json], kind: &Type| {
        items.iter().map(|item| value_from_json(item, kind, program)).collect::<Option<Vec<_>>>()
    };
    Some(match (kind, json) {
        (Type::Any, Json::Array(items)) => Value::list(each(items, kind)?),
        (Type::Any, _) => value_from_json(json, &infer(&[json]), program)?,
        (Type::Union(options), _) => {
            let natural = options.iter().filter(|option| **option == infer(&[json]));
            natural.chain(options).find_map(|option| value_from_json(json, option, program))?
        }
        (Type::None, Json::Null) => Value::None,
        (Type::Bool, Json::Bool(flag)) => Value::Bool(*flag),
        (Type::Int, Json::Number(number)) if number.is_f64() => {
            Value::Int(IBig::try_from(number.as_f64().filter(|float| float.fract() == 0.0)?).ok()?)
        }
        (Type::Int, Json::Number(number)) => Value::Int(number.to_string().parse().ok()?),
        (Type::Int, Json::String(digits)) => Value::Int(digits.parse().ok()?),
        (Type::Float, Json::Number(number)) => Value::Float(number.as_f64()?),
        (Type::Str, Json::String(text)) => Value::text(text),
        (Type::Enum(class), Json::String(name)) => Value::Enum(
            *class,
            program.classes[*class].members.iter().position(|(own, _)| Some(&**own) == name.rsplit('.').next())?,
        ),
        (Type::List(item), Json::Array(items)) => Value::list(each(items, item)?),
        (Type::Set(item), Json::Array(items)) => Value::set(each(items, item)?),
        (Type::TupleOf(item), Json::Array(items)) => Value::Tuple(each(items, item)?.into()),
        (Type::Tuple(kinds), Json::Array(items)) if kinds.len() == items.len() => Value::Tuple(
            items.iter().zip(kinds).map(|(item, kind)| value_from_json(item, kind, program)).collect::<Option<_>>()?,
        ),
        (Type::Dict(key, value), Json::Object(table)) => {
            let read_key = |name: &String| {
                value_from_json(&Json::String(name.clone()), key, program)
                    .or_else(|| value_from_json(&serde_json::from_str(name).ok()?, key, program))
            };
            Value::dict(
                table
                    .iter()
                    .map(|(name, item)| Some((read_key(name)?, value_from_json(item, value, program)?)))
                    .collect::<Option<Vec<_>>>()?,
            )
        }
        (Type::Object(class, fields), Json::Object(table)) => {
            let field = |(name, kind): &(ir::Name, Type)| {
                Some((name.clone(), value_from_json(table.get(&**name)?, kind, program)?))
            };
            Value::object(*class, fields.iter().map(field).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// The type of a default argument, where it tells one.
pub(crate) fn of_default(value: &Value) -> Option<Type> {
    match value {
        Value::Bool(_) => Some(Type::Bool),
        Value::Int(_) => Some(Type::Int),
        Value::Float(_) => Some(Type::Float),
        Value::Str(_) => Some(Type::Str),
        Value::Enum(class, _) => Some(Type::Enum(*class)),
        _ => None,
    }
}
