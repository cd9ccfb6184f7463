//! What operators, built-in functions and methods do to values.

mod builtins;
mod compare;
mod containers;
mod math;
mod methods;
mod numbers;
mod strings;

pub(crate) use compare::equal;

use crate::exception::Exception;
use crate::interp::{Stop, unsupported};
use crate::value::Value;

/// A TypeError, unless an operand is an object, whose class may give the operation a meaning.
fn type_error(operands: &[&Value]) -> Stop {
    match operands.iter().any(|value| matches!(value, Value::Object(_))) {
        true => unsupported("this operation on an object"),
        false => Exception::TYPE.into(),
    }
}
