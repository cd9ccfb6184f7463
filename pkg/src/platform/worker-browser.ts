import { download } from "./download.js";
import type { WorkerPlatform } from "./types.js";

/** Set by the build: a compressed response does not tell its size. */
declare const Z3_BYTES: number;

export const platform: WorkerPlatform = {
  listen: (handle) => addEventListener("message", (event) => handle(event.data)),
  post: (message) => postMessage(message),

  async loadZ3(progress) {
    const glue = new URL("../assets/z3.js", import.meta.url).href;
    const [module, bytes] = await Promise.all([
      import(/* @vite-ignore */ glue),
      download(new URL("../assets/z3.wasm", import.meta.url), (bytes) => progress(bytes / Z3_BYTES)),
    ]);
    return [module.default, await WebAssembly.compile(bytes)];
  },
};
