//! A recursive function as a solver function, defined by its own body wherever it returns.
//!
//! `returns` is true just where the body returns given that its inner calls do. The least such predicate always
//! exists, so the definition is consistent even for a function that never ends.

use super::clause::falls;
use super::{Executor, Jump};
use crate::encode::{Goal, Obligation};
use crate::heap::shared;
use crate::plan::Induction;
use crate::sym::{Seq, Sym};
use dashu_int::IBig;
use ir::{ExprKind, FunctionId, Input, Node};
use smt::{Func, Range, Sort, Term, all, any};

/// A falling measure may start this high, which leaves room under CPython's limit for the callers.
const LINEAR_DEPTH: usize = 900;
/// And one that loses a quarter at each call may have this many bits: (4/3)^845 > 2^350.
const SHRINKING_BITS: usize = 350;

#[derive(Clone)]
pub(crate) struct Summary {
    /// The parameters, over the formals of `returns`.
    params: Vec<Sym>,
    returns: Func,
    result: Sym,
    /// Where it may be called from outside itself.
    allowed: Option<Term>,
    /// While its body runs: when each inner call is made, and with what.
    calls: Option<Vec<(Term, Vec<Term>)>>,
    depth: usize,
}

/// An argument as one term.
fn flatten(value: &Sym) -> Option<Term> {
    match value {
        Sym::Bool(term) | Sym::Int(term) | Sym::Float(term) => Some(*term),
        Sym::List(items) if matches!(*items.item, Sym::Int(_) | Sym::Never) => Some(items.identity(false)),
        _ => value.key_code(),
    }
}

fn inflate(shape: &Sym, term: Term) -> Sym {
    match shape {
        Sym::List(_) => shared(&Sym::List(Seq::with_identity(term, false))),
        Sym::Str(..) | Sym::Enum(..) => shape.with_code(term),
        _ => shape.map(&|_| term),
    }
}

