//! Guesses about numbers and flags: equations fitted to the runs, bounds, remainders and implications.

use super::fit::{Basis, Fit, product, residue};
use super::scope::{Scope, Term};
use super::text::{at, atom, plus};
use super::{Guess, Round};
use ir::{BinOp, ExprKind, Head, Iter, Node, Value};

const POLYNOMIAL_LIMIT: usize = 7;
const PAIR_LIMIT: usize = 12;

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Float(float) => Some(*float),
        Value::Int(int) => Some(int.to_f64().value()),
        _ => None,
    }
}

/// The integers worth relating: variables, lengths, values at the loop's start and the loop's own bounds.
fn integers(scope: &Scope) -> Vec<Term> {
    let mut terms = Vec::new();
    for variable in &scope.variables {
        // A state's name has a length, but it means nothing.
        let is_name = scope.looped.is_none() && variable.is(|value| matches!(value, Value::Str(_)));
        let own = if variable.is_int() || is_name {
            Some(variable.clone())
        } else {
            scope.term(&format!("len({})", variable.text))
        };
        let is_position = scope.position.as_ref() == Some(&variable.text);
        terms.extend(
            own.iter()
                .filter(|own| own.changes && !is_position && scope.looped.is_some())
                .filter_map(|own| scope.at_entry(own)),
        );
        terms.extend(own.clone());
        terms.extend(own.filter(|_| scope.looped.is_some()).and_then(|own| scope.term(&format!("old({})", own.text))));
    }
    let bounds = match scope.looped.map(|looped| &looped.head) {
        Some(Head::For { iter: Iter::Range(bounds), .. }) => {
            bounds[..2].iter().map(|bound| at(scope.source(), bound.span)).collect()
        }
        _ => Vec::new(),
    };
    terms.extend(bounds.into_iter().filter_map(|bound| scope.term(&atom(bound))).filter(|bound| !bound.changes));
    terms.retain(|term| term.is_int() && term.text.parse::<i64>().is_err());
    // What stays fixed comes first, and the position next, so that equations define the other variables by them.
    terms.sort_by_key(|term| {
        (
            term.changes,
            scope.position.as_ref() != Some(&term.text),
            term.text.contains("old(") || term.text.contains("entry("),
        )
    });
    terms
}

/// `multiples` of `names` add up to zero.
fn equation(names: &[String], multiples: &[i64]) -> String {
    let side = |sign: i64| {
        let parts = names.iter().zip(multiples).rev().filter(|(_, multiple)| multiple.signum() == sign).map(
            |(name, multiple)| match (name.as_str(), multiple.abs()) {
                ("1", size) => size.to_string(),
                (_, 1) => name.clone(),
                (_, size) => format!("{size} * {}", if name.contains(['/', '%']) { atom(name) } else { name.clone() }),
            },
        );
        parts.reduce(|sum, part| format!("{sum} + {part}")).unwrap_or("0".into())
    };
    format!("{} == {}", side(1), side(-1))
}

#[derive(Default)]
struct Fitter {
    basis: Basis,
    names: Vec<String>,
    guesses: Vec<Guess>,
}

impl Fitter {
    /// Whether the column is new. If it is not, and it changes, the relation is a guess.
    fn add(&mut self, name: String, column: Vec<u64>, changes: bool) -> bool {
        let has_room = self.basis.rank() * 2 + 6 < column.len();
        self.names.push(name);
        match self.basis.add(column) {
            Fit::Dependent(Some(multiples))
                if changes && has_room && multiples.iter().filter(|multiple| **multiple != 0).count() <= 7 =>
            {
                self.guesses.push(Guess { is_fitted: true, ..equation(&self.names, &multiples).into() })
            }
            Fit::Dependent(_) => {}
            Fit::Independent => return true,
        }
        false
    }
}

fn column(term: &Term) -> Vec<u64> {
    term.values.iter().map(|value| value.as_int().map_or(0, |int| residue(&int))).collect()
}

