//! Truth, equality, order and membership.

use super::folds::{bag, first};
use crate::exec::Executor;
use crate::heap::shared;
use crate::sym::{Seq, Sym};
use ir::CmpOp;
use smt::{Term, all, any, every, forall};

/// `a <= b` for numbers, by their exact values.
pub(super) fn number_le(a: &Sym, b: &Sym) -> Option<Term> {
    let exact = |int: Term| Some(int.to_real().round_to_float()).filter(|_| int.range().is_within(-9e15, 9e15));
    let above_zero = |float: Term| Term::float(0.0).float_le(float);
    Some(match (a, b) {
        (Sym::Float(a), Sym::Float(b)) => a.float_le(*b),
        (Sym::Float(a), _) => {
            let b = b.as_int()?;
            exact(b).map_or_else(
                || !a.is_nan() & a.is_infinite().ite(!above_zero(*a), a.float_value().at_most(b.to_real())),
                |b| a.float_le(b),
            )
        }
        (_, Sym::Float(b)) => {
            let a = a.as_int()?;
            exact(a).map_or_else(
                || !b.is_nan() & b.is_infinite().ite(above_zero(*b), a.to_real().at_most(b.float_value())),
                |a| a.float_le(*b),
            )
        }
        _ => a.as_int()?.at_most(b.as_int()?),
    })
}

fn is_nan(value: &Sym) -> Term {
    if let Sym::Float(float) = value { float.is_nan() } else { Term::bool(false) }
}

fn truth_of(value: Sym) -> Term {
    if let Sym::Bool(truth) = value { truth } else { Term::bool(false) }
}

pub(super) fn same_codes(a: &Seq, b: &Seq) -> Term {
    let len = if b.len.is_constant() { b.len } else { a.len };
    a.len.equals(b.len) & forall(0.into(), len, |k| a.code(k).equals(b.code(k)))
}

fn same_text(a: &Seq, first: Option<Term>, b: &Seq, second: Option<Term>) -> Term {
    let is_listed =
        |identity: Term| identity.range().is_bounded() || a.len.as_i64() == Some(1) && b.len.as_i64() == Some(1);
    match first.zip(second) {
        Some((first, second)) if is_listed(first) && is_listed(second) => first.equals(second),
        Some((first, second)) => first.equals(second).with_lemma(first.equals(second).equals(same_codes(a, b))),
        None => same_codes(a, b),
    }
}

