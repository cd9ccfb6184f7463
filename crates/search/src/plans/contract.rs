//! Guesses from the contract: what holds at the end, of the part that is done so far.

use super::Round;
use super::scope::{Scope, Term};
use super::text::{at, atom, conjuncts, plus, rewrite, rewrite_clause};
use ir::{Clause, CmpOp, Expr, ExprKind, Input, Iter, Node, StmtKind, Value};

const TEXT_LIMIT: usize = 1500;
const TERM_LIMIT: usize = 14;

pub(super) struct Guesses {
    pub clauses: Vec<String>,
    /// Integers that may be linearly related to the variables.
    pub terms: Vec<Term>,
}

/// What may stand for `result`: what is returned after the loop, and the variables that the loop builds.
fn results(scope: &Scope, round: Round) -> Vec<(String, Vec<String>)> {
    let body = scope.lowered.task.program.functions[scope.function].body.as_deref().unwrap_or_default();
    let returned = Node::Block(body).collect(|node| {
        if let Node::Stmt(ir::Stmt { kind: StmtKind::Return(value), .. }) = node { Some(value) } else { None }
    });
    let end = scope.looped.and_then(|looped| looped.body.last()).map_or(0, |last| last.span.end);
    let parts = |value: &Expr| {
        if let ExprKind::Tuple(parts) = &*value.kind {
            parts.iter().map(|part| atom(at(scope.source(), part.span))).collect()
        } else {
            Vec::new()
        }
    };
    // A list that is put together at the end says too little about its parts.
    let is_joined = |value: &Expr| {
        matches!(*value.kind, ExprKind::Binary(..))
            && scope.term(at(scope.source(), value.span)).is_some_and(|term| term.is_sequence())
    };
    let mut results: Vec<_> = returned
        .into_iter()
        .filter(|value| value.span.start >= end && !is_joined(value))
        .map(|value| (atom(at(scope.source(), value.span)), parts(value)))
        .collect();
    for variable in
        scope.variables.iter().filter(|variable| variable.changes && scope.position.as_ref() != Some(&variable.text))
    {
        let is_used = results.iter().any(|(text, _)| text.contains(&variable.text));
        if !results.iter().any(|(text, _)| *text == variable.text)
            && (is_used || results.is_empty() || !variable.is_int())
        {
            results.push((variable.text.clone(), Vec::new()));
        }
    }
    // Or it is another counter, or what is done together with what is left.
    let others: Vec<&Term> = scope
        .counters()
        .filter(|counter| round > Round::Plain && scope.position.as_ref() != Some(&counter.text))
        .take(4)
        .collect();
    let returned = results.first().map(|(text, _)| text.clone()).unwrap_or_default();
    for other in others.iter().filter(|other| other.text != returned) {
        results.extend(
            [other.text.clone(), atom(&plus(&other.text, -1)), format!("({returned} + {})", other.text)]
                .map(|text| (text, Vec::new())),
        );
    }
    results
}

/// A clause of the contract in the loop's own names.
fn translate(scope: &Scope, clause: &Clause, params: &[ir::Param], result: &(String, Vec<String>)) -> String {
    let body = scope.lowered.task.program.functions[scope.function].body.as_deref().unwrap_or_default();
    let rebound: Vec<&str> = Node::Block(body)
        .collect(Node::assigns)
        .into_iter()
        .map(|slot| &*scope.lowered.task.program.functions[scope.function].slots[slot])
        .collect();
    let input = |expr: &Expr| clause.inputs[Node::Expr(expr).reads()?];
    rewrite_clause(clause, &mut |expr| match (&*expr.kind, input(expr)) {
        (ExprKind::Item(base, index), _)
            if input(base) == Some(Input::Result)
                && let ExprKind::Const(index) = &*index.kind =>
        {
            result.1.get(usize::try_from(index.as_i64()?).ok()?).cloned()
        }
        (_, Some(Input::Result)) => Some(result.0.clone()),
        (_, Some(Input::Now(slot))) if rebound.contains(&&*params[slot].name) => {
            Some(format!("old({})", params[slot].name))
        }
        _ => None,
    })
}

