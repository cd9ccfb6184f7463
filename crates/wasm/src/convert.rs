//! Values across the boundary.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

/// Maps become plain objects. It goes through `Value`, so that each type is compiled for one format.
pub fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(serde_json::to_value(value)?.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsError> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

/// The message of something that JavaScript threw.
pub fn message(thrown: &JsValue) -> String {
    thrown
        .dyn_ref::<js_sys::Error>()
        .map(|error| error.message().into())
        .or(thrown.as_string())
        .unwrap_or_else(|| format!("{thrown:?}"))
}
