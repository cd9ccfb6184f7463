//! Built-in functions.

use super::integers::{binomial, factorial, floor_divmod, gcd, isqrt, power, round_int};
use super::strings::opaque;
use crate::exec::Executor;
use crate::shape::unknown;
use crate::sym::{Seq, Sym, Table};
use ir::{BinOp, Builtin, Exception, Value};
use smt::{Range, Sort, Term};

/// As the interpreter's `Type` gives it.
fn type_name(value: &Sym) -> Option<String> {
    let name = match value {
        Sym::Enum(class, _) | Sym::Object(Some(class), _) => return Some(format!("class {class}")),
        Sym::None => "NoneType",
        Sym::Bool(_) => "bool",
        Sym::Int(_) => "int",
        Sym::Float(_) => "float",
        Sym::Str(..) => "str",
        Sym::Tuple(_) | Sym::TupleOf(_) => "tuple",
        Sym::List(_) => "list",
        Sym::Set(_) => "set",
        Sym::Dict(_) => "dict",
        _ => return None,
    };
    Some(name.into())
}

/// `str` of an integer. Its digits are left unknown, but for a single one.
fn decimal(int: Term) -> Sym {
    let identity = smt::Func::named("str", Sort::Int, Range::ANY, &[int], |own, args| {
        let (int, text) = (args[0], Seq::with_identity(own.apply(args), true));
        let digits = smt::forall(int.below(0).ite(1.into(), 0.into()), text.len, |k| text.code(k).between(48, 58));
        let sign = int.below(0).implies(text.code(0.into()).equals(45));
        let is_one_to_one = opaque("int of str", Sort::Int, Range::ANY, &[own.apply(args)]).equals(int);
        smt::all([
            int.between(0, 10).ite(own.apply(args).equals(int + 48), text.len.at_least(2)),
            digits,
            sign,
            is_one_to_one,
        ])
    });
    Sym::text(identity)
}

/// `bin`, `oct` or `hex`. Only its sign, its prefix and that digits follow are known.
fn in_base(builtin: Builtin, int: Term) -> Sym {
    let (letter, last_digit) = match builtin {
        Builtin::Bin => ('b', '1'),
        Builtin::Oct => ('o', '7'),
        _ => ('x', 'f'),
    };
    Sym::text(smt::Func::named(builtin.into(), Sort::Int, Range::ANY, &[int], |own, args| {
        let (text, is_negative) = (Seq::with_identity(own.apply(args), true), args[0].below(0));
        let start = is_negative.ite(1.into(), 0.into());
        smt::all([
            text.len.at_least(start + 3),
            is_negative.implies(text.code(0.into()).equals('-' as i64)),
            text.code(start).equals('0' as i64),
            text.code(start + 1).equals(letter as i64),
            smt::forall(start + 2, text.len, |k| text.code(k).between('0' as i64, last_digit as i64 + 1)),
        ])
    }))
}

