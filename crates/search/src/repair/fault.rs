//! Which line is to blame for a failing run, and what would have had to be true there.

use super::edit::{Edit, EditKind, Layout};
use super::formula::Formula;
use super::guard::Guard;
use super::hints::push_new;
use super::outline::{Outline, Site, parse};
use super::search::Search;
use super::trace::{Event, Step, Trace};
use ir::{Call, Cause, Failure, Outcome, Task};
use python::Spec;
use ruff_text_size::{Ranged, TextSize};

/// For the search for one edit that mends the code. It is counted in steps, so that the answer is always the same.
const WORK: u64 = 6_000_000;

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

pub(super) struct Inquiry<'a> {
    pub outline: Outline<'a>,
    pub search: Search<'a>,
    pub trace: &'a Trace,
    pub failure: Failure,
    /// The broken clause.
    pub clause: Option<Formula>,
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
            (Layout::of(code)?, Search::new(code, spec, calls, &[])?, calls[trace.run.call].entry);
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
        // On a line of several statements, the one that the edit or the slice points at.
        let start = mend.as_ref().map(|edit| edit.site).or(slice.first().map(|step| step.span.start.into()));
        let rank = |step: &Step| {
            site_of(&inquiry.outline, step).map(|site| site.stmt.start()) == start || place == Some(step.span)
        };
        let on_line =
            trace.steps.iter().enumerate().filter(|(_, step)| line_of(step) == line && step.event != Event::Call);
        let step = on_line.max_by_key(|(_, step)| rank(step)).map(|(index, _)| index);
        let mut lines: Vec<usize> = slice.into_iter().map(line_of).chain([line]).collect();
        lines.sort_unstable();
        lines.dedup();
        // Short of a whole repair, an edit of that line which helps on this input is still a lead.
        let partial = inquiry.search.partial.iter().map(|own| &own.edits[0]).find(|edit| edit.line == line).cloned();
        let partial = partial.filter(|edit| edit.kind != EditKind::Removal);
        Some(Fault {
            line,
            step,
            slice: lines,
            variables,
            guard: inquiry.guard(line),
            edit: mend.map(|edit| (edit, true)).or(partial.map(|edit| (edit, false))),
        })
    }
}

/// The innermost statement that a step belongs to.
pub(super) fn site_of<'a>(outline: &'a Outline, step: &Step) -> Option<&'a Site<'a>> {
    let holds = |site: &&Site| site.stmt.range().contains(TextSize::new(step.span.start));
    outline.sites.iter().rfind(holds).filter(|_| step.event != Event::Call)
}

impl<'a> Inquiry<'a> {
    pub fn reads(&self, site: &Site) -> Vec<String> {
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
                let returned = site.stmt.as_return_stmt().and_then(|own| own.value.as_deref());
                let hands_on = returned.is_some_and(|value| self.outline.formula(value).name().is_some());
                if is_test || hands_on { &mut tests } else { &mut sliced }.push(step);
            }
        }
        // A broken bound on a field is the fault of what wrote the field, not of the `return` after it.
        let is_named = |step: &&Step| step.changed.iter().any(|(name, _)| start.contains(name));
        let first = sliced.iter().copied().find(is_named);
        (start, first.into_iter().chain(sliced).chain(tests).collect())
    }
}
