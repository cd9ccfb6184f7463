/** The sandbox's worker. A page's Content-Security-Policy does not bind it, so it relies on none. */

import { download } from "../../platform/download.js";
import type { FromSandbox } from "./protocol.js";
import { type PyodideFiles, serveBatches } from "./runtime.js";

/** Set by the build: a compressed response does not tell its size. */
declare const PYODIDE_WASM_BYTES: number;

/** All that leads from a worker to the network, to storage or to other threads. */
const WAYS_OUT = `fetch XMLHttpRequest WebSocket WebSocketStream WebTransport EventSource importScripts Worker
  BroadcastChannel indexedDB caches navigator FontFace Notification webkitRequestFileSystem webkitRequestFileSystemSync`;

const post = (message: FromSandbox): void => postMessage(message);

async function load(): Promise<PyodideFiles> {
  // Each file is named in full, so that bundlers find it.
  const [loader, glue, wasm, library] = await Promise.all([
    import(/* @vite-ignore */ new URL("../assets/pyodide/pyodide.mjs", import.meta.url).href),
    import(/* @vite-ignore */ new URL("../assets/pyodide/pyodide.asm.mjs", import.meta.url).href),
    download(new URL("../assets/pyodide/pyodide.asm.wasm", import.meta.url), (bytes) =>
      post({ type: "loading", fraction: bytes / PYODIDE_WASM_BYTES }),
    ),
    download(new URL("../assets/pyodide/python_stdlib.zip", import.meta.url), () => {}),
  ]);
  // Pyodide fetches its two files by name. It gets them from here, and never has the real `fetch`.
  globalThis.fetch = async (url) =>
    new Response(String(url).endsWith(".wasm") ? wasm : library, { headers: { "content-type": "application/wasm" } });
  return { loadPyodide: loader.loadPyodide, createModule: glue.default, indexURL: "./" };
}

function lockDown(): void {
  for (let scope: object | null = globalThis; scope; scope = Object.getPrototypeOf(scope)) {
    for (const name of WAYS_OUT.split(/\s+/)) Reflect.deleteProperty(scope, name);
  }
}

// Only the page can end a loop that never looks at the clock, by ending the worker.
const handle = serveBatches({ load, lockDown, post, within: (_, work) => work() });
addEventListener("message", (event) => handle(event.data));
