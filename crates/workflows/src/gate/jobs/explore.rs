//! Coverage-guided fuzzing in the interpreter, with the solver's help for the branches that it misses.

use super::{Halt, Subject};
use crate::gate::BranchCoverage;
use crate::gate::trial::{self, Trial};
use crate::host::Host;
use crate::verify::decide::{Decision, decide};
use crate::verify::{VerifyResult, report};
use indexmap::IndexMap;
use ir::{Call, ExprKind, Frame, Head, Node, Observer, Outcome, Runner, Span, StmtKind, Task};
use python::{Clauses, Lowered, Spec};
use search::inputs::{Effort, Failing, Generator, shrink};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

const RUNS: usize = 1500;
const FUEL: u64 = 30_000;
const TOTAL_FUEL: u64 = 600_000;
/// The most branches to put to the solver, and the milliseconds for each.
const SOLVED_LIMIT: usize = 8;
const SOLVING_MS: f64 = 300.0;
pub const SAMPLE_LIMIT: usize = 24;

#[derive(Default, Serialize, Deserialize)]
pub struct Exploration {
    pub failure: Option<VerifyResult>,
    pub runs: usize,
    pub coverage: BranchCoverage,
    /// The inputs that did something new.
    pub corpus: Vec<Trial>,
    /// Some of the results, as Python source.
    pub outputs: Vec<String>,
}

/// How often a run took each branch.
#[derive(Default)]
struct Counts(IndexMap<(Span, bool), u32>);

impl Observer for Counts {
    fn branch(&mut self, span: Span, taken: bool, _: &Frame) {
        *self.0.entry((span, taken)).or_default() += 1;
    }
}

/// Every branch of the code, and whether its span is a condition rather than a `for`.
fn branches(task: &Task) -> IndexMap<(Span, bool), bool> {
    let mut tests: Vec<(Span, bool)> = Vec::new();
    for body in task.program.functions.iter().filter(|own| !own.is_helper).filter_map(|own| own.body.as_deref()) {
        Node::Block(body).walk(&mut |node| {
            let conditions: Vec<&ir::Expr> = match node {
                // An `assert` is an `if` whose other branch is a fault.
                Node::Stmt(ir::Stmt { kind: StmtKind::If(arms, _), span })
                    if !task.program.text(*span).starts_with("assert") =>
                {
                    arms.iter().map(|(test, _)| test).collect()
                }
                Node::Loop(ir::Loop { head: Head::While(test), .. }) => vec![test],
                Node::Loop(looped) => return tests.push((looped.span, false)),
                Node::Expr(expr) => match &*expr.kind {
                    ExprKind::If(test, ..) => vec![test],
                    ExprKind::Comprehension(own) => own.levels.iter().flat_map(|level| &level.filters).collect(),
                    _ => return,
                },
                _ => return,
            };
            tests.extend(
                conditions
                    .iter()
                    .filter(|test| !matches!(*test.kind, ExprKind::Const(_)))
                    .map(|test| (test.span, true)),
            );
        });
    }
    tests
        .into_iter()
        .flat_map(|(span, is_condition)| [true, false].map(|taken| ((span, taken), is_condition)))
        .collect()
}

struct Explorer<'a> {
    lowered: &'a Lowered,
    /// Each branch taken, with the magnitude of how often.
    features: HashSet<(Span, bool, u32)>,
    corpus: Vec<Vec<Call>>,
    failing: Option<Failing>,
    found: Exploration,
    spent: u64,
}

