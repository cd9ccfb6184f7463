import type { WorkerPlatform } from "./types.js";

/** Set by the build: a compressed response does not tell its size. */
declare const Z3_BYTES: number;

async function download(progress: (fraction: number) => void): Promise<ArrayBuffer> {
  const response = await fetch(new URL("../assets/z3.wasm", import.meta.url));
  if (!response.ok || !response.body) throw new Error(`its download failed with status ${response.status}`);
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      received += chunk.length;
      progress(received / Z3_BYTES);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

export const platform: WorkerPlatform = {
  listen: (handle) => addEventListener("message", (event) => handle(event.data)),
  post: (message) => postMessage(message),

  async loadZ3(progress) {
    const glue = new URL("../assets/z3.js", import.meta.url).href;
    const [module, bytes] = await Promise.all([import(/* @vite-ignore */ glue), download(progress)]);
    return [module.default, await WebAssembly.compile(bytes)];
  },
};
