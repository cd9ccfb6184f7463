//! The one passing message of the page, and the progress of large downloads.

use crate::host;
use crate::ui::*;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::Closure;

#[derive(Clone)]
struct Message {
    text: String,
    action: Option<(&'static str, Handler)>,
}

#[derive(Clone, Copy)]
pub struct Notices(RwSignal<Option<Message>>);

impl Notices {
    pub fn new() -> Notices {
        Notices(RwSignal::new(None))
    }

    pub fn say(self, text: impl Into<String>) {
        self.0.set(Some(Message { text: text.into(), action: None }));
    }

    pub fn offer(self, text: &str, label: &'static str, act: impl Fn() + Send + Sync + 'static) {
        self.0.set(Some(Message { text: text.into(), action: Some((label, Handler::new(act))) }));
    }

    /// Copies `text`, and says how that went.
    pub fn copy(self, what: &'static str, text: &str) {
        let copying = host::settle(host::copy(text));
        spawn_local(async move {
            self.say(match copying.await {
                Ok(_) => format!("Copied {what}."),
                Err(_) => format!("The browser would not copy {what}. Select the text and copy it yourself."),
            });
        });
    }

    pub fn view(self) -> AnyView {
        let toast = live(move || {
            maybe(self.0.get(), |Message { text, action }| {
                let action = maybe(action, |(label, action)| {
                    button(label, "primary", move || {
                        self.0.set(None);
                        action.run();
                    })
                });
                group("toast", [span("", text), action, button("Dismiss", "quiet", move || self.0.set(None))])
            })
        });
        view! { <aside class="toasts" aria-label="Messages" aria-live="polite">{downloads()}{toast}</aside> }.into_any()
    }
}

fn downloads() -> AnyView {
    let (part, done) = (RwSignal::new(None::<String>), RwSignal::new(0.0));
    let hear = move |name: String, fraction: f64| {
        let name = (fraction < 1.0).then_some(name);
        if part.get_untracked() != name {
            part.set(name);
        }
        done.set(fraction);
    };
    host::watch_downloads(Closure::<dyn Fn(String, f64)>::new(hear).into_js_value());
    live(move || {
        maybe(part.get(), |name| {
            let text = format!("Loading {name}");
            view! { <label class="toast">{text}<progress max="1" prop:value=move || done.get() /></label> }.into_any()
        })
    })
}
