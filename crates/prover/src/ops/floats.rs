//! Float arithmetic and the `math` module.

use crate::exec::Executor;
use crate::sym::Sym;
use dashu_int::IBig;
use dashu_ratio::RBig;
use ir::{BinOp, Builtin, Exception};
use smt::{Func, Range, Sort, Term, all};

fn float(value: f64) -> Term {
    Term::float(value)
}

fn half() -> Term {
    Term::real(RBig::from_parts(IBig::ONE, 2u8.into()))
}

fn round_half_even(value: Term) -> Term {
    let nearest = (value + half()).floor();
    (nearest.to_real().equals(value + half()) & nearest.remainder(&2.into()).equals(1)).ite(nearest - 1, nearest)
}

/// Whether `value` is the real `exact` to within the C library's error, which is under one unit in the last place.
fn is_near(value: Term, exact: Term) -> Term {
    let slack = exact.abs() * float(f64::EPSILON).float_value() + float(5e-324).float_value();
    value.is_finite() & (value.float_value() - exact).abs().at_most(slack)
}

/// A function of the C library, known only by what every implementation keeps to.
fn library(name: &str, range: Range, args: &[Term], facts: impl FnOnce(Term, &[Term]) -> Term) -> Term {
    Func::named(name, Sort::Float, range, args, |own, args| facts(own.apply(args), args))
}

