//! The rule language.

mod lexer;
mod parser;
mod printer;

pub(crate) use printer::show;

use crate::error::{Error, Result};
use crate::expr::Expr;
use crate::model::{Policy, PolicyVariable, VERSION, check_rule_count, is_json, without_wrapping};
use parser::{Item, Parser};
use std::ops::Range;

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
    let mut comments = parser.comments.into_iter().peekable();
    let comment = |span: &Range<usize>| text[span.clone()].trim_end().to_owned();
    let mut pieces = Vec::new();
    for (item, span) in items {
        while let Some(before) = comments.next_if(|next| next.start < span.start) {
            pieces.push((before.clone(), comment(&before), true));
        }
        // A comment inside a rule moves above it.
        let inside = std::iter::from_fn(|| comments.next_if(|next| next.start < span.end));
        let piece = inside.map(|inner| comment(&inner) + "\n").collect::<String>() + &printer::item(&item);
        pieces.push((span, piece, false));
    }
    pieces.extend(comments.map(|after| (after.clone(), comment(&after), true)));
    let (mut out, mut done) = (String::new(), 0);
    for (span, piece, is_comment) in pieces {
        out += match text[done..span.start].matches('\n').count() {
            _ if out.is_empty() => "",
            0 if is_comment => "  ",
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
