import { type JobOptions, runJob } from "./engine/pool.js";

/** @internal Runs one part of a check alone, for the project's own tests. It may change in any release. */
export function _probe(name: string, input: unknown, options: JobOptions = {}): Promise<unknown> {
  return runJob(`probe.${name}`, input, options);
}
