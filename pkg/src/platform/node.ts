import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Platform } from "./types.js";

let compiled: WebAssembly.Module | undefined;

export const platform: Platform = {
  coreModule() {
    compiled ??= new WebAssembly.Module(readFileSync(new URL("../assets/core.wasm", import.meta.url)));
    return compiled;
  },

  spawnEngine(events) {
    // The caller's flags, such as `--input-type`, are not meant for this file. Deep Python recursion needs the stack.
    const worker = new Worker(new URL("./worker.js", import.meta.url), {
      execArgv: [],
      resourceLimits: { stackSizeMb: 64 },
    });
    worker.on("message", events.message);
    worker.on("error", (error) => events.crash(error.message));
    worker.on("exit", () => events.crash("its worker ended"));
    return {
      post: (message) => worker.postMessage(message),
      hold: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
      stop: () => void worker.terminate(),
    };
  },

  cores: availableParallelism,
};
