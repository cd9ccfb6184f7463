//! How two policies differ.

use super::session::{Session, holding};
use super::{Context, Failure, Scenario, Solved, if_decided};
use crate::check::Truth;
use crate::error::{Error, Result};
use crate::expr::{Expr, Node, Op};
use crate::model::{Policy, PolicyVariable, Rule, VariableType};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use tsify::Tsify;

/// In each direction.
const DIFFERENCE_LIMIT: usize = 25;

/// Of the first policy to the second: a stricter one allows less.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum PolicyRelation {
    Equivalent,
    Stricter,
    Looser,
    Incomparable,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    First,
    Second,
}

/// Facts that one policy allows and the other does not.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PolicyDifference {
    pub facts: Scenario,
    pub allowed_by: Side,
    /// The rules of the other policy that they break.
    pub violates: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct PolicyComparison {
    pub relation: PolicyRelation,
    /// Between them, they break each rule that the other policy does not imply.
    pub differences: Vec<PolicyDifference>,
}

/// The variables of both, each with a type wide enough for both.
fn shared_variables(first: &Policy, second: &Policy) -> Result<Policy> {
    let mut variables = first.variables.clone();
    for (name, other) in &second.variables {
        let own = variables.entry(name.clone()).or_insert_with(|| other.clone());
        own.kind = match (own.kind, other.kind) {
            (own, other) if own == other => own,
            (VariableType::Int, VariableType::Real) | (VariableType::Real, VariableType::Int) => VariableType::Real,
            _ => return Err(Error::typing(format!("`{name}` has unrelated types in the two policies"))),
        };
        let more: Vec<String> = other.values.iter().filter(|value| !own.values.contains(value)).cloned().collect();
        own.values.extend(more);
    }
    let mut both = Policy::default();
    variables.into_values().try_for_each(|variable| both.declare(variable))?;
    Ok(both)
}

/// Adds a policy's rules to `both`. A type narrower than the shared one refuses facts, so it is a rule too.
fn include(both: &mut Policy, policy: &Policy) -> Result<Range<usize>> {
    let start = both.rules.len();
    both.rules.extend(policy.rules.iter().cloned());
    for PolicyVariable { name, kind, values, .. } in policy.variables.values() {
        let wide = &both.variables[name];
        if wide.kind != *kind || wide.values.len() != values.len() {
            let operands = [Node::Variable(name.clone())].into_iter().chain(values.iter().cloned().map(Node::Text));
            let op = if *kind == VariableType::Int { Op::Whole } else { Op::In };
            let expr = Expr::apply(op, operands.map(Expr::leaf).collect())?;
            both.rules.push(Rule { name: format!("the type of {name}"), description: None, expr });
        }
    }
    Ok(start..both.rules.len())
}

pub fn compare(first: &Policy, second: &Policy, context: Context) -> Solved<PolicyComparison> {
    let mut both = shared_variables(first, second)?;
    let (first, second) = (include(&mut both, first)?, include(&mut both, second)?);
    let mut session = Session::open(&both, context)?;
    let only_first = allowed_only_by(&mut session, Side::First, first.clone(), second.clone())?;
    let only_second = allowed_only_by(&mut session, Side::Second, second, first)?;
    let relation = match (only_first.is_empty(), only_second.is_empty()) {
        (true, true) => PolicyRelation::Equivalent,
        (true, false) => PolicyRelation::Stricter,
        (false, true) => PolicyRelation::Looser,
        (false, false) => PolicyRelation::Incomparable,
    };
    Ok(PolicyComparison { relation, differences: [only_first, only_second].concat() })
}

fn allowed_only_by(
    session: &mut Session,
    side: Side,
    own: Range<usize>,
    other: Range<usize>,
) -> Solved<Vec<PolicyDifference>> {
    let rules = &session.policy.rules;
    let stated: FxHashSet<&Expr> = rules[own.clone()].iter().map(|rule| &rule.expr).collect();
    let mut open: Vec<usize> = other.clone().filter(|rule| !stated.contains(&rules[*rule].expr)).collect();
    let (own, mut differences) = (holding(own), Vec::new());
    while !open.is_empty() && differences.len() < DIFFERENCE_LIMIT {
        let some_fails = format!("(not (and{}))", open.iter().map(|rule| format!(" r{rule}")).collect::<String>());
        let found = session.given(&some_fails, |session| match session.is_possible(&own)? {
            true => session.example(&own)?.ok_or(Failure::Undecided).map(Some),
            false => Ok(None),
        });
        // The first difference settles the relation; the rest only add detail.
        let found = if differences.is_empty() { found? } else { if_decided(found)?.flatten() };
        let Some(facts) = found else { break };
        let broken: Vec<usize> = other.clone().filter(|rule| session.checker.truth(*rule) == Truth::FALSE).collect();
        if broken.is_empty() {
            return Err(Failure::Undecided);
        }
        open.retain(|rule| !broken.contains(rule));
        differences.push(PolicyDifference { facts, allowed_by: side, violates: session.names(&broken) });
    }
    Ok(differences)
}
