//! Python expressions as text, edited by the spans of their parts.

use ir::{Clause, Expr, ExprKind, Node, Span};

pub(super) fn at(text: &str, span: Span) -> &str {
    text.get(span.start as usize..span.end as usize).unwrap_or("")
}

/// `text`, in brackets unless it is a name, a number, a call or the like.
pub(super) fn atom(text: &str) -> String {
    let mut depth = 0;
    let is_plain = text.chars().all(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth > 0 || c.is_alphanumeric() || "_.)]}\"'".contains(c)
    });
    if is_plain { text.into() } else { format!("({text})") }
}

/// `text` plus a small number.
pub(super) fn plus(text: &str, offset: i64) -> String {
    let (base, own) = [(" + ", 1), (" - ", -1)]
        .into_iter()
        .find_map(|(sign, factor)| {
            text.rsplit_once(sign).and_then(|(base, digits)| Some((base, digits.parse::<i64>().ok()? * factor)))
        })
        .unwrap_or((text, 0));
    match (text.parse::<i64>(), own + offset) {
        (Ok(number), _) => (number + offset).to_string(),
        (_, 0) => base.into(),
        (_, total @ 1..) => format!("{base} + {total}"),
        (_, total) => format!("{base} - {}", -total),
    }
}

/// The part of `text` at `span`, with each outermost part for which `edit` gives a text replaced by that.
pub(super) fn rewrite(text: &str, root: Node, span: Span, edit: &mut dyn FnMut(&Expr) -> Option<String>) -> String {
    fn gather(node: Node, edit: &mut dyn FnMut(&Expr) -> Option<String>, edits: &mut Vec<(Span, String)>) {
        match node {
            Node::Expr(expr) if let Some(new) = edit(expr) => edits.push((expr.span, new)),
            _ => node.children().into_iter().for_each(|child| gather(child, edit, edits)),
        }
    }
    let mut edits = Vec::new();
    gather(root, edit, &mut edits);
    edits.sort_by_key(|(span, _)| span.start);
    let (mut out, mut done) = (String::new(), span.start);
    for (part, new) in edits {
        if part.start >= done && part.end <= span.end {
            out += at(text, Span { start: done, end: part.start, ..span });
            out += &new;
            done = part.end;
        }
    }
    out + at(text, Span { start: done, ..span })
}

pub(super) fn rewrite_clause(clause: &Clause, edit: &mut dyn FnMut(&Expr) -> Option<String>) -> String {
    rewrite(&clause.text, Node::Expr(&clause.expr), clause.expr.span, edit)
}

/// The parts of a conjunction, and of a chain of comparisons.
pub(super) fn conjuncts(text: &str, expr: &Expr) -> Vec<String> {
    match &*expr.kind {
        ExprKind::And(parts) if !at(text, expr.span).starts_with("old(") => {
            parts.iter().flat_map(|part| conjuncts(text, part)).collect()
        }
        ExprKind::Compare(first, rest) if rest.len() > 1 => {
            let lefts = [first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
            let symbol = |left: &Expr, right: &Expr| {
                at(text, Span { start: left.span.end, end: right.span.start, ..left.span })
                    .trim_matches([' ', '(', ')', '\n'])
                    .to_owned()
            };
            lefts
                .zip(rest)
                .map(|(left, (_, right))| {
                    format!("{} {} {}", operand(text, left), symbol(left, right), operand(text, right))
                })
                .collect()
        }
        // `implies(a, b and c)` is two implications.
        ExprKind::Or(parts)
            if let [premise, conclusion] = &parts[..]
                && at(text, expr.span).starts_with("implies(") =>
        {
            conjuncts(text, conclusion)
                .into_iter()
                .map(|part| format!("implies({}, {part})", at(text, premise.span)))
                .collect()
        }
        _ => vec![at(text, expr.span).into()],
    }
}

/// `expr` as it can stand beside a comparison.
pub(super) fn operand(text: &str, expr: &Expr) -> String {
    let own = at(text, expr.span);
    if matches!(*expr.kind, ExprKind::Binary(..)) { own.into() } else { atom(own) }
}
