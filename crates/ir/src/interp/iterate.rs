//! Iteration. A list is read as it is at each step, as CPython reads it.

use super::{Eval, Frame, Machine, unsupported};
use crate::code::{Iter, View};
use crate::exception::Exception;
use crate::value::{Entries, Shared, Value};
use dashu_base::Sign;
use dashu_int::IBig;

pub(super) enum Cursor {
    Range {
        next: IBig,
        stop: IBig,
        step: IBig,
    },
    List {
        list: Shared<Vec<Value>>,
        next: isize,
        step: isize,
    },
    /// Items that cannot change, and the set that they came from with its size.
    Fixed(std::vec::IntoIter<Value>, Option<(Value, Option<usize>)>),
    Dict {
        dict: Shared<Entries>,
        keys: Vec<Value>,
        next: usize,
        view: View,
    },
    Enumerate(Box<Cursor>, IBig),
    Zip(Vec<Cursor>),
}

impl Cursor {
    pub fn next(&mut self) -> Eval<Option<Value>> {
        Ok(match self {
            Cursor::Range { next, stop, step } => {
                let inside = if step.sign() == Sign::Positive { next < stop } else { next > stop };
                inside.then(|| Value::Int(std::mem::replace(next, &*next + &*step)))
            }
            Cursor::List { list, next, step } => {
                let item = usize::try_from(*next).ok().and_then(|index| list.borrow().get(index).cloned());
                *next += *step;
                item
            }
            Cursor::Fixed(_, Some((set, size))) if set.size() != *size => return Err(Exception::RUNTIME.into()),
            Cursor::Fixed(items, _) => items.next(),
            Cursor::Dict { dict, keys, next, view } => {
                let dict = dict.borrow();
                if dict.len() != keys.len() {
                    return Err(Exception::RUNTIME.into());
                }
                *next += 1;
                match dict.get_index(*next - 1) {
                    Some((key, _)) if !key.0.is_same(&keys[*next - 1]) => {
                        return Err(unsupported("changing a dict's keys while walking it"));
                    }
                    Some((key, _)) if *view == View::Keys => Some(key.0.clone()),
                    Some((_, value)) if *view == View::Values => Some(value.clone()),
                    entry => entry.map(|(key, value)| Value::Tuple([key.0.clone(), value.clone()].into())),
                }
            }
            Cursor::Enumerate(inner, index) => {
                inner.next()?.map(|item| Value::Tuple([Value::Int(std::mem::replace(index, &*index + 1)), item].into()))
            }
            Cursor::Zip(cursors) => cursors
                .iter_mut()
                .map(|cursor| cursor.next().transpose())
                .collect::<Option<Eval<_>>>()
                .transpose()?
                .map(Value::Tuple),
        })
    }

    pub fn position(&self, done: usize) -> Value {
        match self {
            Cursor::Range { next, .. } | Cursor::Enumerate(_, next) => Value::Int(next.clone()),
            _ => Value::int(done),
        }
    }
}

impl Machine<'_> {
    pub(super) fn cursor(&mut self, iter: &Iter, frame: &mut Frame) -> Eval<Cursor> {
        let integer = |value: &Value| value.as_int().ok_or(Exception::TYPE);
        Ok(match iter {
            Iter::Over(value) | Iter::Dict(value, _) => match (self.eval(value, frame)?, iter) {
                (Value::Dict(dict), _) => {
                    let keys: Vec<Value> = dict.borrow().keys().map(|key| key.0.clone()).collect();
                    self.spend(keys.len() / 4)?;
                    Cursor::Dict {
                        dict,
                        keys,
                        next: 0,
                        view: if let Iter::Dict(_, view) = iter { *view } else { View::Keys },
                    }
                }
                (Value::Object(_) | Value::Enum(..), _) => return Err(unsupported("walking an object")),
                (_, Iter::Dict(..)) => return Err(Exception::ATTRIBUTE.into()),
                (Value::List(list), _) => Cursor::List { list, next: 0, step: 1 },
                (other, _) => Cursor::Fixed(
                    self.items(&other)?.into_iter(),
                    matches!(other, Value::Set(_)).then(|| (other.clone(), other.size())),
                ),
            },
            Iter::Range(bounds) => {
                let bounds = self.eval_all(&bounds[..], frame)?;
                let (next, stop, step) = (integer(&bounds[0])?, integer(&bounds[1])?, integer(&bounds[2])?);
                if step.is_zero() {
                    return Err(Exception::VALUE.into());
                }
                Cursor::Range { next, stop, step }
            }
            Iter::Enumerate(inner, start) => {
                Cursor::Enumerate(Box::new(self.cursor(inner, frame)?), integer(&self.eval(start, frame)?)?)
            }
            Iter::Zip(iters) => Cursor::Zip(iters.iter().map(|iter| self.cursor(iter, frame)).collect::<Eval<_>>()?),
            Iter::Reversed(inner) => match self.cursor(inner, frame)? {
                Cursor::Range { next, stop, step } => {
                    let count = ((&stop - &next + &step - step.signum()) / &step).max(IBig::ZERO);
                    Cursor::Range { next: &next + (count - 1) * &step, stop: next - &step, step: -step }
                }
                Cursor::List { list, step: 1, .. } => {
                    let next = list.borrow().len() as isize - 1;
                    Cursor::List { list, next, step: -1 }
                }
                Cursor::Fixed(items, None) => Cursor::Fixed(items.rev().collect::<Vec<_>>().into_iter(), None),
                Cursor::Dict { .. } => return Err(unsupported("reversing a dict")),
                _ => return Err(Exception::TYPE.into()),
            },
        })
    }
}
