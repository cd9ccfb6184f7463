//! Every problem in a row, as a live grid and a chart of times.

use crate::api;
use crate::catalogue::{self, PROBLEMS, Problem};
use crate::host::{self, Outcome, Run, listener, read, to_js, with};
use crate::model::Model;
use crate::report::{RunError, Usage};
use crate::task::Runner;
use crate::ui::*;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

const MODES: [(&str, &str); 3] = [
    ("check", "Check each solution and bug (no model)"),
    ("solve", "Have the model solve each"),
    ("compare", "Compare the model with CE2P on and off"),
];

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    id: String,
    passed: bool,
    outcome: String,
    time_ms: f64,
    synthesis: Synthesis,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Synthesis {
    iterations: usize,
    usage: Usage,
}

/// One pass over the problems.
#[derive(Clone, Copy)]
struct Pass {
    title: &'static str,
    rows: RwSignal<Vec<Row>>,
    running: RwSignal<String>,
    report: RwSignal<Value>,
}

impl Pass {
    fn new(title: &'static str) -> Pass {
        Pass { title, rows: RwSignal::default(), running: RwSignal::default(), report: RwSignal::default() }
    }

    fn clear(self) {
        self.rows.set(Vec::new());
        self.report.set(Value::Null);
    }

    async fn run(self, run: &Run, settings: Value, model: Option<Model>) -> Outcome<()> {
        let hear = move |event: Value| match event["type"].as_str() {
            Some("start") => self.running.set(event["id"].as_str().unwrap_or_default().into()),
            Some("row") => self.rows.update(|rows| rows.extend(read(&event["row"]))),
            _ => {}
        };
        let mut options = with(run.options(settings), "onEvent", &listener(hear));
        if let Some(model) = model {
            options = with(options, "llm", &model.client()?.into());
        }
        let report = api::json(api::run_benchmark(options).await);
        self.running.set(String::new());
        self.report.set(report.clone()?);
        match read(&report?["error"])? {
            Some(RunError { code, .. }) if code == "aborted" => Err("Stopped. The finished rows are kept.".into()),
            Some(error) => Err(error.message),
            None => Ok(()),
        }
    }

    fn summary(self, total: usize) -> String {
        let rows = self.rows.read();
        let sum = |part: fn(&Row) -> usize| rows.iter().map(part).sum::<usize>();
        let time = duration(rows.iter().map(|row| row.time_ms).sum());
        let passed = format!("{} of {total} passed in {time}", sum(|row| row.passed.into()));
        let (input_tokens, output_tokens) =
            (sum(|row| row.synthesis.usage.input_tokens), sum(|row| row.synthesis.usage.output_tokens));
        let spent = Usage { input_tokens, output_tokens }.summary();
        match sum(|row| row.synthesis.iterations) {
            0 => passed,
            calls => format!("{passed}, with {} ({spent})", count(calls, "call")),
        }
    }

    fn exports(self) -> AnyView {
        let export = move |label: &'static str, write: fn(_) -> _| {
            let name = format!("proviso-{}.{}", self.title.replace(' ', "-"), label).to_lowercase();
            button(format!("Export {label}"), "quiet", move || {
                let text: Outcome<String> = api::typed(write(to_js(&self.report.get_untracked())));
                text.iter().for_each(|text| host::download(&name, text));
            })
        };
        let both = move || group("row", [export("JSON", api::benchmark_to_json), export("CSV", api::benchmark_to_csv)]);
        live(move || when(!self.report.read().is_null(), both))
    }

    fn cell(self, problem: &'static Problem, open: Handler) -> AnyView {
        let state = Memo::new(move |_| match self.rows.read().iter().find(|row| row.id == problem.id) {
            Some(row) => (
                Tone::of(row.passed),
                if row.outcome == "passed" { duration(row.time_ms) } else { row.outcome.clone() },
            ),
            None => (Tone::Idle, if self.running.get() == problem.id { "running…" } else { "not run" }.into()),
        });
        live(move || {
            let (tone, outcome) = state.get();
            let label = group(tone.class(), [tone.sign(), span("name", &problem.id), span("small", outcome)]);
            button_with(label, "cell", open.clone())
        })
    }

    fn chart(self, total: usize) -> AnyView {
        let rows = self.rows.get();
        let Some(slowest) = rows.iter().max_by(|a, b| a.time_ms.total_cmp(&b.time_ms)) else { return nothing() };
        let bar = |at: usize| match rows.get(at) {
            Some(row) => {
                let height = format!("{}%", (100.0 * row.time_ms / slowest.time_ms).round() as u32);
                let title = format!("{}: {}", row.id, duration(row.time_ms));
                view! { <i class=Tone::of(row.passed).class() title=title style:height=height /> }.into_any()
            }
            None => span("", ""),
        };
        let caption =
            format!("Time for each problem. The slowest is {}, at {}.", slowest.id, duration(slowest.time_ms));
        group("", [group("chart", (0..total).map(bar)), prose("muted small", &caption)])
    }
}

