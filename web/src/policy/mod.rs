//! A policy and facts, checked as they are typed. Policies and Learn both show this.

mod facts;
mod rules;
pub mod solver;

use crate::api::{self, Engine};
use crate::host::{self, Outcome, from_js, message, to_json};
use crate::report::Diagnostic;
use crate::task::on_pause;
use crate::ui::*;
use crate::work::Field;
use leptos::prelude::*;
use serde::Deserialize;

#[derive(Clone, PartialEq, Default, Deserialize)]
#[serde(default)]
struct Document {
    variables: Vec<Variable>,
    rules: Vec<Rule>,
}

#[derive(Clone, PartialEq, Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    values: Vec<String>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Rule {
    name: String,
    description: Option<String>,
    expression: String,
}

#[derive(Clone, Copy)]
pub struct Desk {
    pub text: Field,
    facts: Field,
    /// The text as it was last read, or why it could not be.
    engine: RwSignal<Result<Engine, Diagnostic>, LocalStorage>,
    document: Memo<Document>,
}

fn open(text: &str) -> Result<Engine, Diagnostic> {
    api::parse_policy(text).and_then(|policy| Engine::new(&policy)).map_err(|error| {
        let own = host::read(&to_json(&error)["diagnostic"]);
        own.unwrap_or_else(|_| Diagnostic { message: message(error), ..Diagnostic::default() })
    })
}

impl Desk {
    pub fn new(text: Field, facts: Field) -> Desk {
        let engine = RwSignal::new_local(open(&text.now()));
        on_pause(move || drop(text.get()), move || engine.set(open(&text.now())));
        let document = Memo::new(move |earlier: Option<&Document>| match engine.get() {
            Ok(engine) => from_js(&engine.policy()).unwrap_or_default(),
            // The form stays while a rule is half typed.
            Err(_) => earlier.cloned().unwrap_or_default(),
        });
        Desk { text, facts, engine, document }
    }

    /// The engine for the text as it is now.
    fn current(self) -> Outcome<Engine> {
        open(&self.text.now()).map_err(|fault| format!("The policy cannot be read: {}", fault.message))
    }

    pub fn editor(self, title: &'static str) -> AnyView {
        let marks = Memo::new(move |_| {
            let fault = self.engine.get().err();
            let underline = fault.and_then(|fault| Some(fault.underline(fault.span.as_ref()?)));
            Marks { underlines: underline.into_iter().collect(), notes: Vec::new() }
        });
        let notices = expect_context::<crate::notice::Notices>();
        let report = move |outcome: Outcome<()>| outcome.err().into_iter().for_each(|error| notices.say(error));
        let format =
            move || report(api::typed::<String>(api::format_policy(&self.text.now())).map(|text| self.text.set(text)));
        let save = move || report(self.current().map(|engine| host::download("policy.smt2", &engine.to_smt_lib())));
        let tools =
            [file_button("Open", self.text), button("Format", "quiet", format), button("SMT-LIB", "quiet", save)];
        let text = editor(title, "policy", self.text, marks.into(), RwSignal::new(None));
        card(title, group("row", tools), drop_zone(self.text, text))
    }

    /// `more` goes under the editor.
    pub fn view(self, more: AnyView) -> AnyView {
        let checked = Memo::new(move |_| rules::check(self));
        let verdict = status(false.into(), move || rules::verdict(&checked.read()));
        let results = [facts::card(self), solver::suggestion(self, checked), rules::list(self, checked)];
        columns([self.editor("Policy"), more], [verdict, group("stack", results)])
    }
}
