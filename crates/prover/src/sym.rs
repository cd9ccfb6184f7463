//! Symbolic values.

use ir::{ClassId, Name, Value};
use smt::{Func, Range, Sort, Term, any};
use std::rc::Rc;

pub(crate) type CellId = usize;

/// A container that stands here by value is new: nothing else refers to it yet.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Sym {
    /// No value: an element of an empty list, or the result of a path that has ended.
    Never,
    /// A value that was not modelled. Any use of it is stuck.
    Opaque,
    Unbound,
    None,
    Bool(Term),
    Int(Term),
    Float(Term),
    Enum(ClassId, Term),
    /// Code points, and maybe the string's identity: see [`Seq::identity`].
    Str(Seq, Option<Term>),
    Tuple(Vec<Sym>),
    TupleOf(Seq),
    List(Seq),
    Set(Table),
    Dict(Table),
    Object(Option<ClassId>, Vec<(Name, Sym)>),
    Ref(CellId),
    /// A container that others may refer to, and that therefore must not change.
    Frozen(Rc<Sym>),
    /// Values of different kinds, under conditions of which exactly one holds.
    Union(Vec<(Term, Sym)>),
}

/// A sequence: its length, and its element as a template over the placeholder `index`.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Seq {
    pub len: Term,
    pub index: Term,
    pub item: Rc<Sym>,
    /// What it is the plain sort of, and whether that is reversed.
    pub sorted_from: Option<Rc<(Seq, bool)>>,
}

/// A set or a dict, as templates over the placeholder `code`, which stands for a key as one integer.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Table {
    pub code: Term,
    pub has: Term,
    /// The key that has this code.
    pub key: Rc<Sym>,
    pub value: Rc<Sym>,
    /// The keys' codes in the order of iteration; its length is the table's.
    pub order: Seq,
    /// The codes of the list that it was made from, which are its keys with repeats.
    pub listed: Option<Seq>,
}

/// No container is longer than this.
pub(crate) const LENGTH: Range = Range::new(0.0, 9e18);
pub(crate) const CODE_POINT: Range = Range::new(0.0, 1_114_111.0);

impl Seq {
    pub fn new(len: Term, item: impl FnOnce(Term) -> Sym) -> Seq {
        let index = Term::local(true);
        let item = if len.as_i64() == Some(0) { Sym::Never } else { item(index) };
        Seq { len, index, item: Rc::new(item), sorted_from: None }
    }

    pub fn of(items: &[Sym]) -> Seq {
        /// Halving keeps a lookup in a long literal shallow.
        fn pick(items: &[Sym], first: usize, index: Term) -> Sym {
            let half = items.len() / 2;
            if half == 0 {
                items[0].clone()
            } else {
                Sym::choose(
                    index.below((first + half) as i64),
                    &pick(&items[..half], first, index),
                    &pick(&items[half..], first + half, index),
                )
            }
        }
        Seq::new(Term::int(items.len()), |index| pick(items, 0, index))
    }

    /// Meaningless outside the bounds.
    pub fn at(&self, index: Term) -> Sym {
        self.item.replace(self.index, index)
    }

    /// The element of a string, or of any sequence of integers.
    pub fn code(&self, index: Term) -> Term {
        if let Sym::Int(code) = *self.item { code.replace(self.index, index) } else { Term::int(0) }
    }

    /// The elements, if their number is known and at most `limit`.
    pub fn items(&self, limit: i64) -> Option<Vec<Sym>> {
        Some((0..self.len.as_i64().filter(|len| *len <= limit)?).map(|index| self.at(index.into())).collect())
    }

    pub fn join(&self, other: &Seq) -> Seq {
        Seq::new(self.len + other.len, |k| Sym::choose(k.below(self.len), &self.at(k), &other.at(k - self.len)))
    }

    pub fn window(&self, start: Term, len: Term) -> Seq {
        Seq::new(len, |k| self.at(start + k))
    }

    pub fn reversed(&self) -> Seq {
        Seq::new(self.len, |k| self.at(self.len - 1 - k))
    }

