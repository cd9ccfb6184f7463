//! The facade of `problems`.

use crate::convert::to_js;
use wasm_bindgen::prelude::*;
use workflows::problems::{self, Problem};

fn thrown(message: String) -> JsError {
    JsError::new(&message)
}

#[wasm_bindgen(js_name = getProblem, unchecked_return_type = "Problem")]
pub fn get_problem(id: &str) -> Result<JsValue, JsError> {
    to_js(&problems::get(id).map_err(thrown)?)
}

#[wasm_bindgen(js_name = isProblem)]
pub fn is_problem(id: &str) -> bool {
    problems::contains(id)
}

#[wasm_bindgen(js_name = parseProblem, unchecked_return_type = "Problem")]
pub fn parse_problem(text: &str) -> Result<JsValue, JsError> {
    to_js(&Problem::parse(text).map_err(thrown)?)
}

/// The ids of one category, or of all.
#[wasm_bindgen(js_name = listProblems)]
pub fn list_problems(category: Option<String>) -> Result<Vec<String>, JsError> {
    let ids = category.map_or_else(|| Ok(problems::ids().collect()), |name| problems::ids_in(&name)).map_err(thrown)?;
    Ok(ids.into_iter().map(String::from).collect())
}

#[wasm_bindgen(js_name = listCategories)]
pub fn list_categories() -> Vec<String> {
    problems::categories().map(String::from).collect()
}
