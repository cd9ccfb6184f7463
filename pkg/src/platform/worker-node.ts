import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { parentPort } from "node:worker_threads";
import type { WorkerPlatform } from "./types.js";

export const platform: WorkerPlatform = {
  listen: (handle) => void parentPort?.on("message", handle),
  post: (message) => parentPort?.postMessage(message),

  async loadZ3() {
    const compiling = WebAssembly.compile(readFileSync(new URL("../assets/z3.wasm", import.meta.url)));
    return [createRequire(import.meta.url)("../assets/z3.cjs"), await compiling];
  },
};
