//! Methods of strings.

use super::containers::{clamp, count};
use crate::builtin::Method;
use crate::exception::Exception;
use crate::interp::{Eval, Machine, unsupported};
use crate::value::Value;

/// Where `part` starts in `text`, overlaps included.
pub(super) fn occurrences<'a>(text: &'a [char], part: &'a [char]) -> impl DoubleEndedIterator<Item = usize> + 'a {
    (0..(text.len() + 1).saturating_sub(part.len())).filter(move |start| text[*start..].starts_with(part))
}

/// The first `limit` occurrences that do not overlap.
fn separate(text: &[char], part: &[char], limit: usize) -> Vec<usize> {
    let mut free = 0;
    occurrences(text, part)
        .filter(|start| {
            *start >= free && {
                free = start + part.len();
                true
            }
        })
        .take(limit)
        .collect()
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// Whether Rust's Unicode tables and those of every supported CPython surely agree on `c`.
fn is_settled(c: char) -> bool {
    c < '\u{180}'
        || is_space(c)
        || ('\u{410}'..='\u{44f}').contains(&c)
        || ('\u{4e00}'..='\u{9fa5}').contains(&c)
        || ('\u{1f600}'..='\u{1f64f}').contains(&c)
}

fn string(chars: &[char]) -> Value {
    Value::Str(chars.into())
}

fn limit(args: &[Value]) -> Eval<usize> {
    let count = args.first().map_or(Some(-1), Value::as_i64).ok_or(unsupported("this count"))?;
    Ok(usize::try_from(count).unwrap_or(usize::MAX))
}

fn split_on_spaces(mut rest: &[char], limit: usize) -> Vec<Value> {
    let mut words = Vec::new();
    while let Some(start) = rest.iter().position(|c| !is_space(*c)) {
        rest = &rest[start..];
        let end = rest.iter().position(|c| is_space(*c)).filter(|_| words.len() < limit).unwrap_or(rest.len());
        words.push(string(&rest[..end]));
        rest = &rest[end..];
    }
    words
}

/// The pieces around the occurrences of `separator`.
fn pieces<'a>(text: &'a [char], separator: &[char], limit: usize) -> Vec<&'a [char]> {
    let mut start = 0;
    let cuts = separate(text, separator, limit).into_iter().chain([text.len()]);
    cuts.map(|cut| &text[std::mem::replace(&mut start, cut + separator.len())..cut]).collect()
}

fn search(method: Method, text: &[char], needle: &Value, bounds: &[Value]) -> Eval<Value> {
    let length = text.len() as i64;
    let start = clamp(bounds.first().unwrap_or(&Value::None), 0, text.len(), 0, length + 1)? as usize;
    let stop = clamp(bounds.get(1).unwrap_or(&Value::None), length, text.len(), 0, length)? as usize;
    let window = text.get(start..stop);
    let part = match needle {
        Value::Str(part) => part,
        Value::Tuple(options) if matches!(method, Method::StartsWith | Method::EndsWith) => {
            let matches = |option: &Value| {
                if let Value::Str(_) = option {
                    search(method, text, option, bounds)
                } else {
                    Err(Exception::TYPE.into())
                }
            };
            return options.iter().try_fold(Value::Bool(false), |found, option| {
                if let Value::Bool(true) = found { Ok(found) } else { matches(option) }
            });
        }
        _ => return Err(Exception::TYPE.into()),
    };
    let found = window.and_then(|window| match method {
        Method::RFind | Method::RIndex => occurrences(window, part).next_back(),
        _ => occurrences(window, part).next(),
    });
    Ok(match method {
        Method::StartsWith => Value::Bool(window.is_some_and(|window| window.starts_with(part))),
        Method::EndsWith => Value::Bool(window.is_some_and(|window| window.ends_with(part))),
        Method::Count => Value::int(window.map_or(0, |window| separate(window, part, usize::MAX).len())),
        Method::Index | Method::RIndex => Value::int(start + found.ok_or(Exception::VALUE)?),
        _ => found.map_or(Value::int(-1), |index| Value::int(start + index)),
    })
}

fn classify(method: Method, text: &[char]) -> Eval<Value> {
    let every = |test: fn(char) -> bool| Value::Bool(!text.is_empty() && text.iter().all(|c| test(*c)));
    let some = |test: fn(char) -> bool| text.iter().any(|c| test(*c));
    let convert = |lower: &dyn Fn(usize, char) -> bool| {
        let each = |(index, c): (usize, &char)| {
            if lower(index, *c) { c.to_lowercase().collect::<Vec<_>>() } else { c.to_uppercase().collect() }
        };
        Value::Str(text.iter().enumerate().flat_map(each).collect())
    };
    Ok(match method {
        Method::IsAscii => Value::Bool(text.iter().all(char::is_ascii)),
        Method::IsSpace => every(is_space),
        _ if !text.iter().all(|c| is_settled(*c)) => return Err(unsupported("the class of this character")),
        Method::IsDecimal => every(|c| c.is_ascii_digit()),
        Method::IsDigit => every(|c| c.is_ascii_digit() || "¹²³".contains(c)),
        Method::IsAlpha => every(char::is_alphabetic),
        Method::IsAlnum => every(char::is_alphanumeric),
        Method::IsLower => Value::Bool(some(char::is_lowercase) && !some(char::is_uppercase)),
        Method::IsUpper => Value::Bool(some(char::is_uppercase) && !some(char::is_lowercase)),
        Method::IsNumeric if text.iter().all(char::is_ascii) => every(char::is_numeric),
        Method::CaseFold if text.iter().all(char::is_ascii) => convert(&|_, _| true),
        Method::Title if text.iter().all(char::is_ascii) => {
            convert(&|index, _| index > 0 && text[index - 1].is_alphabetic())
        }
        Method::Lower => convert(&|_, _| true),
        Method::Upper => convert(&|_, _| false),
        Method::SwapCase => convert(&|_, c| c.is_uppercase()),
        Method::Capitalize if text.first().is_none_or(char::is_ascii) => convert(&|index, _| index > 0),
        _ => return Err(unsupported("this method on a string")),
    })
}

