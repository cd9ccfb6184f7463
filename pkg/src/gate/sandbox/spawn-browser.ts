import type { Thread, ThreadEvents } from "../../platform/types.js";
import type { FromSandbox } from "./protocol.js";

/** The outer wall: a worker, which sees no page, no cookie and no `localStorage`. */
export function spawnSandbox({ message, crash }: ThreadEvents<FromSandbox>): Thread {
  const worker = new Worker(new URL("./sandbox.js", import.meta.url), { type: "module" });
  worker.addEventListener("message", ({ data }) => message(data));
  worker.addEventListener("error", (event) => crash(event.message ?? "the sandbox's worker could not be loaded"));
  return { post: (batch) => worker.postMessage(batch), hold() {}, stop: () => worker.terminate() };
}
