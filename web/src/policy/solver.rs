//! The questions about a policy that need Z3: a fix for the facts, analysis and comparison.

use super::rules::{Compliance, listed};
use super::{Desk, facts};
use crate::api;
use crate::host::{Outcome, to_js};
use crate::report::{pairs, plain};
use crate::task::{Runner, on_pause, publish};
use crate::ui::*;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Clone, Deserialize)]
struct Suggestion {
    changes: Vec<Change>,
    conflict: Vec<String>,
}

#[derive(Clone, Deserialize)]
struct Change {
    name: String,
    #[serde(default)]
    from: Value,
    to: Value,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Analysis {
    consistent: bool,
    conflict: Vec<String>,
    redundant: Vec<Finding>,
    never_fires: Vec<Finding>,
    never_fails: Vec<String>,
    unused_variables: Vec<String>,
    undecided: Vec<String>,
}

#[derive(Clone, Deserialize)]
struct Finding {
    name: String,
    because: Vec<String>,
}

#[derive(Clone, Deserialize)]
struct Comparison {
    relation: String,
    differences: Vec<Difference>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    facts: Map<String, Value>,
    allowed_by: String,
    violates: Vec<String>,
}

pub(super) fn suggestion(desk: Desk, checked: Memo<Outcome<Compliance>>) -> AnyView {
    let (runner, found) = (Runner::new(), RwSignal::new(None::<Suggestion>));
    Effect::new(move || {
        let _ = (desk.text.get(), desk.facts.get());
        runner.reset();
        found.set(None);
    });
    let ask = move || {
        runner.start(async move |run| {
            let facts = to_js(&facts::parse(&desk.facts.now())?);
            publish(run, found, api::typed(desk.current()?.suggest(&facts, run.options(json!({}))).await)?)
        })
    };
    let answer = move |Suggestion { changes, conflict }| {
        if changes.is_empty() {
            return prose("", &format!("No facts can comply: {} conflict.", listed(&conflict)));
        }
        let was = |from: &Value| if from.is_null() { "not given".into() } else { plain(from) };
        let lines = changes.iter().map(|it| code(format!("{}: {} → {}", it.name, was(&it.from), plain(&it.to))));
        let lines = group("values grow", lines);
        let apply = move || facts::change(desk.facts, changes.iter().map(|it| (it.name.clone(), it.to.clone())));
        group("row", [span("label", "Suggested fix"), lines, button("Apply", "primary", apply)])
    };
    let offer = move || {
        group(
            "row",
            [prose("muted grow", "Find the fewest changes that comply."), button("Suggest a fix", "primary", ask)],
        )
    };
    let is_needed = Memo::new(move |_| checked.read().as_ref().is_ok_and(|it| it.status != "compliant"));
    live(move || {
        when(is_needed.get(), || {
            group("card body stack", [found.get().map_or_else(offer, answer), progress(runner, "Solving…")])
        })
    })
}

impl Analysis {
    fn view(&self) -> AnyView {
        if !self.consistent {
            let why = format!("No facts can meet these together: {}.", listed(&self.conflict));
            return finding(Tone::Bad, "inconsistent", "The rules conflict", prose("muted", &why));
        }
        let flaw = |word, name: &str, why: &str| finding(Tone::Unsure, word, name, prose("muted small", why));
        let given = |it: &Finding| {
            if it.because.is_empty() { String::new() } else { format!(", given {}", listed(&it.because)) }
        };
        let mut rows = vec![finding(Tone::Good, "consistent", "Some facts meet every rule", nothing())];
        rows.extend(
            self.redundant.iter().map(|it| flaw("redundant", &it.name, &format!("It always holds{}.", given(it)))),
        );
        rows.extend(
            self.never_fires
                .iter()
                .map(|it| flaw("never fires", &it.name, &format!("Its condition cannot be met{}.", given(it)))),
        );
        rows.extend(self.never_fails.iter().map(|name| flaw("never fails", name, "It holds whatever the facts.")));
        rows.extend(self.unused_variables.iter().map(|name| flaw("unused", name, "No rule mentions this variable.")));
        rows.extend(
            self.undecided.iter().map(|name| flaw("undecided", name, "The solver could not finish examining it.")),
        );
        if rows.len() == 1 {
            rows.push(prose("muted small", "No rule is redundant or idle, and every variable is used."));
        }
        group("", rows)
    }
}

/// Once asked for, the analysis follows the edits.
pub fn analysis(desk: Desk) -> AnyView {
    let (runner, found, is_wanted) = (Runner::new(), RwSignal::new(None::<Analysis>), RwSignal::new(false));
    let ask = move || {
        found.set(None);
        if is_wanted.get_untracked() {
            runner.start(async move |run| {
                publish(run, found, api::typed(desk.current()?.analyze(run.options(json!({}))).await)?)
            });
        }
    };
    on_pause(move || drop(desk.text.get()), ask);
    let start = button("Analyze", "", move || {
        is_wanted.set(true);
        ask();
    });
    let hint = "Z3 looks for rules that conflict, are redundant, or can never fire or fail.";
    let body = live(move || found.get().map_or_else(|| prose("muted", hint), |found| found.view()));
    card("Analysis", start, group("body stack", [body, progress(runner, "Solving…")]))
}

impl Difference {
    pub fn view(&self) -> AnyView {
        let other = if self.allowed_by == "first" { "second" } else { "first" };
        let story = format!(
            "The {} allows these facts. In the {other} they break {}.",
            self.allowed_by,
            listed(&self.violates)
        );
        group("stack difference", [prose("", &story), values(pairs(&self.facts))])
    }
}

pub fn comparison(first: Desk, second: Desk) -> AnyView {
    let (runner, found) = (Runner::new(), RwSignal::new(None::<Comparison>));
    let ask = move || {
        runner.start(async move |run| {
            let (first, second) = (first.current()?, second.current()?);
            publish(run, found, api::typed(first.compare(&second, run.options(json!({}))).await)?)
        })
    };
    on_pause(move || drop((first.text.get(), second.text.get())), ask);
    let current = move || found.get().filter(|_| runner.error.read().is_none());
    let verdict = status(runner.is_busy.into(), move || match current().map(|found| found.relation).as_deref() {
        Some("equivalent") => Verdict::new(
            Tone::Good,
            "Equivalent",
            "Both allow exactly the same facts. Edit either to see a difference.",
        ),
        Some("stricter") => {
            Verdict::new(Tone::Unsure, "The first is stricter", "The second allows all that the first does, and more.")
        }
        Some("looser") => {
            Verdict::new(Tone::Unsure, "The first is looser", "The first allows all that the second does, and more.")
        }
        Some(_) => Verdict::new(Tone::Unsure, "Incomparable", "Each allows facts that the other does not."),
        None => match runner.error.get() {
            Some(error) => Verdict::new(Tone::Unsure, "Cannot be compared", error),
            None => Verdict::new(Tone::Idle, "Comparing…", ""),
        },
    });
    let differences = live(move || {
        let differences = current().map(|found| found.differences).unwrap_or_default();
        when(!differences.is_empty(), || panel("Facts that tell them apart", differences.iter().map(Difference::view)))
    });
    let editors = group("even", [columns([first.editor("First policy")], [second.editor("Second policy")])]);
    group("stack", [verdict, editors, differences])
}
