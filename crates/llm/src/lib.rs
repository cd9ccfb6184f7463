//! Clients for LLM providers.

mod model;

pub use model::{LlmError, Message, Model, Reply, Role, Usage};
