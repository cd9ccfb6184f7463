//! A best-first search for edits after which the code passes every test.

use super::edit::{Edit, Layout};
use super::hints::{Hints, push_new};
use super::kinds::Kinds;
use super::outline::{Outline, Site, parse};
use super::suite::{Score, Suite};
use super::templates;
use crate::inputs::{Effort, Generator};
use ir::{Call, Exception, ExprKind, Node, Task};
use python::Spec;
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;

/// Edits in one repair.
const DEPTH_LIMIT: usize = 5;
/// Partial repairs kept, and built upon.
const BEAM: usize = 12;
const EXPANSION_LIMIT: usize = 16;
/// Statements edited in one version of the code: the most suspicious.
const SITE_LIMIT: usize = 40;
/// What it costs to change the outcome of every input that was right already.
const DRIFT_COST: u32 = 60;
/// What it costs to leave a variable unread or a statement unreachable.
const WASTE_COST: u32 = 16;
/// Once a repair is in hand, this many partial ones may still be built upon, if they cost this much less.
const POLISH_LIMIT: usize = 4;
const POLISH_MARGIN: u32 = 20;

/// A version of the code, and the edits that lead to it, with their lines as they are in the original.
#[derive(Clone)]
pub struct Candidate {
    pub code: String,
    pub edits: Vec<Edit>,
    /// For each edit, its line and how many lines it added.
    shifts: Vec<(usize, isize)>,
    pub(super) score: Score,
}

impl Candidate {
    /// Of the tested inputs that met the contract before, the percentage that now have another outcome.
    pub fn drift(&self) -> u32 {
        self.score.drift
    }

    /// The same edits made in `whole`. They were found in `part`, which is `whole` with some lines left blank.
    pub fn applied_to(&self, part: &str, whole: &str) -> Option<String> {
        let step = |(part, whole): (String, String), edit: &Edit| {
            let (part, whole) = (Layout::of(&part)?, Layout::of(&whole)?);
            Some((part.apply(edit), whole.apply(&whole.adopt(&part, edit)?)))
        };
        self.edits.iter().try_fold((part.into(), whole.into()), step).map(|(_, whole)| whole)
    }

    fn cost(&self) -> u32 {
        self.outlay() + WASTE_COST * self.score.waste
    }

    /// The part of the cost that a further edit is not likely to lower.
    fn outlay(&self) -> u32 {
        let drift = if self.score.drift == 0 { 0 } else { 6 + self.score.drift * DRIFT_COST / 100 };
        self.edits.iter().map(|edit| edit.cost).sum::<u32>() + drift
    }

    fn child(&self, edit: &Edit, code: String, score: Score) -> Candidate {
        let undo = |line: usize, (at, added): &(usize, isize)| line.saturating_add_signed(-added).max(*at.min(&line));
        let line = self
            .shifts
            .iter()
            .rev()
            .fold(edit.line, |line, shift| if line > shift.0 { undo(line, shift) } else { line });
        let added = code.lines().count() as isize - self.code.lines().count() as isize;
        let edits = [&self.edits[..], &[Edit { line, ..edit.clone() }]].concat();
        Candidate { code, edits, shifts: [&self.shifts[..], &[(edit.line, added)]].concat(), score }
    }
}

pub struct Search<'a> {
    spec: &'a Spec,
    pub(super) suite: Suite,
    pub(super) hints: Hints,
    kinds: Kinds,
    /// The functions that are not to be edited.
    frozen: Vec<String>,
    /// The version being edited, and the edits left to try on it, the likeliest last.
    parent: Candidate,
    layout: Layout,
    pending: Vec<Edit>,
    /// Versions that do better than their parents, and versions that pass every test.
    pub(super) partial: Vec<Candidate>,
    passing: Vec<Candidate>,
    seen: FxHashSet<u64>,
    expansions_left: usize,
    polishes_left: usize,
    /// Whether the code only crashes, under a contract that says nothing of its results. They must then stay.
    keeps_results: bool,
    /// The least waste of any version so far.
    least_waste: u32,
    /// The first score's total.
    start: u32,
    /// Versions that were run.
    pub tried: usize,
}

