/** The sandbox's process. */

import { constants } from "node:fs";
import { fileURLToPath } from "node:url";
import { createContext, Script } from "node:vm";
import { TOO_SLOW } from "./protocol.js";
import { type PyodideFiles, serveBatches } from "./runtime.js";
import { Stopped } from "./seal.js";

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

const [script, context] = [new Script("work()"), createContext({})];

/** V8 ends a script that outlasts its timeout, even in a loop such as `sum(range(n))` that never looks at the clock. */
function within(timeout: number, work: () => number): number {
  context.work = work;
  try {
    return script.runInContext(context, { timeout });
  } catch (error) {
    const isTimeout = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw isTimeout ? new Stopped(TOO_SLOW.outcome, TOO_SLOW.message) : error;
  }
}

process.on("message", serveBatches({ load, lockDown, within, post: (message) => process.send?.(message) }));
process.on("disconnect", () => process.exit());
