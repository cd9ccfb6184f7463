//! Verdicts on facts that come as JSON: from a file, or from an LLM.

use super::{Checker, ComplianceStatus, FactGaps};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tsify::Tsify;

/// Facts by the names of their variables. A number that a double cannot hold is a string.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct Scenario(
    #[tsify(type = "Record<string, boolean | number | string>")] pub IndexMap<String, serde_json::Value>,
);

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct ReportedViolation {
    pub name: String,
    pub counterexample: Scenario,
}

/// A verdict as JSON. It holds only names from the policy, and valid values of its variables.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ComplianceReport {
    pub status: ComplianceStatus,
    pub compliant: bool,
    pub violations: Vec<ReportedViolation>,
    #[serde(flatten)]
    pub gaps: FactGaps,
    pub constraints_checked: usize,
}

/// Invalid for every type.
static AMBIGUOUS: Value = Value::Array(Vec::new());

/// A fact, nested or under its dotted name.
pub fn find<'a>(facts: &'a Value, name: &str) -> Option<&'a Value> {
    match (facts.get(name), name.split('.').try_fold(facts, |holder, key| holder.get(key))) {
        (Some(flat), Some(nested)) if flat != nested => Some(&AMBIGUOUS),
        (flat, nested) => flat.or(nested),
    }
}

impl Scenario {
    pub fn describe(&self) -> String {
        self.0.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    }
}

impl Checker {
    pub fn load(&mut self, facts: &Value) {
        for place in 0..self.facts.variables.len() {
            let fact = find(facts, &self.facts.variables[place].name);
            self.facts.set_json(place, fact.unwrap_or(&Value::Null));
        }
    }

    /// The valid facts at these places, after a check.
    pub(crate) fn scenario(&self, places: impl IntoIterator<Item = usize>) -> Scenario {
        let fact = |place: usize| (self.facts.variables[place].name.clone(), self.facts.json(place));
        Scenario(places.into_iter().map(fact).filter(|(_, value)| !value.is_null()).collect())
    }

    pub fn report(&self) -> ComplianceReport {
        let outcome = self.check();
        let violation = |rule: usize| ReportedViolation {
            name: self.names[rule].clone(),
            counterexample: self.scenario(self.mentions[rule].iter().copied()),
        };
        ComplianceReport {
            status: outcome.status,
            compliant: outcome.status == ComplianceStatus::Compliant,
            violations: self.violated[..outcome.violations].iter().map(|rule| violation(rule.get() as usize)).collect(),
            gaps: if outcome.has_gaps { self.gaps() } else { FactGaps::default() },
            constraints_checked: self.tests.len(),
        }
    }
}

impl ComplianceReport {
    /// One line for each thing that is wrong.
    pub fn faults(&self) -> Vec<String> {
        let invalid = self.gaps.invalid.iter().map(|fact| format!("{} must be {}", fact.name, fact.expected));
        let violated =
            self.violations.iter().map(|v| format!("{} is violated: {}", v.name, v.counterexample.describe()));
        invalid.chain(violated).chain(self.gaps.missing.iter().map(|name| format!("{name} is missing"))).collect()
    }
}
