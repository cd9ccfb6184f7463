//! The state of one workbench, and the calls that fill it in.

use crate::api;
use crate::host::{Outcome, Run, read, to_js};
use crate::report::Report;
use crate::task::{Runner, on_pause, publish};
use crate::ui::{Place, Tone, Verdict};
use crate::work::Field;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};

const PATIENT_MS: u32 = 60_000;

/// A result with the texts that it is about.
#[derive(Clone)]
pub struct Checked {
    pub code: String,
    pub contract: String,
    pub spec: Value,
    pub result: Value,
    pub report: Report,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Feedback {
    pub trace: Vec<Step>,
    pub fault_line: Option<usize>,
    pub root_cause: String,
    pub suggested_fix: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Step {
    pub line: usize,
    pub event: String,
    pub taken: Option<bool>,
    pub value: Option<String>,
    pub variables: Map<String, Value>,
    pub state: Map<String, Value>,
    pub changed: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Check {
    pub code: Field,
    pub contract: Signal<String>,
    pub runner: Runner,
    pub checked: RwSignal<Option<Checked>>,
    /// The result with every property decided, which may need Z3 when the verdict did not.
    pub each: RwSignal<Option<Report>>,
    pub feedback: RwSignal<Option<Feedback>>,
    /// The step of the trace that is shown; with none, the whole run is.
    pub step: RwSignal<Option<usize>>,
    /// The line of the caret, or the one picked in the SMT-LIB pane.
    pub cursor: RwSignal<Option<Place>>,
    pub is_smt_open: RwSignal<bool>,
    is_waiting: RwSignal<bool>,
}

async fn decide(run: &Run, code: String, contract: String, limits: Value) -> Outcome<Checked> {
    let spec = api::json(api::parse_spec(&contract))?;
    let result = api::json(api::verify(&code, &to_js(&spec), run.options(limits)).await)?;
    Ok(Checked { report: read(&result)?, code, contract, spec, result })
}

impl Check {
    pub fn new(code: Field, contract: Signal<String>) -> Check {
        let check = Check {
            code,
            contract,
            runner: Runner::new(),
            checked: RwSignal::default(),
            each: RwSignal::default(),
            feedback: RwSignal::default(),
            step: RwSignal::default(),
            cursor: RwSignal::default(),
            is_smt_open: RwSignal::default(),
            is_waiting: RwSignal::new(true),
        };
        let edited = move || {
            let _ = (code.get(), contract.get());
            untrack(|| check.runner.reset());
        };
        on_pause(edited, move || check.run(json!({})));
        check
    }

    /// Loads Z3 afresh if that failed, and allows more time than a check while typing has.
    pub fn run_again(self) {
        self.run(json!({ "timeoutMs": PATIENT_MS }));
    }

    fn run(self, limits: Value) {
        let (code, contract) = (self.code.now(), self.contract.get_untracked());
        self.is_waiting.set(true);
        self.runner.start(async move |run| {
            let outcome = decide(run, code, contract, limits.clone()).await;
            if run.is_wanted() {
                self.checked.set(outcome.as_ref().ok().cloned());
                self.each.set(None);
                self.feedback.set(None);
                self.step.set(None);
                self.is_waiting.set(false);
            }
            self.explain(run, outcome?, limits).await
        });
    }

    async fn explain(
        self,
        run: &Run,
        Checked { code, spec, result, report, .. }: Checked,
        mut limits: Value,
    ) -> Outcome<()> {
        if report.status != "counterexample" || !run.is_wanted() {
            return Ok(());
        }
        let spec = to_js(&spec);
        let feedback = api::generate_feedback(&code, &to_js(&result), &spec, run.options(json!({}))).await;
        // The counterexample stands without its story.
        publish(run, self.feedback, api::typed(feedback).unwrap_or_default())?;
        if report.properties.iter().all(|property| property.status != "unknown") {
            return Ok(());
        }
        limits["allProperties"] = true.into();
        let each = api::verify(&code, &spec, run.options(limits)).await;
        publish(run, self.each, api::typed(each)?)
    }

    pub fn report(self) -> Option<Report> {
        self.checked.with(|checked| checked.as_ref().map(|checked| checked.report.clone()))
    }

    /// The result, if it is about the texts as they are now.
    pub fn current(self) -> Option<Checked> {
        self.checked.get().filter(|checked| checked.code == self.code.get() && checked.contract == self.contract.get())
    }

    /// Whether a check is under way, so that what is shown is about older text.
    pub fn is_stale(self) -> Signal<bool> {
        self.is_waiting.into()
    }

    pub fn verdict(self) -> Verdict {
        match self.report() {
            Some(report) => report.verdict(),
            None if self.is_waiting.get() => Verdict::new(Tone::Idle, "Checking…", ""),
            None => Verdict::new(Tone::Unsure, "Cannot be checked", "The contract could not be read."),
        }
    }
}
