//! Methods of lists, tuples, sets, dicts and numbers.

use super::compare::{equal, key};
use super::containers::{clamp, position};
use crate::builtin::{Builtin, Method};
use crate::code::{BinOp, CmpOp};
use crate::exception::Exception;
use crate::interp::{Eval, Machine, unsupported};
use crate::value::Value;
use dashu_base::{BitTest, UnsignedAbs};

fn first_index(items: &[Value], wanted: &Value) -> Eval<usize> {
    for (index, item) in items.iter().enumerate() {
        if equal(item, wanted, 1)? {
            return Ok(index);
        }
    }
    Err(Exception::VALUE.into())
}

/// An argument that CPython reads as a machine integer.
fn machine_int(value: &Value) -> Eval<&Value> {
    match value.as_int() {
        Some(_) if value.as_i64().is_none() => Err(Exception::OVERFLOW.into()),
        Some(_) => Ok(value),
        None => Err(super::type_error(&[value])),
    }
}

impl Machine<'_> {
    pub fn method(&mut self, method: Method, receiver: &Value, args: &[Value]) -> Eval<Value> {
        use Value::{Dict, List, Set};
        let size = receiver.size().unwrap_or(0);
        let is_cheap = matches!(method, Method::Append | Method::Add | Method::Get | Method::SetDefault)
            || method == Method::Pop && args.is_empty();
        if !is_cheap {
            self.allocate(size)?;
        }
        match (receiver, method, args) {
            (Value::Str(text), ..) => return self.string_method(method, text, args),
            (List(list), Method::Append, [item]) => list.borrow_mut().push(item.clone()),
            (List(list), Method::Extend, [items]) => {
                let items = self.items(items)?;
                list.borrow_mut().extend(items);
            }
            (List(list), Method::Insert, [index, item]) => {
                list.borrow_mut().insert(clamp(machine_int(index)?, 0, size, 0, size as i64)? as usize, item.clone())
            }
            (List(list), Method::Pop, []) => return list.borrow_mut().pop().ok_or(Exception::INDEX.into()),
            (List(list), Method::Pop, [index]) => {
                return Ok(list.borrow_mut().remove(position(machine_int(index)?, size)?));
            }
            (List(list), Method::Remove, [item]) => {
                let index = first_index(&list.borrow(), item)?;
                list.borrow_mut().remove(index);
            }
            (List(list), Method::Reverse, []) => list.borrow_mut().reverse(),
            (List(list), Method::Sort, [keys, reverse]) => {
                let sorted = self.sorted(receiver, keys, reverse)?;
                list.replace(sorted);
            }
            (List(list), Method::Clear, []) => list.borrow_mut().clear(),
            (Set(set), Method::Clear, []) => set.borrow_mut().clear(),
            (Dict(dict), Method::Clear, []) => dict.borrow_mut().clear(),
            (Set(set), Method::Add, [item]) => drop(set.borrow_mut().insert(key(item)?)),
            (Set(_), Method::Discard | Method::Remove, [Set(_)]) => return Err(unsupported("a set as a member")),
            (Set(set), Method::Discard | Method::Remove, [item]) => {
                if !set.borrow_mut().shift_remove(&key(item)?) && method == Method::Remove {
                    return Err(Exception::KEY.into());
                }
            }
            (Set(set), Method::Update, [items]) => {
                let keys = self.keys_of(items)?;
                set.borrow_mut().extend(keys);
            }
            (Dict(dict), Method::Update, [_]) => {
                if let Dict(other) = self.builtin(Builtin::Dict, args)? {
                    dict.borrow_mut().extend(other.take());
                }
            }
            _ => return self.query(method, receiver, args),
        }
        Ok(Value::None)
    }

    /// The methods that give a value.
    fn query(&mut self, method: Method, receiver: &Value, args: &[Value]) -> Eval<Value> {
        use Value::{Bool, Dict, Float, Int, List, Set, Tuple};
        Ok(match (receiver, method, args) {
            (List(_) | Set(_) | Dict(_), Method::Copy, []) => receiver.with_parts(receiver.parts()),
            (List(_) | Tuple(_), Method::Count, [item]) => Value::int(
                receiver.parts().iter().try_fold(0, |count, own| Eval::Ok(count + i32::from(equal(own, item, 1)?)))?,
            ),
            (List(_) | Tuple(_), Method::Index, [item, bounds @ ..]) if bounds.len() <= 2 => {
                let items = receiver.parts();
                let end = |index: usize, default: usize| match bounds.get(index) {
                    Some(Value::None) => Err(Exception::TYPE.into()),
                    Some(bound) => clamp(bound, 0, items.len(), 0, items.len() as i64).map(|bound| bound as usize),
                    None => Ok(default),
                };
                let (start, stop) = (end(0, 0)?, end(1, items.len())?);
                Value::int(start + first_index(&items[start..stop.max(start)], item)?)
            }
            (Dict(dict), Method::PopItem, []) => {
                let (name, value) = dict.borrow_mut().pop().ok_or(Exception::KEY)?;
                Tuple([name.0, value].into())
            }
            (Set(set), Method::Pop, []) => {
                let member = self.items(receiver)?.into_iter().next().ok_or(Exception::KEY)?;
                set.borrow_mut().shift_remove(&key(&member)?);
                member
            }
            (Dict(dict), Method::Get, [name, default @ ..]) if default.len() < 2 => {
                dict.borrow().get(&key(name)?).or(default.first()).cloned().unwrap_or(Value::None)
            }
            (Dict(dict), Method::SetDefault, [name, default @ ..]) if default.len() < 2 => {
                dict.borrow_mut().entry(key(name)?).or_insert(default.first().cloned().unwrap_or(Value::None)).clone()
            }
            (Dict(dict), Method::Pop, [name, default @ ..]) if default.len() < 2 => {
                let name = key(name).map_err(|_| unsupported("this key"))?;
                dict.borrow_mut().shift_remove(&name).or(default.first().cloned()).ok_or(Exception::KEY)?
            }
            (
                Set(_),
                Method::Union
                | Method::Intersection
                | Method::Difference
                | Method::SymmetricDifference
                | Method::IsSubset
                | Method::IsSuperset
                | Method::IsDisjoint,
                [_],
            ) => {
                let other = self.builtin(Builtin::Set, args)?;
                match method {
                    Method::Union => self.binary(BinOp::Or, receiver, &other)?,
                    Method::Intersection => self.binary(BinOp::And, receiver, &other)?,
                    Method::Difference => self.binary(BinOp::Sub, receiver, &other)?,
                    Method::SymmetricDifference => self.binary(BinOp::Xor, receiver, &other)?,
                    Method::IsSubset => Bool(self.compare(CmpOp::Le, receiver, &other)?),
                    Method::IsSuperset => Bool(self.compare(CmpOp::Ge, receiver, &other)?),
                    _ => Bool(self.binary(BinOp::And, receiver, &other)?.size() == Some(0)),
                }
            }
            (Int(int), Method::BitLength, []) => Value::int(int.unsigned_abs().bit_len()),
            (Int(int), Method::BitCount, []) => Value::int(int.unsigned_abs().count_ones()),
            (Float(float), Method::IsInteger, []) => Bool(float.fract() == 0.0),
            _ => return Err(unsupported("this method on this type")),
        })
    }
}
