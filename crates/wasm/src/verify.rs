//! What `verify` needs outside its worker.

use crate::convert::{from_js, to_js};
use wasm_bindgen::prelude::*;
use workflows::Spec;
use workflows::verify::VerifyResult;

#[wasm_bindgen(js_name = interruptedResult, unchecked_return_type = "VerifyResult")]
pub fn interrupted_result(
    #[wasm_bindgen(unchecked_param_type = "Interruption")] interruption: JsValue,
) -> Result<JsValue, JsError> {
    to_js(&VerifyResult::interrupted(&from_js(interruption)?))
}

#[wasm_bindgen(js_name = renderResult)]
pub fn render_result(
    #[wasm_bindgen(unchecked_param_type = "VerifyResult")] result: JsValue,
    file: &str,
    colour: bool,
) -> Result<String, JsError> {
    Ok(from_js::<VerifyResult>(result)?.render(file, colour))
}

#[wasm_bindgen(js_name = exitCode)]
pub fn exit_code(#[wasm_bindgen(unchecked_param_type = "VerifyResult")] result: JsValue) -> Result<u8, JsError> {
    Ok(from_js::<VerifyResult>(result)?.exit_code())
}

/// A spec file, in TOML or JSON, as JSON text.
#[wasm_bindgen(js_name = readSpec)]
pub fn read_spec(text: &str) -> Result<String, JsError> {
    Spec::read(text).map(|spec| spec.to_string()).map_err(|error| JsError::new(&error.message))
}
