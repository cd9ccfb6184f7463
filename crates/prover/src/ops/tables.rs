//! Sets and dicts. Their keys are integers, strings or an enum's members, of one kind.

use super::folds::first;
use crate::exec::Executor;
use crate::shape::unknown;
use crate::sym::{LENGTH, Seq, Sym, Table};
use ir::{BinOp, CmpOp, Exception, Method, View};
use smt::{Func, Lambda, Range, Sort, Term, all, every, exists, forall};

const WRITE_OUT_LIMIT: i64 = 32;

fn zero() -> Term {
    Term::int(0)
}

/// How many different codes the first `len` are.
fn distinct(codes: &Lambda, len: Term) -> Term {
    let size = codes.fold("distinct", Sort::Int, LENGTH, len, |own, codes, len| {
        let is_repeat = exists(zero(), len - 1, |k| codes.at(k).equals(codes.at(len - 1)));
        len.at_most(Term::int(1u64 << 63))
            .implies(own(len).equals(len.above(0).ite(own(len - 1) + is_repeat.ite(zero(), 1.into()), zero())))
    });
    let all_differ = forall(zero(), len, |i| forall(zero(), i, |j| !codes.at(i).equals(codes.at(j))));
    size.with_lemma(len.between(0, Term::int(1u64 << 63)).implies(all([
        size.at_most(len),
        size.equals(0).equals(len.equals(0)),
        size.equals(len).equals(all_differ),
    ])))
}

