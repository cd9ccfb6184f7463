//! What `repair` needs outside its worker.

use crate::convert::{from_js, to_js};
use wasm_bindgen::prelude::*;
use workflows::repair::RepairResult;

#[wasm_bindgen(js_name = interruptedRepair, unchecked_return_type = "RepairResult")]
pub fn interrupted_repair(
    #[wasm_bindgen(unchecked_param_type = "Interruption")] interruption: JsValue,
) -> Result<JsValue, JsError> {
    to_js(&RepairResult::interrupted(&from_js(interruption)?))
}
