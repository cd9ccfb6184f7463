//! The examples and lessons of `web/content`.

use crate::host;
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Default, Deserialize)]
pub struct Content {
    pub examples: Vec<Example>,
    pub gates: Vec<Example>,
    pub policies: Vec<Example>,
    pub lessons: Vec<Lesson>,
}

/// Either code and a contract, or a policy and facts.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Example {
    pub title: String,
    pub note: String,
    pub intent: String,
    pub code: String,
    pub contract: String,
    pub policy: String,
    pub facts: String,
}

#[derive(Deserialize)]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub text: Vec<String>,
    pub steps: Vec<Example>,
}

pub static CONTENT: LazyLock<Content> = LazyLock::new(|| host::from_js(&host::content()).unwrap_or_default());
