//! Buttons and form fields.

use super::{group, live, span};
use crate::host::{self, Outcome};
use crate::notice::Notices;
use crate::task::Runner;
use crate::work::Field;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen::JsValue;

#[derive(Clone)]
pub struct Handler(Arc<dyn Fn() + Send + Sync>);

impl Handler {
    pub fn new(act: impl Fn() + Send + Sync + 'static) -> Handler {
        Handler(Arc::new(act))
    }

    pub fn run(&self) {
        (self.0)()
    }
}

/// A text that a control shows and changes.
#[derive(Clone)]
pub struct Binding {
    get: Arc<dyn Fn() -> String + Send + Sync>,
    set: Arc<dyn Fn(String) + Send + Sync>,
}

impl Binding {
    pub fn new(
        get: impl Fn() -> String + Send + Sync + 'static,
        set: impl Fn(String) + Send + Sync + 'static,
    ) -> Binding {
        Binding { get: Arc::new(get), set: Arc::new(set) }
    }
}

impl From<Field> for Binding {
    fn from(field: Field) -> Binding {
        Binding::new(move || field.get(), move |text| field.set(text))
    }
}

impl From<RwSignal<String>> for Binding {
    fn from(signal: RwSignal<String>) -> Binding {
        Binding::new(move || signal.get(), move |text| signal.set(text))
    }
}

pub fn button(label: impl Into<String>, class: &'static str, act: impl Fn() + Send + Sync + 'static) -> AnyView {
    button_with(label.into().into_any(), class, Handler::new(act))
}

pub fn button_with(label: AnyView, class: &'static str, action: Handler) -> AnyView {
    view! { <button type="button" class=class on:click=move |_| action.run()>{label}</button> }.into_any()
}

/// One of a set of buttons, of which one is chosen.
pub fn option(label: AnyView, is_chosen: Signal<bool>, action: Handler) -> AnyView {
    let pressed = move || is_chosen.get().to_string();
    view! { <button type="button" class="option" aria-pressed=pressed on:click=move |_| action.run()>{label}</button> }
        .into_any()
}

/// Starts a run, and turns into Stop while it lasts.
pub fn start_stop(label: &'static str, runner: Runner, start: impl Fn() + Send + Sync + 'static) -> AnyView {
    let text = live(move || if runner.is_busy.get() { "Stop" } else { label }.into_any());
    let toggle = move || if runner.is_busy.get_untracked() { runner.stop() } else { start() };
    button_with(text, "primary", Handler::new(toggle))
}

/// `kind` is the input's type; `list` names a `datalist` of suggestions.
pub fn input(label: &str, kind: &'static str, list: Option<&'static str>, Binding { get, set }: Binding) -> AnyView {
    view! {
        <label class="field">
            {label.to_string()}
            <input
                type=kind
                list=list
                autocomplete="off"
                spellcheck="false"
                prop:value=move || get()
                on:input=move |event| set(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

pub fn text_area(label: &'static str, Binding { get, set }: Binding) -> AnyView {
    let changed = move |event| set(event_target_value(&event));
    view! { <textarea aria-label=label rows="3" prop:value=move || get() on:input=changed /> }.into_any()
}

/// `choices` pairs each value with its label.
pub fn select(label: &str, choices: Vec<(String, String)>, Binding { get, set }: Binding) -> AnyView {
    let choice = |(value, text): (String, String)| {
        let (get, own) = (get.clone(), value.clone());
        view! { <option value=value prop:selected=move || get() == own>{text}</option> }
    };
    let choices: Vec<_> = choices.into_iter().map(choice).collect();
    let changed = move |event| set(event_target_value(&event));
    let label = label.to_string();
    view! { <label class="field">{label.clone()}<select aria-label=label on:change=changed>{choices}</select></label> }
        .into_any()
}

pub fn checkbox(label: &'static str, is_on: RwSignal<bool>) -> AnyView {
    let changed = move |event| is_on.set(event_target_checked(&event));
    view! { <label class="check"><input type="checkbox" prop:checked=move || is_on.get() on:change=changed />{label}</label> }
        .into_any()
}

/// Puts the file that `event` dropped or chose into `field`.
fn take_file(event: &JsValue, field: Field, notices: Notices) {
    let reading = host::answer::<Option<String>>(host::read_file(event));
    leptos::task::spawn_local(async move {
        match reading.await {
            Ok(text) => text.into_iter().for_each(|text| field.set(text)),
            Err(error) => notices.say(error),
        }
    });
}

pub fn file_button(label: &'static str, field: Field) -> AnyView {
    let notices = expect_context();
    let chosen = move |event: leptos::ev::Event| take_file(&event, field, notices);
    group("", [view! { <label class="button quiet">{label}<input type="file" on:change=chosen /></label> }.into_any()])
}

/// A file dropped on `body` becomes the text of `field`.
pub fn drop_zone(field: Field, body: AnyView) -> AnyView {
    let notices = expect_context();
    let dropped = move |event: leptos::ev::DragEvent| {
        event.prevent_default();
        take_file(&event, field, notices);
    };
    view! { <div on:dragover=|event| event.prevent_default() on:drop=dropped>{body}</div> }.into_any()
}

/// Fills `fields` with an example's texts. If that replaces the user's own, it offers them back.
pub fn example_picker(label: &str, examples: Vec<(String, Vec<String>)>, fields: Vec<Field>) -> AnyView {
    let notices = expect_context::<Notices>();
    let titles = examples.iter().map(|(title, _)| (title.clone(), title.clone()));
    let choices = [(String::new(), "Your own".into())].into_iter().chain(titles).collect();
    let (examples, fields) = (StoredValue::new(examples), StoredValue::new(fields));
    let texts = move || fields.get_value().into_iter().map(Field::get).collect::<Vec<_>>();
    let fill = move |texts: &[String]| fields.get_value().iter().zip(texts).for_each(|(field, text)| field.set(text));
    let shown = move || {
        let texts = texts();
        let found = examples.get_value().into_iter().find(|(_, own)| *own == texts);
        found.map_or(String::new(), |(title, _)| title)
    };
    let pick = move |title: String| {
        let (earlier, is_own) = untrack(|| (texts(), shown().is_empty()));
        let Some((_, own)) = examples.get_value().into_iter().find(|(own, _)| *own == title) else { return };
        fill(&own);
        if is_own {
            notices.offer("The example replaced what you had here.", "Restore my work", move || fill(&earlier));
        }
    };
    select(label, choices, Binding::new(shown, pick))
}

/// Fixed choices for `select`.
pub fn choices<const N: usize>(pairs: [(&str, &str); N]) -> Vec<(String, String)> {
    pairs.map(|(value, label)| (value.into(), label.into())).into()
}

/// A row of buttons, one for each value that `field` can take.
pub fn switch(field: Field, pairs: &[(&'static str, &str)]) -> AnyView {
    let one = |&(value, label): &(&'static str, &str)| {
        option(span("", label), Signal::derive(move || field.get() == value), Handler::new(move || field.set(value)))
    };
    group("chips", pairs.iter().map(one))
}

/// The whole number in a field that `label` names.
pub fn whole_number(label: &str, text: &str) -> Outcome<u32> {
    text.trim().parse().map_err(|_| format!("“{label}” must be a whole number."))
}
