//! The inputs that every candidate is run on before any proof, and how badly it fails them.

use super::kinds::{KindWatcher, Kinds};
use crate::inputs::Generator;
use ir::{
    Call, Cause, Expr, ExprKind, Frame, Function, Input, Machine, Node, Observer, Outcome, Property, Run, Runner, Span,
    StmtKind, Task, Value,
};
use python::Spec;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Inputs drawn, and of those, kept.
const DRAW_LIMIT: usize = 500;
const FAILING_LIMIT: usize = 28;
const PASSING_LIMIT: usize = 56;
/// Steps for one run, beyond a multiple of what the original took, and for drawing all the inputs.
const FUEL: u64 = 3_000;
const DRAW_FUEL: u64 = 150_000;
/// Steps for an input that is known to fail.
pub(super) const REPLAY_FUEL: u64 = 20_000_000;
/// An edit that helps on none of this many failing inputs is dropped.
const PROBE_LIMIT: usize = 8;

pub(super) struct Test {
    pub calls: Vec<Call>,
    fuel: u64,
    /// What the original did, if it passed.
    passed: Option<Run>,
}

/// How a version of the code does on the suite.
#[derive(Clone, Default)]
pub(super) struct Score {
    /// For each test, 0 if it passes, or else one more than the number of false conjuncts.
    pub faults: Vec<u32>,
    /// Of the tests that the original passed, the percentage on which this does something else.
    pub drift: u32,
    /// Variables that are never read, and statements that no test runs.
    pub waste: u32,
}

impl Score {
    pub fn total(&self) -> u32 {
        self.faults.iter().sum()
    }
}

/// Where each statement and condition that ran starts.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Coverage(BTreeSet<u32>);

impl Coverage {
    pub fn touches(&self, bytes: std::ops::Range<u32>) -> bool {
        self.0.range(bytes).next().is_some()
    }
}

impl Observer for Coverage {
    fn statement(&mut self, span: Span, _: &Frame) {
        self.0.insert(span.start);
    }

    fn branch(&mut self, span: Span, _: bool, _: &Frame) {
        self.0.insert(span.start);
    }
}

pub(super) struct Suite {
    /// The contract cut into conjuncts, around the functions that were loaded last.
    pub task: Task,
    /// The spec without its clauses, which need lowering only once.
    bare: Spec,
    pub tests: Vec<Test>,
    /// The interpreter's steps so far, with a like measure of the text lowered.
    pub work: u64,
}

fn conjuncts(expr: &Expr) -> Vec<Expr> {
    match &*expr.kind {
        ExprKind::And(parts) => parts.iter().flat_map(conjuncts).collect(),
        ExprKind::Or(parts) if let Some((last, rest)) = parts.split_last() => conjuncts(last)
            .into_iter()
            .map(|part| Expr::new(ExprKind::Or([rest, &[part]].concat()), expr.span))
            .collect(),
        _ => vec![expr.clone()],
    }
}

/// A property as several that together say the same, so that a partial repair shows as progress.
fn split(property: &Property) -> Vec<Property> {
    let binds = Node::Expr(&property.clause.expr)
        .collect(|node| matches!(node, Node::Expr(own) if matches!(*own.kind, ExprKind::Bind(..))).then_some(()));
    let part = |expr| Property { clause: ir::Clause { expr, ..property.clause.clone() }, ..property.clone() };
    if binds.is_empty() {
        conjuncts(&property.clause.expr).into_iter().map(part).collect()
    } else {
        vec![property.clone()]
    }
}

fn is_same_run(one: &Run, other: &Run) -> bool {
    let is_same_result = match (&one.result, &other.result) {
        (Some(Ok(one)), Some(Ok(other))) => one.is_same(other),
        (Some(Err(one)), Some(Err(other))) => one == other,
        _ => false,
    };
    is_same_result
        && one.call == other.call
        && one.after.iter().zip(&other.after).all(|(one, other)| one.is_same(other))
}

