//! The SMT-LIB that Z3 is asked, with each possible failure linked to its line of code.

use super::check::{Check, Checked};
use crate::api;
use crate::host::{self, to_js};
use crate::task::{Runner, publish};
use crate::ui::*;
use leptos::prelude::*;
use serde_json::json;

/// More would stall the page; the download has it all.
const LINE_LIMIT: usize = 1500;

/// The term and the place of a comment such as `; t12 is a failure at line 3` or `; t13 is a failure at in_range`.
fn link<'a>(row: &'a str, checked: &Checked) -> Option<(&'a str, Place)> {
    let (term, meaning) = row.strip_prefix("; ")?.split_once(" is ")?;
    let (_, place) = meaning.rsplit_once(" at ")?;
    if let Some(line) = place.strip_prefix("line ").and_then(|line| line.parse().ok()) {
        return Some((term, ("python", line)));
    }
    let first = checked.report.properties.iter().find(|property| property.name == place)?.formula.lines().next()?;
    Some((term, ("contract", checked.contract.lines().position(|line| line.contains(first))? + 1)))
}

fn script(text: &str, cursor: RwSignal<Option<Place>>, checked: &Checked) -> AnyView {
    let links: Vec<_> = text.lines().take(LINE_LIMIT).filter_map(|row| link(row, checked)).collect();
    let source_of = |row| {
        let defined = str::strip_prefix(row, "(define-fun ").and_then(|rest| rest.split(' ').next());
        link(row, checked).or_else(|| links.iter().copied().find(|(term, _)| Some(*term) == defined))
    };
    let rows = text.lines().take(LINE_LIMIT).map(|row| match source_of(row) {
        Some((_, place)) => {
            let is_chosen = Signal::derive(move || cursor.get() == Some(place));
            option(span("", row), is_chosen, Handler::new(move || cursor.set(Some(place))))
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
        maybe(text.get().zip(check.checked.get_untracked()), |(text, checked)| {
            let listed = script(&text, check.cursor, &checked);
            let hint = prose("muted small grow", "Underlined rows are linked to lines of the editors, both ways.");
            let save = button("Download", "", move || host::download("obligations.smt2", &text));
            group("stack", [group("row", [hint, save]), listed])
        })
    });
    fold("card", "SMT-LIB", check.is_smt_open, group("body", [progress(runner, "Encoding…"), shown]))
}
