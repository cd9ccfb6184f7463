//! Doubles as reals, with each rounding an unknown that only keeps what is true of every rounding.
//! This proves in milliseconds what exact bit-blasting takes seconds over. An infinity is ±2^1024.

use crate::func::Func;
use crate::logic::all;
use crate::range::{EXACT, Range};
use crate::term::{Op, Sort, Term};
use dashu_int::IBig;
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

/// Each rounding is compared with at most this many others.
const ANCHOR_LIMIT: usize = 40;

#[derive(Clone, Copy)]
struct Double {
    value: Term,
    nan: Term,
    range: Range,
}

struct Rounding {
    exact: Term,
    rounded: Term,
    may_overflow: bool,
    /// A sum of doubles or an integer never loses digits to underflow.
    may_underflow: bool,
    /// Scaling by a power of two loses nothing else.
    is_scaling: bool,
}

#[derive(Default)]
pub(crate) struct Abstraction {
    terms: FxHashMap<Term, Term>,
    doubles: FxHashMap<Term, Double>,
    funcs: FxHashMap<Func, (Func, Func)>,
    roundings: Vec<Rounding>,
    /// Values that a double holds exactly, each under a condition.
    anchors: Vec<(Term, Term)>,
    facts: Vec<Term>,
}

fn power(exponent: i32) -> Term {
    let size = RBig::from(IBig::ONE << exponent.unsigned_abs() as usize);
    Term::real(if exponent < 0 { RBig::ONE / size } else { size })
}

fn zero() -> Term {
    Term::real(0)
}

fn infinity() -> Term {
    power(1024)
}

fn constant(value: f64) -> Term {
    RBig::try_from(value).map_or_else(|_| if value < 0.0 { -infinity() } else { infinity() }, Term::real)
}

impl Double {
    fn is_high(self) -> Term {
        if self.range.high.is_finite() { Term::bool(false) } else { self.value.at_least(infinity()) }
    }

    fn is_low(self) -> Term {
        if self.range.low.is_finite() { Term::bool(false) } else { self.value.at_most(-infinity()) }
    }

    fn is_infinite(self) -> Term {
        self.is_high() | self.is_low()
    }

    fn is_zero(self) -> Term {
        self.value.equals(zero())
    }

    fn is_ordinary(self) -> bool {
        self.range.is_bounded() && !self.range.nan
    }
}

impl Abstraction {
    /// `term` with no doubles left in it. A double itself becomes its real value.
    pub fn translate(&mut self, term: Term) -> Term {
        let node = term.node();
        if !node.has_float || matches!(node.op, Op::Forall(_)) {
            return term;
        }
        if node.sort == Sort::Float {
            return self.double(term).value;
        }
        if let Some(done) = self.terms.get(&term) {
            return *done;
        }
        let result = match node.op {
            Op::FLe => {
                let (a, b) = (self.double(node.args[0]), self.double(node.args[1]));
                all([!a.nan, !b.nan, a.value.at_most(b.value)])
            }
            Op::FIsNan => self.double(node.args[0]).nan,
            Op::FValue => self.double(node.args[0]).value,
            Op::Lemma => self.translate(node.args[0]),
            Op::App(func) if func.params().contains(&Sort::Float) => self.apply(func, &node.args, node.sort).0,
            _ => term.rebuild(&node.args.iter().map(|arg| self.translate(*arg)).collect::<Vec<_>>()),
        };
        if node.op == Op::Floor {
            self.whole_anchor(result);
            self.whole_anchor(result + 1);
        }
        self.terms.insert(term, result);
        result
    }

    /// The value of an application, and whether it is NaN.
    fn apply(&mut self, func: Func, args: &[Term], sort: Sort) -> (Term, Term) {
        let mut flat = Vec::new();
        for arg in args {
            flat.push(self.translate(*arg));
            flat.extend((arg.sort() == Sort::Float).then(|| self.double(*arg).nan));
        }
        let (value, nan) = *self.funcs.entry(func).or_insert_with(|| {
            let params: Vec<Sort> = flat.iter().map(|arg| arg.sort()).collect();
            let value = if sort == Sort::Float {
                Func::new(params.clone(), Sort::Real, Range::ANY)
            } else {
                Func::new(params.clone(), sort, func.range())
            };
            (value, Func::new(params, Sort::Bool, Range::ANY))
        });
        (value.apply(&flat), nan.apply(&flat))
    }

