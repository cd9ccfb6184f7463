//! Loops.

use super::cut::Cycle;
use super::iterate::Source;
use super::{Executor, Jump};
use crate::encode::Goal;
use crate::heap::State;
use crate::plan::Loops;
use crate::sym::Sym;
use ir::{Head, Loop, Node, Target};
use smt::Term;

/// A `for` with a known count up to this is written out, and needs no invariant.
const WRITE_OUT_LIMIT: i64 = 12;

struct Trip<'a> {
    looped: &'a Loop,
    source: Option<Source>,
    /// How many items there were at first.
    count: Term,
    /// The states in which the loop ends by itself.
    ends: Vec<State>,
}

impl Trip<'_> {
    /// Tests the head. The path that goes into the body stays; the other is returned, with the number of items.
    fn enter(&self, executor: &mut Executor, done: Term) -> (State, Term) {
        executor.span = self.looped.span;
        let items = self.source.as_ref().and_then(|source| executor.view(source));
        let count = items.as_ref().map_or(self.count, |items| items.len);
        let goes_on =
            if let Head::While(condition) = &self.looped.head { executor.test(condition) } else { done.below(count) };
        let ended = executor.state.under(!goes_on);
        executor.state = executor.state.under(goes_on);
        if let (Head::For { target, .. }, Some(items)) = (&self.looped.head, items) {
            let item = executor.take_out(&items.at(done));
            executor.assign(target, &item);
        }
        (ended, count)
    }

    fn body(&self, executor: &mut Executor) {
        let mark = executor.exits.len();
        executor.block(&self.looped.body);
        let continues = executor.take_exits(mark, |jump| *jump == Jump::Continue);
        executor.resume(continues);
    }
}

impl Cycle for Trip<'_> {
    fn arrive(&self, executor: &mut Executor, entry: &State, done: Term) {
        let (Head::For { target, position, .. }, Some(source)) = (&self.looped.head, &self.source) else { return };
        executor.state.set(*position, Sym::Int(source.position(done)));
        // An index that the body leaves alone is known exactly: it is that of the last trip.
        let index = match (target, source) {
            (Target::Local(slot), Source::Range(..)) => Some(*slot),
            (Target::Unpack(parts), Source::Enumerate(..)) if let [Target::Local(slot), _] = parts[..] => Some(slot),
            _ => None,
        };
        if let Some(slot) = index.filter(|slot| {
            Node::Loop(self.looped).collect(Node::assigns).iter().filter(|own| *own == slot).count() == 1
        }) {
            let earlier = if entry.locals[slot].contains(&|part| matches!(part, Sym::Ref(_))) {
                &Sym::Opaque
            } else {
                &entry.locals[slot]
            };
            executor.state.set(slot, Sym::choose(done.above(0), &Sym::Int(source.position(done - 1)), earlier));
        }
    }

    fn limit(&self, executor: &mut Executor, done: Term) {
        if self.source.as_ref().and_then(|source| executor.view(source)).is_some_and(|items| items.len == self.count) {
            executor.assume(done.at_most(self.count));
        }
    }

    fn run(&mut self, executor: &mut Executor, done: Term) {
        let (ended, count) = self.enter(executor, done);
        self.ends = vec![ended];
        self.body(executor);
        if let Some(items) =
            self.source.as_ref().filter(|_| !executor.state.is_dead()).and_then(|source| executor.view(source))
        {
            executor.require(items.len.at_most(count), Goal::Ends(None), self.looped.span);
        }
    }

    fn may_not_end(&self) -> bool {
        self.source.is_none()
    }
}

impl Executor<'_> {
    pub(super) fn repeat(&mut self, looped: &Loop) {
        let mut trip = Trip { looped, source: None, count: 0.into(), ends: Vec::new() };
        if let Head::For { iter, .. } = &looped.head {
            trip.source = self.source(iter);
            let Some(items) = trip.source.as_ref().and_then(|source| self.view(source)) else { return };
            trip.count = items.len;
        }
        let mark = self.exits.len();
        let few = trip
            .count
            .as_i64()
            .filter(|count| trip.source.is_some() && (*count <= WRITE_OUT_LIMIT || !self.open.is_empty()));
        match (self.plan.loops, few) {
            (Loops::Unroll(limit), _) => self.unroll(&mut trip, limit.max(few.unwrap_or(0) as usize)),
            (_, Some(count)) => self.unroll(&mut trip, count as usize),
            _ => {
                let frame = self.frames.last().map(|frame| (frame.function, frame.old.clone())).unwrap_or_default();
                self.sites.insert(looped.span, frame.0);
                self.cut(looped.span, &frame.1, &mut trip);
            }
        }
        let breaks = self.take_exits(mark, |jump| *jump == Jump::Break);
        trip.ends.into_iter().rev().for_each(|end| drop(self.rejoin(end, &Sym::Never, &Sym::Never)));
        self.block(&looped.orelse);
        self.resume(breaks);
    }

    fn unroll(&mut self, trip: &mut Trip, limit: usize) {
        for done in 0..=limit {
            if !self.proceeds() {
                return;
            }
            trip.ends.push(trip.enter(self, Term::int(done)).0);
            if done == limit {
                self.jump_if(Term::bool(true), Jump::Fail(Goal::Unwinds));
            }
            trip.body(self);
        }
    }
}