pub fn page(open: impl Fn(&str) + Copy + Send + Sync + 'static) -> AnyView {
    let (model, runner) = (expect_context::<Model>(), Runner::new());
    let [mode, category, calls] = ["check", "", "5"].map(|text| RwSignal::new(text.to_string()));
    let passes = ["Catalogue", "CE2P on", "CE2P off"].map(Pass::new);
    // What the grids show: the settings of the last start, which the form may since have left.
    let shown = RwSignal::new((0..1, Vec::from_iter(PROBLEMS.iter())));
    let start = move || {
        let chosen: Vec<_> = PROBLEMS.iter().filter(|it| it.category.starts_with(&category.get_untracked())).collect();
        let ids: Vec<_> = chosen.iter().map(|problem| &problem.id).collect();
        let range = match mode.get_untracked().as_str() {
            "check" => 0..1,
            "solve" => 1..2,
            _ => 1..3,
        };
        passes.iter().for_each(|pass| pass.clear());
        shown.set((range.clone(), chosen));
        runner.start(async move |run| {
            let calls = whole_number("Calls per problem", &calls.get_untracked())?;
            for at in range.clone() {
                // Repair would mend candidates in both passes, and hide what the feedback does.
                let settings =
                    json!({ "ids": ids, "maxIterations": calls, "useCe2p": at != 2, "useRepair": range == (1..2) });
                passes[at].run(run, settings, (at > 0).then_some(model)).await?;
            }
            Ok(())
        });
    };
    let form = [
        select("What to run", choices(MODES), mode.into()),
        select("Problems", catalogue::categories(), category.into()),
        live(move || when(mode.get() != "check", || input("Calls per problem", "number", None, calls.into()))),
        start_stop("Start", runner, start),
    ];
    let verdict = status(runner.is_busy.into(), move || {
        let (range, chosen) = shown.get();
        let lines = passes[range.clone()].iter().map(|pass| format!("{}: {}.", pass.title, pass.summary(chosen.len())));
        let rows: Vec<_> = passes[range].iter().flat_map(|pass| pass.rows.get()).collect();
        match (runner.is_busy.get(), runner.error.get()) {
            (true, _) => Verdict::new(Tone::Idle, "Running…", ""),
            (_, Some(error)) => Verdict::new(Tone::Unsure, "Ended early", error),
            _ if rows.is_empty() => {
                Verdict::new(Tone::Idle, "Ready", "With no model, each solution must be proved and each bug found.")
            }
            _ => Verdict::new(
                Tone::of(rows.iter().all(|row| row.passed)),
                "Finished",
                lines.collect::<Vec<_>>().join(" "),
            ),
        }
    });
    let grids = live(move || {
        let (range, chosen) = shown.get();
        let total = chosen.len();
        let one = |&pass: &Pass| {
            let cells = chosen.iter().map(|&problem| pass.cell(problem, Handler::new(move || open(&problem.id))));
            let summary = live(move || when(!pass.rows.read().is_empty(), || prose("", &pass.summary(total))));
            let parts = [summary, group("grid", cells), live(move || pass.chart(total))];
            card(pass.title, pass.exports(), group("body stack", parts))
        };
        group("stack", passes[range].iter().map(one))
    });
    group("stack", [columns([group("card body row end", form)], [verdict]), grids])
}