/// The functions that a contract calls. To edit one would be to edit the contract.
pub fn contract_functions(task: &Task) -> Vec<String> {
    let (functions, mut names) = (&task.program.functions, Vec::new());
    let clauses = task.entries.iter().flat_map(|entry| entry.requires.iter().chain(&entry.ensures));
    let mut open: Vec<Node> = clauses.map(|property| Node::Expr(&property.clause.expr)).collect();
    while let Some(node) = open.pop() {
        open.extend(node.children());
        let name = match if let Node::Expr(expr) = node { &*expr.kind } else { continue } {
            ExprKind::Call(id, _) => &functions[*id].name,
            ExprKind::Method(_, name, ..) | ExprKind::Attribute(_, name) => name,
            _ => continue,
        };
        let is_subject = task.class.is_none() && functions[task.entries[0].function].name == *name;
        if !is_subject && !names.contains(&name.to_string()) {
            names.push(name.to_string());
            let bodies = functions.iter().filter(|own| own.name == *name).filter_map(|own| own.body.as_deref());
            open.extend(bodies.map(Node::Block));
        }
    }
    // `len(self)` and its like call these without naming them.
    names.extend(["__len__", "__bool__", "__eq__", "__contains__", "__getitem__"].map(String::from));
    names.retain(|name| task.class.is_some() || *functions[task.entries[0].function].name != **name);
    names
}

