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
  /** One for each input that is run, in order, so that a run that hangs costs only itself. */
  | { type: "reply"; reply: string }
  | { type: "done"; isSpent: boolean }
  | { type: "failed"; message: string };

/** The time that importing a program's modules may take. */
export const IMPORT_MS = 15_000;

export const TOO_SLOW = { outcome: "too_slow", message: "the run outlasted its time limit" } as const;
