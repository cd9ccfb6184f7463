//! The frame of the page: tabs, links, theme and releases.

use crate::host::{self, listener};
use crate::model::{self, Model};
use crate::notice::Notices;
use crate::share;
use crate::ui::*;
use crate::views::{TABS, Tab};
use crate::work::{Field, Work};
use leptos::prelude::*;
use leptos::task::spawn_local;

pub fn app() -> AnyView {
    let (work, notices) = (Work::new(), Notices::new());
    provide_context(work);
    provide_context(notices);
    provide_context(Model::load());
    // No tab is drawn until the address has been read, so a link's texts are the first to be checked.
    let current = RwSignal::new("");
    host::watch_fragment(listener(move |fragment| {
        spawn_local(follow(fragment.as_str().unwrap_or_default().into(), current, work, notices));
    }));
    let offer = move |_| notices.offer("A new release is ready.", "Reload", host::switch_release);
    host::watch_releases(listener(offer));
    let theme = theme_button();
    let (class, top) = if host::is_embedded() { ("embed", embed_bar()) } else { ("", bar(current, theme)) };
    let pages: Vec<_> = TABS.iter().map(|tab| page(tab, current)).collect();
    view! { <div class=class>{top}<main>{pages}</main>{model::settings_dialog()}{notices.view()}</div> }.into_any()
}

async fn follow(fragment: String, current: RwSignal<&'static str>, work: Work, notices: Notices) {
    let ids: Vec<_> = TABS.iter().map(|tab| tab.id).collect();
    if fragment.is_empty() || ids.contains(&fragment.as_str()) {
        return current.set(ids.iter().find(|id| **id == fragment).unwrap_or(&ids[0]));
    }
    match share::decode(&fragment, &ids).await {
        Ok((view, texts)) => {
            share::open(texts, work, notices);
            current.set(view);
        }
        Err(error) => {
            notices.say(error);
            current.update(|view| *view = if view.is_empty() { ids[0] } else { view });
        }
    }
    // Otherwise a reload would put the link over what has been typed since.
    if !host::is_embedded() {
        host::replace_fragment(current.get_untracked());
    }
}

/// A tab is drawn when first opened and then kept, so that its runs go on behind the others.
fn page(tab: &'static Tab, current: RwSignal<&'static str>) -> AnyView {
    let was_opened = Memo::new(move |was: Option<&bool>| was == Some(&true) || current.get() == tab.id);
    let body = live(move || when(was_opened.get(), || untrack(tab.draw)));
    view! { <div class="page" data-view=tab.id hidden=move || current.get() != tab.id>{body}</div> }.into_any()
}

fn theme_button() -> AnyView {
    let theme = Field::new("page.theme", "");
    let is_dark = Memo::new(move |_| host::apply_theme(&theme.get()));
    is_dark.get_untracked();
    let label = live(move || if is_dark.get() { "Light" } else { "Dark" }.into_any());
    button_with(label, "quiet", Handler::new(move || theme.set(if is_dark.get_untracked() { "light" } else { "dark" })))
}

fn bar(current: RwSignal<&'static str>, theme: AnyView) -> AnyView {
    let link = |tab: &'static Tab| {
        let is_current = move || (current.get() == tab.id).then_some("page");
        view! { <a href=format!("#{}", tab.id) aria-current=is_current>{tab.title}</a> }
    };
    view! {
        <header class="bar">
            <a class="brand" href="#verify"><img src="app/icon.svg" alt="" />"Proviso"</a>
            <nav aria-label="Views">{TABS.iter().map(link).collect::<Vec<_>>()}</nav>
            {group("row", [theme, model::settings_button(), share::share_button(current)])}
        </header>
    }
    .into_any()
}

fn embed_bar() -> AnyView {
    let address = host::page_url() + &location_hash().map_or(String::new(), |fragment| format!("#{fragment}"));
    view! { <header class="open"><a href=address target="_blank" rel="noopener">"Open in Proviso"</a></header> }
        .into_any()
}