impl<'a> Search<'a> {
    /// `failing` is an input on which `code` breaks `spec`. `frozen` names what other contracts call.
    pub fn new(code: &str, spec: &'a Spec, failing: &[Call], frozen: &[String]) -> Option<Search<'a>> {
        let mut suite = Suite::new(code, spec, failing)?;
        let parent = Candidate { code: code.into(), edits: Vec::new(), shifts: Vec::new(), score: suite.score(None)? };
        let task = python::lower(code, spec).ok()?.task;
        let crashes = matches!(suite.run(&suite.tests[0]).result, Some(Err(raised)) if raised != Exception::ASSERTION);
        let mut search = Search {
            keeps_results: crashes && task.entries.iter().all(|entry| entry.ensures.is_empty()),
            spec,
            kinds: suite.kinds(),
            suite,
            hints: Hints::of(&task),
            frozen: [&contract_functions(&task), frozen].concat(),
            start: parent.score.total().max(1),
            least_waste: parent.score.waste,
            parent,
            layout: Layout::of(code)?,
            pending: Vec::new(),
            partial: Vec::new(),
            passing: Vec::new(),
            seen: FxHashSet::from_iter([FxBuildHasher.hash_one(code)]),
            expansions_left: EXPANSION_LIMIT,
            polishes_left: POLISH_LIMIT,
            tried: 0,
        };
        search.expand()?;
        Some(search)
    }

    /// Keeps the search to single edits.
    pub(super) fn stay_shallow(&mut self) {
        self.expansions_left = 0;
    }

    /// Lists the edits of the parent, dearer where a statement has less to do with the failures.
    fn expand(&mut self) -> Option<()> {
        self.pending.clear();
        self.suite.load(&self.parent.code)?;
        let layout = Layout::of(&self.parent.code)?;
        let (module, coverage, faults) = (parse(&layout.plain), self.suite.coverage(), &self.parent.score.faults);
        let (outline, failing) = (Outline::new(&layout, &module), faults.iter().filter(|fault| **fault > 0).count());
        let doubt = |site: &Site| {
            // A `pass` leaves no trace, so what is around it speaks for it.
            let range = match (site.stmt, site.block) {
                (Stmt::Pass(_), [first, .., last]) => first.range().cover(last.range()),
                (Stmt::Pass(_), _) => site.parent.map_or(site.function.range(), Ranged::range),
                (stmt, _) => stmt.range(),
            };
            let range = range.start().to_u32()..range.end().to_u32();
            let ran = coverage.iter().zip(faults).filter(|(own, _)| own.touches(range.clone()));
            let (all, failed) =
                ran.fold((0, 0), |(all, failed), (_, fault)| (all + 1, failed + usize::from(*fault > 0)));
            (failed > 0).then(|| (4 - 4 * failed / all + if failed < failing { 12 } else { 0 }) as u32)
        };
        let editable = outline.sites.iter().filter(|site| !self.frozen.iter().any(|name| *name == *site.function.name));
        let mut sites: Vec<(u32, &Site)> = editable.filter_map(|site| Some((doubt(site)?, site))).collect();
        sites.sort_by_key(|(doubt, _)| *doubt);
        let mut raises = Vec::new();
        self.spec.raises.texts().into_iter().for_each(|name| push_new(&mut raises, name.trim()));
        let mut edits: Vec<Edit> = Vec::new();
        for (doubt, site) in sites.into_iter().take(SITE_LIMIT) {
            let own = templates::edits(&outline, &self.hints, &self.kinds, &raises, site);
            edits.extend(own.into_iter().map(|edit| Edit { cost: edit.cost + doubt, ..edit }));
        }
        // Of two equal edits the later wins: a guard belongs just before what it guards.
        edits.sort_by_key(|edit| (edit.cost, std::cmp::Reverse(edit.site)));
        edits.reverse();
        (self.layout, self.pending) = (layout, edits);
        Some(())
    }

    fn rescore(&mut self, candidate: &mut Candidate) {
        if candidate.score.faults.len() < self.suite.tests.len()
            && let Some(score) = self.suite.load(&candidate.code).and_then(|()| self.suite.score(None))
        {
            candidate.score = score;
        }
    }

    fn file(&mut self, candidate: Candidate) {
        if self.keeps_results && candidate.drift() > 0 {
            return;
        }
        self.least_waste = self.least_waste.min(candidate.score.waste);
        if candidate.score.total() == 0 {
            self.passing.push(candidate);
            self.passing.sort_by_key(Candidate::cost);
        } else if candidate.edits.len() < DEPTH_LIMIT {
            self.partial.push(candidate);
            self.partial.sort_by_key(|own| 150 * own.score.total() / self.start + own.cost());
            self.partial.truncate(BEAM);
        }
    }

    /// Takes note that a candidate fails on `calls`. It may still be half of a repair.
    pub fn refute(&mut self, mut candidate: Candidate, calls: &[Call]) {
        self.suite.load(&candidate.code);
        self.suite.add(calls);
        let mut parent = self.parent.clone();
        self.rescore(&mut parent);
        self.parent = parent;
        self.rescore(&mut candidate);
        if candidate.score.total() > 0 {
            self.file(candidate);
        }
    }

    /// The cheapest candidate that passes the suite, if it also survives a search for inputs of its own.
    fn challenge(&mut self, has_time: &dyn Fn() -> bool) -> Option<Candidate> {
        let mut candidate = self.passing.remove(0);
        self.rescore(&mut candidate);
        if candidate.score.total() > 0 {
            self.file(candidate);
            return None;
        }
        let task = python::lower(&candidate.code, self.spec).ok()?.task;
        self.suite.work += Effort::MEDIUM.total_fuel / 4;
        let Some(failing) = Generator::new(&task).search(Effort::MEDIUM, has_time) else { return Some(candidate) };
        self.refute(candidate, &failing.calls);
        None
    }

    /// Makes the most promising partial repair that costs under `limit` the parent. False if there is none.
    fn descend(&mut self, limit: u32) -> bool {
        if self.expansions_left == 0 {
            return false;
        }
        for mut candidate in std::mem::take(&mut self.partial) {
            self.rescore(&mut candidate);
            self.file(candidate);
        }
        let Some(next) = self.partial.iter().position(|own| own.cost() < limit) else { return false };
        (self.parent, self.expansions_left) = (self.partial.remove(next), self.expansions_left - 1);
        self.expand();
        true
    }

    /// The next version that no test refutes, the likeliest first. Nothing when ideas, time or `work` run out.
    pub fn next(&mut self, work: u64, has_time: &dyn Fn() -> bool) -> Option<Candidate> {
        while has_time() {
            if self.suite.work > work {
                (self.pending, self.expansions_left) = (Vec::new(), 0);
            }
            // Waste that no edit has been seen to lessen is no reason to look further.
            let allowance = WASTE_COST * self.least_waste;
            let floor = self.pending.last().map_or(u32::MAX, |edit| self.parent.outlay() + edit.cost);
            if let Some(cost) =
                self.passing.first().map(Candidate::cost).filter(|cost| *cost <= floor.saturating_add(allowance))
            {
                // Two plain edits can beat one clumsy one.
                if self.polishes_left > 0 && self.descend(cost.saturating_sub(POLISH_MARGIN)) {
                    self.polishes_left -= 1;
                } else if let Some(candidate) = self.challenge(has_time) {
                    return Some(candidate);
                }
            } else if let Some(edit) = self.pending.pop() {
                let code = self.layout.apply(&edit);
                if !self.seen.insert(FxBuildHasher.hash_one(&code)) {
                    continue;
                }
                self.tried += 1;
                if let Some(score) = self.suite.load(&code).and_then(|()| self.suite.score(Some(&self.parent.score))) {
                    self.file(self.parent.child(&edit, code, score));
                }
            } else if !self.descend(u32::MAX) {
                break;
            }
        }
        None
    }
}
