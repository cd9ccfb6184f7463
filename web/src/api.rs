//! The package's public API, as npm users get it. The page decides nothing itself.

use crate::host::{Outcome, from_js, message, to_json};
use js_sys::{Array, Object, Reflect};
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::prelude::*;

type Call = Result<JsValue, JsValue>;

#[wasm_bindgen(raw_module = "../host/index.js", js_namespace = proviso)]
extern "C" {
    #[wasm_bindgen(catch, js_name = parseSpec)]
    fn read_spec(text: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn verify(code: &str, spec: &JsValue, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = encodeMethod)]
    pub async fn encode_method(code: &str, spec: &JsValue, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = generateFeedback)]
    pub async fn generate_feedback(
        code: &str,
        result: &JsValue,
        spec: &JsValue,
        options: JsValue,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn repair(code: &str, spec: &JsValue, options: JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = listProblems)]
    pub fn list_problems() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = getProblem)]
    pub fn get_problem(id: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = createClient)]
    pub fn create_client(provider: &str, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn synthesize(task: JsValue, llm: &JsValue, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = runBenchmark)]
    pub async fn run_benchmark(options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = benchmarkToCsv)]
    pub fn benchmark_to_csv(report: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = benchmarkToJson)]
    pub fn benchmark_to_json(report: JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch)]
    pub async fn gate(request: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn replay(code: &str, spec: JsValue, example: JsValue, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = toPytest)]
    pub fn to_pytest(code: &str, spec: JsValue, example: JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch)]
    pub async fn formalise(text: &str, llm: &JsValue, options: JsValue) -> Result<JsValue, JsValue>;
    #[derive(Clone)]
    #[wasm_bindgen(js_name = ComplianceEngine)]
    pub type Engine;
    #[wasm_bindgen(constructor, catch, js_class = "ComplianceEngine")]
    pub fn new(policy: &JsValue) -> Result<Engine, JsValue>;
}

#[wasm_bindgen(raw_module = "../host/index.js", js_namespace = ["proviso", "CompliancePolicy"])]
extern "C" {
    #[wasm_bindgen(catch, js_name = parse)]
    pub fn parse_policy(text: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = format)]
    pub fn format_policy(text: &str) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(method, getter)]
    pub fn policy(this: &Engine) -> JsValue;
    #[wasm_bindgen(method, js_name = toSmtLib)]
    pub fn to_smt_lib(this: &Engine) -> String;
    #[wasm_bindgen(method, catch)]
    pub fn check(this: &Engine, facts: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn suggest(this: &Engine, facts: &JsValue, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn analyze(this: &Engine, options: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn compare(this: &Engine, other: &Engine, options: JsValue) -> Result<JsValue, JsValue>;

    pub type LlmClient;
    #[wasm_bindgen(method, getter)]
    pub fn model(this: &LlmClient) -> String;
    #[wasm_bindgen(method, getter, js_name = baseUrl)]
    pub fn base_url(this: &LlmClient) -> String;
    #[wasm_bindgen(method, catch, js_name = listModels)]
    pub async fn list_models(this: &LlmClient, options: JsValue) -> Result<JsValue, JsValue>;
}

/// The result of a call, as the part of it that a view reads.
pub fn typed<T: DeserializeOwned>(call: Call) -> Outcome<T> {
    from_js(&call.map_err(message)?)
}

pub fn json(call: Call) -> Outcome<Value> {
    call.map(|value| to_json(&value)).map_err(message)
}

/// The drafts of a formalisation, in the rule language.
pub fn drafts(formalised: &JsValue) -> Vec<String> {
    let drafts = Array::from(&Reflect::get(formalised, &"drafts".into()).unwrap_or(Array::new().into()));
    drafts.iter().map(|draft| draft.unchecked_into::<Object>().to_string().into()).collect()
}

/// The package refuses an empty spec file. An editor with nothing in it means that no spec is given.
pub fn parse_spec(text: &str) -> Call {
    let is_blank = text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'));
    if is_blank { Ok(Object::new().into()) } else { read_spec(text) }
}
