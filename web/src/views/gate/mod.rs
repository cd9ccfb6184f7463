//! Intent, spec and code through the four gates.

mod diagram;
mod evidence;

use crate::api;
use crate::content::{CONTENT, Example};
use crate::host::{to_js, with};
use crate::model::Model;
use crate::task::{Runner, publish};
use crate::ui::*;
use crate::work::Field;
use evidence::Gated;
use leptos::prelude::*;
use serde_json::json;
use wasm_bindgen::JsValue;

/// Each limit's key, label and default.
const BUDGET: [(&str, &str, &str); 4] = [
    ("maxCandidates", "Candidates", "3"),
    ("retriesPerGate", "Retries per gate", "2"),
    ("plateauWindow", "Plateau window", "3"),
    ("sameErrorLimit", "Same-error limit", "3"),
];

pub fn page() -> AnyView {
    let first = &CONTENT.gates[0];
    let intent = Field::new("gate.intent", &first.intent);
    let (code, contract) = (Field::new("gate.code", &first.code), Field::new("gate.contract", &first.contract));
    let (model, runner, result) = (expect_context::<Model>(), Runner::new(), RwSignal::new(None::<Gated>));
    let (checks, generates) = (RwSignal::new(true), RwSignal::new(false));
    let budget = BUDGET.map(|(key, label, default)| (key, label, RwSignal::new(default.to_string())));
    // A verdict must never stand beside text that it is not about.
    Effect::new(move || {
        let _ = (intent.get(), code.get(), contract.get());
        runner.reset();
        result.set(None);
    });
    let start = move || {
        result.set(None);
        runner.start(async move |run| {
            let spec = api::json(api::parse_spec(&contract.now()))?;
            let mut request = json!({ "intent": intent.now(), "spec": spec, "code": code.now() });
            for (key, label, text) in budget {
                request["budget"][key] = whole_number(label, &text.get_untracked())?.into();
            }
            let mut request = run.python_options(&to_js(&request));
            if untrack(|| model.is_chosen()) {
                // With no checker named, one client plays both parts, and the gate says so.
                let generator = JsValue::from(model.client()?);
                let checker = model.checker().transpose()?.map_or(generator.clone(), JsValue::from);
                for (role, is_used, client) in [("checker", checks, checker), ("generator", generates, generator)] {
                    request = if is_used.get_untracked() { with(request, role, &client) } else { request };
                }
            }
            publish(run, result, api::typed(api::gate(request).await)?)?;
            if run.is_stopped() { Err("Stopped. What the gates had found by then is below.".into()) } else { Ok(()) }
        });
    };
    let examples = CONTENT.gates.iter().map(|Example { title, intent, code, contract, .. }| {
        (title.clone(), vec![intent.clone(), code.clone(), contract.clone()])
    });
    let picker = example_picker("Example", examples.collect(), vec![intent, code, contract]);
    let lead = "Four gates between generated code and production. Only a proof earns a full pass.";
    let settings = live(move || match model.is_chosen() {
        false => prose("muted", "Gates 2 and 3 need a model. Without one they are skipped, and the others still run."),
        true => group(
            "stack",
            [
                group(
                    "options",
                    [
                        checkbox("Check consistency (gate 2)", checks),
                        checkbox("Write new candidates (gate 3)", generates),
                    ],
                ),
                group("form", budget.map(|(_, label, text)| input(label, "number", None, text.into()))),
            ],
        ),
    });
    let inputs = [
        panel("Intent", [text_area("Intent", intent.into())]),
        card("Code", span("muted small", "Any Python"), drop_zone(code, plain_editor("Python code", "python", code))),
        card(
            "Spec",
            span("muted small", "Python expressions, in TOML"),
            plain_editor("Contract", "contract", contract),
        ),
        panel("Model and budget", [settings]),
    ];
    let verdict = status(runner.is_busy.into(), move || match (result.get(), runner.error.get()) {
        (_, Some(error)) => Verdict::new(Tone::Unsure, "No verdict", error),
        (Some(result), _) => result.verdict(),
        _ if runner.is_busy.get() => Verdict::new(Tone::Idle, "Running the gates…", ""),
        _ => Verdict::new(Tone::Idle, "Ready", "Run the gates to test, prove and fuzz this code."),
    });
    let found = live(move || result.get().unwrap_or_default().view(&code.now()));
    let top = heading("Gate", lead, group("row end", [picker, start_stop("Run the gates", runner, start)]));
    group("stack", [top, group("even", [columns(inputs, [verdict, found])])])
}
