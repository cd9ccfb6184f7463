//! The gate's workflows. Requests come as JSON text, which keeps `1.0` apart from `1` and refuses unknown keys.

use crate::convert::{from_js, to_js};
use crate::engine::JobRunner;
use crate::llm::JsModel;
use llm::Model;
use serde_json::from_str;
use wasm_bindgen::prelude::*;
use workflows::gate::{self, GateResult};

#[wasm_bindgen(js_name = runGate, unchecked_return_type = "GateResult")]
pub async fn run_gate(
    request: String,
    runner: JobRunner,
    generator: Option<JsModel>,
    checker: Option<JsModel>,
) -> Result<JsValue, JsError> {
    let [generator, checker] = [&generator, &checker].map(|own| own.as_ref().map(|model| model as &dyn Model));
    to_js(
        &gate::gate(from_str(&request)?, &runner, generator, checker)
            .await
            .map_err(|message| JsError::new(&message))?,
    )
}

#[wasm_bindgen(js_name = runEquivalent, unchecked_return_type = "EquivalenceResult")]
pub async fn run_equivalent(
    first: String,
    second: String,
    spec: String,
    runner: JobRunner,
) -> Result<JsValue, JsError> {
    to_js(&gate::equivalent(first, &second, from_str(&spec)?, &runner).await)
}

#[wasm_bindgen(js_name = runReplay, unchecked_return_type = "ReplayResult")]
pub async fn run_replay(code: String, spec: String, example: String, runner: JobRunner) -> Result<JsValue, JsError> {
    to_js(&gate::replay(code, from_str(&spec)?, &from_str(&example)?, &runner).await)
}

#[wasm_bindgen(js_name = writePytest)]
pub fn write_pytest(code: &str, spec: &str, example: &str, module: Option<String>) -> Result<String, JsError> {
    gate::to_pytest(code, from_str(spec)?, &from_str(example)?, module.as_deref())
        .map_err(|message| JsError::new(&message))
}

#[wasm_bindgen(js_name = renderGate)]
pub fn render_gate(
    #[wasm_bindgen(unchecked_param_type = "GateResult")] result: JsValue,
    file: &str,
    colour: bool,
) -> Result<String, JsError> {
    Ok(from_js::<GateResult>(result)?.render(file, colour))
}

#[wasm_bindgen(js_name = gateExitCode)]
pub fn gate_exit_code(#[wasm_bindgen(unchecked_param_type = "GateResult")] result: JsValue) -> Result<u8, JsError> {
    Ok(from_js::<GateResult>(result)?.exit_code())
}
