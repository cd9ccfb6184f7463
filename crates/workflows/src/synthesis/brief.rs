//! The task, fixed before the model has a say.

use super::prompt;
use crate::diagnostic::Diagnostic;
use crate::verify::{VerifyResult, prepare};
use ir::Type;
use python::{Lowered, Spec};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Lets a signature name these without importing them.
const PRELUDE: &str = "from typing import Any, Dict, List, Optional, Sequence, Set, Tuple, Union\n";

/// Each parameter's name and, but for `self`, its type.
pub type Parameters = Vec<(String, Option<String>)>;

#[derive(Serialize, Deserialize)]
pub struct Brief {
    /// The contract, with the function's name and types written in so that a candidate cannot choose easier ones.
    pub spec: Value,
    /// What a candidate must take, if the spec says.
    pub parameters: Option<Parameters>,
    pub prompt: String,
}

pub fn parameters(lowered: &Lowered) -> Parameters {
    let shown = |(name, kind): &(ir::Name, Type)| {
        (name.to_string(), (&**name != "self").then(|| kind.show(&lowered.task.program)))
    };
    lowered.task.entries[0].params.iter().map(shown).collect()
}

/// Why a spec was refused, on one line.
pub fn complaint(refusal: &VerifyResult) -> String {
    let line = |Diagnostic { message, help, .. }: &Diagnostic| {
        help.as_ref().map_or(message.clone(), |help| format!("{message}; {help}"))
    };
    refusal.diagnostics.first().map(line).unwrap_or_default()
}

/// The `def` line that the spec gives, without its colon.
fn given_signature(json: &Value) -> Option<String> {
    let text = json["signature"].as_str()?.trim().trim_end_matches("...").trim_end().trim_end_matches(':');
    let has_keyword = text.starts_with("def ") || text.starts_with("class ");
    (!text.is_empty()).then(|| if has_keyword { text.into() } else { format!("def {text}") })
}

fn implied_signature(spec: &Spec) -> Option<String> {
    let name = spec.function.as_ref().filter(|name| !name.contains('.') && !spec.params.is_empty())?;
    let this = (!spec.state.is_empty()).then(|| "self".to_owned());
    let params = this.into_iter().chain(spec.params.iter().map(|(name, kind)| format!("{name}: {kind}")));
    Some(format!("def {name}({})", params.collect::<Vec<_>>().join(", ")))
}

impl Brief {
    /// Fails if no code could meet the spec as it is written, so that no call is paid for.
    pub fn new(mut json: Value) -> Result<Brief, String> {
        let spec = Spec::from_json(json.clone()).map_err(|error| complaint(&VerifyResult::refused(error, &[])))?;
        if spec.ensures.is_empty() && spec.invariant.is_empty() {
            return Err("the spec has no `ensures` or `invariant`, so any code that returns would meet it".into());
        }
        if let Some(table) = json.as_object_mut() {
            table.retain(|key, _| key != "solution" && key != "buggy");
        }
        let given = given_signature(&json);
        let mut signature = given.clone().or_else(|| implied_signature(&spec));
        let mut expected = None;
        let name = signature.as_ref().and_then(|line| line.strip_prefix("def ")?.split('(').next());
        // A method of a whole class has no meaning without the class.
        let is_whole_class = spec.state.is_empty() && spec.function.as_ref().is_some_and(|name| name.contains('.'));
        if let (Some(line), Some(name), false) = (&signature, name, is_whole_class) {
            let mut alone = json.clone();
            alone["function"] = name.trim().into();
            json["function"] = spec.function.as_deref().unwrap_or(name.trim()).into();
            match prepare(&format!("{PRELUDE}{line}:\n    pass\n"), alone) {
                Ok((stub, _)) => {
                    let is_plain = |kind: &Type| !kind.contains(&|part| matches!(part, Type::Any | Type::Object(..)));
                    for (name, kind) in stub.task.entries[0].params.iter().filter(|(_, kind)| is_plain(kind)) {
                        json["params"][&**name] = kind.show(&stub.task.program).into();
                    }
                    expected = Some(parameters(&stub));
                }
                // `params` may name only some of them.
                Err(_) if given.is_none() => signature = None,
                // The signature may use a class that the code is to define.
                Err(refusal) if is_about_types(&refusal) => {}
                Err(refusal) => return Err(complaint(&refusal)),
            }
        }
        Ok(Brief { prompt: prompt::task(&json, &spec, signature.as_deref()), spec: json, parameters: expected })
    }
}

fn is_about_types(refusal: &VerifyResult) -> bool {
    let in_signature = |found: &Diagnostic| found.span.as_ref().is_some_and(|at| at.source == "code");
    refusal.diagnostics.iter().any(|found| found.code != "syntax" && in_signature(found))
}
