//! Property-based testing on CPython, guided by the branches that runs take.

use super::bench::{Bench, Purpose, Runnable};
use super::jobs::Subject;
use super::jobs::explore::{Exploration, SAMPLE_LIMIT};
use super::jobs::inputs::Batch;
use super::result::{PythonRuntime, ReplayOutcome, ReplayResult};
use super::source::Refusal;
use super::source::program::Program;
use super::trial::{self, Observation, Trial};
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::host::Engine;
use crate::verify::{Counterexample, Property, VerifyResult, VerifyStatus};
use std::collections::HashSet;

/// The inputs of each round. Gate 1 takes the first ones, and gate 4 the rest.
const ROUNDS: [usize; 7] = [40, 200, 300, 150, 400, 400, 400];
pub const FIRST_ROUNDS: usize = 4;
/// Slow inputs are given up on after this many.
const SLOW_LIMIT: usize = 20;

pub struct Fuzzer {
    runnable: Runnable,
    round: usize,
    covered: HashSet<usize>,
    branch_lines: Vec<usize>,
    pub found: Exploration,
    pub slow: Vec<Trial>,
    /// Why a run could not be judged.
    pub obstacle: Option<String>,
}

fn broken_property(program: &Program, trial: &Trial, seen: &Observation) -> Option<Property> {
    let callee = program.callees.get(&trial[seen.call].method).unwrap_or(program.first().1);
    let implicit = |name: &str, description: &str, formula| Property {
        name: name.into(),
        description: description.into(),
        formula,
    };
    let property = match (seen.property.and_then(|index| callee.ensures.get(index)), &seen.record.as_ref()?.exception) {
        (Some(claim), _) => claim.property.clone(),
        (None, Some(name)) => {
            implicit("no_exception", "the call raises nothing but what `raises` lists", format!("no {name}"))
        }
        (None, None) => implicit("returns_value", "every path ends in a `return`", "result is not None".into()),
    };
    (seen.outcome == ReplayOutcome::Violated).then_some(property)
}

fn whole_line(code: &str, line: usize) -> Option<Location> {
    let text = code.lines().nth(line.checked_sub(1)?)?;
    let (column, end_column) =
        (text.len() - text.trim_start_matches([' ', '\t']).len() + 1, text.encode_utf16().count() + 1);
    Some(Location { source: "code".into(), line, column, end_line: line, end_column, text: text.into() })
}

impl Fuzzer {
    pub async fn new(bench: Bench<'_>, subject: &Subject) -> Result<Fuzzer, Refusal> {
        let runnable = Runnable { runtime: PythonRuntime::Cpython, ..bench.runnable(subject).await? };
        let (covered, branch_lines, found) = Default::default();
        Ok(Fuzzer { runnable, round: 0, covered, branch_lines, found, slow: Vec::new(), obstacle: None })
    }

    /// Runs the rounds before `end`, unless one finds a failure or shows that more would teach nothing.
    pub async fn run(&mut self, bench: Bench<'_>, end: usize) -> Result<(), Refusal> {
        while self.round < end.min(ROUNDS.len()) && self.found.failure.is_none() && !self.is_stuck() {
            let (subject, corpus) = (self.runnable.subject.clone(), self.found.corpus.clone());
            let (round, slow) = (self.round, self.slow.clone());
            let batch = Batch { subject, others: Vec::new(), round, count: ROUNDS[round], corpus, slow };
            let trials: Vec<Trial> = bench.job("gate.inputs", batch).await?;
            self.round += 1;
            for (seen, trial) in bench.observe(&self.runnable, &trials, Purpose::Test).await?.into_iter().zip(trials) {
                match seen.outcome {
                    ReplayOutcome::Violated => self.found.failure = self.confirm(bench, trial).await?,
                    ReplayOutcome::Passed => self.learn(seen, trial),
                    ReplayOutcome::TooSlow => self.slow.push(trial),
                    ReplayOutcome::Unknown => self.obstacle = Some(trial::excerpt(&seen.message)),
                    ReplayOutcome::Excluded => {}
                }
            }
        }
        let missed = self.branch_lines.iter().enumerate().filter(|(index, _)| !self.covered.contains(index));
        let coverage = &mut self.found.coverage;
        coverage.uncovered = missed.map(|(_, line)| *line).collect();
        (coverage.total, coverage.covered) =
            (self.branch_lines.len(), self.branch_lines.len() - coverage.uncovered.len());
        coverage.uncovered.sort_unstable();
        coverage.uncovered.dedup();
        Ok(())
    }

    fn is_stuck(&self) -> bool {
        self.slow.len() >= SLOW_LIMIT
            || self.found.runs == 0 && (self.round > 1 && !self.slow.is_empty() || self.obstacle.is_some())
    }

    fn learn(&mut self, seen: Observation, trial: Trial) {
        let (found, known) = (&mut self.found, self.covered.len());
        found.runs += 1;
        self.covered.extend(seen.branches);
        if !seen.branch_lines.is_empty() {
            self.branch_lines = seen.branch_lines;
        }
        if self.covered.len() > known || found.corpus.len() < SAMPLE_LIMIT {
            found.corpus.push(trial);
            found.outputs.extend(seen.output_literal);
        }
    }

    /// Shrinks a failing input and runs it once more. Code that does not fail twice on it is given the benefit.
    async fn confirm(&mut self, bench: Bench<'_>, trial: Trial) -> Result<Option<VerifyResult>, Refusal> {
        let (runnable, program) = (&self.runnable, &self.runnable.program);
        let find = async |trials: &[Trial]| {
            let observations = bench.observe(runnable, trials, Purpose::Test).await.ok()?;
            observations.iter().position(|seen| seen.outcome == ReplayOutcome::Violated)
        };
        for trial in [bench.shrink(&runnable.subject, trial.clone(), find).await, trial] {
            let seen = bench.record(runnable, &trial).await?;
            if let Some(property) = broken_property(program, &trial, &seen) {
                let mut diagnostic = Diagnostic::new(Severity::Error, "counterexample", trial::excerpt(&seen.message));
                diagnostic.span = seen.line.and_then(|line| whole_line(&program.code, line));
                return Ok(Some(VerifyResult {
                    function: Some(program.subject.clone()),
                    property_violated: Some(property),
                    counterexample: seen.record,
                    ..VerifyResult::new(VerifyStatus::Counterexample, vec![diagnostic])
                }));
            }
        }
        self.obstacle = Some("a run broke the spec, but the same input passed when it was run again".into());
        Ok(None)
    }
}

/// Runs a counterexample on CPython.
pub async fn replay(
    code: String,
    spec: serde_json::Value,
    example: &Counterexample,
    engine: &dyn Engine,
) -> ReplayResult {
    let bench = Bench(engine);
    let attempt = async {
        let runnable = Runnable { runtime: PythonRuntime::Cpython, ..bench.runnable(&Subject { code, spec }).await? };
        let trial = trial::of_counterexample(example, runnable.program.first().0);
        let seen = bench.record(&runnable, &trial).await?;
        let property_violated = broken_property(&runnable.program, &trial, &seen);
        Ok(ReplayResult {
            outcome: seen.outcome,
            message: trial::excerpt(&seen.message),
            property_violated,
            run: seen.record,
        })
    };
    attempt.await.unwrap_or_else(|refusal: Refusal| ReplayResult {
        outcome: ReplayOutcome::Unknown,
        message: refusal.message,
        property_violated: None,
        run: None,
    })
}
