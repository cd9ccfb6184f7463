//! Random values of a type, and small changes to them.

use super::bounds::{Aspect, Bounds, Interval, Mentions, Path};
use super::pool::Pool;
use dashu_int::IBig;
use fastrand::Rng;
use ir::{Builtin, Machine, Program, Slot, Type, Value};

const FLOAT_EDGES: [f64; 12] =
    [0.1, 0.2, 0.3, 1e-9, 1e9, 9007199254740992.0, 1e16, 1e155, 1e308, f64::MAX, f64::MIN_POSITIVE, 5e-324];
const ALPHABETS: [&str; 9] = [
    "ab",
    "abc ",
    "aAbB ",
    "0123456789",
    "abcdefghijklmnopqrstuvwxyz",
    "aeiouyAEIOUbcdXYZ",
    "a1 B2.,-_!?",
    " \t\na",
    "aé ßİ²中😀\u{a0}",
];

/// The bounds on one argument or field.
#[derive(Clone, Copy)]
struct Limits {
    value: Interval,
    length: Interval,
    element: Interval,
}

impl Limits {
    const NONE: Limits = Limits { value: Interval::ALL, length: Interval::ALL, element: Interval::ALL };

    fn of(bounds: &Bounds, path: &Path) -> Limits {
        Limits {
            value: bounds.interval(path, Aspect::Value),
            length: bounds.interval(path, Aspect::Length),
            element: bounds.interval(path, Aspect::Element),
        }
    }

    fn inner(self) -> Limits {
        Limits { value: self.element, ..Limits::NONE }
    }
}

pub(super) struct Maker<'a> {
    program: &'a Program,
    rng: &'a mut Rng,
    pool: &'a Pool,
    size: usize,
    /// The scalars of this input so far: equal values in two places find many faults.
    seen: Vec<Value>,
    alphabet: Vec<char>,
    /// Whether this input keeps to small numbers.
    is_tame: bool,
}

/// Whether `value` is of the type, going by its outside.
pub(super) fn conforms(value: &Value, kind: &Type) -> bool {
    match (value, kind) {
        (_, Type::Union(options)) => options.iter().any(|option| conforms(value, option)),
        (Value::Float(float), Type::Float | Type::Any) => float.is_finite(),
        (Value::Tuple(items), Type::Tuple(kinds)) => {
            items.len() == kinds.len() && items.iter().zip(kinds).all(|(item, kind)| conforms(item, kind))
        }
        (Value::List(_), Type::List(item))
        | (Value::Tuple(_), Type::TupleOf(item))
        | (Value::Set(_), Type::Set(item)) => value.parts().iter().all(|part| conforms(part, item)),
        (Value::Enum(own, _), Type::Enum(class)) => own == class,
        (Value::Unbound, _) => false,
        _ => matches!(
            (value, kind),
            (_, Type::Any)
                | (Value::None, Type::None)
                | (Value::Bool(_), Type::Bool)
                | (Value::Int(_), Type::Int)
                | (Value::Str(_), Type::Str)
                | (Value::Dict(_), Type::Dict(..))
                | (Value::Object(_), Type::Object(..))
        ),
    }
}

