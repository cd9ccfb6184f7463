//! One module for each tab of the page.

mod learn;
mod verify;

use leptos::prelude::AnyView;

pub struct Tab {
    /// Its name in addresses and storage.
    pub id: &'static str,
    pub title: &'static str,
    pub draw: fn() -> AnyView,
}

pub static TABS: [Tab; 2] =
    [Tab { id: "verify", title: "Verify", draw: verify::page }, Tab { id: "learn", title: "Learn", draw: learn::page }];
