//! Share links: `#v1/VIEW/PAYLOAD`, where the payload is the view's texts as packed JSON.

use crate::host::{self, Outcome};
use crate::notice::Notices;
use crate::task::{Runner, publish};
use crate::ui::*;
use crate::work::{Texts, Work, belongs};
use leptos::prelude::*;

const VERSION: &str = "v1";
const DAMAGED: &str = "This link is damaged: it may have been cut short. Your work is unchanged.";
const NEWER: &str = "This link comes from a newer release of Proviso. Your work is unchanged.";

/// The view that a link's fragment opens, and its texts.
pub async fn decode(fragment: &str, views: &[&'static str]) -> Outcome<(&'static str, Texts)> {
    let [version, view, payload] = fragment.split('/').collect::<Vec<_>>()[..] else { return Err(DAMAGED.into()) };
    if version != VERSION {
        let is_newer = version.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok_and(|n| n > 1));
        return Err(if is_newer { NEWER } else { DAMAGED }.into());
    }
    let view = views.iter().find(|known| **known == view).ok_or(DAMAGED)?;
    let json: String = host::answer(host::unpack(payload)).await.map_err(|_| DAMAGED)?;
    let mut texts: Texts = host::read(&serde_json::from_str(&json).map_err(|_| DAMAGED)?).map_err(|_| DAMAGED)?;
    texts.retain(|name, _| belongs(name, view));
    Ok((view, texts))
}

/// Shows a link's texts, and offers to bring back any work that they replace.
pub fn open(texts: Texts, work: Work, notices: Notices) {
    let earlier: Vec<_> = texts.keys().map(|name| (name.clone(), untrack(|| work.get(name)))).collect();
    if earlier.iter().any(|(name, text)| text.as_ref().is_some_and(|text| *text != texts[name])) {
        let restore = move || earlier.iter().for_each(|(name, text)| work.set(name, text.clone()));
        notices.offer("This link replaced what you had here.", "Restore my work", restore);
    }
    texts.into_iter().for_each(|(name, text)| work.set(&name, Some(text)));
}

/// The button that makes a link to the current view, and its dialog.
pub fn share_button(view: RwSignal<&'static str>) -> AnyView {
    let (work, notices) = (expect_context::<Work>(), expect_context::<Notices>());
    let (runner, fragment) = (Runner::new(), RwSignal::new(None::<String>));
    let share = move || {
        let view = view.get_untracked();
        let json = serde_json::json!(work.of_view(view)).to_string();
        runner.start(async move |run| {
            let payload: String = host::answer(host::pack(&json)).await?;
            publish(run, fragment, format!("{VERSION}/{view}/{payload}"))?;
            host::show_dialog("share");
            Ok(())
        });
    };
    let copyable = move |label: &'static str, what: &'static str, text: String| {
        let shown = view! { <label class="field">{label}<input readonly prop:value=text.clone() /></label> };
        group("row end", [shown.into_any(), button(format!("Copy {what}"), "", move || notices.copy(what, &text))])
    };
    let body = live(move || {
        let (page, fragment) = (host::page_url(), fragment.get().unwrap_or_default());
        let size = r#"width="960" height="600""#;
        let frame = format!(r#"<iframe title="Proviso" {size} src="{page}?embed#{fragment}"></iframe>"#);
        group(
            "stack",
            [
                prose("muted", "The link holds the texts of this view. Nothing is uploaded, and no key goes into it."),
                copyable("Link", "the link", format!("{page}#{fragment}")),
                copyable("For slides and course pages", "the HTML", frame),
            ],
        )
    });
    group("contents", [button("Share", "", share), dialog("share", "Share", body)])
}
