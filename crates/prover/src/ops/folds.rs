//! Values that depend on a whole sequence: searches, sums, extremes, sorts and filters.

use super::compare::number_le;
use crate::exec::Executor;
use crate::sym::{Seq, Sym};
use ir::{BinOp, Exception};
use smt::{Func, Lambda, Range, Sort, Term, all, exists, forall, series};
use std::rc::Rc;

/// A sequence of known length up to this is folded element by element.
const WRITE_OUT_LIMIT: i64 = 16;

fn zero() -> Term {
    Term::int(0)
}

/// The least index below `len` that passes `test`, or else `len`.
pub(crate) fn first(len: Term, test: impl Fn(Term) -> Term) -> Term {
    if len.range().high <= WRITE_OUT_LIMIT as f64 {
        return (0..len.range().high as i64)
            .rev()
            .fold(len, |later, k| (Term::int(k).below(len) & test(k.into())).ite(k.into(), later));
    }
    Lambda::new(test).fold("first", Sort::Int, Range::NATURAL, len, |own, test, len| {
        let found = own(len);
        all([
            found.at_most(len.larger(0)),
            found.below(len).implies(test.at(found)),
            forall(zero(), found, |k| !test.at(k)),
        ])
    })
}

pub(super) fn count(len: Term, test: impl FnOnce(Term) -> Term) -> Term {
    series(len, |k| test(k).ite(1.into(), zero()))
}

/// The items at the indexes that pass `test`.
pub(crate) fn filtered(items: &Seq, test: impl Fn(Term) -> Term) -> Seq {
    if test(Term::local(true)).is_true() {
        return items.clone();
    }
    let (kept, lambda) = (count(items.len, &test), Lambda::new(&test));
    // Where the item of this rank came from, whatever the length.
    let source = |rank: Term| lambda.define("source", Sort::Int, Range::NATURAL, &[rank], |_, _, _| Term::bool(true));
    let rank = |index: Term| count(index, &test);
    let found = forall(zero(), kept, |j| {
        all([
            source(j).below(items.len),
            test(source(j)),
            rank(source(j)).equals(j),
            (j + 1).below(kept).implies(source(j).below(source(j + 1))),
        ])
    });
    let listed = forall(zero(), items.len, |k| test(k).implies(rank(k).between(0, kept) & source(rank(k)).equals(k)));
    let facts = items.len.at_least(0).implies(all([kept.between(0, items.len + 1), found, listed]));
    Seq::new(kept, |j| items.at(source(j).with_lemma(facts)))
}

/// A number that stands for the multiset of some integers: equal for two lists just when one permutes the other.
/// It is the sum of their weights, and weights exist that make this so, such as distinct powers of 2^64.
pub(super) fn bag(items: &Seq) -> Option<Term> {
    let weight = |code: Term| Func::named("weight", Sort::Int, Range::ANY, &[code], |_, _| Term::bool(true));
    matches!(*items.item, Sym::Int(_) | Sym::Never).then(|| series(items.len, |k| weight(items.code(k))))
}

/// A number or a character, as one term to order by.
fn rank_of(key: &Sym) -> Option<Term> {
    match key {
        Sym::Float(float) => Some(*float),
        Sym::Str(text, _) if text.len.as_i64() == Some(1) => Some(text.code(zero())),
        _ => key.as_int(),
    }
}

/// `a <= b`, or the reverse. With NaN it is no order, so the axioms that use it are guarded.
fn ordered(a: Term, b: Term, reverse: bool) -> Term {
    let (a, b) = if reverse { (b, a) } else { (a, b) };
    if a.sort() == Sort::Float { a.float_le(b) } else { a.at_most(b) }
}

fn has_no_nan(keys: &Lambda, len: Term) -> Term {
    if keys.sort() == Sort::Float { forall(zero(), len, |k| !keys.at(k).is_nan()) } else { Term::bool(true) }
}

