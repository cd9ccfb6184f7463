//! Guesses at why a `while` loop ends.

use super::scope::{Scope, Term};
use super::text::{at, atom, plus};
use ir::{Clause, CmpOp, ExprKind, Head, Node};

const LIMIT: usize = 6;

/// The gaps that the loop's tests close.
fn from_tests(scope: &Scope) -> Vec<String> {
    let gap = |node| {
        let Node::Expr(ir::Expr { kind, .. }) = node else { return None };
        let ExprKind::Compare(first, rest) = &**kind else { return None };
        let lefts = [first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
        let each = lefts.zip(rest).flat_map(|(left, (op, right))| {
            let (a, b) = (at(scope.source(), left.span), at(scope.source(), right.span));
            let less = |a: &str, b: &str| if b == "0" { a.to_owned() } else { format!("{a} - {}", atom(b)) };
            match op {
                CmpOp::Lt | CmpOp::Le => [less(b, a), less(a, b), format!("abs({})", less(a, b))],
                _ => [less(a, b), less(b, a), format!("abs({})", less(a, b))],
            }
        });
        Some(each.collect::<Vec<_>>())
    };
    scope.looped.iter().flat_map(|looped| Node::Loop(looped).collect(gap)).flatten().collect()
}

/// Whether `term` falls at every recorded step, or with `may_stay`, never rises.
fn falls(scope: &Scope, term: &Term, may_stay: bool) -> bool {
    let steps =
        (1..scope.states.len()).filter(|row| scope.states[*row].iteration == scope.states[row - 1].iteration + 1);
    term.is_int()
        && steps
            .map(|row| (term.values[row - 1].as_int(), term.values[row].as_int()))
            .all(|(before, after)| after < before && before >= Some(0.into()) || may_stay && after == before)
}

pub(super) fn guesses(scope: &Scope) -> Vec<Clause> {
    if !scope.looped.is_some_and(|looped| matches!(looped.head, Head::While(_))) {
        return Vec::new();
    }
    let size = |variable: &Term| {
        if variable.is_int() { Some(variable.clone()) } else { scope.term(&format!("len({})", variable.text)) }
    };
    let (moving, fixed): (Vec<Term>, Vec<Term>) =
        scope.variables.iter().filter_map(size).partition(|term| term.changes);
    let mut texts = from_tests(scope);
    for (index, a) in moving.iter().enumerate() {
        texts.extend([a.text.clone(), format!("abs({})", a.text), plus(&a.text, 1)]);
        texts.extend(fixed.iter().chain(&moving).map(|b| format!("{} - {}", b.text, a.text)));
        texts.extend(moving[..index].iter().map(|b| format!("{} + {}", b.text, a.text)));
    }
    let terms: Vec<Term> = texts.iter().filter_map(|text| scope.term(text)).collect();
    let mut found: Vec<String> =
        terms.iter().filter(|term| falls(scope, term, false)).map(|term| term.text.clone()).collect();
    if scope.states.is_empty() {
        found = texts;
    }
    // When each step moves one of two pointers, their gaps fall together, or one falls while the other waits.
    let weak: Vec<&Term> = terms.iter().filter(|term| term.changes && falls(scope, term, true)).take(8).collect();
    for (index, a) in weak.iter().enumerate() {
        let sums = weak[..index].iter().filter_map(|b| scope.term(&format!("{} + {}", atom(&b.text), atom(&a.text))));
        found.extend(sums.filter(|sum| falls(scope, sum, false)).map(|sum| sum.text));
    }
    for (a, b) in weak.iter().flat_map(|a| terms.iter().filter(|b| b.is_int()).map(move |b| (a, b))) {
        let waits = |row: &usize| {
            scope.states[*row].iteration == scope.states[row - 1].iteration + 1
                && a.values[*row].is_same(&a.values[row - 1])
        };
        let falls_meanwhile = (1..scope.states.len()).filter(waits).all(|row| {
            b.values[row].as_int() < b.values[row - 1].as_int() && b.values[row - 1].as_int() >= Some(0.into())
        });
        found.extend(falls_meanwhile.then(|| format!("({}, {})", a.text, b.text)));
    }
    found
        .into_iter()
        .collect::<indexmap::IndexSet<_>>()
        .iter()
        .filter_map(|text| scope.clause(text))
        .take(LIMIT)
        .collect()
}