/// The equations, and the terms that no equation gives by the others.
fn equations(scope: &Scope, terms: &[Term], extra: &[Term], degree: usize) -> (Vec<Guess>, Vec<Term>) {
    let mut fitter = Fitter::default();
    fitter.add("1".into(), vec![1; scope.states.len()], false);
    let free: Vec<Term> =
        terms.iter().filter(|term| fitter.add(term.text.clone(), column(term), term.changes)).cloned().collect();
    for term in extra {
        fitter.add(atom(&term.text), column(term), term.changes || scope.looped.is_some());
    }
    let factors = &free[free.len().saturating_sub(POLYNOMIAL_LIMIT)..];
    let mut monomials: Vec<(usize, String, Vec<u64>, bool)> = factors
        .iter()
        .enumerate()
        .map(|(index, term)| (index, term.text.clone(), column(term), term.changes))
        .collect();
    for power in 2..=degree {
        let mut higher = Vec::new();
        for (last, name, values, changes) in &monomials {
            // Past the square, only powers of one variable: there would be too many products.
            for (index, factor) in factors.iter().enumerate().take(last + 1).filter(|(index, factor)| {
                power == 2 || index == last && name.starts_with(&format!("{0} * {0}", factor.text))
            }) {
                let next = (
                    index,
                    format!("{name} * {}", factor.text),
                    product(values, &column(factor)),
                    *changes || factor.changes,
                );
                if fitter.add(next.1.clone(), next.2.clone(), next.3) {
                    higher.push(next);
                }
            }
        }
        monomials = higher;
    }
    (fitter.guesses, free)
}

/// The numbers that the function and its contract mention.
fn constants(scope: &Scope) -> Vec<Value> {
    let mut constants = vec![Value::int(0), Value::int(1), Value::int(-1)];
    constants.extend(crate::inputs::numbers(&scope.lowered.task));
    constants.sort_by(|a, b| number(a).partial_cmp(&number(b)).unwrap_or(std::cmp::Ordering::Equal));
    constants.dedup_by(|a, b| number(a) == number(b));
    constants
}

fn bounds(scope: &Scope, term: &Term, constants: &[Value], guesses: &mut Vec<Guess>) {
    let values: Vec<f64> = term.values.iter().filter_map(number).collect();
    let guard = if values.len() < term.values.len() { format!("{} is None or ", term.text) } else { String::new() };
    let (least, most) = values
        .iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), value| (least.min(*value), most.max(*value)));
    let below = constants
        .iter()
        .rev()
        .filter(|constant| number(constant) <= Some(least))
        .filter(|constant| !term.text.starts_with("len(") || number(constant) > Some(0.0));
    // A bound far above all that was seen is rarely one, unless the contract names it.
    let above = constants.iter().filter(|constant| number(constant) >= Some(most));
    for (symbol, constant) in
        below.take(3).map(|constant| (">=", constant)).chain(above.take(4).map(|constant| ("<=", constant)))
    {
        guesses.push(Guess {
            text: format!("{guard}{} {symbol} {}", term.text, constant.repr(&scope.lowered.task.program)),
            family: Some(format!("{} {symbol}", term.text)),
            is_fitted: false,
        });
    }
    if term.values.iter().any(|value| matches!(value, Value::Float(_))) {
        guesses.push(format!("{guard}math.isfinite({})", term.text).into());
    }
}

/// `a <= b`, give or take one; or that, once the loop has moved `a` or `b`.
fn order(scope: &Scope, a: &Term, b: &Term, guesses: &mut Vec<Guess>) {
    let excess = |moved_only: bool| {
        let rows = (0..scope.states.len()).filter(|row| !moved_only || scope.states[*row].iteration > 0);
        rows.filter_map(|row| Some(number(&a.values[row])? - number(&b.values[row])?)).fold(f64::NEG_INFINITY, f64::max)
    };
    let (most, are_ints) = (excess(false), a.is_int() && b.is_int());
    let unset: String = [a, b]
        .iter()
        .filter(|term| !term.is(Value::is_number))
        .map(|term| format!("{} is None or ", term.text))
        .collect();
    let written = |slack: i64| {
        if slack < 0 {
            format!("{unset}{} < {}", a.text, b.text)
        } else {
            format!("{unset}{} <= {}", a.text, plus(&b.text, slack))
        }
    };
    for slack in
        (-1..=i64::from(are_ints)).filter(|slack| if *slack < 0 { most < 0.0 } else { most <= *slack as f64 }).take(2)
    {
        guesses.push(Guess {
            text: written(slack),
            family: Some(format!("{} <= {}", a.text, b.text)),
            is_fitted: false,
        });
    }
    let moved = excess(true);
    if are_ints && scope.looped.is_some() && most > moved && (-1.0..=1.0).contains(&moved) && a.changes != b.changes {
        let mover = if a.changes { a } else { b };
        guesses.extend(
            scope
                .at_entry(mover)
                .map(|entry| format!("{} or {} == {}", written(moved as i64), mover.text, entry.text).into()),
        );
    }
}

