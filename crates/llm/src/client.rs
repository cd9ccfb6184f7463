//! Calls to a provider over `fetch`.

use crate::failure::Failure;
use crate::model::{LlmError, Message, Reply};
use crate::settings::{LlmProvider, Settings};
use crate::stream::Events;
use crate::wire::{Draft, Ending};
use gloo_net::http::{Method, RequestBuilder, Response};
use js_sys::{Function, Promise, Reflect, Uint8Array};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, ReferrerPolicy, RequestCredentials, RequestRedirect};

const RETRIES: u32 = 2;
const PAGE_LIMIT: usize = 50;
/// The most bytes of text in a reply.
const TEXT_LIMIT: usize = 4 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(wake: &Function, milliseconds: f64) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: &JsValue);

    type Body;
    type Reader;
    #[wasm_bindgen(method, js_name = getReader)]
    fn reader(body: &Body) -> Reader;
    #[wasm_bindgen(method, catch)]
    async fn read(reader: &Reader) -> Result<JsValue, JsValue>;
}

/// One call. The signal is its own: the host aborts it to cancel, at the time limit, and afterwards to hang up.
pub struct Call {
    pub settings: Settings,
    pub signal: AbortSignal,
}

impl Call {
    pub async fn complete(&self, messages: &[Message], on_text: &dyn Fn(&str)) -> Result<Reply, LlmError> {
        let mut body = (self.settings.provider.wire().body)(&self.settings, messages);
        let mut outcome = self.retrying(async || self.chat(&body, on_text).await).await;
        // A proxy for OpenAI looks like any compatible server until it asks for the newer name.
        if outcome.as_ref().is_err_and(|error| error.code == "bad_request" && error.message.contains("max_completion"))
            && let Some(limit) = body.as_object_mut().and_then(|fields| fields.remove("max_tokens"))
        {
            body["max_completion_tokens"] = limit;
            outcome = self.retrying(async || self.chat(&body, on_text).await).await;
        }
        let Draft { text, refusal, usage, ending, .. } = outcome?;
        let (code, what) = match ending {
            Some(Ending::Refused) => ("refused", "says that the model refused to answer"),
            Some(Ending::Truncated) => ("truncated", "cut the reply off at its token limit: raise `maxTokens`"),
            _ if text.trim().is_empty() => ("empty", "sent an empty reply"),
            _ => return Ok(Reply { text: self.settings.redact(&text), usage }),
        };
        Err(self.settings.error(code, what, &refusal))
    }

    pub async fn list_models(&self) -> Result<Vec<String>, LlmError> {
        let (wire, mut names, mut after) = (self.settings.provider.wire(), Vec::new(), None::<String>);
        for _ in 0..PAGE_LIMIT {
            let fetch = async || {
                let request = self.request(Method::GET, wire.models_path)?;
                let response = self.send(request.query(after.iter().map(|id| (wire.after, id))), None).await?;
                Ok(json(&response).await)
            };
            let (page, [list, name]) = (self.retrying(fetch).await?, wire.models_keys);
            // A server without models may give `null` for the list.
            let models = page.get(list).ok_or_else(|| self.settings.malformed())?.as_array();
            names.extend(models.into_iter().flatten().filter_map(|model| model[name].as_str()).map(String::from));
            after = page["last_id"].as_str().filter(|_| page["has_more"] == true).map(Into::into);
            if after.is_none() {
                break;
            }
        }
        Ok(names)
    }

    async fn retrying<T>(&self, attempt: impl AsyncFn() -> Result<T, Failure>) -> Result<T, LlmError> {
        let (mut left, mut backoff_ms) = (self.settings.options.max_retries.unwrap_or(RETRIES), 500.0);
        while !self.signal.aborted() {
            match attempt().await {
                Ok(value) => return Ok(value),
                Err(_) if self.signal.aborted() => break,
                Err(Failure { may_pass: true, wait_ms, .. }) if left > 0 => {
                    self.pause(wait_ms.unwrap_or(backoff_ms * (1.0 - js_sys::Math::random() / 4.0))).await
                }
                Err(failure) => return Err(failure.error),
            }
            (left, backoff_ms) = (left - 1, f64::min(backoff_ms * 2.0, 8000.0));
        }
        Err(match self.signal.reason() == "timeout" {
            true => self.settings.error("timeout", "did not finish its reply in time: raise `timeoutMs`", ""),
            false => LlmError::new("aborted", "the call was cancelled"),
        })
    }

