//! Subscripts, slices and the operators of sequences, sets and dicts.

use super::compare::key;
use super::type_error;
use crate::builtin::Method;
use crate::code::BinOp;
use crate::exception::Exception;
use crate::interp::{Eval, Machine, Stop, unsupported};
use crate::value::{Key, Value};
use dashu_base::Sign;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Longer containers are out of budget.
const SIZE_LIMIT: usize = 1_000_000;

/// An integer used as a bound, where anything huge acts like the nearest end.
pub(super) fn bound(value: &Value) -> Eval<i64> {
    let int = value.as_int().ok_or_else(|| type_error(&[value]))?;
    let far = 1 << 60;
    Ok(i64::try_from(&int).unwrap_or(if int.sign() == Sign::Negative { -far } else { far }).clamp(-far, far))
}

/// A width or a number of repeats. One that no memory could hold says nothing about the code.
pub(super) fn count(value: &Value) -> Eval<usize> {
    match (value.as_i64(), bound(value)?) {
        (Some(count), _) => Ok(usize::try_from(count.max(0)).unwrap_or(usize::MAX)),
        (None, 0..) => Err(Stop::Exhausted),
        (None, _) => Err(Exception::OVERFLOW.into()),
    }
}

pub(super) fn position(index: &Value, length: usize) -> Eval<usize> {
    let index = bound(index)?;
    let index = if index < 0 { index + length as i64 } else { index };
    usize::try_from(index).ok().filter(|index| *index < length).ok_or(Exception::INDEX.into())
}

/// Where a slice's bound falls, between `low` and `high`.
pub(super) fn clamp(value: &Value, default: i64, length: usize, low: i64, high: i64) -> Eval<i64> {
    if let Value::None = value {
        return Ok(default);
    }
    let index = bound(value)?;
    Ok((if index < 0 { index + length as i64 } else { index }).clamp(low, high))
}

/// Python promises no order for a set. The first six variants give every order of up to three members. The rest give
/// what CPython tends to: the same order for equal sets, with integers by their slots in tables of each small size.
fn arrange(members: &mut [Value], variant: u8) {
    if variant < 6 {
        members.rotate_left(usize::from(variant / 2) % members.len().max(1));
        if variant % 2 == 1 {
            members.reverse();
        }
        return;
    }
    let mask = [7, 15, 31, 63, 127, -1][usize::from(variant) % 6];
    let slot = |int: i64| if int == -1 { -2 } else { int } & mask;
    members.sort_by_cached_key(|member| {
        member.as_i64().map(slot).ok_or_else(|| FxBuildHasher.hash_one(Key(member.clone())))
    });
}

