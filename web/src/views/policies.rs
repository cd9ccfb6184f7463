//! Rules over typed facts: check, analyse, compare, and write them from prose.

use crate::api;
use crate::content::{CONTENT, Example};
use crate::host::{self, message};
use crate::model::Model;
use crate::notice::Notices;
use crate::policy::Desk;
use crate::policy::solver::{Difference, analysis, comparison};
use crate::task::{Runner, publish};
use crate::ui::*;
use crate::work::Field;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::json;

const PROSE: &str = "A refund is at most $500. A refund over $100 needs a receipt. Nothing is refunded after 30 days.";

#[derive(Clone, Deserialize)]
struct Formalised {
    status: String,
    message: String,
    differences: Vec<Difference>,
    /// In the rule language.
    #[serde(skip)]
    drafts: Vec<String>,
}

pub fn page() -> AnyView {
    let first = &CONTENT.policies[0];
    let (policy, facts) = (Field::new("policies.policy", &first.policy), Field::new("policies.facts", &first.facts));
    let (mode, desk) = (Field::new("policies.mode", "check"), Desk::new(policy, facts));
    let examples = CONTENT
        .policies
        .iter()
        .map(|Example { title, policy, facts, .. }| (title.clone(), vec![policy.clone(), facts.clone()]));
    let modes = switch(mode, &[("check", "Check"), ("compare", "Compare"), ("prose", "From prose")]);
    let tools = group("row end", [modes, example_picker("Example", examples.collect(), vec![policy, facts])]);
    let lead = "Hard rules over typed facts, checked exactly. A missing fact never passes.";
    let shown = live(move || match mode.get().as_str() {
        // The second policy starts as a copy of the first.
        "compare" => untrack(|| comparison(desk, Desk::new(Field::new("policies.other", &policy.now()), facts))),
        "prose" => nothing(),
        _ => untrack(|| desk.view(analysis(desk))),
    });
    let from_prose = kept(Signal::derive(move || mode.get() == "prose"), from_prose(policy, mode));
    group("stack", [heading("Policies", lead, tools), shown, from_prose])
}

fn from_prose(policy: Field, mode: Field) -> AnyView {
    let (model, notices, text) =
        (expect_context::<Model>(), expect_context::<Notices>(), Field::new("policies.prose", PROSE));
    let (runner, found) = (Runner::new(), RwSignal::new(None::<Formalised>));
    let start = move || {
        found.set(None);
        runner.start(async move |run| {
            let result =
                api::formalise(&text.now(), &model.client()?.into(), run.options(json!({}))).await.map_err(message)?;
            publish(run, found, Formalised { drafts: api::drafts(&result), ..host::from_js(&result)? })
        })
    };
    let adopt = move |draft: &str| {
        let earlier = policy.now();
        policy.set(draft);
        mode.set("check");
        notices.offer("This replaced the policy that you had.", "Restore my work", move || policy.set(&earlier));
    };
    let verdict = status(runner.is_busy.into(), move || match (found.get(), runner.error.get()) {
        (Some(found), _) => match found.status.as_str() {
            "agreed" => Verdict::new(Tone::Good, "The drafts agree", found.message),
            "disagreed" => Verdict::new(Tone::Bad, "The drafts disagree", found.message),
            _ => Verdict::new(Tone::Unsure, "No policy", found.message),
        },
        (_, Some(error)) => Verdict::new(Tone::Unsure, "No policy", error),
        _ if runner.is_busy.get() => Verdict::new(Tone::Idle, "Drafting…", ""),
        _ => Verdict::new(
            Tone::Idle,
            "Ready",
            "A model drafts the rules twice, and Z3 checks that the drafts mean the same.",
        ),
    });
    let drafts = live(move || {
        maybe(found.get(), |Formalised { status, differences, drafts, .. }| {
            let cards = drafts.into_iter().zip(["First draft", "Second draft"]).map(|(draft, title)| {
                let body = group("body", [listing(&draft)]);
                card(title, when(status == "agreed", || button("Use this policy", "", move || adopt(&draft))), body)
            });
            let apart = when(!differences.is_empty(), || {
                panel("Facts that tell them apart", differences.iter().map(Difference::view))
            });
            group("stack", [apart].into_iter().chain(cards))
        })
    });
    let input = [text_area("The policy in words", text.into()), group("row", [start_stop("Formalise", runner, start)])];
    group("even", [columns([panel("The policy in words", input)], [verdict, drafts])])
}
