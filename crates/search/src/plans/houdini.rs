//! Thins guesses down to a set that is inductive: assume them all, drop those that are not kept, and repeat.

use super::Guess;
use ir::{Clause, Span};
use prover::{Budget, Encoding, Goal, Plan, Prover, encode};
use smt::{SolverError, Term, any};
use std::collections::BTreeMap;

/// How many plain guesses that fail alone get a second chance beside the quantified ones.
const SECOND_CHANCES: usize = 8;

const QUICK: &[usize] = &[0];
const THOROUGH: &[usize] = &[0, 1, 2];

struct Candidate {
    site: Span,
    index: usize,
    switch: Option<Term>,
    /// At the loop's start, and after its body.
    fails: [Term; 2],
    is_heavy: bool,
    is_alive: bool,
}

struct Houdini<'a> {
    candidates: Vec<Candidate>,
    prover: Prover<'a>,
}

impl Houdini<'_> {
    fn assuming(&self, term: Term, is_on: impl Fn(&Candidate) -> bool) -> Term {
        term.replace_all(
            &self
                .candidates
                .iter()
                .filter_map(|candidate| Some((candidate.switch?, Term::bool(candidate.is_alive && is_on(candidate)))))
                .collect::<Vec<_>>(),
        )
    }

    /// Tries the efforts at these positions of the budget.
 fn refutes(&self, formula: Term, efforts: &[usize]) -> Result<bool, SolverError> {
   let efforts: Vec<smt::Effort> = efforts.iter().map(|index| self.prover.budget.efforts[*index]).collect();
   Prover { budget: Budget { efforts: &efforts, ..self.prover.budget }, ..self.prover }.refutes(formula, &mut |_| false)
 }

 /// The plain guesses, all in one query: each model drops every guess that fails in it.
    fn thin_plain(&mut self) -> Result<(), SolverError> {
        loop {
            let alive: Vec<usize> = (0..self.candidates.len())
                .filter(|index| self.candidates[*index].is_alive && !self.candidates[*index].is_heavy)
                .collect();
            let fails = self.assuming_each(&alive);
            let mut failed = None;
            let quick = Prover {
                budget: Budget { efforts: &self.prover.budget.efforts[..1], ..self.prover.budget },
                ..self.prover
            };
            if quick.refutes(any(fails.iter().copied()), &mut |model| failed.replace(model.values(&fails)).is_none())? {
                return Ok(());
            }
            let mut dropped: Vec<usize> = alive
                .iter()
                .zip(failed.unwrap_or_default())
                .filter(|(_, fails)| fails.is_true())
                .map(|(index, _)| *index)
                .collect();
            if dropped.is_empty() {
                for (index, fails) in alive.iter().zip(fails) {
                    dropped.extend((!self.refutes(fails, QUICK)?).then_some(*index));
                }
            }
            if dropped.is_empty() {
                return Ok(());
            }
            dropped.into_iter().for_each(|index| self.candidates[index].is_alive = false);
        }
    }

    fn assuming_each(&self, indexes: &[usize]) -> Vec<Term> {
        let pairs: Vec<(Term, Term)> = self
            .candidates
            .iter()
            .filter_map(|candidate| Some((candidate.switch?, Term::bool(candidate.is_alive && !candidate.is_heavy))))
            .collect();
        Term::replace_in_each(
            &indexes.iter().map(|index| any(self.candidates[*index].fails)).collect::<Vec<_>>(),
            &pairs,
        )
    }

    /// The quantified ones, a query each. One that is kept with no other's help never needs another look.
    fn thin_heavy(&mut self) -> Result<(), SolverError> {
        let mut open: Vec<(usize, Term)> = Vec::new();
        for index in (0..self.candidates.len())
            .filter(|index| self.candidates[*index].is_alive && self.candidates[*index].is_heavy)
        {
            let own = &self.candidates[index];
            for fails in own.fails { 
                if !self.refutes(self.assuming(fails, |other| !other.is_heavy || other.switch == own.switch), QUICK)? {
                    open.push((index, fails));
                }
            }
        }
        // What fails at the start cannot be saved by the others, and is in their way.
 open.sort_by_key(|(index, fails)| self.candidates[*index].fails[0] != *fails);
 let mut settled = 0;
        for turn in 0.. {
            if settled >= open.len() {
                break;
            }
            let (index, fails) = open[turn % open.len()];
            settled += 1;
            if self.candidates[index].is_alive && !self.refutes(self.assuming(fails, |_| true), THOROUGH)? {
                (self.candidates[index].is_alive, settled) = (false, 0);
            }
        }
        Ok(())
    }
}

fn failure(encoding: &Encoding, site: Span, goal: Goal) -> Term {
    any(encoding
        .obligations
        .iter()
        .filter(|obligation| obligation.span == site && obligation.goal == goal)
        .map(|obligation| obligation.fails))
}

/// `base`, which stays whole, with the guesses that are inductive and a measure that works for each loop.
pub(super) fn thin(
    base: &Plan,
    guesses: BTreeMap<Span, Vec<(Guess, Clause)>>,
    mut measures: BTreeMap<Span, Vec<Clause>>,
    prover: Prover,
) -> Result<Plan, SolverError> {
    let mut tentative = Plan { is_tentative: true, ..base.clone() };
    for (span, own) in &guesses {
        let site = tentative.sites.entry(*span).or_default();
        site.invariants.extend(own.iter().map(|(_, clause)| clause.clone()));
        if site.measures.is_empty() {
            site.measures = measures.remove(span).unwrap_or_default();
        }
    }
    let encoding = encode(prover.task, &tentative);
    let mut houdini = Houdini { candidates: Vec::new(), prover };
    for (site, own) in &tentative.sites {
        for (index, clause) in own.invariants.iter().enumerate() {
            let fails =
                [true, false].map(|is_initial| failure(&encoding, *site, Goal::Invariant { index, is_initial }));
            let switch = encoding.switches.get(&(*site, index)).copied();
            houdini.candidates.push(Candidate {
                site: *site,
                index,
                switch,
                fails,
                is_heavy: super::scope::is_heavy(clause),
                is_alive: switch.is_some(),
            });
        }
    }
    houdini.thin_plain()?;
    if houdini.candidates.iter().any(|candidate| candidate.is_heavy || candidate.fails[1].is_nonlinear()) {
        for candidate in houdini
            .candidates
            .iter_mut()
            .filter(|candidate| !candidate.is_alive && candidate.switch.is_some())
            .take(SECOND_CHANCES)
        {
            (candidate.is_alive, candidate.is_heavy) = (true, true);
        }
        houdini.thin_heavy()?;
    }

    let mut plan = base.clone();
    for (span, own) in guesses {
        let site = plan.sites.entry(span).or_default();
        let (given, mut families) = (site.invariants.len(), Vec::new());
        for candidate in houdini
            .candidates
            .iter()
            .filter(|candidate| candidate.site == span && candidate.is_alive && candidate.index >= given)
        {
            let (guess, clause) = &own[candidate.index - given];
            if guess.family.is_none() || !families.contains(&guess.family) {
                families.push(guess.family.clone());
                site.invariants.push(clause.clone());
            }
        }
        for (index, measure) in tentative.sites[&span].measures.iter().enumerate() {
            let fails = failure(&encoding, span, Goal::Ends(Some(index)));
            if site.measures.is_empty()
                && (houdini.refutes(houdini.assuming(fails, |other| !other.is_heavy), QUICK)?
                    || houdini.refutes(houdini.assuming(fails, |_| true), THOROUGH)?)
            {
                site.measures.push(measure.clone());
            }
        }
    }
    Ok(plan)
}
