/** The sandbox's process. */

import { constants } from "node:fs";
import { fileURLToPath } from "node:url";
import { type PyodideFiles, serveBatches } from "./runtime.js";

const folder = new URL("../assets/pyodide/", import.meta.url);

async function load(): Promise<PyodideFiles> {
  // Emscripten asks for a binding that the permission model refuses. Given a `require`, Pyodide loads no WebSocket client.
  Object.assign(process, { binding: () => ({ fs: constants }) });
  Object.assign(globalThis, { require() {} });
  const [loader, glue] = await Promise.all(
    ["pyodide.mjs", "pyodide.asm.mjs"].map((name) => import(new URL(name, folder).href)),
  );
  return { loadPyodide: loader.loadPyodide, createModule: glue.default, indexURL: fileURLToPath(folder) };
}

function lockDown(): void {
  for (const name of ["fetch", "WebSocket", "EventSource", "require"]) Reflect.deleteProperty(globalThis, name);
}

process.on(
  "message",
  serveBatches(load(), lockDown, (message) => process.send?.(message)),
);
process.on("disconnect", () => process.exit());