impl Executor<'_> {
    fn ranks(&mut self, keys: &Seq) -> Option<Lambda> {
        let Some(rank) = rank_of(&keys.item) else {
            return self.stuck_on("ordering a list of unknown length by anything but numbers");
        };
        let ranks = Lambda::of(keys.index, rank);
        self.stuck_if(!has_no_nan(&Lambda::new(|k| ranks.at(k)), keys.len), "ordering a list that may hold NaN");
        Some(ranks)
    }

    /// The first item with the least key, or the greatest.
    pub(super) fn extreme(&mut self, items: &[Sym], keys: &[Sym], greatest: bool) -> Sym {
        let mut best = Sym::Tuple(vec![keys[0].clone(), items[0].clone()]);
        for (key, item) in keys.iter().zip(items).skip(1) {
            let Sym::Tuple(pair) = &best else { return Sym::Never };
            best = match (&pair[..], key) {
                ([Sym::Int(a), Sym::Int(_)], Sym::Int(b)) if items == keys => {
                    Sym::Tuple(vec![Sym::Int(if greatest { a.larger(*b) } else { a.smaller(*b) }); 2])
                }
                _ => {
                    let wins =
                        if greatest { self.before(&pair[0], key, false) } else { self.before(key, &pair[0], false) };
                    Sym::choose(wins, &Sym::Tuple(vec![key.clone(), item.clone()]), &best)
                }
            };
        }
        if let Sym::Tuple(pair) = best { pair[1].clone() } else { Sym::Never }
    }

    pub(super) fn extreme_of(&mut self, items: &Seq, keys: &Seq, greatest: bool, default: Option<&Sym>) -> Sym {
        self.branch(items.len.equals(0), |this, is_empty| {
            let best = match items.items(WRITE_OUT_LIMIT).zip(keys.items(WRITE_OUT_LIMIT)) {
                _ if is_empty => return default.cloned().unwrap_or_else(|| this.raise(Exception::VALUE)),
                Some((items, keys)) => this.extreme(&items, &keys, greatest),
                None => {
                    let Some(ranks) = this.ranks(keys) else { return Sym::Never };
                    items.at(ranks.fold(
                        if greatest { "argmax" } else { "argmin" },
                        Sort::Int,
                        Range::NATURAL,
                        items.len,
                        |own, ranks, len| {
                            let best = own(len);
                            let beats = |k: Term| {
                                ordered(ranks.at(best), ranks.at(k), greatest)
                                    & k.below(best).implies(!ordered(ranks.at(k), ranks.at(best), greatest))
                            };
                            (len.above(0) & has_no_nan(ranks, len))
                                .implies(best.below(len) & forall(zero(), len, beats))
                        },
                    ))
                }
            };
            this.take_out(&best)
        })
    }

    /// A stable sort, as a permutation of the indexes.
    pub(super) fn sorted(&mut self, items: &Seq, keys: Option<&Seq>, reverse: bool) -> Option<Seq> {
        if items.len.range().high <= 1.0 {
            return Some(items.clone());
        }
        let (ranks, len) = (self.ranks(keys.unwrap_or(items))?, items.len);
        let index = |name: &str, k: Term| {
            ranks.define(&format!("{name} {reverse}"), Sort::Int, Range::NATURAL, &[len, k], |_, _, _| Term::bool(true))
        };
        let (source, place) = (|k| index("sort source", k), |k| index("sort place", k));
        let rank = |k: Term| ranks.at(source(k));
        let facts = [
            forall(zero(), len, |k| source(k).below(len) & place(source(k)).equals(k)),
            // The last conjunct is implied: it is there to have this instantiated wherever the list is read.
            forall(zero(), len, |k| {
                all([place(k).below(len), source(place(k)).equals(k), rank(place(k)).equals(ranks.at(k))])
            }),
            forall(zero(), len, |i| {
                forall(i + 1, len, |j| {
                    ordered(rank(i), rank(j), reverse)
                        & if keys.is_some() {
                            ordered(rank(j), rank(i), reverse).implies(source(i).below(source(j)))
                        } else {
                            Term::bool(true)
                        }
                })
            }),
            forall(zero(), len - 1, |k| ordered(ranks.at(k), ranks.at(k + 1), reverse)).implies(forall(
                zero(),
                len,
                |k| source(k).equals(k),
            )),
        ];
        // Equal floats can differ in the sign of zero, which nothing here observes, so a plain sort need not be stable.
        let facts = has_no_nan(&ranks, len).implies(all(facts));
        let sorted = Seq::new(len, |k| items.at(source(k).with_lemma(facts)));
        let origin = items.sorted_from.as_deref().map_or(items, |(origin, _)| origin);
        Some(Seq {
            sorted_from: (keys.is_none() && matches!(*items.item, Sym::Int(_)))
                .then(|| Rc::new((origin.clone(), reverse))),
            ..sorted
        })
    }

    /// `sum` with `op` `Add`, or `math.prod`.
    pub(super) fn accumulate(&mut self, op: BinOp, items: &Seq, start: &Sym) -> Sym {
        let items = items.sorted_from.as_deref().map_or(items, |(origin, _)| origin);
        let is_float = |value: &Sym| matches!(value, Sym::Float(_));
        // From the third float on, CPython's versions add differently.
        let limit = if op == BinOp::Add && (items.item.contains(&is_float) || is_float(start)) {
            2 - i64::from(start.known().is_none_or(|start| start.as_i64() != Some(0)))
        } else {
            WRITE_OUT_LIMIT
        };
        if let (Some(items), Some(_)) = (items.items(limit), number_le(start, start)) {
            return items.iter().fold(start.clone(), |total, item| self.binary(op, &total, item));
        }
        match (items.item.as_int(), start.as_int(), &*items.item, op) {
            (Some(item), Some(start), _, BinOp::Add) => {
                Sym::Int(start + series(items.len, |k| item.replace(items.index, k)))
            }
            (Some(item), Some(start), ..) => {
                let step = |own: &dyn Fn(Term) -> Term, items: &Lambda, len: Term| {
                    own(len).equals(len.above(0).ite(own(len - 1) * items.at(len - 1), 1.into()))
                };
                Sym::Int(start * Lambda::of(items.index, item).fold("product", Sort::Int, Range::ANY, items.len, step))
            }
            (_, Some(start), Sym::Float(item), BinOp::Add) if start.as_i64() == Some(0) => {
                let total = Lambda::of(items.index, *item).fold(
                    "float sum",
                    Sort::Float,
                    Range::ANY,
                    items.len,
                    |own, items, len| {
                        let is_positive = |value: Term| Term::float(0.0).float_le(value);
                        let is_huge = exists(zero(), len, |k| !items.at(k).float_abs().float_le(Term::float(1e280)));
                        (is_huge | own(len).is_finite())
                            & forall(zero(), len, |k| is_positive(items.at(k))).implies(is_positive(own(len)))
                    },
                );
                Sym::choose(items.len.equals(0), &Sym::int(0), &Sym::Float(total))
            }
            _ => self.stuck("summing or multiplying these values"),
        }
    }
}
