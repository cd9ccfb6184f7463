//! Every LLM call of a run goes through here, and is counted.

use super::result::{GateStopReason, GateUsage};
use llm::{Message, Model};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// Why no more calls will be made.
#[derive(Clone)]
pub struct Stop {
    pub reason: GateStopReason,
    pub message: String,
}

#[derive(Default)]
pub struct Meter {
    pub usage: Cell<GateUsage>,
    pub stop: RefCell<Option<Stop>>,
    /// The checker's replies by conversation: what concerns the spec and the intent alone is asked once in a run.
    replies: RefCell<HashMap<String, String>>,
}

impl Meter {
    pub fn new(call_limit: u32) -> Meter {
        Meter { usage: GateUsage { call_limit, ..GateUsage::default() }.into(), ..Meter::default() }
    }

    fn halt(&self, reason: GateStopReason, message: String) -> Stop {
        self.stop.borrow_mut().get_or_insert(Stop { reason, message }).clone()
    }

    pub async fn ask(&self, model: &dyn Model, messages: &[Message]) -> Result<String, Stop> {
        let mut usage = self.usage.get();
        if usage.calls >= usage.call_limit || self.stop.borrow().is_some() {
            return Err(self
                .halt(GateStopReason::CallLimit, format!("the limit of {} LLM calls was reached", usage.call_limit)));
        }
        usage.calls += 1;
        let reply = model.complete(messages, &|_| {}).await;
        if let Ok(reply) = &reply {
            usage.input_tokens = usage.input_tokens.saturating_add(reply.usage.input_tokens);
            usage.output_tokens = usage.output_tokens.saturating_add(reply.usage.output_tokens);
        }
        self.usage.set(usage);
        match reply {
            Ok(reply) => Ok(reply.text),
            // An empty reply is a bad one, which may be retried.
            Err(error) if error.code == "empty" => Ok("(nothing)".into()),
            Err(error) if error.code == "aborted" => Err(self.halt(GateStopReason::Aborted, error.message)),
            Err(error) => Err(self.halt(GateStopReason::LlmError, format!("the LLM call failed: {}", error.message))),
        }
    }

    pub async fn ask_once(&self, model: &dyn Model, messages: &[Message]) -> Result<String, Stop> {
        let key = serde_json::json!(messages).to_string();
        if let Some(reply) = self.replies.borrow().get(&key) {
            return Ok(reply.clone());
        }
        let reply = self.ask(model, messages).await?;
        self.replies.borrow_mut().insert(key, reply.clone());
        Ok(reply)
    }
}
