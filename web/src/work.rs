//! The user's work: named texts that survive a reload and travel in share links. Model settings are never among them.

use crate::host;
use leptos::prelude::*;
use std::collections::BTreeMap;

pub type Texts = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub struct Work {
    /// What has been set since the page loaded.
    edited: RwSignal<Texts>,
    /// The fields on the page now.
    shown: StoredValue<Vec<Field>>,
}

/// One text. Its name starts with that of its view, and is fixed: storage and links hold it.
#[derive(Clone, Copy)]
pub struct Field {
    name: StoredValue<String>,
    text: Memo<String>,
    work: Work,
}

impl Work {
    pub fn new() -> Work {
        Work { edited: RwSignal::default(), shown: StoredValue::default() }
    }

    /// The saved text, if there is one.
    pub fn get(self, name: &str) -> Option<String> {
        self.edited.with(|edited| edited.get(name).cloned()).or_else(|| host::load(name))
    }

    /// With `None`, the field goes back to its default.
    pub fn set(self, name: &str, text: Option<String>) {
        host::save(name, text.as_deref());
        self.edited.update(|edited| match text {
            Some(text) => drop(edited.insert(name.into(), text)),
            None => drop(edited.remove(name)),
        });
    }

    /// The texts that `view` is showing.
    pub fn of_view(self, view: &str) -> Texts {
        let texts = self.shown.get_value().into_iter().map(|field| (field.name.get_value(), field.now()));
        texts.filter(|(name, _)| belongs(name, view)).collect()
    }
}

pub fn belongs(name: &str, view: &str) -> bool {
    name.split_once('.').is_some_and(|(owner, _)| owner == view)
}

impl Field {
    pub fn new(name: impl Into<String>, default: &str) -> Field {
        let (work, name, default) = (expect_context::<Work>(), StoredValue::new(name.into()), default.to_string());
        let text = Memo::new(move |_| name.with_value(|name| work.get(name)).unwrap_or_else(|| default.clone()));
        let field = Field { name, text, work };
        work.shown.update_value(|shown| shown.push(field));
        on_cleanup(move || work.shown.update_value(|shown| shown.retain(|other| other.text != text)));
        field
    }

    pub fn get(self) -> String {
        self.text.get()
    }

    /// The text, without subscribing to it.
    pub fn now(self) -> String {
        self.text.get_untracked()
    }

    pub fn set(self, text: impl Into<String>) {
        if let Some(name) = self.name.try_get_value() {
            self.work.set(&name, Some(text.into()));
        }
    }
}
