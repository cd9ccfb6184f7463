/** One program and its inputs. The strings are JSON that only the core and the harness read. */
export interface Batch {
  setUp: string;
  inputs: string[];
  /** The limit for one input, and the time after which no further input is started. */
  runMs: number;
  batchMs: number;
}

export type FromSandbox =
  | { type: "loading"; fraction: number }
  | { type: "started" }
  /** The modules are imported, and the inputs are next. */
  | { type: "running" }
  /** A reply for each input that was run, in order. */
  | { type: "done"; replies: string[]; isSpent: boolean }
  | { type: "failed"; message: string };

/** The time that importing a program's modules may take. */
export const IMPORT_MS = 15_000;