    fn whole_anchor(&mut self, whole: Term) {
        let fits = whole.at_least(-(EXACT as i64)) & whole.at_most(EXACT as i64);
        self.anchor(whole.to_real(), fits);
    }

    fn anchor(&mut self, value: Term, condition: Term) {
        if !self.anchors.contains(&(value, condition)) {
            self.anchors.push((value, condition));
        }
    }

    fn unknown(&mut self, value: Term, nan: Term, range: Range) -> (Term, Term) {
        if !range.is_bounded() {
            self.facts.push(value.abs().at_most(constant(f64::MAX)) | value.abs().equals(infinity()));
        }
        self.anchor(value, Term::bool(true));
        (value, nan)
    }

    fn round(&mut self, exact: Term, may_overflow: bool, may_underflow: bool, is_scaling: bool) -> Term {
        let rounded = Term::var(Sort::Real);
        self.roundings.push(Rounding { exact, rounded, may_overflow, may_underflow, is_scaling });
        rounded
    }

    fn double(&mut self, term: Term) -> Double {
        if let Some(done) = self.doubles.get(&term) {
            return *done;
        }
        let (node, range, no) = (term.node(), term.range(), Term::bool(false));
        let (value, nan) = match node.op {
            Op::Float(bits) => {
                let value = f64::from_bits(bits);
                self.anchor(constant(value), Term::bool(true));
                (constant(value), Term::bool(value.is_nan()))
            }
            Op::Var(_) => self.unknown(Term::var(Sort::Real), Term::var(Sort::Bool), range),
            Op::App(func) => {
                let (value, nan) = self.apply(func, &node.args, Sort::Float);
                self.unknown(value, nan, range)
            }
            Op::Ite => {
                let (condition, a, b) =
                    (self.translate(node.args[0]), self.double(node.args[1]), self.double(node.args[2]));
                (condition.ite(a.value, b.value), condition.ite(a.nan, b.nan))
            }
            Op::FRound => {
                let (exact, whole) = (self.translate(node.args[0]), node.args[0].node());
                if whole.op == Op::ToReal {
                    let whole = self.translate(whole.args[0]);
                    self.whole_anchor(whole);
                }
                (
                    if node.args[0].is_small_whole() {
                        exact
                    } else {
                        self.round(exact, !range.is_bounded(), whole.op != Op::ToReal, false)
                    },
                    no,
                )
            }
            Op::FAdd | Op::FMul | Op::FDiv => {
                let (a, b) = (self.double(node.args[0]), self.double(node.args[1]));
                let (value, undefined) =
                    self.arithmetic(&node.op, a, b, !(range.is_bounded() && a.is_ordinary() && b.is_ordinary()));
                (value, a.nan | b.nan | undefined)
            }
            _ => {
                let a = self.double(node.args[0]);
                match node.op {
                    Op::FNeg => (-a.value, a.nan),
                    Op::FAbs => (a.value.abs(), a.nan),
                    Op::FSqrt => {
                        let root = Term::var(Sort::Real);
                        self.facts.push(root.at_least(zero()) & (root * root).equals(a.value.abs()));
                        (
                            a.is_high().ite(infinity(), self.round(root, false, false, false)),
                            a.nan | a.value.below(zero()),
                        )
                    }
                    _ => (a.value, a.nan),
                }
            }
        };
        let nan = if range.nan { nan } else { no };
        if matches!(node.op, Op::Var(_) | Op::App(_) | Op::FAdd | Op::FMul | Op::FDiv | Op::FRound | Op::FSqrt) {
            let bounds = [
                range.low.is_finite().then(|| value.at_least(constant(range.low))),
                range.high.is_finite().then(|| value.at_most(constant(range.high))),
            ];
            self.facts.push(nan | all(bounds.into_iter().flatten()));
        }
        self.doubles.insert(term, Double { value, nan, range });
        Double { value, nan, range }
    }