/// `text` without the comparisons of constants that putting a constant for `result` leaves behind.
fn tidy(scope: &Scope, text: &str) -> Option<String> {
    let clause = scope.clause(text)?;
    let known = |expr: &Expr| {
        scope
            .clause(at(text, expr.span))
            .filter(|own| own.inputs.is_empty())
            .and_then(|own| scope.term(&own.text))
            .map(|term| matches!(term.values[0], Value::Bool(true)))
    };
    let flag = |expr: &Expr| if let ExprKind::Const(Value::Bool(flag)) = *expr.kind { Some(flag) } else { None };
    Some(match &*clause.expr.kind {
        ExprKind::Or(parts)
            if let [premise, conclusion] = &parts[..]
                && text.starts_with("implies(")
                && let Some(holds) = known(premise) =>
        {
            holds.then(|| at(text, conclusion.span))?.into()
        }
        ExprKind::Compare(left, rest) if let ([(CmpOp::Eq, right)], Some(flag)) = (&rest[..], flag(left)) => {
            if flag {
                at(text, right.span).into()
            } else {
                format!("not {}", atom(at(text, right.span)))
            }
        }
        _ => text.into(),
    })
}

/// Ways to cut `text` down to the part that is done.
fn generalise(scope: &Scope, text: &str, round: Round) -> Vec<String> {
    let Some(clause) = scope.clause(text) else { return Vec::new() };
    let mut parts: Vec<&str> = Node::Expr(&clause.expr).collect(|node| match node {
        Node::Expr(expr)
            if matches!(
                *expr.kind,
                ExprKind::Local(_) | ExprKind::Attribute(..) | ExprKind::Builtin(ir::Builtin::Len, _)
            ) =>
        {
            Some(at(text, expr.span))
        }
        _ => None,
    });
    parts.sort_unstable();
    parts.dedup();
    let fixed: Vec<Term> = parts
        .into_iter()
        .filter_map(|part| scope.term(part))
        .filter(|term| {
            !term.changes || term.is_sequence() && !scope.at_entry(term).is_some_and(|start| start.is_constant())
        })
        .collect();
    let everywhere = |changes: &[(&str, String)]| {
        rewrite_clause(&clause, &mut |expr| {
            changes.iter().find(|(old, _)| *old == at(text, expr.span)).map(|(_, new)| new.clone())
        })
    };
    let (indexes, mut out) = (scope.indexes(), Vec::new());
    let mut counters: Vec<&Term> = scope.counters().collect();
    counters.extend(indexes.iter().filter(|index| !index.changes && round > Round::Plain));
    for counter in counters {
        let is_index = indexes.iter().any(|index| index.text == counter.text);
        let near = [0, 1, -1].map(|offset| plus(&counter.text, offset));
        for term in &fixed {
            let news: Vec<String> = match term.is_sequence() {
                true if is_index => [
                    format!("[:{}]", near[0]),
                    format!("[:{}]", near[1]),
                    format!("[{}:]", near[0]),
                    format!("[{}:]", near[1]),
                ]
                .map(|slice| format!("{}{slice}", term.text))
                .into(),
                false if term.is_int() => near.iter().map(|new| atom(new)).collect(),
                _ => Vec::new(),
            };
            out.extend(news.into_iter().map(|new| everywhere(&[(&term.text, new)])));
        }
        // Two sequences that are to be equal agree on one side of the index.
        if let ExprKind::Compare(left, rest) = &*clause.expr.kind
            && let [(CmpOp::Eq, right)] = &rest[..]
            && is_index
            && !text.contains("sorted(")
            && scope.term(at(text, left.span)).is_some_and(|side| side.is_sequence())
        {
            let (left, right) = (atom(at(text, left.span)), atom(at(text, right.span)));
            out.extend(
                near[..2]
                    .iter()
                    .flat_map(|end| [format!("[:{end}]"), format!("[{end}:]")])
                    .map(|part| format!("{left}{part} == {right}{part}")),
            );
        }
        // What is to hold of a table's last cell holds of each that is filled.
        for term in fixed.iter().filter(|term| is_index && text.contains(&format!("[{}]", term.text))) {
            out.extend(
                near[..2]
                    .iter()
                    .map(|end| format!("all({} for _j in range({end}))", everywhere(&[(&term.text, "_j".into())]))),
            );
        }
        let sequences: Vec<(&str, String)> = fixed
            .iter()
            .filter(|term| term.is_sequence() && !term.changes)
            .map(|term| (&*term.text, format!("{}[:{}]", term.text, counter.text)))
            .collect();
        out.extend((is_index && sequences.len() > 1).then(|| everywhere(&sequences)));
        // Or only the quantifier's own range shrinks, and the rest stays.
        for iter in Node::Expr(&clause.expr)
            .collect(|node| if let Node::Iter(iter) = node { Some(iter) } else { None })
            .into_iter()
            .take(3)
        {
            let swap = |span: ir::Span, new: String| {
                format!("{}{new}{}", &text[..span.start as usize], &text[span.end as usize..])
            };
            match iter {
                Iter::Range(bounds) => {
                    let (has_start, stop) = (bounds[0].span.end <= bounds[1].span.start, at(text, bounds[1].span));
                    let mirrored = format!("{stop} - {}", counter.text);
                    out.extend(near.iter().map(|new| swap(bounds[1].span, new.clone())));
                    if round > Round::Plain {
                        // Only the newest value of this variable matters, or only those beyond the counter.
                        let whole = bounds[2].span;
                        out.extend(near.iter().map(|new| swap(whole, format!("({new},)"))));
                        out.extend(
                            has_start.then(|| {
                                swap(bounds[0].span, format!("max({}, {})", at(text, bounds[0].span), near[1]))
                            }),
                        );
                    }
                    out.extend(near[..2].iter().chain([&mirrored]).map(|new| {
                        if has_start {
                            swap(bounds[0].span, new.clone())
                        } else {
                            swap(bounds[1].span, format!("{new}, {stop}"))
                        }
                    }));
                }
                Iter::Over(items) if is_index => {
                    out.push(swap(items.span, format!("{}[:{}]", atom(at(text, items.span)), counter.text)))
                }
                _ => {}
            }
        }
    }
    // A set or a dict is walked in the order of its list.
    if let Some((position, ir::Head::For { iter: Iter::Over(items) | Iter::Dict(items, _), .. })) =
        scope.position.as_ref().zip(scope.looped.map(|looped| &looped.head))
    {
        let walked = at(scope.source(), items.span);
        let done = |view: &str| format!("list({walked}{view})[:{position}]");
        let mut forms =
            ["", ".keys()", ".values()", ".items()"].map(|view| (format!("{walked}{view}"), done(view))).to_vec();
        forms.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
        out.extend(
            forms
                .iter()
                .find(|(old, _)| {
                    text.contains(old)
                        && !scope.term(walked).is_some_and(|term| term.is_sequence() && !walked.contains('('))
                })
                .map(|(old, new)| text.replace(old, new)),
        );
    }
    out
}

