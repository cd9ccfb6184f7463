//! The facade of `project`. Results cross as JSON text, which for thousands of them is the quickest way.

use crate::convert::to_js;
use crate::engine::JobRunner;
use js_sys::Function;
use wasm_bindgen::prelude::*;
use workflows::project::{ProjectProgress, ProjectResult, verify_files};

#[wasm_bindgen(js_name = verifyFiles)]
pub async fn verify_project(
    request: String,
    runner: JobRunner,
    #[wasm_bindgen(unchecked_param_type = "((progress: ProjectProgress) => void) | undefined")] on_progress: JsValue,
) -> Result<String, JsError> {
    // A listener's failure is not the check's.
    let report = |progress: &ProjectProgress| {
        drop(
            on_progress
                .dyn_ref::<Function>()
                .map(|listener| to_js(progress).map(|own| listener.call1(&JsValue::NULL, &own))),
        )
    };
    let result = verify_files(serde_json::from_str(&request)?, &runner, &report).await;
    Ok(serde_json::to_string(&result.map_err(|message| JsError::new(&message))?)?)
}

#[wasm_bindgen(js_name = renderProject)]
pub fn render_project(result: &str, colour: bool) -> Result<String, JsError> {
    Ok(serde_json::from_str::<ProjectResult>(result)?.render(colour))
}

#[wasm_bindgen(js_name = projectSarif)]
pub fn project_sarif(result: &str) -> Result<String, JsError> {
    Ok(serde_json::from_str::<ProjectResult>(result)?.sarif())
}

#[wasm_bindgen(js_name = mergeProject, unchecked_return_type = "VerifyResult")]
pub fn merge_project(result: &str) -> Result<JsValue, JsError> {
    to_js(&serde_json::from_str::<ProjectResult>(result)?.merged())
}

#[wasm_bindgen(js_name = projectExitCode)]
pub fn project_exit_code(result: &str) -> Result<u8, JsError> {
    Ok(serde_json::from_str::<ProjectResult>(result)?.exit_code())
}