impl Suite {
    /// `failing` is an input on which `code` fails. It stays the first test.
    pub fn new(code: &str, spec: &Spec, failing: &[Call]) -> Option<Suite> {
        let python::Lowered { mut task, subject, examples, .. } = python::lower(code, spec).ok()?;
        task.entries.iter_mut().for_each(|entry| entry.ensures = entry.ensures.iter().flat_map(split).collect());
        let (requires, ensures, invariant) = Default::default();
        let bare = Spec { function: Some(subject), requires, ensures, invariant, ..spec.clone() };
        let mut suite = Suite { task, bare, tests: Vec::new(), work: 0 };
        suite.add(failing);
        let drawn = suite.draw(failing, &examples);
        suite.tests.extend(drawn);
        Some(suite)
    }

    /// Inputs that between them take many paths and fail in many ways.
    fn draw(&self, failing: &[Call], examples: &[Call]) -> Vec<Test> {
        let (mut generator, mut spent) = (Generator::new(&self.task), 0);
        let (mut seen, mut drawn) = (FxHashMap::default(), Vec::new());
        for index in 0..DRAW_LIMIT {
            let calls = match examples.get(index) {
                Some(example) => generator.complete(example),
                None if index % 8 == 0 => generator.vary(failing, 4),
                None => generator.next(2 + index % 5, FUEL).0,
            };
            let (run, coverage) = self.cover(&calls, FUEL);
            spent += run.steps;
            if matches!(run.outcome, Outcome::Passed | Outcome::Failed(_)) {
                let fault = self.fault(&calls, &run);
                let repeats: &mut usize = seen.entry((coverage, fault)).or_default();
                *repeats += 1;
                let (fuel, passed) = (FUEL + run.steps, (fault == 0).then_some(run));
                drawn.push((*repeats, Test { calls, fuel, passed }));
            }
            if spent > DRAW_FUEL {
                break;
            }
        }
        drawn.sort_by_key(|(repeats, _)| *repeats);
        let (failing, passing): (Vec<_>, Vec<_>) =
            drawn.into_iter().map(|(_, test)| test).partition(|test| test.passed.is_none());
        failing.into_iter().take(FAILING_LIMIT).chain(passing.into_iter().take(PASSING_LIMIT)).collect()
    }

    /// Adds an input on which the loaded code fails.
    pub fn add(&mut self, calls: &[Call]) {
        let steps = Runner { task: &self.task, fuel: REPLAY_FUEL }.run(calls).steps;
        self.tests.push(Test { calls: calls.to_vec(), fuel: FUEL + 2 * steps, passed: None });
    }

    /// Puts the functions of `code`, which differs from the original only inside their bodies, under the contract.
    pub fn load(&mut self, code: &str) -> Option<()> {
        self.work += code.len() as u64;
        let (new, own) = (python::lower(code, &self.bare).ok()?.task.program, &mut self.task.program);
        if new.functions.len() > own.functions.len() || new.globals.len() > own.globals.len() {
            return None;
        }
        for (new, own) in new.functions.into_iter().zip(&mut own.functions).filter(|(new, _)| new.body.is_some()) {
            *own = new;
        }
        Some(())
    }

    pub fn run(&self, test: &Test) -> Run {
        Runner { task: &self.task, fuel: test.fuel }.run(&test.calls)
    }

    fn cover(&self, calls: &[Call], fuel: u64) -> (Run, Coverage) {
        let (mut coverage, runner) = (Coverage::default(), Runner { task: &self.task, fuel });
        let mut run = runner.observe(calls, &mut coverage);
        if let Outcome::Failed(failure) = run.outcome {
            coverage.0.extend(failure.span.filter(|span| span.source == 0).map(|span| span.start));
            run = runner.run(calls);
        }
        (run, coverage)
    }

    /// For each test, what it runs of the loaded code.
    pub fn coverage(&self) -> Vec<Coverage> {
        self.tests.iter().map(|test| self.cover(&test.calls, test.fuel).1).collect()
    }

