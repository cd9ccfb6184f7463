//! What the app asks of the browser (`web/host`), and how values cross to JavaScript.

use js_sys::{JSON, Promise, Reflect};
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(raw_module = "../host/index.js")]
extern "C" {
    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;
    pub fn load(name: &str) -> Option<String>;
    pub fn save(name: &str, text: Option<&str>);
    pub fn content() -> JsValue;
    #[wasm_bindgen(js_name = watchFragment)]
    pub fn watch_fragment(visit: JsValue);
    #[wasm_bindgen(js_name = replaceFragment)]
    pub fn replace_fragment(fragment: &str);
    #[wasm_bindgen(js_name = applyTheme)]
    pub fn apply_theme(theme: &str) -> bool;
    #[wasm_bindgen(js_name = showDialog)]
    pub fn show_dialog(id: &str);
    pub fn reveal(selector: &str);
    pub fn copy(text: &str) -> Promise;
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = readFile)]
    pub fn read_file(event: &JsValue) -> Promise;
    #[wasm_bindgen(catch, js_name = parseExactly)]
    pub fn parse_exactly(json: &str) -> Result<JsValue, JsValue>;
    pub fn pack(text: &str) -> Promise;
    pub fn unpack(payload: &str) -> Promise;
    #[wasm_bindgen(js_name = pageUrl)]
    pub fn page_url() -> String;
    #[wasm_bindgen(js_name = watchDownloads)]
    pub fn watch_downloads(listener: JsValue);
    #[wasm_bindgen(js_name = watchReleases)]
    pub fn watch_releases(offer: JsValue);
    #[wasm_bindgen(js_name = switchRelease)]
    pub fn switch_release();

    #[derive(Clone)]
    pub type Run;
    #[wasm_bindgen(constructor)]
    pub fn new() -> Run;
    #[wasm_bindgen(method, getter, js_name = isWanted)]
    pub fn is_wanted(this: &Run) -> bool;
    #[wasm_bindgen(method, getter, js_name = isStopped)]
    pub fn is_stopped(this: &Run) -> bool;
    #[wasm_bindgen(method, js_name = options)]
    fn with_options(this: &Run, fields: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = pythonOptions)]
    pub fn python_options(this: &Run, fields: &JsValue) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn stop(this: &Run);
    #[wasm_bindgen(method)]
    pub fn retire(this: &Run);
    #[wasm_bindgen(method)]
    pub fn finish(this: &Run);

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(host: &JsValue, language: &str, label: &str, changed: JsValue, moved: JsValue) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method)]
    pub fn annotate(this: &Editor, marks: &JsValue);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

/// An error is a sentence for the user.
pub type Outcome<T> = Result<T, String>;

impl Run {
    /// `fields`, with this run's abort signal and progress listeners.
    pub fn options(&self, fields: Value) -> JsValue {
        self.with_options(&to_js(&fields))
    }
}

pub fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap_or_default()
}

pub fn to_json(value: &JsValue) -> Value {
    let text = JSON::stringify(value).ok().and_then(|text| text.as_string());
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

pub fn read<T: DeserializeOwned>(value: &Value) -> Outcome<T> {
    T::deserialize(value).map_err(|error| format!("The page cannot show this result: {error}"))
}

pub fn from_js<T: DeserializeOwned>(value: &JsValue) -> Outcome<T> {
    read(&to_json(value))
}

/// `object`, with one more field that JSON could not carry.
pub fn with(object: JsValue, name: &str, value: &JsValue) -> JsValue {
    let _ = Reflect::set(&object, &name.into(), value);
    object
}

/// A JavaScript function of one JSON argument.
pub fn listener(mut hear: impl FnMut(Value) + 'static) -> JsValue {
    Closure::<dyn FnMut(JsValue)>::new(move |value: JsValue| hear(to_json(&value))).into_js_value()
}

pub fn message(error: JsValue) -> String {
    let text = Reflect::get(&error, &"message".into()).ok().and_then(|text| text.as_string());
    text.or_else(|| error.as_string()).unwrap_or_else(|| "Something went wrong.".into())
}

pub async fn settle(promise: Promise) -> Outcome<JsValue> {
    JsFuture::from(promise).await.map_err(message)
}

/// What a promise gives, as JSON.
pub async fn answer<T: DeserializeOwned>(promise: Promise) -> Outcome<T> {
    from_js(&settle(promise).await?)
}
