//! Clients for LLM providers.

mod client;
mod extract;
mod failure;
mod model;
mod settings;
mod stream;
mod wire;

pub use client::Call;
pub use extract::{extract_code, extract_json};
pub use model::{LlmError, Message, Model, Reply, Role, Usage};
pub use settings::{ClientOptions, Environment, LlmProvider, Settings};
