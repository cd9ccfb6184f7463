import { platform } from "#platform";
import type { Interruption, JobRunner } from "../generated/core.js";
import type { Thread } from "../platform/types.js";
import type { FromWorker, ToWorker } from "./protocol.js";

export interface JobOptions {
  /** The wall limit, not counting the wait for a worker or for Z3 to load. The default is 10,000. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Called while Z3 downloads, with the fraction done. */
  onSolverProgress?: (fraction: number) => void;
}

const DEFAULT_TIMEOUT_MS = 10_000;
/** `setTimeout` fires at once past this. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
/** A job stops by itself at this share of its limit, which spares the worker and keeps what it has learnt. */
const BUDGET_SHARE = 0.8;
/** Another worker, with its own Z3, is worth starting only when jobs wait this long. */
const PATIENCE_MS = 750;
const WORKER_LIMIT = 4;

export class Interrupted extends Error {
  constructor(readonly interruption: Interruption) {
    super(interruption.reason === "crashed" ? interruption.message : `the job ended early: ${interruption.reason}`);
  }
}

interface Job {
  kind: string;
  input: string;
  timeoutMs: number;
  options: JobOptions;
  settle(outcome: string | Interruption): void;
}

const queue = new Set<Job>();
const lanes = new Set<Lane>();
let growth: ReturnType<typeof setTimeout> | undefined;

/** A worker and the one job that it is running. */
class Lane {
  job: Job | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isReady = false;
  readonly #thread: Thread = platform.spawnEngine<FromWorker>({
    message: (message) => this.#receive(message),
    crash: (message) => this.finish({ reason: "crashed", message }, true),
  });

  constructor() {
    this.#thread.post({ core: platform.coreModule() } satisfies ToWorker);
    lanes.add(this);
  }

  start(job: Job): void {
    this.job = job;
    this.#thread.hold(true);
    this.#thread.post({ kind: job.kind, input: job.input, budgetMs: job.timeoutMs * BUDGET_SHARE } satisfies ToWorker);
    if (this.#isReady) this.#startClock();
  }

  finish(outcome: string | Interruption, isSpent: boolean): void {
    if (!lanes.has(this)) return;
    const { job } = this;
    this.job = undefined;
    clearTimeout(this.#timer);
    this.#thread.hold(false);
    if (isSpent) {
      lanes.delete(this);
      this.#thread.stop();
    }
    job?.settle(outcome);
    dispatch();
  }

  #startClock(): void {
    if (this.job) this.#timer = setTimeout(() => this.finish({ reason: "timeout" }, true), this.job.timeoutMs);
  }

  #receive(message: FromWorker): void {
    if (message.type === "done") return this.finish(message.output, message.isSpent);
    if (message.type === "failed") return this.finish({ reason: "crashed", message: message.message }, message.isSpent);
    clearTimeout(this.#timer);
    if (message.type === "loading") return this.job?.options.onSolverProgress?.(message.fraction);
    this.#isReady = true;
    this.#startClock();
  }
}

function dispatch(): void {
  for (const job of queue) {
    const lane = lanes.size === 0 ? new Lane() : [...lanes].find((lane) => !lane.job);
    if (!lane) break;
    queue.delete(job);
    lane.start(job);
  }
  if (queue.size === 0) {
    clearTimeout(growth);
    growth = undefined;
  } else if (lanes.size < Math.min(platform.cores(), WORKER_LIMIT)) {
    growth ??= setTimeout(() => {
      growth = undefined;
      new Lane();
      dispatch();
    }, PATIENCE_MS);
  }
}

function submit(kind: string, input: string, options: JobOptions): Promise<string> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  if (!(timeoutMs > 0)) return Promise.reject(new RangeError("timeoutMs must be a number above 0"));
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      const lane = [...lanes].find((lane) => lane.job === job);
      if (lane) return lane.finish({ reason: "aborted" }, true);
      queue.delete(job);
      job.settle({ reason: "aborted" });
      dispatch();
    };
    const job: Job = {
      kind,
      input,
      options,
      timeoutMs: Math.min(timeoutMs, LONGEST_TIMEOUT_MS),
      settle(outcome) {
        signal?.removeEventListener("abort", abort);
        if (typeof outcome === "string") resolve(outcome);
        else reject(new Interrupted(outcome));
      },
    };
    if (signal?.aborted) return abort();
    signal?.addEventListener("abort", abort);
    queue.add(job);
    dispatch();
  });
}

/** JSON, with each bigint as a string of its digits. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, part) => (typeof part === "bigint" ? part.toString() : part));
}

/** Runs a job of the Rust core in a worker. Rejects with `Interrupted`. */
export async function runJob<Output>(kind: string, input: unknown, options: JobOptions = {}): Promise<Output> {
  return JSON.parse(await submit(kind, toJson(input), options));
}

/** The workers, for a Rust workflow that runs several jobs. */
export function jobRunner(options: JobOptions = {}): JobRunner {
  return { run: (kind, input) => submit(kind, input, options) };
}