impl Executor<'_> {
    fn decide(
        &mut self,
        values: &[Sym],
        mut test: impl FnMut(&mut Self, &[Sym]) -> Option<Term>,
        what: &'static str,
    ) -> Term {
        truth_of(
            self.each_read(values, &mut |this, values| test(this, values).map_or_else(|| this.stuck(what), Sym::Bool)),
        )
    }

    pub fn truth(&mut self, value: &Sym) -> Term {
        if let Sym::Bool(truth) = value {
            return *truth;
        }
        let test = |this: &mut Self, value: &[Sym]| {
            Some(match &value[0] {
                Sym::None => Term::bool(false),
                Sym::Bool(truth) => *truth,
                Sym::Int(int) => !int.equals(0),
                Sym::Float(float) => !float.float_eq(Term::float(0.0)),
                Sym::Tuple(items) => Term::bool(!items.is_empty()),
                Sym::Enum(..) => Term::bool(true),
                Sym::Object(class, _) if class.is_none_or(|class| this.program.classes[class].is_always_true()) => {
                    Term::bool(true)
                }
                other => other.len()?.above(0),
            })
        };
        self.decide(std::slice::from_ref(value), test, "the truth of this value")
    }

    pub fn compare(&mut self, op: CmpOp, left: &Sym, right: &Sym) -> Term {
        match op {
            CmpOp::Eq => self.equal(left, right, false),
            CmpOp::Ne => !self.equal(left, right, false),
            CmpOp::Lt | CmpOp::Le => self.before(left, right, op == CmpOp::Le),
            CmpOp::Gt | CmpOp::Ge => self.before(right, left, op == CmpOp::Ge),
            CmpOp::Is => self.identical(left, right),
            CmpOp::IsNot => !self.identical(left, right),
            CmpOp::In => self.contains(right, left),
            CmpOp::NotIn => !self.contains(right, left),
        }
    }

    /// `test` at a placeholder index, as a function of the index. If it can fail at one below `len`, the path is stuck.
    pub(super) fn at_each(
        &mut self,
        len: Term,
        test: impl FnOnce(&mut Self, Term) -> Term,
    ) -> Box<dyn Fn(Term) -> Term> {
        let k = Term::local(true);
        let opened = self.opened(&[k], |this| Sym::Bool(test(this, k)));
        self.stuck_if(!opened.completes.bind(k, 0.into(), len), "comparing these elements");
        let holds = truth_of(opened.value);
        Box::new(move |index| holds.replace(k, index))
    }

    /// `==`. Inside a container CPython tries identity first, which matters only for NaN.
    pub fn equal(&mut self, left: &Sym, right: &Sym, is_inside: bool) -> Term {
        let test = |this: &mut Self, values: &[Sym]| {
            Some(match (&values[0], &values[1]) {
                (Sym::Never | Sym::Opaque | Sym::Unbound | Sym::Object(..), _)
                | (_, Sym::Never | Sym::Opaque | Sym::Unbound | Sym::Object(..)) => return None,
                (Sym::None, Sym::None) => Term::bool(true),
                (Sym::Bool(a), Sym::Bool(b)) => a.equals(*b),
                (a, b) if let Some((a, b)) = a.as_int().zip(b.as_int()) => a.equals(b),
                (a, b) if let Some((below, above)) = number_le(a, b).zip(number_le(b, a)) => {
                    this.stuck_if(
                        Term::bool(is_inside) & is_nan(a) & is_nan(b),
                        "comparing containers that may hold NaN",
                    );
                    below & above
                }
                (Sym::Enum(a, first), Sym::Enum(b, second)) if a == b => first.equals(*second),
                (Sym::Str(a, first), Sym::Str(b, second)) => same_text(a, *first, b, *second),
                (Sym::Tuple(a), Sym::Tuple(b)) if a.len() == b.len() => {
                    all(a.iter().zip(b).map(|(a, b)| this.equal(a, b, true)).collect::<Vec<_>>())
                }
                (a @ (Sym::Tuple(_) | Sym::TupleOf(_)), b @ (Sym::Tuple(_) | Sym::TupleOf(_)))
                | (a @ Sym::List(_), b @ Sym::List(_)) => {
                    let (a, b) = (this.peek_elements(a)?, this.peek_elements(b)?);
                    this.equal_items(&a, &b)
                }
                (Sym::Set(a), Sym::Set(b)) => {
                    this.require_like_keys(&a.key, &b.key);
                    let same = a.is_within(b) & b.is_within(a);
                    same.with_lemma(same.implies(a.order.len.equals(b.order.len)))
                }
                (Sym::Dict(a), Sym::Dict(b)) => {
                    this.require_like_keys(&a.key, &b.key);
                    let code = Term::local(false);
                    let values = this.opened(&[code], |this| {
                        Sym::Bool(if *a.value == Sym::Never || *b.value == Sym::Never {
                            Term::bool(true)
                        } else {
                            this.equal(&a.value(code), &b.value(code), true)
                        })
                    });
                    this.stuck_if(
                        !every(|k| (a.has(code) & b.has(code)).implies(values.completes).replace(code, k)),
                        "comparing these values",
                    );
                    let matches = a.has(code).equals(b.has(code)) & a.has(code).implies(truth_of(values.value));
                    let same = every(|k| matches.replace(code, k));
                    same.with_lemma(same.implies(a.order.len.equals(b.order.len)))
                }
                _ => Term::bool(false),
            })
        };
        self.decide(&[left.clone(), right.clone()], test, "`==` on this value")
    }

    fn equal_items(&mut self, a: &Seq, b: &Seq) -> Term {
        if *a.item == Sym::Never || *b.item == Sym::Never {
            return a.len.equals(b.len);
        }
        let len = if b.len.is_constant() { b.len } else { a.len };
        let same = self.at_each(a.len.smaller(b.len), |this, k| this.equal(&a.at(k), &b.at(k), true));
        let equal = a.len.equals(b.len) & forall(0.into(), len, same);
        // A list is the sort of another just when it is in order and holds the same bag of elements.
        let by_bags = |sorted: &Seq, other: &Seq| {
            let (source, reverse) = sorted.sorted_from.as_deref()?;
            let origin = other.sorted_from.as_deref().map_or(other, |(origin, _)| origin);
            let in_order = |k: Term| {
                if *reverse {
                    other.code(k).at_least(other.code(k + 1))
                } else {
                    other.code(k).at_most(other.code(k + 1))
                }
            };
            let is_sorted = if other.sorted_from.as_deref().is_some_and(|(_, own)| own == reverse) {
                Term::bool(true)
            } else {
                forall(0.into(), other.len - 1, in_order)
            };
            let is_permuted = bag(source)?.equals(bag(origin)?);
            Some((
                all([source.len.equals(other.len), is_permuted, is_sorted]),
                is_permuted.is_true() || other.sorted_from.is_some(),
            ))
        };
        match by_bags(a, b).or_else(|| by_bags(b, a)) {
            // Between two sorts, or a list and its own, the elements would add nothing but work.
            Some((same_bags, true)) => same_bags,
            Some((same_bags, false)) => same_bags.with_lemma((same_bags & a.len.at_least(0)).implies(equal)),
            None => equal,
        }
    }

    /// Whether the two have the same type and contents. False where that is not modelled.
    pub fn same(&mut self, left: &Sym, right: &Sym) -> Term {
        let test = |this: &mut Self, values: &[Sym]| {
            Some(match (&values[0], &values[1]) {
                (a, b) if !a.is_like(b) => Term::bool(false),
                (Sym::Float(a), Sym::Float(b)) => a.equals(*b),
                (Sym::Tuple(a), Sym::Tuple(b)) => {
                    all(a.iter().zip(b).map(|(a, b)| this.same(a, b)).collect::<Vec<_>>())
                }
                (a, b) => this.equal(a, b, true),
            })
        };
        self.decide(&[left.clone(), right.clone()], test, "this result")
    }

    /// `<`, or `<=` with `or_equal`.
    pub(super) fn before(&mut self, left: &Sym, right: &Sym, or_equal: bool) -> Term {
        let test = |this: &mut Self, values: &[Sym]| match (&values[0], &values[1]) {
            (a, b) if or_equal && let Some(holds) = number_le(a, b) => Some(holds),
            (a, b) if let Some(denied) = number_le(b, a) => Some(all([!denied, !is_nan(a), !is_nan(b)])),
            (Sym::Tuple(a), Sym::Tuple(b)) => Some(match (a.split_first(), b.split_first()) {
                (Some((first, rest)), Some((second, others))) => {
                    let tied = this.equal(first, second, true);
                    let next = |this: &mut Self, tied| {
                        Sym::Bool(if tied {
                            this.before(&Sym::Tuple(rest.to_vec()), &Sym::Tuple(others.to_vec()), or_equal)
                        } else {
                            this.before(first, second, false)
                        })
                    };
                    truth_of(this.branch(tied, next))
                }
                _ => Term::bool(a.len() < b.len() + usize::from(or_equal)),
            }),
            (Sym::Str(a, _), Sym::Str(b, _)) | (Sym::List(a), Sym::List(b))
                if [a, b].iter().all(|items| matches!(*items.item, Sym::Int(_) | Sym::Never)) =>
            {
                let common = a.len.smaller(b.len);
                let at = first(common, |k| !a.code(k).equals(b.code(k)));
                Some(at.below(common).ite(a.code(at).below(b.code(at)), a.len.below(b.len + i64::from(or_equal))))
            }
            (Sym::Set(a), Sym::Set(b)) => {
                this.require_like_keys(&a.key, &b.key);
                let [inside, around] = [(a, b), (b, a)].map(|(a, b)| a.is_within(b));
                Some(
                    inside.with_lemma(inside.implies(a.order.len.at_most(b.order.len)))
                        & (Term::bool(or_equal) | !around),
                )
            }
            _ => None,
        };
        self.decide(&[left.clone(), right.clone()], test, "ordering values whose types may not allow it")
    }

    fn identical(&mut self, left: &Sym, right: &Sym) -> Term {
        truth_of(self.each(left, &mut |this, left| {
            this.each(right, &mut |this, right| match (left, right) {
                (Sym::Never | Sym::Opaque, _) | (_, Sym::Never | Sym::Opaque) => this.stuck("`is` on this value"),
                (Sym::Ref(a), Sym::Ref(b)) => Sym::Bool(Term::bool(a == b)),
                (Sym::None | Sym::Bool(_) | Sym::Enum(..), _) | (_, Sym::None | Sym::Bool(_) | Sym::Enum(..)) => {
                    Sym::Bool(if left.is_like(right) { this.equal(left, right, false) } else { Term::bool(false) })
                }
                (Sym::Ref(_), new) | (new, Sym::Ref(_)) if new.is_container() => Sym::Bool(Term::bool(false)),
                _ => this.stuck("`is` on these values"),
            })
        }))
    }

    pub(super) fn contains(&mut self, container: &Sym, item: &Sym) -> Term {
        let test = |this: &mut Self, container: &[Sym]| {
            Some(match &container[0] {
                Sym::Tuple(items) => any(items.iter().map(|own| this.equal(own, item, true)).collect::<Vec<_>>()),
                Sym::List(items) | Sym::TupleOf(items) if *items.item == Sym::Never => Term::bool(false),
                Sym::List(Seq { sorted_from: Some(from), .. }) => this.contains(&Sym::List(from.0.clone()), item),
                Sym::List(items) | Sym::TupleOf(items) => smt::exists(
                    0.into(),
                    items.len,
                    this.at_each(items.len, |this, k| this.equal(&shared(&items.at(k)), item, true)),
                ),
                Sym::Set(table) | Sym::Dict(table) => this.decide(
                    std::slice::from_ref(item),
                    |this, item| Some(table.has(this.key_code(table, &item[0])?)),
                    "this key",
                ),
                Sym::Str(text, _) => this.decide(
                    std::slice::from_ref(item),
                    |_, part| {
                        if let Sym::Str(part, _) = &part[0] { Some(super::strings::occurs(text, part)) } else { None }
                    },
                    "looking for this in a string",
                ),
                _ => return None,
            })
        };
        self.decide(std::slice::from_ref(container), test, "`in` on this value")
    }
}
