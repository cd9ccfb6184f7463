//! Comprehensions, `all` and `any`: written out when their length is known, and quantified otherwise.

use super::iterate::Source;
use super::{Executor, Exit, Jump};
use crate::ops::filtered;
use crate::sym::{Seq, Sym};
use ir::{Collect, Comprehension, Level, Node};
use smt::{Term, any, forall};

const WRITE_OUT_LIMIT: i64 = 32;

fn nothing(collect: Collect) -> Sym {
    match collect {
        Collect::All | Collect::Any => Sym::Bool(Term::bool(collect == Collect::All)),
        Collect::List | Collect::First => Sym::List(Seq::of(&[])),
    }
}

/// Whether the walk goes on after `result`.
fn goes_on(collect: Collect, result: &Sym) -> Term {
    match (collect, result) {
        (Collect::All, Sym::Bool(holds)) => *holds,
        (Collect::Any, Sym::Bool(holds)) => !*holds,
        (Collect::First, Sym::List(found)) => found.len.equals(0),
        _ => Term::bool(true),
    }
}

/// The result of a body at a placeholder, and how it can end.
pub(crate) struct Opened {
    pub value: Sym,
    pub completes: Term,
    pub exits: Vec<Exit>,
}

impl Executor<'_> {
    /// Runs `body` with `placeholders` in scope. It must leave every existing object as it was.
    pub fn opened(&mut self, placeholders: &[Term], body: impl FnOnce(&mut Self) -> Sym) -> Opened {
        let (before, mark, open) = (self.state.clone(), self.exits.len(), self.open.len());
        self.state.learn(self.state.path);
        self.state.path = Term::bool(true);
        self.open.extend(placeholders);
        let value = body(self);
        if !self.state.keeps(&before) {
            self.stuck("changing an object inside a comprehension, a clause or a recursive call");
        }
        self.open.truncate(open);
        let mut exits = self.exits.split_off(mark);
        for exit in exits.iter_mut().filter(|exit| !exit.state.keeps(&before)) {
            exit.jump = Jump::Fail(crate::encode::Goal::Modelled(
                "changing an object inside a comprehension, a clause or a recursive call",
            ));
        }
        let inner = std::mem::replace(&mut self.state, before);
        for (id, cell) in inner
            .heap
            .iter()
            .filter(|(id, _)| self.state.heap.contains_key(id))
            .map(|(id, cell)| (*id, cell.is_frozen))
            .collect::<Vec<_>>()
        {
            self.state.cell(id).is_frozen |= cell;
        }
        Opened { value, completes: inner.path, exits }
    }

    pub(super) fn comprehend(&mut self, whole: &Comprehension, levels: &[Level]) -> Sym {
        let Some(level) = levels.first() else {
            if matches!(whole.collect, Collect::All | Collect::Any) {
                return Sym::Bool(self.test(&whole.element));
            }
            let value = self.eval(&whole.element);
            let value = self.store(&value);
            return Sym::List(Seq::new(1.into(), |_| value));
        };
        let Some(source) = self.source(&level.iter) else { return Sym::Never };
        let Some(items) = self.view(&source) else { return Sym::Never };
        let before = self.state.clone();
        match items.items(WRITE_OUT_LIMIT) {
            Some(items) => items.iter().fold(nothing(whole.collect), |so_far, item| {
                let result = self.branch(goes_on(whole.collect, &so_far), |this, taken| {
                    match (taken.then(|| this.visit(whole, levels, item, 0)), &so_far) {
                        (Some(Sym::List(more)), Sym::List(so_far)) if whole.collect == Collect::List => {
                            Sym::List(so_far.join(&more))
                        }
                        (next, _) => next.unwrap_or_else(|| so_far.clone()),
                    }
                });
                // The items were read once, ahead of the walk.
                if self.state.keeps(&before) || matches!(source, Source::Range(..) | Source::Fixed(_)) {
                    result
                } else {
                    self.stuck("changing an object inside a comprehension")
                }
            }),
            None => self.quantify(whole, levels, &source, &items),
        }
    }

    /// One item's part of the result, from filter number `filter` on.
    fn visit(&mut self, whole: &Comprehension, levels: &[Level], item: &Sym, filter: usize) -> Sym {
        if filter == 0 {
            let item = self.take_out(item);
            self.assign(&levels[0].target, &item);
        }
        let Some(condition) = levels[0].filters.get(filter) else { return self.comprehend(whole, &levels[1..]) };
        let condition = self.test(condition);
        self.branch(
            condition,
            |this, taken| if taken { this.visit(whole, levels, item, filter + 1) } else { nothing(whole.collect) },
        )
    }

    fn quantify(&mut self, whole: &Comprehension, levels: &[Level], source: &Source, items: &Seq) -> Sym {
        // What `:=` carries from one item to the next is not followed.
        let parts = levels.iter().flat_map(|level| &level.filters).chain([&whole.element]);
        for slot in parts
            .flat_map(|part| Node::Expr(part).collect(|node| node.assigns().filter(|_| matches!(node, Node::Expr(_)))))
        {
            let is_set = crate::shape::unknown(smt::Sort::Bool, smt::Range::ANY, &self.open);
            let may_be_unset = self.state.locals[slot].options().iter().any(|(_, option)| *option == Sym::Unbound);
            self.state.set(slot, Sym::choose(is_set | Term::bool(!may_be_unset), &Sym::Opaque, &Sym::Unbound));
        }
        // Over a plain range, the quantifier's variable is the value itself: that matches other uses of it best.
        let low = match source {
            Source::Range(first, step, _)
                if step.as_i64() == Some(1) && matches!(whole.collect, Collect::All | Collect::Any) =>
            {
                *first
            }
            _ => 0.into(),
        };
        let (k, high) = (Term::local(self.state.knows(low.at_least(0))), low + items.len.unclamped());
        let Opened { value, completes, exits } = self.opened(&[k], |this| {
            this.state.learn(k.between(low, high));
            this.visit(whole, levels, &items.at(k - low), 0)
        });

        let passes = completes & goes_on(whole.collect, &value);
        let is_lazy = whole.collect != Collect::List;
        let is_first = if is_lazy || self.catches && exits.len() > 1 {
            forall(low, k, |j| passes.replace(k, j))
        } else {
            Term::bool(true)
        };
        let (all_pass, before) = (passes.bind(k, low, high), self.state.clone());
        let mut leaves = Vec::new();
        for exit in exits {
            leaves.push(!(!(exit.state.path & is_first)).bind(k, low, high));
            (self.state, self.span) = (before.clone(), exit.span);
            self.jump_if(leaves[leaves.len() - 1], exit.jump);
        }
        self.state = before.under(if is_lazy { all_pass | !any(leaves) } else { all_pass });

        match (whole.collect, value) {
            (Collect::All, _) => Sym::Bool(all_pass),
            (Collect::Any, _) => Sym::Bool(!all_pass),
            (_, Sym::Never) => nothing(whole.collect),
            (Collect::First, Sym::List(found)) => {
                let first = crate::ops::first(items.len, |j| !passes.replace(k, j));
                Sym::List(Seq::new(first.below(items.len).ite(1.into(), 0.into()), |_| {
                    found.at(0.into()).replace(k, first)
                }))
            }
            (_, Sym::List(part)) if part.len.range().high <= 1.0 => {
                let mapped = Seq::new(items.len, |j| part.at(0.into()).replace(k, j));
                Sym::List(filtered(&mapped, |j| part.len.equals(1).replace(k, j)))
            }
            _ => self.stuck("a comprehension with several `for`s over unknown lengths"),
        }
    }
}
