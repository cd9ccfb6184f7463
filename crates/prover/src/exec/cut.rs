//! Cutting a cycle: one iteration from an unknown state that meets the invariants stands for them all.

use super::Executor;
use super::clause::falls;
use crate::encode::Goal;
use crate::heap::{Cell, State, shared};
use crate::shape::{Fresh, unknown};
use crate::sym::{CellId, LENGTH, Seq, Sym, Table};
use ir::{Input, Name, Span};
use smt::{Sort, Term};

/// A state whose shape still grows after this many passes, such as a linked list, is not modelled.
const PASS_LIMIT: usize = 8;

/// Somewhere that can hold a reference.
#[derive(Clone)]
enum Holder {
    Local(usize),
    Field(CellId, Name),
}

impl Holder {
    fn all(state: &State) -> Vec<Holder> {
        let fields = state
            .heap
            .iter()
            .flat_map(|(id, cell)| cell.value.field_names(&Sym::None).into_iter().map(|name| Holder::Field(*id, name)));
        (0..state.locals.len()).map(Holder::Local).chain(fields).collect()
    }

    fn get(&self, state: &State) -> Sym {
        match self {
            Holder::Local(slot) => state.locals[*slot].clone(),
            Holder::Field(id, name) => state.read(&Sym::Ref(*id)).field(name),
        }
    }

    fn set(&self, state: &mut State, value: Sym) {
        match self {
            Holder::Local(slot) => state.set(*slot, value),
            Holder::Field(id, name) => {
                if let Sym::Object(_, fields) = &mut state.cell(*id).value {
                    fields.iter_mut().filter(|(own, _)| own == name).for_each(|field| field.1 = value.clone());
                }
            }
        }
    }
}

fn has_reference(value: &Sym) -> bool {
    value.contains(&|part| matches!(part, Sym::Ref(_)))
}

/// Makes the references of `back` those of `head`. Where that cannot be done, the holder goes by value from
/// `entry` on, and the result is false. A caller may be holding a field's object as an operand, unseen.
fn align(entry: &mut State, head: &State, back: &mut State, has_callers: bool) -> bool {
    let mut is_aligned = true;
    for holder in Holder::all(back)
        .into_iter()
        .filter(|holder| !matches!(holder, Holder::Field(id, _) if !head.heap.contains_key(id)))
    {
        let (before, after) = (holder.get(head), holder.get(back));
        if before == after || !has_reference(&before) && !has_reference(&after) {
            continue;
        }
        let is_private = |value: &Sym| matches!(value, Sym::Ref(id) if back.heap.get(id).is_some_and(|cell| cell.names == 1 && !has_reference(&cell.value)));
        let options = after.options();
        let contents = Sym::union(options.iter().map(|(guard, option)| (*guard, back.read(option))));
        match before {
            // A new object that nothing else refers to can take over the cell of the old one.
            Sym::Ref(id)
                if !(has_callers && matches!(holder, Holder::Field(..)))
                    && is_private(&before)
                    && options.iter().all(|(_, option)| is_private(option))
                    && contents.is_like(&head.read(&before)) =>
            {
                let is_frozen =
                    options.iter().any(|(_, option)| matches!(option, Sym::Ref(id) if back.heap[id].is_frozen));
                *back.cell(id) = Cell { value: contents, is_frozen, names: 1 };
                holder.set(back, before);
            }
            _ if has_reference(&before) => {
                let copy = entry.freeze(&holder.get(entry));
                holder.set(entry, shared(&copy));
                is_aligned = false;
            }
            _ => {
                let copy = back.freeze(&after);
                holder.set(back, shared(&copy));
            }
        }
    }
    is_aligned
}

/// `head`, with whatever an iteration can change made unknown. A part of it that differs from `entry` already is.
fn widen(fresh: &Fresh, entry: &Sym, head: &Sym, back: &Sym) -> Sym {
    let is_settled = |entry: &Sym, head: &Sym, back: &Sym| head != entry && head.covers(back);
    match (entry, head, back) {
        _ if head == back => head.clone(),
        (Sym::Object(..), Sym::Object(class, _), Sym::Object(..)) if head.is_like(back) => {
            let field =
                |name: Name| (name.clone(), widen(fresh, &entry.field(&name), &head.field(&name), &back.field(&name)));
            Sym::Object(*class, head.field_names(back).into_iter().map(field).collect())
        }
        (Sym::List(first), Sym::List(now), Sym::List(next)) => {
            let len =
                if now.len == next.len || now.len != first.len { now.len } else { unknown(Sort::Int, LENGTH, &[]) };
            let shape = Seq { item: now.item.widened(&next.item).into(), ..now.clone() };
            if len == now.len && (is_settled(&first.item, &now.item, &next.item) || len.as_i64() == Some(0)) {
                head.clone()
            } else {
                Sym::List(fresh.items(len, &shape, &[]))
            }
        }
        (Sym::Dict(first), Sym::Dict(now), Sym::Dict(next)) if now.order == next.order && first.order == now.order => {
            match is_settled(&first.value, &now.value, &next.value) {
                true => head.clone(),
                false => Sym::Dict(Table {
                    value: fresh.like(&now.value.widened(&next.value), &[now.code]).into(),
                    ..now.clone()
                }),
            }
        }
        (Sym::Dict(first), Sym::Dict(now), _) if first.order == now.order => fresh.like(&head.widened(back), &[]),
        _ if is_settled(entry, head, back) => head.clone(),
        _ => fresh.like(&head.widened(back), &[]),
    }
}

