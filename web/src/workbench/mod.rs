//! Code and a contract, checked as they are typed. Verify, Problems and Learn all show this.

mod check;
mod failure;
mod marks;
mod smt;

pub use check::Check;

use crate::report::{Property, Report};
use crate::ui::*;
use crate::work::Field;
use leptos::prelude::*;

/// Both texts can be edited.
pub fn workbench(code: Field, contract: Field) -> AnyView {
    let check = Check::new(code, Signal::derive(move || contract.get()));
    let marks = Memo::new(move |_| marks::in_contract(check));
    let text = editor("Contract", "contract", contract, marks.into(), check.cursor);
    let contract = card("Contract", span("muted small", "Python expressions, in TOML"), drop_zone(contract, text));
    beside_results(check, [code_card(check, span("muted small", "Python")), contract])
}

pub fn code_card(check: Check, tools: AnyView) -> AnyView {
    let marks = Memo::new(move |_| marks::in_code(check));
    card("Code", tools, drop_zone(check.code, editor("Python code", "python", check.code, marks.into(), check.cursor)))
}

pub fn beside_results(check: Check, cards: [AnyView; 2]) -> AnyView {
    let verdict = status(check.is_stale(), move || check.verdict());
    let results = [failure::failure(check), remarks(check), properties(check), smt::pane(check)];
    columns(cards, [verdict, group("stack results", results)])
}

fn again(check: Check) -> AnyView {
    group("row aside", [button("Check again", "", move || check.run_again()), span("", "for up to a minute")])
}

/// Why there is no verdict, and any warnings.
fn remarks(check: Check) -> AnyView {
    live(move || {
        if let Some(error) = check.runner.error.get() {
            return panel("What to fix", [alert(error)]);
        }
        let Report { status, mut diagnostics, .. } = check.report().unwrap_or_default();
        diagnostics.retain(|diagnostic| diagnostic.code != "counterexample");
        let retry = when(status == "unknown", || again(check));
        let parts = diagnostics.iter().map(|diagnostic| diagnostic.view());
        when(!diagnostics.is_empty(), || panel("Notes", parts.chain([retry])))
    })
}

fn property(property: &Property, report: &Report, is_open: bool) -> AnyView {
    let (tone, word) = match property.status.as_str() {
        "proved" => (Tone::Good, "proved"),
        "broken" => (Tone::Bad, "broken"),
        _ if is_open => (Tone::Idle, "checking"),
        _ => (Tone::Unsure, "unknown"),
    };
    let own = property.counterexample.as_ref().filter(|own| Some(*own) != report.counterexample.as_ref());
    let own = maybe(own, |own| fold("aside", "Its own counterexample", RwSignal::new(false), own.view()));
    finding(tone, word, &property.name, group("", [group("muted", [code(&property.formula)]), own]))
}

fn properties(check: Check) -> AnyView {
    live(move || {
        let Some(mut report) = check.report().filter(|report| !report.function.is_empty()) else { return nothing() };
        let each = check.each.get();
        let is_open = each.is_none() && report.status == "counterexample" && check.runner.is_busy.get();
        let trouble = each.iter().flat_map(|each| &each.diagnostics).find(|it| !report.diagnostics.contains(it));
        let trouble = maybe(trouble.filter(|it| it.code != "counterexample"), |it| group("aside", [it.view()]));
        // The second look may run out of time, and then knows less than the first.
        if let Some(each) = each.filter(|each| each.status == report.status) {
            report.properties = each.properties;
        }
        let rows = report.properties.iter().map(|own| property(own, &report, is_open));
        let assumed = when(report.status == "verified" && !report.assumptions.is_empty(), || {
            fold("aside", "What the proof assumes", RwSignal::new(false), bullets(&report.assumptions))
        });
        let is_undecided =
            report.status == "counterexample" && report.properties.iter().any(|it| it.status == "unknown");
        let retry = when(is_undecided && !is_open, || again(check));
        let time = span("muted small", format!("verdict in {}", duration(report.time_ms)));
        card("Properties", time, group("body", rows.chain([trouble, retry, assumed])))
    })
}
