//! What `gate` is asked.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tsify::Tsify;

/// One pass through gate 2 takes this many calls.
const CONSISTENCY_CALLS: u32 = 7;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GateBudget {
    /// Independent candidates, the given code among them. The default is 10.
    pub max_candidates: u32,
    /// Rewrites of one candidate after each of gates 1 and 2, and of an unusable reply of the checker. The default is 3.
    pub retries_per_gate: u32,
    /// Stop after this many candidates in a row that are no better than the best. The default is 3.
    pub plateau_window: u32,
    /// Stop when the same error comes this many times in a row. The default is 3.
    pub same_error_limit: u32,
    /// All LLM calls together. The default is 7 × `retriesPerGate` for each candidate, which makes 210.
    pub max_calls: Option<u32>,
}

impl Default for GateBudget {
    fn default() -> GateBudget {
        GateBudget { max_candidates: 10, retries_per_gate: 3, plateau_window: 3, same_error_limit: 3, max_calls: None }
    }
}

impl GateBudget {
    pub fn call_limit(&self) -> u32 {
        let each = CONSISTENCY_CALLS.saturating_mul(self.retries_per_gate).max(CONSISTENCY_CALLS + 1);
        self.max_calls.unwrap_or(self.max_candidates.saturating_mul(each))
    }
}

/// A call, and what it should give.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GateExample {
    #[serde(alias = "input")]
    #[tsify(type = "Record<string, unknown>")]
    pub inputs: Map<String, Json>,
    #[serde(default, alias = "expected")]
    #[tsify(type = "unknown")]
    pub output: Json,
    /// The name of the exception that the call should raise instead.
    #[serde(default)]
    pub raises: Option<String>,
    #[serde(default)]
    #[tsify(type = "Record<string, unknown>")]
    pub pre_state: Map<String, Json>,
    #[serde(default)]
    #[tsify(type = "Record<string, unknown>")]
    pub post_state: Map<String, Json>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GateRequest {
    pub code: Option<String>,
    pub intent: Option<String>,
    pub spec: Json,
    pub test_inputs: Option<Json>,
    pub examples: Vec<GateExample>,
    pub reference: Option<String>,
    pub budget: GateBudget,
    /// Whether the checker is the very model that writes the code.
    pub is_self_checked: bool,
}

impl GateRequest {
    /// A problem that serves as the spec also gives the intent and the examples.
    pub(super) fn settle(mut self) -> Result<GateRequest, String> {
        let GateBudget { max_candidates, plateau_window, same_error_limit, .. } = self.budget;
        if [max_candidates, plateau_window, same_error_limit].contains(&0) {
            return Err("`maxCandidates`, `plateauWindow` and `sameErrorLimit` must be at least 1".into());
        }
        self.intent =
            self.intent.or(self.spec["description"].as_str().map(String::from)).filter(|text| !text.trim().is_empty());
        if self.examples.is_empty() && !self.spec["examples"].is_null() {
            self.examples = Vec::deserialize(&self.spec["examples"])
                .map_err(|error| format!("the spec's `examples` is malformed: {error}"))?;
        }
        if let Some(inputs) = self.test_inputs.take() {
            self.spec = with(&self.spec, [("testInputs", inputs)]);
        }
        Ok(self)
    }
}

/// `spec` with these keys set. A null takes its key out.
pub(super) fn with<const N: usize>(spec: &Json, changes: [(&str, Json); N]) -> Json {
    let mut spec = spec.clone();
    for (key, value) in changes {
        // Anything else is refused when it is read.
        if spec.is_object() || spec.is_null() {
            spec[key] = value;
        }
    }
    spec
}
