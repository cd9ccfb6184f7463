//! IEEE doubles, rounding to nearest with ties to even.

use crate::range::EXACT;
use crate::term::{Op, Sort, Term};
use dashu_ratio::RBig;

impl Term {
    fn float_op(op: Op, args: &[Term], fold: fn(&[f64]) -> f64) -> Term {
        match args.iter().map(|arg| arg.as_float()).collect::<Option<Vec<f64>>>() {
            Some(values) => Term::float(fold(&values)),
            None => Term::make(op, args, Sort::Float),
        }
    }

    pub fn float_add(self, other: Term) -> Term {
        match (self.as_float(), other.as_float()) {
            (Some(0.0), _) => other,
            (_, Some(0.0)) => self,
            _ => Term::float_op(Op::FAdd, &[self.min(other), self.max(other)], |v| v[0] + v[1]),
        }
    }

    pub fn float_mul(self, other: Term) -> Term {
        match (self.as_float(), other.as_float()) {
            (Some(1.0), _) => other,
            (_, Some(1.0)) => self,
            _ => Term::float_op(Op::FMul, &[self.min(other), self.max(other)], |v| v[0] * v[1]),
        }
    }

    /// By zero it gives some double: callers rule that case out.
    pub fn float_div(self, other: Term) -> Term {
        if other.as_float() == Some(1.0) { self } else { Term::float_op(Op::FDiv, &[self, other], |v| v[0] / v[1]) }
    }

    pub fn float_neg(self) -> Term {
        let node = self.node();
        if node.op == Op::FNeg { node.args[0] } else { Term::float_op(Op::FNeg, &[self], |v| -v[0]) }
    }

    pub fn float_abs(self) -> Term {
        if self.range().low >= 0.0 { self } else { Term::float_op(Op::FAbs, &[self], |v| v[0].abs()) }
    }

    pub fn float_sqrt(self) -> Term {
        Term::float_op(Op::FSqrt, &[self], |v| v[0].sqrt())
    }

    pub fn float_le(self, other: Term) -> Term {
        let (left, right) = (self.range(), other.range());
        if self == other || left.high <= right.low {
            !self.is_nan() & !other.is_nan()
        } else if left.low > right.high {
            Term::bool(false)
        } else {
            Term::make(Op::FLe, &[self, other], Sort::Bool)
        }
    }

    pub fn float_lt(self, other: Term) -> Term {
        !other.float_le(self) & !self.is_nan() & !other.is_nan()
    }

    pub fn float_eq(self, other: Term) -> Term {
        self.float_le(other) & other.float_le(self)
    }

    pub fn is_nan(self) -> Term {
        match self.as_float() {
            Some(value) => Term::bool(value.is_nan()),
            None if self.range().nan => Term::make(Op::FIsNan, &[self], Sort::Bool),
            None => Term::bool(false),
        }
    }

    pub fn is_infinite(self) -> Term {
        Term::float(f64::INFINITY).float_le(self.float_abs())
    }

    pub fn is_finite(self) -> Term {
        !self.is_infinite() & !self.is_nan()
    }

    /// The double nearest to this real; an infinity past the largest.
    pub fn round_to_float(self) -> Term {
        self.as_number()
            .map_or_else(|| Term::make(Op::FRound, &[self], Sort::Float), |value| Term::float(value.to_f64().value()))
    }

    /// The real that a finite double stands for. For the others it is some number.
    pub fn float_value(self) -> Term {
        if let Some(value) = self.as_float().and_then(|value| RBig::try_from(value).ok()) {
            return Term::real(value);
        }
        let node = self.node();
        if node.op == Op::FRound && node.args[0].is_small_whole() {
            node.args[0]
        } else {
            Term::make(Op::FValue, &[self], Sort::Real)
        }
    }

    /// Whether this real is an integer that a double holds exactly.
    pub(crate) fn is_small_whole(self) -> bool {
        self.node().op == Op::ToReal && self.range().is_within(-EXACT, EXACT)
    }
}
