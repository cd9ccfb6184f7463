//! The verdict on a plan.

use crate::encode::{Encoding, Goal, Obligation, encode};
use crate::plan::Plan;
use ir::{Call, Task};
use smt::{Answer, Effort, Floats, Model, Solver, SolverError, Term, any, check};

/// Evidence that a task's claim holds for every input. Nothing outside this crate can make one.
#[derive(Debug)]
pub struct Proof(pub(crate) ());

pub enum Verdict {
    Proved(Proof),
    /// The first obligation that was not discharged.
    Open(Obligation),
}

/// How hard to try on each query.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    /// Tried in order, as long as a deeper one could answer differently.
    pub efforts: &'a [Effort],
    /// Whether there is still time for another query.
    pub has_time: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub task: &'a Task,
    pub solver: &'a dyn Solver,
    pub budget: Budget<'a>,
}

impl<'a> Prover<'a> {
    pub fn with_efforts(self, efforts: &'a [Effort]) -> Prover<'a> {
        Prover { budget: Budget { efforts, ..self.budget }, ..self }
    }

    /// The positions of some of `formulas` that may be true. None, only if none can be.
    pub fn satisfied(&self, formulas: &[Term], effort: Effort) -> Result<Vec<usize>, SolverError> {
        let (efforts, mut values) = ([effort], Vec::new());
        let prover = self.with_efforts(&efforts);
        if prover.refutes(any(formulas.iter().copied()), &mut |model| {
            values = model.values(formulas);
            true
        })? {
            return Ok(Vec::new());
        }
        let mut found: Vec<usize> = (0..values.len()).filter(|index| values[*index].is_true()).collect();
        for (index, formula) in formulas.iter().enumerate().filter(|_| values.iter().all(|value| !value.is_true())) {
            found.extend((formulas.len() == 1 || !prover.refutes(*formula, &mut |_| true)?).then_some(index));
        }
        Ok(found)
    }

    /// Whether `formula` cannot be true. `inspect` sees each model, and says whether it settles the matter.
    pub fn refutes(&self, formula: Term, inspect: &mut dyn FnMut(&mut Model) -> bool) -> Result<bool, SolverError> {
        let mut last: Option<(Effort, [bool; 3])> = None;
        // Once the solver has given up, only a larger allowance is worth a try.
        let mut spent = 0;
        for effort in self.budget.efforts {
            // After a model, more of the same is no use: only what the last query left out can help.
            let could_help = |(last, [is_partial, has_floats, has_products]): (Effort, [bool; 3])| {
                is_partial && effort.depth > last.depth
                    || has_floats && effort.floats != last.floats
                    || has_products && !effort.is_linear
            };
            if formula.is_false()
                || effort.rlimit <= spent
                || last.is_some_and(|last| !could_help(last))
                || effort.floats == Floats::Exact && !formula.has_floats()
            {
                continue;
            }
            if !(self.budget.has_time)() {
                return Ok(false);
            }
            match check(self.solver, formula, *effort)? {
                Answer::Unsat => return Ok(true),
                Answer::Sat(mut model) => {
                    if inspect(&mut model) {
                        return Ok(false);
                    }
                    last = Some((*effort, [model.is_partial(), model.has_floats(), model.has_products()]));
                }
                Answer::Unknown => (last, spent) = (None, effort.rlimit),
            }
        }
        Ok(formula.is_false())
    }

    /// Checks every obligation of `plan` afresh. `is_failure` may end the attempt by confirming a counterexample.
    pub fn prove(&self, plan: &Plan, is_failure: &mut dyn FnMut(&[Call]) -> bool) -> Result<Verdict, SolverError> {
        assert!(
            plan.sites.values().all(|site| site.guesses.is_empty()) && plan.length.is_none() && plan.pinned.is_none(),
            "a plan for search proves nothing"
        );
        let encoding = encode(self.task, plan);
        Ok(self.discharge(&encoding, is_failure)?.map_or(Verdict::Proved(Proof(())), Verdict::Open))
    }

    /// The first obligation that stays open, if any.
    fn discharge(
        &self,
        encoding: &Encoding,
        is_failure: &mut dyn FnMut(&[Call]) -> bool,
    ) -> Result<Option<Obligation>, SolverError> {
        let is_refuted = std::cell::Cell::new(false);
        let mut inspect = |model: &mut Model| {
            is_refuted.set(is_failure(&encoding.witness(model)));
            is_refuted.get()
        };
        // One query for all is fastest, unless quantifiers make their instances multiply.
        let (mut bulk, mut hard) = (encoding.obligations.clone(), Vec::new());
        let fails =
            |obligations: &[Obligation]| obligations.iter().map(|obligation| obligation.fails).collect::<Vec<Term>>();
        if any(fails(&bulk)).has_quantifiers() || !encoding.loops.is_empty() {
            while let open @ [_, ..] =
                &self.satisfied(&fails(&bulk), Effort { depth: 0, ..self.budget.efforts[0] })?[..]
            {
                hard.extend(open.iter().rev().map(|position| bulk.remove(*position)));
            }
            // The contract itself is the likeliest to stay open.
            hard.sort_by_key(|obligation| matches!(obligation.goal, Goal::Invariant { .. }));
        } else if bulk.len() == 1
            || !self.with_efforts(&self.budget.efforts[..1]).refutes(any(fails(&bulk)), &mut inspect)?
        {
            hard = bulk;
        }
        for obligation in &hard {
            if is_refuted.get() || !self.refutes(obligation.fails, &mut inspect)? {
                return Ok(Some(*obligation));
            }
        }
        Ok(None)
    }
}
