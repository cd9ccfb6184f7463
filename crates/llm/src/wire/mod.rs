//! What each provider is sent, and what it answers.

mod anthropic;
mod ollama;
mod openai;

use crate::model::{Message, Usage};
use crate::settings::{LlmProvider, Settings};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Complete,
    Truncated,
    Refused,
}

/// A reply as it grows.
#[derive(Default)]
pub struct Draft {
    pub text: String,
    /// The reason that the provider gave for a refusal.
    pub refusal: String,
    pub usage: Usage,
    pub ending: Option<Ending>,
    /// Nothing more will come, even if the connection stays open.
    pub is_over: bool,
}

impl Draft {
    fn append(&mut self, text: &Value) {
        self.text += text.as_str().unwrap_or("");
    }

    /// Counts are totals so far.
    fn count(&mut self, input: &Value, output: &Value) {
        let read = |count: &Value| count.as_u64().and_then(|count| u32::try_from(count).ok());
        self.usage.input_tokens = read(input).unwrap_or(self.usage.input_tokens);
        self.usage.output_tokens = read(output).unwrap_or(self.usage.output_tokens);
    }

    fn close(&mut self) {
        self.ending.get_or_insert(Ending::Complete);
        self.is_over = true;
    }
}

pub struct Wire {
    pub headers: &'static [(&'static str, &'static str)],
    pub chat_path: &'static str,
    pub body: fn(&Settings, &[Message]) -> Value,
    /// Takes in one event of a stream, or a whole reply.
    pub read: fn(&Value, &mut Draft),
    pub models_path: &'static str,
    /// The key of the list of models, and that of each one's name.
    pub models_keys: [&'static str; 2],
    /// The query parameter that asks for the next page.
    pub after: &'static str,
}

impl LlmProvider {
    pub(crate) fn wire(self) -> Wire {
        match self {
            LlmProvider::Openai => openai::WIRE,
            LlmProvider::Anthropic => anthropic::WIRE,
            LlmProvider::Ollama => ollama::WIRE,
        }
    }
}

/// A setting that was not given is left out: some servers refuse `null`.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
