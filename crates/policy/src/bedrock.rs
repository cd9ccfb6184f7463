//! Amazon Bedrock Automated Reasoning definitions, whose rules are SMT-LIB terms.

use crate::error::{Error, Result};
use crate::expr::{Expr, Node, Op};
use crate::model::{Policy, PolicyVariable, Rule, VariableType, check_rule_count};
use crate::number;
use serde_json::Value;
use smt::{Sexp, parse_replies};

/// The API writes `rules`, and CloudFormation `Rules`.
fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn list<'a>(object: &'a Value, name: &str) -> &'a [Value] {
    field(object, name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn text(object: &Value, name: &str) -> Result<String> {
    let found = field(object, name).and_then(Value::as_str).map(str::to_owned);
    found.ok_or_else(|| Error::syntax(format!("an entry of this Bedrock definition has no `{name}`")))
}

/// The definition in `json`, if it is one or wraps one.
pub fn definition(json: &Value) -> Option<&Value> {
    let is_bare = list(json, "rules").first().is_some_and(|rule| field(rule, "id").is_some());
    field(json, "policyDefinition").or(is_bare.then_some(json))
}

pub fn read(definition: &Value) -> Result<Policy> {
    let rules = list(definition, "rules");
    check_rule_count(rules.len())?;
    if rules.is_empty() {
        return Err(Error::syntax("this Bedrock definition has no rules"));
    }
    let mut policy = Policy::default();
    for variable in list(definition, "variables") {
        let (name, kind) = (text(variable, "name")?, text(variable, "type")?);
        let custom = list(definition, "types").iter().find(|custom| text(custom, "name").is_ok_and(|n| n == kind));
        let values = custom.map_or(&[][..], |custom| list(custom, "values"));
        policy.declare(PolicyVariable {
            name,
            kind: if custom.is_some() { VariableType::Enum } else { kind.try_into()? },
            values: values.iter().map(|value| text(value, "value")).collect::<Result<_>>()?,
            description: text(variable, "description").ok(),
        })?;
    }
    for rule in rules {
        let (name, source) = (text(rule, "id")?, text(rule, "expression")?);
        let expr = match parse_replies(&source).as_deref() {
            Some([only]) => term(only),
            _ => Err(Error::syntax("its expression is not one SMT-LIB term")),
        };
        let description = text(rule, "alternateExpression").ok();
        let add = |expr| policy.add(Rule { name: name.clone(), description, expr }, &None);
        expr.and_then(add).map_err(|error| error.in_rule(&name))?;
    }
    Ok(policy)
}

fn term(sexp: &Sexp) -> Result<Expr> {
    Ok(Expr::leaf(match sexp {
        Sexp::Atom(word @ ("true" | "false")) => Node::Bool(*word == "true"),
        Sexp::Atom(word) if word.starts_with('"') => Node::Text(word[1..word.len() - 1].replace("\"\"", "\"")),
        Sexp::Atom(word) => number::parse(word).map_or_else(|| Node::Variable((*word).into()), Node::Number),
        Sexp::List(parts) => match &parts[..] {
            [only] => return term(only),
            [Sexp::Atom(head), rest @ ..] => return call(head, rest.iter().map(term).collect::<Result<_>>()?),
            _ => return Err(Error::syntax("a term must start with an operator")),
        },
    }))
}

/// `operands` is not empty.
fn call(head: &str, mut operands: Vec<Expr>) -> Result<Expr> {
    let pair = |op, left: &Expr, right: &Expr| Expr::apply(op, vec![left.clone(), right.clone()]);
    let all = |parts: Result<Vec<Expr>>| Expr::apply(Op::And, parts?);
    let op = match head {
        "not" => Op::Not,
        "and" => Op::And,
        "or" => Op::Or,
        "=>" | "implies" => Op::Implies,
        "ite" => Op::If,
        "=" | "iff" => Op::Eq,
        "distinct" | "xor" => Op::Ne,
        "<" => Op::Lt,
        "<=" => Op::Le,
        ">" => Op::Gt,
        ">=" => Op::Ge,
        "+" | "to_real" => Op::Add,
        "-" => Op::Neg,
        "*" => Op::Mul,
        "/" => Op::Div,
        "abs" => Op::Abs,
        "is_int" => Op::Whole,
        _ => return Err(Error::syntax(format!("the operator `{head}` is not supported"))),
    };
    let (first, rest) = (&operands[0], &operands[1..]);
    match head {
        _ if rest.is_empty() => Expr::apply(op, operands),
        "-" => {
            let negated = operands.split_off(1).into_iter().map(|operand| Expr::apply(Op::Neg, vec![operand]));
            Expr::apply(Op::Add, operands.into_iter().map(Ok).chain(negated).collect::<Result<_>>()?)
        }
        "/" | "xor" => rest.iter().try_fold(first.clone(), |left, right| pair(op, &left, right)),
        "distinct" => {
            let later = |(place, left)| operands[place + 1..].iter().map(move |right| pair(op, left, right));
            all(operands.iter().enumerate().flat_map(later).collect())
        }
        _ if op == Op::Implies => {
            let conclusion = operands.split_off(operands.len() - 1);
            pair(op, &all(Ok(operands))?, &conclusion[0])
        }
        _ if op == Op::Eq || op.is_ordering() => all(operands.windows(2).map(|w| pair(op, &w[0], &w[1])).collect()),
        _ => Expr::apply(op, operands),
    }
}
