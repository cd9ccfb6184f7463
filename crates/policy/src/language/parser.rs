//! Tokens to items and expressions.

use super::lexer::{Token, tokens};
use crate::error::{Error, Result, Span};
use crate::expr::{DEPTH_LIMIT, Expr, Node, Op, too_deep};
use crate::model::{PolicyVariable, Rule, VariableType, check_version};
use crate::number;
use std::ops::Range;

pub const FUNCTIONS: [(&str, Op); 4] = [("min", Op::Min), ("max", Op::Max), ("abs", Op::Abs), ("whole", Op::Whole)];
pub const COMPARISONS: [(&str, Op); 7] =
    [("==", Op::Eq), ("=", Op::Eq), ("!=", Op::Ne), ("<", Op::Lt), ("<=", Op::Le), (">", Op::Gt), (">=", Op::Ge)];

pub enum Item {
    Version,
    Name(String),
    Variable(PolicyVariable),
    /// With the place of its name.
    Rule(Rule, Span),
}

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    pub comments: Vec<Range<usize>>,
    next: usize,
    depth: usize,
}

type Reader<'a, T> = fn(&mut Parser<'a>) -> Result<T>;

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Result<Parser<'a>> {
        let (comments, tokens): (Vec<_>, _) = tokens(text)?.into_iter().partition(|(t, _)| *t == Token::Comment);
        Ok(Parser { text, tokens, comments: comments.into_iter().map(|(_, span)| span).collect(), next: 0, depth: 0 })
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].0
    }

    fn eat(&mut self, symbol: &'static str) -> bool {
        let is_next = *self.peek() == Token::Symbol(symbol);
        self.next += usize::from(is_next);
        is_next
    }

    fn expected(&self, what: &str) -> Error {
        let span = self.tokens[self.next].1.clone();
        let found = if span.is_empty() { "the end".into() } else { format!("`{}`", &self.text[span.clone()]) };
        let error = Error::syntax(format!("expected {what}, found {found}")).at(&Some(span));
        match self.tokens[self.next..] {
            [(Token::Symbol(","), _), (Token::Number(_), _), ..] => error.help("write 10000 or 10_000, with no comma"),
            _ => error,
        }
    }

    fn require(&mut self, symbol: &'static str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// From the token `first` to the last one read.
    fn since(&self, first: usize) -> Range<usize> {
        self.tokens[first].1.start..self.tokens[self.next - 1].1.end
    }

    fn build(&self, first: usize, op: Op, operands: Vec<Expr>) -> Result<Expr> {
        let span = Some(self.since(first));
        Ok(Expr::apply(op, operands).map_err(|error| error.at(&span))?.at(span))
    }

    fn name(&mut self) -> Result<String> {
        let name = match self.peek() {
            Token::Name(name) => (*name).to_owned(),
            Token::Text(text) => text.clone(),
            _ => return Err(self.expected("a name").help("put an unusual name or a keyword in backticks")),
        };
        self.next += 1;
        Ok(name)
    }

    fn description(&mut self) -> Result<Option<String>> {
        matches!(self.peek(), Token::Text(_)).then(|| self.name()).transpose()
    }

    /// Between brackets of any kind, with commas.
    fn list<T>(&mut self, element: Reader<'a, T>) -> Result<Vec<T>> {
        let brackets = [("(", ")"), ("[", "]"), ("{", "}")].into_iter().find(|(open, _)| self.eat(open));
        let (_, close) = brackets.ok_or_else(|| self.expected("a list in brackets"))?;
        let mut elements = Vec::new();
        while !self.eat(close) {
            elements.push(element(self)?);
            if !self.eat(",") {
                self.require(close)?;
                break;
            }
        }
        Ok(elements)
    }

    pub fn items(&mut self) -> Result<Vec<(Item, Range<usize>)>> {
        let mut items = Vec::new();
        while *self.peek() != Token::End {
            let first = self.next;
            let item = self.item()?;
            self.eat(";");
            items.push((item, self.since(first)));
        }
        Ok(items)
    }

    fn item(&mut self) -> Result<Item> {
        if self.eat("rule") {
            let (name, span) = (self.name()?, Some(self.since(self.next - 1)));
            let description = self.description()?;
            self.require(":")?;
            return Ok(Item::Rule(Rule { name, description, expr: self.expression()? }, span));
        }
        if self.eat("var") {
            return self.variable().map(Item::Variable);
        }
        match &self.tokens[self.next..] {
            [(Token::Name(_), _), (Token::Symbol(":"), _), ..] => self.variable().map(Item::Variable),
            [(Token::Name(word), _), (Token::Number(version), span), ..] if word.eq_ignore_ascii_case("version") => {
                check_version(version).map_err(|error| error.at(&Some(span.clone())))?;
                self.next += 2;
                Ok(Item::Version)
            }
            [(Token::Name(word), _), ..] if word.eq_ignore_ascii_case("policy") => {
                self.next += 1;
                self.name().map(Item::Name)
            }
            _ => Err(self.expected(if self.next == 0 { "`var` or `rule`" } else { "an operator, `var` or `rule`" })),
        }
    }

    fn variable(&mut self) -> Result<PolicyVariable> {
        let name = self.name()?;
        self.require(":")?;
        let word = self.name().map_err(|_| self.expected("bool, int, real or enum"))?;
        let kind = VariableType::try_from(word).map_err(|error| error.at(&Some(self.since(self.next - 1))))?;
        let values = if kind == VariableType::Enum { self.list(Parser::name)? } else { Vec::new() };
        Ok(PolicyVariable { name, kind, values, description: self.description()? })
    }

    pub fn lone_expression(&mut self) -> Result<Expr> {
        let expr = self.expression()?;
        if *self.peek() == Token::End { Ok(expr) } else { Err(self.expected("an operator")) }
    }

    /// Every recursion passes through here. One level of a tree takes at most two: its operator and its brackets.
    fn nested(&mut self, read: Reader<'a, Expr>) -> Result<Expr> {
        if self.depth > 2 * DEPTH_LIMIT {
            return Err(too_deep().at(&Some(self.tokens[self.next].1.clone())));
        }
        self.depth += 1;
        let expr = read(self);
        self.depth -= 1;
        expr
    }

    fn expression(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let (first, left) = (parser.next, parser.implication()?);
            if !parser.eat("iff") {
                return Ok(left);
            }
            let right = parser.implication()?;
            parser.build(first, Op::Eq, vec![left, right])
        })
    }

    fn implication(&mut self) -> Result<Expr> {
        let first = self.next;
        let left = self.joined("or", Op::Or, |parser| parser.joined("and", Op::And, Parser::negation))?;
        if !self.eat("implies") {
            return Ok(left);
        }
        let right = self.nested(Parser::implication)?;
        self.build(first, Op::Implies, vec![left, right])
    }

    fn joined(&mut self, symbol: &'static str, op: Op, operand: Reader<'a, Expr>) -> Result<Expr> {
        let (first, mut operands) = (self.next, vec![operand(self)?]);
        while self.eat(symbol) {
            operands.push(operand(self)?);
        }
        self.build(first, op, operands)
    }

    fn negation(&mut self) -> Result<Expr> {
        let first = self.next;
        if !(self.eat("not") || self.eat("!")) {
            return self.comparison();
        }
        let operand = self.nested(Parser::negation)?;
        self.build(first, Op::Not, vec![operand])
    }

    /// `a < b <= c` chains, as in Python.
    fn comparison(&mut self) -> Result<Expr> {
        let (first, mut left) = (self.next, self.sum()?);
        let is_negated = self.eat("not");
        if is_negated || *self.peek() == Token::Symbol("in") {
            self.require("in")?;
            let operands = [left].into_iter().chain(self.list(Parser::expression)?).collect();
            let member = self.build(first, Op::In, operands)?;
            return if is_negated { self.build(first, Op::Not, vec![member]) } else { Ok(member) };
        }
        let mut links = Vec::new();
        while let Some((_, op)) = COMPARISONS.into_iter().find(|(sign, _)| self.eat(sign)) {
            let right = self.sum()?;
            links.push(self.build(first, op, vec![std::mem::replace(&mut left, right.clone()), right])?);
        }
        if links.is_empty() { Ok(left) } else { self.build(first, Op::And, links) }
    }

    fn sum(&mut self) -> Result<Expr> {
        let (first, mut terms) = (self.next, vec![self.product()?]);
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
            let (start, term) = (self.next, self.product()?);
            terms.push(if sign == "-" { self.build(start, Op::Neg, vec![term])? } else { term });
        }
        self.build(first, Op::Add, terms)
    }

    fn product(&mut self) -> Result<Expr> {
        let (first, mut factors) = (self.next, vec![self.atom()?]);
        while let Some(sign) = ["*", "/"].into_iter().find(|sign| self.eat(sign)) {
            let right = self.atom()?;
            if sign == "*" {
                factors.push(right);
            } else {
                factors = vec![self.build(first, Op::Div, vec![self.build(first, Op::Mul, factors)?, right])?];
            }
        }
        self.build(first, Op::Mul, factors)
    }

    fn atom(&mut self) -> Result<Expr> {
        let (first, token) = (self.next, self.peek().clone());
        self.next += 1;
        let node = match token {
            Token::Symbol("(") => {
                let inner = self.expression()?;
                return self.require(")").map(|()| inner);
            }
            Token::Symbol("-") => {
                let operand = self.nested(Parser::atom)?;
                return self.build(first, Op::Neg, vec![operand]);
            }
            Token::Symbol("if") => return self.conditional(first),
            Token::Name(name) if *self.peek() == Token::Symbol("(") => return self.call(first, name),
            Token::Symbol(word @ ("true" | "false")) => Node::Bool(word == "true"),
            Token::Name(name) => Node::Variable(name.into()),
            Token::Text(text) => Node::Text(text),
            Token::Number(digits) => Node::Number(number::parse(&digits.replace('_', "")).ok_or_else(|| {
                Error::syntax("this is not a number of at most 1,000 digits").at(&Some(self.since(first)))
            })?),
            _ => {
                self.next = first;
                return Err(self.expected("a value"));
            }
        };
        Ok(Expr::leaf(node).at(Some(self.since(first))))
    }

    fn conditional(&mut self, first: usize) -> Result<Expr> {
        let mut operands = vec![self.expression()?];
        self.require("then")?;
        operands.push(self.expression()?);
        if !self.eat("else") {
            return self.build(first, Op::Implies, operands);
        }
        operands.push(self.expression()?);
        self.build(first, Op::If, operands)
    }

    fn call(&mut self, first: usize, name: &str) -> Result<Expr> {
        let Some((_, op)) = FUNCTIONS.into_iter().find(|(function, _)| function.eq_ignore_ascii_case(name)) else {
            let error = Error::syntax(format!("there is no function `{name}`"));
            return Err(error.help("there are min, max, abs and whole").at(&Some(self.since(first))));
        };
        let operands = self.list(Parser::expression)?;
        self.build(first, op, operands)
    }
}
