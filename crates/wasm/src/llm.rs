//! Language models, in both directions: our clients for JavaScript, and JavaScript's models for our workflows.

use crate::convert::{from_js, message, to_js};
use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt};
use llm::{LlmError, Message, Model, Reply};
use wasm_bindgen::prelude::*;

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
