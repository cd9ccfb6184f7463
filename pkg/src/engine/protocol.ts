export type ToWorker = { core: WebAssembly.Module } | { kind: string; input: string; budgetMs: number };

export type FromWorker =
  /** The wall limit runs from here, so that loading does not count against it. */
  | { type: "started" }
  | { type: "loading"; fraction: number }
  | { type: "done"; output: string; isSpent: boolean }
  | { type: "failed"; message: string; isSpent: boolean };

export const describe = (error: unknown): string => (error instanceof Error ? error.message : String(error));
