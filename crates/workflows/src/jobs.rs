//! The jobs that a worker runs, from JSON to JSON.

use crate::host::Host;
use crate::{compliance, gate, probe, project, repair, synthesis, verify};
use serde::Serialize;
use serde::de::DeserializeOwned;
use smt::SolverError;

#[derive(Debug)]
pub enum JobError {
    /// The host loads the solver and runs the job again.
    NeedsSolver,
    Failed(String),
}

impl JobError {
    pub fn unknown(kind: &str) -> JobError {
        JobError::Failed(format!("there is no job `{kind}`"))
    }
}

impl From<SolverError> for JobError {
    fn from(error: SolverError) -> JobError {
        match error {
            SolverError::NotLoaded => JobError::NeedsSolver,
            SolverError::Failed(message) => JobError::Failed(message),
        }
    }
}

/// Reads a job's input, does `work` and writes its output.
pub fn serve<I: DeserializeOwned, O: Serialize, E: Into<JobError>>(
    input: &str,
    work: impl FnOnce(I) -> Result<O, E>,
) -> Result<String, JobError> {
    let malformed = |error: serde_json::Error| JobError::Failed(error.to_string());
    // Through `Value`, so that each type is compiled for one format and the core stays small.
    let input = serde_json::from_str(input).and_then(serde_json::from_value).map_err(malformed)?;
    let output = work(input).map_err(Into::into)?;
    Ok(serde_json::to_value(output).map_err(malformed)?.to_string())
}

/// A kind is a family's name, and maybe a dot and one of its jobs.
pub fn run(kind: &str, input: &str, host: Host) -> Result<String, JobError> {
    smt::scope(|| match kind.split_once('.').map_or(kind, |(family, _)| family) {
        "verify" => serve(input, |request| project::verify(request, host)),
        "encode" => serve(input, verify::encode_method),
        "gate" => gate::job(kind, input, host),
        "policy" => compliance::job(kind, input, host),
        "probe" => probe::job(kind, input, host),
        "project" => project::job(kind, input, host),
        "repair" => repair::job(kind, input, host),
        "synthesis" => synthesis::job(kind, input, host),
        _ => Err(JobError::unknown(kind)),
    })
}
