//! Checks facts against a policy, exactly and with no solver.

mod compile;
mod evaluate;
mod facts;
mod report;

pub use facts::{Facts, Given};
pub use report::{ComplianceReport, Scenario, find};

use crate::model::{Policy, Rule};
use compile::Test;
pub(crate) use evaluate::Truth;
use serde::Serialize;
use std::cell::Cell;
use tsify::Tsify;

/// In the order in which they take precedence, lowest first.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum ComplianceStatus {
    Compliant,
    Undetermined,
    Violated,
    InvalidInput,
}

/// It never repeats the value, which could be anything.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct InvalidFact {
    pub name: String,
    pub expected: String,
}

/// What kept a check from being complete.
#[derive(Clone, Debug, Default, Serialize, Tsify)]
pub struct FactGaps {
    /// The absent facts that an undetermined rule needs.
    pub missing: Vec<String>,
    pub invalid: Vec<InvalidFact>,
    /// The rules that could not be decided.
    pub undetermined: Vec<String>,
}

pub struct Checker {
    pub facts: Facts,
    tests: Vec<Test>,
    names: Vec<String>,
    /// For each rule, the places of the variables that it mentions.
    pub mentions: Vec<Vec<usize>>,
    /// Starts with the places of the rules that the last check found violated. The host reads it in place.
    pub violated: Box<[Cell<u32>]>,
}

#[derive(Clone, Copy)]
pub struct Outcome {
    pub status: ComplianceStatus,
    pub violations: usize,
    pub has_gaps: bool,
}

impl Checker {
    pub fn new(policy: &Policy) -> Checker {
        let places = |rule: &Rule| rule.expr.variables().iter().map(|name| policy.place(name)).collect();
        Checker {
            mentions: policy.rules.iter().map(places).collect(),
            facts: Facts::new(policy),
            tests: policy.rules.iter().map(|rule| compile::test(policy, &rule.expr)).collect(),
            names: policy.rules.iter().map(|rule| rule.name.clone()).collect(),
            violated: vec![Cell::new(0); policy.rules.len()].into(),
        }
    }

    pub fn check(&self) -> Outcome {
        let is_valid = self.facts.admit();
        let (mut violations, mut is_decided) = (0, true);
        for (place, test) in self.tests.iter().enumerate() {
            let truth = test.truth(&self.facts);
            // Written whatever the truth, since a branch on it could not be predicted.
            self.violated[violations].set(place as u32);
            violations += usize::from(truth == Truth::FALSE);
            is_decided &= truth != Truth::UNKNOWN;
        }
        let status = match (is_valid, violations, is_decided) {
            (false, ..) => ComplianceStatus::InvalidInput,
            (_, 1.., _) => ComplianceStatus::Violated,
            (.., false) => ComplianceStatus::Undetermined,
            _ => ComplianceStatus::Compliant,
        };
        Outcome { status, violations, has_gaps: !(is_valid && is_decided) }
    }

    /// Of the last check.
    pub(crate) fn truth(&self, rule: usize) -> Truth {
        self.tests[rule].truth(&self.facts)
    }

    /// Of the last check.
    pub fn gaps(&self) -> FactGaps {
        let (mut gaps, mut needed) = (FactGaps::default(), vec![false; self.facts.variables.len()]);
        for (test, name) in self.tests.iter().zip(&self.names) {
            if test.truth(&self.facts) == Truth::UNKNOWN {
                gaps.undetermined.push(name.clone());
                test.mark_needed(&self.facts, &mut needed);
            }
        }
        for (place, variable) in self.facts.variables.iter().enumerate() {
            match self.facts.given(place) {
                Given::Invalid => gaps.invalid.push(InvalidFact::of(variable)),
                Given::Missing if needed[place] => gaps.missing.push(variable.name.clone()),
                _ => {}
            }
        }
        gaps
    }
}
