//! A CodeMirror editor bound to a field.

use crate::host::{Editor, listener, to_js};
use crate::work::Field;
use leptos::html::Div;
use leptos::prelude::*;
use serde::Serialize;
use serde_json::json;

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Underline {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub severity: String,
    pub message: String,
}

/// Tints a line by its `kind`, and writes `text` beside it.
#[derive(Clone, PartialEq, Serialize)]
pub struct Note {
    pub line: usize,
    pub kind: &'static str,
    pub text: String,
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Marks {
    pub underlines: Vec<Underline>,
    pub notes: Vec<Note>,
}

/// A line, in the editor of a language.
pub type Place = (&'static str, usize);

/// `cursor` follows the caret.
pub fn editor(
    label: &'static str,
    language: &'static str,
    field: Field,
    marks: Signal<Marks>,
    cursor: RwSignal<Option<Place>>,
) -> AnyView {
    let (node, editor) = (NodeRef::<Div>::new(), StoredValue::new_local(None::<Editor>));
    Effect::new(move || {
        let Some(element) = node.get() else { return };
        let (text, marks) = (field.get(), marks.get());
        editor.update_value(|editor| {
            let editor = editor.get_or_insert_with(|| {
                let changed = listener(move |text| field.set(text.as_str().unwrap_or_default()));
                let moved = listener(move |line| cursor.set(line.as_u64().map(|line| (language, line as usize))));
                Editor::new(&element, language, label, changed, moved)
            });
            editor.set_text(&text);
            editor.annotate(&to_js(&json!(marks)));
        });
    });
    on_cleanup(move || {
        editor.try_update_value(|editor| editor.take().map(|editor| editor.destroy()));
    });
    view! { <div class="editor" node_ref=node /> }.into_any()
}

pub fn plain_editor(label: &'static str, language: &'static str, field: Field) -> AnyView {
    editor(label, language, field, Signal::stored(Marks::default()), RwSignal::new(None))
}
