import { core } from "./core.js";
import { Interrupted, type JobOptions, runJob } from "./engine/pool.js";
import type { Spec, VerifyResult } from "./generated/core.js";

export interface VerifyOptions extends JobOptions {
  /** Decide each property, rather than stop at the first that is broken. */
  allProperties?: boolean;
}

/** Proves that `code` meets `spec`, or finds an input that breaks it. A timeout, an abort or a crash gives `unknown`. */
export async function verify(code: string, spec: Spec = {}, options: VerifyOptions = {}): Promise<VerifyResult> {
  if (typeof code !== "string") throw new TypeError("verify takes Python source as a string");
  const start = performance.now();
  try {
    return await runJob("verify", { code, spec, allProperties: options.allProperties }, options);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    return { ...core().interruptedResult(error.interruption), timeMs: performance.now() - start };
  }
}

/** The proof obligations as an SMT-LIB script: `unsat` means that the contract holds. Throws if the code is refused. */
export function encodeMethod(code: string, spec: Spec = {}, options: JobOptions = {}): Promise<string> {
  return runJob("encode", { code, spec }, options);
}

/** A result as the command line prints it. */
export function formatResult(result: VerifyResult, { file = "code", colour = false } = {}): string {
  return core().renderResult(result, file, colour);
}

/** Reads a spec from TOML or JSON. Throws if it is neither, or is empty, as a failed export leaves it. */
export function parseSpec(text: string): Spec {
  const spec: Spec = JSON.parse(core().readSpec(text));
  if (Object.keys(spec).length === 0) throw new Error("the spec is empty; to check only for crashes, give no spec");
  return spec;
}
