//! Python source made from Python source, whether or not it is in the subset.

pub mod clause;
pub mod lemma;
pub mod outline;
pub mod program;
pub mod pytest;
pub mod stand_in;

use crate::diagnostic::Diagnostic;
use python::{ErrorKind, Spec};
use ruff_python_ast::Mod;
use ruff_python_parser::{Mode, ParseOptions, Parsed};
use ruff_text_size::TextRange;

pub type Refusal = Box<Diagnostic>;

pub fn refusal(rejected: python::Rejected) -> Refusal {
    Diagnostic::of_error(rejected.error, &rejected.sources).into()
}

pub fn read_spec(json: serde_json::Value) -> Result<Spec, Refusal> {
    Spec::from_json(json).map_err(|error| Diagnostic::of_error(error, &[]).into())
}

/// Lowering goes first, for its limits on size and nesting keep the parser within its stack.
fn check_syntax(code: &str) -> Result<(), Refusal> {
    match python::lower(code, &Spec { function: Some(String::new()), ..Spec::default() }) {
        Err(rejected) if matches!(rejected.error.kind, ErrorKind::Syntax | ErrorKind::Limit) => Err(refusal(*rejected)),
        _ => Ok(()),
    }
}

fn parse(text: &str, mode: Mode) -> Parsed<Mod> {
    ruff_python_parser::parse_unchecked(text, ParseOptions::from(mode))
}

/// `text` with each range replaced. A range inside an earlier one is left out.
fn edit(text: &str, mut edits: Vec<(TextRange, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start());
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        if let Some(kept) = text.get(done..range.start().into()) {
            edited.extend([kept, &replacement]);
            done = range.end().into();
        }
    }
    edited + &text[done..]
}
