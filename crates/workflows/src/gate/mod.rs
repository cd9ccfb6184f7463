//! The four gates. [`jobs`] run in a worker; the rest runs beside the caller and waits on them, on the CPython sandbox
//! and on LLMs. Only the prover's jobs can lead to `full_pass`: nothing that comes out of the sandbox can.

mod behaviour;
mod bench;
mod budget;
mod candidates;
mod consistency;
mod deterministic;
mod equivalence;
mod fuzzer;
mod jobs;
mod pipeline;
mod prompts;
mod render;
mod request;
mod result;
mod source;
mod trial;

pub use candidates::gate;
pub use equivalence::equivalent;
pub use fuzzer::replay;
pub(crate) use jobs::job;
pub use request::{GateBudget, GateExample, GateRequest};
pub use result::*;

use crate::verify::Counterexample;

/// A pytest file that fails while `code` breaks `spec` on this input. It imports the code from `module`, or holds it.
pub fn to_pytest(
    code: &str,
    spec: serde_json::Value,
    example: &Counterexample,
    module: Option<&str>,
) -> Result<String, String> {
    let is_name = |part: &str| !part.is_empty() && part.chars().all(|c| c == '_' || c.is_alphanumeric());
    if module.is_some_and(|path| !path.split('.').all(is_name)) {
        return Err("`module` must be a dotted Python name".into());
    }
    let program = source::program::Program::read(code, spec).map_err(|refusal| refusal.message)?;
    source::pytest::write(&program, example, module)
        .ok_or_else(|| format!("the counterexample does not fit `{}`", program.subject))
}
