//! Ollama's own chat endpoint.

use super::{Draft, Ending, Wire, without_nulls};
use crate::model::Message;
use crate::settings::Settings;
use serde_json::{Value, json};

/// Without a limit, a small model that repeats itself goes on until the call times out.
const MAX_TOKENS: u32 = 8192;

pub const WIRE: Wire = Wire {
    headers: &[],
    chat_path: "/api/chat",
    body,
    read,
    models_path: "/api/tags",
    models_keys: ["models", "name"],
    after: "after",
};

fn body(settings: &Settings, messages: &[Message]) -> Value {
    json!({
        "model": settings.model,
        "messages": messages,
        "stream": true,
        // Otherwise a prompt that does not fit is cut without a word.
        "truncate": false,
        "options": without_nulls(json!({
            "num_predict": settings.options.max_tokens.unwrap_or(MAX_TOKENS),
            "num_ctx": settings.options.context_tokens,
            "temperature": settings.options.temperature,
            "seed": settings.options.seed,
        })),
    })
}

fn read(event: &Value, draft: &mut Draft) {
    draft.append(&event["message"]["content"]);
    draft.count(&event["prompt_eval_count"], &event["eval_count"]);
    if event["done_reason"] == "length" {
        draft.ending = Some(Ending::Truncated);
    }
    if event["done"] == true {
        draft.close();
    }
}
