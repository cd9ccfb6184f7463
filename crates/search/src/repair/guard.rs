//! The guard that a failing path lacks: its weakest precondition, checked on the tests.

use super::edit::EditKind;
use super::fault::{Inquiry, site_of};
use super::formula::{Formula, Op};
use super::trace::{Event, Step};
use ir::{Cause, Exception};
use ruff_python_ast::{CmpOp, Stmt};

/// A longer guard explains nothing.
const GUARD_SIZE_LIMIT: u32 = 48;
/// How many steps back a test is still taken into account.
const KNOWN_LIMIT: usize = 20;

/// The weakest precondition, just before a line, of the failing path's going right.
pub struct Guard {
    pub line: usize,
    pub text: String,
}

impl<'a> Inquiry<'a> {
    /// What must hold before the last step for it not to raise.
    fn safeguards(&self, steps: &[Step]) -> Option<Formula> {
        let site = site_of(&self.outline, steps.last()?)?;
        let mut guards = self.outline.safeguards(site);
        match (site.stmt, steps, self.failure.cause) {
            (Stmt::Raise(_), [.., branch, _], _) => guards.push(self.test(branch)?.negated()),
            (Stmt::Assert(own), ..) => guards.push(self.outline.formula(&own.test)),
            (.., Cause::Raised(Exception::TYPE | Exception::ATTRIBUTE)) => {
                let is_none =
                    |name: &&String| steps[steps.len() - 1].values.contains(&((*name).clone(), "None".into()));
                guards = self
                    .reads(site)
                    .iter()
                    .filter(is_none)
                    .filter_map(|name| Formula::parse(&format!("{name} is not None")))
                    .collect();
            }
            _ => {}
        }
        let is_member = |own: &Formula| own.op == Op::Compare(CmpOp::In);
        match self.failure.cause {
            Cause::Raised(Exception::KEY) if guards.iter().any(is_member) => guards.retain(is_member),
            Cause::Raised(Exception::INDEX | Exception::ZERO_DIVISION) if !site.stmt.is_raise_stmt() => {
                guards.retain(|own| !is_member(own))
            }
            _ => {}
        }
        Some(Formula::join(Op::And, guards))
    }

    /// What the run should have made true by its end.
    fn goal(&self, steps: &[Step]) -> Option<Formula> {
        let Some(clause) = &self.clause else { return self.safeguards(steps) };
        let params = &self.search.suite.task.program.functions[steps.first()?.function].params;
        let effects: Vec<_> = self.outline.sites.iter().flat_map(|site| self.outline.effects(site)).collect();
        // In a clause a parameter is the caller's value, whatever the body rebinds.
        Some(clause.aged(&|name| {
            params.iter().any(|param| *param.name == *name) && effects.iter().any(|(own, _)| own.name() == Some(name))
        }))
    }

    /// The test of a branch, and its outcome.
    fn test(&self, step: &Step) -> Option<Formula> {
        let Event::Branch(taken) = step.event else { return None };
        let test = Formula::parse(&self.outline.layout.plain[step.span.start as usize..step.span.end as usize])?;
        Some(if taken { test } else { test.negated() })
    }

    /// `goal` as Python that can stand just after `earlier`, without what the tests on the way have settled.
    fn in_place(&self, goal: &Formula, earlier: &[Step]) -> Formula {
        let changes =
            |steps: &[Step], name: &str| steps.iter().flat_map(|own| &own.changed).any(|(own, _)| own == name);
        let integers = self.search.hints.integers;
        // `old(x)` can be written as `x` only until something has changed it.
        let is_stale = |part: &&Formula| matches!(&part.op, Op::Old(name) if changes(earlier, name));
        let mut parts = goal.simplified(integers).conjuncts();
        parts.retain(|part| !part.parts().iter().any(is_stale) && !part.mentions(&Formula::returned()));
        let mut goal = Formula::join(Op::And, parts).present().simplified(integers);
        for (index, step) in earlier.iter().enumerate().rev().take(KNOWN_LIMIT) {
            let is_fresh = |test: &Formula| !test.variables().iter().any(|name| changes(&earlier[index..], name));
            for known in self.test(step).filter(is_fresh).iter().flat_map(|test| test.simplified(integers).conjuncts())
            {
                goal = goal.given(&known);
            }
        }
        goal.simplified(integers)
    }

    /// From the last step back, the weakest precondition of the rest of the path, as far as it can be written down.
    fn preconditions(&self) -> Vec<(&'a Step, Formula)> {
        let (steps, mut found) = (self.trace.last_call(), Vec::new());
        let (Some(last), Some(mut goal)) = (steps.last(), self.goal(steps)) else { return found };
        for (index, step) in steps.iter().enumerate().rev() {
            let Some(site) = site_of(&self.outline, step) else { continue };
            let is_loop = site.stmt.is_for_stmt() || site.stmt.is_while_stmt();
            // Of another call's statements, only those that change fields count here.
            let is_foreign = (step.depth, step.function) != (last.depth, last.function)
                && self.outline.effects(site).iter().all(|(own, _)| own.root().is_none_or(|name| !name.contains('.')));
            match step.event {
                Event::Raise(_) => {}
                // One pass of a loop says nothing about the passes before it.
                Event::Branch(true) if is_loop => break,
                _ if is_loop || is_foreign => continue,
                _ => match self.outline.before(site, &goal) {
                    Some(before) if before.size() < 8 * GUARD_SIZE_LIMIT => goal = before,
                    _ => break,
                },
            }
            found.push((step, self.in_place(&goal, &steps[..index])));
        }
        found
    }

    /// Whether `condition` is false before `site` on the failing input, and whether it is on any test.
    fn is_refuted(&mut self, step: &Step, condition: &Formula) -> Option<(bool, bool)> {
        let (site, suite) = (site_of(&self.outline, step)?, &mut self.search.suite);
        let splices = self.outline.insert_before(site, &format!("if not ({condition}): raise StopIteration"));
        suite.load(&self.outline.layout.apply(&self.outline.edit(site, EditKind::Guard, 0, String::new(), splices)))?;
        let stops = |test| matches!(suite.run(test).result, Some(Err(Exception::STOP_ITERATION)));
        Some((stops(&suite.tests[0]), suite.tests.iter().any(stops)))
    }

    /// The guard at the fault's line or, if none can be written there, at the nearest step after it.
    pub fn guard(&mut self, line: usize) -> Option<Guard> {
        let line_of = |step: &Step| self.outline.layout.line(step.span.start.into());
        let mut found: Vec<(usize, &Step, Formula)> =
            self.preconditions().into_iter().map(|(step, formula)| (line_of(step), step, formula)).collect();
        // A line that holds several statements is guarded before the first.
        let first = found
            .iter()
            .position(|own| own.0 == line)
            .map(|at| at + found[at..].iter().take_while(|own| own.0 == line).count());
        found.truncate(first.unwrap_or(found.len()));
        for (line, step, formula) in found.into_iter().rev().take(12) {
            let (mut kept, mut explains) = (Vec::new(), false);
            for part in formula.conjuncts() {
                if let Some((on_failing, true)) = self.is_refuted(step, &part) {
                    explains |= on_failing;
                    kept.push(part);
                }
            }
            let guard = Formula::join(Op::And, kept).simplified(self.search.hints.integers);
            if explains && !guard.variables().is_empty() && guard.size() <= GUARD_SIZE_LIMIT {
                return Some(Guard { line, text: guard.to_string() });
            }
        }
        None
    }
}
