// One piece of background work: its abort signal, and the progress of what it downloads.
import { keepOffline } from "./offline.js";

/** Aborting ends a worker, and its Z3 with it, so stale work gets this long to finish by itself. */
const GRACE_MS = 600;

let report: (part: string, fraction: number) => void = () => {};

/** `fraction` is 1 once the download is over, however it ended. */
export function watchDownloads(listener: typeof report): void {
  report = listener;
}

export class Run {
  readonly #controller = new AbortController();
  #downloading: string | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Whether anybody still wants the result. */
  isWanted = true;

  /** `fields` with the options that every call of the API takes. */
  options(fields: object): object {
    return {
      ...fields,
      signal: this.#controller.signal,
      onSolverProgress: (fraction: number) => this.#progress("Z3", fraction),
    };
  }

  /** The same, for a call that may start CPython. */
  pythonOptions(fields: object): object {
    return { ...this.options(fields), onPythonProgress: (fraction: number) => this.#progress("CPython", fraction) };
  }

  get isStopped(): boolean {
    return this.#controller.signal.aborted;
  }

  stop(): void {
    this.#controller.abort();
  }

  /** Drops the result. A download goes on, as the next run would only start it again. */
  retire(): void {
    this.isWanted = false;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => (this.#downloading ? this.retire() : this.stop()), GRACE_MS);
  }

  finish(): void {
    clearTimeout(this.#timer);
    if (this.#downloading) report(this.#downloading, 1);
    this.#downloading = undefined;
  }

  #progress(part: string, fraction: number): void {
    this.#downloading = fraction < 1 ? part : undefined;
    if (fraction >= 1) keepOffline(part);
    if (fraction >= 1 && !this.isWanted) this.retire();
    report(part, fraction);
  }
}
