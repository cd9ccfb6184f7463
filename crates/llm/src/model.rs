//! What a workflow needs of a language model.

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

impl Message {
    pub fn system(content: impl Into<String>) -> Message {
        Message { role: Role::System, content: content.into() }
    }

    pub fn user(content: impl Into<String>) -> Message {
        Message { role: Role::User, content: content.into() }
    }

    pub fn assistant(content: impl Into<String>) -> Message {
        Message { role: Role::Assistant, content: content.into() }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u32,
    pub output_tokens: u32,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Usage) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct Reply {
    pub text: String,
    #[serde(default)]
    pub usage: Usage,
}

/// It never holds a key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LlmError {
    /// `aborted` when the caller cancelled.
    pub code: String,
    pub message: String,
}

impl LlmError {
    pub fn new(code: &str, message: impl Into<String>) -> LlmError {
        LlmError { code: code.into(), message: message.into() }
    }
}

pub trait Model {
    /// `on_text` gets each piece of the reply as it arrives.
    fn complete<'a>(
        &'a self,
        messages: &'a [Message],
        on_text: &'a dyn Fn(&str),
    ) -> LocalBoxFuture<'a, Result<Reply, LlmError>>;
}
