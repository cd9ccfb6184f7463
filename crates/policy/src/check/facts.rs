//! The facts under check. Every value is held as a double, and exactly too where the double does not say it.

use super::InvalidFact;
use crate::model::{Policy, PolicyVariable, VariableType};
use crate::number::{self, SAFE_DIGITS};
use dashu_int::UBig;
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::cell::Cell;

/// Millionths: the unit of the integer arithmetic that settles ties.
pub const SCALE: f64 = 1e6;

/// What stands in a slot. The host writes the first four by their numbers.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Given {
    Missing = 0,
    Number = 1,
    Bool = 2,
    Invalid = 3,
    /// A value of an enum, by its place in the policy's list.
    Choice = 4,
    /// A number that its double only approximates.
    Long = 5,
}

pub struct Facts {
    pub variables: Vec<PolicyVariable>,
    /// A [`Given`] for each variable. The host writes this and `doubles` in place.
    pub tags: Box<[Cell<u8>]>,
    /// After `admit`, NaN where a fact is missing or invalid.
    pub doubles: Box<[Cell<f64>]>,
    /// After `admit`: at least 1, and at least the size of every fact.
    largest: Cell<f64>,
    exact: Vec<RBig>,
    kinds: Vec<VariableType>,
    choices: Vec<FxHashMap<String, usize>>,
    choice_names: Vec<String>,
}

impl InvalidFact {
    pub(crate) fn of(variable: &PolicyVariable) -> InvalidFact {
        let expected = match variable.kind {
            VariableType::Bool => "true or false".into(),
            VariableType::Int => "a whole number".into(),
            VariableType::Real => "a finite number".into(),
            VariableType::Enum => format!("one of {}", Value::from(variable.values.clone())),
        };
        InvalidFact { name: variable.name.clone(), expected }
    }
}

impl Facts {
    pub fn new(policy: &Policy) -> Facts {
        let variables = policy.variables();
        let choices = |v: &PolicyVariable| v.values.iter().map(|value| (value.clone(), policy.choice(value))).collect();
        Facts {
            tags: vec![Cell::new(Given::Missing as u8); variables.len()].into(),
            // Never empty, since a sum with no terms still reads the first.
            doubles: vec![Cell::new(f64::NAN); variables.len().max(1)].into(),
            largest: Cell::new(1.0),
            exact: vec![RBig::ZERO; variables.len()],
            kinds: variables.iter().map(|variable| variable.kind).collect(),
            choices: variables.iter().map(choices).collect(),
            choice_names: policy.choices.iter().cloned().collect(),
            variables,
        }
    }

    pub fn given(&self, place: usize) -> Given {
        use Given::*;
        *[Missing, Number, Bool, Invalid, Choice, Long].get(usize::from(self.tags[place].get())).unwrap_or(&Invalid)
    }

    pub fn set(&self, place: usize, given: Given, double: f64) {
        self.tags[place].set(given as u8);
        self.doubles[place].set(double);
    }

    /// A value of an enum, or a number in decimal.
    pub fn set_text(&mut self, place: usize, text: &str) {
        let is_short = || text.len() <= SAFE_DIGITS && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'.' | b'-'));
        let found = match self.kinds[place] {
            VariableType::Bool => None,
            VariableType::Enum => self.choices[place].get(text).map(|id| self.set(place, Given::Choice, *id as f64)),
            _ if is_short() => text.parse().ok().map(|double| self.set(place, Given::Number, double)),
            _ => number::parse(text).map(|value| self.set_exact(place, value)),
        };
        found.unwrap_or_else(|| self.set(place, Given::Invalid, f64::NAN));
    }

    /// The inverse of `exact`.
    pub(crate) fn set_exact(&mut self, place: usize, value: RBig) {
        let given = match self.kinds[place] {
            VariableType::Bool => Given::Bool,
            VariableType::Enum => Given::Choice,
            VariableType::Int if !value.is_int() => Given::Invalid,
            _ => Given::Long,
        };
        self.set(place, given, value.to_f64().value());
        self.exact[place] = value;
    }

    pub fn set_json(&mut self, place: usize, value: &Value) {
        match value {
            Value::Null => self.set(place, Given::Missing, f64::NAN),
            Value::Bool(value) => self.set(place, Given::Bool, f64::from(*value)),
            Value::Number(value) if self.kinds[place] != VariableType::Enum => self.set_text(place, &value.to_string()),
            Value::String(text) => self.set_text(place, text),
            _ => self.set(place, Given::Invalid, f64::NAN),
        }
    }

    /// Marks each fact that is not of its variable's type. Says whether there was none.
    #[inline]
    pub(super) fn admit(&self) -> bool {
        let (mut is_valid, mut largest) = (true, 1.0);
        for ((tag, double), kind) in self.tags.iter().zip(&self.doubles).zip(&self.kinds) {
            let (is, value) = (|given: Given| tag.get() == given as u8, double.get());
            let fits = match kind {
                VariableType::Real => (is(Given::Number) && value.is_finite()) || is(Given::Long),
                VariableType::Int => (is(Given::Number) && value - value.trunc() == 0.0) || is(Given::Long),
                VariableType::Bool => is(Given::Bool),
                VariableType::Enum => is(Given::Choice),
            };
            if fits {
                // A sum bounds each of its terms, and takes no branch.
                largest += value.abs();
            } else {
                double.set(f64::NAN);
                if !is(Given::Missing) {
                    tag.set(Given::Invalid as u8);
                    is_valid = false;
                }
            }
        }
        self.largest.set(largest);
        is_valid
    }

    #[inline]
    pub(super) fn largest(&self) -> f64 {
        self.largest.get()
    }

    #[inline]
    pub(super) fn double(&self, place: usize) -> f64 {
        self.doubles[place].get()
    }

    /// The value in millionths, if that is a whole number of at most 15 digits.
    #[inline]
    pub(super) fn scaled(&self, place: usize) -> Option<f64> {
        let double = self.double(place);
        let scaled = (double * SCALE).round_ties_even();
        (scaled.abs() < 1e15 && scaled / SCALE == double && self.tags[place].get() != Given::Long as u8)
            .then_some(scaled)
    }

    /// After a check. A truth is 0 or 1, and a value of an enum is its place.
    pub(crate) fn exact(&self, place: usize) -> Option<RBig> {
        match (self.given(place), self.scaled(place)) {
            (Given::Missing | Given::Invalid, _) => None,
            (Given::Long, _) => Some(self.exact[place].clone()),
            (_, Some(scaled)) => Some(RBig::from_parts((scaled as i64).into(), UBig::from(SCALE as u32))),
            _ => number::of_double(self.double(place)),
        }
    }

    /// After a check. Null where a fact is missing or invalid.
    pub fn json(&self, place: usize) -> Value {
        match self.given(place) {
            Given::Bool => (self.double(place) == 1.0).into(),
            Given::Choice => self.choice_names[self.double(place) as usize].clone().into(),
            _ => self.exact(place).as_ref().map_or(Value::Null, number::to_json),
        }
    }
}