impl Explorer<'_> {
    fn is_covered(&self, (span, taken): (Span, bool)) -> bool {
        self.features.iter().any(|own| (own.0, own.1) == (span, taken))
    }

    fn run(&mut self, calls: Vec<Call>, fuel: u64) {
        let (runner, mut counts) = (Runner { task: &self.lowered.task, fuel }, Counts::default());
        let run = runner.observe(&calls, &mut counts);
        self.spent += run.steps + 10;
        match run.outcome {
            Outcome::Passed => self.found.runs += 1,
            Outcome::Failed(_) => self.failing = self.failing.take().or_else(|| Failing::confirm(runner, &calls)),
            _ => return,
        }
        let known = self.features.len();
        self.features.extend(counts.0.into_iter().map(|((span, taken), count)| (span, taken, count.ilog2())));
        let is_new = self.features.len() > known;
        if let Some(Ok(value)) = run.result.filter(|_| is_new || self.found.outputs.len() < SAMPLE_LIMIT) {
            let output = Some(value.repr(&self.lowered.task.program)).filter(|new| !self.found.outputs.contains(new));
            self.found.outputs.extend(output);
        }
        self.corpus.extend((is_new || self.corpus.is_empty()).then_some(calls));
    }

    fn fuzz(&mut self, host: Host) {
        let (mut generator, mut rng) = (Generator::new(&self.lowered.task), fastrand::Rng::with_seed(4));
        self.lowered.examples.iter().for_each(|example| self.run(generator.complete(example), Effort::DEEP.fuel));
        for index in 0..RUNS {
            if self.failing.is_some() || self.spent > TOTAL_FUEL || index % 64 == 63 && !host.has_time() {
                break;
            }
            let size = 2 + rng.usize(..=index.min(400) / 20);
            let calls = match rng.choice(&self.corpus).filter(|_| index % 3 > 0) {
                Some(known) => generator.vary(known, size),
                None => {
                    let (calls, run) = generator.next(size, FUEL);
                    self.spent += run.steps;
                    calls
                }
            };
            self.run(calls, FUEL);
        }
    }

    /// Makes the branch a crash, and asks for a counterexample.
    fn solve(&mut self, spec: &Spec, (span, taken): (Span, bool), host: Host) -> Result<(), Halt> {
        let text = &self.lowered.task.program.sources[0].text;
        let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
        let code = format!(
            "{before}(({}) {} 1 // 0){after}",
            self.lowered.task.program.text(span),
            if taken { "and" } else { "or" }
        );
        let spec = Spec { ensures: Clauses::default(), function: Some(self.lowered.subject.clone()), ..spec.clone() };
        if let Ok(trapped) = python::lower(&code, &spec)
            && let Decision::Refuted(failing) = decide(&trapped, &[], host.within(SOLVING_MS))?
        {
            self.run(failing.calls, Effort::DEEP.fuel);
            self.found.coverage.solved += usize::from(self.is_covered((span, taken)));
        }
        Ok(())
    }
}

pub fn explore(subject: Subject, host: Host) -> Result<Exploration, Halt> {
    let (lowered, spec) = subject.lower()?;
    let (task, found) = (&lowered.task, Exploration::default());
    let mut explorer =
        Explorer { lowered: &lowered, features: HashSet::new(), corpus: Vec::new(), failing: None, found, spent: 0 };
    explorer.fuzz(host);
    let (branches, mut asked) = (branches(task), 0);
    for (branch, is_condition) in &branches {
        if *is_condition && asked < SOLVED_LIMIT && explorer.failing.is_none() && !explorer.is_covered(*branch) {
            asked += 1;
            explorer.solve(&spec, *branch, host)?;
        }
    }
    let mut uncovered: Vec<usize> = branches
        .keys()
        .filter(|branch| !explorer.is_covered(**branch))
        .map(|(span, _)| task.program.line(*span))
        .collect();
    let covered = branches.len() - uncovered.len();
    uncovered.sort_unstable();
    uncovered.dedup();
    let runner = Runner { task, fuel: Effort::DEEP.fuel };
    let failure = explorer.failing.map(|failing| {
        let calls = shrink(task, failing.calls.clone(), &|| host.has_time(), &mut |calls| {
            Failing::confirm(runner, calls).is_some()
        });
        report(&lowered, &spec, Decision::Refuted(Failing::confirm(runner, &calls).unwrap_or(failing)))
    });
    Ok(Exploration {
        failure,
        coverage: BranchCoverage { total: branches.len(), covered, uncovered, ..explorer.found.coverage },
        corpus: explorer.corpus.iter().map(|calls| trial::write(&lowered, calls)).collect(),
        ..explorer.found
    })
}
