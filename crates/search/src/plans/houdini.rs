//! Thins guesses down to a set that is inductive: assume them all, drop those that are not kept, and repeat.

use super::Guess;
use super::scope::is_heavy;
use ir::{Clause, Span};
use prover::{Encoding, Goal, Plan, Prover, encode};
use smt::{Effort, SolverError, Term, all, any};
use std::collections::BTreeMap;

pub(super) type Guesses = BTreeMap<Span, Vec<(Guess, Clause)>>;

struct Candidate {
    site: Span,
    guess: (Guess, Clause),
    switch: Term,
    /// At the loop's start, and after its body.
    fails: [Term; 2],
    is_alive: bool,
    /// Known to be kept by those that are settled, so that it needs no further look.
    is_settled: bool,
}

struct Houdini<'a> {
    encoding: Encoding,
    candidates: Vec<Candidate>,
    prover: Prover<'a>,
}

fn failure(encoding: &Encoding, site: Span, goal: Goal) -> Term {
    any(encoding.obligations.iter().filter(|own| own.span == site && own.goal == goal).map(|own| own.fails))
}

impl<'a> Houdini<'a> {
    fn new(plan: &Plan, guesses: Guesses, prover: Prover<'a>) -> Houdini<'a> {
        let mut tentative = plan.clone();
        for (site, own) in &guesses {
            tentative.sites.entry(*site).or_default().guesses = own.iter().map(|(_, clause)| clause.clone()).collect();
        }
        let (encoding, mut candidates) = (encode(prover.task, &tentative), Vec::new());
        for (site, own) in guesses {
            for (guess, index) in own.into_iter().zip(tentative.sites[&site].invariants.len()..) {
                let Some(switch) = encoding.switches.get(&(site, index)).copied() else { continue };
                let fails =
                    [true, false].map(|is_initial| failure(&encoding, site, Goal::Invariant { index, is_initial }));
                candidates.push(Candidate { site, guess, switch, fails, is_alive: true, is_settled: false });
            }
        }
        Houdini { encoding, candidates, prover }
    }

    fn assuming(&self, terms: &[Term], is_on: impl Fn(&Candidate) -> bool) -> Vec<Term> {
        Term::replace_in_each(
            terms,
            &self.candidates.iter().map(|own| (own.switch, Term::bool(own.is_alive && is_on(own)))).collect::<Vec<_>>(),
        )
    }

    fn refutes(
        &self,
        formula: Term,
        efforts: &[Effort],
        is_on: impl Fn(&Candidate) -> bool,
    ) -> Result<bool, SolverError> {
        self.prover.with_efforts(efforts).refutes(self.assuming(&[formula], is_on)[0], &mut |_| false)
    }

    fn open(&self) -> Vec<usize> {
        (0..self.candidates.len())
            .filter(|index| self.candidates[*index].is_alive && !self.candidates[*index].is_settled)
            .collect()
    }

    /// All in one query: each model drops every guess that fails in it.
    fn thin_together(&mut self, effort: Effort) -> Result<(), SolverError> {
        self.candidates.iter_mut().for_each(|own| own.is_alive = true);
        loop {
            let open = self.open();
            let fails = self
                .assuming(&open.iter().map(|index| any(self.candidates[*index].fails)).collect::<Vec<_>>(), |_| true);
            let dropped = self.prover.satisfied(&fails, effort)?;
            if dropped.is_empty() {
                open.into_iter().for_each(|index| self.candidates[index].is_settled = true);
                return Ok(());
            }
            dropped.into_iter().for_each(|position| self.candidates[open[position]].is_alive = false);
        }
    }

    /// A query each, since quantifiers multiply one another's instances. For the same reason, each is tried alone first.
    fn thin_apart(&mut self, efforts: &[Effort]) -> Result<(), SolverError> {
        let mut open: Vec<(usize, Term)> = Vec::new();
        for (phase, index) in
            [0, 1].into_iter().flat_map(|phase| self.open().into_iter().map(move |index| (phase, index)))
        {
            let own = &self.candidates[index];
            if !self.refutes(own.fails[phase], &efforts[..1], |other| other.switch == own.switch)? {
                open.push((index, own.fails[phase]));
            }
        }
        let (mut passed, mut turns) = (0, open.iter().cycle());
        while let Some((index, fails)) = turns.next().filter(|_| passed < open.len()) {
            passed += 1;
            if self.candidates[*index].is_alive && !self.refutes(*fails, efforts, |_| true)? {
                (self.candidates[*index].is_alive, passed) = (false, 0);
            }
        }
        Ok(())
    }

    /// Adds the survivors to `plan`: of a family, only the strongest.
    fn settle(&self, plan: &mut Plan) {
        let mut families = Vec::new();
        for Candidate { site, guess: (guess, clause), .. } in self.candidates.iter().filter(|own| own.is_alive) {
            if guess.family.is_none() || !families.contains(&(site, &guess.family)) {
                families.push((site, &guess.family));
                plan.sites.entry(*site).or_default().invariants.push(clause.clone());
            }
        }
    }

    /// Gives each loop of `plan` that has no measure the first of its `measures` that works.
    fn choose_measures(&self, measures: &Plan, efforts: &[Effort], plan: &mut Plan) -> Result<(), SolverError> {
        for (span, offered) in &measures.sites {
            let site = plan.sites.entry(*span).or_default();
            for (index, measure) in offered.measures.iter().enumerate() {
                if site.measures.is_empty()
                    && self.refutes(failure(&self.encoding, *span, Goal::Ends(Some(index))), efforts, |_| true)?
                {
                    site.measures.push(measure.clone());
                }
            }
        }
        Ok(())
    }
}

/// `plan`, with `measures` offered to each loop that has none.
fn offering(plan: &Plan, measures: &BTreeMap<Span, Vec<Clause>>) -> Plan {
    let mut offer = plan.clone();
    for (span, measures) in measures {
        let site = offer.sites.entry(*span).or_default();
        if site.measures.is_empty() {
            site.measures.clone_from(measures);
        }
    }
    offer
}

/// Adds to `plan` the plain guesses that are inductive, and the measures that they suffice for.
/// The rest of the guesses are returned.
pub(super) fn thin_plain(
    plan: &mut Plan,
    guesses: Guesses,
    measures: &BTreeMap<Span, Vec<Clause>>,
    prover: Prover,
) -> Result<Guesses, SolverError> {
    let (mut plain, mut heavy) = (Guesses::new(), Guesses::new());
    for (site, own) in guesses {
        let (first, second) = own.into_iter().partition(|(_, clause)| !is_heavy(clause));
        plain.insert(site, first);
        heavy.insert(site, second);
    }
    let (offer, efforts) = (offering(plan, measures), prover.budget.efforts);
    let mut houdini = Houdini::new(&offer, plain, prover);
    let whole = all(houdini.candidates.iter().map(|own| !own.fails[1]));
    let shallow = Effort { depth: 0, ..efforts[0] };
    houdini.thin_together(shallow)?;
    // What fell may only have needed what the first pass kept from the solver.
    if whole.has_quantifiers() || whole.has_floats() {
        houdini.thin_together(efforts[usize::from(whole.has_floats())])?;
    }
    if whole.is_nonlinear() {
        houdini.thin_together(Effort { depth: 0, ..efforts[2] })?;
    }
    houdini.settle(plan);
    houdini.choose_measures(&offer, &[shallow], plan)?;
    // Some are inductive only beside the heavy ones.
    let has_company = heavy.values().any(|own| !own.is_empty());
    for own in houdini
        .candidates
        .into_iter()
        .filter(|own| has_company && !own.is_alive && (own.guess.0.is_fitted || own.guess.0.family.is_some()))
        .take(3)
    {
        heavy.entry(own.site).or_default().push(own.guess);
    }
    Ok(heavy)
}

/// Adds to `plan` the other guesses that are inductive, and the remaining measures.
pub(super) fn thin_heavy(
    plan: &mut Plan,
    guesses: Guesses,
    measures: &BTreeMap<Span, Vec<Clause>>,
    prover: Prover,
) -> Result<(), SolverError> {
    let (offer, efforts) = (offering(plan, measures), &prover.budget.efforts[..4]);
    let mut houdini = Houdini::new(&offer, guesses, prover);
    houdini.thin_apart(efforts)?;
    houdini.settle(plan);
    houdini.choose_measures(&offer, efforts, plan)
}

/// `plan` without the inferred invariants that its proof can do without, which would only be noise to a reader.
/// With quantifiers each trial would cost as much as the proof, so there they all stay.
pub(super) fn prune(plan: &Plan, given: &Plan, prover: Prover) -> Result<Plan, SolverError> {
    let (mut pruned, mut guesses) = (plan.clone(), Guesses::new());
    for (span, site) in &mut pruned.sites {
        let inferred = site.invariants.split_off(given.sites.get(span).map_or(0, |site| site.invariants.len()));
        guesses.insert(*span, inferred.into_iter().map(|clause| (clause.text.clone().into(), clause)).collect());
    }
    if guesses.values().flatten().count() < 2
        || guesses.values().flatten().any(|(_, clause)| clause.text.contains(" for "))
    {
        return Ok(plan.clone());
    }
    let mut houdini = Houdini::new(&pruned, guesses, prover);
    let is_claim = |own: &&prover::Obligation| !matches!(own.goal, Goal::Invariant { index, .. } if houdini.encoding.switches.contains_key(&(own.span, index)));
    let claims = any(houdini.encoding.obligations.iter().filter(is_claim).map(|own| own.fails));
    let suffices = |houdini: &Houdini| {
        let kept = houdini.candidates.iter().filter(|own| own.is_alive).map(|own| own.fails[1]);
        houdini.refutes(claims | any(kept), &prover.budget.efforts[..1], |_| true)
    };
    if claims.has_quantifiers() && houdini.candidates.len() > 6 || !suffices(&houdini)? {
        return Ok(plan.clone());
    }
    for index in (0..houdini.candidates.len()).rev() {
        houdini.candidates[index].is_alive = false;
        houdini.candidates[index].is_alive = !suffices(&houdini)?;
    }
    houdini.settle(&mut pruned);
    Ok(pruned)
}
