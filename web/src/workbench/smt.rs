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

/// A term of the script, and the line of an editor that it stands for.
#[derive(Clone, Copy)]
struct Link<'a> {
    term: &'a str,
    cursor: RwSignal<Option<usize>>,
    line: usize,
}

/// Reads a comment such as `; t12 is a failure at line 3` or `; t13 is a failure at in_range`.
fn link<'a>(row: &'a str, check: Check, checked: &Checked) -> Option<Link<'a>> {
    let (term, meaning) = row.strip_prefix("; ")?.split_once(" is ")?;
    let (_, place) = meaning.rsplit_once(" at ")?;
    if let Some(line) = place.strip_prefix("line ").and_then(|line| line.parse().ok()) {
        return Some(Link { term, cursor: check.cursor, line });
    }
    let formula = &checked.report.properties.iter().find(|property| property.name == place)?.formula;
    let first = formula.lines().next()?;
    let line = checked.contract.lines().position(|line| line.contains(first))? + 1;
    Some(Link { term, cursor: check.contract_cursor, line })
}

fn script(text: &str, check: Check, checked: &Checked) -> AnyView {
    let links: Vec<_> = text.lines().take(LINE_LIMIT).filter_map(|row| link(row, check, checked)).collect();
    let source_of = |row| {
        let defined = str::strip_prefix(row, "(define-fun ").and_then(|rest| rest.split(' ').next());
        link(row, check, checked).or_else(|| links.iter().copied().find(|link| Some(link.term) == defined))
    };
    let rows = text.lines().take(LINE_LIMIT).map(|row| match source_of(row) {
        Some(Link { cursor, line, .. }) => {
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
        maybe(text.get().zip(check.checked.get_untracked()), |(text, checked)| {
            let listed = script(&text, check, &checked);
            let hint = prose("muted small grow", "Underlined rows are linked to lines of the editors, both ways.");
            let save = button("Download", "", move || host::download("obligations.smt2", &text));
            group("stack", [group("row", [hint, save]), listed])
        })
    });
    fold("card", "SMT-LIB", check.is_smt_open, group("body", [progress(runner, "Encoding…"), shown]))
}
