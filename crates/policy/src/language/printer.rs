//! Trees to text that parses back to the same trees.

use super::lexer::is_plain;
use super::parser::{COMPARISONS, FUNCTIONS, Item};
use crate::expr::{Expr, Node, Op};
use crate::model::{PolicyVariable, Rule, VERSION, VariableType};
use crate::number;
use dashu_base::Signed;

/// How tightly a form binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    If,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn name(name: &str) -> String {
    if is_plain(name) { name.into() } else { format!("`{name}`") }
}

fn description(text: &Option<String>) -> String {
    text.as_ref().map(|text| format!(" {}", quoted(text))).unwrap_or_default()
}

pub fn variable(variable: &PolicyVariable) -> String {
    let values: Vec<String> = variable.values.iter().map(|value| quoted(value)).collect();
    let kind = match variable.kind {
        VariableType::Enum => format!("enum({})", values.join(", ")),
        kind => format!("{kind:?}").to_lowercase(),
    };
    format!("var {}: {kind}{}", name(&variable.name), description(&variable.description))
}

pub fn rule(rule: &Rule) -> String {
    let gap = if rule.description.is_some() { "\n  " } else { " " };
    format!("rule {}{}:{gap}{}", name(&rule.name), description(&rule.description), show(&rule.expr))
}

pub fn item(item: &Item) -> String {
    match item {
        Item::Version => format!("version {VERSION}"),
        Item::Name(name) => format!("policy {}", quoted(name)),
        Item::Variable(declared) => variable(declared),
        Item::Rule(stated, _) => rule(stated),
    }
}

pub fn show(expr: &Expr) -> String {
    at(Level::If, expr)
}

fn at(least: Level, expr: &Expr) -> String {
    let (level, text) = match &expr.node {
        Node::Bool(value) => (Level::Atom, value.to_string()),
        Node::Number(value) => (Level::Atom, number::show(value)),
        Node::Text(text) => (Level::Atom, quoted(text)),
        Node::Variable(variable) => (Level::Atom, name(variable)),
        Node::Apply(op, operands) => application(*op, operands),
    };
    if level < least { format!("({text})") } else { text }
}

fn join(least: Level, operands: &[Expr], separator: &str) -> String {
    operands.iter().map(|operand| at(least, operand)).collect::<Vec<_>>().join(separator)
}

fn spelling(op: Op) -> &'static str {
    COMPARISONS.into_iter().chain(FUNCTIONS).find(|(_, other)| *other == op).map_or("", |(spelling, _)| spelling)
}

fn membership(word: &str, operands: &[Expr]) -> (Level, String) {
    (Level::Comparison, format!("{} {word} [{}]", at(Level::Sum, &operands[0]), join(Level::If, &operands[1..], ", ")))
}

fn application(op: Op, operands: &[Expr]) -> (Level, String) {
    let first = &operands[0];
    match op {
        Op::Implies => (Level::If, format!("if {} then {}", at(Level::Or, first), show(&operands[1]))),
        Op::If => (Level::If, format!("if {} else {}", join(Level::Or, &operands[..2], " then "), show(&operands[2]))),
        Op::Or => (Level::Or, join(Level::Not, operands, " or ")),
        Op::And => (Level::And, at(Level::Not, first) + &operands.windows(2).map(conjunct).collect::<String>()),
        Op::Not => match &first.node {
            Node::Apply(Op::In, members) => membership("not in", members),
            _ => (Level::Not, format!("not {}", at(Level::Atom, first))),
        },
        Op::In => membership("in", operands),
        Op::Add => (Level::Sum, at(Level::Product, first) + &operands[1..].iter().map(addend).collect::<String>()),
        Op::Neg => (Level::Atom, format!("-{}", at(Level::Atom, first))),
        Op::Mul | Op::Div => {
            let sign = if op == Op::Mul { " * " } else { " / " };
            (Level::Product, format!("{}{sign}{}", at(Level::Product, first), join(Level::Atom, &operands[1..], sign)))
        }
        Op::Min | Op::Max | Op::Abs | Op::Whole => {
            (Level::Atom, format!("{}({})", spelling(op), join(Level::If, operands, ", ")))
        }
        _ => (Level::Comparison, join(Level::Sum, operands, &format!(" {} ", spelling(op)))),
    }
}

/// The second of two neighbours in a conjunction. `0 <= x and x < 9` is written as a chain.
fn conjunct(pair: &[Expr]) -> String {
    match (&pair[0].node, &pair[1].node) {
        (Node::Apply(Op::Lt | Op::Le, before), Node::Apply(op @ (Op::Lt | Op::Le), after)) if before[1] == after[0] => {
            format!(" {} {}", spelling(*op), at(Level::Sum, &after[1]))
        }
        _ => format!(" and {}", at(Level::Not, &pair[1])),
    }
}

fn addend(term: &Expr) -> String {
    match &term.node {
        Node::Apply(Op::Neg, negated) => format!(" - {}", at(Level::Product, &negated[0])),
        Node::Number(value) if value.is_negative() => format!(" - {}", number::show(&-value)),
        _ => format!(" + {}", at(Level::Product, term)),
    }
}
