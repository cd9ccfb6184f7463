//! Short lessons, each a few steps that load into a live workbench.

use crate::content::{CONTENT, Example, Lesson};
use crate::policy::{Desk, solver::analysis};
use crate::ui::*;
use crate::work::Field;
use crate::workbench::workbench;
use leptos::prelude::*;

pub fn page() -> AnyView {
    let lessons = &CONTENT.lessons;
    let chosen = Field::new("learn.lesson", &lessons[0].id);
    let index = Memo::new(move |_| lessons.iter().position(|lesson| lesson.id == chosen.get()).unwrap_or(0));
    let menu = lessons.iter().enumerate().map(|(at, lesson)| {
        let label = group("row", [span("number", (at + 1).to_string()), span("", &lesson.title)]);
        option(label, Signal::derive(move || index.get() == at), Handler::new(move || chosen.set(&lesson.id)))
    });
    let shown = live(move || {
        let lesson_now = &lessons[index.get()];
        untrack(|| lesson(lesson_now))
    });
    group("stack", [group("chips chrome", menu), shown])
}

fn texts(step: &Example) -> [&String; 2] {
    if step.policy.is_empty() { [&step.code, &step.contract] } else { [&step.policy, &step.facts] }
}

fn lesson(lesson: &'static Lesson) -> AnyView {
    let field = |name: &str, default: &str| Field::new(format!("learn.{}.{name}", lesson.id), default);
    let ([source, input], step) = (texts(&lesson.steps[0]), field("step", "0"));
    let fields = [field("source", source), field("input", input)];
    let index = Memo::new(move |_| step.get().parse().unwrap_or(0).min(lesson.steps.len() - 1));
    let buttons = lesson.steps.iter().enumerate().map(|(at, own)| {
        let go = move || {
            step.set(at.to_string());
            fields.iter().zip(texts(own)).for_each(|(field, text)| field.set(text));
        };
        option(span("", &own.title), Signal::derive(move || index.get() == at), Handler::new(go))
    });
    let text = lesson.text.iter().map(|paragraph| prose("", paragraph));
    let guide = [group("chips", buttons), live(move || prose("", &lesson.steps[index.get()].note))];
    let top =
        columns([heading(&lesson.title, "", nothing()), group("stack text", text)], [group("guide stack", guide)]);
    if lesson.steps[0].policy.is_empty() {
        return group("stack", [top, workbench(fields[0], fields[1])]);
    }
    let desk = Desk::new(fields[0], fields[1]);
    group("stack", [top, desk.view(analysis(desk))])
}