/// One trip round a cycle.
pub(crate) trait Cycle {
    /// Prepares a state in which `done` trips have been made, for the invariants to read.
    fn arrive(&self, executor: &mut Executor, entry: &State, done: Term);
    /// Assumes what is known of the number of trips.
    fn limit(&self, _executor: &mut Executor, _done: Term) {}
    /// Runs from the head, and leaves the state that comes back to it.
    fn run(&mut self, executor: &mut Executor, done: Term);
    /// Whether it needs a measure to end.
    fn may_not_end(&self) -> bool;
}

impl Executor<'_> {
    /// `head`, widened to cover `back`. Nothing if `entry` had to change instead.
    fn advance(&self, entry: &mut State, head: &State, mut back: State) -> Option<State> {
        let (fresh, mut next) = (self.fresh(), head.clone());
        if back.is_dead() {
            return Some(next);
        }
        align(entry, head, &mut back, self.frames.len() > 1).then_some(())?;
        for slot in 0..head.locals.len() {
            next.set(slot, widen(&fresh, &entry.locals[slot], &head.locals[slot], &back.locals[slot]));
        }
        for (id, cell) in head.heap.iter() {
            let after = &back.heap[id];
            let value = widen(&fresh, &entry.heap[id].value, &cell.value, &after.value);
            *next.cell(*id) =
                Cell { value, is_frozen: cell.is_frozen || after.is_frozen, names: cell.names.max(after.names) };
        }
        Some(next)
    }

    /// The state that the cycle starts from, and the one at its head after any number of trips.
    fn find_head(&mut self, cycle: &mut dyn Cycle, done: Term) -> Option<(State, State)> {
        let mut entry = self.state.clone();
        let mut head = entry.clone();
        for _ in 0..PASS_LIMIT {
            let saved =
                (self.exits.len(), self.obligations.len(), self.facts, std::mem::replace(&mut self.is_trial, true));
            self.state = head.clone();
            cycle.arrive(self, &entry, done);
            cycle.limit(self, done);
            cycle.run(self, done);
            self.exits.truncate(saved.0);
            self.obligations.truncate(saved.1);
            (self.facts, self.is_trial) = (saved.2, saved.3);
            let back = std::mem::replace(&mut self.state, entry.clone());
            match self.advance(&mut entry, &head, back) {
                Some(next) if next == head => return Some((entry, head)),
                next => head = next.unwrap_or_else(|| entry.clone()),
            }
        }
        self.stuck_on("a loop whose values keep changing shape")
    }

    /// Leaves the path dead: the ways out are among the exits. `old` are the arguments on entry.
    pub(crate) fn cut(&mut self, site: Span, old: &[Sym], cycle: &mut dyn Cycle) {
        let (entry, done) = (self.state.clone(), Term::var_in(Sort::Int, smt::Range::NATURAL));
        self.span = site;
        if !self.open.is_empty() {
            self.stuck("a loop inside a quantifier or a recursive function");
            return;
        }
        let Some((mut start, head)) = self.find_head(cycle, done) else { return };
        let plan = self.plan.sites.get(&site).filter(|_| !self.is_trial);
        let (settled, measures) = plan.map_or((0, &[][..]), |plan| (plan.invariants.len(), &plan.measures[..]));
        let invariants: Vec<&ir::Clause> =
            plan.iter().flat_map(|plan| plan.invariants.iter().chain(&plan.guesses)).collect();
        let at_entry: Vec<Sym> = entry
            .locals
            .iter()
            .map(|local| if plan.is_some() { shared(&entry.copy(local)) } else { Sym::Unbound })
            .collect();
        let reader = |state: &State| {
            let (locals, at_entry) = (state.locals.clone(), &at_entry);
            move |input: Input| {
                match input {
                    Input::Now(slot) => locals.get(slot).cloned(),
                    Input::Entry(slot) => at_entry.get(slot).cloned(),
                    Input::Old(slot) => old.get(slot).cloned(),
                    Input::Result => None,
                }
                .unwrap_or(Sym::Opaque)
            }
        };
        let check = |this: &mut Self, is_initial: bool| {
            for (index, invariant) in invariants.iter().enumerate() {
                let holds = this.claim(invariant, &reader(&this.state)).holds();
                this.require(holds, Goal::Invariant { index, is_initial }, site);
                // Where an earlier invariant fails, so does the proof, whatever becomes of the later ones.
                if index < settled {
                    this.state.learn(holds);
                }
            }
        };
        self.state = entry.clone();
        cycle.arrive(self, &entry, 0.into());
        check(self, true);

        self.state = head.clone();
        cycle.arrive(self, &entry, done);
        cycle.limit(self, done);
        let now = reader(&self.state);
        for (index, invariant) in invariants.iter().enumerate() {
            let switch = if index >= settled {
                *self.switches.entry((site, index)).or_insert_with(|| Term::var(Sort::Bool))
            } else {
                Term::bool(true)
            };
            let holds = self.claim(invariant, &now).may_hold();
            self.assume(switch.implies(holds));
        }
        let before: Vec<_> = measures.iter().map(|measure| self.measure(measure, &now)).collect();
        cycle.run(self, done);
        if self.state.is_dead() {
            return;
        }
        // With the invariants known, this trip may have gone where the trials were stuck, and changed more.
        if self.advance(&mut start, &head, self.state.clone()).as_ref() != Some(&head) {
            self.stuck("a loop whose values keep changing shape");
            return;
        }
        cycle.arrive(self, &entry, done + 1);
        check(self, false);
        let next = reader(&self.state);
        for (index, (measure, (before, was_defined))) in measures.iter().zip(before).enumerate() {
            let (after, is_defined) = self.measure(measure, &next);
            self.require(was_defined & is_defined & falls(&before, &after), Goal::Ends(Some(index)), site);
        }
        self.require(Term::bool(!measures.is_empty() || !cycle.may_not_end()), Goal::Ends(None), site);
        self.state.path = Term::bool(false);
    }
}
