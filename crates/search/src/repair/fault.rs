//! Which line is to blame for a failing run, and what would have had to be true there.

use super::edit::{Edit, EditKind, Layout};
use super::formula::{Formula, Op};
use super::hints::push_new;
use super::outline::{Outline, Site, parse};
use super::search::Search;
use super::trace::{Event, Step, Trace};
use ir::{Call, Cause, Exception, Failure, Outcome, Task};
use python::Spec;
use ruff_python_ast::{CmpOp, Stmt};
use ruff_text_size::{Ranged, TextSize};

/// For the search for one edit that mends the code. It is counted in steps, so that the answer is always the same.
const WORK: u64 = 6_000_000;
/// A longer guard explains nothing.
const GUARD_SIZE_LIMIT: u32 = 48;

/// The weakest precondition, just before a line, of the failing path's going right.
pub struct Guard {
    pub line: usize,
    pub text: String,
}

pub struct Fault {
    pub line: usize,
    /// The position in the trace of the last step on that line.
    pub step: Option<usize>,
    /// The lines whose values reach the failure.
    pub slice: Vec<usize>,
    /// The variables that the broken clause or the failing statement reads.
    pub variables: Vec<String>,
    /// An edit that helps, and whether no test fails after it.
    pub edit: Option<(Edit, bool)>,
    pub guard: Option<Guard>,
}

struct Inquiry<'a> {
    outline: Outline<'a>,
    search: Search<'a>,
    trace: &'a Trace,
    failure: Failure,
    /// The broken clause.
    clause: Option<Formula>,
}

impl Fault {
    /// `trace` is the run of `calls` on `task`, which is `code` under `spec`. Nothing unless it failed.
    pub fn locate(
        (code, spec): (&str, &Spec),
        task: &Task,
        calls: &[Call],
        trace: &Trace,
        has_time: &dyn Fn() -> bool,
    ) -> Option<Fault> {
        let Outcome::Failed(failure) = trace.run.outcome else { return None };
        let (layout, mut search, entry) =
            (Layout::of(code)?, Search::new(code, spec, calls)?, calls[trace.run.call].entry);
        let module = parse(&layout.plain);
        search.stay_shallow();
        let mend = search.next(WORK, has_time).and_then(|candidate| candidate.edits.into_iter().next());
        let clause = if let Cause::Property(index, _) = failure.cause {
            Some(search.hints.clauses[entry][index].clone())
        } else {
            None
        };
        let mut inquiry = Inquiry { outline: Outline::new(&layout, &module), search, trace, failure, clause };
        let (variables, slice) = inquiry.slice();
        let line_of = |step: &Step| layout.line(step.span.start.into());
        let origin = slice.first().map(|step| line_of(step)).or(trace.steps.last().map(line_of));
        let place = failure.span.filter(|span| span.source == 0 && inquiry.clause.is_none());
        let line =
            (mend.as_ref().map(|edit| edit.line)).or(place.map(|span| task.program.line(span))).or(origin).unwrap_or(1);
        let mut lines: Vec<usize> = slice.into_iter().map(line_of).chain([line]).collect();
        lines.sort_unstable();
        lines.dedup();
        // Short of a whole repair, an edit of that line which helps on this input is still a lead.
        let partial = inquiry.search.partial.iter().map(|own| &own.edits[0]).find(|edit| edit.line == line).cloned();
        let partial = partial.filter(|edit| edit.kind != EditKind::Removal);
        Some(Fault {
            line,
            step: trace.steps.iter().rposition(|step| line_of(step) == line && step.event != Event::Call),
            slice: lines,
            variables,
            guard: inquiry.guard(line),
            edit: mend.map(|edit| (edit, true)).or(partial.map(|edit| (edit, false))),
        })
    }
}

/// The innermost statement that a step belongs to.
fn site_of<'a>(outline: &'a Outline, step: &Step) -> Option<&'a Site<'a>> {
    let holds = |site: &&Site| site.stmt.range().contains(TextSize::new(step.span.start));
    outline.sites.iter().rfind(holds).filter(|_| step.event != Event::Call)
}

impl<'a> Inquiry<'a> {
    fn reads(&self, site: &Site) -> Vec<String> {
        let roots =
            site.places.iter().filter(|place| place.parent.is_none()).map(|place| self.outline.formula(place.expr));
        let own = site
            .stmt
            .as_aug_assign_stmt()
            .map(|update| &update.target)
            .or(site.stmt.as_assert_stmt().map(|own| &own.test));
        let formulas: Vec<Formula> = roots.chain(own.map(|expr| self.outline.formula(expr))).collect();
        formulas.iter().flat_map(Formula::variables).map(String::from).collect()
    }