    /// The result, and when it is NaN although the operands are not.
    fn arithmetic(&mut self, op: &Op, a: Double, b: Double, may_overflow: bool) -> (Term, Term) {
        let signed_infinity = a.value.above(zero()).equals(b.value.above(zero())).ite(infinity(), -infinity());
        let scales = |double: Double| {
            double.range.low == double.range.high
                && double.range.low.is_normal()
                && double.range.low.to_bits() << 12 == 0
        };
        match op {
            Op::FAdd => {
                let rounded = self.round(a.value + b.value, may_overflow, false, false);
                let value = a.is_infinite().ite(a.value, b.is_infinite().ite(b.value, rounded));
                (value, (a.is_high() & b.is_low()) | (a.is_low() & b.is_high()))
            }
            Op::FMul => {
                let rounded = self.round(a.value * b.value, may_overflow, true, scales(a) || scales(b));
                let value = (a.is_infinite() | b.is_infinite()).ite(signed_infinity, rounded);
                (value, (a.is_infinite() & b.is_zero()) | (b.is_infinite() & a.is_zero()))
            }
            _ => {
                let rounded = self.round(a.value.divide(b.value), may_overflow, true, scales(b));
                (
                    b.is_infinite().ite(zero(), a.is_infinite().ite(signed_infinity, rounded)),
                    a.is_infinite() & b.is_infinite(),
                )
            }
        }
    }

    /// What is known of the roundings met so far. `precise` adds the error bounds, whose long numbers cost time.
    pub fn facts(&mut self, precise: bool) -> Vec<Term> {
        self.anchor(zero(), Term::bool(true));
        self.anchor(Term::real(1), Term::bool(true));
        let mut facts = std::mem::take(&mut self.facts);
        for (index, rounding) in self.roundings.iter().enumerate() {
            let Rounding { exact, rounded, .. } = *rounding;
            let mut keeps_order = |other: Term, other_rounded: Term, condition: Term| {
                for sign in if precise { &[1, -1][..] } else { &[1] } {
                    let (other, other_rounded) = (other * Term::real(*sign), other_rounded * Term::real(*sign));
                    facts.push((condition & exact.at_most(other)).implies(rounded.at_most(other_rounded)));
                    facts.push((condition & exact.at_least(other)).implies(rounded.at_least(other_rounded)));
                }
            };
            for (anchor, condition) in self.anchors.iter().rev().take(ANCHOR_LIMIT) {
                keeps_order(*anchor, *anchor, *condition);
            }
            for other in self.roundings[..index].iter().rev().take(ANCHOR_LIMIT) {
                keeps_order(other.exact, other.rounded, Term::bool(true));
                keeps_order(other.rounded, other.rounded, Term::bool(true));
            }
            if !rounding.may_underflow {
                facts.push(rounded.equals(zero()).implies(exact.equals(zero())));
            }
            let overflows =
                if rounding.may_overflow { exact.abs().at_least(infinity() - power(970)) } else { Term::bool(false) };
            if rounding.may_overflow {
                facts.push(overflows.ite(rounded.abs().equals(infinity()), rounded.abs().at_most(constant(f64::MAX))));
            }
            if precise {
                facts.push(overflows | rounding.error_bound());
            }
        }
        facts
    }
}

impl Rounding {
    fn error_bound(&self) -> Term {
        let Rounding { exact, rounded, .. } = *self;
        let relative = if self.is_scaling { zero() } else { exact.abs() * power(-53) };
        let allowed =
            if self.may_underflow { exact.abs().below(power(-1022)).ite(power(-1075), relative) } else { relative };
        let mut bound = (rounded - exact).at_most(allowed) & (exact - rounded).at_most(allowed);
        let node = exact.node();
        if node.op == Op::ToReal {
            // Just above 2^53, where identifiers and timestamps live, say exactly how integers round.
            for lost in 1..=11 {
                let (size, step) = (node.args[0].abs(), IBig::ONE << lost);
                let (steps, rest) = (size.quotient(&step), size.remainder(&step) * 2);
                let up = rest.above(Term::int(step.clone()))
                    | (rest.equals(Term::int(step.clone())) & steps.remainder(&2.into()).equals(1));
                let in_binade = size.between(Term::int(&step << 52), Term::int(&step << 53));
                bound = bound
                    & in_binade.implies(rounded.abs().equals((up.ite(steps + 1, steps) * Term::int(step)).to_real()));
            }
        }
        bound
    }
}
