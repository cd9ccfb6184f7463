//! The order in which to search and to prove: what is cheap and likely comes first.

use crate::host::Host;
use ir::{Call, Runner, Task};
use prover::{Budget, Encoding, Exhaustion, Goal, Loops, Obligation, Plan, Proof, Prover, Verdict, encode, exhaust};
use python::Lowered;
use search::inputs::{Effort, Failing, Generator, shrink};
use smt::{Floats, SolverError};
use std::cell::Cell;

const fn effort(depth: u32, floats: Floats, is_linear: bool, rlimit: u32) -> smt::Effort {
    smt::Effort { depth, floats, is_linear, rlimit }
}

/// For a proof: each tells the solver more than the last, of quantifiers, of rounding and of products.
pub const EFFORTS: [smt::Effort; 5] = [
    effort(1, Floats::Monotone, true, 300_000),
    effort(2, Floats::Bounded, true, 500_000),
    effort(2, Floats::Monotone, false, 500_000),
    effort(3, Floats::Bounded, true, 1_000_000),
    effort(4, Floats::Bounded, false, 1_500_000),
];
const EXACT: [smt::Effort; 1] = [effort(2, Floats::Exact, false, 12_000_000)];
/// Iterations and lengths for the bounded search.
const BOUNDS: [(usize, usize); 4] = [(2, 2), (5, 5), (10, 9), (22, 18)];
const UNROLL_LIMIT: usize = 130;
const REPLAY_FUEL: u64 = 3_000_000;
const SHRINK_FUEL: u64 = 2_000_000;
const EXHAUST_LIMIT: usize = 120_000;
const EXHAUST_FUEL: u64 = 12_000_000;

pub enum Decision {
    Proved(Proof, Plan),
    Refuted(Failing),
    /// No input meets the precondition of this entry.
    Vacuous(usize),
    Open(Box<Doubt>),
}

/// Why there is no verdict.
#[derive(Default)]
pub struct Doubt {
    /// What the best plan left open.
    pub open: Option<(Obligation, Plan)>,
    /// An entry for which no input that meets the precondition was found.
    pub unmet: Option<usize>,
    pub solver_error: Option<String>,
    pub obstacle: Option<(&'static str, Option<ir::Span>)>,
    pub passed: usize,
    pub is_out_of_time: bool,
}

struct Decider<'a> {
    lowered: &'a Lowered,
    host: Host<'a>,
    generator: Generator<'a>,
    decision: Option<Decision>,
    doubt: Doubt,
}

type Step = Result<(), SolverError>;

/// `hints` are guessed loop invariants, in Python.
pub fn decide(lowered: &Lowered, hints: &[String], host: Host) -> Result<Decision, SolverError> {
    let mut decider =
        Decider { lowered, host, generator: Generator::new(&lowered.task), decision: None, doubt: Doubt::default() };
    match decider.run(hints) {
        Err(SolverError::NotLoaded) => return Err(SolverError::NotLoaded),
        Err(SolverError::Failed(message)) => decider.doubt.solver_error = Some(message),
        Ok(()) => {}
    }
    // Without a solver there is still search.
    if decider.doubt.solver_error.is_some() {
        decider.search(Effort::DEEP);
    }
    Ok(match decider.decision.take() {
        Some(Decision::Refuted(failing)) => Decision::Refuted(decider.simplify(failing)),
        Some(decision) => decision,
        None => Decision::Open(Box::new(Doubt {
            obstacle: decider.generator.obstacle,
            passed: decider.generator.passed,
            is_out_of_time: !host.has_time(),
            ..decider.doubt
        })),
    })
}

