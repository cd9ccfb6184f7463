//! What went wrong, in the user's terms, and whether to try again.

use crate::model::LlmError;
use crate::settings::{LlmProvider, Settings};
use gloo_net::http::Headers;
use serde_json::Value;

/// How much of a server's own message is shown.
const DETAIL_LIMIT: usize = 300;
/// A server that asks for a longer wait is not tried again.
const LONGEST_WAIT_MS: f64 = 60_000.0;

pub struct Failure {
    pub error: LlmError,
    pub may_pass: bool,
    /// The wait that the server asked for.
    pub wait_ms: Option<f64>,
}

impl From<LlmError> for Failure {
    fn from(error: LlmError) -> Failure {
        let may_pass = ["unreachable", "interrupted", "rate_limited", "server_error"].contains(&error.code.as_str());
        Failure { error, may_pass, wait_ms: None }
    }
}

impl Failure {
    pub fn heeding(mut self, headers: &Headers) -> Failure {
        let number = |name: &str| headers.get(name)?.trim().parse::<f64>().ok();
        let date = || Some(js_sys::Date::parse(&headers.get("retry-after")?) - js_sys::Date::now());
        let asked = number("retry-after-ms").or(number("retry-after").map(|seconds| seconds * 1000.0)).or_else(date);
        self.wait_ms = asked.filter(|wait| wait.is_finite()).map(|wait| wait.max(0.0));
        self.may_pass = headers.get("x-should-retry").map_or(self.may_pass, |advice| advice == "true");
        if let Some(wait) = self.wait_ms.filter(|wait| *wait > LONGEST_WAIT_MS) {
            self.may_pass = false;
            self.error.message += &format!("; try again in {:.0} s", wait / 1000.0);
        }
        self
    }
}

impl Settings {
    /// The server's name, what it did, and what it said about that.
    pub(crate) fn error(&self, code: &str, what: &str, detail: &str) -> LlmError {
        let detail = self.redact(detail).replace(char::is_control, " ");
        let detail: String = detail.trim().chars().take(DETAIL_LIMIT).collect();
        let said = if detail.is_empty() { detail } else { format!(" ({detail})") };
        LlmError::new(code, self.redact(&format!("{} {what}{said}", self.server())))
    }

    pub(crate) fn unreachable(&self) -> LlmError {
        let help = match self.provider {
            LlmProvider::Ollama => "check that `ollama serve` runs and, from a page, that OLLAMA_ORIGINS allows it",
            _ => "check the address, the network and, from a page, that the server allows CORS",
        };
        self.error("unreachable", &format!("could not be reached: {help}"), "")
    }

    pub(crate) fn malformed(&self) -> LlmError {
        self.error("bad_response", "did not answer in this provider's format: check the provider and the base URL", "")
    }

    /// For an HTTP error, or with status 200, for an error inside a stream.
    pub(crate) fn rejection(&self, status: u16, body: &Value) -> LlmError {
        let error = body.get("error").unwrap_or(body);
        let detail = error.as_str().or(error["message"].as_str()).or(error["detail"].as_str()).unwrap_or("");
        let labels = [&error["type"], &error["code"], &error["details"]["error_code"]];
        let is = |words: &[&str]| {
            labels.iter().filter_map(|label| label.as_str()).any(|label| words.iter().any(|word| label.contains(word)))
        };
        let says = |words: &[&str]| words.iter().any(|word| detail.to_lowercase().contains(word));
        let (code, what) = match status {
            // Browsers give a redirect as status 0.
            0 | 300..=308 => {
                ("redirected", "redirected the request, which is never followed: give its final URL".into())
            }
            401 if self.key.is_none() => return self.missing_key(),
            // Its own message tends to quote part of the key.
            _ if status == 401 || is(&["authentication", "invalid_api_key"]) => {
                return self.error("bad_key", "rejected the API key", "");
            }
            _ if status == 402
                || is(&["insufficient_quota", "spend_limit", "billing"])
                || says(&["credit balance"]) =>
            {
                ("quota", "says that the account's quota or credit is spent".into())
            }
            _ if is(&["model_not_found"]) || status == 404 && says(&["model"]) && !says(&["/models"]) => {
                let help = if self.provider == LlmProvider::Ollama { ": fetch it with `ollama pull`" } else { "" };
                ("unknown_model", format!("has no model `{}`{help}", self.model))
            }
            403 => ("forbidden", "does not allow this request".into()),
            404 | 405 if self.provider == LlmProvider::Openai => {
                ("not_found", "has no such endpoint: the base URL usually ends in /v1".into())
            }
            404 | 405 => ("not_found", "has no such endpoint: check the base URL".into()),
            _ if status == 429 || is(&["rate_limit"]) => ("rate_limited", "is limiting the rate of requests".into()),
            _ if status == 413 || is(&["context_length"]) || says(&["context length", "prompt is too long"]) => {
                ("prompt_too_long", "says that the prompt is too long for the model".into())
            }
            _ if status == 529 || is(&["overloaded"]) => ("server_error", "is overloaded".into()),
            200 if !is(&["invalid_request"]) => ("server_error", "failed during its reply".into()),
            408 | 409 | 500.. => ("server_error", format!("failed with HTTP {status}")),
            _ => ("bad_request", "rejected the request".into()),
        };
        self.error(code, &what, detail)
    }
}
