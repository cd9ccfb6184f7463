//! Single runs of the interpreter and of the encoding, for tests against CPython.

use crate::host::Host;
use crate::jobs::JobError;

pub(crate) fn job(kind: &str, _input: &str, _host: Host) -> Result<String, JobError> {
    Err(JobError::unknown(kind))
}
