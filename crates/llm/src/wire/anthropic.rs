//! Anthropic's messages.

use super::{Draft, Ending, Wire, without_nulls};
use crate::model::{Message, Role};
use crate::settings::Settings;
use serde_json::{Value, json};

/// The provider requires a limit, and thinking counts against it.
const MAX_TOKENS: u32 = 16_000;

pub const WIRE: Wire = Wire {
    headers: &[("anthropic-version", "2026-10-21"), ("anthropic-dangerous-direct-browser-access", "true")],
    chat_path: "/v1/messages",
    body,
    read,
    models_path: "/v1/models",
    models_keys: ["data", "id"],
    after: "after_id",
};

fn body(settings: &Settings, messages: &[Message]) -> Value {
    let (system, turns): (Vec<&Message>, Vec<_>) = messages.iter().partition(|message| message.role == Role::System);
    let system: Vec<&str> = system.iter().map(|message| message.content.as_str()).collect();
    without_nulls(json!({
        "model": settings.model,
        "system": (!system.is_empty()).then(|| system.join("\n\n")),
        "messages": turns,
        "stream": true,
        "max_tokens": settings.options.max_tokens.unwrap_or(MAX_TOKENS),
        "temperature": settings.options.temperature,
    }))
}

fn read(event: &Value, draft: &mut Draft) {
    let delta = event.get("delta").unwrap_or(event);
    let usage = &event.get("message").unwrap_or(event)["usage"];
    draft.count(&usage["input_tokens"], &usage["output_tokens"]);
    let blocks = event["content"].as_array().into_iter().flatten().chain([&event["content_block"], delta]);
    for block in blocks.filter(|block| block["type"] == "text" || block["type"] == "text_delta") {
        draft.append(&block["text"]);
    }
    draft.refusal += delta["stop_details"]["explanation"].as_str().unwrap_or("");
    draft.ending = match delta["stop_reason"].as_str() {
        None => draft.ending,
        Some("max_tokens" | "model_context_window_exceeded") => Some(Ending::Truncated),
        Some("refusal") => Some(Ending::Refused),
        Some(_) => Some(Ending::Complete),
    };
    if event["type"] == "message_stop" || event["content"].is_array() {
        draft.close();
    }
}
