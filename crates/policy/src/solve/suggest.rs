//! The fewest changes that make facts comply.

use super::session::{Assumption, Session, Values, holding};
use super::{Context, Failure, Scenario, Solved};
use crate::check::{ComplianceStatus, Given};
use crate::error::Error;
use crate::model::{Policy, VariableType};
use crate::number;
use crate::smtlib::literal;
use dashu_base::Abs;
use dashu_ratio::RBig;
use serde::Serialize;
use serde_json::Value;
use tsify::Tsify;

/// Enough to come from 10^17 to a cent.
const HALVINGS: usize = 64;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionStatus {
    /// Nothing need change.
    Compliant,
    Suggested,
    /// No facts comply while the fixed ones stay.
    Impossible,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct FactChange {
    pub name: String,
    /// Null for a fact that was missing or invalid.
    #[tsify(type = "boolean | number | string | null")]
    pub from: Value,
    #[tsify(type = "boolean | number | string")]
    pub to: Value,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct PolicySuggestion {
    pub status: SuggestionStatus,
    pub changes: Vec<FactChange>,
    /// With the changes made.
    pub facts: Scenario,
    /// When it is impossible: the rules responsible.
    pub conflict: Vec<String>,
}

struct Search<'a> {
    session: Session<'a>,
    rules: Vec<Assumption>,
    /// The facts that were given, and valid.
    original: Vec<Option<RBig>>,
}

/// `facts` has a value for each variable, null where it is missing. Facts named in `fixed` may not change.
pub fn suggest(policy: &Policy, facts: &[Value], fixed: &[String], context: Context) -> Solved<PolicySuggestion> {
    if let Some(name) = fixed.iter().find(|name| !policy.variables.contains_key(*name)) {
        let error = Error::typing(format!("`{name}` is not a variable of the policy"));
        return Err(error.nearest(name, policy.variables.keys()).into());
    }
    let places = 0..policy.variables.len();
    let mut session = Session::open(policy, context)?;
    places.clone().zip(facts).for_each(|(place, fact)| session.checker.facts.set_json(place, fact));
    let status = session.checker.check().status;
    let before = session.scenario();
    let unchanged = |status, conflict| PolicySuggestion { status, changes: vec![], facts: before.clone(), conflict };
    if status == ComplianceStatus::Compliant {
        return Ok(unchanged(SuggestionStatus::Compliant, Vec::new()));
    }
    let is_absent: Vec<bool> = places.clone().map(|p| session.checker.facts.given(p) == Given::Missing).collect();
    let original = places.map(|place| session.checker.facts.exact(place)).collect();
    let mut search = Search { session, rules: holding(0..policy.rules.len()), original };
    let pinned: String = fixed.iter().filter_map(|name| search.stays(policy.place(name))).collect();
    search.session.tell(&format!("(assert (and true{pinned}))"))?;
    if !search.session.is_possible(&search.rules)? {
        let conflict = search.session.conflict(&[], &Vec::from_iter(0..policy.rules.len()))?;
        return Ok(unchanged(SuggestionStatus::Impossible, search.session.names(&conflict.rules)));
    }
    let values = search.fewest_changes()?;
    let values = search.nearest(values)?;
    let facts = search.without_needless(values, &is_absent)?;
    let change = |(name, to): (&String, &Value)| {
        let from = before.0.get(name).cloned().unwrap_or_default();
        (from != *to).then(|| FactChange { name: name.clone(), from, to: to.clone() })
    };
    let changes = facts.0.iter().filter_map(change).collect();
    Ok(PolicySuggestion { status: SuggestionStatus::Suggested, changes, facts, conflict: Vec::new() })
}

impl Search<'_> {
    fn stays(&self, place: usize) -> Option<String> {
        self.original[place].as_ref().map(|value| self.session.equals(place, value))
    }

    /// Leaves the facts that need not change asserted.
    fn fewest_changes(&mut self) -> Solved<Values> {
        let stays: Vec<String> = (0..self.original.len()).filter_map(|place| self.stays(place)).collect();
        let (rules, all) = (&self.rules, stays.concat());
        for kept in (0..=stays.len()).rev() {
            let enough = if kept == 0 { "true".into() } else { format!("((_ at-least {kept}){all})") };
            let found = self.session.given(&enough, |session| match session.is_possible(rules)? {
                true => session.values()?.ok_or(Failure::Undecided).map(Some),
                false => Ok(None),
            })?;
            if let Some(values) = found {
                let same = (0..values.len()).filter(|place| self.original[*place].as_ref() == Some(&values[*place]));
                let same: String = same.filter_map(|place| self.stays(place)).collect();
                self.session.tell(&format!("(assert (and true{same}))"))?;
                return Ok(values);
            }
        }
        Err(Failure::Undecided)
    }

    /// Brings each changed number in turn as near to what it was as hundredths, or else millionths, allow.
    fn nearest(&mut self, mut values: Values) -> Solved<Values> {
        for place in 0..values.len() {
            let is_number = matches!(self.session.policy.variables[place].kind, VariableType::Int | VariableType::Real);
            if !is_number || self.original[place].as_ref() == Some(&values[place]) {
                continue;
            }
            for places in [2, 6] {
                let grid = self.session.on_grid([place], places);
                if let Some(found) = self.session.try_for(&grid, &self.rules)? {
                    values = self.approach(place, &grid, places, found)?;
                    break;
                }
            }
            self.session.tell(&format!("(assert{})", self.session.equals(place, &values[place])))?;
        }
        Ok(values)
    }

    /// Halves the distance that is allowed, until less than one step of the grid is in doubt.
    fn approach(&mut self, place: usize, grid: &str, places: usize, mut best: Values) -> Solved<Values> {
        let Some(target) = self.original[place].clone() else { return Ok(best) };
        let step = RBig::from_parts(1.into(), number::ten_to(places));
        let mut too_near = RBig::ZERO;
        for _ in 0..HALVINGS {
            let distance = (&best[place] - &target).abs();
            if &distance - &too_near < step {
                break;
            }
            let radius = (distance + &too_near) / RBig::from(2);
            let (low, high) = (literal(&(&target - &radius), true), literal(&(&target + &radius), true));
            match self.session.try_for(&format!("(and {grid} (<= {low} v{place} {high}))"), &self.rules)? {
                Some(nearer) => best = nearer,
                None => too_near = radius,
            }
        }
        Ok(best)
    }

    /// The solver gives every variable a value. An absent fact stays absent if the verdict does not need it.
    fn without_needless(&mut self, values: Values, is_absent: &[bool]) -> Solved<Scenario> {
        self.session.replay(values.clone(), &self.rules)?;
        let checker = &mut self.session.checker;
        for (place, value) in values.into_iter().enumerate().filter(|(place, _)| is_absent[*place]) {
            checker.facts.set(place, Given::Missing, f64::NAN);
            if checker.check().status != ComplianceStatus::Compliant {
                checker.facts.set_exact(place, value);
            }
        }
        Ok(self.session.scenario())
    }
}
