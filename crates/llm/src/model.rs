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

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u32,
    pub output_tokens: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct Reply {
    pub text: String,
    pub usage: Usage,
}

/// It never holds a key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LlmError {
    /// `aborted` when the caller cancelled.
    pub code: String,
    pub message: String,
}

pub trait Model {
    /// `on_text` gets each piece of the reply as it arrives.
    fn complete<'a>(
        &'a self,
        messages: &'a [Message],
        on_text: &'a dyn Fn(&str),
    ) -> LocalBoxFuture<'a, Result<Reply, LlmError>>;
}
