//! Integer arithmetic beyond the linear.

use crate::exec::Executor;
use crate::sym::Sym;
use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::IBig;
use ir::{BinOp, Exception};
use smt::{Func, Range, Sort, Term, all};

/// An exponent with at most this many possible values is tabulated.
const TABLE_LIMIT: f64 = 200.0;
/// Bitwise operators on naturals of at most this many bits are written out bit by bit.
const WIDTH_LIMIT: f64 = 16.0;

fn two_to(exponent: usize) -> IBig {
    IBig::ONE << exponent
}

/// Python's `//` and `%`. By zero they give some numbers.
pub(crate) fn floor_divmod(a: Term, b: Term) -> (Term, Term) {
    match b.as_int().filter(|b| !b.is_zero()) {
        Some(b) if b.sign() == Sign::Positive => (a.quotient(&b), a.remainder(&b)),
        Some(b) => ((-a).quotient(&-&b), -(-a).remainder(&-b)),
        None if b.as_ite().is_some_and(|(_, x, y)| x.is_constant() || y.is_constant()) && b.range().is_bounded() => {
            let (test, x, y) = b.as_ite().unwrap_or((Term::bool(true), b, b));
            let (x, y) = (floor_divmod(a, x), floor_divmod(a, y));
            (test.ite(x.0, y.0), test.ite(x.1, y.1))
        }
        None => {
            let rest = |args: &[Term]| {
                Func::named("mod", Sort::Int, Range::ANY, args, |rest, args| {
                    division(rest.apply(args), args[0], args[1])
                })
            };
            let quotient = Func::named("div", Sort::Int, Range::ANY, &[a, b], |_, _| Term::bool(true));
            // The remainder carries the axiom, so a lone quotient has to bring it along.
            (quotient.with_lemma(b.equals(0) | !rest(&[a, b]).equals(b)), rest(&[a, b]))
        }
    }
}

fn division(rest: Term, a: Term, b: Term) -> Term {
    let quotient = Func::named("div", Sort::Int, Range::ANY, &[a, b], |_, _| Term::bool(true));
    // The cases that wrap an index need no multiplication.
    let near = [-1, 0, 1].map(|times| {
        (b.above(0) & (a - b * times).between(0, b)).implies(quotient.equals(times) & rest.equals(a - b * times))
    });
    let sizes = (b.above(0) & a.at_least(0)).implies(
        quotient.between(0, a + 1) & rest.at_most(a) & b.equals(1).ite(rest.equals(0), (quotient * 2).at_most(a)),
    );
    let exact = a.equals(b * quotient + rest) & b.above(0).ite(rest.between(0, b), rest.between(b + 1, 1));
    (b.equals(0) | exact) & all(near) & sizes
}

/// `base ** exponent`, for an exponent that is not negative.
pub(super) fn power(base: Term, exponent: Term) -> Term {
    let range = exponent.range();
    match (base.as_int(), exponent.as_i64()) {
        (_, Some(count @ 0..=16)) => (0..count).fold(Term::int(1), |total, _| total * base),
        (Some(base), _) if range.high <= TABLE_LIMIT && base.bit_len() <= 64 => {
            let (low, high) = (range.low.max(0.0) as usize, range.high.max(0.0) as usize);
            (low..high).rev().fold(Term::int(base.pow(high)), |rest, count| {
                exponent.at_most(count as i64).ite(Term::int(base.pow(count)), rest)
            })
        }
        (known, _) => {
            let name = known.as_ref().map_or("power".into(), |base| format!("power of {base}"));
            Func::named(&name, Sort::Int, Range::ANY, &[base, exponent], |own, args| {
                let (base, exponent, value) = (known.map_or(args[0], Term::int), args[1], own.apply(args));
                let step = value.equals(exponent.above(0).ite(base * own.apply(&[base, exponent - 1]), 1.into()));
                let is_even = exponent.remainder(&2.into()).equals(0);
                let sign = base.at_least(1).implies(value.at_least(1))
                    & (base.below(0) & exponent.at_least(0)).implies(is_even.ite(value.at_least(1), value.below(0)));
                args[0].equals(base).implies(step & sign & base.at_least(2).implies(value.above(exponent)))
            })
        }
    }
}

/// `value & mask`, by the runs of ones in the mask.
fn masked(value: Term, mask: &IBig) -> Term {
    if mask.sign() == Sign::Negative {
        return value - masked(value, &!mask);
    }
    let is_set = |bit: usize| mask.bit(bit);
    let edges = (0..=mask.bit_len()).filter(|bit| is_set(*bit) != (*bit > 0 && is_set(bit - 1)));
    edges.fold(Term::int(0), |total, bit| {
        if is_set(bit) { total - value.remainder(&two_to(bit)) } else { total + value.remainder(&two_to(bit)) }
    })
}

