//! Options and environment variables, to where a call goes and with which key.

use crate::model::LlmError;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use tsify::Tsify;
use web_sys::Url;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum LlmProvider {
    Openai,
    Anthropic,
    Ollama,
}

#[derive(Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ClientOptions {
    /// By default the environment's, which goes only to the address that it belongs to.
    #[serde(alias = "api_key")]
    pub api_key: Option<String>,
    pub model: Option<String>,
    #[serde(alias = "baseURL", alias = "base_url", alias = "host")]
    pub base_url: Option<String>,
    /// The longest reply, reasoning included.
    #[serde(alias = "max_tokens")]
    pub max_tokens: Option<u32>,
    /// Sent only if given: many recent models refuse it.
    pub temperature: Option<f64>,
    /// For OpenAI and Ollama.
    pub seed: Option<i32>,
    /// Ollama's context window.
    pub context_tokens: Option<u32>,
    /// How often a failure that may pass is tried again. The default is 2.
    #[serde(alias = "max_retries")]
    pub max_retries: Option<u32>,
    /// The limit on one call with its retries. The default is ten minutes.
    pub timeout_ms: Option<f64>,
}

pub type Environment = BTreeMap<String, String>;

struct Defaults {
    name: &'static str,
    url: &'static str,
    model: &'static str,
    url_variable: &'static str,
    key_variables: &'static [&'static str],
    /// Headers that go with the environment's key, each with its variable.
    account: &'static [(&'static str, &'static str)],
    /// What people paste after a base URL, longest first.
    endings: &'static [&'static str],
}

const OLLAMA_CLOUD: &str = "https://ollama.com/";

impl LlmProvider {
    fn defaults(self) -> Defaults {
        match self {
            LlmProvider::Openai => Defaults {
                name: "OpenAI",
                url: "https://api.openai.com/v1",
                model: "gpt-6.2-sol",
                url_variable: "OPENAI_BASE_URL",
                key_variables: &["OPENAI_API_KEY"],
                account: &[("openai-organization", "OPENAI_ORG_ID"), ("openai-project", "OPENAI_PROJECT_ID")],
                endings: &["/chat/completions"],
            },
            LlmProvider::Anthropic => Defaults {
                name: "Anthropic",
                url: "https://api.anthropic.com/",
                model: "claude-opus-5-6",
                url_variable: "ANTHROPIC_BASE_URL",
                key_variables: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
                account: &[],
                endings: &["/v1/messages", "/v1"],
            },
            LlmProvider::Ollama => Defaults {
                name: "Ollama",
                url: "http://127.0.0.1:11434/",
                model: "qwen2.5-coder",
                url_variable: "OLLAMA_HOST",
                key_variables: &["OLLAMA_API_KEY"],
                account: &[],
                endings: &["/api/chat", "/api", "/v1"],
            },
        }
    }

    fn base(self, text: &str) -> Result<Url, LlmError> {
        // The text is never shown: it may be a key typed in the wrong place.
        let refuse = |why: &str| LlmError::new("bad_options", format!("the base URL {why}"));
        let has_scheme = text.contains("://");
        let url = Url::new(&if has_scheme { text.into() } else { format!("http://{text}") })
            .ok()
            .filter(|url| ["http:", "https:"].contains(&url.protocol().as_str()))
            .ok_or_else(|| refuse("is not an HTTP address"))?;
        if !url.username().is_empty() || !url.password().is_empty() {
            return Err(refuse("must not hold a user name or password; give the key as `apiKey`"));
        }
        let is_local = ["localhost", "127.0.0.1", "[::1]"].contains(&url.hostname().as_str());
        match self {
            _ if has_scheme => {}
            LlmProvider::Ollama if url.hostname() == "ollama.com" => url.set_protocol("https:"),
            LlmProvider::Ollama if !text.contains(':') => url.set_port("11434"),
            LlmProvider::Openai | LlmProvider::Anthropic if !is_local => url.set_protocol("https:"),
            _ => {}
        }
        let path = url.pathname();
        let path = path.trim_end_matches('/');
        url.set_pathname(self.defaults().endings.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path));
        url.set_hash("");
        Ok(url)
    }
}

