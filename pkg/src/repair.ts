import { core } from "./core.js";
import { Interrupted, type JobOptions, runJob } from "./engine/pool.js";
import type { Feedback, RepairResult, Spec, VerifyResult } from "./generated/core.js";

export type { Feedback, RepairEdit, RepairResult, RepairStatus, TraceEvent, TraceStep } from "./generated/core.js";

export interface RepairOptions extends JobOptions {
  /** The name in the diff's header. The default is `code.py`. */
  file?: string;
}

/**
 * Explains the counterexample in `result`: its trace, the line at fault, the cause and a fix.
 * Rejects if `result` has no counterexample, or has one that does not fail on this code and spec.
 */
export async function generateFeedback(
  code: string,
  result: VerifyResult,
  spec: Spec = {},
  options: JobOptions = {},
): Promise<Feedback> {
  if (typeof code !== "string") throw new TypeError("generateFeedback takes Python source as a string");
  if (!result?.counterexample) {
    throw new TypeError(`generateFeedback needs a result whose status is "counterexample", not "${result?.status}"`);
  }
  return runJob("repair.feedback", { code, spec, result }, options);
}

/** Searches for small edits after which `code` is verified against `spec`. A timeout, an abort or a crash gives `failed`. */
export async function repair(code: string, spec: Spec = {}, options: RepairOptions = {}): Promise<RepairResult> {
  if (typeof code !== "string") throw new TypeError("repair takes Python source as a string");
  const start = performance.now();
  try {
    return await runJob("repair.repair", { code, spec, file: options.file }, options);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    return { ...core().interruptedRepair(error.interruption), timeMs: performance.now() - start };
  }
}
