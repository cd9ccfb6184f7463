//! The front door: any code against any contract.

use crate::content::{CONTENT, Example};
use crate::ui::*;
use crate::work::Field;
use crate::workbench::workbench;
use leptos::prelude::*;

pub fn page() -> AnyView {
    let first = &CONTENT.examples[0];
    let (code, contract) = (Field::new("verify.code", &first.code), Field::new("verify.contract", &first.contract));
    let examples = CONTENT
        .examples
        .iter()
        .map(|Example { title, code, contract, .. }| (title.clone(), vec![code.clone(), contract.clone()]));
    let lead =
        "Proviso proves Python correct, or shows the input that breaks it. Edit anything: it all runs in this tab.";
    let top = heading("Is this code right?", lead, example_picker("Example", examples.collect(), vec![code, contract]));
    group("stack", [top, workbench(code, contract)])
}