impl Executor<'_> {
    pub fn builtin(&mut self, builtin: Builtin, args: &[Sym]) -> Sym {
        let result = match (builtin, args) {
            // These hand back one of their operands, which must stay the object that it is.
            (Builtin::Min | Builtin::Max, [Sym::Tuple(items), Sym::None]) if !items.is_empty() => {
                self.extreme(items, items, builtin == Builtin::Max)
            }
            (Builtin::Min | Builtin::Max, [items, keys, default @ ..]) => {
                self.each_read(&[items.clone(), keys.clone()], &mut |this, lists| {
                    let Some(items) = this.elements(&lists[0]) else { return Sym::Never };
                    this.extreme_of(
                        &items,
                        if let Sym::List(keys) = &lists[1] { keys } else { &items },
                        builtin == Builtin::Max,
                        default.first(),
                    )
                })
            }
            (Builtin::Next, [Sym::List(found), default @ ..]) => {
                self.branch(found.len.equals(0), |this, is_empty| match default.first() {
                    _ if !is_empty => this.take_out(&found.at(0.into())),
                    Some(default) => default.clone(),
                    None => this.raise(Exception::STOP_ITERATION),
                })
            }
            _ => self.each_read(args, &mut |this, args| {
                this.fold(args, |machine, values| machine.builtin(builtin, values))
                    .unwrap_or_else(|| this.apply(builtin, args))
            }),
        };
        self.note_copy(&result);
        result
    }

    fn apply(&mut self, builtin: Builtin, args: &[Sym]) -> Sym {
        let ints: Option<Vec<Term>> = args.iter().map(Sym::as_int).collect();
        if let Some(result) = ints.and_then(|ints| self.on_integers(builtin, &ints)) {
            return result;
        }
        match (builtin, args) {
            (Builtin::Neg, [Sym::Float(float)]) => Sym::Float(float.float_neg()),
            (Builtin::Pos, [Sym::Float(float)]) => Sym::Float(*float),
            (Builtin::Abs, [Sym::Float(float)]) => Sym::Float(float.float_abs()),
            (Builtin::Int | Builtin::Floor | Builtin::Ceil | Builtin::Trunc | Builtin::Round, [Sym::Float(float)]) => {
                Sym::Int(self.whole(builtin, *float))
            }
            (Builtin::Round, [Sym::Float(float), Sym::Int(digits)]) if let Some(digits @ 0..=30) = digits.as_i64() => {
                Sym::Float(self.round_float(*float, digits as u32))
            }
            (Builtin::Len, [value]) if let Some(len) = value.len() => Sym::Int(len),
            (Builtin::Bool, [value]) => Sym::Bool(self.truth(value)),
            (Builtin::DivMod, [a @ (Sym::Int(_) | Sym::Bool(_) | Sym::Float(_)), b]) => {
                Sym::Tuple(vec![self.binary(BinOp::FloorDiv, a, b), self.binary(BinOp::Mod, a, b)])
            }
            (Builtin::Int, [Sym::Str(text, _)]) => {
                let digit = text.code(0.into()) - 48;
                self.stuck_if(!(text.len.equals(1) & digit.between(0, 10)), "`int` of a string other than one digit");
                Sym::Int(digit)
            }
            (Builtin::Ord, [Sym::Str(text, _)]) => {
                self.stuck_if(!text.len.equals(1), "`ord` of what may not be one character");
                Sym::Int(text.code(0.into()))
            }
            (Builtin::Str, [Sym::Str(..)]) => args[0].clone(),
            (Builtin::Str | Builtin::Repr, [Sym::Int(int)]) => decimal(*int),
            (Builtin::Str | Builtin::Repr | Builtin::Print, _)
                if !args.iter().any(|arg| {
                    self.state.copy(arg).contains(&|part| matches!(part, Sym::Object(..) | Sym::Opaque | Sym::Unbound))
                }) =>
            {
                if builtin == Builtin::Print {
                    Sym::None
                } else {
                    self.any_text()
                }
            }
            (Builtin::Format, [value, spec]) => self.format(value, spec),
            (Builtin::Bin | Builtin::Oct | Builtin::Hex, [Sym::Int(int)]) => in_base(builtin, *int),
            (Builtin::List, [value]) => self.elements(value).map_or(Sym::Never, Sym::List),
            (Builtin::Tuple, [value]) => self.elements(value).map_or(Sym::Never, Sym::TupleOf),
            (Builtin::Set, [value]) => self.set_of(value),
            (Builtin::Dict, [value]) => self.dict_of(value),
            (Builtin::Sum | Builtin::Prod, [items, start]) => {
                let op = if builtin == Builtin::Sum { BinOp::Add } else { BinOp::Mul };
                self.peek_elements(items).map_or(Sym::Never, |items| self.accumulate(op, &items, start))
            }
            (Builtin::Sorted, [items, keys, reverse]) => {
                self.elements(items).map_or(Sym::Never, |items| self.sort(&items, keys, reverse))
            }
            (Builtin::Type, [value]) if let Some(name) = type_name(value) => Sym::from_value(&Value::text(&name)),
            (Builtin::IsInstance, [value, names @ ..]) if let Some(own) = type_name(value) => {
                let is_named = |name: String| name == own || name == "int" && own == "bool";
                Sym::Bool(Term::bool(names.iter().filter_map(|name| name.known()?.as_string()).any(is_named)))
            }
            (Builtin::Member, [Sym::Enum(class, _), value @ (Sym::Int(_) | Sym::Str(..))]) => {
                let matches: Vec<Term> = self.program.classes[*class]
                    .members
                    .iter()
                    .map(|(_, own)| self.equal(&Sym::from_value(own), value, false))
                    .collect();
                self.raise_if(!smt::any(matches.iter().copied()), Exception::VALUE);
                Sym::Enum(
                    *class,
                    matches
                        .iter()
                        .zip(0..)
                        .fold(Term::int(0), |other, (matches, index)| matches.ite(index.into(), other)),
                )
            }
            (Builtin::DeepCopy, [Sym::List(Seq { item, .. }) | Sym::Dict(Table { value: item, .. })])
                if !item.contains(&|part| part.is_container() || *part == Sym::Opaque) =>
            {
                args[0].clone()
            }
            _ if builtin.is_approximate()
                || matches!(
                    builtin,
                    Builtin::Float
                        | Builtin::Fabs
                        | Builtin::Sqrt
                        | Builtin::IsFinite
                        | Builtin::IsNan
                        | Builtin::IsInf
                        | Builtin::IsClose
                ) =>
            {
                // `log` alone takes integers that no float holds.
                let is_huge = |arg: &Sym| arg.as_int().map(|int| int.to_real().round_to_float().is_infinite());
                self.stuck_if(
                    Term::bool(builtin.is_approximate()) & smt::any(args.iter().filter_map(is_huge)),
                    "this function of a huge integer",
                );
                self.float_function(builtin, args)
            }
            _ => self.stuck("this function on values of these types"),
        }
    }

    /// `format` of a number or a string. Another value of its type tells whether the specification suits it.
    fn format(&mut self, value: &Sym, spec: &Sym) -> Sym {
        let sample = match value {
            Sym::Int(_) => Some(Value::int(1)),
            Sym::Float(_) => Some(Value::Float(1.0)),
            Sym::Str(..) => Some(Value::text("")),
            _ => None,
        };
        let suits = |spec: &String| {
            let mut machine = ir::Machine::bare(self.program, 1000);
            sample.clone().is_some_and(|sample| machine.builtin(Builtin::Format, &[sample, Value::text(spec)]).is_ok())
        };
        match (value, spec.known().and_then(|spec| spec.as_string()).filter(suits).as_deref()) {
            (_, None) => return self.stuck("this format specification"),
            (Sym::Int(int), Some("" | "d")) => return decimal(*int),
            (Sym::Int(_), Some(spec)) if spec.ends_with(['f', '%']) => drop(self.float_operand(value)),
            _ => {}
        }
        self.any_text()
    }

    fn any_text(&self) -> Sym {
        Sym::text(unknown(Sort::Int, Range::ANY, &self.open))
    }

    fn on_integers(&mut self, builtin: Builtin, args: &[Term]) -> Option<Sym> {
        Some(Sym::Int(match (builtin, args) {
            (Builtin::Neg, [int]) => -*int,
            (Builtin::Invert, [int]) => -*int - 1,
            (Builtin::Abs, [int]) => int.abs(),
            (Builtin::Pos | Builtin::Int | Builtin::Floor | Builtin::Ceil | Builtin::Trunc | Builtin::Round, [int]) => {
                *int
            }
            (Builtin::Round, [int, digits]) => round_int(*int, digits.as_i64().filter(|digits| *digits > -100)?),
            (Builtin::Gcd, _) => args
                .iter()
                .fold(Term::int(0), |total, int| if total.as_i64() == Some(0) { int.abs() } else { gcd(total, *int) }),
            (Builtin::Lcm, [a, b]) => {
                (a.equals(0) | b.equals(0)).ite(0.into(), floor_divmod((*a * *b).abs(), gcd(*a, *b)).0)
            }
            (Builtin::Isqrt | Builtin::Factorial, [int]) => {
                self.raise_if(int.below(0), Exception::VALUE);
                if builtin == Builtin::Isqrt { isqrt(*int) } else { factorial(*int) }
            }
            (Builtin::Comb, [n, k]) => {
                self.raise_if(n.below(0) | k.below(0), Exception::VALUE);
                binomial(*n, *k)
            }
            (Builtin::PowMod, [base, exponent, modulus]) => {
                self.stuck_if(exponent.below(0), "a modular inverse");
                self.raise_if(modulus.equals(0), Exception::VALUE);
                floor_divmod(power(*base, *exponent), *modulus).1
            }
            (Builtin::Chr, [code]) => {
                self.stuck_if(!code.between(i64::from(i32::MIN), i64::from(i32::MAX)), "`chr` of a huge integer");
                self.raise_if(!code.between(0, 0x11_0000), Exception::VALUE);
                return Some(Sym::char(code.larger(0).smaller(0x10_ffff)));
            }
            (Builtin::InRange, [value, start, stop, step]) => {
                self.raise_if(step.equals(0), Exception::VALUE);
                let inside = step.above(0).ite(value.between(*start, *stop), value.between(*stop + 1, *start + 1));
                return Some(Sym::Bool(inside & floor_divmod(*value - *start, *step).1.equals(0)));
            }
            _ => return None,
        }))
    }
}
