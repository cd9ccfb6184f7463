//! Finds a plan that may prove a task with loops, recursion or a class.
//!
//! Guesses are written as Python, kept if they hold on recorded runs, and then thinned to an inductive set.

mod body;
mod contract;
mod fit;
mod houdini;
mod induction;
mod lists;
mod measures;
mod scalars;
mod scope;
mod strays;
mod text;
mod trace;

use ir::{Call, Span};
use prover::{Encoding, Plan, Prover};
use python::Lowered;
use scope::Scope;
use smt::SolverError;
use std::collections::BTreeMap;

/// A guessed invariant.
#[derive(Clone)]
struct Guess {
    text: String,
    /// Among the guesses of one family, each implies the later ones.
    family: Option<String>,
    /// A fitted equation is told from the others by more than the states that break it.
    is_fitted: bool,
}

impl From<String> for Guess {
    fn from(text: String) -> Guess {
        Guess { text, family: None, is_fitted: false }
    }
}

/// How far afield to guess. Each wider round costs more, so it waits until the narrower one has failed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Round {
    Plain,
    Wide,
    Widest,
}

/// Tries a plan, as hard as it can if it is the last. True ends the search.
pub type Attempt<'a> = &'a mut dyn FnMut(Plan, bool) -> Result<bool, SolverError>;

/// The plan that the source's own comments give.
pub fn annotated(lowered: &Lowered) -> Plan {
    let mut plan = Plan::default();
    for annotation in &lowered.task.annotations {
        let site = plan.sites.entry(annotation.site).or_default();
        if annotation.is_measure { &mut site.measures } else { &mut site.invariants }.push(annotation.clause.clone());
    }
    plan
}

fn guesses(scope: &Scope, round: Round) -> Vec<Guess> {
    let from_contract = contract::guesses(scope, round);
    let mut guesses = scalars::guesses(scope, &from_contract.terms, round);
    let mut texts = from_contract.clauses;
    texts.extend(body::guesses(scope));
    texts.extend(lists::guesses(scope, round));
    guesses.extend(texts.into_iter().map(|text| scope.guarded(text).into()));
    guesses
}

/// Offers plans to `attempt`, the likeliest first. `inputs` meet the precondition; `hints` are others' guesses.
pub fn propose(
    lowered: &Lowered,
    plain: &Encoding,
    inputs: &[Vec<Call>],
    hints: &[String],
    prover: Prover,
    attempt: Attempt,
) -> Result<(), SolverError> {
    let mut base = annotated(lowered);
    induction::choose(lowered, &plain.recursive, inputs, prover, &mut base)?;
    let task = &lowered.task;
    let mut sites = plain.loops.clone();
    sites.extend(task.class.map(|_| (task.program.functions[task.entries[0].function].span, task.entries[0].function)));
    if plain.loops.is_empty() && (attempt(base.clone(), sites.is_empty())? || sites.is_empty()) {
        return Ok(());
    }
    let mut traces = trace::record(task, inputs);
    let scopes: Vec<Scope> = sites
        .iter()
        .map(|(site, function)| Scope::new(lowered, *function, *site, traces.remove(site).unwrap_or_default()))
        .collect();
    let mut last: Option<(Vec<Vec<String>>, Plan)> = None;
    let mut failed: Vec<String> = Vec::new();
    for round in [Round::Plain, Round::Wide, Round::Wide, Round::Widest] {
        // A loop has to carry along what the loops before and around it keep.
        let mut carried: Vec<Guess> = hints.iter().cloned().map(Guess::from).collect();
        let mut kept: BTreeMap<Span, Vec<(Guess, ir::Clause)>> = BTreeMap::new();
        for scope in &scopes {
            let own = scope.filter(guesses(scope, round).into_iter().chain(carried.iter().cloned()), round, &failed);
            carried.extend(
                own.iter()
                    .filter(|(guess, _)| guess.family.is_none() && !guess.text.contains("entry("))
                    .map(|(guess, _)| guess.clone()),
            );
            kept.insert(scope.site, own);
        }
        let texts: Vec<Vec<String>> =
            kept.values().map(|own| own.iter().map(|(guess, _)| guess.text.clone()).collect()).collect();
        if last.as_ref().is_some_and(|(earlier, _)| *earlier == texts) || !(prover.budget.has_time)() {
            continue;
        }
        let measures = scopes.iter().map(|scope| (scope.site, measures::guesses(scope))).collect();
        // What an earlier round proved stays.
        let mut plan = last.map_or_else(|| base.clone(), |(_, plan)| plan);
        for (site, own) in &mut kept {
            let mut covered = Vec::new();
            own.retain(|(guess, _)| {
                let is_known = plan
                    .sites
                    .get(site)
                    .is_some_and(|site| site.invariants.iter().any(|known| known.text == guess.text));
                covered.extend(guess.family.clone().filter(|_| is_known));
                !is_known && !guess.family.as_ref().is_some_and(|family| covered.contains(family))
            });
        }
        let heavy = houdini::thin_plain(&mut plan, kept, &measures, prover)?;
        houdini::thin_heavy(&mut plan, heavy, &measures, prover)?;
        if attempt(houdini::prune(&plan, &base, prover)?, false)? {
            return Ok(());
        }
        for (site, texts) in sites.keys().zip(&texts) {
            failed.extend(
                texts
                    .iter()
                    .filter(|text| {
                        !plan
                            .sites
                            .get(site)
                            .is_some_and(|site| site.invariants.iter().any(|known| known.text == **text))
                    })
                    .cloned(),
            );
        }
        last = Some((texts, plan));
    }
    last.map_or(Ok(()), |(_, plan)| attempt(plan, true).map(drop))
}
