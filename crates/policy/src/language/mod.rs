//! The rule language.

mod lexer;
mod parser;
mod printer;

pub(crate) use printer::show;

use crate::error::{Error, Result};
use crate::expr::Expr;
use crate::model::{Policy, PolicyVariable, VERSION, check_rule_count, is_json, without_wrapping};
use parser::{Item, Parser};

pub(crate) fn expression(text: &str) -> Result<Expr> {
    Parser::new(text)?.lone_expression()
}

pub(crate) fn read(text: &str, shared: &[PolicyVariable]) -> Result<Policy> {
    let items = Parser::new(text)?.items()?;
    let count = items.iter().filter(|(item, _)| matches!(item, Item::Rule(..))).count();
    check_rule_count(count)?;
    if count == 0 {
        return Err(Error::syntax("this policy has no rules").help("write one, as in `rule limit: amount <= 100`"));
    }
    let (mut policy, mut rules) = (Policy::default(), Vec::new());
    shared.iter().try_for_each(|variable| policy.declare(variable.clone()))?;
    for (item, span) in items {
        match item {
            Item::Version => {}
            Item::Name(name) => policy.name = Some(name),
            Item::Variable(variable) => policy.declare(variable).map_err(|error| error.at(&Some(span)))?,
            Item::Rule(rule, name) => rules.push((rule, name)),
        }
    }
    rules.into_iter().try_for_each(|(rule, name)| policy.add(rule, &name))?;
    Ok(policy)
}

/// Lays a policy's text out afresh, keeping its comments and its order. JSON becomes the rule language.
pub fn format(text: &str) -> Result<String> {
    let text = without_wrapping(text);
    if is_json(&text) {
        return Ok(Policy::parse(&text)?.to_text());
    }
    let mut parser = Parser::new(&text)?;
    let items = parser.items()?;
    let mut pieces: Vec<_> = items.iter().map(|(item, span)| (span.clone(), printer::item(item), false)).collect();
    pieces.extend(parser.comments.iter().map(|span| (span.clone(), text[span.clone()].trim_end().to_owned(), true)));
    // By their ends, so that a comment inside a rule moves above it.
    pieces.sort_by_key(|(span, ..)| span.end);
    let (mut out, mut done) = (String::new(), 0);
    for (span, piece, is_comment) in pieces {
        let gap = text.get(done..span.start).unwrap_or("\n");
        out += match gap.matches('\n').count() {
            _ if out.is_empty() => "",
            0 if is_comment && gap.trim().is_empty() => "  ",
            0 | 1 => "\n",
            _ => "\n\n",
        };
        out += &piece;
        done = span.end;
    }
    Ok(out + "\n")
}

/// One `var` line for each.
pub fn declarations(variables: &[PolicyVariable]) -> String {
    variables.iter().map(|variable| printer::variable(variable) + "\n").collect()
}

impl Policy {
    pub fn to_text(&self) -> String {
        let name: String = self.name.iter().map(|name| printer::item(&Item::Name(name.clone())) + "\n").collect();
        let rules: String = self.rules.iter().map(|rule| format!("\n{}\n", printer::rule(rule))).collect();
        format!("version {VERSION}\n{name}\n{}{rules}", declarations(&self.variables()))
    }
}
