//! Built-in functions.

use super::compare::{equal, key, order};
use super::numbers::{bits, exact, round_digits, round_half_even, to_float};
use super::type_error;
use crate::builtin::Builtin;
use crate::code::{Attribute, BinOp};
use crate::exception::Exception;
use crate::interp::{Eval, Machine, Stop, unsupported};
use crate::value::{NESTING_LIMIT, Value};
use dashu_base::{Abs, BitTest, Sign};
use dashu_int::IBig;
use rustc_hash::FxHashSet;
use std::cmp::Ordering;

/// The text of a number without its padding, sign and underscores, and whether it is negative.
fn numeral(text: &[char]) -> Eval<(bool, String)> {
    if text.len() > 4000 || !text.iter().all(|c| c.is_ascii() && !('\x1c'..='\x1f').contains(c)) {
        return Err(unsupported("reading a number from this text"));
    }
    let text: String = text.iter().collect();
    let text = text.trim();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_digit = |index: usize| digits.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    match digits.match_indices('_').all(|(index, _)| is_digit(index.wrapping_sub(1)) && is_digit(index + 1)) {
        _ if digits.starts_with(['+', '-']) || digits.is_empty() => Err(Exception::VALUE.into()),
        true => Ok((text.starts_with('-'), digits.replace('_', ""))),
        false if digits.contains(|c: char| c.is_ascii_alphabetic()) => {
            Err(unsupported("reading a number from this text"))
        }
        false => Err(Exception::VALUE.into()),
    }
}

fn parse_int(text: &[char], base: &Value) -> Eval<Value> {
    let base = base.as_i64().filter(|base| (2..=36).contains(base)).ok_or(unsupported("this base"))? as u32;
    let (negative, digits) = numeral(text)?;
    let digits = digits.to_lowercase();
    let prefix = [(2, "0b"), (8, "0o"), (16, "0x")].into_iter().find(|(own, _)| *own == base);
    let digits = prefix.and_then(|(_, prefix)| digits.strip_prefix(prefix)).unwrap_or(&digits);
    let size = digits
        .chars()
        .all(|c| c.is_digit(base))
        .then(|| IBig::from_str_radix(digits, base).ok())
        .flatten()
        .ok_or(Exception::VALUE)?;
    Ok(Value::Int(if negative { -size } else { size }))
}

