//! What operators, built-in functions and methods do to symbolic values.
//!
//! Where Python would raise TypeError the path is stuck instead: a proof must show that it is never taken.

mod builtins;
mod compare;
mod floats;
mod folds;
mod integers;
mod lists;
mod operators;
mod strings;
mod tables;

pub(crate) use folds::{filtered, first};
pub(crate) use integers::floor_divmod;

use crate::exec::Executor;
use crate::sym::Sym;
use ir::{Machine, Stop, Value};

const FOLD_FUEL: u64 = 50_000;

impl Executor<'_> {
    /// Lets the interpreter do an operation whose operands are all known.
    fn fold(
        &mut self,
        operands: &[Sym],
        operation: impl FnOnce(&mut Machine, &[Value]) -> Result<Value, Stop>,
    ) -> Option<Sym> {
        let values = operands.iter().map(Sym::known).collect::<Option<Vec<_>>>()?;
        let mut machine = Machine::bare(self.program, FOLD_FUEL);
        match operation(&mut machine, &values) {
            _ if machine.is_inexact || machine.is_variable => None,
            Ok(Value::Set(_)) => None,
            Ok(value) => Some(Sym::from_value(&value)),
            Err(Stop::Raise(exception)) => Some(self.raise(exception)),
            Err(_) => None,
        }
    }
}
