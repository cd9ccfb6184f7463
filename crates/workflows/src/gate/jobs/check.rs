//! A first look at a subject: what the prover says, and what it takes to run it elsewhere.

use super::{Halt, Subject};
use crate::gate::source::outline::Outline;
use crate::gate::source::program::{MODULES, Program, is_mutable};
use crate::gate::source::read_spec;
use crate::gate::source::stand_in::StandIn;
use crate::host::Host;
use crate::verify::decide::{Decision, decide};
use crate::verify::{VerifyResult, prepare, report};
use ir::{Input, Task};
use serde::{Deserialize, Serialize};

/// A gate judges many programs and has more tests to come, so it spends this share of what `verify` would.
const PROOF_SHARE: f64 = 0.2;

#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub verification: VerifyResult,
    /// Whether the interpreter cannot run the code, or some of its inputs.
    pub needs_cpython: bool,
    /// Whether a clause speaks of something that the call decides.
    pub has_contract: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    pub program: Program,
    pub is_in_subset: bool,
    /// The code with no comment and no docstring.
    pub bare: String,
    pub signature: String,
}

fn has_contract(task: &Task) -> bool {
    task.entries.iter().any(|entry| {
        let is_decided = |input: &Input| match input {
            Input::Now(slot) => is_mutable(&entry.params[*slot].1),
            other => *other == Input::Result,
        };
        entry.ensures.iter().any(|property| property.clause.inputs.iter().flatten().any(is_decided))
    })
}

pub fn check(subject: Subject, host: Host) -> Result<Checked, Halt> {
    let start = (host.now)();
    let mut checked = match prepare(&subject.code, subject.spec) {
        Ok((lowered, spec)) => {
            let decision = decide(&lowered, &[], host.within((host.deadline - start) * PROOF_SHARE))?;
            let needs_cpython = matches!(&decision, Decision::Open(doubt) if doubt.obstacle.is_some());
            Checked {
                verification: report(&lowered, &spec, decision),
                needs_cpython,
                has_contract: has_contract(&lowered.task),
            }
        }
        Err(refused) => {
            let is_module =
                |message: &str| MODULES.iter().any(|name| message.starts_with(&format!("the contract names `{name}`")));
            let needs_cpython =
                refused.diagnostics.iter().any(|own| own.code == "unsupported" || is_module(&own.message));
            Checked { verification: *refused, needs_cpython, has_contract: true }
        }
    };
    checked.verification.time_ms = (host.now)() - start;
    Ok(checked)
}

pub fn describe(subject: Subject) -> Result<Description, Halt> {
    let (outline, is_in_subset) = (Outline::parse(&subject.code)?, subject.lower().is_ok());
    let spec = read_spec(subject.spec)?;
    let program = Program::new(&outline, &spec, &StandIn::new(&outline, &spec, &[])?)?;
    Ok(Description {
        is_in_subset,
        bare: outline.without_prose(),
        signature: outline.signature(&program.subject)?,
        program,
    })
}
