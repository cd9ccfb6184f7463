//! The `pre:`, `post:`, `inv:` and `raises:` lines of a docstring, as CrossHair reads them.

use ruff_python_ast::Stmt;
use ruff_text_size::{Ranged, TextRange, TextSize};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    Pre,
    Post,
    Inv,
}

#[derive(Default)]
pub(super) struct Docstring<'t> {
    /// Where each clause is in the source.
    pub clauses: Vec<(Key, TextRange)>,
    pub raises: Vec<&'t str>,
    /// The arguments that `post[a, b]:` allows the call to change.
    pub changes: Option<(Vec<&'t str>, TextRange)>,
}

/// A header's key, what it has in brackets, and the rest of its line.
fn header(line: &str) -> Option<(Key, Option<&str>, &str)> {
    let (head, rest) = line.strip_prefix(':').unwrap_or(line).split_once(':')?;
    let (word, listed) = match head.strip_suffix(']').and_then(|head| head.split_once('[')) {
        Some((word, listed)) => (word, Some(listed)),
        None => (head, None),
    };
    let key = match (word.trim_end(), listed) {
        ("pre", None) => Key::Pre,
        ("post", _) => Key::Post,
        ("inv", None) => Key::Inv,
        _ => return None,
    };
    Some((key, listed, rest.strip_prefix(':').unwrap_or(rest).trim_start()))
}

/// The names in `raises: A, B` or `:raises A: why`.
fn raised(line: &str) -> Option<impl Iterator<Item = &str>> {
    let rest = line.strip_prefix(':').unwrap_or(line).strip_prefix("raises")?.trim_start();
    let names = rest.strip_prefix(':').or_else(|| Some(rest.split_once(':').filter(|_| line.starts_with(':'))?.0))?;
    Some(names.split(['#', ':']).next()?.split(',').filter_map(|name| name.split_whitespace().next()))
}

impl<'t> Docstring<'t> {
    /// `text` is the source that `body` is in.
    pub fn of(body: &[Stmt], text: &'t str) -> Docstring<'t> {
        let mut found = Docstring::default();
        let literal = body.first().and_then(Stmt::as_expr_stmt).and_then(|first| first.value.as_string_literal_expr());
        for part in literal.iter().flat_map(|literal| &literal.value) {
            let margin = text[..part.start().to_usize()].rsplit('\n').next().map_or(0, str::len);
            found.read(&text[part.content_range()], part.content_range().start(), margin);
        }
        found
    }

    fn read(&mut self, content: &'t str, mut start: TextSize, margin: usize) {
        let mut section = None;
        for (index, whole) in content.split_inclusive('\n').enumerate() {
            let (line, end) = (whole.trim(), start + TextSize::of(whole.trim_end()));
            let indent = if index == 0 { margin } else { whole.len() - whole.trim_start().len() };
            let ending = |tail: &str| TextRange::new(end - TextSize::of(tail), end);
            start += TextSize::of(whole);
            let clause = if let Some((key, listed, rest)) = header(line) {
                if let Some(listed) = listed {
                    let names = listed.split(',').filter_map(|path| path.trim().split('.').next());
                    self.changes.get_or_insert((Vec::new(), ending(line))).0.extend(names);
                }
                section = Some((key, indent));
                rest
            } else if let Some(names) = raised(line) {
                self.raises.extend(names);
                section = None;
                continue;
            } else {
                section = section.filter(|(_, outer)| line.is_empty() || indent > *outer);
                line
            };
            if let Some((key, _)) = section.filter(|_| !clause.is_empty() && !clause.starts_with('#')) {
                self.clauses.push((key, ending(clause)));
            }
        }
    }

    pub fn is_contract(&self) -> bool {
        !self.clauses.is_empty() || self.changes.is_some()
    }
}