impl Machine<'_> {
    pub fn builtin(&mut self, builtin: Builtin, args: &[Value]) -> Eval<Value> {
        let int = |value: &Value| value.as_int().ok_or_else(|| type_error(&[value]));
        Ok(match (builtin, args) {
            (Builtin::Neg, [Value::Float(float)]) => Value::Float(-float),
            (Builtin::Pos, [Value::Float(float)]) => Value::Float(*float),
            (Builtin::Abs, [Value::Float(float)]) => Value::Float(float.abs()),
            (Builtin::Neg, [value]) => Value::Int(-int(value)?),
            (Builtin::Pos, [value]) => Value::Int(int(value)?),
            (Builtin::Invert, [value]) => Value::Int(-int(value)? - 1),
            (Builtin::Abs, [value]) => Value::Int(int(value)?.abs()),
            (Builtin::Len, [value]) => match self.class_attribute(value, "__len__") {
                Some(Attribute::Method(function)) => match self.call(function, vec![value.clone()])?.as_i64() {
                    Some(size @ 0..) => Value::int(size),
                    Some(_) => return Err(Exception::VALUE.into()),
                    None => return Err(unsupported("this `__len__`")),
                },
                _ => Value::int(value.size().ok_or(Exception::TYPE)?),
            },
            (Builtin::Bool, [value]) => Value::Bool(self.truth(value)?),
            (Builtin::Int, [Value::Str(text)]) => parse_int(text, &Value::int(10))?,
            (Builtin::Int, [Value::Str(text), base]) => parse_int(text, base)?,
            (Builtin::Int, [Value::Float(float)]) => Value::Int(exact(*float)?.trunc()),
            (Builtin::Int, [value]) => Value::Int(int(value)?),
            (Builtin::Int, _) => return Err(Exception::TYPE.into()),
            (Builtin::Float, [Value::Str(text)]) => {
                let (negative, digits) = numeral(text)?;
                let size: f64 = digits.parse().map_err(|_| Exception::VALUE)?;
                Value::Float(if negative { -size } else { size })
            }
            (Builtin::Float, [value]) => Value::Float(to_float(value)?),
            (Builtin::Str | Builtin::Repr | Builtin::Format, [value, spec @ ..]) => {
                let text = match builtin {
                    Builtin::Repr => value.exact_repr(self.program)?,
                    _ => value.format(&spec.first().and_then(Value::as_string).unwrap_or_default(), self.program)?,
                };
                self.spend(2 + text.len() / 4)?;
                Value::text(&text)
            }
            (Builtin::Ord, [Value::Str(text)]) if text.len() == 1 => Value::int(text[0] as u32),
            (Builtin::Ord, _) => return Err(Exception::TYPE.into()),
            (Builtin::Chr, [value]) => {
                match i32::try_from(int(value)?).map_err(|_| unsupported("`chr` of a huge integer"))? {
                    code @ 0..=0x10ffff => {
                        Value::Str([char::from_u32(code as u32).ok_or(unsupported("a lone surrogate"))?].into())
                    }
                    _ => return Err(Exception::VALUE.into()),
                }
            }
            (Builtin::Bin, [value]) => Value::text(&format!("{:#b}", int(value)?)),
            (Builtin::Oct, [value]) => Value::text(&format!("{:#o}", int(value)?)),
            (Builtin::Hex, [value]) => Value::text(&format!("{:#x}", int(value)?)),
            (Builtin::Round, [Value::Float(float)] | [Value::Float(float), Value::None]) => {
                Value::Int(round_half_even(&exact(*float)?))
            }
            (Builtin::Round, [value] | [value, Value::None]) => Value::Int(int(value)?),
            (Builtin::Round, [value, digits]) => round_digits(value, digits)?,
            (Builtin::DivMod, [a, b]) if a.is_number() => {
                Value::Tuple([self.binary(BinOp::FloorDiv, a, b)?, self.binary(BinOp::Mod, a, b)?].into())
            }
            (Builtin::DivMod, [a, b]) => return Err(type_error(&[a, b])),
            (Builtin::PowMod, [base, exponent, modulus @ Value::Int(_)]) => {
                self.power_mod(&int(base)?, &int(exponent)?, modulus)?
            }
            (Builtin::List, [value]) => Value::list(self.items(value)?),
            (Builtin::Tuple, [value]) => Value::Tuple(self.items(value)?.into()),
            (Builtin::Set, [value]) => Value::set(self.keys_of(value)?.into_iter().map(|key| key.0)),
            (Builtin::Dict, [dict @ Value::Dict(_)]) => dict.with_parts(dict.parts()),
            (Builtin::Dict, [pairs]) => {
                let mut entries = Vec::new();
                for pair in self.items(pairs)? {
                    let [first, second] = <[Value; 2]>::try_from(self.items(&pair)?).map_err(|_| Exception::VALUE)?;
                    entries.push((key(&first)?.0, second));
                }
                Value::dict(entries)
            }
            (Builtin::Sum, [_, Value::Str(_)]) => return Err(Exception::TYPE.into()),
            (Builtin::Sum, [items, start]) => self.sum(items, start)?,
            (Builtin::Prod, [items, start]) => self
                .unordered_items(items)?
                .iter()
                .try_fold(start.clone(), |total, item| self.binary(BinOp::Mul, &total, item))?,
            (Builtin::Min | Builtin::Max, [items, keys, default @ ..]) => {
                let better = Some(if builtin == Builtin::Min { Ordering::Less } else { Ordering::Greater });
                let mut pairs = self.keyed(items, keys)?.into_iter();
                match pairs.next() {
                    Some(first) => {
                        pairs
                            .try_fold(first, |best, next| {
                                Eval::Ok(if order(&next.0, &best.0)? == better { next } else { best })
                            })?
                            .1
                    }
                    None => default.first().cloned().ok_or(Exception::VALUE)?,
                }
            }
            (Builtin::Sorted, [items, keys, reverse]) => Value::list(self.sorted(items, keys, reverse)?),
            (Builtin::Next, [first, default @ ..]) => {
                first.parts().first().or(default.first()).cloned().ok_or(Exception::STOP_ITERATION)?
            }
            (Builtin::InRange, [value, start, stop, step]) => {
                let (start, stop, step) = (int(start)?, int(stop)?, int(step)?);
                if step.is_zero() {
                    return Err(Exception::VALUE.into());
                }
                let value = value.as_int().ok_or(unsupported("looking for this type in a range"))?;
                let inside = if step.sign() == Sign::Positive {
                    start <= value && value < stop
                } else {
                    stop < value && value <= start
                };
                Value::Bool(inside && ((value - start) % step).is_zero())
            }
            (Builtin::IsInstance, [value, names @ ..]) => {
                let own = self.class_name(value);
                Value::Bool(
                    names.iter().filter_map(Value::as_string).any(|name| name == own || name == "int" && own == "bool"),
                )
            }
            (Builtin::Type, [value]) => Value::text(&self.class_name(value)),
            (Builtin::Member, [Value::Enum(class, _), value]) => {
                let found =
                    self.program.classes[*class].members.iter().position(|(_, own)| equal(own, value, 0) == Ok(true));
                if let Value::Enum(..) = value {
                    return Err(unsupported("converting an enum's member"));
                } else {
                    Value::Enum(*class, found.ok_or(Exception::VALUE)?)
                }
            }
            (Builtin::DeepCopy, [value]) if self.is_plain_tree(value)? => value.snapshot(),
            (Builtin::Print, _) => args
                .iter()
                .try_for_each(
                    |arg| if let Value::Object(_) = arg { Err(unsupported("printing an object")) } else { Ok(()) },
                )
                .map(|()| Value::None)?,
            (Builtin::DeepCopy | Builtin::PowMod, _) => return Err(unsupported("these arguments")),
            _ => self.math(builtin, args)?,
        })
    }

    /// Whether `value` is small and holds no instance and no object twice, so that a snapshot is its deep copy.
    fn is_plain_tree(&mut self, value: &Value) -> Eval<bool> {
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![(value.clone(), 0)]);
        while let Some((value, depth)) = waiting.pop() {
            self.allocate(4 + seen.len() / 1000 + value.size().unwrap_or(0))?;
            let is_repeat = value.address().is_some_and(|address| !seen.insert(address));
            if is_repeat || depth == NESTING_LIMIT || matches!(value, Value::Object(_)) {
                return Ok(false);
            }
            waiting.extend(value.parts().into_iter().filter(Value::is_mutable).map(|part| (part, depth + 1)));
        }
        Ok(true)
    }

    /// A class of the program is marked, so that one called `int` is not the built-in.
    fn class_name(&self, value: &Value) -> String {
        let class = match value {
            Value::Enum(class, _) => Some(*class),
            Value::Object(object) => object.borrow().class,
            _ => None,
        };
        class.map_or_else(|| value.type_name().into(), |class| format!("class {class}"))
    }

    fn power_mod(&mut self, base: &IBig, exponent: &IBig, modulus: &Value) -> Eval<Value> {
        if exponent.sign() == Sign::Negative {
            return Err(unsupported("a modular inverse"));
        }
        let mut total = self.binary(BinOp::Mod, &Value::int(1), modulus).map_err(|_| Exception::VALUE)?;
        for bit in (0..bits(exponent)).rev() {
            self.spend(1)?;
            total = self.binary(BinOp::Mul, &total, &total)?;
            if exponent.bit(bit) {
                total = self.binary(BinOp::Mul, &total, &Value::Int(base.clone()))?;
            }
            total = self.binary(BinOp::Mod, &total, modulus)?;
        }
        Ok(total)
    }

    /// Since 3.12, CPython carries the rounding errors of a float sum along and adds them at the end.
    fn sum(&mut self, items: &Value, start: &Value) -> Eval<Value> {
        let (mut total, mut lost) = (start.clone(), 0.0);
        for item in self.unordered_items(items)? {
            let next = self.binary(BinOp::Add, &total, &item)?;
            if let (Value::Float(before), Value::Float(after)) = (&total, &next) {
                let added = to_float(&item)?;
                lost += if before.abs() >= added.abs() { (before - after) + added } else { (added - after) + before };
                // Versions differ again on whether an integer's error is carried.
                self.is_inexact |= lost != 0.0;
            }
            total = next;
        }
        match total {
            Value::Float(plain) if lost.is_finite() && plain + lost != plain => {
                self.is_variable = true;
                Ok(Value::Float(if self.variant.is_multiple_of(2) { plain } else { plain + lost }))
            }
            _ => Ok(total),
        }
    }

    /// Each item behind its key.
    fn keyed(&mut self, items: &Value, keys: &Value) -> Eval<Vec<(Value, Value)>> {
        Ok(match keys {
            Value::None => self.unordered_items(items)?.into_iter().map(|item| (item.clone(), item)).collect(),
            _ => keys.parts().into_iter().zip(self.items(items)?).collect(),
        })
    }

    pub(super) fn sorted(&mut self, items: &Value, keys: &Value, reverse: &Value) -> Eval<Vec<Value>> {
        let pairs = self.keyed(items, keys)?;
        let reverse = !reverse
            .as_i64()
            .filter(|flag| (0..=1).contains(flag))
            .ok_or(unsupported("this value for `reverse`"))?
            .eq(&0);
        self.spend(pairs.len() * 2)?;
        Ok(merge_sort(pairs, if reverse { Ordering::Greater } else { Ordering::Less })?
            .into_iter()
            .map(|(_, item)| item)
            .collect())
    }
}

/// A stable sort whose comparison may fail. Without a total order, the result would depend on CPython's algorithm.
fn merge_sort(mut pairs: Vec<(Value, Value)>, first: Ordering) -> Result<Vec<(Value, Value)>, Stop> {
    if pairs.len() < 2 {
        return Ok(pairs);
    }
    let right = merge_sort(pairs.split_off(pairs.len() / 2), first)?;
    let (mut left, mut merged) = (merge_sort(pairs, first)?.into_iter().peekable(), Vec::new());
    for next in right {
        while let Some(earlier) = left.peek() {
            if order(&next.0, &earlier.0)?.ok_or(unsupported("sorting values that have no order"))? == first {
                break;
            }
            merged.extend(left.next());
        }
        merged.push(next);
    }
    merged.extend(left);
    Ok(merged)
}