fn remainders(scope: &Scope, term: &Term, guesses: &mut Vec<Guess>) {
    let steps = crate::inputs::numbers(&scope.lowered.task).into_iter().filter_map(|number| number.as_i64()).take(8);
    let Some(entry) = scope.at_entry(term).filter(|_| scope.position.as_ref() != Some(&term.text)) else { return };
    for step in steps.map(i64::saturating_abs).chain([2]).filter(|step| *step > 1) {
        let start = if scope.looped.is_none() { term.values[0].as_i64() } else { entry.text.parse::<i64>().ok() };
        let expected = start.map_or(format!("{} % {step}", entry.text), |start| start.rem_euclid(step).to_string());
        guesses.push(format!("{} % {step} == {expected}", term.text).into());
    }
}

/// What each flag, state and optional field tells about the rest.
fn implications(scope: &Scope, numbers: &[Term], guesses: &mut Vec<Guess>) {
    let (program, mut cases) = (&scope.lowered.task.program, Vec::new());
    for variable in scope.variables.iter().filter(|variable| variable.changes) {
        let mut seen: Vec<String> = variable.values.iter().map(|value| value.repr(program)).collect();
        seen.sort_unstable();
        seen.dedup();
        if variable.is(|value| matches!(value, Value::Bool(_))) {
            cases.extend([variable.text.clone(), format!("not {}", variable.text)]);
        } else if variable.is(|value| matches!(value, Value::Str(_) | Value::Enum(..) | Value::None)) && seen.len() <= 6
        {
            guesses.push(
                format!("{} in ({},)", variable.text, seen.join(", "))
                    .replace(",)", if seen.len() > 1 { ")" } else { ",)" })
                    .into(),
            );
            cases.extend(
                seen.iter()
                    .map(|value| format!("{} {} {value}", variable.text, if value == "None" { "is" } else { "==" })),
            );
        } else if variable.values.iter().any(|value| matches!(value, Value::None)) {
            cases.extend([format!("{} is None", variable.text), format!("{} is not None", variable.text)]);
        }
    }
    let mut facts = cases.clone();
    for (index, a) in numbers.iter().enumerate().filter(|(_, term)| term.is(Value::is_number)) {
        facts.extend(["== 0", "> 0"].map(|test| format!("{} {test}", a.text)));
        facts.extend(
            numbers[..index]
                .iter()
                .filter(|b| b.is(Value::is_number) && (a.changes || b.changes))
                .flat_map(|b| ["<", "<=", ">", ">="].map(|symbol| format!("{} {symbol} {}", a.text, b.text))),
        );
        let limits = crate::inputs::numbers(&scope.lowered.task)
            .into_iter()
            .filter(|limit| limit.as_i64().is_some_and(|limit| limit > 1))
            .take(3);
        facts.extend(
            limits.flat_map(|limit| ["<", ">="].map(|symbol| format!("{} {symbol} {}", a.text, limit.repr(program)))),
        );
    }
    let truths = |text: &String| {
        scope.term(text).map(|term| {
            (text.clone(), term.values.iter().map(|value| matches!(value, Value::Bool(true))).collect::<Vec<bool>>())
        })
    };
    let facts: Vec<(String, Vec<bool>)> = facts
        .iter()
        .filter(|_| !cases.is_empty())
        .filter_map(truths)
        .filter(|(_, truths)| truths.contains(&false) && truths.contains(&true))
        .collect();
    for (case, when) in facts.iter().filter(|(text, _)| cases.contains(text)) {
        let follows = facts
            .iter()
            .filter(|(fact, then)| fact != case && when.iter().zip(then).all(|(when, then)| !when || *then));
        guesses.extend(follows.map(|(fact, _)| Guess::from(format!("implies({case}, {fact})"))));
    }
}

