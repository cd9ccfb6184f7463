//! The playground. It draws what the package's public API answers, and holds no verification logic of its own.

mod api;
mod app;
mod catalogue;
mod content;
mod host;
mod model;
mod notice;
mod policy;
mod report;
mod share;
mod task;
mod ui;
mod views;
mod work;
mod workbench;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    leptos::mount::mount_to_body(app::app);
}
