//! The loop of guessing and checking. It runs beside the caller, and leaves all slow work to jobs.

pub mod benchmark;
mod brief;
mod cegis;
mod check;
mod prompt;
mod result;
mod table;

pub use cegis::{Tools, synthesize};
pub use result::{SolvedBy, SynthesisAttempt, SynthesisEvent, SynthesisResult, SynthesisSettings, SynthesisStatus};

use crate::host::Host;
use crate::jobs::{JobError, serve};

pub(crate) fn job(kind: &str, input: &str, host: Host) -> Result<String, JobError> {
    match kind {
        "synthesis.brief" => serve(input, |spec| Ok::<_, JobError>(brief::Brief::new(spec))),
        "synthesis.check" => serve(input, |candidate| check::check(candidate, host)),
        _ => Err(JobError::unknown(kind)),
    }
}
