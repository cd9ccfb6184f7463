//! Policies on the caller's thread.

use crate::convert::{from_js, to_js};
use crate::engine::JobRunner;
use crate::llm::JsModel;
use policy::Policy;
use policy::check::Checker;
use policy::rows::Batch;
use wasm_bindgen::prelude::*;
use workflows::compliance::{self, diagnostic};
use workflows::diagnostic::Diagnostic;

/// Throws a `Diagnostic`, which the host wraps in an error.
fn refuse(error: policy::Error, text: &str) -> JsValue {
    to_js(&diagnostic(error, text)).unwrap_or_else(JsValue::from)
}

#[wasm_bindgen(js_name = formatPolicy)]
pub fn format_policy(text: &str) -> Result<String, JsValue> {
    policy::language::format(text).map_err(|error| refuse(error, text))
}

#[wasm_bindgen(js_name = renderPolicyError)]
pub fn render_policy_error(
    #[wasm_bindgen(unchecked_param_type = "Diagnostic")] diagnostic: JsValue,
    file: &str,
    colour: bool,
) -> Result<String, JsError> {
    Ok(from_js::<Diagnostic>(diagnostic)?.render(file, colour))
}

#[wasm_bindgen]
pub struct PolicyCore {
    policy: Policy,
    checker: Checker,
}

#[wasm_bindgen]
impl PolicyCore {
    #[wasm_bindgen(constructor)]
    pub fn parse(text: &str) -> Result<PolicyCore, JsValue> {
        let policy = Policy::parse(text).map_err(|error| refuse(error, text))?;
        Ok(PolicyCore { checker: Checker::new(&policy), policy })
    }

    #[wasm_bindgen(unchecked_return_type = "PolicyDocument")]
    pub fn document(&self) -> Result<JsValue, JsError> {
        to_js(&self.policy.to_document())
    }

    pub fn text(&self) -> String {
        self.policy.to_text()
    }

    #[wasm_bindgen(js_name = smtLib)]
    pub fn smt_lib(&self) -> String {
        self.policy.to_smt_lib()
    }

    #[wasm_bindgen(unchecked_return_type = "number[][]")]
    pub fn mentions(&self) -> Result<JsValue, JsError> {
        to_js(&self.checker.mentions)
    }

    #[wasm_bindgen(unchecked_return_type = "WebAssembly.Memory")]
    pub fn memory(&self) -> JsValue {
        wasm_bindgen::memory()
    }

    /// Where the tags, the doubles and the violated rules lie in memory. They never move.
    pub fn addresses(&self) -> Vec<usize> {
        let Checker { facts, violated, .. } = &self.checker;
        vec![facts.tags.as_ptr() as usize, facts.doubles.as_ptr() as usize, violated.as_ptr() as usize]
    }

    #[wasm_bindgen(js_name = setText)]
    pub fn set_text(&mut self, place: usize, text: &str) {
        self.checker.facts.set_text(place, text);
    }

    /// From the lowest bit: two for the status, one for whether there are gaps, and the count of violations.
    pub fn check(&self) -> usize {
        let outcome = self.checker.check();
        outcome.status as usize | usize::from(outcome.has_gaps) << 2 | outcome.violations << 3
    }

    #[wasm_bindgen(unchecked_return_type = "FactGaps")]
    pub fn gaps(&self) -> Result<JsValue, JsError> {
        to_js(&self.checker.gaps())
    }
}

/// A file of facts, checked as it arrives.
#[wasm_bindgen]
pub struct FactsBatch(Batch);

#[wasm_bindgen]
impl FactsBatch {
    #[wasm_bindgen(constructor)]
    pub fn new(
        policy: &PolicyCore,
        #[wasm_bindgen(unchecked_param_type = "BatchOptions")] options: JsValue,
    ) -> Result<FactsBatch, JsError> {
        Ok(FactsBatch(Batch::new(&policy.policy, from_js(options)?)))
    }

    /// What to print for the rows that `text` completes.
    pub fn feed(&mut self, text: &str) -> Result<String, JsError> {
        self.0.feed(text).map_err(|message| JsError::new(&message))
    }

    pub fn finish(&mut self) -> Result<String, JsError> {
        self.0.finish().map_err(|message| JsError::new(&message))
    }

    #[wasm_bindgen(js_name = exitCode)]
    pub fn exit_code(&self) -> u8 {
        self.0.exit_code()
    }
}

/// From JSON to the JSON of a `FormaliseOutcome`.
#[wasm_bindgen]
pub async fn formalise(request: String, first: JsModel, second: JsModel, runner: JobRunner) -> Result<String, JsValue> {
    let request = serde_json::from_str(&request).map_err(JsError::from)?;
    let outcome = compliance::formalise(request, [&first, &second], &runner).await;
    Ok(serde_json::to_string(&outcome.map_err(|error| refuse(error, ""))?).map_err(JsError::from)?)
}

/// From JSON to the JSON of a `GuardOutcome`.
#[wasm_bindgen]
pub async fn guard(request: String, model: JsModel) -> Result<String, JsValue> {
    let outcome = compliance::guard(serde_json::from_str(&request).map_err(JsError::from)?, &model).await;
    Ok(serde_json::to_string(&outcome.map_err(|error| refuse(error, ""))?).map_err(JsError::from)?)
}
