//! Chat completions, as OpenAI and many compatible servers speak them.

use super::{Draft, Ending, Wire, without_nulls};
use crate::model::Message;
use crate::settings::Settings;
use crate::stream::DONE;
use serde_json::{Value, json};

pub const WIRE: Wire = Wire {
    headers: &[],
    chat_path: "/chat/completions",
    body,
    read,
    models_path: "/models",
    models_keys: ["data", "id"],
    after: "after",
};

fn body(settings: &Settings, messages: &[Message]) -> Value {
    // OpenAI's reasoning models refuse the older name, and some compatible servers silently ignore the newer.
    let limit = if settings.is_default { "max_completion_tokens" } else { "max_tokens" };
    without_nulls(json!({
        "model": settings.model,
        "messages": messages,
        "stream": true,
        "stream_options": { "include_usage": true },
        limit: settings.options.max_tokens,
        "temperature": settings.options.temperature,
        "seed": settings.options.seed,
    }))
}

fn read(event: &Value, draft: &mut Draft) {
    if event == DONE {
        return draft.close();
    }
    let choice = &event["choices"][0];
    let message = choice.get("delta").unwrap_or(&choice["message"]);
    draft.append(&message["content"]);
    draft.refusal += message["refusal"].as_str().unwrap_or("");
    draft.count(&event["usage"]["prompt_tokens"], &event["usage"]["completion_tokens"]);
    draft.ending = match choice["finish_reason"].as_str() {
        _ if !draft.refusal.is_empty() => Some(Ending::Refused),
        Some("length") => Some(Ending::Truncated),
        Some("content_filter") => Some(Ending::Refused),
        None | Some("") if choice.get("message").is_none() => draft.ending,
        _ => Some(Ending::Complete),
    };
}
