//! A model writes code, and is shown counterexamples until its code is proved.

mod timeline;

use crate::api;
use crate::catalogue::{self, PROBLEMS};
use crate::host::{Outcome, listener, to_js, with};
use crate::model::Model;
use crate::task::{Runner, publish};
use crate::ui::*;
use crate::work::Field;
use leptos::prelude::*;
use serde_json::{Value, json};
use timeline::Timeline;

const OWN_DESCRIPTION: &str = "Round n up to the next multiple of 8.";
const OWN_SIGNATURE: &str = "def round_up(n: int) -> int";
const OWN_CONTRACT: &str = "[ensures]\nnearest = \"n <= result < n + 8\"\nmultiple_of_8 = \"result % 8 == 0\"\n";

#[derive(Clone, Copy)]
struct Task {
    /// Empty for the user's own task.
    problem: Field,
    description: Field,
    signature: Field,
    contract: Field,
}

impl Task {
    fn json(self) -> Outcome<Value> {
        if let Some(problem) = catalogue::find(&self.problem.now()) {
            return Ok(problem.json.clone());
        }
        let mut task = api::json(api::parse_spec(&self.contract.now()))?;
        task["description"] = self.description.now().into();
        task["signature"] = self.signature.now().into();
        Ok(task)
    }

    fn view(self) -> AnyView {
        if let Some(problem) = catalogue::find(&self.problem.get()) {
            return card(&problem.title(), nothing(), problem.statement());
        }
        let words = [
            text_area("Description", self.description.into()),
            input("Signature", "text", None, self.signature.into()),
        ];
        let contract = card("Contract", nothing(), plain_editor("Contract", "contract", self.contract));
        group("stack", [panel("Description", words), contract])
    }
}

pub fn page() -> AnyView {
    let task = Task {
        problem: Field::new("synthesize.problem", &PROBLEMS[0].id),
        description: Field::new("synthesize.description", OWN_DESCRIPTION),
        signature: Field::new("synthesize.signature", OWN_SIGNATURE),
        contract: Field::new("synthesize.contract", OWN_CONTRACT),
    };
    let (model, runner, timeline) = (expect_context::<Model>(), Runner::new(), Timeline::new());
    let (calls, explains, repairs) = (RwSignal::new("5".to_string()), RwSignal::new(true), RwSignal::new(true));
    let start = move || {
        timeline.clear();
        runner.start(async move |run| {
            let settings = json!({
                "maxIterations": whole_number("Most calls", &calls.get_untracked())?,
                "useCe2p": explains.get_untracked(),
                "useRepair": repairs.get_untracked(),
            });
            let options = with(run.options(settings), "onEvent", &listener(move |event| timeline.hear(&event)));
            let (task, client) = (to_js(&task.json()?), model.client()?);
            publish(run, timeline.ending, api::typed(api::synthesize(task, &client, options).await)?)
        });
    };
    let problems = PROBLEMS.iter().map(|problem| (problem.id.clone(), problem.title()));
    let picker =
        select("Task", [(String::new(), "Your own".into())].into_iter().chain(problems).collect(), task.problem.into());
    let lead = "A model guesses, Proviso answers with a counterexample, and only proved code is kept.";
    let options = [
        checkbox("Explain each counterexample (CE2P)", explains),
        checkbox("Try a repair before the next call", repairs),
    ];
    let form = [
        input("Most calls", "number", None, calls.into()),
        group("grow options", options),
        start_stop("Synthesize", runner, start),
    ];
    let verdict = status(runner.is_busy.into(), move || match runner.error.get() {
        Some(error) => Verdict::new(Tone::Unsure, "Not started", error),
        None => timeline.verdict(runner.is_busy.get(), model.is_chosen()),
    });
    let left = [group("card body row", form), live(move || task.view())];
    group("stack", [heading("Synthesize", lead, picker), group("even", [columns(left, [verdict, timeline.view()])])])
}
