//! Connectives, conditionals and bounded quantifiers.

use crate::range::Range;
use crate::term::{Op, Sort, Term};
use dashu_ratio::RBig;
use std::ops::{BitAnd, BitOr, Not};

/// A conjunction this long is nested whole, not copied, so that a growing one costs linear space.
const FLATTEN_LIMIT: usize = 48;
/// A quantifier over at most this many known values becomes a conjunction.
const EXPAND_LIMIT: f64 = 64.0;
/// And so does one over an unknown number of values, up to this.
const GUARDED_LIMIT: f64 = 20.0;

pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
    let mut parts = Vec::new();
    for term in terms {
        let node = term.node();
        match node.op {
            Op::Bool(true) => {}
            Op::Bool(false) => return term,
            Op::And if node.args.len() < FLATTEN_LIMIT => parts.extend_from_slice(&node.args),
            _ => parts.push(term),
        }
    }
    parts.sort_unstable();
    parts.dedup();
    let has = |term: &Term| parts.binary_search(term).is_ok();
    let denied = |term: &Term| {
        term.negated().is_some_and(|inner| has(&inner)) || parts.iter().any(|p| p.negated() == Some(*term))
    };
    let mut kept = Vec::with_capacity(parts.len());
    for part in &parts {
        let Some(inner) = part.negated() else {
            kept.push(*part);
            continue;
        };
        let conjuncts = inner.conjuncts();
        if has(&inner) || conjuncts.iter().all(has) {
            return Term::bool(false);
        }
        // `x and (x or y)` is `x`.
        if conjuncts.len() == 1 || parts.len() > FLATTEN_LIMIT || !conjuncts.iter().any(denied) {
            kept.push(*part);
        }
    }
    match kept[..] {
        [] => Term::bool(true),
        [only] => only,
        _ => Term::make(Op::And, &kept, Sort::Bool),
    }
}

pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
    !all(terms.into_iter().map(Not::not))
}

/// `body(k)` for every integer `k` with `low <= k < high`.
pub fn forall(low: Term, high: Term, body: impl FnOnce(Term) -> Term) -> Term {
    let local = Term::local(low.range().low >= 0.0);
    body(local).bind(local, low, high)
}

/// `body(k)` for every integer `k`.
pub fn every(body: impl FnOnce(Term) -> Term) -> Term {
    let local = Term::local(false);
    body(local).bind(local, Term::bool(true), Term::bool(true))
}

/// How many integers there are at most from `low` up to `high`, if few enough to go through one by one.
pub(crate) fn few(low: Term, high: Term) -> Option<i64> {
    let count = (low.sort() == Sort::Int).then(|| high - low)?;
    (count.range().high <= if count.is_constant() { EXPAND_LIMIT } else { GUARDED_LIMIT })
        .then(|| count.range().high as i64)
}

pub fn exists(low: Term, high: Term, body: impl FnOnce(Term) -> Term) -> Term {
    !forall(low, high, |k| !body(k))
}

/// A lower bound of an integer, from those that `facts` give to its parts.
fn least(term: Term, facts: &[Term], depth: u32) -> Option<RBig> {
    let node = term.node();
    let stated = facts
        .iter()
        .filter_map(|fact| fact.negated().map(Term::node))
        .filter(|atom| atom.op == Op::Le && atom.args[0] == term)
        .filter_map(|atom| Some(atom.args[1].as_number()? + RBig::ONE));
    let by_parts = match node.op {
        _ if depth == 0 => None,
        Op::Add => node.args.iter().try_fold(RBig::ZERO, |total, part| Some(total + least(*part, facts, depth)?)),
        Op::Quotient => least(node.args[0], facts, depth - 1)
            .zip(node.args[1].as_number())
            .map(|(top, bottom)| (top / bottom).floor().into()),
        _ => None,
    };
    stated.chain(by_parts).chain(RBig::try_from(term.range().low).ok()).max()
}

impl Not for Term {
    type Output = Term;
    fn not(self) -> Term {
        let node = self.node();
        match node.op {
            Op::Bool(value) => Term::bool(!value),
            Op::Not => node.args[0],
            _ => Term::make(Op::Not, &[self], Sort::Bool),
        }
    }
}

impl BitAnd for Term {
    type Output = Term;
    fn bitand(self, other: Term) -> Term {
        all([self, other])
    }
}

impl BitOr for Term {
    type Output = Term;
    fn bitor(self, other: Term) -> Term {
        any([self, other])
    }
}

impl Term {
    pub(crate) fn negated(self) -> Option<Term> {
        let node = self.node();
        (node.op == Op::Not).then(|| node.args[0])
    }

    pub fn conjuncts(self) -> Vec<Term> {
        let node = self.node();
        match node.op {
            Op::And => node.args.to_vec(),
            Op::Bool(true) => Vec::new(),
            _ => vec![self],
        }
    }

    pub fn implies(self, other: Term) -> Term {
        !(self & !other)
    }

    pub fn ite(self, then: Term, otherwise: Term) -> Term {
        if let Some(value) = self.as_bool() {
            return if value { then } else { otherwise };
        }
        if let Some(inner) = self.negated() {
            return inner.ite(otherwise, then);
        }
        let then = then.as_ite().filter(|parts| parts.0 == self).map_or(then, |parts| parts.1);
        let otherwise = otherwise.as_ite().filter(|parts| parts.0 == self).map_or(otherwise, |parts| parts.2);
        match (then.as_bool(), otherwise.as_bool()) {
            _ if then == otherwise => then,
            (Some(true), _) => self | otherwise,
            (Some(false), _) => !self & otherwise,
            (_, Some(true)) => self.implies(then),
            (_, Some(false)) => self & then,
            _ => Term::make(Op::Ite, &[self, then, otherwise], then.sort()),
        }
    }