/// It has no `Debug`, so that the key cannot reach a log.
pub struct Settings {
    pub provider: LlmProvider,
    pub model: String,
    pub options: ClientOptions,
    /// Whether this is the provider's own address, rather than a compatible server's.
    pub(crate) is_default: bool,
    pub(crate) key: Option<String>,
    pub(crate) account: Vec<(&'static str, String)>,
    base: Url,
}

fn given(text: Option<&String>) -> Option<&str> {
    text.map(|text| text.trim()).filter(|text| !text.is_empty())
}

impl Settings {
    pub fn new(provider: LlmProvider, options: ClientOptions, environment: &Environment) -> Result<Settings, LlmError> {
        let (defaults, variable) = (provider.defaults(), |name: &str| given(environment.get(name)));
        let usual = provider.base(variable(defaults.url_variable).unwrap_or(defaults.url));
        let base = given(options.base_url.as_ref()).map_or_else(|| usual.clone(), |text| provider.base(text))?;
        let is_home = match provider {
            LlmProvider::Ollama => base.href() == OLLAMA_CLOUD,
            _ => usual.is_ok_and(|usual| usual.href() == base.href()),
        };
        let at_home = |name: &str| variable(name).filter(|_| is_home);
        let key = given(options.api_key.as_ref()).or(defaults.key_variables.iter().find_map(|name| at_home(name)));
        let account: Vec<(&str, String)> =
            defaults.account.iter().filter_map(|(header, name)| Some((*header, at_home(name)?.into()))).collect();
        let mut values = key.into_iter().chain(account.iter().map(|(_, value)| value.as_str()));
        if values.any(|value| !value.chars().all(|c| c.is_ascii_graphic())) {
            let message = "the API key or account holds a space or a character that is not ASCII; copy it again";
            return Err(LlmError::new("bad_options", message));
        }
        if options.max_tokens == Some(0) || options.timeout_ms.is_some_and(|limit| limit <= 0.0) {
            return Err(LlmError::new("bad_options", "`maxTokens` and `timeoutMs` must be above 0"));
        }
        Ok(Settings {
            provider,
            model: given(options.model.as_ref()).unwrap_or(defaults.model).into(),
            is_default: base.href() == defaults.url,
            key: key.map(Into::into),
            account,
            base,
            options,
        })
    }

    /// The base URL without its query, which may hold a secret.
    pub fn address(&self) -> String {
        self.base.origin() + self.base.pathname().trim_end_matches('/')
    }

    pub(crate) fn url(&self, path: &str) -> String {
        self.address() + path + &self.base.search()
    }

    /// Who answers, for messages.
    pub(crate) fn server(&self) -> String {
        match self.provider {
            LlmProvider::Ollama => format!("Ollama at {}", self.address()),
            _ if self.is_default => self.provider.defaults().name.into(),
            _ => format!("the server at {}", self.address()),
        }
    }

    pub(crate) fn missing_key(&self) -> LlmError {
        let Defaults { url_variable, key_variables: &[key, ..], .. } = self.provider.defaults() else {
            unreachable!("each provider has a variable for its key")
        };
        let help = match self.provider {
            LlmProvider::Ollama => format!("pass `apiKey`; {key} goes only to {OLLAMA_CLOUD}"),
            _ if self.is_default => format!("set {key} or pass `apiKey`"),
            _ => format!("pass `apiKey`, or set both {key} and {url_variable}: that key goes to no other address"),
        };
        LlmError::new("missing_key", format!("{} needs an API key: {help}", self.server()))
    }

    /// `text` without the key. A short key is a placeholder such as `none`, and may well be part of a word.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.key.iter().filter(|key| key.len() > 6).fold(text.into(), |text, key| text.replace(key, "[key]"))
    }
}
