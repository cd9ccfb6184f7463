//! Language models, in both directions: our clients for JavaScript, and JavaScript's models for our workflows.

use crate::convert::{from_js, message, to_js};
use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt};
use llm::{Call, LlmError, Message, Model, Reply, Settings};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

#[wasm_bindgen(typescript_custom_section)]
const JS_MODEL: &str = "
export interface JsModel {
  /** Rejects with an error that has a `code`. It never calls `onText` once it has settled. */
  complete(messages: Message[], onText: (text: string) => void): Promise<Reply>;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "JsModel")]
    pub type JsModel;
    #[wasm_bindgen(method, catch, js_name = complete)]
    async fn ask(model: &JsModel, messages: JsValue, on_text: &JsValue) -> Result<JsValue, JsValue>;
}

fn failure(thrown: JsValue) -> LlmError {
    let code = js_sys::Reflect::get(&thrown, &"code".into()).ok().and_then(|code| code.as_string());
    LlmError::new(code.as_deref().unwrap_or("failed"), message(&thrown))
}

impl Model for JsModel {
    fn complete<'a>(
        &'a self,
        messages: &'a [Message],
        on_text: &'a dyn Fn(&str),
    ) -> LocalBoxFuture<'a, Result<Reply, LlmError>> {
        Box::pin(async move {
            // JavaScript cannot hold the borrowed `on_text`, so the pieces come back through a channel.
            let (sender, mut pieces) = futures::channel::mpsc::unbounded();
            let forward = Closure::<dyn Fn(String)>::new(move |piece| drop(sender.unbounded_send(piece)));
            let messages = to_js(&messages).map_err(|error| failure(error.into()))?;
            let mut reply = std::pin::pin!(self.ask(messages, forward.as_ref()).fuse());
            loop {
                futures::select_biased! {
                    piece = pieces.select_next_some() => on_text(&piece),
                    reply = reply => return from_js(reply.map_err(failure)?).map_err(|error| failure(error.into())),
                }
            }
        })
    }
}

fn thrown(error: LlmError) -> JsValue {
    to_js(&error).unwrap_or_else(Into::into)
}

/// `client` is JSON: the provider, its options and the environment.
fn settings(client: &str) -> Result<Settings, JsValue> {
    let unreadable = |error: serde_json::Error| {
        let message = error.to_string();
        LlmError::new("bad_options", message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what))
    };
    let parts = serde_json::from_str(client).map_err(unreadable);
    parts.and_then(|(provider, options, environment)| Settings::new(provider, options, &environment)).map_err(thrown)
}

/// The model and the base URL. This and the next two throw `{ code, message }`.
#[wasm_bindgen(js_name = llmTarget, unchecked_return_type = "[string, string]")]
pub fn llm_target(client: &str) -> Result<JsValue, JsValue> {
    let settings = settings(client)?;
    Ok(to_js(&(&settings.model, settings.address()))?)
}

#[wasm_bindgen(js_name = llmComplete, unchecked_return_type = "Reply")]
pub async fn llm_complete(
    client: String,
    signal: AbortSignal,
    #[wasm_bindgen(unchecked_param_type = "Message[]")] messages: JsValue,
    #[wasm_bindgen(unchecked_param_type = "(text: string) => void")] on_text: js_sys::Function,
) -> Result<JsValue, JsValue> {
    let (call, messages) = (Call { settings: settings(&client)?, signal }, from_js::<Vec<Message>>(messages)?);
    let forward = |text: &str| drop(on_text.call1(&JsValue::NULL, &text.into()));
    Ok(to_js(&call.complete(&messages, &forward).await.map_err(thrown)?)?)
}

#[wasm_bindgen(js_name = llmModels, unchecked_return_type = "string[]")]
pub async fn llm_models(client: String, signal: AbortSignal) -> Result<JsValue, JsValue> {
    Ok(to_js(&Call { settings: settings(&client)?, signal }.list_models().await.map_err(thrown)?)?)
}
