import { core } from "./core.js";
import { type JobOptions, jobRunner, toJson } from "./engine/pool.js";
import type {
  BenchmarkEvent,
  BenchmarkReport,
  Problem,
  RunHost,
  Spec,
  SynthesisEvent,
  SynthesisResult,
  SynthesisSettings,
} from "./generated/core.js";
import { LlmClient } from "./llm.js";
import { after, type Llm, LlmError, toModel } from "./model.js";
import { getProblem, listByCategory, listProblems } from "./problems.js";

export type {
  BenchmarkEvent,
  BenchmarkReport,
  BenchmarkRow,
  SynthesisAttempt,
  SynthesisEvent,
  SynthesisResult,
  SynthesisStatus,
} from "./generated/core.js";

/** A spec, with what the model is told besides the contract. Every problem is one. */
export type SynthesisTask = Spec & Partial<Pick<Problem, "description" | "signature" | "examples">>;

interface RunOptions<Event> extends SynthesisSettings, Pick<JobOptions, "signal" | "onSolverProgress"> {
  /** The wall limit of one check or repair. The default is 10,000. */
  checkTimeoutMs?: number;
  /** If it throws, the run ends with the error `listener`. */
  onEvent?: (event: Event) => void;
}

export interface SynthesizeOptions extends RunOptions<SynthesisEvent> {
  /** The wall limit of the whole run. By default there is none. */
  timeoutMs?: number;
}

export interface BenchmarkOptions extends RunOptions<BenchmarkEvent> {
  /** With no `ids`, `category` or `problems`, the whole catalogue is run. */
  ids?: string[];
  category?: string;
  problems?: Problem[];
  /** Without one, each problem's own solution and buggy version are checked. */
  llm?: Llm;
}

/** Hosts a run of the core, and stops it on an abort, at the time limit, or when the listener throws. */
async function hosted<Event, Result>(
  {
    signal,
    timeoutMs,
    checkTimeoutMs,
    onEvent,
    onSolverProgress,
    ...settings
  }: RunOptions<Event> & { timeoutMs?: number },
  run: (settings: string, host: RunHost<Event>, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { maxIterations = 1 } = settings;
  if (!Number.isInteger(maxIterations) || maxIterations < 1)
    throw new RangeError("maxIterations must be a whole number above 0");
  if ([timeoutMs, checkTimeoutMs].some((limit = 1) => !(limit > 0)))
    throw new RangeError("a time limit must be above 0");
  const own = new AbortController();
  const abort = (): void => own.abort(new LlmError("aborted", "the run was cancelled"));
  const expire = (): void => own.abort(new LlmError("timeout", "the run's time limit was reached"));
  const timer = timeoutMs === undefined ? undefined : after(timeoutMs, expire);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  const host: RunHost<Event> = {
    runner: jobRunner({ signal: own.signal, timeoutMs: checkTimeoutMs, onSolverProgress }),
    cancellation: () => own.signal.reason,
    emit(event) {
      try {
        onEvent?.(event);
      } catch (error) {
        own.abort(new LlmError("listener", `onEvent threw ${error}`));
      }
    },
  };
  try {
    return await run(toJson(settings), host, own.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** Asks `llm` for code until some verifies. A failed, cancelled or timed-out run resolves too, with its history. */
export function synthesize(spec: SynthesisTask, llm: Llm, options: SynthesizeOptions = {}): Promise<SynthesisResult> {
  return hosted(options, (settings, host, signal) =>
    core().synthesize(toJson(spec ?? null), settings, toModel(llm, signal), host),
  );
}

/** Runs problems one after another. A run that ends early resolves with the rows that it has, and an `error`. */
export async function runBenchmark(options: BenchmarkOptions = {}): Promise<BenchmarkReport> {
  const { ids, category, problems, llm, ...rest } = options;
  const named = [...(ids ?? []), ...(category === undefined ? [] : listByCategory(category))];
  const catalogued = ((ids ?? category ?? problems) === undefined ? listProblems() : named).map(getProblem);
  const chosen = [...new Map(catalogued.map((problem) => [problem.id, problem])).values(), ...(problems ?? [])];
  const report = await hosted(rest, (settings, host: RunHost<BenchmarkEvent>, signal) =>
    core().runBenchmark(toJson(chosen), settings, host, llm && toModel(llm, signal)),
  );
  return llm instanceof LlmClient ? { model: llm.model, ...report } : report;
}

/** A row a problem. Text that a spreadsheet would run as a formula gets an apostrophe. */
export function benchmarkToCsv(report: BenchmarkReport): string {
  return core().benchmarkToCsv(toJson(report));
}

/** The whole report, with every attempt. */
export function benchmarkToJson(report: BenchmarkReport): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}
