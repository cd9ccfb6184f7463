//! Values back from the Python source that a counterexample gives for them.

use dashu_int::IBig;
use ir::{Program, Value};
use ruff_python_ast::{Expr, Number};
use ruff_text_size::Ranged;

/// The inverse of [`Value::repr`]. Nothing if `text` is not such a literal.
pub fn read_literal(text: &str, program: &Program) -> Option<Value> {
    read(ruff_python_parser::parse_expression(text).ok()?.expr(), text, program)
}

fn read(expr: &Expr, text: &str, program: &Program) -> Option<Value> {
    let part = |expr: &Expr| read(expr, text, program);
    let all = |parts: &[Expr]| parts.iter().map(part).collect::<Option<Vec<_>>>();
    let class = |name: &Expr| program.classes.iter().rposition(|class| *class.name == text[name.range()]);
    Some(match expr {
        Expr::NoneLiteral(_) => Value::None,
        Expr::BooleanLiteral(flag) => Value::Bool(flag.value),
        Expr::NumberLiteral(number) => match number.value {
            Number::Float(float) => Value::Float(float),
            _ => Value::Int(IBig::from_str_with_radix_prefix(&text[expr.range()]).ok()?.0),
        },
        Expr::Name(name) => Value::Float(name.id.parse().ok()?),
        Expr::UnaryOp(signed) if signed.op.is_u_sub() => match part(&signed.operand)? {
            Value::Int(int) => Value::Int(-int),
            Value::Float(float) => Value::Float(-float),
            _ => return None,
        },
        Expr::StringLiteral(string) => Value::text(string.value.to_str()),
        Expr::Tuple(tuple) => Value::Tuple(all(&tuple.elts)?.into()),
        Expr::List(list) => Value::list(all(&list.elts)?),
        Expr::Set(set) => Value::set(all(&set.elts)?),
        Expr::Dict(dict) => {
            let entries = dict.items.iter().map(|item| Some((part(item.key.as_ref()?)?, part(&item.value)?)));
            Value::dict(entries.collect::<Option<Vec<_>>>()?)
        }
        Expr::Attribute(member) => {
            let class = class(&member.value)?;
            Value::Enum(class, program.classes[class].members.iter().position(|(name, _)| **name == *member.attr)?)
        }
        Expr::Call(_) if &text[expr.range()] == "set()" => Value::set([]),
        Expr::Call(call) => {
            let fields =
                call.arguments.keywords.iter().map(|own| Some((own.arg.as_deref()?.into(), part(&own.value)?)));
            Value::object(class(&call.func), fields.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
