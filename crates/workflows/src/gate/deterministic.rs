//! Gate 1: syntax, examples, property-based testing and proof, on CPython where the interpreter cannot go.

use super::bench::Bench;
use super::fuzzer::{FIRST_ROUNDS, Fuzzer};
use super::jobs::Subject;
use super::jobs::check::Checked;
use crate::diagnostic::{Diagnostic, Severity};
use crate::verify::{VerifyResult, VerifyStatus};

pub struct Examination {
    pub verification: VerifyResult,
    pub has_contract: bool,
    /// Present if the code was run on CPython.
    pub fuzzer: Option<Fuzzer>,
}

impl Examination {
    /// The diagnostic that keeps the code from being checked at all, if the fault is in the input.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        let is_refused = matches!(self.verification.status, VerifyStatus::ParseError | VerifyStatus::EncodingError);
        self.verification.diagnostics.first().filter(|_| is_refused)
    }
}

fn unanswered(refusal: Diagnostic) -> VerifyResult {
    let is_faulty = refusal.severity == Severity::Error;
    VerifyResult::new(if is_faulty { VerifyStatus::EncodingError } else { VerifyStatus::Unknown }, vec![refusal])
}

pub async fn examine(bench: Bench<'_>, subject: &Subject) -> Examination {
    let Checked { mut verification, needs_cpython, has_contract } =
        bench.job("gate.check", subject).await.unwrap_or_else(|refusal| Checked {
            verification: unanswered(*refusal),
            needs_cpython: false,
            has_contract: true,
        });
    if !needs_cpython {
        return Examination { verification, has_contract, fuzzer: None };
    }
    let tested = async {
        let mut fuzzer = Fuzzer::new(bench, subject).await?;
        fuzzer.run(bench, FIRST_ROUNDS).await.map(|()| fuzzer)
    };
    let mut fuzzer = match tested.await {
        Ok(fuzzer) => {
            verification.status = VerifyStatus::Unknown;
            Some(fuzzer)
        }
        Err(refusal) => {
            let earlier = std::mem::replace(&mut verification, unanswered(*refusal));
            verification.diagnostics.extend(earlier.diagnostics);
            None
        }
    };
    // To the gate, code outside the subset is no error.
    verification
        .diagnostics
        .iter_mut()
        .filter(|own| own.code == "unsupported" || fuzzer.is_some())
        .for_each(|own| own.severity = Severity::Warning);
    let failure = fuzzer.as_mut().and_then(|fuzzer| fuzzer.found.failure.take());
    Examination { verification: failure.unwrap_or(verification), has_contract, fuzzer }
}