/// `text` of the variables as they are now, where the contract speaks of the values that they started with.
fn as_now(scope: &Scope, text: &str) -> Option<String> {
    let (clause, mut is_changed) = (scope.clause(text)?, false);
    let starts: Vec<(Term, &Term)> = scope
        .variables
        .iter()
        .filter(|variable| variable.changes)
        .filter_map(|variable| Some((scope.at_entry(variable)?, variable)))
        .collect();
    let now = rewrite(text, Node::Expr(&clause.expr), clause.expr.span, &mut |expr| {
        let term =
            Node::Expr(expr).reads().and_then(|_| scope.term(at(text, expr.span))).filter(|term| !term.changes)?;
        let (_, variable) = starts.iter().find(|(start, _)| start.equals(&term))?;
        is_changed = true;
        Some(variable.text.clone())
    });
    is_changed.then_some(now)
}

/// The calls and sums in `text`, and the sides of its comparison.
fn quantities(scope: &Scope, text: &str) -> Vec<String> {
    let Some(clause) = scope.clause(text) else { return Vec::new() };
    let is_quantity = |expr: &&Expr| match &*expr.kind {
        ExprKind::Builtin(builtin, _) => *builtin != ir::Builtin::Len,
        ExprKind::Binary(op, ..) => matches!(op, ir::BinOp::Pow | ir::BinOp::LShift),
        kind => matches!(kind, ExprKind::Call(..) | ExprKind::Method(..)),
    };
    let mut parts = Node::Expr(&clause.expr)
        .collect(|node| if let Node::Expr(expr) = node { Some(expr).filter(is_quantity) } else { None });
    if let ExprKind::Compare(left, rest) = &*clause.expr.kind
        && rest[0].0 == CmpOp::Eq
    {
        parts.extend(
            [left, &rest[0].1]
                .into_iter()
                .filter(|side| !matches!(*side.kind, ExprKind::Local(_) | ExprKind::Const(_))),
        );
    }
    // A sum of variables and lengths is fitted anyway.
    let is_linear = |part: &Expr| {
        Node::Expr(part).collect(|node| matches!(node, Node::Expr(own) if is_quantity(&own) || matches!(*own.kind, ExprKind::Item(..) | ExprKind::If(..) | ExprKind::Binary(ir::BinOp::Mul | ir::BinOp::FloorDiv | ir::BinOp::Mod, ..))).then_some(())).is_empty()
    };
    parts.into_iter().filter(|part| !is_linear(part)).map(|part| at(text, part.span).to_owned()).collect()
}

