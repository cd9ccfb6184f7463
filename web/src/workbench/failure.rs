//! A counterexample: its values, its run step by step, and what can be done about it.

use super::check::{Check, Checked};
use crate::api;
use crate::host::{Outcome, Run, to_js};
use crate::notice::Notices;
use crate::report::fact;
use crate::task::{Runner, publish};
use crate::ui::*;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::json;

/// The code before and after a repair.
type Repaired = RwSignal<Option<(String, String)>>;

pub fn failure(check: Check) -> AnyView {
    let repaired: Repaired = RwSignal::new(None);
    let found = live(move || {
        let Some(checked) = check.checked.get() else { return nothing() };
        maybe(checked.report.counterexample.as_ref(), |example| {
            panel("The failing run", [example.view(), story(check), actions(check, repaired)])
        })
    });
    group("contents", [found, repair_diff(check, repaired)])
}

fn story(check: Check) -> AnyView {
    live(move || {
        let Some(feedback) = check.feedback.get() else { return nothing() };
        let cause = when(!feedback.root_cause.is_empty(), || prose("cause", &feedback.root_cause));
        let fix = maybe(feedback.suggested_fix.as_ref(), |fix| prose("muted", fix));
        let steps = feedback.trace.iter().map(|step| format!("line {}", step.line)).collect();
        let frame = live(move || {
            let step = check.step.get().and_then(|at| feedback.trace.get(at));
            maybe(step, |step| fact("Now", values(step.values())))
        });
        group("stack", [cause, fix, stepper(check.step, steps), frame])
    })
}

fn stepper(step: RwSignal<Option<usize>>, steps: Vec<String>) -> AnyView {
    let Some(last) = steps.len().checked_sub(1) else { return nothing() };
    let position = move || match step.get().filter(|at| *at <= last) {
        Some(at) => format!("Step {} of {}, {}", at + 1, last + 1, steps[at]),
        None => count(last + 1, "step"),
    };
    let back = move || step.update(|at| *at = Some(at.map_or(last, |at| at.saturating_sub(1))));
    let forward = move || step.update(|at| *at = Some(at.map_or(0, |at| last.min(at + 1))));
    let slider = view! {
        <input
            type="range"
            aria-label="Step of the failing run"
            max=last.to_string()
            prop:value=move || step.get().unwrap_or(last).to_string()
            on:input=move |event| step.set(event_target_value(&event).parse().ok())
        />
        <span class="muted small" aria-live="polite">{position}</span>
    };
    group("row stepper", [button("Back", "", back), button("Step", "", forward), slider.into_any()])
}

#[derive(Deserialize)]
struct Repair {
    status: String,
    code: Option<String>,
    message: String,
}

#[derive(Clone, Deserialize)]
struct Replay {
    outcome: String,
    message: String,
}

impl Replay {
    fn view(self) -> AnyView {
        let (tone, word) =
            if self.outcome == "violated" { (Tone::Bad, "fails there too") } else { (Tone::Unsure, "not confirmed") };
        finding(tone, word, "On CPython", prose("muted", &self.message))
    }
}

async fn repair(run: &Run, checked: Checked) -> Outcome<(String, String)> {
    match api::typed(api::repair(&checked.code, &to_js(&checked.spec), run.options(json!({}))).await)? {
        Repair { status, code: Some(code), .. } if status == "repaired" => Ok((checked.code, code)),
        failed => Err(format!("Not repaired: {}", failed.message)),
    }
}

fn actions(check: Check, repaired: Repaired) -> AnyView {
    let replayed = RwSignal::new(None::<Replay>);
    let (runner, notices) = (Runner::new(), expect_context::<Notices>());
    let mend = move || {
        let Some(checked) = untrack(|| check.current()) else { return };
        runner.start(async move |run| {
            let (before, after) = repair(run, checked).await?;
            // Never over text that was typed meanwhile.
            if run.is_wanted() && check.code.now() == before {
                check.code.set(&after);
            }
            publish(run, repaired, (before, after))
        });
    };
    let replay = move || {
        let Some(Checked { code, spec, result, .. }) = check.checked.get_untracked() else { return };
        runner.start(async move |run| {
            let options = run.python_options(&to_js(&json!({})));
            let call = api::replay(&code, to_js(&spec), to_js(&result["counterexample"]), options);
            publish(run, replayed, api::typed(call.await)?)
        });
    };
    let export = move || {
        let Some(Checked { code, spec, result, .. }) = check.checked.get_untracked() else { return };
        match api::typed::<String>(api::to_pytest(&code, to_js(&spec), to_js(&result["counterexample"]))) {
            Ok(test) => notices.copy("a pytest test", &test),
            Err(error) => notices.say(error),
        }
    };
    let buttons = [
        button("Repair", "primary", mend),
        button("Replay on CPython", "", replay),
        button("Copy as pytest", "", export),
    ];
    group(
        "stack",
        [group("row", buttons), progress(runner, "Working…"), live(move || maybe(replayed.get(), Replay::view))],
    )
}

/// Stays while the code is what the repair made it.
fn repair_diff(check: Check, repaired: Repaired) -> AnyView {
    live(move || {
        maybe(repaired.get().filter(|(_, after)| *after == check.code.get()), |(before, after)| {
            let changes = group("body", [diff(&before, &after)]);
            card("Verified repair", button("Undo", "quiet", move || check.code.set(&before)), changes)
        })
    })
}