impl<'a> Decider<'a> {
    fn task(&self) -> &'a Task {
        &self.lowered.task
    }

    fn is_open(&self) -> bool {
        self.decision.is_none() && self.host.has_time()
    }

    fn run(&mut self, hints: &[String]) -> Step {
        for example in &self.lowered.examples {
            let calls = self.generator.complete(example);
            self.generator.attempt(&calls, Effort::DEEP.fuel);
            self.refute(Failing::confirm(Runner { task: self.task(), fuel: Effort::DEEP.fuel }, &calls));
        }
        self.search(Effort::QUICK);
        if self.decision.is_some() {
            return Ok(());
        }
        let plain = encode(self.task(), &Plan::default());
        let is_straight = plain.loops.is_empty() && plain.recursive.is_empty() && self.task().class.is_none();
        if !is_straight || plain.obligations.iter().any(|obligation| obligation.fails.has_quantifiers()) {
            self.search(Effort::MEDIUM);
        }
        self.meet_preconditions(&plain)?;
        if is_straight {
            let outcome = self.prove(Plan::default(), &EFFORTS[..1]);
            // This comes before a solver is loaded, which costs more than many runs.
            self.search(Effort::MEDIUM);
            if self.decision.is_none() {
                outcome?;
            }
            self.prove(Plan::default(), &EFFORTS[1..2])?;
            self.search(Effort::LONG);
            self.prove(Plan::default(), &EFFORTS[2..4])?;
        } else {
            self.exhaust(&plain, 2_000, 100_000);
            self.infer(&plain, hints)?;
        }
        self.search(Effort::DEEP);
        self.exhaust(&plain, EXHAUST_LIMIT, EXHAUST_FUEL);
        self.unroll(is_straight)?;
        if is_straight {
            self.prove(Plan::default(), &EFFORTS[4..])?;
        }
        if self.doubt.open.as_ref().is_some_and(|(open, _)| open.fails.has_floats() && is_straight) {
            self.prove(Plan::default(), &EXACT)?;
        }
        Ok(())
    }

    fn refute(&mut self, failing: Option<Failing>) {
        if self.decision.is_none() {
            self.decision = failing.map(Decision::Refuted);
        }
    }

    fn search(&mut self, effort: Effort) {
        if self.decision.is_none() {
            let found = self.generator.search(effort, &|| self.host.has_time());
            self.refute(found);
        }
    }

    fn with_prover<T>(host: Host, task: &Task, efforts: &[smt::Effort], work: impl FnOnce(Prover) -> T) -> T {
        work(Prover { task, solver: host.solver, budget: Budget { efforts, has_time: &|| host.has_time() } })
    }

    /// Whether a solver's guess, or something close to it, really fails.
    fn replay(&mut self, guess: &[Call]) -> bool {
        let found = self.generator.near(guess, REPLAY_FUEL);
        self.refute(found);
        self.decision.is_some()
    }

    fn unmet(&self) -> Option<usize> {
        self.task()
            .entries
            .iter()
            .zip(&self.generator.admitted)
            .position(|(entry, is_admitted)| !is_admitted && !entry.requires.is_empty())
    }

    /// A proof says nothing unless some input meets the precondition. The solver finds those that search misses.
    fn meet_preconditions(&mut self, plain: &Encoding) -> Step {
        if self.unmet().is_some() {
            self.search(Effort::MEDIUM);
        }
        for length in [None, Some(3), Some(18)] {
            let Some(entry) = self.unmet().filter(|_| self.is_open()) else { break };
            let bounded = (length.is_some() || entry > 0).then(|| {
                encode(
                    self.task(),
                    &Plan { length, loops: Loops::Unroll(length.unwrap_or(1).min(6)), ..Plan::default() },
                )
            });
            let encoding = bounded.as_ref().unwrap_or(plain);
            let inspect = |decider: &mut Self, model: &mut smt::Model| {
                decider.replay(&encoding.witness(model)) || decider.generator.admitted[entry]
            };
            let is_impossible = Self::with_prover(self.host, self.task(), &EFFORTS, |prover| {
                prover.refutes(encoding.admits(entry), &mut |model| inspect(self, model))
            })?;
            if is_impossible && bounded.is_none() && plain.is_precondition_exact {
                self.decision = Some(Decision::Vacuous(entry));
            }
        }
        Ok(())
    }

    fn accept(&mut self, proof: Proof, plan: Plan) {
        if self.unmet().is_some() {
            self.search(Effort::DEEP);
        }
        self.doubt.unmet = self.unmet();
        if self.decision.is_none() {
            self.decision = Some(if self.doubt.unmet.is_none() {
                Decision::Proved(proof, plan)
            } else {
                Decision::Open(Box::new(std::mem::take(&mut self.doubt)))
            });
        }
    }

    fn prove(&mut self, plan: Plan, efforts: &[smt::Effort]) -> Step {
        if self.is_open() {
            match Self::with_prover(self.host, self.task(), efforts, |prover| {
                prover.prove(&plan, &mut |guess| self.replay(guess))
            })? {
                Verdict::Proved(proof) => self.accept(proof, plan),
                Verdict::Open(open)
                    if plan.loops == Loops::Cut && (self.host.has_time() || self.doubt.open.is_none()) =>
                {
                    self.doubt.open = Some((open, plan))
                }
                Verdict::Open(_) => {}
            }
        }
        Ok(())
    }

    fn infer(&mut self, plain: &Encoding, hints: &[String]) -> Step {
        if !self.is_open() {
            return Ok(());
        }
        // Some of the time is kept for finding a counterexample.
        let (host, corpus) =
            (self.host.within((self.host.deadline - (self.host.now)()) * 0.6), self.generator.corpus.clone());
        let mut is_first = true;
        Self::with_prover(host, self.task(), &EFFORTS, |prover| {
            search::plans::propose(self.lowered, plain, &corpus, hints, prover, &mut |plan, is_last| {
                self.prove(plan, if is_last { &EFFORTS } else { &EFFORTS[..4] })?;
                // The first plan that fails is a hint that the code is wrong.
                if std::mem::take(&mut is_first) {
                    self.search(Effort::LONG);
                }
                Ok(!self.is_open())
            })
        })
    }

    fn exhaust(&mut self, plain: &Encoding, limit: usize, fuel: u64) {
        match if self.is_open() {
            exhaust(self.task(), plain, limit, fuel, &|| self.host.has_time())
        } else {
            Exhaustion::Open
        } {
            Exhaustion::Proved(proof) => self.accept(proof, Plan::default()),
            Exhaustion::Failed(calls) => drop(self.replay(&calls)),
            Exhaustion::Open => {}
        }
    }

    /// Looks for a counterexample among short runs, and proves the task if no run is longer.
    fn unroll(&mut self, is_straight: bool) -> Step {
        let has_lengths = self
            .task()
            .entries
            .iter()
            .flat_map(|entry| &entry.params)
            .any(|(_, kind)| kind.contains(&ir::Type::has_length));
        for (iterations, length) in BOUNDS.into_iter().chain([(UNROLL_LIMIT / 2, 0), (UNROLL_LIMIT, 0)]) {
            if !self.is_open() || is_straight && (!has_lengths || length == 0) {
                break;
            }
            let loops = Loops::Unroll(iterations);
            let bounded = encode(
                self.task(),
                &Plan { loops, length: (has_lengths && length > 0).then_some(length), ..Plan::default() },
            );
            let (limits, claims): (Vec<&Obligation>, Vec<_>) = bounded
                .obligations
                .iter()
                .partition(|obligation| matches!(obligation.goal, Goal::Unwinds | Goal::Modelled(_)));
            let [limits, claims] =
                [limits, claims].map(|obligations| smt::any(obligations.iter().map(|obligation| obligation.fails)));
            let (is_safe, is_complete) = Self::with_prover(self.host, self.task(), &EFFORTS[2..3], |prover| {
                // The longest bounds are only for loops that are known to end within them.
                let is_complete = !is_straight && prover.refutes(limits, &mut |_| true)?;
                Ok((
                    (length > 0 || is_complete)
                        && prover.refutes(claims, &mut |model| self.replay(&bounded.witness(model)))?,
                    is_complete,
                ))
            })?;
            if is_safe && is_complete {
                self.prove(Plan { loops, ..Plan::default() }, &EFFORTS[..3])?;
            }
            if !is_safe && length > 2 || smt::Term::count() > 300_000 {
                break;
            }
        }
        Ok(())
    }

    fn simplify(&mut self, failing: Failing) -> Failing {
        let task = self.task();
        let steps = Runner { task, fuel: REPLAY_FUEL }.run(&failing.calls).steps;
        let (runner, spent) = (Runner { task, fuel: steps * 2 + 1000 }, Cell::new(0));
        let mut best = self.generator.shorten(failing, runner.fuel);
        let start = best.calls.clone();
        let mut fails = |calls: &[Call]| {
            let run = runner.run(calls);
            spent.set(spent.get() + run.steps + 200);
            Failing::of(calls, &run).filter(|found| found.rank() <= best.rank()).map(|found| best = found).is_some()
        };
        let calls = shrink(task, start, &|| spent.get() < SHRINK_FUEL, &mut fails);
        Failing::confirm(runner, &calls).unwrap_or(best)
    }
}
