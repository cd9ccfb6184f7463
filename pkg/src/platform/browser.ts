import instantiate from "../generated/core.js";
import type { Platform } from "./types.js";

// Part of the API is synchronous, so the core must be here before the import resolves.
// Not streamed: that needs a MIME type that some static hosts do not send.
const response = await fetch(new URL("../assets/core.wasm", import.meta.url));
if (!response.ok) throw new Error(`Proviso could not load ${response.url}: status ${response.status}`);
const compiled = await WebAssembly.compile(await response.arrayBuffer());
// Browsers limit the size of what a page's main thread may instantiate synchronously.
await instantiate({ module_or_path: compiled });

export const platform: Platform = {
  coreModule: () => compiled,

  spawnEngine(events) {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => events.message(event.data);
    worker.onerror = (event) => events.crash(event.message ?? "its worker could not be loaded");
    return { post: (message) => worker.postMessage(message), hold() {}, stop: () => worker.terminate() };
  },

  // Each worker that proves holds its own Z3, which is a lot for a phone.
  cores: () => Math.min(navigator.hardwareConcurrency, 2),
};
