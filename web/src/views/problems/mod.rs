//! The catalogue: solve a problem by hand, or run them all.

mod run_all;

use crate::catalogue::{self, PROBLEMS, Problem};
use crate::ui::*;
use crate::work::{Field, Work};
use crate::workbench::{Check, beside_results, code_card};
use leptos::prelude::*;

pub fn page() -> AnyView {
    let (mode, chosen) = (Field::new("problems.mode", "solve"), Field::new("problems.id", &PROBLEMS[0].id));
    let lead = "Methods from distributed systems, each with a contract that pins down what it must do.";
    let top = heading("Problems", lead, switch(mode, &[("solve", "Solve"), ("all", "Run all")]));
    let solving = live(move || {
        let problem = catalogue::find(&chosen.get()).unwrap_or(&PROBLEMS[0]);
        untrack(|| solve(problem))
    });
    let open = move |id: &str| {
        chosen.set(id);
        mode.set("solve");
    };
    let is_all = Signal::derive(move || mode.get() == "all");
    let browse = kept(Signal::derive(move || !is_all.get()), group("browser", [list(chosen), solving]));
    group("stack", [top, browse, kept(is_all, run_all::page(open))])
}

/// Progress is not named after the view, so a link neither carries nor changes it.
fn progress_name(problem: &Problem) -> String {
    format!("solved.{}", problem.id)
}

fn list(chosen: Field) -> AnyView {
    let (work, search, category) =
        (expect_context::<Work>(), RwSignal::<String>::default(), RwSignal::<String>::default());
    let is_solved = move |problem: &&Problem| work.get(&progress_name(problem)).is_some();
    let solved = Memo::new(move |_| PROBLEMS.iter().filter(is_solved).map(|problem| &problem.id).collect::<Vec<_>>());
    let row = move |problem: &'static Problem| {
        let mark = live(move || when(solved.read().contains(&&problem.id), || span("solved", "✓ solved")));
        let label = group("row", [span("id", &problem.id), span("grow", &problem.name), mark]);
        option(label, Signal::derive(move || chosen.get() == problem.id), Handler::new(move || chosen.set(&problem.id)))
    };
    let rows = live(move || {
        let (search, category) = (search.get().to_lowercase(), category.get());
        let matches = |problem: &&Problem| {
            let text = format!("{} {} {}", problem.title(), problem.category, problem.description).to_lowercase();
            problem.category.starts_with(&category) && search.split_whitespace().all(|word| text.contains(word))
        };
        let rows: Vec<_> = PROBLEMS.iter().filter(matches).map(row).collect();
        if rows.is_empty() { prose("body muted", "No problem matches.") } else { group("list", rows) }
    });
    let filters =
        [input("Search", "search", None, search.into()), select("Category", catalogue::categories(), category.into())];
    let score = live(move || span("muted small", format!("{} of {} solved", solved.read().len(), PROBLEMS.len())));
    group("chrome", [card("Catalogue", score, group("", [group("body pair", filters), rows]))])
}

fn solve(problem: &'static Problem) -> AnyView {
    let blank = format!("{}:\n    pass\n", problem.signature);
    let code = Field::new(format!("problems.{}.code", problem.id), &problem.buggy);
    let (work, check) = (expect_context::<Work>(), Check::new(code, Signal::stored(problem.json.to_string())));
    Effect::new(move || {
        let is_own_proof = |code: &str, status: &str| status == "verified" && code != problem.solution;
        if check.checked.read().as_ref().is_some_and(|it| is_own_proof(&it.code, &it.report.status)) {
            work.set(&progress_name(problem), Some("yes".into()));
        }
    });
    let starts = [("With a bug", &problem.buggy), ("Blank", &blank), ("Solution", &problem.solution)];
    let starts = starts.map(|(title, text)| (title.to_string(), vec![text.clone()]));
    let picker = group("inline", [example_picker("Start from", starts.into(), vec![code])]);
    let statement =
        card(&problem.title(), span("muted small", problem.category.replace('_', " ")), problem.statement());
    beside_results(check, [statement, code_card(check, picker)])
}