    /// Equality. Doubles are equal here when both are NaN, unlike [`Term::float_eq`].
    pub fn equals(self, other: impl Into<Term>) -> Term {
        let other = other.into();
        match self.sort() {
            _ if self == other => Term::bool(true),
            Sort::Bool if self.is_constant() => other.ite(self, !self),
            Sort::Bool if other.is_constant() => other.equals(self),
            Sort::Bool if self == !other => Term::bool(false),
            Sort::Bool => Term::make(Op::Eq, &[self.min(other), self.max(other)], Sort::Bool),
            Sort::Float => self.float_eq(other) | (self.is_nan() & other.is_nan()),
            Sort::Int | Sort::Real => self.number_eq(other),
        }
    }

    /// `low <= self < high`.
    pub fn between(self, low: impl Into<Term>, high: impl Into<Term>) -> Term {
        self.at_least(low) & self.below(high)
    }

    /// `self` for every value of the placeholder `local` from `low` up to `high`.
    pub fn bind(self, local: Term, low: Term, high: Term) -> Term {
        if !self.mentions(local) {
            return if low.is_true() { self } else { low.below(high).implies(self) };
        }
        if let Some(count) = few(low, high) {
            return all((0..count).map(|step| (low + step).below(high).implies(self.replace(local, low + step))));
        }
        let height = 1 + [self, low, high].map(|term| term.node().height).into_iter().fold(0, u32::max);
        let body = self.replace(local, Term::make(Op::Bound(height), &[], Sort::Int));
        Term::make(Op::Forall(height), &[low, high, body], Sort::Bool)
    }

    /// Whether each part of `self` is among `facts`, or is a looser bound than one of them.
    pub fn follows_from(self, facts: &[Term]) -> bool {
        let bound = |term: Term| {
            let (node, is_upper) = term.negated().map_or((term.node(), true), |inner| (inner.node(), false));
            (node.op == Op::Le).then(|| (node.args[0], is_upper, node.args[1].as_number()))
        };
        self.conjuncts().into_iter().all(|part| {
            facts.contains(&part)
                || bound(part).is_some_and(|(left, is_upper, limit)| {
                    facts
                        .iter()
                        .filter_map(|fact| bound(*fact))
                        .any(|own| (own.0, own.1) == (left, is_upper) && (own.2 < limit) == is_upper)
                        || !is_upper
                            && left.sort() == Sort::Int
                            && limit.is_some_and(|limit| least(left, facts, 2).is_some_and(|least| least > limit))
                })
        })
    }

    /// Like [`Term::follows_from`], also through chains of up to `links` bounds on placeholders, as in `j < i <= n`.
    pub fn follows_through(self, facts: &[Term], links: u32) -> bool {
        // What an integer bound says is not above zero.
        let excess = |term: Term| {
            let (node, is_upper) = term.negated().map_or((term.node(), true), |inner| (inner.node(), false));
            (node.op == Op::Le && node.has_placeholder && node.args[0].sort() == Sort::Int)
                .then(|| if is_upper { node.args[0] - node.args[1] } else { node.args[1] + 1 - node.args[0] })
        };
        let width = |term: Term| crate::arith::Poly::of(term).terms.len();
        let through = |own: Term| {
            facts.iter().filter_map(|fact| excess(*fact)).any(|step| {
                width(own - step) <= width(own) && (own - step).at_most(0).follows_through(facts, links - 1)
            })
        };
        self.conjuncts()
            .into_iter()
            .all(|part| part.follows_from(facts) || links > 0 && excess(part).is_some_and(through))
    }

    /// Like [`Term::ite`] for integers a constant apart, as `otherwise` plus a step, so that sums of them cancel.
    pub fn ite_as_step(self, then: Term, otherwise: Term) -> Term {
        let stepped = otherwise.sealed_if_long() + self.ite(then - otherwise, 0.into());
        stepped.known_in(self.ite(then, otherwise).range())
    }

    /// Whether this `Forall` ranges over `value`.
    pub(crate) fn covers(self, value: Term) -> Term {
        let node = self.node();
        if node.args[0].is_true() { node.args[0] } else { value.between(node.args[0], node.args[1]) }
    }

    /// The range that `self`, taken as true, gives to `var` through its plain comparisons with constants.
    pub fn range_of(self, var: Term) -> Range {
        let mut range = var.range();
        for conjunct in self.conjuncts() {
            let (atom, holds) = conjunct.negated().map_or((conjunct, true), |inner| (inner, false));
            let node = atom.node();
            let bound = match (&node.op, &node.args[..], holds) {
                (Op::And, _, true) => atom.range_of(var),
                (Op::Eq, [left, right], true) if *left == var => right.range(),
                (Op::Le, [left, right], false) if *left == var => Range::new((*right + 1).range().low, f64::INFINITY),
                (Op::Le | Op::FLe, [left, right], true) if *left == var => {
                    Range::new(f64::NEG_INFINITY, right.range().high)
                }
                (Op::FLe, [left, right], true) if *right == var => Range::new(left.range().low, f64::INFINITY),
                (Op::FLe, [left, right], false) if *left == var && !right.range().nan => {
                    Range { low: right.range().low.next_up(), ..Range::ANY }
                }
                (Op::FLe, [left, right], false) if *right == var && !left.range().nan => {
                    Range { high: left.range().high.next_down(), ..Range::ANY }
                }
                _ => continue,
            };
            range = range.meet(bound);
        }
        range
    }
}
