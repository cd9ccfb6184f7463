//! Products and quotients of unknowns as plain functions, with a few linear facts about each.
//! Most proofs need no more, and the solver's nonlinear reasoning is slow even when it is beside the point.

use crate::func::Func;
use crate::logic::all;
use crate::range::Range;
use crate::term::{Op, Sort, Term};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Products {
    done: FxHashMap<Term, Term>,
    pub facts: Vec<Term>,
}

/// What links `product` to its factors `a` and `b`: its sign, and its size beside `a`'s.
fn compared(a: Term, b: Term, product: Term) -> Term {
    let (zero, one) = (Term::number(RBig::ZERO, a.sort()), Term::number(RBig::ONE, a.sort()));
    all([
        b.equals(zero).implies(product.equals(zero)),
        b.equals(one).implies(product.equals(a)),
        (b.above(zero) & a.above(zero) | b.below(zero) & a.below(zero)).implies(product.above(zero)),
        (b.above(zero) & a.below(zero)).implies(product.below(zero)),
        (a.at_least(zero) & b.at_least(one)).implies(product.at_least(a)),
        (a.at_least(zero) & b.at_most(one)).implies(product.at_most(a)),
    ])
}

impl Products {
    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
    }

    fn product(&mut self, a: Term, b: Term) -> Term {
        let apply = |a: Term, b| Func::named("times", a.sort(), Range::ANY, &[a, b], |_, _| Term::bool(true));
        let product = apply(a, b);
        self.facts.extend([product.equals(apply(b, a)), compared(a, b, product), compared(b, a, product)]);
        product
    }

    pub fn translate(&mut self, term: Term) -> Term {
        let node = term.node();
        if !node.is_nonlinear || matches!(node.op, Op::Forall(_)) {
            return term;
        }
        if let Some(done) = self.done.get(&term) {
            return *done;
        }
        let args: Vec<Term> = node.args[..if node.op == Op::Lemma { 1 } else { node.args.len() }]
            .iter()
            .map(|arg| self.translate(*arg))
            .collect();
        let result = match node.op {
            Op::Lemma => args[0],
            Op::Mul if !args[0].is_constant() => {
                args[1..].iter().fold(args[0], |product, factor| self.product(product, *factor))
            }
            Op::Divide => {
                let quotient = Func::named("over", Sort::Real, Range::ANY, &args, |_, _| Term::bool(true));
                self.facts.push(
                    args[1].equals(Term::real(0))
                        | compared(quotient, args[1], args[0]) & compared(args[1], quotient, args[0]),
                );
                let (one, is_positive) = (Term::real(1), args[1].above(Term::real(0)));
                self.facts.push(
                    (is_positive & args[0].at_most(args[1])).implies(quotient.at_most(one))
                        & (is_positive & args[0].at_least(args[1])).implies(quotient.at_least(one)),
                );
                quotient
            }
            _ => term.rebuild(&args),
        };
        if matches!(node.op, Op::Mul | Op::Divide) {
            let bound = |bound: f64| RBig::try_from(bound).ok().map(|bound| Term::number(bound, node.sort));
            self.facts.extend(
                bound(term.range().low)
                    .map(|low| result.at_least(low))
                    .into_iter()
                    .chain(bound(term.range().high).map(|high| result.at_most(high))),
            );
        }
        self.done.insert(term, result);
        result
    }
}
