//! Binary operators, by the kinds of their operands.

use super::integers::floor_divmod;
use crate::exec::Executor;
use crate::sym::{Seq, Sym};
use ir::{BinOp, Method};

impl Executor<'_> {
    pub fn binary(&mut self, op: BinOp, left: &Sym, right: &Sym) -> Sym {
        self.each_read(&[left.clone(), right.clone()], &mut |this, operands| {
            let (left, right) = (&operands[0], &operands[1]);
            let is_costly =
                matches!(op, BinOp::Pow | BinOp::LShift | BinOp::FloorDiv | BinOp::Mod) || matches!(left, Sym::Str(..));
            if is_costly
                && let Some(value) = this.fold(operands, |machine, values| machine.binary(op, &values[0], &values[1]))
            {
                return value;
            }
            match (left, op, right, left.as_int(), right.as_int()) {
                (Sym::Bool(a), BinOp::And, Sym::Bool(b), ..) => Sym::Bool(*a & *b),
                (Sym::Bool(a), BinOp::Or, Sym::Bool(b), ..) => Sym::Bool(*a | *b),
                (Sym::Bool(a), BinOp::Xor, Sym::Bool(b), ..) => Sym::Bool(!a.equals(*b)),
                (.., Some(a), Some(b)) => this.int_op(op, a, b),
                (Sym::Float(_), ..) | (_, _, Sym::Float(_), ..) => this.float_op(op, left, right),
                _ => {
                    let result = this.container_op(op, left, right);
                    this.note_copy(&result);
                    result
                }
            }
        })
    }

    fn container_op(&mut self, op: BinOp, left: &Sym, right: &Sym) -> Sym {
        match (left, op, right) {
            (Sym::Str(a, _), BinOp::Add, Sym::Str(..)) if a.len.as_i64() == Some(0) => right.clone(),
            (Sym::Str(a, _), BinOp::Add, Sym::Str(b, _)) => Sym::Str(a.join(b), None),
            (Sym::List(a), BinOp::Add, Sym::List(b)) => Sym::List(a.join(b)),
            (Sym::Tuple(a), BinOp::Add, Sym::Tuple(b)) => {
                Sym::Tuple(a.iter().chain(b).map(|item| self.name(item)).collect())
            }
            (Sym::Tuple(_) | Sym::TupleOf(_), BinOp::Add, Sym::Tuple(_) | Sym::TupleOf(_)) => {
                self.elements(left).zip(self.elements(right)).map_or(Sym::Never, |(a, b)| Sym::TupleOf(a.join(&b)))
            }
            (Sym::Int(_) | Sym::Bool(_), BinOp::Mul, Sym::Str(..) | Sym::List(_) | Sym::Tuple(_) | Sym::TupleOf(_)) => {
                self.container_op(op, right, left)
            }
            (Sym::Tuple(_) | Sym::TupleOf(_), BinOp::Mul, Sym::Int(_) | Sym::Bool(_)) => {
                match self.elements(left).map(|items| self.container_op(op, &Sym::List(items), right)) {
                    Some(Sym::List(items)) => Sym::TupleOf(items),
                    _ => Sym::Never,
                }
            }
            (Sym::Str(items, _) | Sym::List(items), BinOp::Mul, _) if let Some(times) = right.as_int() => {
                // Past this, CPython raises OverflowError or MemoryError. Enough memory is assumed, so only the low side is left.
                self.stuck_if(times.below(i64::MIN), "repeating by a huge count");
                let repeated = Seq::new(items.len * times.larger(0), |k| items.at(floor_divmod(k, items.len).1));
                if let Sym::Str(..) = left { Sym::Str(repeated, None) } else { Sym::List(repeated) }
            }
            (Sym::Set(a), BinOp::Or | BinOp::And | BinOp::Sub | BinOp::Xor, Sym::Set(b)) => self.combine(op, a, b),
            _ => self.stuck("an operator on values whose types may not fit it"),
        }
    }

    /// The new contents of a container after `op=`.
    pub fn in_place(&mut self, op: BinOp, container: &Sym, operand: &Sym) -> Sym {
        match (container, op) {
            (Sym::List(_), BinOp::Add) => self.mutate(Method::Extend, container, std::slice::from_ref(operand)).0,
            _ => self.binary(op, container, operand),
        }
    }

    /// A copy of a container shares the objects inside it with the original.
    pub(super) fn note_copy(&mut self, copy: &Sym) {
        if let Sym::List(Seq { item, .. })
        | Sym::TupleOf(Seq { item, .. })
        | Sym::Dict(crate::sym::Table { value: item, .. }) = copy
        {
            self.inner_sharing |= item.contains(&Sym::is_container);
        }
    }
}
