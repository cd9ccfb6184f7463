//! The versioned JSON form, which is also how the builders hand a policy over.

use crate::error::{Error, Result};
use crate::expr::{Expr, Node, PolicyOperator};
use crate::model::{Policy, PolicyVariable, Rule, VERSION, check_rule_count};
use crate::{language, number};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

const FORMAT: &str = "proviso-policy";

/// One step of an expression in postfix order: a flat list crosses into wasm whatever its depth.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum FormulaStep {
    Bool(bool),
    Number(String),
    Text(String),
    Variable(String),
    Apply(PolicyOperator, usize),
}

/// An expression in the rule language, or from the builders.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(untagged, expecting = "an expression must be a string in the rule language")]
pub enum Formula {
    Text(String),
    Steps(Vec<FormulaStep>),
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct PolicyRule {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[tsify(type = "string")]
    pub expression: Formula,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct PolicyDocument {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub variables: Vec<PolicyVariable>,
    pub rules: Vec<PolicyRule>,
}

impl Formula {
    pub(crate) fn read(self) -> Result<Expr> {
        let steps = match self {
            Formula::Text(text) => return language::expression(&text),
            Formula::Steps(steps) => steps,
        };
        let (mut stack, malformed) = (Vec::new(), || Error::syntax("the expression is malformed"));
        for step in steps {
            let expr = match step {
                FormulaStep::Bool(value) => Expr::leaf(Node::Bool(value)),
                FormulaStep::Text(text) => Expr::leaf(Node::Text(text)),
                FormulaStep::Variable(name) => Expr::leaf(Node::Variable(name)),
                FormulaStep::Number(text) => Expr::leaf(Node::Number(
                    number::parse(&text).ok_or_else(|| Error::typing(format!("{text} is not a finite number")))?,
                )),
                FormulaStep::Apply(op, count) => {
                    Expr::apply(op, stack.split_off(stack.len().checked_sub(count).ok_or_else(malformed)?))?
                }
            };
            stack.push(expr);
        }
        stack.pop().filter(|_| stack.is_empty()).ok_or_else(malformed)
    }
}

impl TryFrom<PolicyDocument> for Policy {
    type Error = Error;

    fn try_from(document: PolicyDocument) -> Result<Policy> {
        if let Some(format) = document.format.filter(|format| format != FORMAT) {
            return Err(Error::syntax(format!("the format is {format:?}, and a policy's is {FORMAT:?}")));
        }
        check_rule_count(document.rules.len())?;
        let mut policy = Policy::default();
        policy.name = document.name;
        document.variables.into_iter().try_for_each(|variable| policy.declare(variable))?;
        for PolicyRule { name, description, expression } in document.rules {
            let add = |expr| policy.add(Rule { name: name.clone(), description, expr }, &None);
            expression.read().and_then(add).map_err(|error| error.in_rule(&name))?;
        }
        Ok(policy)
    }
}

impl Policy {
    pub fn to_document(&self) -> PolicyDocument {
        let rule = |Rule { name, description, expr }: &Rule| PolicyRule {
            name: name.clone(),
            description: description.clone(),
            expression: Formula::Text(language::show(expr)),
        };
        PolicyDocument {
            format: Some(FORMAT.into()),
            version: Some(VERSION),
            name: self.name.clone(),
            variables: self.variables(),
            rules: self.rules.iter().map(rule).collect(),
        }
    }
}
