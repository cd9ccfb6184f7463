//! A policy as SMT-LIB.

use crate::expr::{Expr, Node, Op};
use crate::model::{Policy, VariableType};
use crate::number;
use crate::typing::{Sort, sort};
use dashu_base::Signed;
use dashu_ratio::RBig;
use indexmap::IndexSet;

/// Words that SMT-LIB or Z3 gives a meaning, and that a policy might well use as names.
const RESERVED: &str = "_ abs and as assert bag bool complement concat const default distinct div divisible epsilon \
    equals euler exists exit exp false forall fp if iff implies in int intersection is is_int ite lambda let map match \
    max min mod not oo or par pi pop push real rem reset select store subset to_int to_real true union xor \
    RNA RNE RTN RTP RTZ";

pub struct Printer<'a> {
    policy: &'a Policy,
    pub variables: Vec<String>,
    choices: Vec<String>,
}

/// A number of sort `Real`, or of sort `Int`.
pub fn literal(value: &RBig, is_real: bool) -> String {
    match number::places(value) {
        _ if value.is_negative() => format!("(- {})", literal(&-value, is_real)),
        None => format!("(/ {}.0 {}.0)", value.numerator(), value.denominator()),
        Some(0) if is_real => format!("{}.0", value.numerator()),
        Some(_) => number::show(value),
    }
}

impl<'a> Printer<'a> {
    /// For the solver's eyes only: no user's text becomes a symbol.
    pub fn numbered(policy: &'a Policy) -> Printer<'a> {
        let variables = (0..policy.variables.len()).map(|place| format!("v{place}")).collect();
        Printer { policy, variables, choices: (0..policy.choices.len()).map(|place| place.to_string()).collect() }
    }

    pub fn declarations(&self) -> String {
        let mut text = String::new();
        for (variable, symbol) in self.policy.variables.values().zip(&self.variables) {
            let sort = match variable.kind {
                VariableType::Bool => "Bool",
                VariableType::Real => "Real",
                VariableType::Int | VariableType::Enum => "Int",
            };
            text += &format!("(declare-const {symbol} {sort})\n");
            if variable.kind == VariableType::Enum {
                let case = |value: &String| format!(" (= {symbol} {})", self.choices[self.policy.choice(value)]);
                text += &format!("(assert (or{}))\n", variable.values.iter().map(case).collect::<String>());
            }
        }
        text
    }

    /// Whether a term cannot be written with integers alone.
    fn is_real(&self, expr: &Expr) -> bool {
        match &expr.node {
            Node::Number(value) => !value.is_int(),
            Node::Variable(name) => self.policy.variables[name].kind == VariableType::Real,
            Node::Apply(Op::Div, _) => true,
            _ => sort(self.policy, expr) == Sort::Number && expr.operands().iter().any(|part| self.is_real(part)),
        }
    }

    pub fn condition(&self, expr: &Expr) -> String {
        self.term(expr, false)
    }

    fn term(&self, expr: &Expr, is_real: bool) -> String {
        match &expr.node {
            Node::Bool(value) => value.to_string(),
            Node::Number(value) => literal(value, is_real),
            Node::Text(value) => self.choices[self.policy.choice(value)].clone(),
            Node::Variable(name) => {
                let symbol = &self.variables[self.policy.place(name)];
                let is_widened = is_real && self.policy.variables[name].kind == VariableType::Int;
                if is_widened { format!("(to_real {symbol})") } else { symbol.clone() }
            }
            Node::Apply(op, operands) => match sort(self.policy, expr) {
                Sort::Bool => self.apply(*op, operands, *op == Op::Whole || operands.iter().any(|o| self.is_real(o))),
                _ => self.apply(*op, operands, is_real),
            },
        }
    }

    fn apply(&self, op: Op, operands: &[Expr], is_real: bool) -> String {
        let parts: Vec<String> = operands.iter().map(|operand| self.term(operand, is_real)).collect();
        let head = match op {
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Implies => "=>",
            Op::If => "ite",
            Op::Eq => "=",
            Op::Ne => "distinct",
            Op::Lt => "<",
            Op::Le => "<=",
            Op::Gt => ">",
            Op::Ge => ">=",
            Op::Add => "+",
            Op::Neg => "-",
            Op::Mul => "*",
            Op::Div => "/",
            Op::Abs => "abs",
            Op::Whole => "is_int",
            Op::In => {
                let cases: String = parts[1..].iter().map(|member| format!(" (= {} {member})", parts[0])).collect();
                return format!("(or{cases})");
            }
            Op::Min | Op::Max => {
                let sign = if op == Op::Min { "<=" } else { ">=" };
                let pick = |a, b| format!("(let ((?a {a}) (?b {b})) (ite ({sign} ?a ?b) ?a ?b))");
                return parts.into_iter().reduce(pick).unwrap_or_default();
            }
        };
        format!("({head} {})", parts.join(" "))
    }
}

/// Symbols that are as like the policy's own names as SMT-LIB allows.
struct Symbols(IndexSet<String>);

impl Symbols {
    fn fresh(&mut self, name: &str) -> String {
        let mut symbol = name.replace(|c: char| c == '|' || c == '\\' || c == '?' || c.is_control(), "_");
        while !self.0.insert(symbol.clone()) {
            symbol.push('_');
        }
        let is_simple = symbol.starts_with(|c: char| c.is_ascii_alphabetic())
            && symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
        if is_simple { symbol } else { format!("|{symbol}|") }
    }
}

impl Policy {
    /// A script for an auditor, with each rule named. `sat` means that some facts comply.
    pub fn to_smt_lib(&self) -> String {
        let mut symbols = Symbols(RESERVED.split(' ').map(str::to_owned).collect());
        let variables = self.variables.keys().map(|name| symbols.fresh(name)).collect();
        let rules: Vec<String> = self.rules.iter().map(|rule| symbols.fresh(&rule.name)).collect();
        let choices = self.choices.iter().map(|value| symbols.fresh(&format!("enum.{value}"))).collect();
        let printer = Printer { policy: self, variables, choices };
        let comment = |text: &Option<String>| match text {
            Some(text) => format!("; {}\n", text.replace(char::is_control, " ")),
            None => String::new(),
        };
        let mut text = comment(&self.name) + "(set-option :produce-unsat-cores true)\n";
        for (place, symbol) in printer.choices.iter().enumerate() {
            text += &format!("(define-fun {symbol} () Int {place})\n");
        }
        text += &printer.declarations();
        for (rule, symbol) in self.rules.iter().zip(rules) {
            let body = printer.condition(&rule.expr);
            text += &format!("{}(assert (! {body} :named {symbol}))\n", comment(&rule.description));
        }
        text + "(check-sat)\n"
    }
}