impl Executor<'_> {
    /// The double nearest to a real that came from integers.
    pub(super) fn rounded(&mut self, exact: Term) -> Option<Term> {
        let value = exact.round_to_float();
        self.raise_if(value.is_infinite(), Exception::OVERFLOW);
        Some(value)
    }

    pub(super) fn float_operand(&mut self, value: &Sym) -> Option<Term> {
        match (value, value.as_int()) {
            (Sym::Float(float), _) => Some(*float),
            (_, Some(int)) => self.rounded(int.to_real()),
            _ => self.stuck_on("an operand that may not be a number"),
        }
    }

    pub(super) fn float_op(&mut self, op: BinOp, left: &Sym, right: &Sym) -> Sym {
        if matches!(op, BinOp::LShift | BinOp::RShift | BinOp::And | BinOp::Or | BinOp::Xor) {
            return self.stuck("a bitwise operator on what may be a float");
        }
        let (Some(a), Some(b)) = (self.float_operand(left), self.float_operand(right)) else { return Sym::Never };
        if matches!(op, BinOp::Div | BinOp::FloorDiv | BinOp::Mod) {
            self.raise_if(b.float_eq(float(0.0)), Exception::ZERO_DIVISION);
        }
        Sym::Float(match op {
            BinOp::Add => a.float_add(b),
            BinOp::Sub => a.float_add(b.float_neg()),
            BinOp::Mul => a.float_mul(b),
            BinOp::Div => a.float_div(b),
            BinOp::Pow => self.float_power(a, b),
            _ => {
                self.stuck_if(!a.is_finite() | !b.is_finite(), "`//` or `%` on an infinity or NaN");
                let whole = a.float_value().divide(b.float_value()).floor();
                if op == BinOp::Mod {
                    let rest = (a.float_value() - b.float_value() * whole.to_real()).round_to_float();
                    let is_up = float(0.0).float_lt(b);
                    let bounds = is_up.ite(
                        float(0.0).float_le(rest) & rest.float_le(b),
                        b.float_le(rest) & rest.float_le(float(0.0)),
                    );
                    // A remainder of like signs is exact.
                    let is_exact = is_up
                        .ite(float(0.0).float_le(a), a.float_le(float(0.0)))
                        .implies(rest.float_value().equals(a.float_value() - b.float_value() * whole.to_real()));
                    return Sym::Float(rest.with_lemma(
                        all([a.is_finite(), b.is_finite(), !b.float_eq(float(0.0))]).implies(bounds & is_exact),
                    ));
                }
                // CPython's own steps round too, which shows only in quotients this large.
                let large = library("floordiv", Range::ANY, &[a, b], |_, _| Term::bool(true));
                whole.between(-(1 << 50), 1 << 50).ite(whole.to_real().round_to_float(), large)
            }
        })
    }

    fn float_power(&mut self, base: Term, exponent: Term) -> Term {
        let (zero, one) = (float(0.0), float(1.0));
        self.stuck_if(!base.is_finite() | !exponent.is_finite(), "a power of an infinity or NaN");
        self.raise_if(base.float_eq(zero) & exponent.float_lt(zero), Exception::ZERO_DIVISION);
        let is_whole = exponent.float_value().floor().to_real().equals(exponent.float_value());
        self.stuck_if(base.float_lt(zero) & !is_whole, "a power that may be a complex number");
        let known = exponent.as_float();
        let value =
            library(&format!("pow {known:?}"), Range { nan: false, ..Range::ANY }, &[base, exponent], |value, args| {
                let (base, exponent) = (args[0], known.map_or(args[1], float));
                let (is_small, rises) = (base.float_abs().float_le(one), zero.float_le(exponent));
                let mut facts = vec![
                    zero.float_le(base).implies(zero.float_le(value)),
                    (exponent.float_eq(zero) | base.float_eq(one)).implies(value.float_eq(one)),
                    (base.float_eq(zero) & zero.float_lt(exponent)).implies(value.float_eq(zero)),
                    exponent.float_eq(one).implies(value.float_eq(base)),
                    (is_small.equals(rises) & !base.float_eq(zero)).implies(value.float_abs().float_le(one)),
                    (one.float_le(base) & rises).implies(one.float_le(value)),
                ];
                match known {
                    Some(0.5) => facts.push(
                        zero.float_le(base)
                            .implies(is_near(value, base.float_sqrt().float_value()) & value.is_finite()),
                    ),
                    Some(count @ (2.0 | 3.0 | 4.0)) => {
                        let exact = (0..count as u8).fold(Term::real(1), |total, _| total * base.float_value());
                        facts.push(
                            exact.abs().at_most(float(f64::MAX / 2.0).float_value()).implies(is_near(value, exact)),
                        );
                        facts.push(if count == 3.0 {
                            base.float_le(zero).implies(value.float_le(zero))
                        } else {
                            zero.float_le(value)
                        });
                    }
                    _ => {}
                }
                (base.is_finite() & exponent.is_finite()).implies(all(facts))
            });
        self.raise_if(value.is_infinite(), Exception::OVERFLOW);
        value
    }

    /// `floor`, `ceil`, `trunc` or `round` of a float.
    pub(super) fn whole(&mut self, builtin: Builtin, value: Term) -> Term {
        self.raise_if(value.is_nan(), Exception::VALUE);
        self.raise_if(value.is_infinite(), Exception::OVERFLOW);
        let exact = value.float_value();
        match builtin {
            Builtin::Floor => exact.floor(),
            Builtin::Ceil => -(-exact).floor(),
            Builtin::Round => round_half_even(exact),
            _ => float(0.0).float_le(value).ite(exact.floor(), -(-exact).floor()),
        }
    }

    /// `round(value, digits)`: the double nearest to the correctly rounded decimal.
    pub(super) fn round_float(&mut self, value: Term, digits: u32) -> Term {
        let scale = Term::real(IBig::from(10).pow(digits as usize));
        value
            .is_finite()
            .ite(round_half_even(value.float_value() * scale).to_real().divide(scale).round_to_float(), value)
    }

    pub(super) fn float_function(&mut self, builtin: Builtin, args: &[Sym]) -> Sym {
        let Some(args) = args.iter().map(|arg| self.float_operand(arg)).collect::<Option<Vec<Term>>>() else {
            return Sym::Never;
        };
        let (x, zero, one, name) = (args[0], float(0.0), float(1.0), <&str>::from(builtin));
        if builtin.is_approximate() {
            self.stuck_if(!all(args.iter().map(|arg| arg.is_finite())), "this function of an infinity or NaN");
        }
        Sym::Float(match (builtin, &args[..]) {
            (Builtin::IsFinite, _) => return Sym::Bool(x.is_finite()),
            (Builtin::IsNan, _) => return Sym::Bool(x.is_nan()),
            (Builtin::IsInf, _) => return Sym::Bool(x.is_infinite()),
            (Builtin::IsClose, [a, b, relative, absolute]) => {
                self.raise_if(relative.float_lt(zero) | absolute.float_lt(zero), Exception::VALUE);
                let gap = b.float_add(a.float_neg()).float_abs();
                let within = |size: Term| gap.float_le(relative.float_mul(size).float_abs());
                return Sym::Bool(
                    a.float_eq(*b)
                        | all([!a.is_infinite(), !b.is_infinite(), within(*b) | within(*a) | gap.float_le(*absolute)]),
                );
            }
            (Builtin::Float, _) => x,
            (Builtin::Fabs, _) => x.float_abs(),
            (Builtin::Sqrt, _) => {
                self.raise_if(x.float_lt(zero), Exception::VALUE);
                x.float_sqrt()
            }
            (Builtin::Pow, [_, exponent]) => {
                self.raise_if(x.float_eq(zero) & exponent.float_lt(zero), Exception::VALUE);
                self.float_power(x, *exponent)
            }
            (Builtin::Exp, _) => {
                let value = library(name, Range::NATURAL, &args, |value, args| {
                    let x = args[0];
                    all([
                        x.float_le(zero).implies(value.float_le(one)),
                        zero.float_le(x).implies(one.float_le(value)),
                        x.float_le(float(709.0)).implies(value.float_le(float(1e308))),
                    ])
                });
                self.raise_if(value.is_infinite(), Exception::OVERFLOW);
                value
            }
            (Builtin::Log | Builtin::Log2 | Builtin::Log10, [_]) => {
                self.raise_if(x.float_le(zero), Exception::VALUE);
                library(name, Range::new(-1075.0, 1025.0), &args, |value, args| {
                    one.float_le(args[0]).implies(zero.float_le(value))
                        & args[0].float_le(one).implies(value.float_le(zero))
                })
            }
            (Builtin::Sin | Builtin::Cos | Builtin::Tanh, _) => {
                library(name, Range::new(-1.0, 1.0), &args, |_, _| Term::bool(true))
            }
            (Builtin::Atan, _) => library(name, Range::new(-1.571, 1.571), &args, |_, _| Term::bool(true)),
            (Builtin::Hypot, _) => {
                self.stuck_if(
                    !all(args.iter().map(|arg| arg.float_abs().float_le(float(1e307)))),
                    "`hypot` of huge numbers",
                );
                library(name, Range::new(0.0, f64::MAX), &args, |_, _| Term::bool(true))
            }
            _ => return self.stuck("this function on unknown values"),
        })
    }
}
