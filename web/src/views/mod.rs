//! One module for each tab of the page.

mod gate;
mod learn;
mod policies;
mod problems;
mod synthesize;
mod verify;

use leptos::prelude::AnyView;

pub struct Tab {
    /// Its name in addresses and storage.
    pub id: &'static str,
    pub title: &'static str,
    pub draw: fn() -> AnyView,
}

pub static TABS: [Tab; 6] = [
    Tab { id: "verify", title: "Verify", draw: verify::page },
    Tab { id: "problems", title: "Problems", draw: problems::page },
    Tab { id: "synthesize", title: "Synthesize", draw: synthesize::page },
    Tab { id: "gate", title: "Gate", draw: gate::page },
    Tab { id: "policies", title: "Policies", draw: policies::page },
    Tab { id: "learn", title: "Learn", draw: learn::page },
];
