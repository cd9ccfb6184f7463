//! Sums of integer sequences. A sum over an updated, joined or shifted sequence is rewritten into prefix sums of
//! the plain ones, since relating the two would otherwise take induction.

use crate::arith::Poly;
use crate::func::Lambda;
use crate::ground::patterns;
use crate::logic::{exists, few, forall};
use crate::range::Range;
use crate::term::{Op, Sort, Term};
use rustc_hash::FxHashSet;

const SPLIT_LIMIT: u32 = 7;

/// The sum of `body(k)` for `0 <= k < count`, where `count` is not negative.
pub fn series(count: Term, body: impl FnOnce(Term) -> Term) -> Term {
    let local = Term::local(true);
    let body = body(local);
    let total = sum(body, local, Term::int(0), count, SPLIT_LIMIT);
    if body.range().low >= 0.0 && total.range().low < 0.0 {
        total.with_lemma(count.at_least(0).implies(total.at_least(0)))
    } else {
        total
    }
}

/// Needs `0 <= low <= high`.
fn sum(body: Term, local: Term, low: Term, high: Term, splits: u32) -> Term {
    if !body.mentions(local) {
        return body.times_count(high - low);
    }
    if let Some(count) = few(low, high) {
        return (0..count).fold(Term::int(0), |total, step| {
            total + (low + step).below(high).ite(body.replace(local, low + step), Term::int(0))
        });
    }
    if let Some((test, point)) = find_split(body, local, &mut FxHashSet::default()).filter(|_| splits > 0) {
        let [yes, no] = [true, false].map(|value| body.replace(test, Term::bool(value)));
        let part = |body, low, high| sum(body, local, low, high, splits - 1);
        return match point {
            Split::Always => test.ite(part(yes, low, high), part(no, low, high)),
            Split::At(at) => {
                part(no, low, high) + at.between(low, high).ite((yes - no).replace(local, at), Term::int(0))
            }
            Split::Below(cut) | Split::From(cut) => {
                let middle = cut.smaller(high).larger(low);
                let (first, second) = if let Split::Below(_) = point { (yes, no) } else { (no, yes) };
                part(first, low, middle) + part(second, middle, high)
            }
        };
    }
    let poly = Poly::of(body);
    let constant = Term::int(poly.constant.floor()) * (high - low);
    poly.terms.iter().fold(constant, |total, (monomial, factor)| {
        total + plain(*monomial, local, low, high) * Term::int(factor.floor())
    })
}

fn plain(body: Term, local: Term, low: Term, high: Term) -> Term {
    if !body.mentions(local) {
        return body.times_count(high - low);
    }
    if body == local {
        return (high * (high - 1) - low * (low - 1)).quotient(&2.into());
    }
    let between = |body: Term, low: Term, high: Term| {
        prefix(&Lambda::of(local, body), high) - prefix(&Lambda::of(local, body), low)
    };
    let (moved, from, to) = match patterns(body, local).first() {
        Some(first) if first.scale == 1.into() => (local - first.offset, low + first.offset, high + first.offset),
        Some(first) if first.scale == (-1).into() => {
            (first.offset - local, first.offset - high + 1, first.offset - low + 1)
        }
        _ => (local, low, high),
    };
    if moved == local {
        between(body, low, high)
    } else {
        from.at_least(0).ite(between(body.replace(local, moved), from, to), between(body, low, high))
    }
}

/// The sum of the first `count` elements.
fn prefix(elements: &Lambda, count: Term) -> Term {
    if count.at_most(0).is_true() {
        return Term::int(0);
    }
    let is_natural = elements.range().low >= 0.0;
    let total = elements.fold(
        "sum",
        Sort::Int,
        if is_natural { Range::NATURAL } else { Range::ANY },
        count,
        |own, elements, count| {
            let step = own(count).equals(count.above(0).ite(own(count - 1) + elements.at(count - 1), Term::int(0)));
            if elements.range().is_within(0.0, 1.0) { step & own(count).at_most(count.larger(0)) } else { step }
        },
    );
    // Under a quantifier these would be told once for each instance, and of a function of the elements they rarely help.
    if count.node().has_placeholder
        || elements
            .at(count)
            .arguments()
            .is_some_and(|args| args.iter().any(|arg| arg.arguments().is_some()) && args.len() == 1)
    {
        return total;
    }
    let (zero, some) = (Term::int(0), |test: fn(Term) -> Term| exists(Term::int(0), count, |k| test(elements.at(k))));
    total.with_lemma(match is_natural {
        true => {
            forall(zero, count, |k| elements.at(k).at_most(total))
                & (total.equals(0) | some(|element| element.above(0)))
        }
        false => total.at_least(0) | some(|element| element.below(0)),
    })
}

#[derive(Clone, Copy)]
enum Split {
    /// The test does not depend on the index.
    Always,
    At(Term),
    Below(Term),
    From(Term),
}

/// The values of `local` at which `term` changes its form, as it does at an item that was set or added.
pub(crate) fn seams(mut term: Term, local: Term) -> Vec<Term> {
    let mut seams = Vec::new();
    for _ in 0..4 {
        let Some((test, split)) = find_split(term, local, &mut FxHashSet::default()) else { break };
        match split {
            Split::At(at) | Split::Below(at) | Split::From(at) => seams.push(at),
            Split::Always => {}
        }
        term = term.replace(test, Term::bool(matches!(split, Split::Always | Split::Below(_))));
    }
    seams
}

/// A test inside `term` that the index alone decides.
fn find_split(term: Term, local: Term, seen: &mut FxHashSet<Term>) -> Option<(Term, Split)> {
    let node = term.node();
    if !seen.insert(term) || !term.mentions(local) || matches!(node.op, Op::Forall(_)) {
        return None;
    }
    if node.op == Op::Ite && !node.args[0].mentions(local) {
        return Some((node.args[0], Split::Always));
    }
    if matches!(node.op, Op::Le | Op::Eq) && node.args[0].sort() == Sort::Int {
        let (rising, falling) = (node.args[1] - node.args[0] + local, node.args[0] - node.args[1] + local);
        match (rising.mentions(local), falling.mentions(local), &node.op) {
            (false, _, Op::Eq) => return Some((term, Split::At(rising))),
            (_, false, Op::Eq) => return Some((term, Split::At(falling))),
            (false, ..) => return Some((term, Split::Below(rising + 1))),
            (_, false, _) => return Some((term, Split::From(falling))),
            _ => {}
        }
    }
    node.args[..if node.op == Op::Lemma { 1 } else { node.args.len() }]
        .iter()
        .find_map(|arg| find_split(*arg, local, seen))
}

impl Term {
    /// A product that stays linear when `self` chooses between constants.
    fn times_count(self, count: Term) -> Term {
        match self.as_ite() {
            Some((test, yes, no)) if yes.is_constant() && no.is_constant() => test.ite(yes * count, no * count),
            _ => self * count,
        }
    }
}
