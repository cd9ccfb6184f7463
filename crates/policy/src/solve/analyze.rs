//! Faults in a policy itself.

use super::session::{Assumption, SLIGHT_EFFORT, Session, holding};
use super::{Context, Scenario, Solved, if_decided};
use crate::check::Checker;
use crate::expr::{Expr, Node, Op};
use crate::model::{Policy, Rule};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

/// Past this, a question about a rule's neighbours is no longer small.
const NEIGHBOUR_LIMIT: usize = 100;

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
    let (mut session, rules) = (Session::open(policy, context)?, &Vec::from_iter(0..policy.rules.len()));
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
    let used: IndexSet<&str> = policy.rules.iter().flat_map(|rule| rule.expr.variables()).collect();
    let mut report = PolicyAnalysis {
        consistency: consistency(policy, context)?,
        unused_variables: policy.variables.keys().filter(|name| !used.contains(name.as_str())).cloned().collect(),
        ..Default::default()
    };
    if !report.consistency.consistent {
        return Ok(report);
    }
    let suspects = match &report.consistency.example {
        Some(example) => suspects(policy, example, context)?,
        None => Vec::from_iter(0..count),
    };
    let mut extended = policy.clone();
    extended.rules.extend(policy.rules.iter().map(trigger));
    let (session, mut kept) = (Session::open(&extended, context)?, Vec::from_iter(0..count));
    let (mut idle, mut undecided) = (Vec::new(), Vec::new());
    // From the last, so that of two equal rules the later is the redundant one.
    for rule in suspects.into_iter().rev() {
        let others: Vec<usize> = kept.iter().copied().filter(|other| *other != rule).collect();
        match if_decided(ruled_out(&session, rule, count + rule, &others))? {
            None => undecided.insert(0, rule),
            Some(None) => {}
            Some(Some(impossible)) => {
                idle.insert(0, (rule, impossible));
                kept = others;
            }
        }
    }
    report.undecided = session.names(&undecided);
    // Reasons come last, so that they name only rules that stay.
    for (rule, impossible) in idle {
        let name = policy.rules[rule].name.clone();
        let because = session.names(&session.conflict(&[impossible], &kept)?.rules);
        match impossible {
            (_, true) => report.never_fires.push(RuleFinding { name, because }),
            _ if because.is_empty() => report.never_fails.push(name),
            _ => report.redundant.push(RuleFinding { name, because }),
        }
    }
    Ok(report)
}

/// The rules that may be redundant. Most are cleared by a small question: can the rule alone be broken by changing
/// only its own facts in a compliant example? That concerns only the rules that share a variable with it.
fn suspects(policy: &Policy, example: &Scenario, context: Context) -> Solved<Vec<usize>> {
    let mut checker = Checker::new(policy);
    example.0.values().enumerate().for_each(|(place, fact)| checker.facts.set_json(place, fact));
    checker.check();
    let mut users = vec![Vec::new(); policy.variables.len()];
    for (rule, places) in checker.mentions.iter().enumerate() {
        places.iter().for_each(|place| users[*place].push(rule));
    }
    let is_needed = |rule: usize| -> Solved<bool> {
        let own = &checker.mentions[rule];
        let near: IndexSet<usize> = own.iter().flat_map(|place| users[*place].iter().copied()).collect();
        let Some(broken) = near.get_index_of(&rule).filter(|_| near.len() <= NEIGHBOUR_LIMIT) else { return Ok(false) };
        let places: IndexSet<usize> = near.iter().flat_map(|other| checker.mentions[*other].iter().copied()).collect();
        let mut part = Policy::default();
        places.iter().try_for_each(|place| part.declare(policy.variables[*place].clone()))?;
        part.choices = policy.choices.clone();
        part.rules = near.iter().map(|other| policy.rules[*other].clone()).collect();
        let session = Session::open(&part, context)?;
        let pin = |(local, place): (usize, &usize)| Some(session.equals(local, &checker.facts.exact(*place)?));
        let pins: Option<String> =
            places.iter().enumerate().filter(|(_, place)| !own.contains(place)).map(pin).collect();
        let Some(pins) = pins else { return Ok(false) };
        session.tell(&format!("(assert (and true{pins}))"))?;
        let assumptions: Vec<_> = (0..near.len()).map(|local| (local, local != broken)).collect();
        Ok(if_decided(session.is_possible_within(&assumptions, SLIGHT_EFFORT))? == Some(true))
    };
    let mut suspects = Vec::new();
    for rule in 0..policy.rules.len() {
        if !((context.has_time)() && is_needed(rule)?) {
            suspects.push(rule);
        }
    }
    Ok(suspects)
}

/// What the other rules make impossible, if anything: that the rule fires, or else that it fails.
fn ruled_out(session: &Session, rule: usize, trigger: usize, others: &[usize]) -> Solved<Option<Assumption>> {
    let is_possible = |extra| session.is_possible(&[holding(others.iter().copied()), vec![extra]].concat());
    let (fails, fires) = ((rule, false), (trigger, true));
    if is_possible(fails)? {
        return Ok(None);
    }
    Ok(Some(if is_possible(fires)? { fails } else { fires }))
}
