//! Faults in a policy itself.

use super::session::{Session, holding};
use super::{Context, Scenario, Solved, if_decided};
use crate::expr::{Expr, Node, Op};
use crate::model::{Policy, Rule};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PolicyConsistency {
    /// Whether any facts comply.
    pub consistent: bool,
    /// If none do: rules that cannot all hold.
    pub conflict: Vec<String>,
    /// False only if the solver could not show that every rule of `conflict` is needed.
    pub is_minimal: bool,
    /// Facts that comply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Scenario>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct RuleFinding {
    pub name: String,
    /// The other rules that make it so.
    pub because: Vec<String>,
}

/// Only the conflict and the unused variables are given for an inconsistent policy.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PolicyAnalysis {
    #[serde(flatten)]
    pub consistency: PolicyConsistency,
    /// Rules that follow from others. All of them can be removed together.
    pub redundant: Vec<RuleFinding>,
    /// Conditional rules whose condition cannot be met while the other rules hold.
    pub never_fires: Vec<RuleFinding>,
    /// Rules that hold whatever the facts.
    pub never_fails: Vec<String>,
    pub unused_variables: Vec<String>,
    /// Rules that the solver could not finish examining.
    pub undecided: Vec<String>,
}

pub fn is_consistent(policy: &Policy, context: Context) -> Solved<bool> {
    Session::asserting(policy, context)?.is_possible(&[])
}

pub fn consistency(policy: &Policy, context: Context) -> Solved<PolicyConsistency> {
    examine(&mut Session::open(policy, context)?, &Vec::from_iter(0..policy.rules.len()))
}

fn examine(session: &mut Session, rules: &[usize]) -> Solved<PolicyConsistency> {
    let all = holding(rules.iter().copied());
    if session.is_possible(&all)? {
        let example = session.example(&all)?;
        return Ok(PolicyConsistency { consistent: true, conflict: Vec::new(), is_minimal: true, example });
    }
    let found = session.conflict(&[], rules)?;
    Ok(PolicyConsistency { conflict: session.names(&found.rules), is_minimal: found.is_minimal, ..Default::default() })
}

/// When a rule applies. One with no condition always does.
fn trigger(rule: &Rule) -> Rule {
    let expr = match &rule.expr.node {
        Node::Apply(Op::Implies, operands) => operands[0].clone(),
        _ => Expr::leaf(Node::Bool(true)),
    };
    Rule { expr, ..rule.clone() }
}

pub fn analyze(policy: &Policy, context: Context) -> Solved<PolicyAnalysis> {
    let count = policy.rules.len();
    let mut extended = policy.clone();
    extended.rules.extend(policy.rules.iter().map(trigger));
    let mut session = Session::open(&extended, context)?;
    let used: IndexSet<&str> = policy.rules.iter().flat_map(|rule| rule.expr.variables()).collect();
    let mut kept = Vec::from_iter(0..count);
    let mut report = PolicyAnalysis {
        consistency: examine(&mut session, &kept)?,
        unused_variables: policy.variables.keys().filter(|name| !used.contains(name.as_str())).cloned().collect(),
        ..Default::default()
    };
    // From the last, so that of two equal rules the later is the redundant one.
    for rule in (0..count).rev().filter(|_| report.consistency.consistent) {
        let name = policy.rules[rule].name.clone();
        let others: Vec<usize> = kept.iter().copied().filter(|other| *other != rule).collect();
        match if_decided(fault(&session, rule, count + rule, &others))? {
            Some(None) => continue,
            None => {
                report.undecided.insert(0, name);
                continue;
            }
            Some(Some(Fault::NeverFails)) => report.never_fails.insert(0, name),
            Some(Some(Fault::NeverFires(because))) => report.never_fires.insert(0, RuleFinding { name, because }),
            Some(Some(Fault::Redundant(because))) => report.redundant.insert(0, RuleFinding { name, because }),
        }
        kept = others;
    }
    Ok(report)
}

enum Fault {
    NeverFails,
    NeverFires(Vec<String>),
    Redundant(Vec<String>),
}

/// Each fault is a way of being redundant, so one question clears a sound rule.
fn fault(session: &Session, rule: usize, trigger: usize, others: &[usize]) -> Solved<Option<Fault>> {
    let is_possible = |extra| session.is_possible(&[holding(others.iter().copied()), vec![extra]].concat());
    let because = |extra| session.conflict(&[extra], others).map(|conflict| session.names(&conflict.rules));
    Ok(if is_possible((rule, false))? {
        None
    } else if !is_possible((trigger, true))? {
        Some(Fault::NeverFires(because((trigger, true))?))
    } else {
        let because = because((rule, false))?;
        Some(if because.is_empty() { Fault::NeverFails } else { Fault::Redundant(because) })
    })
}