fn bit_and(a: Term, b: Term) -> Term {
    let width = [a, b]
        .iter()
        .map(|term| term.range())
        .filter(|range| range.low >= 0.0)
        .map(|range| (range.high + 1.0).log2().ceil())
        .fold(f64::INFINITY, f64::min);
    let bit = |value: Term, index: usize| value.quotient(&two_to(index)).remainder(&2.into()).equals(1);
    match (a.as_int(), b.as_int()) {
        _ if a == b => a,
        (Some(mask), _) if mask.bit_len() <= 256 => masked(b, &mask),
        (_, Some(mask)) if mask.bit_len() <= 256 => masked(a, &mask),
        _ => {
            let value = Func::named("and", Sort::Int, Range::ANY, &[a.min(b), a.max(b)], |own, args| {
                let (a, b, value, two) = (args[0], args[1], own.apply(args), IBig::from(2));
                let below = |a: Term, b: Term| {
                    (a.at_least(0) | b.below(0)).implies(value.at_most(a)) & b.equals(-1).implies(value.equals(a))
                };
                let halves = own.apply(&[a.quotient(&two), b.quotient(&two)]) * 2
                    + (bit(a, 0) & bit(b, 0)).ite(1.into(), 0.into());
                let sign = (a.below(0) & b.below(0)).ite(value.between(a + b + 1, 0), value.at_least(0));
                all([
                    below(a, b),
                    below(b, a),
                    sign,
                    a.equals(b).implies(value.equals(a)),
                    value.equals(halves),
                    value.equals(own.apply(&[b, a])),
                ])
            });
            let bits = || {
                (0..width as usize).fold(Term::int(0), |total, index| {
                    total + (bit(a, index) & bit(b, index)).ite(Term::int(two_to(index)), 0.into())
                })
            };
            if width <= WIDTH_LIMIT { bits() } else { value }
        }
    }
}

pub(super) fn gcd(a: Term, b: Term) -> Term {
    Func::named("gcd", Sort::Int, Range::NATURAL, &[a.abs(), b.abs()], |own, args| {
        let (a, b, value) = (args[0], args[1], own.apply(args));
        let divides = |number: Term| {
            number.above(0).implies(value.between(1, number + 1) & floor_divmod(number, value).1.equals(0))
        };
        let euclid = value.equals(b.equals(0).ite(a, own.apply(&[b, floor_divmod(a, b).1])));
        let steps = a.at_least(b).implies(value.equals(own.apply(&[a - b, b]))) & value.equals(own.apply(&[b, a]));
        (a.at_least(0) & b.at_least(0)).implies(all([euclid, steps, divides(a), divides(b)]))
    })
}

pub(super) fn factorial(n: Term) -> Term {
    Func::named("factorial", Sort::Int, Range::new(1.0, f64::INFINITY), &[n], |own, args| {
        own.apply(args).equals(args[0].above(0).ite(args[0] * own.apply(&[args[0] - 1]), 1.into()))
    })
}

/// `math.comb`, by Pascal's rule. It is zero outside the triangle.
pub(super) fn binomial(n: Term, k: Term) -> Term {
    Func::named("comb", Sort::Int, Range::NATURAL, &[n, k], |own, args| {
        let (n, k, value) = (args[0], args[1], own.apply(args));
        let above = (k.equals(0) | k.equals(n)).ite(1.into(), own.apply(&[n - 1, k - 1]) + own.apply(&[n - 1, k]));
        k.between(0, n + 1).ite(value.equals(above) & value.at_least(1), value.equals(0))
    })
}

pub(super) fn isqrt(n: Term) -> Term {
    Func::named("isqrt", Sort::Int, Range::NATURAL, &[n], |own, args| {
        let root = own.apply(args);
        args[0].at_least(0).implies(args[0].between(root * root, (root + 1) * (root + 1)))
    })
}

/// The number of bits of a natural, or of its ones.
pub(super) fn bit_count(n: Term, ones_only: bool) -> Term {
    Func::named(if ones_only { "bit_count" } else { "bit_length" }, Sort::Int, Range::NATURAL, &[n], |own, args| {
        let (n, last) = (args[0], if ones_only { args[0].remainder(&2.into()) } else { 1.into() });
        own.apply(args).equals(n.above(0).ite(own.apply(&[n.quotient(&2.into())]) + last, 0.into()))
            & n.above(0).implies(own.apply(args).between(1, n + 1))
    })
}

/// `round(value, digits)` of an integer.
pub(super) fn round_int(value: Term, digits: i64) -> Term {
    let unit = IBig::from(10).pow(digits.min(0).unsigned_abs() as usize);
    let (whole, rest) = (value.quotient(&unit), value.remainder(&unit) * 2);
    let up = rest.above(Term::int(unit.clone()))
        | (rest.equals(Term::int(unit.clone())) & whole.remainder(&2.into()).equals(1));
    up.ite(whole + 1, whole) * Term::int(unit.unsigned_abs())
}

impl Executor<'_> {
    pub(super) fn int_op(&mut self, op: BinOp, a: Term, b: Term) -> Sym {
        match op {
            BinOp::Div | BinOp::FloorDiv | BinOp::Mod => self.raise_if(b.equals(0), Exception::ZERO_DIVISION),
            BinOp::LShift | BinOp::RShift => self.raise_if(b.below(0), Exception::VALUE),
            _ => {}
        }
        Sym::Int(match op {
            BinOp::Add => a + b,
            BinOp::Sub => a - b,
            BinOp::Mul => a * b,
            BinOp::Div => return self.rounded(a.to_real().divide(b.to_real())).map_or(Sym::Never, Sym::Float),
            BinOp::FloorDiv => floor_divmod(a, b).0,
            BinOp::Mod => floor_divmod(a, b).1,
            BinOp::Pow => {
                return self.branch(b.at_least(0), |this, is_whole| {
                    if is_whole { Sym::Int(power(a, b)) } else { this.float_op(op, &Sym::Int(a), &Sym::Int(b)) }
                });
            }
            BinOp::LShift => {
                // CPython refuses a shift that no memory could hold.
                self.stuck_if(b.above(1 << 32), "a shift by a huge count");
                a * power(2.into(), b)
            }
            BinOp::RShift => floor_divmod(a, power(2.into(), b)).0,
            BinOp::And => bit_and(a, b),
            BinOp::Or => a + b - bit_and(a, b),
            BinOp::Xor => a + b - bit_and(a, b) * 2,
        })
    }
}
