//! Methods of strings. Outside ASCII, a character's class and case are functions that are left unknown.

use super::folds::{count, first};
use crate::exec::Executor;
use crate::sym::{LENGTH, Seq, Sym};
use ir::{Exception, Method};
use smt::{Func, Range, Sort, Term, all, any, exists, forall, series};

fn zero() -> Term {
    Term::int(0)
}

/// A function of which only this is known: equal arguments give equal results.
pub(super) fn opaque(name: &str, sort: Sort, range: Range, args: &[Term]) -> Term {
    Func::named(name, sort, range, args, |_, _| Term::bool(true))
}

fn within(code: Term, low: char, high: char) -> Term {
    code.between(low as i64, high as i64 + 1)
}

fn is_space(code: Term) -> Term {
    let ranges = [('\t', '\r'), ('\x1c', ' '), ('\u{2000}', '\u{200a}'), ('\u{2028}', '\u{2029}')];
    let singles = "\u{85}\u{a0}\u{1680}\u{202f}\u{205f}\u{3000}".chars().map(|c| (c, c));
    any(ranges.into_iter().chain(singles).map(|(low, high)| within(code, low, high)))
}

fn has_class(method: Method, code: Term) -> Term {
    let (digit, lower, upper) = (within(code, '0', '9'), within(code, 'a', 'z'), within(code, 'A', 'Z'));
    let in_ascii = match method {
        Method::IsSpace => return is_space(code),
        Method::IsDigit | Method::IsDecimal | Method::IsNumeric => digit,
        Method::IsAlpha => lower | upper,
        Method::IsLower => lower,
        Method::IsUpper => upper,
        _ => any([digit, lower, upper]),
    };
    code.below(128).ite(in_ascii, opaque(method.into(), Sort::Bool, Range::ANY, &[code]))
}

fn is_ascii(text: &Seq) -> Term {
    forall(zero(), text.len, |k| text.code(k).below(128))
}

/// Whether `part` starts at `at`, where it is known to fit.
fn starts_at(text: &Seq, part: &Seq, at: Term) -> Term {
    forall(zero(), part.len, |k| text.code(at + k).equals(part.code(k)))
}

pub(super) fn occurs(text: &Seq, part: &Seq) -> Term {
    exists(zero(), text.len - part.len + 1, |at| starts_at(text, part, at))
}

fn substring(text: &Seq, start: Term, stop: Term) -> Sym {
    Sym::Str(text.window(start, (stop - start).larger(0)), None)
}

