//! Subscripts, slices and the methods of lists.

use super::folds::{count, first};
use crate::exec::Executor;
use crate::heap::shared;
use crate::sym::{Seq, Sym};
use ir::{Exception, Method, View};
use smt::Term;

impl Executor<'_> {
    /// An index counted from the end if it is negative.
    fn wrap(&self, index: Term, len: Term) -> Term {
        if self.state.knows(index.at_least(0)) { index } else { index.at_least(0).ite(index, index + len) }
    }

    fn position(&mut self, index: &Sym, len: Term) -> Term {
        let index = self.integer(index);
        self.raise_if(!index.between(-len, len), Exception::INDEX);
        self.wrap(index, len)
    }

    /// A slice's bound, between `low` and `high`.
    pub(super) fn bound(&mut self, bound: &Sym, default: Term, len: Term, low: Term, high: Term) -> Term {
        let clamped = self.each(bound, &mut |this, bound| {
            if *bound == Sym::None {
                return Sym::Int(default);
            }
            let index = this.integer(bound);
            let index = this.wrap(index, len);
            let index = if this.state.knows(index.at_most(high)) { index } else { index.smaller(high) };
            Sym::Int(this.at_least(index, low))
        });
        clamped.as_int().unwrap_or(default)
    }

    /// What walking a value gives, for a caller that keeps none of it.
    pub fn peek_elements(&mut self, value: &Sym) -> Option<Seq> {
        match value {
            Sym::List(items) | Sym::TupleOf(items) => Some(items.clone()),
            Sym::Tuple(items) => Some(Seq::of(&items.iter().map(|item| self.state.copy(item)).collect::<Vec<_>>())),
            Sym::Str(text, _) => Some(Seq::new(text.len, |k| Sym::char(text.code(k)))),
            Sym::Set(table) | Sym::Dict(table) => self.entries(table, View::Keys),
            _ => self.stuck_on("walking a value whose type may not allow it"),
        }
    }

    pub fn elements(&mut self, value: &Sym) -> Option<Seq> {
        if let Sym::Tuple(_) = value {
            self.store(value);
        }
        self.peek_elements(value)
    }

    pub fn item(&mut self, base: &Sym, key: &Sym) -> Sym {
        let is_frozen = matches!(base, Sym::Frozen(_));
        self.each_read(&[base.clone(), key.clone()], &mut |this, values| match (&values[0], &values[1]) {
            (Sym::Tuple(items), key) => {
                let at = this.position(key, Term::int(items.len()));
                let item = Sym::union(items.iter().zip(0..).map(|(item, index)| (at.equals(index), item.clone())));
                if is_frozen { shared(&item) } else { item }
            }
            (Sym::List(items) | Sym::TupleOf(items), key) => shared(&items.at(this.position(key, items.len))),
            (Sym::Str(text, _), key) => Sym::char(text.code(this.position(key, text.len))),
            (Sym::Dict(table), key) => this.key_code(table, key).map_or(Sym::Never, |code| {
                this.raise_if(!table.has(code), Exception::KEY);
                shared(&table.value(code))
            }),
            _ => this.stuck("indexing a value whose type may not allow it"),
        })
    }

    /// The container with one item set to `value`, which holds no reference.
    pub fn with_item(&mut self, container: &Sym, key: &Sym, value: &Sym) -> Sym {
        match container {
            Sym::List(items) => {
                let at = self.position(key, items.len);
                Sym::List(Seq::new(items.len, |k| Sym::choose(k.equals(at), value, &items.at(k))))
            }
            Sym::Dict(table) => self.each_read(std::slice::from_ref(key), &mut |this, key| {
                this.key_code(table, &key[0]).map_or(Sym::Never, |code| Sym::Dict(table.with(&key[0], code, value)))
            }),
            _ => self.stuck("assigning to an item of this value"),
        }
    }

    pub fn remove_item(&mut self, container: &Sym, key: &Sym) -> (Sym, Sym) {
        if matches!(container, Sym::List(_) | Sym::Dict(_)) {
            self.item(container, key)
        } else {
            self.stuck("`del` on this value")
        };
        self.mutate(Method::Pop, container, std::slice::from_ref(key))
    }

    pub fn slice(&mut self, base: &Sym, bounds: &[Sym]) -> Sym {
        if let (Sym::Tuple(items), Some(bounds)) = (base, bounds.iter().map(Sym::known).collect::<Option<Vec<_>>>()) {
            let indexes = Sym::Tuple((0..items.len() as i64).map(Sym::int).collect());
            let picked =
                self.fold(&[indexes], |machine, indexes| machine.slice(&indexes[0], &bounds)).unwrap_or(Sym::Opaque);
            return picked.map_parts(&mut |index| {
                index.as_int().and_then(Term::as_i64).map_or(Sym::Opaque, |index| self.name(&items[index as usize]))
            });
        }
        let items = match base {
            Sym::Str(items, _) | Sym::List(items) | Sym::TupleOf(items) => items,
            _ => return self.stuck("slicing this value"),
        };
        let (len, step) = (items.len, if bounds[2] == Sym::None { 1.into() } else { self.integer(&bounds[2]) });
        self.raise_if(step.equals(0), Exception::VALUE);
        let result = self.branch(step.above(0), |this, is_forward| {
            let (low, high) = if is_forward { (0.into(), len) } else { (Term::int(-1), len - 1) };
            let (first, last) = if is_forward { (low, high) } else { (high, low) };
            let (start, stop) =
                (this.bound(&bounds[0], first, len, low, high), this.bound(&bounds[1], last, len, low, high));
            let part = Seq::new(this.range_count(start, stop, step), |k| items.at(start + step * k));
            match base {
                Sym::Str(..) => Sym::Str(part, None),
                Sym::List(_) => Sym::List(part),
                _ => Sym::TupleOf(part),
            }
        });
        self.note_copy(&result);
        result
    }

    pub fn with_slice(&mut self, container: &Sym, bounds: &[Sym], value: &Sym) -> Sym {
        let (Sym::List(items), Some(new)) = (container, self.list_of(value)) else {
            return self.stuck("assigning to a slice of this value");
        };
        let start = self.bound(&bounds[0], 0.into(), items.len, 0.into(), items.len);
        let stop = self.bound(&bounds[1], items.len, items.len, 0.into(), items.len).larger(start);
        Sym::List(items.window(0.into(), start).join(&new).join(&items.window(stop, (items.len - stop).larger(0))))
    }

    /// The elements of a value of any kind, for a new container.
    pub(super) fn list_of(&mut self, value: &Sym) -> Option<Seq> {
        let list = self.each_read(std::slice::from_ref(value), &mut |this, value| {
            this.elements(&value[0]).map_or(Sym::Never, Sym::List)
        });
        self.note_copy(&list);
        if let Sym::List(items) = list { Some(items) } else { None }
    }

    fn matches(&mut self, items: &Seq, item: &Sym) -> Box<dyn Fn(Term) -> Term> {
        self.at_each(items.len, |this, k| {
            if *items.item == Sym::Never { Term::bool(false) } else { this.equal(&items.at(k), item, true) }
        })
    }

    fn index_of(&mut self, items: &Seq, item: &Sym) -> Term {
        let at = first(items.len, self.matches(items, item));
        self.raise_if(at.at_least(items.len), Exception::VALUE);
        at
    }

    /// A method that changes its receiver: the new contents, and the result.
    pub fn mutate(&mut self, method: Method, container: &Sym, args: &[Sym]) -> (Sym, Sym) {
        let items = match container {
            Sym::List(items) => items,
            Sym::Set(_) | Sym::Dict(_) => return self.mutate_table(method, container, args),
            _ => return (self.stuck("this method on this value"), Sym::Never),
        };
        let without = |at: Term| {
            Seq::new((items.len - 1).larger(0), |k| Sym::choose(k.below(at), &items.at(k), &items.at(k + 1)))
        };
        let machine_int = |this: &mut Self, index: &Sym| {
            let index = this.integer(index);
            this.raise_if(!index.between(i64::MIN, Term::int(1u64 << 63)), Exception::OVERFLOW);
            Sym::Int(index)
        };
        let (changed, result) = match (method, args) {
            (Method::Append, [item]) => (Some(items.join(&Seq::of(&[self.store(item)]))), Sym::None),
            (Method::Extend, [more]) => (self.list_of(more).map(|more| items.join(&more)), Sym::None),
            (Method::Insert, [index, item]) => {
                let (index, item) = (machine_int(self, index), self.store(item));
                let at = self.bound(&index, 0.into(), items.len, 0.into(), items.len);
                (
                    Some(Seq::new(items.len + 1, |k| {
                        Sym::choose(k.below(at), &items.at(k), &Sym::choose(k.equals(at), &item, &items.at(k - 1)))
                    })),
                    Sym::None,
                )
            }
            (Method::Pop, []) => {
                self.raise_if(items.len.equals(0), Exception::INDEX);
                (Some(items.window(0.into(), (items.len - 1).larger(0))), self.take_out(&items.at(items.len - 1)))
            }
            (Method::Pop, [index]) => {
                let index = machine_int(self, index);
                let at = self.position(&index, items.len);
                (Some(without(at)), self.take_out(&items.at(at)))
            }
            (Method::Remove, [item]) => (Some(without(self.index_of(items, item))), Sym::None),
            (Method::Clear, []) => (Some(Seq::of(&[])), Sym::None),
            (Method::Reverse, []) => (Some(items.reversed()), Sym::None),
            (Method::Sort, [keys, reverse]) => return (self.sort(items, &self.state.read(keys), reverse), Sym::None),
            _ => (self.stuck_on("this method on a list"), Sym::Never),
        };
        (changed.map_or(Sym::Never, Sym::List), result)
    }

    pub(super) fn sort(&mut self, items: &Seq, keys: &Sym, reverse: &Sym) -> Sym {
        let (reverse, keys) = match (reverse, keys) {
            (Sym::Bool(reverse), Sym::List(keys)) => (reverse, Some(keys)),
            (Sym::Bool(reverse), Sym::None) => (reverse, None),
            _ => return self.stuck("this value for `key` or `reverse`"),
        };
        self.branch(*reverse, |this, reverse| this.sorted(items, keys, reverse).map_or(Sym::Never, Sym::List))
    }

    /// A method that leaves its receiver as it is.
    pub fn method(&mut self, method: Method, receiver: &Sym, args: &[Sym]) -> Sym {
        let receiver = self.state.read(receiver);
        let result = match (&receiver, method, args) {
            (Sym::Str(..), ..) => {
                return self.each_read(&[std::slice::from_ref(&receiver), args].concat(), &mut |this, operands| {
                    this.string_method(method, operands)
                });
            }
            (Sym::List(_), Method::Copy, []) => receiver.clone(),
            (Sym::Set(_) | Sym::Dict(_), ..) => self.table_method(method, &receiver, args),
            (Sym::List(_) | Sym::Tuple(_) | Sym::TupleOf(_), Method::Count | Method::Index, [item]) => {
                match (self.peek_elements(&receiver), method) {
                    (Some(items), Method::Index) => Sym::Int(self.index_of(&items, item)),
                    (Some(items), _) => {
                        let items = items.sorted_from.as_deref().map_or(&items, |(origin, _)| origin);
                        Sym::Int(count(items.len, self.matches(items, item)))
                    }
                    (None, _) => Sym::Never,
                }
            }
            (Sym::Int(int), Method::BitLength | Method::BitCount, []) => {
                Sym::Int(super::integers::bit_count(int.abs(), method == Method::BitCount))
            }
            (Sym::Float(float), Method::IsInteger, []) => {
                Sym::Bool(float.is_finite() & float.float_value().floor().to_real().equals(float.float_value()))
            }
            _ => self.stuck("this method on this value"),
        };
        self.note_copy(&result);
        result
    }
}
