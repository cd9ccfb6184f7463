//! Parts of a check on their own, for tests against CPython. No user calls these.

mod compare;
mod prove;

use crate::host::Host;
use crate::jobs::{JobError, serve};
use ir::{Call, Machine, Value};
use python::Lowered;
use serde::Deserialize;

const FUEL: u64 = 300_000;
/// Tests gain more from many queries than from hard ones.
const RLIMIT: u32 = 60_000;

/// One call of an entry, with Python source for each argument.
#[derive(Deserialize)]
struct Written {
    entry: usize,
    args: Vec<String>,
}

impl Written {
    fn call(&self, lowered: &Lowered) -> Result<Call, JobError> {
        let value = |text: &String| {
            let clause = lowered.clause(lowered.task.entries[self.entry].function, None, text).ok();
            clause
                .and_then(|clause| Machine::new(&lowered.task.program, FUEL).clause(&clause, |_| Value::Unbound).ok())
                .ok_or_else(|| JobError::Failed(format!("`{text}` is no literal")))
        };
        Ok(Call { entry: self.entry, args: self.args.iter().map(value).collect::<Result<_, _>>()? })
    }
}

/// Whether the code is in the subset.
fn lower(request: crate::verify::Request) -> Result<bool, JobError> {
    Ok(crate::verify::prepare(&request.code, request.spec).is_ok())
}

/// How many of a solver's replies are values, if all are well formed.
fn read_replies(text: String) -> Result<Option<usize>, JobError> {
    Ok(smt::parse_replies(&text).map(|replies| replies.iter().filter_map(smt::Sexp::literal).count()))
}

pub(crate) fn job(kind: &str, input: &str, host: Host) -> Result<String, JobError> {
    match kind {
        "probe.compare" => serve(input, |request| compare::compare(request, host)),
        "probe.prove" => serve(input, |request| prove::prove(request, host)),
        "probe.lower" => serve(input, lower),
        "probe.replies" => serve(input, read_replies),
        _ => Err(JobError::unknown(kind)),
    }
}
