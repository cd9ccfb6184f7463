//! The facade of `synthesis`. Inputs come as JSON text, which keeps big integers and lets unknown keys be refused.

use crate::convert::{from_js, to_js};
use crate::engine::JobRunner;
use crate::llm::JsModel;
use llm::{LlmError, Model};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use workflows::synthesis::benchmark::{self, BenchmarkReport};
use workflows::synthesis::{self, SynthesisResult, Tools};

#[wasm_bindgen(typescript_custom_section)]
const RUN_HOST: &str = "
export interface RunHost<Event> {
  runner: JobRunner;
  emit(event: Event): void;
  cancellation(): { code: string; message: string };
}";

#[wasm_bindgen]
extern "C" {
    pub type RunHost;
    #[wasm_bindgen(method, getter)]
    fn runner(host: &RunHost) -> JobRunner;
    #[wasm_bindgen(method)]
    fn emit(host: &RunHost, event: JsValue);
    #[wasm_bindgen(method)]
    fn cancellation(host: &RunHost) -> JsValue;

    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

impl RunHost {
    fn tell(&self, event: impl Serialize) {
        if let Ok(event) = to_js(&event) {
            self.emit(event);
        }
    }

    async fn lend<T: Serialize>(&self, work: impl AsyncFnOnce(Tools) -> T) -> Result<JsValue, JsError> {
        let cancellation = || from_js(self.cancellation()).unwrap_or(LlmError::new("aborted", "the run was cancelled"));
        to_js(&work(Tools { engine: &self.runner(), now: &now, cancellation: &cancellation }).await)
    }
}

#[wasm_bindgen(unchecked_return_type = "SynthesisResult")]
pub async fn synthesize(
    spec: String,
    settings: String,
    model: JsModel,
    #[wasm_bindgen(unchecked_param_type = "RunHost<SynthesisEvent>")] host: RunHost,
) -> Result<JsValue, JsError> {
    let (spec, settings) = (serde_json::from_str(&spec)?, serde_json::from_str(&settings)?);
    host.lend(async |tools| synthesis::synthesize(spec, &model, settings, tools, &|event| host.tell(event)).await).await
}

#[wasm_bindgen(js_name = runBenchmark, unchecked_return_type = "BenchmarkReport")]
pub async fn run_benchmark(
    problems: String,
    settings: String,
    #[wasm_bindgen(unchecked_param_type = "RunHost<BenchmarkEvent>")] host: RunHost,
    model: Option<JsModel>,
) -> Result<JsValue, JsError> {
    let (problems, settings): (Vec<_>, _) = (serde_json::from_str(&problems)?, serde_json::from_str(&settings)?);
    let model = model.as_ref().map(|model| model as &dyn Model);
    host.lend(async |tools| benchmark::run(&problems, model, settings, tools, &|event| host.tell(event)).await).await
}

#[wasm_bindgen(js_name = benchmarkToCsv)]
pub fn benchmark_to_csv(report: &str) -> Result<String, JsError> {
    Ok(serde_json::from_str::<BenchmarkReport>(report)?.to_csv())
}

/// The table for a terminal, and the exit code.
#[wasm_bindgen(js_name = renderBenchmark, unchecked_return_type = "[string, number]")]
pub fn render_benchmark(report: &str) -> Result<JsValue, JsError> {
    let report: BenchmarkReport = serde_json::from_str(report)?;
    to_js(&(report.render(), report.exit_code()))
}

#[wasm_bindgen(js_name = synthesisExitCode)]
pub fn synthesis_exit_code(result: &str) -> Result<u8, JsError> {
    Ok(serde_json::from_str::<SynthesisResult>(result)?.exit_code())
}