    async fn pause(&self, milliseconds: f64) {
        let mut timer = JsValue::UNDEFINED;
        let woken = Promise::new(&mut |wake, _| {
            timer = set_timeout(&wake, milliseconds);
            self.signal.set_onabort(Some(&wake));
        });
        JsFuture::from(woken).await.ok();
        clear_timeout(&timer);
    }

    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder, LlmError> {
        let Settings { provider, key, account, is_default, .. } = &self.settings;
        if key.is_none() && *is_default && *provider != LlmProvider::Ollama {
            return Err(self.settings.missing_key());
        }
        let bearer = key.as_ref().map(|key| ("authorization", format!("Bearer {key}")));
        let own = bearer.iter().chain(account).map(|(name, value)| (*name, value.as_str()));
        // A redirect could take the key, or the user's code, to another host.
        let request = RequestBuilder::new(&self.settings.url(path))
            .method(method)
            .redirect(RequestRedirect::Manual)
            .credentials(RequestCredentials::Omit)
            .referrer_policy(ReferrerPolicy::NoReferrer)
            .abort_signal(Some(&self.signal));
        let headers = own.chain(provider.wire().headers.iter().copied());
        Ok(headers.fold(request, |request, (name, value)| request.header(name, value)))
    }

    async fn send(&self, request: RequestBuilder, body: Option<&Value>) -> Result<Response, Failure> {
        let request = match body {
            Some(body) => request.header("content-type", "application/json").body(body.to_string()),
            None => request.build(),
        };
        let response = async { request?.send().await }.await.map_err(|_| self.settings.unreachable())?;
        if response.ok() {
            return Ok(response);
        }
        Err(Failure::from(self.settings.rejection(response.status(), &json(&response).await))
            .heeding(&response.headers()))
    }

    async fn chat(&self, body: &Value, on_text: &dyn Fn(&str)) -> Result<Draft, Failure> {
        let request = self.request(Method::POST, self.settings.provider.wire().chat_path)?;
        let (response, mut draft) = (self.send(request, Some(body)).await?, Draft::default());
        match self.receive(&response, &mut draft, on_text).await.map_err(Failure::from) {
            Ok(()) => Ok(draft),
            // The caller has seen the text, and would see it twice.
            Err(failure) => Err(Failure { may_pass: failure.may_pass && draft.text.is_empty(), ..failure }),
        }
    }

    async fn receive(&self, response: &Response, draft: &mut Draft, on_text: &dyn Fn(&str)) -> Result<(), LlmError> {
        let settings = &self.settings;
        let reader = response.body().ok_or_else(|| settings.malformed())?.unchecked_into::<Body>().reader();
        let (mut events, mut is_open) = (Events::default(), true);
        while is_open && !draft.is_over {
            let chunk = reader.read().await.and_then(|chunk| Reflect::get(&chunk, &"value".into()));
            let bytes = chunk.ok().filter(|bytes| !bytes.is_undefined()).map(Uint8Array::unchecked_from_js);
            is_open = bytes.is_some();
            for event in events.push(&bytes.map_or(b"\n".into(), |bytes| bytes.to_vec())) {
                let event = event.ok().filter(|_| draft.text.len() < TEXT_LIMIT).ok_or_else(|| settings.malformed())?;
                if !event["error"].is_null() {
                    return Err(settings.rejection(200, &event));
                }
                let known = draft.text.len();
                (settings.provider.wire().read)(&event, draft);
                if draft.text.len() > known {
                    on_text(&settings.redact(&draft.text[known..]));
                }
                if draft.is_over {
                    break;
                }
            }
        }
        let is_plain = response.headers().get("content-type").is_some_and(|kind| kind.starts_with("application/json"));
        match draft.ending {
            Some(_) => Ok(()),
            None if is_plain && draft.text.is_empty() => Err(settings.malformed()),
            None => Err(settings.error("interrupted", "closed the connection before the reply had ended", "")),
        }
    }
}

/// Null if the body is anything else, such as a proxy's page.
async fn json(response: &Response) -> Value {
    response.text().await.ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
