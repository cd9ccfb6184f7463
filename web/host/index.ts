// Everything that the Leptos app asks of the browser; `web/src/host.rs` declares the other side.
export * as proviso from "proviso";
export * from "./content.js";
export * from "./editor.js";
export * from "./link.js";
export * from "./offline.js";
export * from "./page.js";
export * from "./run.js";
