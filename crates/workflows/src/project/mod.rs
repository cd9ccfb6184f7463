//! Every contracted function of a file or a folder.

mod batch;
mod plan;
mod report;
mod sarif;
mod worst;

pub use batch::{ProjectFile, ProjectProgress, ProjectRequest, Shard, verify_files};
pub use report::{FunctionResult, ProjectResult, ProjectSummary};
pub(crate) use worst::is_general;
pub use worst::verify;

use crate::host::Host;
use crate::jobs::{JobError, serve};

pub(crate) fn job(kind: &str, input: &str, _host: Host) -> Result<String, JobError> {
    match kind {
        "project.plan" => serve(input, |code: String| Ok::<_, JobError>(plan::Plan::of(&code))),
        _ => Err(JobError::unknown(kind)),
    }
}
