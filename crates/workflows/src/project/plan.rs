//! What there is to check in one file.

use crate::verify::{VerifyResult, VerifyStatus};
use serde::{Deserialize, Serialize};

const PARTLY_UNREAD: &str = "The parts of the module that it does not use were not read: importing them succeeds and changes nothing that it uses.";

/// A function or a class with a contract.
#[derive(Serialize, Deserialize)]
pub(super) struct Unit {
    pub name: Option<String>,
    pub line: usize,
    /// The part of the module that it needs, or why it cannot be checked.
    pub code: Result<String, Box<VerifyResult>>,
    pub is_partly_unread: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub units: Vec<Unit>,
    pub has_definitions: bool,
}

impl Unit {
    /// A whole file, as one check.
    pub fn whole(code: Result<String, Box<VerifyResult>>) -> Unit {
        Unit { name: None, line: 1, code, is_partly_unread: false }
    }

    /// Adds to a result what only the whole file shows.
    pub fn conclude(&self, mut result: VerifyResult) -> VerifyResult {
        result.function = result.function.or(self.name.clone());
        let is_assumed = self.is_partly_unread && result.status != VerifyStatus::EncodingError;
        result.assumptions.extend(is_assumed.then(|| PARTLY_UNREAD.into()));
        result
    }
}

impl Plan {
    pub fn of(code: &str) -> Plan {
        let survey = match python::survey(code) {
            Ok(survey) => survey,
            Err(rejected) => return Plan::failed(VerifyResult::refused(rejected.error, &rejected.sources)),
        };
        let unit = |own: python::Contracted| Unit {
            name: Some(own.name),
            line: own.line,
            code: own.code.map_err(|error| VerifyResult::refused(error, &survey.sources).into()),
            is_partly_unread: survey.is_partly_unread,
        };
        Plan { units: survey.contracted.into_iter().map(unit).collect(), has_definitions: survey.has_definitions }
    }

    /// A file that could not be read may hold any contract, so it counts as one unit that was not checked.
    pub fn failed(result: VerifyResult) -> Plan {
        Plan { units: vec![Unit::whole(Err(result.into()))], has_definitions: true }
    }
}
