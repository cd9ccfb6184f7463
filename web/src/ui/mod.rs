//! The pieces that views are made of. Each returns an `AnyView`, which keeps the build quick and the wasm small.
//! All text goes in as text nodes: nothing here writes HTML.

mod controls;
mod diff;
mod editor;

pub use controls::*;
pub use diff::diff;
pub use editor::{Marks, Note, Place, Underline, editor, plain_editor};

use crate::task::Runner;
use leptos::prelude::*;
use std::sync::Arc;

/// How a verdict reads. Each has a sign as well as a colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Good,
    Bad,
    Unsure,
    Idle,
}

impl Tone {
    pub fn class(self) -> &'static str {
        ["good", "bad", "unsure", "idle"][self as usize]
    }

    pub fn of(is_good: bool) -> Tone {
        if is_good { Tone::Good } else { Tone::Bad }
    }

    pub fn glyph(self) -> &'static str {
        ["✓", "✕", "?", "–"][self as usize]
    }

    pub fn sign(self) -> AnyView {
        let sign = self.glyph();
        view! { <span class=format!("sign {}", self.class()) aria-hidden="true">{sign}</span> }.into_any()
    }
}

pub fn nothing() -> AnyView {
    ().into_any()
}

pub fn maybe<T>(value: Option<T>, draw: impl FnOnce(T) -> AnyView) -> AnyView {
    value.map_or_else(nothing, draw)
}

pub fn when(is_shown: bool, draw: impl FnOnce() -> AnyView) -> AnyView {
    if is_shown { draw() } else { nothing() }
}

/// Draws again when a signal that `draw` reads changes.
pub fn live(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(draw: Arc<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        // Leptos would patch the old nodes, which hands one editor's element to the next. A new key rebuilds them.
        let count = std::sync::atomic::AtomicUsize::new(0);
        (move || {
            let drawn = draw();
            match count.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 2 {
                0 => leptos::either::Either::Left(drawn),
                _ => leptos::either::Either::Right(drawn),
            }
        })
        .into_any()
    }
    erased(Arc::new(draw))
}

/// Hides `body` rather than drop it, so that its runs go on.
pub fn kept(is_shown: Signal<bool>, body: AnyView) -> AnyView {
    view! { <div hidden=move || !is_shown.get()>{body}</div> }.into_any()
}

pub fn group(class: &str, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    fn erased(class: String, children: Vec<AnyView>) -> AnyView {
        view! { <div class=class>{children}</div> }.into_any()
    }
    erased(class.into(), children.into_iter().collect())
}

pub fn span(class: &'static str, text: impl Into<String>) -> AnyView {
    let text: String = text.into();
    view! { <span class=class>{text}</span> }.into_any()
}

pub fn code(text: impl Into<String>) -> AnyView {
    let text: String = text.into();
    view! { <code>{text}</code> }.into_any()
}

pub fn listing(text: impl Into<String>) -> AnyView {
    let text: String = text.into();
    view! { <pre class="listing">{text}</pre> }.into_any()
}

/// A paragraph in which backticks mark code.
pub fn prose(class: &'static str, text: &str) -> AnyView {
    let parts = text.split('`').enumerate().map(|(at, part)| if at % 2 == 1 { code(part) } else { span("", part) });
    view! { <p class=class>{parts.collect::<Vec<_>>()}</p> }.into_any()
}

pub fn badge(tone: Tone, text: &str) -> AnyView {
    group(&format!("badge {}", tone.class()), [tone.sign(), span("", text)])
}

/// A line of a checklist: what was checked, the details, and how it went.
pub fn finding(tone: Tone, status: &str, name: &str, details: AnyView) -> AnyView {
    group("finding", [span("name", name), badge(tone, status), group("details", [details])])
}

pub fn bullets(items: &[String]) -> AnyView {
    let items: Vec<_> = items.iter().map(|item| view! { <li>{prose("", item)}</li> }).collect();
    view! { <ul>{items}</ul> }.into_any()
}

/// Names with their values, as code.
pub fn values(pairs: impl IntoIterator<Item = (String, String)>) -> AnyView {
    group("values", pairs.into_iter().map(|(name, value)| code(format!("{name} = {value}"))))
}

pub fn heading(title: &str, lead: &str, tools: AnyView) -> AnyView {
    let title = view! { <h1>{title.to_string()}</h1> }.into_any();
    group("heading", [group("grow", [title, prose("muted", lead)]), tools])
}

pub fn card(title: &str, tools: AnyView, body: AnyView) -> AnyView {
    view! { <section class="card"><header><h2>{title.to_string()}</h2>{tools}</header>{body}</section> }.into_any()
}

/// A card of stacked parts.
pub fn panel(title: &str, parts: impl IntoIterator<Item = AnyView>) -> AnyView {
    card(title, nothing(), group("body stack", parts))
}

pub fn columns(left: impl IntoIterator<Item = AnyView>, right: impl IntoIterator<Item = AnyView>) -> AnyView {
    group("columns", [group("stack", left), group("stack", right)])
}

/// A part that stays folded until it is opened.
pub fn fold(class: &'static str, title: &str, is_open: RwSignal<bool>, body: AnyView) -> AnyView {
    let toggled =
        move |event: leptos::ev::Event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! { <details class=class on:toggle=toggled><summary>{title.to_string()}</summary>{body}</details> }.into_any()
}

pub fn dialog(id: &'static str, title: &'static str, body: AnyView) -> AnyView {
    view! {
        <dialog id=id aria-label=title>
            <form method="dialog" class="row">
                <h2 class="grow">{title}</h2>
                <button class="quiet">"Close"</button>
            </form>
            {body}
        </dialog>
    }
    .into_any()
}

/// What a verdict region says.
#[derive(Clone, PartialEq)]
pub struct Verdict {
    pub tone: Tone,
    pub title: String,
    pub detail: String,
}

impl Verdict {
    pub fn new(tone: Tone, title: impl Into<String>, detail: impl Into<String>) -> Verdict {
        Verdict { tone, title: title.into(), detail: detail.into() }
    }
}

/// The region that screen readers announce. While `is_busy`, it is dimmed as out of date.
pub fn status(is_busy: Signal<bool>, verdict: impl Fn() -> Verdict + Send + Sync + 'static) -> AnyView {
    fn erased(is_busy: Signal<bool>, verdict: Memo<Verdict>) -> AnyView {
        let body = live(move || {
            let Verdict { tone, title, detail } = verdict.get();
            let words = group("grow", [span("title", title), prose("", &detail)]);
            group(&format!("verdict {}", tone.class()), [tone.sign(), words])
        });
        view! { <div role="status" aria-busy=move || is_busy.get().to_string()>{body}</div> }.into_any()
    }
    erased(is_busy, Memo::new(move |_| verdict()))
}

pub fn alert(text: String) -> AnyView {
    view! { <pre class="alert" role="alert">{text}</pre> }.into_any()
}

/// That `runner` is at work, or why it failed.
pub fn progress(runner: Runner, doing: &'static str) -> AnyView {
    live(move || if runner.is_busy.get() { span("working", doing) } else { maybe(runner.error.get(), alert) })
}

pub fn duration(ms: f64) -> String {
    match ms {
        ..1.0 => "under 1 ms".into(),
        ..1000.0 => format!("{} ms", ms.round() as u32),
        _ => format!("{}.{} s", ms as u32 / 1000, ms as u32 % 1000 / 100),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
