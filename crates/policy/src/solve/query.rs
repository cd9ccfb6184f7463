//! Whether claims follow from a policy and some premises.

use super::session::{Session, holding};
use super::{Context, Scenario, Solved};
use crate::document::Formula;
use crate::error::Result;
use crate::expr::{Expr, Op};
use crate::model::{Policy, Rule};
use crate::typing;
use serde::Serialize;
use tsify::Tsify;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum QueryStatus {
    /// The claims must be true.
    Valid,
    /// They cannot be.
    Invalid,
    /// They may be either.
    Satisfiable,
    /// The premises contradict the policy or themselves.
    Impossible,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct QueryAnswer {
    pub status: QueryStatus,
    /// The rules responsible, none of which can be left out.
    pub rules: Vec<String>,
    /// Facts that comply, meet the premises and make the claims true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claims_true: Option<Scenario>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claims_false: Option<Scenario>,
}

fn conjunction(policy: &Policy, name: &str, formulas: Vec<Formula>) -> Result<Rule> {
    let parts = formulas.into_iter().map(Formula::read).collect::<Result<_>>()?;
    Ok(Rule { name: name.into(), description: None, expr: typing::condition(policy, Expr::apply(Op::And, parts)?)? })
}

pub fn query(policy: &Policy, premises: Vec<Formula>, claims: Vec<Formula>, context: Context) -> Solved<QueryAnswer> {
    let mut extended = policy.clone();
    extended.rules.extend([conjunction(policy, "premises", premises)?, conjunction(policy, "claims", claims)?]);
    let (premises, claims) = (policy.rules.len(), policy.rules.len() + 1);
    let mut session = Session::open(&extended, context)?;
    let mut explore = |holds| -> Solved<(bool, Option<Scenario>)> {
        let assumptions = [holding(0..=premises), vec![(claims, holds)]].concat();
        let is_possible = session.is_possible(&assumptions)?;
        Ok((is_possible, if is_possible { session.example(&assumptions)? } else { None }))
    };
    let ((can_hold, claims_true), (can_fail, claims_false)) = (explore(true)?, explore(false)?);
    let (status, refuted) = match (can_hold, can_fail) {
        (true, true) => (QueryStatus::Satisfiable, None),
        (true, false) => (QueryStatus::Valid, Some(vec![(premises, true), (claims, false)])),
        (false, true) => (QueryStatus::Invalid, Some(vec![(premises, true), (claims, true)])),
        (false, false) => (QueryStatus::Impossible, Some(vec![(premises, true)])),
    };
    let conflict = refuted.map(|background| session.conflict(&background, &Vec::from_iter(0..premises))).transpose()?;
    let rules = conflict.map(|conflict| session.names(&conflict.rules)).unwrap_or_default();
    Ok(QueryAnswer { status, rules, claims_true, claims_false })
}