impl Executor<'_> {
    /// Some order for `len` keys.
    fn any_order(&self, len: Term) -> Seq {
        Seq::new(len, |k| Sym::Int(unknown(Sort::Int, Range::ANY, &[&self.open[..], &[k]].concat())))
    }

    pub(super) fn require_like_keys(&mut self, a: &Sym, b: &Sym) {
        let fits = *a == Sym::Never || *b == Sym::Never || a.is_like(b) && a.key_code().is_some();
        self.stuck_if(Term::bool(!fits), "keys other than integers, strings or an enum's members of one kind");
    }

    pub(super) fn key_code(&mut self, table: &Table, key: &Sym) -> Option<Term> {
        self.require_like_keys(&table.key, key);
        key.key_code().or_else(|| self.stuck_on("keys other than integers, strings or an enum's members"))
    }

    /// The keys, values or pairs in the order of iteration, which lists each key once.
    pub fn entries(&mut self, table: &Table, view: View) -> Option<Seq> {
        if *table.key == Sym::Opaque || matches!(*table.key, Sym::Union(_)) {
            return self.stuck_on("keys other than integers, strings or an enum's members of one kind");
        }
        let order = &table.order;
        let place =
            Func::new(self.open.iter().map(|open| open.sort()).chain([Sort::Int]).collect(), Sort::Int, Range::NATURAL);
        let place = |code: Term| place.apply(&[&self.open[..], &[code]].concat());
        let listed = forall(zero(), order.len, |k| table.has(order.code(k)) & place(order.code(k)).equals(k));
        let complete =
            every(|code| table.has(code).implies(place(code).below(order.len) & order.code(place(code)).equals(code)));
        let facts = listed & complete;
        Some(Seq::new(order.len.with_lemma(facts), |k| {
            let code = order.code(k).with_lemma(facts);
            match view {
                View::Keys => table.key(code),
                View::Values => table.value(code),
                View::Items => Sym::Tuple(vec![table.key(code), table.value(code)]),
            }
        }))
    }

    /// A table of these keys, each with the value at its last place.
    fn table_of(&mut self, keys: &Seq, value: impl Fn(Term) -> Sym) -> Option<Table> {
        if let Some(known) = keys.items(WRITE_OUT_LIMIT) {
            return known.iter().zip(0..).try_fold(Table::empty(), |table, (key, index)| {
                Some(table.with(key, self.key_code(&table, key)?, &value(index.into())))
            });
        }
        let codes = Lambda::of(keys.index, self.key_code(&Table::empty(), &keys.item)?);
        let last = |code: Term| keys.len - 1 - first(keys.len, |k| codes.at(keys.len - 1 - k).equals(code));
        let entry = |code: Term| {
            (exists(zero(), keys.len, |k| codes.at(k).equals(code)), keys.item.with_code(code), value(last(code)))
        };
        let listed = Some(Seq::new(keys.len, |k| Sym::Int(codes.at(k))));
        Some(Table { listed, ..Table::new(self.any_order(distinct(&codes, keys.len)), entry) })
    }

    /// The same members in an order of which nothing is known, as a set's is.
    fn shuffled(&self, table: Table) -> Sym {
        Sym::Set(Table { order: self.any_order(table.order.len), ..table })
    }

    pub(super) fn set_of(&mut self, value: &Sym) -> Sym {
        let table = match value {
            Sym::Set(table) | Sym::Dict(table) => Some(Table { value: Sym::None.into(), ..table.clone() }),
            _ => self.peek_elements(value).and_then(|keys| self.table_of(&keys, |_| Sym::None)),
        };
        table.map_or(Sym::Never, |table| self.shuffled(table))
    }

    pub(super) fn dict_of(&mut self, value: &Sym) -> Sym {
        let part = |pair: Sym, index: usize| if let Sym::Tuple(pair) = pair { pair[index].clone() } else { Sym::Never };
        match value {
            Sym::Dict(_) => value.clone(),
            Sym::List(pairs)
                if matches!(&*pairs.item, Sym::Tuple(pair) if pair.len() == 2) || *pairs.item == Sym::Never =>
            {
                self.table_of(&Seq::new(pairs.len, |k| part(pairs.at(k), 0)), |k| part(pairs.at(k), 1))
                    .map_or(Sym::Never, Sym::Dict)
            }
            _ => self.stuck("making a dict of this value"),
        }
    }

    pub(super) fn combine(&mut self, op: BinOp, a: &Table, b: &Table) -> Sym {
        self.require_like_keys(&a.key, &b.key);
        let (first, second) = (a.order.len, b.order.len);
        let common = unknown(Sort::Int, LENGTH, &self.open);
        let [apart, inside, around] =
            [|a: Term, b: Term| !(a & b), |a: Term, b| a.implies(b), |a, b: Term| b.implies(a)]
                .map(|test| every(|code| test(a.has(code), b.has(code))));
        let facts = [
            common.at_most(first),
            common.at_most(second),
            common.equals(0).equals(apart),
            common.equals(first).equals(inside),
            common.equals(second).equals(around),
        ];
        let common = common.with_lemma(all(facts));
        let (size, has): (Term, fn(Term, Term) -> Term) = match op {
            BinOp::Or => (first + second - common, |a, b| a | b),
            BinOp::And => (common, |a, b| a & b),
            BinOp::Sub => (first - common, |a, b| a & !b),
            _ => (first + second - common * 2, |a, b| !a.equals(b)),
        };
        let kind = if *a.key == Sym::Never { &b.key } else { &a.key };
        Sym::Set(Table::new(self.any_order(size.larger(0)), |code| {
            (has(a.has(code), b.has(code)), kind.with_code(code), Sym::None)
        }))
    }

    fn without(&self, table: &Table, at: Term) -> Table {
        let order = self.any_order(table.has(at).ite(table.order.len - 1, table.order.len).larger(0));
        Table::new(order, |code| (table.has(code) & !code.equals(at), table.key(code), table.value(code)))
    }

    pub(super) fn mutate_table(&mut self, method: Method, container: &Sym, args: &[Sym]) -> (Sym, Sym) {
        let (Sym::Set(table) | Sym::Dict(table)) = container else { return (Sym::Never, Sym::Never) };
        let is_set = matches!(container, Sym::Set(_));
        let Some(first) = args.first() else {
            let empty = if is_set { Sym::Set(Table::empty()) } else { Sym::Dict(Table::empty()) };
            return (
                if method == Method::Clear { empty } else { self.stuck("this method on a set or a dict") },
                Sym::None,
            );
        };
        let both = self.each_read(std::slice::from_ref(first), &mut |this, key| {
            let key = &key[0];
            if method == Method::Update && is_set && args.len() == 1 {
                let more = this.set_of(key);
                return Sym::Tuple(vec![this.binary(BinOp::Or, container, &more), Sym::None]);
            }
            let Some(code) = this.key_code(table, key) else { return Sym::Never };
            let (changed, result) = match (is_set, method, &args[1..]) {
                (true, Method::Add, []) => (this.shuffled(table.with(key, code, &Sym::None)), Sym::None),
                (true, Method::Discard | Method::Remove, []) => {
                    this.raise_if(Term::bool(method == Method::Remove) & !table.has(code), Exception::KEY);
                    (Sym::Set(this.without(table, code)), Sym::None)
                }
                (false, Method::Pop, default @ ([] | [_])) => {
                    this.raise_if(Term::bool(default.is_empty()) & !table.has(code), Exception::KEY);
                    let value = this.take_out(&table.value(code));
                    (
                        Sym::Dict(this.without(table, code)),
                        default.first().map_or(value.clone(), |default| Sym::choose(table.has(code), &value, default)),
                    )
                }
                (false, Method::SetDefault, [default]) => {
                    let value = Sym::choose(table.has(code), &table.value(code), &this.store(default));
                    (Sym::Dict(table.with(key, code, &value)), this.take_out(&value))
                }
                _ => return this.stuck("this method on a set or a dict"),
            };
            Sym::Tuple(vec![changed, result])
        });
        if let Sym::Tuple(both) = both { (both[0].clone(), both[1].clone()) } else { (Sym::Never, Sym::Never) }
    }

    pub(super) fn table_method(&mut self, method: Method, receiver: &Sym, args: &[Sym]) -> Sym {
        match (receiver, method, args) {
            (Sym::Set(_), Method::Copy, []) => self.set_of(receiver),
            (_, Method::Copy, []) => receiver.clone(),
            (Sym::Dict(table), Method::Get, [key] | [key, _]) => {
                self.each_read(std::slice::from_ref(key), &mut |this, key| {
                    let Some(code) = this.key_code(table, &key[0]) else { return Sym::Never };
                    Sym::choose(table.has(code), &this.take_out(&table.value(code)), args.get(1).unwrap_or(&Sym::None))
                })
            }
            (Sym::Set(_), _, [other]) => {
                let other = self.each_read(std::slice::from_ref(other), &mut |this, other| this.set_of(&other[0]));
                match method {
                    Method::Union => self.binary(BinOp::Or, receiver, &other),
                    Method::Intersection => self.binary(BinOp::And, receiver, &other),
                    Method::Difference => self.binary(BinOp::Sub, receiver, &other),
                    Method::IsSubset => Sym::Bool(self.compare(CmpOp::Le, receiver, &other)),
                    Method::IsSuperset => Sym::Bool(self.compare(CmpOp::Ge, receiver, &other)),
                    Method::IsDisjoint => self
                        .binary(BinOp::And, receiver, &other)
                        .len()
                        .map_or(Sym::Never, |common| Sym::Bool(common.equals(0))),
                    _ => self.stuck("this method on a set"),
                }
            }
            _ => self.stuck("this method on a set or a dict"),
        }
    }
}