    /// The sequence of integers that has this identity. A string's are code points.
    pub fn with_identity(identity: Term, is_text: bool) -> Seq {
        let (names, range) =
            if is_text { (["text length", "text at"], CODE_POINT) } else { (["list length", "list at"], Range::ANY) };
        let at = |identity, index| Func::named(names[1], Sort::Int, range, &[identity, index], |_, _| Term::bool(true));
        let len = Func::named(names[0], Sort::Int, LENGTH, &[identity], |len, args| {
            let is_char = args[0].between(0, 0x11_0000);
            if is_text {
                is_char.equals(len.apply(args).equals(1)) & is_char.implies(at(args[0], 0.into()).equals(args[0]))
            } else {
                Term::bool(true)
            }
        });
        Seq::new(len, |index| Sym::Int(at(identity, index)))
    }

    /// One integer that stands for this sequence of integers: equal exactly when the sequences are.
    /// A single character's is its code point.
    pub fn identity(&self, is_text: bool) -> Term {
        if is_text && self.len.as_i64() == Some(1) {
            return self.code(0.into());
        }
        let probe = Term::local(true);
        if let Some([identity]) = self.len.arguments().as_deref()
            && identity.sort() == Sort::Int
        {
            let named = Seq::with_identity(*identity, is_text);
            if named.len == self.len && named.code(probe) == self.code(probe) {
                return *identity;
            }
        }
        smt::Lambda::new(|k| self.code(k)).fold(
            if is_text { "text" } else { "list" },
            Sort::Int,
            Range::ANY,
            self.len,
            |own, body, len| {
                let named = Seq::with_identity(own(len), is_text);
                let fits = |k| if is_text { body.at(k).between(0, 0x11_0000) } else { Term::bool(true) };
                let same = named.len.equals(len)
                    & smt::forall(0.into(), len, |k| fits(k).implies(named.code(k).equals(body.at(k))));
                len.between(0, Term::int(1u64 << 63)).implies(same)
            },
        )
    }

    fn map(&self, change: &dyn Fn(Term) -> Term) -> Seq {
        let sorted_from = self.sorted_from.as_ref().map(|from| Rc::new((from.0.map(change), from.1)));
        Seq { len: change(self.len), index: self.index, item: Rc::new(self.item.map(change)), sorted_from }
    }

    fn choose(condition: Term, a: &Seq, b: &Seq) -> Seq {
        if a == b {
            a.clone()
        } else {
            Seq::new(condition.ite(a.len, b.len), |k| Sym::choose(condition, &a.at(k), &b.at(k)))
        }
    }
}

impl Table {
    pub fn new(order: Seq, entry: impl FnOnce(Term) -> (Term, Sym, Sym)) -> Table {
        let code = Term::local(false);
        let (has, key, value) = entry(code);
        Table { code, has, key: Rc::new(key), value: Rc::new(value), order, listed: None }
    }

    pub fn empty() -> Table {
        Table::new(Seq::of(&[]), |_| (Term::bool(false), Sym::Never, Sym::Never))
    }

    pub fn has(&self, code: Term) -> Term {
        self.has.replace(self.code, code)
    }

    pub fn key(&self, code: Term) -> Sym {
        self.key.replace(self.code, code)
    }

    pub fn value(&self, code: Term) -> Sym {
        self.value.replace(self.code, code)
    }

    /// Whether `other` has each of its keys. Going through a list gives the solver indexes to match.
    pub fn is_within(&self, other: &Table) -> Term {
        match &self.listed {
            Some(codes) => smt::forall(0.into(), codes.len, |k| other.has(codes.code(k))),
            None => smt::every(|code| self.has(code).implies(other.has(code))),
        }
    }

    /// With `key` mapped to `value`; a new key goes last. The key must be of the table's kind.
    pub fn with(&self, key: &Sym, at: Term, value: &Sym) -> Table {
        let (size, is_new) = (self.order.len, !self.has(at));
        let order = Seq::new(is_new.ite(size + 1, size), |k| Sym::Int(k.below(size).ite(self.order.code(k), at)));
        Table::new(order, |code| {
            (
                code.equals(at) | self.has(code),
                key.with_code(code),
                Sym::choose(code.equals(at), value, &self.value(code)),
            )
        })
    }

    fn map(&self, change: &dyn Fn(Term) -> Term) -> Table {
        Table {
            code: self.code,
            has: change(self.has),
            key: Rc::new(self.key.map(change)),
            value: Rc::new(self.value.map(change)),
            order: self.order.map(change),
            listed: self.listed.as_ref().map(|codes| codes.map(change)),
        }
    }

