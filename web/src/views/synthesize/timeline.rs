//! The attempts of a synthesis run, drawn as its events arrive.

use crate::host::read;
use crate::notice::Notices;
use crate::report::{Report, RunError, Usage, describe};
use crate::ui::*;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, PartialEq, Default)]
struct Attempt {
    reply: String,
    code: Option<String>,
    report: Option<Report>,
    repaired: Option<String>,
    feedback: Option<String>,
    usage: Option<Usage>,
}

#[derive(Clone, Deserialize)]
pub struct Ending {
    code: Option<String>,
    iterations: usize,
    usage: Usage,
    error: Option<RunError>,
}

#[derive(Clone, Copy)]
pub struct Timeline {
    attempts: RwSignal<Vec<Attempt>>,
    pub ending: RwSignal<Option<Ending>>,
}

impl Timeline {
    pub fn new() -> Timeline {
        Timeline { attempts: RwSignal::default(), ending: RwSignal::default() }
    }

    pub fn clear(self) {
        self.attempts.set(Vec::new());
        self.ending.set(None);
    }

    pub fn hear(self, event: &Value) {
        let text = |name: &str| event[name].as_str().map(String::from);
        self.attempts.update(|attempts| match (event["type"].as_str().unwrap_or_default(), attempts.last_mut()) {
            ("prompt", _) => attempts.push(Attempt::default()),
            ("text", Some(last)) => last.reply.extend(text("text")),
            ("reply", Some(last)) => last.usage = read(&event["usage"]).ok(),
            ("candidate", Some(last)) => last.code = text("code"),
            ("verdict", Some(last)) => last.report = read(&event["result"]).ok(),
            ("repair", Some(last)) => last.repaired = text("code"),
            ("feedback", Some(last)) => last.feedback = text("text"),
            _ => {}
        });
    }

    pub fn verdict(self, is_busy: bool, has_model: bool) -> Verdict {
        let Some(Ending { code, iterations, usage, error }) = self.ending.get() else {
            return match (is_busy, has_model) {
                (true, _) => Verdict::new(Tone::Idle, format!("Attempt {}…", self.attempts.read().len().max(1)), ""),
                (_, true) => Verdict::new(Tone::Idle, "Ready", "Each attempt will appear here as the model writes it."),
                _ => Verdict::new(
                    Tone::Idle,
                    "No model yet",
                    "Choose one under Model, or play the guesser yourself in Learn.",
                ),
            };
        };
        let cost = format!("{}; {}.", count(iterations, "call"), usage.summary());
        match (code, error) {
            (Some(_), _) => Verdict::new(Tone::Good, "Verified", cost),
            (_, Some(error)) if error.code == "aborted" => Verdict::new(Tone::Unsure, "Stopped", cost),
            (_, Some(error)) => Verdict::new(Tone::Unsure, "Ended early", error.message),
            _ => Verdict::new(Tone::Bad, "No attempt was proved", cost),
        }
    }

    pub fn view(self) -> AnyView {
        let notices = expect_context::<Notices>();
        let proved = live(move || {
            maybe(self.ending.get().and_then(|ending| ending.code), |code| {
                let body = group("body", [listing(&code)]);
                card("Proved code", button("Copy", "quiet", move || notices.copy("the code", &code)), body)
            })
        });
        let length = Memo::new(move |_| self.attempts.read().len());
        let entries = live(move || group("stack timeline", (0..length.get()).map(|at| self.entry(at))));
        group("contents", [entries, proved])
    }

    /// Redrawn only when its own attempt changes, as a reply comes in many pieces.
    fn entry(self, at: usize) -> AnyView {
        let attempt = Memo::new(move |_| self.attempts.read().get(at).cloned().unwrap_or_default());
        let earlier = self.attempts.read_untracked().iter().take(at).rev().find_map(|attempt| attempt.code.clone());
        live(move || attempt.read().view(at + 1, earlier.as_deref()))
    }
}

impl Attempt {
    fn view(&self, number: usize, earlier: Option<&str>) -> AnyView {
        let folded = |title, text: &String| fold("aside", title, RwSignal::new(false), listing(text));
        let written = match (&self.code, earlier) {
            (Some(code), Some(earlier)) => diff(earlier, code),
            (Some(code), None) => listing(code),
            (None, _) => listing(format!("{} ", self.reply)),
        };
        let judged = maybe(self.report.as_ref(), |report| {
            group("stack", [prose("", &report.verdict().detail), maybe(report.counterexample.as_ref(), |it| it.view())])
        });
        let repaired = maybe(self.code.as_ref().zip(self.repaired.as_ref()), |(code, repaired)| {
            group("stack", [group("row", [badge(Tone::Good, "Repaired without another call")]), diff(code, repaired)])
        });
        let texts = [
            when(self.code.is_some(), || folded("The whole reply", &self.reply)),
            maybe(self.feedback.as_ref(), |feedback| folded("Feedback for the model", feedback)),
        ];
        let outcome =
            maybe(self.report.as_ref().map(|report| describe(&report.status)), |(tone, word)| badge(tone, word));
        let tools = group("row", [maybe(self.usage, |usage| span("muted small", usage.summary())), outcome]);
        card(&format!("Attempt {number}"), tools, group("body stack", [written, judged, repaired, group("", texts)]))
    }
}
