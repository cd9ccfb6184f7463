//! Truth, equality, order and membership.

use super::type_error;
use crate::code::CmpOp;
use crate::exception::Exception;
use crate::interp::{Eval, Machine, unsupported};
use crate::value::{Key, NESTING_LIMIT, Value};
use dashu_ratio::RBig;
use std::cmp::Ordering;

/// Numbers compare by their exact values. Nothing for NaN.
fn number_order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Float(_), _) => number_order(right, left).map(Ordering::reverse),
        (_, Value::Float(b)) => match left.as_i64().and_then(|a| i32::try_from(a).ok()) {
            Some(a) => f64::from(a).partial_cmp(b),
            None if !b.is_finite() => 0f64.partial_cmp(b),
            None => Some(RBig::from(left.as_int()?).cmp(&RBig::try_from(*b).ok()?)),
        },
        _ => Some(left.as_int()?.cmp(&right.as_int()?)),
    }
}

/// `==`. Inside a container (`depth` above 0) CPython tries identity first, which matters only for NaN.
pub(crate) fn equal(left: &Value, right: &Value, depth: u32) -> Eval<bool> {
    let each = |a: &[Value], b: &[Value]| -> Eval<bool> {
        a.iter().zip(b).try_fold(a.len() == b.len(), |same, (a, b)| Ok(same && equal(a, b, depth + 1)?))
    };
    Ok(match (left, right) {
        (Value::Float(a), Value::Float(b)) if depth > 0 && a.is_nan() && b.is_nan() => {
            return Err(unsupported("comparing containers that hold NaN"));
        }
        _ if left.is_number() && right.is_number() => number_order(left, right) == Some(Ordering::Equal),
        (Value::None, Value::None) => true,
        (Value::Str(a), Value::Str(b)) => a == b,
        (Value::Enum(a, i), Value::Enum(b, j)) => (a, i) == (b, j),
        _ if depth > NESTING_LIMIT => return Err(unsupported("comparing values nested this deep")),
        (Value::Tuple(a), Value::Tuple(b)) => each(a, b)?,
        (Value::List(a), Value::List(b)) => each(&a.borrow(), &b.borrow())?,
        (Value::Set(a), Value::Set(b)) => *a.borrow() == *b.borrow(),
        (Value::Dict(a), Value::Dict(b)) => {
            let (a, b) = (a.borrow(), b.borrow());
            let matches = |key, value| b.get::<Key>(key).map_or(Ok(false), |other| equal(value, other, depth + 1));
            a.iter().try_fold(a.len() == b.len(), |same, (key, value)| Eval::Ok(same && matches(key, value)?))?
        }
        (Value::Object(_), _) | (_, Value::Object(_)) => return Err(unsupported("`==` on an object")),
        _ => false,
    })
}

/// Nothing when neither is before the other nor are they equal, as with NaN or overlapping sets.
pub(super) fn order(left: &Value, right: &Value) -> Eval<Option<Ordering>> {
    let each = |a: &[Value], b: &[Value]| {
        for (a, b) in a.iter().zip(b) {
            if !equal(a, b, 1)? {
                return order(a, b);
            }
        }
        Ok(Some(a.len().cmp(&b.len())))
    };
    match (left, right) {
        _ if left.is_number() && right.is_number() => Ok(number_order(left, right)),
        (Value::Str(a), Value::Str(b)) => Ok(Some(a.cmp(b))),
        (Value::Tuple(a), Value::Tuple(b)) => each(a, b),
        (Value::List(a), Value::List(b)) => each(&a.borrow(), &b.borrow()),
        (Value::Set(a), Value::Set(b)) => {
            let (a, b) = (a.borrow(), b.borrow());
            Ok((a.is_subset(&b) || b.is_subset(&a)).then(|| a.len().cmp(&b.len())))
        }
        _ => Err(type_error(&[left, right])),
    }
}

pub(super) fn key(value: &Value) -> Eval<Key> {
    match value {
        Value::Float(float) if float.is_nan() => Err(unsupported("NaN as a key")),
        Value::Object(_) => Err(unsupported("an object as a key")),
        Value::List(_) | Value::Set(_) | Value::Dict(_) => Err(Exception::TYPE.into()),
        Value::Tuple(items) => items.iter().try_for_each(|item| key(item).map(drop)).map(|()| Key(value.clone())),
        _ => Ok(Key(value.clone())),
    }
}

fn identical(left: &Value, right: &Value) -> Eval<bool> {
    match left {
        _ if std::mem::discriminant(left) != std::mem::discriminant(right) => Ok(false),
        Value::None | Value::Bool(_) | Value::Enum(..) => equal(left, right, 0),
        _ if left.address().is_some() => Ok(left.address() == right.address()),
        _ => Err(unsupported("`is` on numbers, strings or tuples")),
    }
}

impl Machine<'_> {
    pub fn truth(&self, value: &Value) -> Eval<bool> {
        Ok(match value {
            Value::Bool(flag) => *flag,
            Value::Int(int) => !int.is_zero(),
            Value::Float(float) => *float != 0.0,
            Value::Enum(..) => true,
            Value::Object(object)
                if object.borrow().class.is_none_or(|class| self.program.classes[class].is_always_true()) =>
            {
                true
            }
            Value::Object(_) => return Err(unsupported("the truth of an object")),
            _ => value.size().is_some_and(|size| size > 0),
        })
    }

    pub fn compare(&mut self, op: CmpOp, left: &Value, right: &Value) -> Eval<bool> {
        self.spend(right.size().unwrap_or(0) / 8)?;
        Ok(match op {
            CmpOp::Eq => equal(left, right, 0)?,
            CmpOp::Ne => !equal(left, right, 0)?,
            CmpOp::Lt => order(left, right)?.is_some_and(Ordering::is_lt),
            CmpOp::Le => order(left, right)?.is_some_and(Ordering::is_le),
            CmpOp::Gt => order(left, right)?.is_some_and(Ordering::is_gt),
            CmpOp::Ge => order(left, right)?.is_some_and(Ordering::is_ge),
            CmpOp::Is => identical(left, right)?,
            CmpOp::IsNot => !identical(left, right)?,
            CmpOp::In => contains(right, left)?,
            CmpOp::NotIn => !contains(right, left)?,
        })
    }
}

fn contains(container: &Value, item: &Value) -> Eval<bool> {
    let among = |items: &[Value]| items.iter().try_fold(false, |found, own| Ok(found || equal(own, item, 1)?));
    match (container, item) {
        (Value::Str(text), Value::Str(part)) => Ok(super::strings::occurrences(text, part).next().is_some()),
        (Value::Tuple(items), _) => among(items),
        (Value::List(list), _) => among(&list.borrow()),
        (Value::Set(_), Value::Set(_)) => Ok(false),
        (Value::Set(set), _) => Ok(set.borrow().contains(&key(item)?)),
        (Value::Dict(dict), _) => Ok(dict.borrow().contains_key(&key(item)?)),
        _ => Err(type_error(&[container])),
    }
}
