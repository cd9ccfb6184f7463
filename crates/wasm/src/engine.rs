//! The workers, as the workflows outside them see them.

use crate::convert::{from_js, message};
use futures::future::LocalBoxFuture;
use wasm_bindgen::prelude::*;
use workflows::host::{Engine, Interruption};

#[wasm_bindgen(typescript_custom_section)]
const JOB_RUNNER: &str = "
export interface JobRunner {
  /** From JSON to JSON. Rejects with an error whose `interruption` says why. */
  run(kind: string, input: string): Promise<string>;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "JobRunner")]
    pub type JobRunner;
    #[wasm_bindgen(method, catch, js_name = run)]
    async fn run_text(runner: &JobRunner, kind: &str, input: &str) -> Result<JsValue, JsValue>;
}

impl Engine for JobRunner {
    fn run(&self, kind: &str, input: serde_json::Value) -> LocalBoxFuture<'_, Result<serde_json::Value, Interruption>> {
        let kind = kind.to_owned();
        Box::pin(async move {
            let output = self.run_text(&kind, &input.to_string()).await.map_err(|thrown| {
                let interruption =
                    js_sys::Reflect::get(&thrown, &"interruption".into()).ok().and_then(|value| from_js(value).ok());
                interruption.unwrap_or_else(|| Interruption::Crashed { message: message(&thrown) })
            })?;
            serde_json::from_str(&output.as_string().unwrap_or_default())
                .map_err(|error| Interruption::Crashed { message: error.to_string() })
        })
    }
}