    fn choose(condition: Term, a: &Table, b: &Table) -> Table {
        let entry = |code| {
            (
                condition.ite(a.has(code), b.has(code)),
                Sym::choose(condition, &a.key(code), &b.key(code)),
                Sym::choose(condition, &a.value(code), &b.value(code)),
            )
        };
        Table::new(Seq::choose(condition, &a.order, &b.order), entry)
    }
}

impl Sym {
    pub fn int(value: i64) -> Sym {
        Sym::Int(value.into())
    }

    pub fn char(code: Term) -> Sym {
        Sym::Str(Seq::new(1.into(), |_| Sym::Int(code)), Some(code))
    }

    pub fn text(identity: Term) -> Sym {
        Sym::Str(Seq::with_identity(identity, true), Some(identity))
    }

    /// An `int`, or a `bool` as one.
    pub fn as_int(&self) -> Option<Term> {
        match self {
            Sym::Int(term) => Some(*term),
            Sym::Bool(flag) => Some(flag.ite(1.into(), 0.into())),
            _ => None,
        }
    }

    pub fn len(&self) -> Option<Term> {
        match self {
            Sym::Tuple(items) => Some(Term::int(items.len())),
            Sym::Str(items, _) | Sym::TupleOf(items) | Sym::List(items) => Some(items.len),
            Sym::Set(table) | Sym::Dict(table) => Some(table.order.len),
            _ => None,
        }
    }

    /// The integer that stands for this value as a key.
    pub fn key_code(&self) -> Option<Term> {
        match self {
            Sym::Int(code) | Sym::Enum(_, code) | Sym::Str(_, Some(code)) => Some(*code),
            Sym::Str(text, None) => Some(text.identity(true)),
            _ => None,
        }
    }

    /// The key of this kind that has `code`.
    pub fn with_code(&self, code: Term) -> Sym {
        match self {
            Sym::Int(_) => Sym::Int(code),
            Sym::Enum(class, _) => Sym::Enum(*class, code),
            Sym::Str(..) => Sym::text(code),
            Sym::Never => Sym::Never,
            _ => Sym::Opaque,
        }
    }

    pub fn options(&self) -> Vec<(Term, Sym)> {
        if let Sym::Union(options) = self { options.clone() } else { vec![(Term::bool(true), self.clone())] }
    }