impl<'a> Maker<'a> {
    pub fn new(program: &'a Program, rng: &'a mut Rng, pool: &'a Pool, size: usize) -> Maker<'a> {
        let is_tame = rng.bool();
        Maker { program, rng, pool, size, seen: Vec::new(), alphabet: Vec::new(), is_tame }
    }

    pub fn recall(&mut self, values: &[Value]) {
        for value in values.iter().take(12) {
            if value.is_mutable() { self.recall(&value.parts()) } else { self.seen.push(value.clone()) }
        }
    }

    pub fn argument(&mut self, kind: &Type, slot: Slot, bounds: &Bounds) -> Value {
        match kind {
            Type::Object(class, fields) => Value::object(
                *class,
                fields
                    .iter()
                    .map(|(name, kind)| {
                        (name.clone(), self.value(kind, Limits::of(bounds, &(slot, Some(name.clone())))))
                    })
                    .collect(),
            ),
            _ => self.value(kind, Limits::of(bounds, &(slot, None))),
        }
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn earlier(&mut self, kind: &Type) -> Option<Value> {
        self.rng.choice(&self.seen).filter(|value| conforms(value, kind)).cloned()
    }

    fn raw_int(&mut self) -> IBig {
        let (size, nudge) = (self.size as i64, [0, 0, 1, -1][self.rng.usize(..4)]);
        let sign = if self.one_in(4) { -1 } else { 1 };
        match self.rng.u8(..if self.is_tame { 6 } else { 13 }) {
            0 => self.rng.i64(-1..=2).into(),
            1 | 2 => (self.rng.i64(0..=size + 1) * sign).into(),
            3 => self.rng.i64(0..=size * 2 + 6).into(),
            4 | 6 if let Some(Value::Int(int)) = self.earlier(&Type::Int) => int + nudge,
            5 | 7 | 8 if let Some(Value::Int(int)) = self.rng.choice(&self.pool.ints) => {
                (int * if self.rng.u8(..6) == 0 { self.rng.i64(2..5) } else { 1 } + nudge) * sign
            }
            9 => ((IBig::ONE << [7, 8, 16, 31, 32, 53, 63, 64, 1024][self.rng.usize(..9)]) + nudge) * sign,
            10 => (self.rng.i64(0..1 << self.rng.clone().u32(1..62)) * sign).into(),
            11 | 12 => (self.rng.i64(0..=size * size + 10) * sign).into(),
            _ => self.rng.i64(-size..=size).into(),
        }
    }

    fn int(&mut self, interval: Interval) -> IBig {
        let (low, high) = (IBig::try_from(interval.low.ceil()).ok(), IBig::try_from(interval.high.floor()).ok());
        let raw = self.raw_int();
        let distance = if raw < IBig::ZERO { -&raw - 1 } else { raw.clone() };
        match (low, high) {
            (Some(low), Some(high)) if low <= high => match self.rng.u8(..8) {
                0 => high - distance.clone() % 2 * IBig::from(interval.high - interval.low >= 1.0),
                1 => &low + IBig::from(self.rng.u64(..)) % (high - &low + 1),
                _ if low <= raw && raw <= high => raw,
                _ => &low + distance % (high - &low + 1),
            },
            (Some(low), _) if raw < low => low + distance,
            (_, Some(high)) if raw > high => high - distance,
            _ => raw,
        }
    }

    fn float(&mut self, interval: Interval) -> f64 {
        let (size, sign) = (self.size as f64, if self.one_in(4) { -1.0 } else { 1.0 });
        let (low, high) = (interval.low.max(f64::MIN), interval.high.min(f64::MAX));
        let raw = match self.rng.u8(..if self.is_tame { 7 } else { 13 }) {
            0 => [0.0, 1.0, 0.5, -1.0][self.rng.usize(..4)],
            1 => (self.rng.f64() * (size + 8.0)).round() * sign,
            2 => (self.rng.f64() * 10.0 * size).round() / 10.0 * sign,
            3 => (self.rng.f64() * 1000.0).round() / 1000.0,
            4 if let Some(Value::Float(float)) = self.earlier(&Type::Float) => float,
            5 | 7 if let Some(float) = self.rng.choice(&self.pool.floats) => {
                float + [0.0, 0.0, 0.0, 0.5, -0.5, 1.0][self.rng.usize(..6)]
            }
            6 if interval.low.is_finite() && self.rng.bool() => low,
            6 if interval.high.is_finite() => high,
            8 => FLOAT_EDGES[self.rng.usize(..FLOAT_EDGES.len())] * sign,
            9 => self.rng.f64() * 10f64.powi(self.rng.i32(-3..10)) * sign,
            10 if let Some(float) = self.rng.choice(&self.pool.floats) => {
                if self.rng.bool() {
                    float.next_up()
                } else {
                    float.next_down()
                }
            }
            11 if self.one_in(4) => self.rng.f64() * 10f64.powi(self.rng.i32(-320..308)) * sign,
            _ => (self.rng.f64() * 100.0 * size).round() / 100.0 * sign,
        };
        let inside = match raw {
            _ if (low..=high).contains(&raw) => raw,
            _ if interval.low.is_finite() && low + raw.abs() <= high => low + raw.abs(),
            _ if interval.high.is_finite() && high - raw.abs() >= low => high - raw.abs(),
            _ => low + (high - low) * (self.rng.f64() * 1000.0).round() / 1000.0,
        };
        if inside.is_finite() { inside } else { 0.0 }
    }

    fn length(&mut self, interval: Interval) -> usize {
        let near_constant = self
            .rng
            .choice(&self.pool.ints)
            .and_then(Value::as_i64)
            .map(|int| int.unsigned_abs() as usize + self.rng.usize(..3));
        let length = match self.rng.u8(..6) {
            0 if let Some(length) = near_constant.filter(|length| *length <= self.size * 12) => length,
            1 => self.size,
            _ => self.rng.usize(..=self.size),
        };
        let (low, high) = (interval.low.ceil().clamp(0.0, 5000.0) as usize, interval.high.min(5000.0) as usize);
        if (low..=high).contains(&length) { length } else { low + length % (high.saturating_sub(low) + 1) }
    }

    fn char(&mut self) -> char {
        if self.alphabet.is_empty() {
            let own = |maker: &mut Self| maker.rng.choice(&maker.pool.strings).map_or(Vec::new(), |text| text.to_vec());
            self.alphabet = match self.rng.u8(..5) {
                0 => own(self),
                1 => self
                    .pool
                    .strings
                    .iter()
                    .filter(|text| text.len() <= 4)
                    .flat_map(|text| text.iter().copied())
                    .collect(),
                2 => [own(self), own(self), vec!['a']].concat(),
                _ => Vec::new(),
            };
        }
        if self.alphabet.is_empty() {
            self.alphabet = ALPHABETS[self.rng.usize(..ALPHABETS.len())].chars().collect();
        }
        self.alphabet[self.rng.usize(..self.alphabet.len())]
    }

    fn text(&mut self, interval: Interval) -> Vec<char> {
        let (length, mut text) = (self.length(interval), Vec::new());
        let known = |maker: &mut Self| match maker.earlier(&Type::Str) {
            Some(Value::Str(text)) if maker.rng.bool() => text.to_vec(),
            _ => maker.rng.choice(&maker.pool.strings).map_or(Vec::new(), |text| text.to_vec()),
        };
        match self.rng.u8(..8) {
            0 => return known(self),
            2 if let Some(separator) =
                self.rng.choice(&self.pool.strings).filter(|text| text.len() == 1 && !text[0].is_alphanumeric()) =>
            {
                // Dates, times, fractions and versions.
                let number = |maker: &mut Self| {
                    let (int, width) = (maker.raw_int(), [1, 2, 2, 4][maker.rng.usize(..4)]);
                    format!("{int:0width$}").chars().collect::<Vec<char>>()
                };
                return (0..self.rng.usize(2..=3)).map(|_| number(self)).collect::<Vec<_>>().join(&separator[0]);
            }
            1 => (0..self.rng.usize(2..=2 + self.size / 3))
                .for_each(|_| text.extend(if self.rng.bool() { known(self) } else { vec![self.char()] })),
            _ => text.extend((0..length).map(|_| self.char())),
        }
        if self.one_in(12) {
            text.extend(text.clone().into_iter().rev().skip(self.rng.usize(..2)));
        }
        text
    }

    fn items(&mut self, kind: &Type, limits: Limits) -> Vec<Value> {
        let (length, size) = (self.length(limits.length), self.size);
        if kind.contains(&|part| {
            matches!(part, Type::List(_) | Type::Set(_) | Type::Dict(..) | Type::TupleOf(_) | Type::Str | Type::Any)
        }) {
            self.size = size.min(2 + size / 16 + self.rng.usize(..3));
        }
        let (first, style) = (self.value(kind, limits.inner()), self.rng.u8(..10));
        let mut items: Vec<Value> = (0..length)
            .map(|index| match (&first, style) {
                (Value::Int(start), 0) if limits.element.high.is_infinite() => Value::Int(start + index),
                (_, 1) if !self.one_in(8) => first.snapshot(),
                // Rows of one length make a matrix.
                (Value::List(row), 2..=5) => self.value(
                    kind,
                    Limits {
                        length: Interval { low: row.borrow().len() as f64, high: row.borrow().len() as f64 },
                        ..Limits::NONE
                    },
                ),
                _ => self.value(kind, limits.inner()),
            })
            .collect();
        if style >= 8 {
            items = self.sorted(items, style == 9 && self.rng.clone().bool());
        } else if style == 0 && length > 1 && self.rng.bool() {
            items[length - 1] = items[self.rng.usize(..2)].snapshot();
        }
        self.size = size;
        items
    }

    fn sorted(&self, items: Vec<Value>, reverse: bool) -> Vec<Value> {
        Machine::bare(self.program, 100_000)
            .builtin(Builtin::Sorted, &[Value::list(items.clone()), Value::None, Value::Bool(reverse)])
            .map_or(items, |sorted| sorted.parts())
    }

    /// A type for a value that may be anything. A key must be hashable.
    fn any_type(&mut self, is_key: bool) -> Type {
        let kinds = [
            Type::Int,
            Type::Str,
            Type::Int,
            Type::Float,
            Type::Bool,
            Type::None,
            Type::List(Box::new(Type::Int)),
            Type::Dict(Box::new(Type::Str), Box::new(Type::Int)),
        ];
        kinds[self.rng.usize(..if is_key { 2 } else { kinds.len() })].clone()
    }

    fn keys(&mut self, kind: &Type, limits: Limits) -> Vec<Value> {
        let kind = if *kind == Type::Any { self.any_type(true) } else { kind.clone() };
        self.items(&kind, limits).into_iter().filter(|key| !key.is_mutable()).collect()
    }

    fn value(&mut self, kind: &Type, limits: Limits) -> Value {
        let value = match kind {
            Type::None => Value::None,
            Type::Bool => Value::Bool(self.rng.bool()),
            Type::Int => Value::Int(self.int(limits.value)),
            Type::Float => Value::Float(self.float(limits.value)),
            Type::Str => Value::Str(self.text(limits.length).into()),
            Type::Enum(class) => Value::Enum(*class, self.rng.usize(..self.program.classes[*class].members.len())),
            Type::List(item) => Value::list(self.items(item, limits)),
            Type::TupleOf(item) => Value::Tuple(self.items(item, limits).into()),
            Type::Set(key) => Value::set(self.keys(key, limits)),
            Type::Dict(key, value) => Value::dict(
                self.keys(key, limits)
                    .into_iter()
                    .map(|key| (key, self.value(value, Limits::NONE)))
                    .collect::<Vec<_>>(),
            ),
            Type::Tuple(parts) => Value::Tuple(parts.iter().map(|part| self.value(part, Limits::NONE)).collect()),
            Type::Object(class, fields) => Value::object(
                *class,
                fields.iter().map(|(name, kind)| (name.clone(), self.value(kind, Limits::NONE))).collect(),
            ),
            Type::Union(options) => {
                let option = &options[self.rng.usize(..options.len())];
                self.value(option, limits)
            }
            Type::Any => {
                let kind = self.any_type(false);
                self.value(&kind, limits)
            }
        };
        if !value.is_mutable() && self.seen.len() < 40 {
            self.seen.push(value.clone());
        }
        value
    }

    /// An argument, changed. `clause` is a precondition that it is to meet.
    pub fn changed(
        &mut self,
        value: &Value,
        kind: &Type,
        slot: Slot,
        bounds: &Bounds,
        clause: Option<&Mentions>,
    ) -> Value {
        let Type::Object(_, fields) = kind else {
            return self.toward(value, kind, Limits::of(bounds, &(slot, None)), clause);
        };
        let named = (0..fields.len()).filter(|index| {
            clause.is_none_or(|clause| clause.fields.is_empty() || clause.fields.contains(&fields[*index].0))
        });
        let (Some(index), mut parts) = (self.rng.choice(named.collect::<Vec<_>>()), value.parts()) else {
            return value.clone();
        };
        parts[index] = self.toward(
            &parts[index],
            &fields[index].1,
            Limits::of(bounds, &(slot, Some(fields[index].0.clone()))),
            clause,
        );
        value.with_parts(parts)
    }

    /// Tries the usual ways to meet a clause: its own constants, its alphabet, order and no repeats.
    fn toward(&mut self, value: &Value, kind: &Type, limits: Limits, clause: Option<&Mentions>) -> Value {
        let Some(constants) = clause.map(|clause| &clause.constants) else { return self.mutate(value, kind, limits) };
        let letters: Vec<char> = constants.strings.iter().flat_map(|text| text.iter().copied()).collect();
        self.alphabet = if let [low, high] = letters[..]
            && low.is_alphanumeric()
            && self.rng.bool()
        {
            (low..=high).collect()
        } else if self.one_in(3) {
            Vec::new()
        } else {
            letters
        };
        let own = |maker: &mut Self| {
            maker
                .rng
                .choice(&constants.strings)
                .map(|text| Value::Str(text.clone()))
                .or_else(|| maker.rng.choice(&constants.ints).cloned())
        };
        match (value, self.rng.u8(..6)) {
            (Value::List(_) | Value::Tuple(_), 0 | 1) if !matches!(kind, Type::Tuple(_)) => {
                value.with_parts(self.sorted(value.parts(), self.rng.clone().u8(..4) == 0))
            }
            (Value::List(_), 2) if !value.parts().iter().any(Value::is_mutable) => {
                value.with_parts(Value::set(value.parts()).parts())
            }
            (Value::List(_), 3) => {
                let parts = value
                    .parts()
                    .into_iter()
                    .map(|part| own(self).filter(|new| new.type_name() == part.type_name()).unwrap_or(part));
                value.with_parts(parts.collect())
            }
            (_, 0 | 1) if let Some(constant) = own(self).filter(|constant| conforms(constant, kind)) => constant,
            (_, 4) => self.mutate(value, kind, limits),
            _ => self.value(kind, limits),
        }
    }

    /// Drops, repeats, swaps or splices, as sequences of any kind can be.
    fn rearrange<T: Clone>(&mut self, items: &mut Vec<T>, new: T) {
        let (at, other) = (self.rng.usize(..items.len()), self.rng.usize(..items.len()));
        let span = at.min(other)..at.max(other) + 1;
        match self.rng.u8(..8) {
            0 => drop(items.remove(at)),
            1 => drop(items.drain(span)),
            2 => items.swap(at, other),
            3 => items[at] = items[other].clone(),
            4 if items.len() < 200 => drop(items.splice(at..at, items[span].to_vec())),
            5 => items[at] = new,
            6 => items.push(new),
            _ => items.insert(at, new),
        }
    }

    fn mutate(&mut self, value: &Value, kind: &Type, limits: Limits) -> Value {
        let mut parts = value.parts();
        match (value, kind) {
            _ if self.one_in(6) || !conforms(value, kind) => self.value(kind, limits),
            (_, Type::Union(options)) if let Some(option) = options.iter().find(|option| conforms(value, option)) => {
                self.mutate(value, option, limits)
            }
            (Value::Int(int), _) => Value::Int(
                [int + 1, int - 1, int * 2, int / 2, -int, int + self.rng.i64(-10..=10)][self.rng.usize(..6)].clone(),
            ),
            (Value::Float(float), _) => {
                let options = [
                    float.next_up(),
                    float.next_down(),
                    float * (1.0 + (self.rng.f64() - 0.5) * 1e-3),
                    float + 0.1,
                    float - 1.0,
                    (float * 100.0).round() / 100.0,
                    float * self.rng.f64(),
                ];
                Value::Float(
                    Some(options[self.rng.usize(..options.len())]).filter(|float| float.is_finite()).unwrap_or(*float),
                )
            }
            (Value::Str(text), _)
                if let Some(start) =
                    self.rng.choice((0..text.len()).filter(|at| text[*at].is_ascii_digit()).collect::<Vec<_>>())
                    && self.one_in(3) =>
            {
                let end = start + text[start..].iter().take_while(|c| c.is_ascii_digit()).count();
                Value::Str(
                    text[..start]
                        .iter()
                        .copied()
                        .chain(format!("{:01$}", self.raw_int(), end - start).chars())
                        .chain(text[end..].iter().copied())
                        .collect(),
                )
            }
            (Value::Str(text), _) if !text.is_empty() => {
                let (mut text, new) =
                    (text.to_vec(), if self.rng.bool() { self.char() } else { text[self.rng.usize(..text.len())] });
                self.rearrange(&mut text, new);
                Value::Str(text.into())
            }
            (_, Type::List(item) | Type::TupleOf(item)) if !parts.is_empty() => {
                let at = self.rng.usize(..parts.len());
                let new = self.mutate(&parts[at], item, limits.inner());
                if self.one_in(3) {
                    parts[at] = new
                } else {
                    self.rearrange(&mut parts, new)
                }
                value.with_parts(parts)
            }
            (_, Type::Tuple(kinds)) if !parts.is_empty() => {
                let at = self.rng.usize(..parts.len());
                parts[at] = self.mutate(&parts[at], &kinds[at], Limits::NONE);
                value.with_parts(parts)
            }
            (_, Type::Dict(key, item)) if !parts.is_empty() && **key != Type::Any => {
                let at = self.rng.usize(..parts.len());
                parts[at] = self.mutate(&parts[at], if at.is_multiple_of(2) { key } else { item }, Limits::NONE);
                value.with_parts(parts)
            }
            _ => self.value(kind, limits),
        }
    }
}
