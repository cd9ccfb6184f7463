//! The type check. It also settles which bare words are values of an enum, and which strings are numbers.

use crate::error::{Error, Result};
use crate::expr::{Expr, Node, Op};
use crate::language::show;
use crate::model::{Policy, VariableType};
use crate::number;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Bool,
    Number,
    Choice,
}

impl Sort {
    fn noun(self) -> &'static str {
        match self {
            Sort::Bool => "a condition",
            Sort::Number => "a number",
            Sort::Choice => "a value of an enum",
        }
    }
}

pub fn sort(policy: &Policy, expr: &Expr) -> Sort {
    match &expr.node {
        Node::Number(_) => Sort::Number,
        Node::Text(_) => Sort::Choice,
        Node::Variable(name) => match policy.variables.get(name).map(|variable| variable.kind) {
            Some(VariableType::Bool) => Sort::Bool,
            Some(VariableType::Int | VariableType::Real) => Sort::Number,
            Some(VariableType::Enum) | None => Sort::Choice,
        },
        Node::Apply(Op::If, operands) => common(policy, &operands[1..]),
        Node::Apply(Op::Add | Op::Neg | Op::Mul | Op::Div | Op::Min | Op::Max | Op::Abs, _) => Sort::Number,
        Node::Bool(_) | Node::Apply(..) => Sort::Bool,
    }
}

/// The sort that operands must share. A string may yet turn out to be a number, so it decides last.
fn common(policy: &Policy, operands: &[Expr]) -> Sort {
    let telling = operands.iter().find(|operand| match &operand.node {
        Node::Variable(name) => policy.variables.contains_key(name),
        node => !matches!(node, Node::Text(_)),
    });
    telling.map_or(Sort::Choice, |operand| sort(policy, operand))
}

pub fn condition(policy: &Policy, expr: Expr) -> Result<Expr> {
    expect(policy, expr, Sort::Bool)
}

fn expect(policy: &Policy, expr: Expr, wanted: Sort) -> Result<Expr> {
    let span = expr.span.clone();
    let expr = resolve(policy, expr, wanted).map_err(|error| error.at(&span))?;
    let found = sort(policy, &expr);
    if found != wanted {
        let message = format!("`{}` is {}, where {} is needed", show(&expr), found.noun(), wanted.noun());
        return Err(Error::typing(message).at(&span));
    }
    Ok(expr.at(span))
}

fn resolve(policy: &Policy, expr: Expr, wanted: Sort) -> Result<Expr> {
    Ok(Expr::leaf(match expr.node {
        Node::Apply(op, operands) => return apply(policy, op, operands, wanted),
        Node::Variable(name) if policy.variables.contains_key(&name) => Node::Variable(name),
        Node::Variable(name) if policy.choices.contains(&name) => Node::Text(name),
        Node::Variable(name) => {
            let error = Error::typing(format!("`{name}` is not declared")).help(format!(
                "declare it, as in `var {name}: {}`",
                if wanted == Sort::Bool { "bool" } else { "real" }
            ));
            return Err(error.nearest(&name, policy.variables.keys().chain(&policy.choices)));
        }
        Node::Text(text) if wanted == Sort::Number => number::parse(&text).map_or(Node::Text(text), Node::Number),
        Node::Text(text) if wanted == Sort::Choice && !policy.choices.contains(&text) => {
            let error = Error::typing(format!("{text:?} is not a value of any enum"));
            return Err(error.nearest(&text, policy.choices.iter()));
        }
        leaf => leaf,
    }))
}

fn apply(policy: &Policy, op: Op, operands: Vec<Expr>, wanted: Sort) -> Result<Expr> {
    let shared = match op {
        Op::Not | Op::And | Op::Or | Op::Implies => Sort::Bool,
        Op::Eq | Op::Ne | Op::In => common(policy, &operands),
        Op::If => wanted,
        _ => Sort::Number,
    };
    let check =
        |(place, operand)| expect(policy, operand, if op == Op::If && place == 0 { Sort::Bool } else { shared });
    let operands = operands.into_iter().enumerate().map(check).collect::<Result<Vec<_>>>()?;
    if op == Op::Div && !matches!(&operands[1].node, Node::Number(divisor) if !divisor.is_zero()) {
        return Err(Error::typing("a divisor must be a literal number other than 0")
            .help("multiply instead: for a positive b, `a / b <= c` is `a <= c * b`")
            .at(&operands[1].span));
    }
    if shared == Sort::Choice && op != Op::If {
        operands[1..].iter().try_for_each(|other| check_overlap(policy, &operands[0], other))?;
    }
    Expr::apply(op, operands)
}

fn possible_values<'a>(policy: &'a Policy, expr: &'a Expr) -> Vec<&'a String> {
    match &expr.node {
        Node::Text(text) => vec![text],
        Node::Variable(name) => policy.variables[name].values.iter().collect(),
        _ => expr.operands().iter().skip(1).flat_map(|branch| possible_values(policy, branch)).collect(),
    }
}

/// Comparing an enum with a value of another enum is a slip.
fn check_overlap(policy: &Policy, left: &Expr, right: &Expr) -> Result<()> {
    let (lefts, rights) = (possible_values(policy, left), possible_values(policy, right));
    let is_constant = |expr: &Expr| !matches!(expr.node, Node::Variable(_));
    if (is_constant(left) && is_constant(right)) || rights.iter().any(|value| lefts.contains(value)) {
        return Ok(());
    }
    Err(Error::typing(format!("`{}` can never be `{}`", show(left), show(right))).at(&right.span))
}