/// Whether `expr` multiplies or divides unknowns.
pub(super) fn multiplies(expr: &ir::Expr) -> bool {
    let is_constant = |expr: &ir::Expr| matches!(*expr.kind, ExprKind::Const(_));
    let is_product = |node| {
        let Node::Expr(ir::Expr { kind, .. }) = node else { return None };
        let ExprKind::Binary(op, a, b) = &**kind else { return None };
        (*op == BinOp::Pow && !(is_constant(a) && is_constant(b))
            || matches!(op, BinOp::Mul | BinOp::FloorDiv | BinOp::Mod) && !is_constant(a) && !is_constant(b))
        .then_some(())
    };
    !Node::Expr(expr).collect(is_product).is_empty()
}

/// Two variables that trade with each other, without an equation between them.
fn trades(scope: &Scope, a: &Term, b: &Term, guesses: &mut Vec<Guess>) {
    let Some((first, second)) = scope.at_entry(a).zip(scope.at_entry(b)) else { return };
    for (sign, symbol) in ["+", "-"].into_iter().flat_map(|sign| [(sign, "<="), (sign, ">=")]) {
        guesses.push(
            format!("{} {sign} {} {symbol} {} {sign} {}", a.text, b.text, first.text, atom(&second.text))
                .replace(" + 0", "")
                .replace(" - 0", "")
                .into(),
        );
    }
}

/// `extra` are integers that the contract speaks of.
pub(super) fn guesses(scope: &Scope, extra: &[Term], round: Round) -> Vec<Guess> {
    if scope.states.is_empty() {
        return Vec::new();
    }
    let degree = if round == Round::Widest
        || scope
            .lowered
            .task
            .entries
            .iter()
            .flat_map(|entry| &entry.ensures)
            .any(|property| multiplies(&property.clause.expr))
    {
        4
    } else {
        1
    };
    let (terms, constants) = (integers(scope), constants(scope));
    let (mut guesses, mut numbers) = equations(scope, &terms, extra, degree);
    let is_loose = |variable: &&Term| {
        !variable.is_int()
            && variable.is(|value| matches!(value, Value::Int(_) | Value::Float(_) | Value::None))
            && !variable.is(|value| matches!(value, Value::None))
    };
    numbers.extend(scope.variables.iter().filter(is_loose).cloned());
    // A range's position has its bounds already.
    let is_known = |term: &Term| scope.position.as_ref() == Some(&term.text);
    for term in numbers.iter().filter(|term| term.changes && !is_known(term)) {
        bounds(scope, term, &constants, &mut guesses);
    }
    numbers.splice(
        0..0,
        extra
            .iter()
            .filter(|term| !term.changes && !term.is_constant() && !terms.iter().any(|own| own.equals(term)))
            .take(3)
            .map(|term| Term { text: atom(&term.text), ..term.clone() }),
    );
    let near = &numbers[numbers.len().saturating_sub(PAIR_LIMIT)..];
    for (a, b) in near.iter().flat_map(|a| near.iter().map(move |b| (a, b))).filter(|(a, b)| {
        a.text != b.text && [a, b].iter().any(|term| term.changes && (round > Round::Plain || !is_known(term)))
    }) {
        order(scope, a, b, &mut guesses);
        if round > Round::Plain
            && a.text < b.text
            && [a, b].iter().all(|term| term.changes && term.is_int())
            && scope.looped.is_some()
        {
            trades(scope, a, b, &mut guesses);
        }
    }
    numbers.iter().filter(|term| term.changes && term.is_int()).for_each(|term| remainders(scope, term, &mut guesses));
    if round > Round::Plain || scope.looped.is_none() {
        implications(scope, near, &mut guesses);
    }
    guesses
}
