//! Intervals that always contain a term's value. They fold comparisons and rule out overflow without the solver.

use crate::term::{Op, Sort, Term};

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    /// Whether a double may also be NaN.
    pub nan: bool,
}

/// Integers below this are exact as doubles.
pub(crate) const EXACT: f64 = 9_007_199_254_740_992.0;

impl Range {
    pub const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY, nan: true };
    pub const NATURAL: Range = Range::new(0.0, f64::INFINITY);
    pub const FINITE: Range = Range::new(f64::MIN, f64::MAX);

    pub const fn new(low: f64, high: f64) -> Range {
        Range { low, high, nan: false }
    }

    pub fn meet(self, other: Range) -> Range {
        Range { low: self.low.max(other.low), high: self.high.min(other.high), nan: self.nan && other.nan }
    }

    pub fn join(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high), nan: self.nan || other.nan }
    }

    pub fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub fn is_within(self, low: f64, high: f64) -> bool {
        low <= self.low && self.high <= high
    }

    fn has_zero(self) -> bool {
        self.low <= 0.0 && 0.0 <= self.high
    }

    /// Undoes the rounding of bounds that were computed as doubles for an exact number.
    pub(crate) fn outward(self, sort: Sort) -> Range {
        let exact = |bound: f64| sort == Sort::Int && bound.abs() < EXACT;
        Range::new(
            if exact(self.low) { self.low } else { self.low.next_down() },
            if exact(self.high) { self.high } else { self.high.next_up() },
        )
    }

    fn add(self, other: Range) -> Range {
        let or = |bound: f64, fallback: f64| if bound.is_nan() { fallback } else { bound };
        let opposed = |a: Range, b: Range| a.high == f64::INFINITY && b.low == f64::NEG_INFINITY;
        Range {
            low: or(self.low + other.low, f64::NEG_INFINITY),
            high: or(self.high + other.high, f64::INFINITY),
            nan: self.nan || other.nan || opposed(self, other) || opposed(other, self),
        }
    }

    /// The hull of `op` at the four corners. An undefined corner is zero in the limit.
    fn corners(self, other: Range, op: fn(f64, f64) -> f64) -> Range {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let values = corners.map(|(a, b)| op(a, b)).map(|value| if value.is_nan() { 0.0 } else { value });
        let (low, high) =
            (values.into_iter().fold(f64::INFINITY, f64::min), values.into_iter().fold(-f64::INFINITY, f64::max));
        Range { low, high, nan: self.nan || other.nan }
    }

    fn abs(self) -> Range {
        let (low, high) = (self.low.abs(), self.high.abs());
        Range { low: if self.has_zero() { 0.0 } else { low.min(high) }, high: low.max(high), nan: self.nan }
    }

    pub(crate) fn of(op: &Op, args: &[Term], sort: Sort) -> Range {
        if sort == Sort::Bool {
            return Range::ANY;
        }
        let arg = |index: usize| args[index].range();
        let fold = |step: fn(Range, Range) -> Range| {
            args[1..].iter().fold(arg(0), |total, next| step(total, next.range()).outward(sort))
        };
        let range = match op {
            Op::Number(value) => {
                let nearest = value.to_f64().value();
                let point = Range::new(nearest, nearest);
                if value.is_int() { point.outward(Sort::Int) } else { point.outward(sort).outward(sort) }
            }
            Op::Float(bits) if !f64::from_bits(*bits).is_nan() => {
                Range::new(f64::from_bits(*bits), f64::from_bits(*bits))
            }
            Op::App(func) => func.range(),
            Op::Lemma | Op::ToReal | Op::FRound => arg(0),
            Op::FValue if arg(0).is_bounded() && !arg(0).nan => arg(0),
            Op::Ite => {
                // A branch that is the tested integer itself has the bound that led to it.
                let branch = |value: Term, test: Term| {
                    if sort == Sort::Int && args[0].node().op == Op::Le { test.range_of(value) } else { value.range() }
                };
                let ranges = [branch(args[1], args[0]), branch(args[2], !args[0])];
                ranges[0].join(ranges[1])
            }
            Op::Add => fold(Range::add),
            Op::Mul if args.len() == 2 && args[0] == args[1] => {
                arg(0).abs().corners(arg(0).abs(), |a, b| a * b).outward(sort)
            }
            Op::Mul => fold(|a, b| a.corners(b, |a, b| a * b)),
            Op::Quotient if arg(1).high < EXACT => {
                let near = arg(0).corners(arg(1), |a, b| a / b);
                let near = if arg(0).is_within(-EXACT / 2.0, EXACT / 2.0) { near } else { near.outward(Sort::Real) };
                Range::new(
                    if arg(0).low >= 0.0 { near.low.floor().max(0.0) } else { near.low.floor() },
                    near.high.floor(),
                )
            }
            Op::Remainder => Range::new(0.0, arg(1).high - 1.0).outward(sort),
            Op::Divide if !arg(1).has_zero() && arg(1).is_bounded() => {
                arg(0).corners(arg(1), |a, b| a / b).outward(sort)
            }
            Op::Floor => Range::new(arg(0).low.floor(), arg(0).high.floor()),
            Op::FAdd => arg(0).add(arg(1)),
            Op::FMul => {
                let (a, b) = if args[0] == args[1] { (arg(0).abs(), arg(0).abs()) } else { (arg(0), arg(1)) };
                let undefined =
                    args[0] != args[1] && (a.has_zero() && !b.is_bounded() || b.has_zero() && !a.is_bounded());
                let range = a.corners(b, |a, b| a * b);
                Range { nan: range.nan || undefined, ..range }
            }
            Op::FDiv if !arg(1).has_zero() && (arg(0).is_bounded() || arg(1).is_bounded()) => {
                arg(0).corners(arg(1), |a, b| a / b)
            }
            Op::FNeg => Range { low: -arg(0).high, high: -arg(0).low, nan: arg(0).nan },
            Op::FAbs => arg(0).abs(),
            Op::FSqrt => {
                let root = |bound: f64| bound.max(0.0).sqrt();
                Range { low: root(arg(0).low), high: root(arg(0).high), nan: arg(0).nan || arg(0).low < 0.0 }
            }
            _ => Range::ANY,
        };
        Range { nan: range.nan && sort == Sort::Float, ..range }
    }
}