    pub fn kinds(&self) -> Kinds {
        let mut watcher = KindWatcher { program: &self.task.program, kinds: Kinds::default() };
        for test in &self.tests {
            Runner { task: &self.task, fuel: test.fuel }.observe(&test.calls, &mut watcher);
        }
        watcher.kinds
    }

    fn waste(&self, reached: &Coverage) -> u32 {
        let count = |function: &Function| {
            let body = Node::Block(function.body.as_ref().filter(|_| function.span.source == 0)?);
            let (read, slots) = (body.collect(Node::reads), function.slots.iter().enumerate());
            let is_named = |name: &str| name.starts_with(char::is_alphabetic) && name != "self";
            let dead = body.collect(|node| match node {
                // An observer never sees a `raise` finish.
                Node::Stmt(stmt) if !matches!(stmt.kind, StmtKind::Raise(..) | StmtKind::Reraise) => {
                    (!reached.touches(stmt.span.start..stmt.span.end)).then_some(())
                }
                _ => None,
            });
            Some(dead.len() + slots.filter(|(slot, name)| is_named(name) && !read.contains(slot)).count())
        };
        self.task.program.functions.iter().filter_map(count).sum::<usize>() as u32
    }

    fn fault(&self, calls: &[Call], run: &Run) -> u32 {
        let Outcome::Failed(failure) = run.outcome else { return 0 };
        let ensures = &self.task.entries[calls[run.call].entry].ensures;
        let (Cause::Property(first, _), Some(Ok(result))) = (failure.cause, &run.result) else {
            return 2 + ensures.len() as u32;
        };
        let input = |source| -> Value {
            match source {
                Input::Now(slot) => run.after[slot].clone(),
                Input::Old(slot) | Input::Entry(slot) => run.before[slot].clone(),
                Input::Result => result.clone(),
            }
        };
        let mut machine = Machine::new(&self.task.program, FUEL);
        2 + ensures[first + 1..].iter().filter(|own| machine.holds(&own.clause, input) != Ok(true)).count() as u32
    }

    /// The score of the loaded code. Nothing as soon as it is clear that it is no better than `rival`.
    pub fn score(&mut self, rival: Option<&Score>) -> Option<Score> {
        let earlier = |index: usize| rival.and_then(|rival| rival.faults.get(index)).copied().unwrap_or(0);
        let mut order: Vec<usize> = (0..self.tests.len()).collect();
        order.sort_by_key(|index| earlier(*index) == 0);
        let (limit, failing) =
            (rival.map_or(u32::MAX, Score::total), order.iter().filter(|index| earlier(**index) > 0).count());
        let (mut faults, mut reached) = (vec![0; order.len()], Coverage::default());
        let (mut total, mut drifted, mut unsure, mut returns, mut helps) = (0, 0, 0, false, rival.is_none());
        for (position, index) in order.into_iter().enumerate() {
            let test = &self.tests[index];
            let run = Runner { task: &self.task, fuel: test.fuel }.observe(&test.calls, &mut reached);
            self.work += run.steps + 20;
            // A run that is too long to judge is no better than it was.
            let is_unsure = matches!(run.outcome, Outcome::Unsure(..));
            faults[index] =
                if is_unsure { earlier(index).min(1) * u32::from(!helps) } else { self.fault(&test.calls, &run) };
            helps |= !is_unsure && faults[index] < earlier(index);
            returns |= matches!(run.result, Some(Ok(_)));
            drifted += u32::from(test.passed.as_ref().is_some_and(|passed| !is_same_run(passed, &run)));
            (total, unsure) = (total + faults[index], unsure + usize::from(is_unsure));
            let is_hopeless =
                total >= limit || unsure > 1 + position / 3 || !helps && position + 1 >= failing.min(PROBE_LIMIT);
            if rival.is_some() && is_hopeless {
                return None;
            }
        }
        let passing = self.tests.iter().filter(|test| test.passed.is_some()).count().max(1) as u32;
        let waste = self.waste(&reached);
        // Code that always raises meets many a contract, and mends nothing.
        (returns || rival.is_none()).then_some(Score { faults, waste, drift: (100 * drifted).div_ceil(passing) })
    }
}
