//! The user's language model. Its settings are apart from their work, so no link or export can carry them.

use crate::api::{self, LlmClient};
use crate::host::{self, Outcome, message, to_js};
use crate::task::{Runner, publish};
use crate::ui::*;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen::JsCast;

const STORED_AS: &str = "model";
const PROVIDERS: [(&str, &str); 4] =
    [("", "None"), ("openai", "OpenAI, or a compatible server"), ("anthropic", "Anthropic"), ("ollama", "Ollama")];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    provider: String,
    base_url: String,
    model: String,
    checker: String,
    key: Option<Key>,
}

/// A key, with the address that it was typed for. It is sent to no other.
#[derive(Clone, Serialize, Deserialize)]
struct Key {
    text: String,
    address: String,
}

impl Settings {
    fn address(&self) -> String {
        format!("{} {}", self.provider, self.base_url.trim())
    }

    fn key(&self) -> String {
        self.key.iter().filter(|key| key.address == self.address()).map(|key| key.text.as_str()).collect()
    }

    fn client(&self, model: &str) -> Outcome<LlmClient> {
        let options = json!({ "apiKey": self.key(), "baseUrl": self.base_url, "model": model });
        api::create_client(&self.provider, to_js(&options)).map(JsCast::unchecked_into).map_err(message)
    }
}

#[derive(Clone, Copy)]
pub struct Model {
    settings: RwSignal<Settings>,
    remembers_key: RwSignal<bool>,
}

impl Model {
    pub fn load() -> Model {
        let stored = host::load(STORED_AS).and_then(|text| serde_json::from_str(&text).ok());
        let settings: Settings = stored.and_then(|json| host::read(&json).ok()).unwrap_or_default();
        let model = Model { remembers_key: RwSignal::new(settings.key.is_some()), settings: RwSignal::new(settings) };
        Effect::new(move |earlier: Option<()>| {
            let (mut settings, remembers_key) = (model.settings.get(), model.remembers_key.get());
            settings.key.take_if(|_| !remembers_key);
            if earlier.is_some() {
                host::save(STORED_AS, Some(&json!(settings).to_string()));
            }
        });
        model
    }

    pub fn is_chosen(self) -> bool {
        self.settings.with(|settings| !settings.provider.is_empty())
    }

    /// With no provider chosen, this opens the settings.
    pub fn client(self) -> Outcome<LlmClient> {
        let settings = self.settings.get_untracked();
        if settings.provider.is_empty() {
            host::show_dialog("model");
            return Err("This needs a language model. Choose one under Model, and try again.".into());
        }
        settings.client(&settings.model)
    }

    /// The model that gives a second opinion, if one is named.
    pub fn checker(self) -> Option<Outcome<LlmClient>> {
        let settings = self.settings.get_untracked();
        (!settings.checker.trim().is_empty()).then(|| settings.client(&settings.checker))
    }

    fn bind(self, part: fn(&mut Settings) -> &mut String) -> Binding {
        let get = move || part(&mut self.settings.get()).clone();
        Binding::new(get, move |text| self.settings.update(|settings| *part(settings) = text))
    }
}

pub fn settings_button() -> AnyView {
    let model = expect_context::<Model>();
    let label = live(move || if model.is_chosen() { "Model ✓" } else { "Model" }.into_any());
    button_with(label, "quiet", Handler::new(|| host::show_dialog("model")))
}

pub fn settings_dialog() -> AnyView {
    let model = expect_context::<Model>();
    let choose = move |provider| {
        model
            .settings
            .update(|settings| *settings = Settings { provider, key: settings.key.take(), ..Settings::default() })
    };
    let provider = Binding::new(move || model.settings.get().provider, choose);
    let lead =
        "Only synthesis, gates 2 and 3, and formalising prose need a model. Requests go straight from this tab to it.";
    let is_chosen = Memo::new(move |_| model.is_chosen());
    let rest = live(move || when(is_chosen.get(), || connection(model)));
    let parts = [prose("muted", lead), select("Provider", choices(PROVIDERS), provider), rest];
    dialog("model", "Model", group("stack", parts))
}

fn connection(model: Model) -> AnyView {
    let (settings, runner, names) = (model.settings, Runner::new(), RwSignal::new(None::<Vec<String>>));
    let set_key =
        move |text| settings.update(|settings| settings.key = Some(Key { text, address: settings.address() }));
    let test = move || {
        names.set(None);
        runner.start(async move |run| {
            publish(run, names, api::typed(model.client()?.list_models(run.options(json!({}))).await)?)
        })
    };
    // What was learnt of one address says nothing of the next.
    let address = Memo::new(move |_| settings.with(Settings::address));
    Effect::new(move || {
        address.track();
        names.set(None);
        runner.reset();
    });
    let target = live(move || {
        let settings = settings.get();
        maybe(settings.client(&settings.model).ok(), |client| {
            prose("muted small", &format!("Calls go to `{}` at `{}`.", client.model(), client.base_url()))
        })
    });
    let suggestions = live(move || {
        let options: Vec<_> = names.get().into_iter().flatten().map(|name| view! { <option value=name /> }).collect();
        view! { <datalist id="models">{options}</datalist> }.into_any()
    });
    let found = move |names: Vec<String>| badge(Tone::Good, &format!("Connected: {}", count(names.len(), "model")));
    let needs_help = move || settings.get().provider == "ollama" && runner.error.get().is_some();
    group(
        "stack",
        [
            input("Base URL (empty for the provider's own)", "text", None, model.bind(|it| &mut it.base_url)),
            input(
                "API key, for this base URL only",
                "password",
                None,
                Binding::new(move || settings.get().key(), set_key),
            ),
            checkbox("Remember the key in this browser, unencrypted", model.remembers_key),
            group("row", [button("Test the connection", "", test), live(move || maybe(names.get(), found))]),
            progress(runner, "Connecting…"),
            live(move || when(needs_help(), ollama_help)),
            group(
                "row",
                [
                    input("Model name", "text", Some("models"), model.bind(|it| &mut it.model)),
                    input("Checker for gate 2 (optional)", "text", Some("models"), model.bind(|it| &mut it.checker)),
                ],
            ),
            suggestions,
            target,
        ],
    )
}

fn ollama_help() -> AnyView {
    let origin = location().origin().unwrap_or_default();
    let why = "A browser lets a page call Ollama only if Ollama names that page (this rule is CORS), and a refusal looks \
               just like a server that is off. Quit Ollama, and start it like this:";
    group("stack", [prose("", why), listing(format!("OLLAMA_ORIGINS={origin} ollama serve"))])
}
