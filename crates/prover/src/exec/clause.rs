//! Clauses of contracts and of plans.

use super::{Executor, Exit, Jump};
use crate::sym::Sym;
use ir::{Clause, Input};
use smt::Term;
use std::rc::Rc;

pub(crate) struct Meaning {
    pub value: Sym,
    /// When it gives a value.
    pub completes: Term,
    /// The ways in which it is not modelled, on paths that start at the clause.
    pub gaps: Vec<Exit>,
}

impl Meaning {
    /// What may be assumed of a clause that is known to be true. One that was modelled where it was checked, say on an
    /// empty list, may not be here.
    pub fn may_hold(&self) -> Term {
        self.holds() | smt::any(self.gaps.iter().map(|gap| gap.state.path))
    }

    /// True when the clause gives a true value; false when it gives another, raises or is not modelled.
    pub fn holds(&self) -> Term {
        if let Sym::Bool(truth) = self.value { self.completes & truth } else { Term::bool(false) }
    }
}

impl Executor<'_> {
    fn evaluate(
        &mut self,
        clause: &Clause,
        input: &dyn Fn(Input) -> Sym,
        placeholders: &[Term],
        body: fn(&mut Self, &ir::Expr) -> Sym,
    ) -> Meaning {
        let (state, context, sharing, frames) =
            (self.state.clone(), self.context, self.inner_sharing, std::mem::take(&mut self.frames));
        self.context = context & state.path;
        self.state.locals = Rc::new(clause.inputs.iter().map(|source| source.map_or(Sym::Unbound, input)).collect());
        let changed = self.inner_change.take();
        let opened = self.opened(placeholders, |this| {
            let value = body(this, &clause.expr);
            this.state.copy(&value)
        });
        // A clause changes nothing, so what it shares does no harm, unless a helper changes objects of its own.
        self.inner_sharing = sharing || self.inner_sharing && self.inner_change.is_some();
        self.inner_change = self.inner_change.or(changed);
        (self.state, self.context, self.frames) = (state, context, frames);
        Meaning {
            value: opened.value,
            completes: opened.completes,
            gaps: opened.exits.into_iter().filter(|exit| matches!(exit.jump, Jump::Fail(_))).collect(),
        }
    }

    /// A clause of the contract, whose helpers may have loops of their own.
    pub fn judge(&mut self, clause: &Clause, input: &dyn Fn(Input) -> Sym) -> Meaning {
        self.evaluate(clause, input, &[], |this, expr| Sym::Bool(this.test(expr)))
    }

    /// A clause of the plan. No loop is cut in it, since a placeholder is in scope.
    pub(super) fn claim(&mut self, clause: &Clause, input: &dyn Fn(Input) -> Sym) -> Meaning {
        self.evaluate(clause, input, &[Term::int(0)], |this, expr| Sym::Bool(this.test(expr)))
    }

    /// A measure's parts, and when it has them.
    pub(super) fn measure(&mut self, clause: &Clause, input: &dyn Fn(Input) -> Sym) -> (Vec<Term>, Term) {
        let Meaning { value, completes, .. } =
            self.evaluate(clause, input, &[Term::int(0)], |this, expr| this.eval(expr));
        let parts = if let Sym::Tuple(parts) = value { parts } else { vec![value] };
        parts
            .iter()
            .map(Sym::as_int)
            .collect::<Option<_>>()
            .map_or((Vec::new(), Term::bool(false)), |parts| (parts, completes))
    }
}

/// Whether `after` is below `before` in dictionary order, at a part that is not negative.
pub(super) fn falls(before: &[Term], after: &[Term]) -> Term {
    before.iter().zip(after).rev().fold(Term::bool(false), |later, (before, after)| {
        (before.at_least(0) & after.below(*before)) | (after.at_most(*before) & later)
    })
}
