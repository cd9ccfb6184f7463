//! What a loop or a comprehension walks.

use super::Executor;
use crate::sym::{Seq, Sym};
use ir::{Exception, Iter, View};
use smt::Term;

/// An iterable with its operands evaluated. Lists are read again at each step, since the body may change them.
pub(super) enum Source {
    Fixed(Seq),
    /// The first value, the step and the count.
    Range(Term, Term, Term),
    List(Sym),
    /// A reversed list, which must keep this length.
    Backwards(Sym, Term),
    /// A set or a dict, with its keys, which must stay as they are.
    Table(Sym, Seq, View),
    Enumerate(Box<Source>, Term),
    Zip(Vec<Source>),
}

impl Source {
    /// The value of a loop's ghost after `done` items.
    pub fn position(&self, done: Term) -> Term {
        match self {
            Source::Range(first, step, _) => *first + *step * done,
            Source::Enumerate(_, start) => *start + done,
            _ => done,
        }
    }
}

impl Executor<'_> {
    /// An operand that must be an integer.
    pub fn integer(&mut self, value: &Sym) -> Term {
        let value = self.each(value, &mut |this, value| {
            value.as_int().map_or_else(|| this.stuck("an operand that may not be an integer"), Sym::Int)
        });
        value.as_int().unwrap_or(0.into())
    }

    /// `max(value, low)`.
    pub fn at_least(&self, value: Term, low: Term) -> Term {
        if self.state.knows(value.at_least(low)) { value } else { value.larger(low) }
    }

    /// How many values a range has.
    pub fn range_count(&mut self, start: Term, stop: Term, step: Term) -> Term {
        self.raise_if(step.equals(0), Exception::VALUE);
        let count =
            |distance: Term, step: Term| self.at_least(crate::ops::floor_divmod(distance + step - 1, step).0, 0.into());
        match step.above(0).as_bool() {
            Some(true) => count(stop - start, step),
            Some(false) => count(start - stop, -step),
            None => step.above(0).ite(count(stop - start, step), count(start - stop, -step)),
        }
    }

    pub(super) fn source(&mut self, iter: &Iter) -> Option<Source> {
        Some(match iter {
            Iter::Range(bounds) => {
                let [start, stop, step] =
                    <[Sym; 3]>::try_from(self.eval_all(&bounds[..])).ok()?.map(|bound| self.integer(&bound));
                Source::Range(start, step, self.range_count(start, stop, step))
            }
            Iter::Over(value) | Iter::Dict(value, _) => {
                let value = self.eval(value);
                let value = self.each(&value, &mut |this, value| {
                    if *value == Sym::None { this.stuck("walking what may be `None`") } else { value.clone() }
                });
                // The walk holds on to the object, whatever becomes of the variable.
                let value = if value.contains(&|part| matches!(part, Sym::Ref(_))) { self.name(&value) } else { value };
                match (self.state.read(&value), iter) {
                    (Sym::Dict(table), Iter::Dict(_, view)) => Source::Table(value, table.order, *view),
                    (_, Iter::Dict(..)) => return self.stuck_on("a view of what may not be a dict"),
                    (Sym::Dict(table) | Sym::Set(table), _) => Source::Table(value, table.order, View::Keys),
                    (Sym::List(_), _) => Source::List(value),
                    (Sym::Union(options), _)
                        if options.iter().all(|(_, option)| {
                            matches!(self.state.read(option), Sym::List(_) | Sym::TupleOf(_) | Sym::Tuple(_))
                        }) =>
                    {
                        Source::List(value)
                    }
                    (other, _) => Source::Fixed(self.elements(&other)?),
                }
            }
            Iter::Enumerate(inner, start) => {
                let (inner, start) = (self.source(inner)?, self.eval(start));
                Source::Enumerate(Box::new(inner), self.integer(&start))
            }
            Iter::Zip(iters) => Source::Zip(iters.iter().map(|iter| self.source(iter)).collect::<Option<_>>()?),
            Iter::Reversed(inner) if !matches!(**inner, Iter::Reversed(_)) => match self.source(inner)? {
                Source::Fixed(items) => Source::Fixed(items.reversed()),
                // With no items the first value is never used, so the plain formula serves.
                Source::Range(first, step, count) => Source::Range(first + step * (count - 1), -step, count),
                Source::List(list) => Source::Backwards(list.clone(), self.view(&Source::List(list))?.len),
                _ => return self.stuck_on("reversing this"),
            },
            Iter::Reversed(_) => return self.stuck_on("reversing this"),
        })
    }

    pub fn stuck_on<T>(&mut self, what: &'static str) -> Option<T> {
        self.stuck(what);
        None
    }

    /// The items, as they are now.
    pub(super) fn view(&mut self, source: &Source) -> Option<Seq> {
        Some(match source {
            Source::Fixed(items) => items.clone(),
            Source::Range(_, _, count) => Seq::new(*count, |k| Sym::Int(source.position(k))),
            Source::List(list) => match self.each_read(std::slice::from_ref(list), &mut |this, list| {
                this.elements(&list[0]).map_or(Sym::Never, Sym::List)
            }) {
                Sym::List(items) => items,
                _ => return None,
            },
            Source::Backwards(list, len) => {
                let items = self.view(&Source::List(list.clone()))?;
                self.stuck_if(!items.len.equals(*len), "resizing a list while walking it backwards");
                items.reversed()
            }
            Source::Table(table, order, view) => match self.state.read(table) {
                Sym::Set(table) | Sym::Dict(table) if table.order == *order => self.entries(&table, *view)?,
                _ => return self.stuck_on("changing a set or a dict while walking it"),
            },
            Source::Enumerate(inner, start) => {
                let items = self.view(inner)?;
                Seq::new(items.len, |k| Sym::Tuple(vec![Sym::Int(*start + k), items.at(k)]))
            }
            Source::Zip(sources) => {
                let columns = sources.iter().map(|source| self.view(source)).collect::<Option<Vec<_>>>()?;
                Seq::new(columns.iter().map(|column| column.len).reduce(Term::smaller)?, |k| {
                    Sym::Tuple(columns.iter().map(|column| column.at(k)).collect())
                })
            }
        })
    }
}
