//! Feedback on a counterexample, and repair without an LLM.

mod case;
mod feedback;
mod mend;
mod words;

pub use feedback::{Feedback, FeedbackRequest, TraceEvent, TraceStep, feedback};
pub use mend::{RepairEdit, RepairRequest, RepairResult, RepairStatus, repair};

use crate::host::Host;
use crate::jobs::{JobError, serve};

pub(crate) fn job(kind: &str, input: &str, host: Host) -> Result<String, JobError> {
    match kind {
        "repair.feedback" => serve(input, |request| feedback(request, host)),
        "repair.repair" => serve(input, |request| repair(request, host)),
        _ => Err(JobError::unknown(kind)),
    }
}