    /// Whether the two merge into one value, rather than into a union.
    pub fn is_like(&self, other: &Sym) -> bool {
        match (self, other) {
            (Sym::Enum(a, _), Sym::Enum(b, _)) | (Sym::Ref(a), Sym::Ref(b)) => a == b,
            (Sym::Tuple(a), Sym::Tuple(b)) => a.len() == b.len(),
            (Sym::Object(a, _), Sym::Object(b, _)) => a == b,
            (Sym::Frozen(a), Sym::Frozen(b)) => a.is_like(b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// The value that is each of `options` under its condition.
    pub fn union(options: impl IntoIterator<Item = (Term, Sym)>) -> Sym {
        let mut kinds: Vec<(Term, Sym)> = Vec::new();
        for (outer, value) in options {
            for (inner, value) in value.options() {
                let guard = outer & inner;
                match kinds.iter_mut().find(|(_, known)| known.is_like(&value)) {
                    _ if guard.is_false() || value == Sym::Never => {}
                    Some(known) => *known = (any([known.0, guard]), Sym::choose(known.0, &known.1, &value)),
                    None => kinds.push((guard, value)),
                }
            }
        }
        if kinds.len() > 1 { Sym::Union(kinds) } else { kinds.pop().map_or(Sym::Never, |(_, only)| only) }
    }

    /// `a` if `condition` holds, or else `b`.
    pub fn choose(condition: Term, a: &Sym, b: &Sym) -> Sym {
        match (a, b) {
            (Sym::Never, only) | (only, Sym::Never) => only.clone(),
            _ if condition.is_true() || a == b => a.clone(),
            _ if condition.is_false() => b.clone(),
            _ if !a.is_like(b) || matches!(a, Sym::Union(_)) => {
                Sym::union([(condition, a.clone()), (!condition, b.clone())])
            }
            (Sym::Bool(a), Sym::Bool(b)) => Sym::Bool(condition.ite(*a, *b)),
            // `x + 1` or `x` is `x` plus a step, whose bounds are plain to see.
            (Sym::Int(a), Sym::Int(b)) if !a.is_constant() && (*a - *b).is_constant() => {
                Sym::Int(condition.ite_as_step(*a, *b))
            }
            (Sym::Int(a), Sym::Int(b)) => Sym::Int(condition.ite(*a, *b)),
            (Sym::Float(a), Sym::Float(b)) => Sym::Float(condition.ite(*a, *b)),
            (Sym::Enum(class, a), Sym::Enum(_, b)) => Sym::Enum(*class, condition.ite(*a, *b)),
            (Sym::Str(a, first), Sym::Str(b, second)) => {
                Sym::Str(Seq::choose(condition, a, b), first.zip(*second).map(|(a, b)| condition.ite(a, b)))
            }
            (Sym::Tuple(a), Sym::Tuple(b)) => {
                Sym::Tuple(a.iter().zip(b).map(|(a, b)| Sym::choose(condition, a, b)).collect())
            }
            (Sym::TupleOf(a), Sym::TupleOf(b)) => Sym::TupleOf(Seq::choose(condition, a, b)),
            (Sym::List(a), Sym::List(b)) => Sym::List(Seq::choose(condition, a, b)),
            (Sym::Set(a), Sym::Set(b)) => Sym::Set(Table::choose(condition, a, b)),
            (Sym::Dict(a), Sym::Dict(b)) => Sym::Dict(Table::choose(condition, a, b)),
            (Sym::Frozen(a), Sym::Frozen(b)) => Sym::Frozen(Rc::new(Sym::choose(condition, a, b))),
            (Sym::Object(class, _), _) => Sym::Object(
                *class,
                a.field_names(b)
                    .into_iter()
                    .map(|name| (name.clone(), Sym::choose(condition, &a.field(&name), &b.field(&name))))
                    .collect(),
            ),
            _ => Sym::Opaque,
        }
    }

    pub fn field(&self, name: &str) -> Sym {
        let Sym::Object(_, fields) = self else { return Sym::Unbound };
        fields.iter().find(|(own, _)| **own == *name).map_or(Sym::Unbound, |(_, value)| value.clone())
    }

    /// The fields that either object has, sorted.
    pub fn field_names(&self, other: &Sym) -> Vec<Name> {
        let mut names: Vec<Name> = [self, other]
            .into_iter()
            .flat_map(|object| if let Sym::Object(_, fields) = object { &fields[..] } else { &[] })
            .map(|(name, _)| name.clone())
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn replace(&self, old: Term, new: Term) -> Sym {
        self.map(&|term| term.replace(old, new))
    }

    pub fn map(&self, change: &dyn Fn(Term) -> Term) -> Sym {
        match self {
            Sym::Bool(term) => Sym::Bool(change(*term)),
            Sym::Int(term) => Sym::Int(change(*term)),
            Sym::Float(term) => Sym::Float(change(*term)),
            Sym::Enum(class, term) => Sym::Enum(*class, change(*term)),
            Sym::Str(text, identity) => Sym::Str(text.map(change), identity.map(change)),
            Sym::TupleOf(items) => Sym::TupleOf(items.map(change)),
            Sym::List(items) => Sym::List(items.map(change)),
            Sym::Set(table) => Sym::Set(table.map(change)),
            Sym::Dict(table) => Sym::Dict(table.map(change)),
            Sym::Frozen(inner) => Sym::Frozen(Rc::new(inner.map(change))),
            Sym::Union(options) => Sym::union(options.iter().map(|(guard, value)| (change(*guard), value.map(change)))),
            _ => self.map_parts(&mut |part| part.map(change)),
        }
    }

    /// With each item of a tuple, field of an object or option of a union changed.
    pub fn map_parts(&self, change: &mut dyn FnMut(&Sym) -> Sym) -> Sym {
        match self {
            Sym::Tuple(items) => Sym::Tuple(items.iter().map(change).collect()),
            Sym::Object(class, fields) => {
                Sym::Object(*class, fields.iter().map(|(name, value)| (name.clone(), change(value))).collect())
            }
            Sym::Union(options) => {
                Sym::union(options.iter().map(|(guard, value)| (*guard, change(value))).collect::<Vec<_>>())
            }
            _ => self.clone(),
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Sym::List(_) | Sym::Set(_) | Sym::Dict(_) | Sym::Object(..))
    }

    /// Whether `test` holds of this value or of one inside it.
    pub fn contains(&self, test: &dyn Fn(&Sym) -> bool) -> bool {
        test(self)
            || match self {
                Sym::Tuple(items) => items.iter().any(|item| item.contains(test)),
                Sym::Object(_, fields) => fields.iter().any(|(_, value)| value.contains(test)),
                Sym::Union(options) => options.iter().any(|(_, value)| value.contains(test)),
                Sym::TupleOf(items) | Sym::List(items) => items.item.contains(test),
                Sym::Dict(table) => table.value.contains(test),
                Sym::Frozen(inner) => inner.contains(test),
                _ => false,
            }
    }

    pub fn from_value(value: &Value) -> Sym {
        let parts = || value.parts().iter().map(Sym::from_value).collect::<Vec<_>>();
        let table = |entries: Vec<(&Sym, &Sym)>| {
            let first = entries.first().map(|(key, _)| *key);
            entries.iter().try_fold(Table::empty(), |table, (key, value)| {
                Some(table.with(key, key.key_code().filter(|_| first.is_some_and(|first| first.is_like(key)))?, value))
            })
        };
        match value {
            _ if value.size().is_some_and(|size| size > 4096) => Sym::Opaque,
            Value::Unbound => Sym::Unbound,
            Value::None => Sym::None,
            Value::Bool(flag) => Sym::Bool(Term::bool(*flag)),
            Value::Int(int) => Sym::Int(Term::int(int.clone())),
            Value::Float(float) => Sym::Float(Term::float(*float)),
            Value::Enum(class, member) => Sym::Enum(*class, Term::int(*member)),
            Value::Str(text) if text.len() == 1 => Sym::char(Term::int(text[0] as u32)),
            Value::Str(text) => {
                // Any one-to-one numbering that keeps clear of the code points will do.
                let number = text.iter().fold(dashu_int::IBig::ONE, |number, c| {
                    (number << if c.is_ascii() { 8 } else { 24 }) + *c as u32 * 2 + u32::from(!c.is_ascii())
                });
                Sym::Str(
                    Seq::of(&text.iter().map(|c| Sym::int(*c as i64)).collect::<Vec<_>>()),
                    Some(Term::int(-number)),
                )
            }
            Value::Tuple(_) => Sym::Tuple(parts()),
            Value::List(_) => Sym::List(Seq::of(&parts())),
            Value::Set(_) => table(parts().iter().map(|key| (key, &Sym::None)).collect()).map_or(Sym::Opaque, Sym::Set),
            Value::Dict(_) => {
                table(parts().chunks(2).map(|pair| (&pair[0], &pair[1])).collect()).map_or(Sym::Opaque, Sym::Dict)
            }
            Value::Object(object) => Sym::Object(
                object.borrow().class,
                object.borrow().fields.iter().map(|(name, _)| name.clone()).zip(parts()).collect(),
            ),
        }
    }

    /// The value itself, if it is a known one with nothing mutable inside. A zero float has lost its sign.
    pub fn known(&self) -> Option<Value> {
        let each = |items: &[Sym]| {
            items.iter().map(|item| item.known().filter(|item| !item.is_mutable())).collect::<Option<Vec<_>>>()
        };
        Some(match self {
            Sym::None => Value::None,
            Sym::Bool(flag) => Value::Bool(flag.as_bool()?),
            Sym::Int(int) => Value::Int(int.as_int()?),
            Sym::Float(float) => Value::Float(float.as_float().filter(|float| *float != 0.0)?),
            Sym::Enum(class, member) => Value::Enum(*class, member.as_i64()? as usize),
            Sym::Str(text, _) => Value::Str(
                text.items(256)?
                    .iter()
                    .map(|code| char::from_u32(code.as_int()?.as_i64()? as u32))
                    .collect::<Option<_>>()?,
            ),
            Sym::Tuple(items) => Value::Tuple(each(items)?.into()),
            Sym::List(items) => Value::list(each(&items.items(256)?)?),
            _ => return None,
        })
    }
}
