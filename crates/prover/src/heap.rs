//! The state of one merged path, and how mutable objects are told apart.
//!
//! A named object is a cell, so aliases among variables and fields are exact. Inside a list or a dict, objects are
//! kept by value. That is exact as long as they never change, or are never shared; a program that needs both is stuck.

use crate::sym::{CellId, Sym};
use smt::{Term, all};
use std::collections::BTreeMap;
use std::rc::Rc;

const DEPTH_LIMIT: u32 = 8;

#[derive(Clone, PartialEq)]
pub(crate) struct Cell {
    pub value: Sym,
    /// A copy of its value stands for it somewhere, so it must not change.
    pub is_frozen: bool,
    /// How many variables and fields have been bound to it; any number from 2 up means "several".
    pub names: u8,
}

#[derive(Clone, PartialEq)]
pub(crate) struct State {
    /// When this point is reached.
    pub path: Term,
    /// What has been assumed on the way here. It only saves making terms that the solver would rule out.
    pub known: Term,
    pub locals: Rc<Vec<Sym>>,
    pub heap: Rc<BTreeMap<CellId, Cell>>,
}

impl State {
    pub fn is_dead(&self) -> bool {
        self.path.is_false()
    }

    pub fn under(&self, condition: Term) -> State {
        State { path: self.path & condition, ..self.clone() }
    }

    /// `fact` must be one that every obligation from here on assumes.
    pub fn learn(&mut self, fact: Term) {
        self.known = self.known & fact;
    }

    /// Whether the path or what is known says `fact` in so many words, or says a tighter bound.
    pub fn knows(&self, fact: Term) -> bool {
        fact.is_true() || fact.follows_through(&[self.path.conjuncts(), self.known.conjuncts()].concat(), 2)
    }

    pub fn cell(&mut self, id: CellId) -> &mut Cell {
        Rc::make_mut(&mut self.heap).entry(id).or_insert(Cell { value: Sym::Opaque, is_frozen: true, names: 2 })
    }

    pub fn set(&mut self, slot: usize, value: Sym) {
        Rc::make_mut(&mut self.locals)[slot] = value;
    }

    /// What a reference refers to.
    pub fn read(&self, value: &Sym) -> Sym {
        match value {
            Sym::Ref(id) => self.heap.get(id).map_or(Sym::Opaque, |cell| cell.value.clone()),
            Sym::Frozen(inner) => (**inner).clone(),
            _ => value.clone(),
        }
    }

    /// The whole of `value` as it is now, with no reference left in it.
    pub fn copy(&self, value: &Sym) -> Sym {
        self.copy_noting(value, DEPTH_LIMIT, &mut Vec::new())
    }

    fn copy_noting(&self, value: &Sym, depth: u32, cells: &mut Vec<CellId>) -> Sym {
        match value {
            Sym::Ref(id) => {
                cells.push(*id);
                if depth == 0 { Sym::Opaque } else { self.copy_noting(&self.read(value), depth - 1, cells) }
            }
            Sym::Frozen(inner) => (**inner).clone(),
            _ => value.map_parts(&mut |part| self.copy_noting(part, depth, cells)),
        }
    }

    /// Like [`State::copy`], for a copy that takes the object's place: the cells in it must not change from now on.
    pub fn freeze(&mut self, value: &Sym) -> Sym {
        let mut cells = Vec::new();
        let copy = self.copy_noting(value, DEPTH_LIMIT, &mut cells);
        cells.into_iter().for_each(|id| self.cell(id).is_frozen = true);
        copy
    }

    /// Joins two paths that exclude each other. Also gives the condition that tells the first from the second.
    pub fn merge(self, other: State) -> (State, Term) {
        if self.is_dead() || other.is_dead() {
            let is_first = other.is_dead();
            return (if is_first { self } else { other }, Term::bool(is_first));
        }
        let (first, second) = (self.path.conjuncts(), other.path.conjuncts());
        let (common, first): (Vec<Term>, Vec<Term>) =
            first.into_iter().partition(|part| second.binary_search(part).is_ok());
        let second: Vec<Term> = second.into_iter().filter(|part| common.binary_search(part).is_err()).collect();
        let (in_first, in_second) = (all(first.iter().copied()), all(second.iter().copied()));
        // A test that one path passed and the other failed says it most plainly.
        let test = first.iter().copied().find(|part| second.contains(&!*part));
        let test = test.unwrap_or(if first.len() <= second.len() { in_first } else { !in_second });
        let theirs = other.known.conjuncts();
        let known = if self.known == other.known {
            self.known
        } else {
            all(self.known.conjuncts().into_iter().filter(|part| theirs.contains(part)))
        };
        let mut state = State { path: all(common) & (in_first | in_second), known, ..self };
        if !Rc::ptr_eq(&state.locals, &other.locals) {
            state.locals =
                Rc::new(state.locals.iter().zip(other.locals.iter()).map(|(a, b)| Sym::choose(test, a, b)).collect());
        }
        if !Rc::ptr_eq(&state.heap, &other.heap) {
            for (id, b) in other.heap.iter() {
                let merged = |a: &Cell| Cell {
                    value: Sym::choose(test, &a.value, &b.value),
                    is_frozen: a.is_frozen || b.is_frozen,
                    names: a.names.max(b.names),
                };
                let cell = state.heap.get(id).map_or_else(|| b.clone(), merged);
                *state.cell(*id) = cell;
            }
        }
        (state, test)
    }

    /// Whether every object of `earlier` still has the value that it had there.
    pub fn keeps(&self, earlier: &State) -> bool {
        Rc::ptr_eq(&self.heap, &earlier.heap)
            || earlier.heap.iter().all(|(id, cell)| self.heap.get(id).is_none_or(|now| now.value == cell.value))
    }
}

/// A copy, as something that others may refer to.
pub(crate) fn shared(copy: &Sym) -> Sym {
    if copy.is_container() { Sym::Frozen(Rc::new(copy.clone())) } else { copy.map_parts(&mut shared) }
}
