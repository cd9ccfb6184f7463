//! The SMT-LIB that Z3 is asked, with each possible failure linked to its line of code.

use super::check::Check;
use crate::api;
use crate::host::{self, to_js};
use crate::task::{Runner, publish};
use crate::ui::*;
use leptos::prelude::*;
use serde_json::json;

/// More would stall the page; the download has it all.
const LINE_LIMIT: usize = 1500;

/// The term and the source line of a comment such as `; t12 is a failure at line 3`.
fn link(text: &str) -> Option<(&str, usize)> {
    let (term, line) = text.strip_prefix("; ")?.split_once(" is a failure at line ")?;
    Some((term, line.parse().ok()?))
}

fn script(text: &str, cursor: RwSignal<Option<usize>>) -> AnyView {
    let links: Vec<_> = text.lines().filter_map(link).collect();
    let source_of = |row: &str| {
        let defined = row.strip_prefix("(define-fun ").and_then(|rest| rest.split(' ').next());
        link(row).or_else(|| links.iter().copied().find(|(term, _)| Some(*term) == defined)).map(|(_, line)| line)
    };
    let rows = text.lines().take(LINE_LIMIT).map(|row| match source_of(row) {
        Some(line) => {
            let is_chosen = Signal::derive(move || cursor.get() == Some(line));
            option(span("", row), is_chosen, Handler::new(move || cursor.set(Some(line))))
        }
        None => span(if row.starts_with(';') { "muted" } else { "" }, row),
    });
    let rest = text.lines().count().saturating_sub(LINE_LIMIT);
    group("listing lines", rows.chain([when(rest > 0, || span("muted", format!("; and {rest} more lines")))]))
}

pub fn pane(check: Check) -> AnyView {
    let (runner, text) = (Runner::new(), RwSignal::new(None::<String>));
    Effect::new(move || {
        text.set(None);
        runner.reset();
        if let Some(checked) = check.checked.get().filter(|_| check.is_smt_open.get()) {
            runner.start(async move |run| {
                let encoded = api::encode_method(&checked.code, &to_js(&checked.spec), run.options(json!({}))).await;
                publish(run, text, api::typed(encoded)?)
            });
        }
    });
    let shown = live(move || {
        maybe(text.get(), |text| {
            let listed = script(&text, check.cursor);
            let hint = prose("muted grow", "Pick an underlined row to see its line, or a line to see its rows.");
            let save = button("Download", "", move || host::download("obligations.smt2", &text));
            group("stack", [group("row", [hint, save]), listed])
        })
    });
    fold("card", "SMT-LIB", check.is_smt_open, group("body", [progress(runner, "Encoding…"), shown]))
}