impl Machine<'_> {
    pub(super) fn string_method(&mut self, method: Method, text: &[char], args: &[Value]) -> Eval<Value> {
        use Method::*;
        use Value::Str;
        Ok(match (method, args) {
            (StartsWith | EndsWith | Find | RFind | Index | RIndex | Count, [needle, bounds @ ..])
                if bounds.len() <= 2 =>
            {
                search(method, text, needle, bounds)?
            }
            (Join, [items]) => {
                let items = self.items(items)?;
                self.allocate(
                    items.iter().map(|item| item.size().unwrap_or(0) + text.len()).fold(0, usize::saturating_add),
                )?;
                let parts =
                    items.iter().map(|item| if let Str(part) = item { Ok(&part[..]) } else { Err(Exception::TYPE) });
                string(&parts.collect::<Result<Vec<_>, _>>()?.join(text))
            }
            (Split, [] | [Value::None] | [Value::None, _]) => {
                Value::list(split_on_spaces(text, limit(args.get(1..).unwrap_or(&[]))?))
            }
            (Split | Partition | RPartition, [Str(separator), ..]) if separator.is_empty() => {
                return Err(Exception::VALUE.into());
            }
            (Split, [Str(separator)] | [Str(separator), _]) => {
                Value::list(pieces(text, separator, limit(&args[1..])?).into_iter().map(string).collect())
            }
            (Partition | RPartition, [Str(separator)]) => {
                let mut found = occurrences(text, separator);
                let parts: [&[char]; 3] = match if method == Partition { found.next() } else { found.next_back() } {
                    Some(cut) => [&text[..cut], separator, &text[cut + separator.len()..]],
                    None if method == Partition => [text, &[], &[]],
                    None => [&[], &[], text],
                };
                Value::Tuple(parts.map(string).into())
            }
            (Strip | LStrip | RStrip, [] | [Value::None | Str(_)]) => {
                let stays = |c: &char| if let [Str(set)] = args { !set.contains(c) } else { !is_space(*c) };
                let start = if method == RStrip { 0 } else { text.iter().position(stays).unwrap_or(text.len()) };
                let stop =
                    if method == LStrip { text.len() } else { text.iter().rposition(stays).map_or(0, |last| last + 1) };
                string(&text[start.min(stop)..stop])
            }
            (RemovePrefix, [Str(part)]) => string(text.strip_prefix(&part[..]).unwrap_or(text)),
            (RemoveSuffix, [Str(part)]) => string(text.strip_suffix(&part[..]).unwrap_or(text)),
            (Replace, [Str(old), Str(new)] | [Str(old), Str(new), _]) => {
                let pieces = pieces(text, old, limit(&args[2..])?);
                self.allocate(pieces.len().saturating_mul(new.len()))?;
                string(&pieces.join(&new[..]))
            }
            (ZFill, [width]) | (LJust | RJust | Center, [width] | [width, Str(_)]) => {
                let (width, fill) = match (count(width)?, args) {
                    (width, [_, Str(fill)]) => {
                        (width, *fill.first().filter(|_| fill.len() == 1).ok_or(Exception::TYPE)?)
                    }
                    (width, _) => (width, if method == ZFill { '0' } else { ' ' }),
                };
                let gap = width.saturating_sub(text.len());
                self.allocate(gap)?;
                let before = match method {
                    LJust => 0,
                    Center => gap / 2 + (gap & width & 1),
                    _ => gap,
                };
                let (sign, rest) =
                    text.split_at(usize::from(method == ZFill && matches!(text.first(), Some('+' | '-'))));
                string(&[sign, &vec![fill; before], rest, &vec![fill; gap - before]].concat())
            }
            (RSplit, _) => {
                let flip = |value: &Value| {
                    if let Str(text) = value { Str(text.iter().rev().copied().collect()) } else { value.clone() }
                };
                let (text, args): (Vec<char>, Vec<Value>) =
                    (text.iter().rev().copied().collect(), args.iter().map(flip).collect());
                Value::list(self.string_method(Split, &text, &args)?.parts().iter().rev().map(flip).collect())
            }
            (SplitLines, []) => {
                let mut lines = pieces(text, &['\r', '\n'], usize::MAX).join(&'\n');
                let ends_line =
                    |c: &char| matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
                lines.extend(lines.last().is_some_and(|last| !ends_line(last)).then_some('\n'));
                Value::list(lines.split_inclusive(ends_line).map(|line| string(&line[..line.len() - 1])).collect())
            }
            (_, []) => classify(method, text)?,
            _ => return Err(unsupported("this method on a string")),
        })
    }
}
