/** One warm sandbox for the whole process. It runs a batch at a time, and is replaced if it hangs or grows. */

import { spawnSandbox } from "#sandbox-platform";
import { Interrupted } from "../../engine/pool.js";
import type { Interruption } from "../../generated/core.js";
import type { Thread } from "../../platform/types.js";
import { type Batch, type FromSandbox, IMPORT_MS, TOO_SLOW } from "./protocol.js";

export interface SandboxOptions {
  signal?: AbortSignal;
  /** Called while CPython downloads, with the fraction done. */
  onPythonProgress?: (fraction: number) => void;
}

/** A start that is silent for this long has failed. */
const START_MS = 120_000;
/** What a batch may take beyond its own limits: some loops inside CPython never look at the clock. */
const GRACE_MS = 2000;

class Sandbox {
  isAlive = true;
  #isReady = false;
  #listener: ((message: FromSandbox) => void) | undefined;
  readonly #thread: Thread = spawnSandbox({
    message: (message) => this.#listener?.(message),
    crash: (message) => {
      this.isAlive = false;
      this.#listener?.({ type: "failed", message });
    },
  });

  run(batch: Batch, { signal, onPythonProgress }: SandboxOptions): Promise<string[]> {
    return new Promise((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const replies: string[] = [];
      const finish = (outcome: string[] | Interruption, isSpent: boolean): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        this.#listener = undefined;
        this.#thread.hold(false);
        if (isSpent) {
          this.isAlive = false;
          this.#thread.stop();
        }
        if (Array.isArray(outcome)) resolve(outcome);
        else reject(new Interrupted(outcome));
      };
      const abort = (): void => finish({ reason: "aborted" }, true);
      /** Once CPython is up, a hang or a crash is the answer for the input that was running. */
      const giveUp = (reply: { outcome: string; message: string }): void =>
        finish(
          this.#isReady ? [...replies, JSON.stringify(reply)] : { reason: "crashed", message: reply.message },
          true,
        );
      const wait = (limitMs: number): void => {
        clearTimeout(timer);
        timer = setTimeout(() => giveUp(TOO_SLOW), limitMs);
      };
      this.#listener = (message) => {
        if (message.type === "reply") return void replies.push(message.reply);
        if (message.type === "done") return finish(replies, message.isSpent);
        if (message.type === "failed") return giveUp({ outcome: "unknown", message: message.message });
        if (message.type === "loading") onPythonProgress?.(message.fraction);
        this.#isReady ||= message.type === "started";
        wait(
          message.type === "running"
            ? 2 * batch.batchMs + batch.runMs + GRACE_MS
            : this.#isReady
              ? IMPORT_MS + GRACE_MS
              : START_MS,
        );
      };
      signal?.addEventListener("abort", abort);
      wait(this.#isReady ? IMPORT_MS + GRACE_MS : START_MS);
      this.#thread.hold(true);
      this.#thread.post(batch);
    });
  }
}

let current: Sandbox | undefined;
let turn: Promise<unknown> = Promise.resolve();

/** Runs a batch on CPython, after those that are waiting. Rejects with `Interrupted`. */
export function runBatch(batch: Batch, options: SandboxOptions): Promise<string[]> {
  const result = turn.then(() => {
    if (options.signal?.aborted) throw new Interrupted({ reason: "aborted" });
    if (!current?.isAlive) current = new Sandbox();
    return current.run(batch, options);
  });
  turn = result.catch(() => {});
  return result;
}
