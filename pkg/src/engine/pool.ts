import { platform } from "#platform";
import type { Interruption, JobRunner } from "../generated/core.js";
import type { Thread } from "../platform/types.js";
import { describe, type FromWorker, type ToWorker } from "./protocol.js";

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
/** A cancelled job gets this long to end by itself. Most do, and a new worker would have to load Z3 again. */
const GRACE_MS = 200;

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
  /** The job whose caller is waiting. The worker may still be busy with one that was cancelled. */
  job: Job | undefined;
  isBusy = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isLoading = true;
  readonly thread: Thread = platform.spawnEngine<FromWorker>({
    message: (message) => this.#receive(message),
    crash: (message) => this.#finish({ reason: "crashed", message }, true),
  });

  constructor() {
    this.thread.post({ core: platform.coreModule() } satisfies ToWorker);
    lanes.add(this);
  }

  start(job: Job): void {
    this.job = job;
    this.isBusy = true;
    this.thread.post({ kind: job.kind, input: job.input, budgetMs: job.timeoutMs * BUDGET_SHARE } satisfies ToWorker);
    this.#resetClock();
  }

  abandon(): void {
    this.job = undefined;
    this.#resetClock();
  }

  #finish(outcome: string | Interruption, isSpent: boolean): void {
    if (!lanes.has(this)) return;
    const { job } = this;
    this.job = undefined;
    this.isBusy = false;
    this.#resetClock();
    if (isSpent) {
      lanes.delete(this);
      this.thread.hold(false);
      this.thread.stop();
    }
    job?.settle(outcome);
    dispatch();
  }

  #resetClock(): void {
    clearTimeout(this.#timer);
    if (!this.isBusy || this.#isLoading) return;
    this.#timer = setTimeout(() => this.#finish({ reason: "timeout" }, true), this.job?.timeoutMs ?? GRACE_MS);
  }

  #receive(message: FromWorker): void {
    if (message.type === "done") this.#finish(message.output, message.isSpent);
    else if (message.type === "failed") this.#finish({ reason: "crashed", message: message.message }, message.isSpent);
    else {
      this.#isLoading = message.type === "loading";
      this.#resetClock();
      if (message.type === "loading") this.job?.options.onSolverProgress?.(message.fraction);
    }
  }
}

/** Gives the waiting jobs to idle workers. `mayGrow` allows one more worker to be started. */
function dispatch(mayGrow = false): void {
  const allowed = mayGrow ? lanes.size + 1 : 1;
  for (const job of queue) {
    const idle = [...lanes].find((lane) => !lane.isBusy);
    if (!idle && lanes.size >= allowed) break;
    queue.delete(job);
    try {
      (idle ?? new Lane()).start(job);
    } catch (error) {
      job.settle({ reason: "crashed", message: `its worker could not be started: ${describe(error)}` });
    }
  }
  for (const lane of lanes) lane.thread.hold(lane.job !== undefined || queue.size > 0);
  if (queue.size === 0) {
    clearTimeout(growth);
    growth = undefined;
  } else if (lanes.size < Math.min(platform.cores(), WORKER_LIMIT)) {
    growth ??= setTimeout(() => {
      growth = undefined;
      dispatch(true);
    }, PATIENCE_MS);
  }
}

function submit(kind: string, input: string, options: JobOptions): Promise<string> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  if (!(timeoutMs > 0)) return Promise.reject(new RangeError("timeoutMs must be a number above 0"));
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      [...lanes].find((lane) => lane.job === job)?.abandon();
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

/** JSON would silently drop most of these, and a contract that has lost a clause is proved too easily. */
function keep(_key: string, part: unknown): unknown {
  if (typeof part === "bigint" || typeof part === "function" || part instanceof RegExp) return String(part);
  if (part instanceof Map) return Object.fromEntries(part);
  return part instanceof Set ? [...part] : part;
}

/** JSON, with each bigint as a string of its digits. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, keep);
}

/** Runs a job of the Rust core in a worker. Rejects with `Interrupted`. */
export async function runJob<Output>(kind: string, input: unknown, options: JobOptions = {}): Promise<Output> {
  return JSON.parse(await submit(kind, toJson(input), options));
}

/** The workers, for a Rust workflow that runs several jobs. */
export function jobRunner(options: JobOptions = {}): JobRunner {
  return { run: (kind, input) => submit(kind, input, options) };
}