impl Executor<'_> {
    pub(super) fn string_method(&mut self, method: Method, operands: &[Sym]) -> Sym {
        use Method::*;
        use smt::Sort;
        if let Some(value) = self.fold(operands, |machine, values| machine.method(method, &values[0], &values[1..])) {
            return value;
        }
        let [receiver @ Sym::Str(text, _), args @ ..] = operands else { return Sym::Never };
        let name = format!("{} {}", <&str>::from(method), args.len());
        let identities = || {
            operands
                .iter()
                .map(|operand| matches!(operand, Sym::Str(..)).then(|| operand.key_code()).flatten())
                .collect::<Option<Vec<Term>>>()
        };
        let every_char = |test: &dyn Fn(Term) -> Term| forall(zero(), text.len, |k| test(text.code(k)));
        match (method, args) {
            (StartsWith | EndsWith, [Sym::Tuple(options), bounds @ ..])
                if options.iter().all(|option| matches!(option, Sym::Str(..))) =>
            {
                let each = options
                    .iter()
                    .map(|option| self.string_method(method, &[&[receiver.clone(), option.clone()], bounds].concat()))
                    .collect::<Vec<_>>();
                Sym::Bool(any(each
                    .into_iter()
                    .filter_map(|found| if let Sym::Bool(found) = found { Some(found) } else { None })))
            }
            (StartsWith | EndsWith | Find | RFind | Index | RIndex | Count, [Sym::Str(part, _), bounds @ ..])
                if bounds.len() <= 2 =>
            {
                self.search(method, text, part, bounds)
            }
            (IsAscii, []) => Sym::Bool(is_ascii(text)),
            (IsDigit | IsDecimal | IsNumeric | IsAlpha | IsAlnum | IsSpace, []) => {
                Sym::Bool(text.len.above(0) & every_char(&|code| has_class(method, code)))
            }
            (IsLower | IsUpper, []) if text.len.as_i64() == Some(1) => Sym::Bool(has_class(method, text.code(zero()))),
            (IsLower | IsUpper, []) => {
                let other = if method == IsLower { IsUpper } else { IsLower };
                let in_ascii =
                    every_char(&|code| !has_class(other, code)) & !every_char(&|code| !has_class(method, code));
                Sym::Bool(is_ascii(text).ite(in_ascii, opaque(&name, Sort::Bool, Range::ANY, &[text.identity(true)])))
            }
            (Lower | Upper | SwapCase, []) => {
                let shift = |code: Term, low, high, by: i64, applies: bool| {
                    (within(code, low, high) & Term::bool(applies)).ite(by.into(), zero())
                };
                let convert = |code: Term| {
                    code + shift(code, 'A', 'Z', 32, method != Upper) + shift(code, 'a', 'z', -32, method != Lower)
                };
                let in_ascii = if text.len.as_i64() == Some(1) {
                    Sym::char(convert(text.code(zero())))
                } else {
                    Sym::Str(Seq::new(text.len, |k| Sym::Int(convert(text.code(k)))), None)
                };
                Sym::choose(
                    is_ascii(text),
                    &in_ascii,
                    &Sym::text(opaque(&name, Sort::Int, Range::ANY, &identities().unwrap_or_default())),
                )
            }
            (Strip | LStrip | RStrip, [] | [Sym::None | Sym::Str(..)]) => {
                let stays = |code: Term| {
                    if let [Sym::Str(set, _)] = args {
                        forall(zero(), set.len, |k| !set.code(k).equals(code))
                    } else {
                        !is_space(code)
                    }
                };
                let start = if method == RStrip { zero() } else { first(text.len, |k| stays(text.code(k))) };
                substring(
                    text,
                    start,
                    if method == LStrip {
                        text.len
                    } else {
                        text.len - first(text.len, |k| stays(text.code(text.len - 1 - k)))
                    },
                )
            }
            (RemovePrefix | RemoveSuffix, [Sym::Str(part, _)]) => {
                let (at, rest) = if method == RemovePrefix {
                    (zero(), substring(text, part.len, text.len))
                } else {
                    (text.len - part.len, substring(text, zero(), text.len - part.len))
                };
                Sym::choose(part.len.at_most(text.len) & starts_at(text, part, at), &rest, receiver)
            }
            (Partition | RPartition, [separator @ Sym::Str(part, _)]) => {
                self.raise_if(part.len.equals(0), Exception::VALUE);
                let (at, empty) = (
                    self.search(if method == Partition { Find } else { RFind }, text, part, &[])
                        .as_int()
                        .unwrap_or(zero()),
                    Sym::from_value(&ir::Value::text("")),
                );
                let missing = if method == Partition {
                    vec![receiver.clone(), empty.clone(), empty]
                } else {
                    vec![empty.clone(), empty, receiver.clone()]
                };
                Sym::choose(
                    at.below(0),
                    &Sym::Tuple(missing),
                    &Sym::Tuple(vec![
                        substring(text, zero(), at),
                        separator.clone(),
                        substring(text, at + part.len, text.len),
                    ]),
                )
            }
            (Replace, [Sym::Str(old, _), Sym::Str(new, _)])
                if old.len.as_i64() == Some(1) && matches!(new.len.as_i64(), Some(0 | 1)) =>
            {
                let is_old = |k: Term| text.code(k).equals(old.code(zero()));
                let mapped = Seq::new(text.len, |k| Sym::Int(is_old(k).ite(new.code(zero()), text.code(k))));
                Sym::Str(if new.len.as_i64() == Some(1) { mapped } else { super::filtered(text, |k| !is_old(k)) }, None)
            }
            (Replace, [_, _]) | (Capitalize | Title | CaseFold, []) if let Some(identities) = identities() => {
                Sym::text(opaque(&name, Sort::Int, Range::ANY, &identities))
            }
            (Split, [] | [_]) if let Some(identities) = identities() => {
                let mut len = opaque(&format!("length of {name}"), Sort::Int, LENGTH, &identities);
                if let [Sym::Str(separator, _)] = args {
                    self.raise_if(separator.len.equals(0), Exception::VALUE);
                    len = self.search(Count, text, separator, &[]).as_int().unwrap_or(zero()).larger(0) + 1;
                }
                Sym::List(Seq::new(len, |k| {
                    Sym::text(opaque(&name, Sort::Int, Range::ANY, &[&identities[..], &[k]].concat()))
                }))
            }
            (ZFill, [Sym::Int(width)]) | (LJust | RJust, [Sym::Int(width)] | [Sym::Int(width), Sym::Str(..)]) => {
                self.pad(method, text, *width, args.get(1))
            }
            (Join, [parts]) => self.peek_elements(parts).map_or(Sym::Never, |parts| self.join(receiver, text, &parts)),
            _ => self.stuck("this method on a string"),
        }
    }

    fn pad(&mut self, method: Method, text: &Seq, width: Term, fill: Option<&Sym>) -> Sym {
        self.stuck_if(width.below(i64::MIN), "padding to a huge width");
        let fill = match fill {
            Some(Sym::Str(fill, _)) => {
                self.stuck_if(!fill.len.equals(1), "padding with what may not be one character");
                fill.code(zero())
            }
            _ => Term::int(if method == Method::ZFill { b'0' } else { b' ' }),
        };
        let gap = (width - text.len).larger(0);
        let is_signed = text.len.above(0) & any(['+', '-'].map(|sign| text.code(zero()).equals(sign as i64)));
        let at = match method {
            Method::LJust => text.len,
            Method::RJust => zero(),
            _ => is_signed.ite(1.into(), zero()),
        };
        let code = |k: Term| k.below(at).ite(text.code(k), k.below(at + gap).ite(fill, text.code(k - gap)));
        Sym::Str(Seq::new(text.len + gap, |k| Sym::Int(code(k))), None)
    }

    fn join(&mut self, receiver: &Sym, separator: &Seq, parts: &Seq) -> Sym {
        if let Some(parts) = parts.items(32) {
            let pieces = parts
                .iter()
                .enumerate()
                .flat_map(|(index, part)| [receiver, part].into_iter().skip(usize::from(index == 0)));
            return pieces.fold(Sym::from_value(&ir::Value::text("")), |total, piece| {
                self.binary(ir::BinOp::Add, &total, piece)
            });
        }
        let Sym::Str(part, _) = &*parts.item else { return self.stuck("joining what may not be strings") };
        if separator.len.as_i64() == Some(0) && part.len.as_i64() == Some(1) {
            return Sym::Str(Seq::new(parts.len, |k| Sym::Int(part.code(zero()).replace(parts.index, k))), None);
        }
        let identities = Seq::new(parts.len, |k| Sym::Int(parts.at(k).key_code().unwrap_or(zero())));
        let identity =
            opaque("join", Sort::Int, Range::ANY, &[receiver.key_code().unwrap_or(zero()), identities.identity(false)]);
        let len = series(parts.len, |k| part.len.replace(parts.index, k)) + separator.len * (parts.len - 1).larger(0);
        Sym::Str(Seq { len: len.larger(0), ..Seq::with_identity(identity, true) }, Some(identity))
    }

    fn search(&mut self, method: Method, text: &Seq, part: &Seq, bounds: &[Sym]) -> Sym {
        let start = self.bound(bounds.first().unwrap_or(&Sym::None), zero(), text.len, zero(), text.len + 1);
        let stop = self.bound(bounds.get(1).unwrap_or(&Sym::None), text.len, text.len, zero(), text.len);
        let (places, last) = ((stop - start - part.len + 1).larger(0), stop - part.len);
        let at = match method {
            Method::StartsWith => return Sym::Bool(places.above(0) & starts_at(text, part, start)),
            Method::EndsWith => return Sym::Bool(places.above(0) & starts_at(text, part, last)),
            Method::Count if part.len.as_i64() == Some(1) => {
                return Sym::Int(count(places, |k| starts_at(text, part, start + k)));
            }
            Method::Count => {
                let total = opaque(
                    "count",
                    Sort::Int,
                    Range::NATURAL,
                    &[text.identity(true), part.identity(true), start, stop],
                );
                let is_found = exists(zero(), places, |k| starts_at(text, part, start + k));
                return Sym::Int(total.with_lemma(all([total.at_most(places), total.above(0).equals(is_found)])));
            }
            Method::Find | Method::Index => {
                let steps = first(places, |k| starts_at(text, part, start + k));
                steps.below(places).ite(start + steps, (-1).into())
            }
            _ => {
                let steps = first(places, |k| starts_at(text, part, last - k));
                steps.below(places).ite(last - steps, (-1).into())
            }
        };
        self.raise_if(Term::bool(matches!(method, Method::Index | Method::RIndex)) & at.below(0), Exception::VALUE);
        Sym::Int(at)
    }
}
