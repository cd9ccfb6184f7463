//! Substitution. Terms are rebuilt by the builders, so they fold again.

use crate::arith::sum;
use crate::logic::all;
use crate::term::{Op, Sort, Term};
use rustc_hash::{FxHashMap, FxHashSet};

impl Term {
    /// The same operation on other arguments.
    pub(crate) fn rebuild(self, args: &[Term]) -> Term {
        let node = self.node();
        if *node.args == *args {
            return self;
        }
        let divisor = || args[1].as_int().expect("divisors are constants");
        match node.op {
            Op::App(func) => func.apply(args),
            Op::Forall(_) => unreachable!("a binder is opened, never rebuilt"),
            Op::Lemma => args[0].with_lemma(args[1]),
            Op::Not => !args[0],
            Op::And => all(args.iter().copied()),
            Op::Ite => args[0].ite(args[1], args[2]),
            Op::Eq => args[0].equals(args[1]),
            Op::Le => args[0].at_most(args[1]),
            Op::Add => sum(args),
            Op::Mul => args[1..].iter().fold(args[0], |product, factor| product * *factor),
            Op::Quotient => args[0].quotient(&divisor()),
            Op::Remainder => args[0].remainder(&divisor()),
            Op::Divide => args[0].divide(args[1]),
            Op::ToReal => args[0].to_real(),
            Op::Floor => args[0].floor(),
            Op::FAdd => args[0].float_add(args[1]),
            Op::FMul => args[0].float_mul(args[1]),
            Op::FDiv => args[0].float_div(args[1]),
            Op::FNeg => args[0].float_neg(),
            Op::FAbs => args[0].float_abs(),
            Op::FSqrt => args[0].float_sqrt(),
            Op::FLe => args[0].float_le(args[1]),
            Op::FIsNan => args[0].is_nan(),
            Op::FRound => args[0].round_to_float(),
            Op::FValue => args[0].float_value(),
            Op::Bool(_) | Op::Number(_) | Op::Float(_) | Op::Var(_) | Op::Local(_) | Op::Formal(_) | Op::Bound(_) => {
                self
            }
        }
    }

    pub fn replace(self, old: Term, new: Term) -> Term {
        self.replace_all(&[(old, new)])
    }

    /// Replaces variables or placeholders, all at once.
    pub fn replace_all(self, pairs: &[(Term, Term)]) -> Term {
        Term::replace_in_each(&[self], pairs)[0]
    }

    /// Does the work for their common parts once.
    pub fn replace_in_each(terms: &[Term], pairs: &[(Term, Term)]) -> Vec<Term> {
        // A lemma about a natural placeholder was simplified on that assumption.
        let naturals = pairs.iter().filter(|(old, _)| matches!(old.node().op, Op::Local(_)) && old.range().low >= 0.0);
        let mut substitution = Substitution {
            in_range: all(naturals.map(|(_, new)| new.at_least(0))),
            placeholders_only: pairs.iter().all(|(old, _)| old.node().has_placeholder),
            oldest: pairs.iter().map(|(old, _)| *old).min().unwrap_or(Term(u32::MAX)),
            are_variables: pairs.iter().all(|(old, _)| old.node().args.is_empty()),
            done: pairs.iter().copied().collect(),
        };
        terms.iter().map(|term| substitution.visit(*term)).collect()
    }

    /// Whether the placeholder `local` occurs in `self`.
    pub fn mentions(self, local: Term) -> bool {
        fn search(term: Term, local: Term, seen: &mut FxHashSet<Term>) -> bool {
            let node = term.node();
            term == local
                || term > local
                    && node.has_placeholder
                    && seen.insert(term)
                    && node.args.iter().any(|arg| search(*arg, local, seen))
        }
        search(self, local, &mut FxHashSet::default())
    }

    /// The body of a `Forall` at one value.
    pub(crate) fn instance(self, value: Term) -> Term {
        let node = self.node();
        node.args[2].replace(Term::make(Op::Bound(node.height), &[], Sort::Int), value)
    }

    /// The range, body and a fresh placeholder for the variable of a `Forall`.
    pub(crate) fn open(self) -> (Term, Term, Term, Term) {
        let (node, local) = (self.node(), Term::local(false));
        (node.args[0], node.args[1], self.instance(local), local)
    }
}

struct Substitution {
    done: FxHashMap<Term, Term>,
    in_range: Term,
    placeholders_only: bool,
    are_variables: bool,
    /// Terms are newer than their parts, so older ones hold nothing to replace.
    oldest: Term,
}

impl Substitution {
    fn visit(&mut self, term: Term) -> Term {
        let node = term.node();
        if term < self.oldest || self.placeholders_only && !node.has_placeholder {
            return term;
        }
        if let Some(done) = self.done.get(&term) {
            return *done;
        }
        let result = if let Op::Forall(_) = node.op {
            // What comes in may hold binders of its own, so the variable is named anew.
            let (low, high, body, local) = term.open();
            self.visit(body).bind(local, self.visit(low), self.visit(high))
        } else {
            let mut args: Vec<Term> = node.args.iter().map(|arg| self.visit(*arg)).collect();
            if node.op == Op::Lemma {
                // A lemma holds for every value of a variable, but not with a part of it assumed true or false.
                args[1] = if args[1] == node.args[1] || !self.are_variables {
                    node.args[1]
                } else {
                    self.in_range.implies(args[1])
                };
            }
            term.rebuild(&args)
        };
        self.done.insert(term, result);
        result
    }
}