pub(super) fn guesses(scope: &Scope, round: Round) -> Guesses {
    let task = &scope.lowered.task;
    let (mut bases, results): (Vec<String>, _) = (Vec::new(), results(scope, round));
    for entry in task.entries.iter().filter(|_| scope.looped.is_some()) {
        // A precondition on what never changes is known throughout.
        let is_needed =
            |property: &&ir::Property| scope.clause(&property.clause.text).is_none_or(|own| scope.is_live(&own));
        for property in entry.ensures.iter().chain(entry.requires.iter().filter(is_needed)) {
            let unused = [("None".to_owned(), Vec::new())];
            for result in if property.clause.reads(Input::Result) { &results[..] } else { &unused } {
                let whole = translate(scope, &property.clause, &task.program.functions[entry.function].params, result);
                let parts = scope.clause(&whole).map_or(Vec::new(), |clause| conjuncts(&whole, &clause.expr));
                bases.extend(
                    parts
                        .iter()
                        .filter_map(|part| tidy(scope, part))
                        .filter(|part| !bases.contains(part))
                        .collect::<Vec<_>>(),
                );
            }
        }
    }
    let mut clauses = bases.clone();
    clauses.extend(bases.iter().filter_map(|base| as_now(scope, base)));
    clauses.extend(bases.iter().flat_map(|base| generalise(scope, base, round)).take(TEXT_LIMIT));

    let mut terms: Vec<Term> = Vec::new();
    for whole in bases
        .iter()
        .flat_map(|base| quantities(scope, base))
        .filter(|text| scope.term(text).is_some_and(|term| term.is_int()))
        .collect::<indexmap::IndexSet<_>>()
    {
        let now = as_now(scope, &whole);
        let now_text = now.clone();
        // What is left to do, times what is done, is the whole.
        clauses.extend(now.iter().flat_map(|now| {
            scope.counters().map(|done| format!("{} * {} == {whole}", done.text, atom(now))).collect::<Vec<_>>()
        }));
        let is_recursive = scope.clause(&whole).is_some_and(|clause| matches!(*clause.expr.kind, ExprKind::Call(..)));
        let partial = generalise(scope, &whole, Round::Plain).into_iter().filter(|text| {
            round > Round::Plain
                || is_recursive
                || !text.contains(" + 1") && !text.contains(" - 1") && !text.contains(":]")
        });
        for term in [whole.clone()].into_iter().chain(now).chain(partial).filter_map(|text| scope.term(&text)) {
            if term.is_int()
                && !(term.text.contains("len(") && term.text.contains(':'))
                && terms.len() < TERM_LIMIT
                && !terms.iter().any(|known| {
                    known.equals(&term)
                        && known.changes == term.changes
                        && !term.text.contains("old(")
                        && now_text.as_ref() != Some(&term.text)
                })
            {
                terms.push(term);
            }
        }
    }
    Guesses { clauses, terms }
}