impl Machine<'_> {
    /// Pays for a container of this size.
    pub(crate) fn allocate(&mut self, size: usize) -> Eval<()> {
        if size > SIZE_LIMIT { Err(Stop::Exhausted) } else { self.spend(size / 4) }
    }

    /// What walking `value` gives.
    pub(crate) fn items(&mut self, value: &Value) -> Eval<Vec<Value>> {
        self.allocate(value.size().ok_or_else(|| type_error(&[value]))?)?;
        Ok(match value {
            Value::Str(text) => text.iter().map(|c| Value::Str([*c].into())).collect(),
            Value::Dict(dict) => dict.borrow().keys().map(|key| key.0.clone()).collect(),
            Value::Set(_) => {
                let mut members = value.parts();
                self.is_variable |= members.len() > 1;
                arrange(&mut members, self.variant);
                members
            }
            _ => value.parts(),
        })
    }

    /// The items, for a caller whose result does not depend on their order when they are all of one type.
    pub(super) fn unordered_items(&mut self, value: &Value) -> Eval<Vec<Value>> {
        let was_variable = self.is_variable;
        let items = self.items(value)?;
        if items.iter().all(|item| matches!(item, Value::Int(_)))
            || items.iter().all(|item| matches!(item, Value::Str(_)))
        {
            self.is_variable = was_variable;
        }
        Ok(items)
    }

    pub(super) fn keys_of(&mut self, value: &Value) -> Eval<Vec<Key>> {
        let items = if let Value::Set(_) = value { value.parts() } else { self.items(value)? };
        self.spend(items.len())?;
        items.iter().map(key).collect()
    }

    pub fn item(&mut self, base: &Value, index: &Value) -> Eval<Value> {
        match base {
            Value::Str(text) => Ok(Value::Str([text[position(index, text.len())?]].into())),
            Value::Tuple(items) => Ok(items[position(index, items.len())?].clone()),
            Value::List(list) => {
                let list = list.borrow();
                Ok(list[position(index, list.len())?].clone())
            }
            Value::Dict(dict) => dict.borrow().get(&key(index)?).cloned().ok_or(Exception::KEY.into()),
            _ => Err(type_error(&[base])),
        }
    }

    pub(crate) fn set_item(&mut self, base: &Value, index: &Value, value: Value) -> Eval<()> {
        match base {
            Value::List(list) => {
                let index = position(index, list.borrow().len())?;
                list.borrow_mut()[index] = value;
            }
            Value::Dict(dict) => drop(dict.borrow_mut().insert(key(index)?, value)),
            _ => return Err(type_error(&[base])),
        }
        Ok(())
    }

    pub fn slice(&mut self, base: &Value, bounds: &[Value]) -> Eval<Value> {
        let length = match base {
            Value::Str(_) | Value::Tuple(_) | Value::List(_) => base.size().unwrap_or(0),
            Value::Dict(_) => return Err(unsupported("slicing a dict")),
            _ => return Err(type_error(&[base])),
        };
        let step = if let Value::None = bounds[2] { 1 } else { bound(&bounds[2])? };
        let (first, last) = match step {
            0 => return Err(Exception::VALUE.into()),
            1.. => (0, length as i64),
            _ => (length as i64 - 1, -1),
        };
        let (low, high) = (first.min(last), first.max(last));
        let (start, stop) = (clamp(&bounds[0], first, length, low, high)?, clamp(&bounds[1], last, length, low, high)?);
        let count = ((stop - start + step - step.signum()) / step).max(0);
        self.allocate(count as usize)?;
        let indexes = (0..count).map(|index| (start + index * step) as usize);
        Ok(match base {
            Value::Str(text) => Value::Str(indexes.map(|index| text[index]).collect()),
            Value::Tuple(items) => Value::Tuple(indexes.map(|index| items[index].clone()).collect()),
            Value::List(list) => Value::list(indexes.map(|index| list.borrow()[index].clone()).collect()),
            _ => Value::None,
        })
    }

    pub(crate) fn set_slice(&mut self, base: &Value, low: &Value, high: &Value, value: &Value) -> Eval<()> {
        let Value::List(list) = base else { return Err(unsupported("assigning to a slice of this type")) };
        let length = list.borrow().len();
        let start = clamp(low, 0, length, 0, length as i64)? as usize;
        let stop = (clamp(high, length as i64, length, 0, length as i64)? as usize).max(start);
        let items = self.items(value)?;
        self.allocate(length + items.len())?;
        list.borrow_mut().splice(start..stop, items);
        Ok(())
    }

    pub(super) fn container_op(&mut self, op: BinOp, left: &Value, right: &Value) -> Eval<Value> {
        use Value::{Bool, Dict, Int, List, Set, Str, Tuple};
        self.allocate(left.size().unwrap_or(0) + right.size().unwrap_or(0))?;
        Ok(match (left, op, right) {
            (Str(a), BinOp::Add, Str(b)) => Str([&a[..], &b[..]].concat().into()),
            (Tuple(_), BinOp::Add, Tuple(_))
            | (List(_), BinOp::Add, List(_))
            | (Set(_), BinOp::Or, Set(_))
            | (Dict(_), BinOp::Or, Dict(_)) => left.with_parts([left.parts(), right.parts()].concat()),
            (Int(_) | Bool(_), BinOp::Mul, Str(_) | Tuple(_) | List(_)) => self.container_op(op, right, left)?,
            (Str(_) | Tuple(_) | List(_), BinOp::Mul, Int(_) | Bool(_)) => {
                let size = left.size().unwrap_or(0).saturating_mul(count(right)?);
                self.allocate(size)?;
                match left {
                    Str(text) => Str(text.iter().copied().cycle().take(size).collect()),
                    _ => left.with_parts(left.parts().into_iter().cycle().take(size).collect()),
                }
            }
            (Set(a), BinOp::And | BinOp::Sub | BinOp::Xor, Set(b)) => {
                let (a, b) = (a.borrow(), b.borrow());
                let members: Vec<&Key> = match op {
                    BinOp::And => a.intersection(&b).collect(),
                    BinOp::Sub => a.difference(&b).collect(),
                    _ => a.symmetric_difference(&b).collect(),
                };
                Value::set(members.into_iter().map(|key| key.0.clone()))
            }
            (Str(_), BinOp::Mod, _) => return Err(unsupported("`%` formatting")),
            _ => return Err(type_error(&[left, right])),
        })
    }

    /// An augmented assignment's operator, which changes a mutable left operand itself.
    pub(crate) fn in_place(&mut self, op: BinOp, left: Value, right: &Value) -> Eval<Value> {
        match (&left, op) {
            (Value::List(_), BinOp::Add) => drop(self.method(Method::Extend, &left, std::slice::from_ref(right))?),
            (Value::Dict(_), BinOp::Or) => drop(self.method(Method::Update, &left, std::slice::from_ref(right))?),
            _ => match (&left, self.binary(op, &left, right)?) {
                (Value::List(own), Value::List(result)) => own.swap(&result),
                (Value::Set(own), Value::Set(result)) => own.swap(&result),
                (_, result) => return Ok(result),
            },
        }
        Ok(left)
    }
}
