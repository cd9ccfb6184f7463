//! Policies on the caller's thread.

use crate::convert::to_js;
use policy::Policy;
use policy::check::Checker;
use wasm_bindgen::prelude::*;
use workflows::compliance::diagnostic;

/// Throws a `Diagnostic`, which the host wraps in an error.
fn refuse(error: policy::Error, text: &str) -> JsValue {
    to_js(&diagnostic(error, text)).unwrap_or_else(JsValue::from)
}

#[wasm_bindgen(js_name = formatPolicy)]
pub fn format_policy(text: &str) -> Result<String, JsValue> {
    policy::language::format(text).map_err(|error| refuse(error, text))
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
        to_js(&self.policy.mentions())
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
