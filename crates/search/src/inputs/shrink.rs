//! Makes a failing input small and readable. Each step is kept only if it still fails.

use super::values::conforms;
use dashu_base::Abs;
use dashu_int::IBig;
use ir::{Call, Task, Type, Value};

struct Shrinker<'a> {
    has_budget: &'a dyn Fn() -> bool,
}

type Fails<'a> = &'a mut dyn FnMut(&Value) -> bool;

/// Roughly how long a float is to read.
fn complexity(float: f64) -> (usize, f64) {
    (float.to_string().len().min(format!("{float:e}").len() + 2), float.abs())
}

impl Shrinker<'_> {
    /// The smallest step away from zero that fails, found by doubling and then halving.
    fn int(&self, int: &IBig, fails: Fails) -> IBig {
        let mut fails = |int: &IBig| (self.has_budget)() && fails(&Value::Int(int.clone()));
        let size = int.clone().abs();
        if let Some(small) = [0, 1, -1, 2, 3]
            .map(IBig::from)
            .into_iter()
            .take_while(|small| small != int && small.clone().abs() <= size)
            .find(&mut fails)
        {
            return small;
        }
        let sign = if *int < IBig::ZERO && !fails(&size) { -1 } else { 1 };
        let (mut passing, mut failing) = (IBig::from(3), size);
        while &failing - &passing > IBig::ONE && (self.has_budget)() {
            let middle =
                if failing > &passing * &passing * 16 { &passing * &passing } else { (&failing + &passing) / 2 };
            if fails(&(&middle * sign)) { failing = middle } else { passing = middle }
        }
        failing * sign
    }

    fn float(&self, float: f64, fails: Fails) -> f64 {
        let rounded = (0..16).filter_map(|digits| format!("{float:.digits$e}").parse().ok());
        let powers = [float.abs().log10().floor(), float.abs().log10().ceil()]
            .map(|power| format!("1e{power}").parse().unwrap_or(1.0f64).copysign(float));
        let mut options =
            [0.0, 1.0, -1.0, 2.0, 0.5, 10.0, 100.0, 1000.0, float.trunc()].into_iter().chain(powers).chain(rounded);
        options
            .find(|option| {
                option.is_finite()
                    && complexity(*option) < complexity(float)
                    && (self.has_budget)()
                    && fails(&Value::Float(*option))
            })
            .unwrap_or(float)
    }

    /// Drops runs of `unit` items, from long runs down to single ones.
    fn drop_runs<T: Clone>(&self, mut items: Vec<T>, unit: usize, fails: &mut dyn FnMut(&[T]) -> bool) -> Vec<T> {
        let mut run = items.len() / unit;
        while run > 0 {
            let mut start = 0;
            while start + run * unit <= items.len() && (self.has_budget)() {
                let rest = [&items[..start], &items[start + run * unit..]].concat();
                if fails(&rest) { items = rest } else { start += run * unit }
            }
            run /= 2;
        }
        items
    }

    fn value(&self, value: &Value, kind: &Type, fails: Fails) -> Value {
        let kind = if let Type::Union(options) = kind {
            options.iter().find(|option| conforms(value, option)).unwrap_or(kind)
        } else {
            kind
        };
        match value {
            Value::Int(int) => Value::Int(self.int(int, fails)),
            Value::Float(float) => Value::Float(self.float(*float, fails)),
            Value::Bool(true) if fails(&Value::Bool(false)) => Value::Bool(false),
            Value::Str(text) => {
                let mut text = self.drop_runs(text.to_vec(), 1, &mut |text| fails(&Value::Str(text.into())));
                let mut letters = text.clone();
                letters.sort_unstable();
                letters.dedup();
                for letter in letters.into_iter().filter(|letter| !matches!(letter, 'a' | 'b')) {
                    let mut plainer = ['a', 'b']
                        .into_iter()
                        .map(|new| text.iter().map(|old| if *old == letter { new } else { *old }).collect::<Vec<_>>());
                    text =
                        plainer.find(|text| (self.has_budget)() && fails(&Value::Str(text[..].into()))).unwrap_or(text);
                }
                Value::Str(text.into())
            }
            _ => {
                let mut parts = value.parts();
                if !matches!(kind, Type::Tuple(_) | Type::Object(..)) {
                    parts = self.drop_runs(parts, if let Value::Dict(_) = value { 2 } else { 1 }, &mut |parts| {
                        fails(&value.with_parts(parts.to_vec()))
                    });
                }
                for index in 0..parts.len() {
                    let part = match kind {
                        Type::List(item) | Type::Set(item) | Type::TupleOf(item) => item,
                        Type::Dict(key, item) => {
                            if index % 2 == 0 {
                                key
                            } else {
                                item
                            }
                        }
                        Type::Tuple(kinds) => &kinds[index],
                        Type::Object(_, fields) => &fields[index].1,
                        _ => &Type::Any,
                    };
                    let with = |new: &Value| {
                        value.with_parts([&parts[..index], std::slice::from_ref(new), &parts[index + 1..]].concat())
                    };
                    parts[index] = self.value(&parts[index], part, &mut |new| fails(&with(new)));
                }
                value.with_parts(parts)
            }
        }
    }
}

/// A simpler input on which `fails` is still true.
pub fn shrink(
    task: &Task,
    mut calls: Vec<Call>,
    has_budget: &dyn Fn() -> bool,
    fails: &mut dyn FnMut(&[Call]) -> bool,
) -> Vec<Call> {
    let shrinker = Shrinker { has_budget };
    for _ in 0..4 {
        let before = calls.clone();
        let rest = shrinker.drop_runs(calls[1..].to_vec(), 1, &mut |rest| fails(&[&calls[..1], rest].concat()));
        calls.splice(1.., rest);
        for at in 0..calls.len() {
            let entry = &task.entries[calls[at].entry];
            for (position, (_, kind)) in entry.inputs(task).iter().enumerate() {
                let (value, mut trial) = (calls[at].args[position].clone(), calls.clone());
                let default =
                    task.class.and_then(|_| task.program.functions[entry.function].params[position + 1].default);
                let mut fails_with = |new: &Value| {
                    trial[at].args[position] = new.clone();
                    fails(&trial)
                };
                // A constructor's default is as plain as its argument gets.
                calls[at].args[position] = match default
                    .map(|global| &task.program.globals[global])
                    .filter(|default| at == 0 && conforms(default, kind))
                {
                    Some(default) if fails_with(default) => default.clone(),
                    _ => shrinker.value(&value, kind, &mut fails_with),
                };
            }
        }
        let is_same = |(a, b): (&Call, &Call)| a.args.iter().zip(&b.args).all(|(a, b)| a.is_same(b));
        if before.len() == calls.len() && before.iter().zip(&calls).all(is_same) {
            break;
        }
    }
    calls
}