    /// The variables that the failure reads, and the steps that their values came through, the last first.
    fn slice(&self) -> (Vec<String>, Vec<&'a Step>) {
        let last = self.trace.steps.last().and_then(|step| site_of(&self.outline, step));
        let mut start = Vec::new();
        let read = match &self.clause {
            Some(clause) => clause.variables().into_iter().map(String::from).collect(),
            None => last.map_or(Vec::new(), |site| self.reads(site)),
        };
        read.into_iter().for_each(|name| push_new(&mut start, name));
        let (mut wanted, mut sliced, mut tests) = (start.clone(), Vec::<&Step>::new(), Vec::new());
        for step in self.trace.steps.iter().rev() {
            let Some(site) = site_of(&self.outline, step) else { continue };
            let (effects, is_test) = (self.outline.effects(site), matches!(step.event, Event::Branch(_)));
            let written = effects.iter().filter_map(|(target, _)| target.root());
            let is_wanted = |name: &str| wanted.iter().any(|own| own == name);
            let writes = written.chain(step.changed.iter().map(|(name, _)| name.as_str())).any(is_wanted);
            let steers = is_test && sliced.iter().any(|own| site.stmt.range().contains(TextSize::new(own.span.start)));
            if writes || steers {
                // What is overwritten here no longer matters above. A callee's `return` feeds its caller.
                wanted.retain(|name| {
                    name.starts_with('<') || effects.iter().all(|(target, _)| target.name() != Some(name))
                });
                self.reads(site).into_iter().for_each(|name| push_new(&mut wanted, name));
                // `return total` only hands on what went wrong earlier.
                let hands_on = matches!(&effects[..], [(target, Some(value))] if *target == Formula::returned() && value.name().is_some());
                if is_test || hands_on { &mut tests } else { &mut sliced }.push(step);
            }
        }
        // A broken bound on a field is the fault of what wrote the field, not of the `return` after it.
        let is_named = |step: &&Step| step.changed.iter().any(|(name, _)| start.contains(name));
        let first = sliced.iter().copied().find(is_named);
        (start, first.into_iter().chain(sliced).chain(tests).collect())
    }

    /// What must hold before the last step for it not to raise.
    fn safeguards(&self, steps: &[Step]) -> Option<Formula> {
        let site = site_of(&self.outline, steps.last()?)?;
        let mut guards = self.outline.safeguards(site);
        match (site.stmt, steps, self.failure.cause) {
            (Stmt::Raise(_), [.., Step { span, event: Event::Branch(taken), .. }, _], _) => {
                let test = Formula::parse(&self.outline.layout.plain[span.start as usize..span.end as usize])?;
                guards.push(if *taken { test.negated() } else { test });
            }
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

    /// For each step from which one can be written down, the weakest precondition of the rest of the path.
    fn preconditions(&self) -> Vec<(&'a Step, Formula)> {
        let (steps, mut found) = (self.trace.last_call(), Vec::new());
        let Some(last) = steps.last() else { return found };
        let params = &self.search.suite.task.program.functions[steps[0].function].params;
        let mut goal = match &self.clause {
            // In a clause a parameter is the caller's value, whatever the body rebinds.
            Some(clause) => Some(clause.aged(&|name| {
                let rebinds =
                    |site: &Site| self.outline.effects(site).iter().any(|(target, _)| target.name() == Some(name));
                params.iter().any(|param| *param.name == *name) && self.outline.sites.iter().any(rebinds)
            })),
            None => self.safeguards(steps),
        };
        for (index, step) in steps.iter().enumerate().rev() {
            let (Some(site), Some(after)) = (site_of(&self.outline, step), &goal) else { continue };
            let is_inner = step.depth != last.depth || step.function != last.function;
            goal = match step.event {
                Event::Raise(_) => goal,
                Event::Return(_) if is_inner => goal,
                _ if is_inner
                    && self
                        .outline
                        .effects(site)
                        .iter()
                        .all(|(own, _)| own.root().is_none_or(|name| !name.contains('.'))) =>
                {
                    goal
                }
                _ => self.outline.before(site, after).filter(|own| own.size() < 8 * GUARD_SIZE_LIMIT),
            };
            // `old(x)` can be written as `x` only until something has changed it.
            let is_stale = |part: &&Formula| matches!(&part.op, Op::Old(name) if steps[..index].iter().flat_map(|own| &own.changed).any(|(own, _)| own == name));
            let parts = goal.iter().flat_map(|goal| goal.simplified(self.search.hints.integers).conjuncts());
            let parts = parts.filter(|part| !part.parts().iter().any(is_stale) && !part.mentions(&Formula::returned()));
            found
                .push((step, Formula::join(Op::And, parts.collect()).present().simplified(self.search.hints.integers)));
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
    fn guard(&mut self, line: usize) -> Option<Guard> {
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