impl Executor<'_> {
    pub(super) fn is_recursive_helper(&self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        let calls_itself = |node| {
            matches!(node, Node::Expr(expr) if matches!(*expr.kind, ExprKind::Call(callee, _) if callee == id))
                .then_some(())
        };
        function.is_helper
            && !Node::Block(function.body.as_deref().unwrap_or_default()).collect(calls_itself).is_empty()
    }

    pub(super) fn call_summary(&mut self, id: FunctionId, args: &[Sym]) -> Sym {
        let given = args;
        self.each_read(args, &mut |this, args| {
            let Some(terms) = args.iter().map(flatten).collect::<Option<Vec<Term>>>() else {
                return this.stuck("recursion over values other than numbers, strings and lists of integers");
            };
            if !this.summaries.contains_key(&id) {
                if this.summaries.values().any(|summary| summary.calls.is_some())
                    && !this.program.functions[id].is_helper
                {
                    return this.stuck("one recursive function inside another");
                }
                this.summarise(id, args, &terms);
            }
            let nesting = if this.program.functions[id].is_helper { 0 } else { this.comprehensions };
            let (path, open, frames) = (this.state.path, this.open.len(), this.frames.len() + nesting);
            let Some(summary) = this.summaries.get_mut(&id) else { return Sym::Never };
            // Its measure is checked only at calls that its own body makes outside any quantifier.
            let is_direct = summary.calls.is_none() || frames == 1 && open == summary.depth;
            if !is_direct || !summary.params.iter().zip(args).all(|(param, arg)| param.is_like(&shared(arg))) {
                return this.stuck("this recursive call");
            }
            summary.calls.iter_mut().for_each(|calls| calls.push((path, terms.clone())));
            let Summary { returns, result, allowed, .. } = summary.clone();
            let pairs: Vec<(Term, Term)> = returns.formals().into_iter().zip(terms.iter().copied()).collect();
            let allowed = allowed.map_or(Term::bool(true), |allowed| allowed.replace_all(&pairs));
            this.jump_if(
                !(allowed & returns.apply(&terms)) | Term::bool(result == Sym::Never),
                Jump::Fail(Goal::Returns(id)),
            );
            let result = result.map(&|term| term.replace_all(&pairs));
            // The result may be one of the arguments.
            if result.contains(&|part| matches!(part, Sym::Frozen(_))) {
                given.iter().for_each(|arg| drop(this.state.freeze(arg)));
                this.inner_sharing = true;
            }
            result
        })
    }

    fn summarise(&mut self, id: FunctionId, args: &[Sym], terms: &[Term]) {
        let (frames, open) = (std::mem::take(&mut self.frames), std::mem::take(&mut self.open));
        let comprehensions = std::mem::take(&mut self.comprehensions);
        let returns = Func::new(terms.iter().map(|term| term.sort()).collect(), Sort::Bool, Range::ANY);
        let formals = returns.formals();
        let params: Vec<Sym> = args.iter().zip(&formals).map(|(arg, formal)| inflate(arg, *formal)).collect();
        let scope = [&formals[..], &[Term::int(0)]].concat();
        let mut summary = Summary {
            params: params.clone(),
            returns,
            result: Sym::Never,
            allowed: None,
            calls: None,
            depth: scope.len(),
        };
        let mut calls = Vec::new();
        // The shape of the result grows from that of the base cases until it holds.
        for pass in 0.. {
            self.summaries.insert(id, Summary { calls: Some(Vec::new()), ..summary.clone() });
            let body = self.opened(&scope, |this| {
                // The definition is for every call, not only this one.
                this.state.known = Term::bool(true);
                let value = this.inline(id, &params);
                let is_new = !value.contains(&|part| matches!(part, Sym::Frozen(_)))
                    && !this.state.copy(&value).contains(&|part| matches!(part, Sym::Tuple(_) | Sym::Object(..)));
                if is_new { this.state.copy(&value) } else { this.snapshot(&value) }
            });
            if summary.result.covers(&body.value) {
                calls = self.summaries.remove(&id).and_then(|summary| summary.calls).unwrap_or_default();
                let same = self.opened(&scope, |this| Sym::Bool(this.same(&summary.result, &body.value)));
                let same =
                    if let Sym::Bool(equal) = same.value { same.completes.implies(equal) } else { Term::bool(true) };
                returns.assume(returns.apply(&formals).equals(body.completes) & body.completes.implies(same));
                break;
            } else if pass == 4 {
                summary.result = Sym::Never;
                break;
            }
            summary.result = self.fresh().like(&summary.result.widened(&body.value), &formals);
        }
        self.summaries.insert(id, summary.clone());
        self.open = scope;
        let state = self.state.clone();
        (self.state.path, self.state.known) = (Term::bool(true), Term::bool(true));
        let allowed = self.plan.inductions.get(&id).map(|induction| self.induct(id, &summary, induction, &calls));
        summary.allowed = (!self.program.functions[id].is_helper).then(|| allowed.unwrap_or(Term::bool(false)));
        self.summaries.insert(id, summary);
        self.state = state;
        (self.frames, self.open, self.comprehensions) = (frames, open, comprehensions);
    }

    /// Proves the plan's claim by induction on its measure, and says where the depth stays within CPython's limit.
    fn induct(
        &mut self,
        id: FunctionId,
        summary: &Summary,
        induction: &Induction,
        calls: &[(Term, Vec<Term>)],
    ) -> Term {
        let input = |input: Input| match input {
            Input::Result => shared(&summary.result),
            Input::Now(slot) | Input::Old(slot) | Input::Entry(slot) => summary.params[slot].clone(),
        };
        let (measure, is_defined) = self.measure(&induction.measure, &input);
        let domain = all(induction.domain.iter().map(|clause| self.claim(clause, &input).holds()).collect::<Vec<_>>())
            & is_defined;
        let facts: Vec<Term> = induction.facts.iter().map(|clause| self.claim(clause, &input).holds()).collect();
        let (formals, returns) = (summary.returns.formals(), summary.returns);
        let at = |term: Term, args: &[Term]| {
            term.replace_all(&formals.iter().copied().zip(args.iter().copied()).collect::<Vec<_>>())
        };
        let start: Vec<Term> = formals.iter().map(|formal| Term::var(formal.sort())).collect();
        let before: Vec<Term> = measure.iter().map(|part| at(*part, &start)).collect();
        let smaller = match measure[..] {
            [after] if induction.shrinks => domain & before[0].at_least(1) & (after * 4).at_most(before[0] * 3),
            _ => domain & falls(&before, &measure),
        };
        // Each switch is on only in the obligations that may lean on what it guards.
        let (in_step, is_proved) = (Term::var(Sort::Bool), Term::var(Sort::Bool));
        let claim = returns.apply(&formals) & all(facts.iter().copied());
        returns.assume(((in_step & smaller) | (is_proved & domain)).implies(claim));
        let premise = self.proved & in_step & at(domain, &start);
        let grows = any(calls.iter().map(|(path, args)| at(*path & !at(smaller, args), &start)));
        let span = self.program.functions[id].span;
        let step = |goal, fails| Obligation { goal, span, fails: premise & fails };
        self.inductions.push(step(Goal::Induction(id, None), grows | !returns.apply(&start)));
        self.inductions.extend(
            facts.iter().enumerate().map(|(index, fact)| {
                step(Goal::Induction(id, Some(index)), returns.apply(&start) & !at(*fact, &start))
            }),
        );
        self.proved = self.proved & is_proved;
        let frames = 1 + self.program.functions[id].extra_frames;
        match measure[..] {
            [only] => {
                domain
                    & only.at_most(if induction.shrinks {
                        Term::int(IBig::ONE << (SHRINKING_BITS / frames))
                    } else {
                        Term::int(IBig::from(LINEAR_DEPTH / frames))
                    })
            }
            _ => Term::bool(false),
        }
    }
}
