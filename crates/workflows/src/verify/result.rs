//! What `verify` answers.

use super::counterexample::Counterexample;
use crate::diagnostic::{Diagnostic, Severity};
use crate::host::Interruption;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum VerifyStatus {
    Verified,
    Counterexample,
    Unknown,
    ParseError,
    EncodingError,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
pub struct Property {
    pub name: String,
    pub description: String,
    pub formula: String,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum PropertyStatus {
    Proved,
    Broken,
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct PropertyResult {
    #[serde(flatten)]
    pub property: Property,
    pub status: PropertyStatus,
    /// With `allProperties`, each broken property has its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
}

/// What the proof found out about a loop, a recursive function or a class, as Python.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct Invariants {
    pub line: usize,
    pub invariants: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decreases: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct VerifyResult {
    pub status: VerifyStatus,
    /// The function, method or class that was checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property_violated: Option<Property>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    pub properties: Vec<PropertyResult>,
    pub loops: Vec<Invariants>,
    pub assumptions: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub time_ms: f64,
}

impl VerifyResult {
    pub fn new(status: VerifyStatus, diagnostics: Vec<Diagnostic>) -> VerifyResult {
        let (properties, loops, assumptions) = (Vec::new(), Vec::new(), Vec::new());
        VerifyResult {
            status,
            function: None,
            property_violated: None,
            counterexample: None,
            properties,
            loops,
            assumptions,
            diagnostics,
            time_ms: 0.0,
        }
    }

    pub fn refused(error: python::Error, sources: &[ir::Source]) -> VerifyResult {
        let status = if error.kind == python::ErrorKind::Syntax {
            VerifyStatus::ParseError
        } else {
            VerifyStatus::EncodingError
        };
        VerifyResult::new(status, vec![Diagnostic::of_error(error, sources)])
    }

    pub fn interrupted(interruption: &Interruption) -> VerifyResult {
        let warning = |code, message: &str| Diagnostic::new(Severity::Warning, code, message);
        let diagnostic = match interruption {
            Interruption::Timeout => warning("timeout", "the time limit was reached")
                .help("raise `timeoutMs`, or bound the inputs in `requires`"),
            Interruption::Aborted => warning("aborted", "the check was cancelled"),
            Interruption::Crashed { message } => {
                warning("crash", &format!("the checker stopped: {message}")).help("the next call starts afresh")
            }
        };
        VerifyResult::new(VerifyStatus::Unknown, vec![diagnostic])
    }

    /// The exit code of the command line.
    pub fn exit_code(&self) -> u8 {
        match self.status {
            VerifyStatus::Verified => 0,
            VerifyStatus::Counterexample => 1,
            VerifyStatus::ParseError | VerifyStatus::EncodingError => 2,
            VerifyStatus::Unknown => 3,
        }
    }
}
