//! Integer and real arithmetic, kept as polynomials in a normal form so that equal sums are one term.

use crate::range::Range;
use crate::term::{Op, Sort, Term};
use dashu_base::{DivEuclid, Gcd, RemEuclid, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use std::ops::{Add, Mul, Neg, Sub};

/// Products are multiplied out up to this many terms and this degree.
const EXPAND_LIMIT: usize = 64;
const DEGREE_LIMIT: usize = 12;

#[derive(Clone)]
pub(crate) struct Poly {
    /// Monomials in handle order, with coefficients other than zero.
    pub terms: Vec<(Term, RBig)>,
    pub constant: RBig,
    sort: Sort,
}

impl Poly {
    pub fn of(term: Term) -> Poly {
        let node = term.node();
        let mut poly = Poly { terms: Vec::new(), constant: RBig::ZERO, sort: node.sort };
        for part in if node.op == Op::Add { &node.args[..] } else { std::slice::from_ref(&term) } {
            let node = part.node();
            match (&node.op, node.args.first().and_then(|first| first.as_number())) {
                (Op::Number(value), _) => poly.constant = value.clone(),
                (Op::Mul, Some(factor)) => poly.terms.push((node.args[1], factor)),
                _ => poly.terms.push((*part, RBig::ONE)),
            }
        }
        poly
    }

    pub fn term(&self) -> Term {
        let scaled = |(monomial, factor): &(Term, RBig)| match factor.is_one() {
            true => *monomial,
            false => Term::make(Op::Mul, &[Term::number(factor.clone(), self.sort), *monomial], self.sort),
        };
        let mut parts: Vec<Term> = self.terms.iter().map(scaled).collect();
        if !self.constant.is_zero() || parts.is_empty() {
            parts.push(Term::number(self.constant.clone(), self.sort));
        }
        if let [only] = parts[..] { only } else { Term::make(Op::Add, &parts, self.sort) }
    }

    fn plus(mut self, other: Poly) -> Poly {
        self.constant += other.constant;
        for (monomial, factor) in other.terms {
            match self.terms.binary_search_by_key(&monomial, |term| term.0) {
                Ok(index) => self.terms[index].1 += factor,
                Err(index) => self.terms.insert(index, (monomial, factor)),
            }
        }
        self.terms.retain(|term| !term.1.is_zero());
        self
    }

    fn times(mut self, factor: &RBig) -> Poly {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self.terms.retain(|term| !term.1.is_zero());
        self
    }

    /// The monomials that `keep` accepts, without the constant.
    pub fn part(&self, keep: impl Fn(Term, &RBig) -> bool) -> Term {
        let terms = self.terms.iter().filter(|term| keep(term.0, &term.1)).cloned().collect();
        Poly { terms, constant: RBig::ZERO, sort: self.sort }.term()
    }

    /// Rewrites `self ~ 0` as `left ~ right` with a constant on the right and the smallest positive leading factor.
    /// The flag says that the sides were multiplied by a negative number.
    fn isolate(self) -> (Term, RBig, bool) {
        let leading = &self.terms[0].1;
        let flipped = leading.sign() == Sign::Negative;
        let divisor = if self.sort == Sort::Int {
            let common = self.terms.iter().fold(UBig::ZERO, |gcd, term| term.1.numerator().unsigned_abs().gcd(&gcd));
            RBig::from(common) * leading.sign()
        } else {
            leading.clone()
        };
        let scaled = self.times(&(RBig::ONE / divisor));
        (scaled.part(|_, _| true), -scaled.constant, flipped)
    }
}

pub(crate) fn sum(parts: &[Term]) -> Term {
    parts[1..].iter().fold(Poly::of(parts[0]), |total, part| total.plus(Poly::of(*part))).term()
}

fn factors(monomial: Term) -> Vec<Term> {
    let node = monomial.node();
    if node.op == Op::Mul && node.args.len() < DEGREE_LIMIT && !node.args[0].is_constant() {
        node.args.to_vec()
    } else {
        vec![monomial]
    }
}

fn monomial(left: Term, right: Term) -> Term {
    let mut parts = [factors(left), factors(right)].concat();
    parts.sort_unstable();
    Term::make(Op::Mul, &parts, left.sort())
}

impl<T: Into<Term>> Add<T> for Term {
    type Output = Term;
    fn add(self, other: T) -> Term {
        sum(&[self, other.into()])
    }
}

impl<T: Into<Term>> Sub<T> for Term {
    type Output = Term;
    fn sub(self, other: T) -> Term {
        self.minus(other.into()).term()
    }
}

impl Neg for Term {
    type Output = Term;
    fn neg(self) -> Term {
        Poly::of(self).times(&RBig::NEG_ONE).term()
    }
}

impl<T: Into<Term>> Mul<T> for Term {
    type Output = Term;
    fn mul(self, other: T) -> Term {
        self.product(other.into())
    }
}

impl Term {
    fn minus(self, other: Term) -> Poly {
        Poly::of(self).plus(Poly::of(other).times(&RBig::NEG_ONE))
    }

    fn product(self, other: Term) -> Term {
        let (left, right) = (Poly::of(self), Poly::of(other));
        if left.terms.len() * right.terms.len() > EXPAND_LIMIT {
            return monomial(self, other);
        }
        let mut total = right.clone().times(&left.constant);
        for (a, scale) in &left.terms {
            let mut terms: Vec<_> = right.terms.iter().map(|(b, factor)| (monomial(*a, *b), factor * scale)).collect();
            terms.push((*a, &right.constant * scale));
            total = total.plus(Poly { terms, constant: RBig::ZERO, sort: left.sort });
        }
        total.term()
    }

    /// Applies `test` to the leaves of a small tree of conditionals between constants.
    fn on_constant_leaves(self, depth: u32, test: &dyn Fn(&RBig) -> bool) -> Option<Term> {
        match self.as_ite() {
            Some((condition, then, otherwise)) if depth > 0 => Some(
                condition
                    .ite(then.on_constant_leaves(depth - 1, test)?, otherwise.on_constant_leaves(depth - 1, test)?),
            ),
            _ => Some(Term::bool(test(&self.as_number()?))),
        }
    }

    pub fn at_most(self, other: impl Into<Term>) -> Term {
        let other = other.into();
        let difference = self.minus(other);
        if difference.terms.is_empty() {
            return Term::bool(difference.constant <= RBig::ZERO);
        }
        if self.range().high <= other.range().low || self.range().low > other.range().high {
            return Term::bool(self.range().high <= other.range().low);
        }
        match (difference.sort, difference.isolate()) {
            (Sort::Int, (left, right, false)) => left.at_most_constant(right.floor().into()),
            (Sort::Int, (left, right, true)) => !left.at_most_constant((right.ceil() - IBig::ONE).into()),
            (_, (left, right, false)) => left.at_most_constant(right),
            (_, (left, right, true)) => (-left).at_most_constant(-right),
        }
    }

    fn at_most_constant(self, limit: RBig) -> Term {
        let right = Term::number(limit.clone(), self.sort());
        if self.range().high <= right.range().low || self.range().low > right.range().high {
            return Term::bool(self.range().high <= right.range().low);
        }
        self.on_constant_leaves(5, &|value| *value <= limit)
            .unwrap_or_else(|| Term::make(Op::Le, &[self, right], Sort::Bool))
    }

    pub fn at_least(self, other: impl Into<Term>) -> Term {
        other.into().at_most(self)
    }

    pub fn below(self, other: impl Into<Term>) -> Term {
        !self.at_least(other)
    }

    pub fn above(self, other: impl Into<Term>) -> Term {
        !self.at_most(other)
    }

    pub(crate) fn number_eq(self, other: Term) -> Term {
        let difference = self.minus(other);
        if difference.terms.is_empty() {
            return Term::bool(difference.constant.is_zero());
        }
        let (left, value, _) = difference.isolate();
        let right = Term::number(value.clone(), left.sort());
        let overlap = left.range().meet(right.range());
        if overlap.low > overlap.high || left.sort() == Sort::Int && !value.is_int() {
            return Term::bool(false);
        }
        left.on_constant_leaves(5, &|leaf| *leaf == value)
            .unwrap_or_else(|| Term::make(Op::Eq, &[left, right], Sort::Bool))
    }

    pub fn larger(self, other: impl Into<Term>) -> Term {
        let other = other.into();
        let low = self.range().low.max(other.range().low);
        let (first, second) = (self.min(other), self.max(other));
        match second.at_most(first).is_true() {
            true => first,
            false => first.at_most(second).ite(second, first).known_in(Range::new(low, f64::INFINITY)),
        }
    }

    pub fn smaller(self, other: impl Into<Term>) -> Term {
        let other = other.into();
        let high = self.range().high.min(other.range().high);
        let (first, second) = (self.min(other), self.max(other));
        match second.at_most(first).is_true() {
            true => second,
            false => first.at_most(second).ite(first, second).known_in(Range::new(f64::NEG_INFINITY, high)),
        }
    }

    /// `x`, if this is `max(x, 0)`: as the length of a range, the two mean the same.
    pub fn unclamped(self) -> Term {
        match self.as_ite() {
            Some((_, a, b)) => [a, b].into_iter().find(|inner| inner.larger(0) == self).unwrap_or(self),
            None => self,
        }
    }

    pub fn abs(self) -> Term {
        self.at_least(Term::number(RBig::ZERO, self.sort())).ite(self, -self).known_in(Range::NATURAL)
    }

    /// Division that rounds down, by a constant above zero.
    pub fn quotient(self, divisor: &IBig) -> Term {
        if let Some(value) = self.as_int() {
            return Term::int(value.div_euclid(divisor.clone()));
        }
        let scaled = Poly::of(self).times(&(RBig::ONE / divisor));
        if scaled.terms.iter().all(|term| term.1.is_int()) {
            return scaled.part(|_, _| true) + Term::int(scaled.constant.floor());
        }
        Term::make(Op::Quotient, &[self, Term::int(divisor.clone())], Sort::Int)
    }

    pub fn remainder(self, divisor: &IBig) -> Term {
        let mut poly = Poly::of(self);
        poly.terms.retain(|term| !(term.1.numerator() % divisor).is_zero());
        if poly.terms.is_empty() {
            return Term::int(poly.constant.numerator().rem_euclid(divisor));
        }
        let (reduced, divisor) = (poly.term(), Term::int(divisor.clone()));
        if reduced.between(0, divisor).is_true() {
            reduced
        } else {
            Term::make(Op::Remainder, &[reduced, divisor], Sort::Int)
        }
    }

    /// Real division. By zero it gives some number.
    pub fn divide(self, divisor: Term) -> Term {
        match divisor.as_number().filter(|value| !value.is_zero()) {
            Some(value) => self * Term::real(RBig::ONE / value),
            None => Term::make(Op::Divide, &[self, divisor], Sort::Real),
        }
    }

    pub fn to_real(self) -> Term {
        self.as_number().map_or_else(|| Term::make(Op::ToReal, &[self], Sort::Real), Term::real)
    }

    pub fn floor(self) -> Term {
        let node = self.node();
        match &node.op {
            Op::Number(value) => Term::int(value.floor()),
            Op::ToReal => node.args[0],
            _ => Term::make(Op::Floor, &[self], Sort::Int),
        }
    }
}
