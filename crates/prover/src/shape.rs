//! Unknown values of a given shape. A value serves as its own shape.

use crate::sym::{LENGTH, Seq, Sym, Table};
use ir::{Program, Type};
use smt::{Func, Range, Sort, Term};
use std::rc::Rc;

/// An unknown that depends on `args`, which must hold every placeholder in scope.
pub(crate) fn unknown(sort: Sort, range: Range, args: &[Term]) -> Term {
    if args.is_empty() {
        Term::var_in(sort, range)
    } else {
        Func::new(args.iter().map(|arg| arg.sort()).collect(), sort, range).apply(args)
    }
}

fn and(args: &[Term], last: Term) -> Vec<Term> {
    [args, &[last]].concat()
}

/// Some value of the type.
pub(crate) fn example(kind: &Type) -> Sym {
    let (zero, one) = (Term::int(0), Term::int(1));
    let items = |item: &Type| Seq::new(one, |_| example(item));
    let table = |key: &Type, value: Sym| {
        Table::new(Seq::of(&[Sym::int(0)]), |code| (Term::bool(true), example(key).with_code(code), value))
    };
    match kind {
        Type::None => Sym::None,
        Type::Bool => Sym::Bool(Term::bool(false)),
        Type::Int => Sym::Int(zero),
        Type::Float => Sym::Float(Term::float(0.0)),
        Type::Str => Sym::char(zero),
        Type::Enum(class) => Sym::Enum(*class, zero),
        Type::List(item) => Sym::List(items(item)),
        Type::TupleOf(item) => Sym::TupleOf(items(item)),
        Type::Set(key) => Sym::Set(table(key, Sym::None)),
        Type::Dict(key, value) => Sym::Dict(table(key, example(value))),
        Type::Tuple(parts) => Sym::Tuple(parts.iter().map(example).collect()),
        Type::Object(class, fields) => {
            Sym::Object(*class, fields.iter().map(|(name, field)| (name.clone(), example(field))).collect())
        }
        // Not merged: `list[int] | list[str]` is no `list[int | str]`, and wider is safe anyway.
        Type::Union(options) => Sym::Union(options.iter().map(|option| (Term::bool(true), example(option))).collect()),
        Type::Any => Sym::Opaque,
    }
}

pub(crate) struct Fresh<'a> {
    pub program: &'a Program,
    pub floats: Range,
    pub lengths: Range,
}

impl Fresh<'_> {
    pub fn items(&self, len: Term, shape: &Seq, args: &[Term]) -> Seq {
        Seq::new(len, |index| self.like(&shape.item, &and(args, index)))
    }

    fn seq(&self, shape: &Seq, args: &[Term]) -> Seq {
        self.items(
            if *shape.item == Sym::Never { 0.into() } else { unknown(Sort::Int, self.lengths, args) },
            shape,
            args,
        )
    }

    fn table(&self, shape: &Table, args: &[Term]) -> Table {
        if *shape.key == Sym::Never {
            return Table::empty();
        }
        let has = Func::new(and(args, 0.into()).iter().map(|arg| arg.sort()).collect(), Sort::Bool, Range::ANY);
        let size = Func::new(args.iter().map(|arg| arg.sort()).collect(), Sort::Int, self.lengths);
        has.assume(has.apply(&has.formals()).implies(size.apply(&size.formals()).at_least(1)));
        let range = if let Sym::Enum(class, _) = *shape.key { self.members(class) } else { Range::ANY };
        let order = Seq::new(size.apply(args), |index| Sym::Int(unknown(Sort::Int, range, &and(args, index))));
        let len = order.len.with_lemma(order.len.above(0).implies(has.apply(&and(args, order.code(0.into())))));
        Table::new(Seq { len, ..order }, |code| {
            (has.apply(&and(args, code)), shape.key.with_code(code), self.like(&shape.value, &and(args, code)))
        })
    }

    fn members(&self, class: usize) -> Range {
        Range::new(0.0, self.program.classes[class].members.len() as f64 - 1.0)
    }

    /// Any value of the same shape.
    pub fn like(&self, shape: &Sym, args: &[Term]) -> Sym {
        match shape {
            Sym::Bool(_) => Sym::Bool(unknown(Sort::Bool, Range::ANY, args)),
            Sym::Int(_) => Sym::Int(unknown(Sort::Int, Range::ANY, args)),
            Sym::Float(_) => Sym::Float(unknown(Sort::Float, self.floats, args)),
            Sym::Enum(class, _) => Sym::Enum(*class, unknown(Sort::Int, self.members(*class), args)),
            Sym::Str(..) if self.lengths == LENGTH => Sym::text(unknown(Sort::Int, Range::ANY, args)),
            Sym::Str(..) => {
                let identity = unknown(Sort::Int, Range::ANY, args);
                let text = Seq::with_identity(identity, true);
                let len = unknown(Sort::Int, self.lengths, args);
                Sym::Str(Seq { len: len.with_lemma(len.equals(text.len)), ..text }, Some(identity))
            }
            Sym::TupleOf(items) => Sym::TupleOf(self.seq(items, args)),
            Sym::List(items) => Sym::List(self.seq(items, args)),
            Sym::Set(table) => Sym::Set(self.table(table, args)),
            Sym::Dict(table) => Sym::Dict(self.table(table, args)),
            Sym::Frozen(inner) => Sym::Frozen(Rc::new(self.like(inner, args))),
            Sym::Union(options) => {
                let tag = unknown(Sort::Int, Range::new(0.0, options.len() as f64 - 1.0), args);
                Sym::union(
                    options
                        .iter()
                        .zip(0..)
                        .map(|((_, option), index)| (tag.equals(index), self.like(option, args)))
                        .collect::<Vec<_>>(),
                )
            }
            _ => shape.map_parts(&mut |part| self.like(part, args)),
        }
    }
}

impl Sym {
    /// Whether an unknown value of this shape can be any value of the shape of `other`.
    pub fn covers(&self, other: &Sym) -> bool {
        match (self, other) {
            (Sym::Opaque, _) | (_, Sym::Never) => true,
            (_, Sym::Union(options)) => options.iter().all(|(_, option)| self.covers(option)),
            (Sym::Union(options), _) => options.iter().any(|(_, option)| option.covers(other)),
            _ if !self.is_like(other) => false,
            (Sym::Tuple(a), Sym::Tuple(b)) => a.iter().zip(b).all(|(a, b)| a.covers(b)),
            (Sym::TupleOf(a) | Sym::List(a), Sym::TupleOf(b) | Sym::List(b)) => a.item.covers(&b.item),
            (Sym::Set(a) | Sym::Dict(a), Sym::Set(b) | Sym::Dict(b)) => {
                a.key.covers(&b.key) && a.value.covers(&b.value)
            }
            (Sym::Frozen(a), Sym::Frozen(b)) => a.covers(b),
            (Sym::Object(..), _) => {
                self.field_names(other).iter().all(|name| self.field(name).covers(&other.field(name)))
            }
            _ => true,
        }
    }

    /// A shape that covers both.
    pub fn widened(&self, other: &Sym) -> Sym {
        Sym::choose(Term::var(Sort::Bool), self, other)
    }
}
