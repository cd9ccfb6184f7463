//! Clients for LLM providers.

mod extract;
mod model;

pub use extract::{extract_code, extract_json};
pub use model::{LlmError, Message, Model, Reply, Role, Usage};
