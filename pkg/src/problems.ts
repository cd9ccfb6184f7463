import { core } from "./core.js";
import type { Problem } from "./generated/core.js";

export type { Problem, ProblemExample } from "./generated/core.js";

/** A problem of the catalogue, such as `RL-001`. It is a spec too. Throws if there is none. */
export function getProblem(id: string): Problem {
  return core().getProblem(String(id));
}

/** The ids of all problems, in order. */
export function listProblems(): string[] {
  return core().listProblems();
}

/** The ids of one category's problems. Throws if there is no such category. */
export function listByCategory(category: string): string[] {
  return core().listProblems(String(category));
}

/** The names that `listByCategory` takes. */
export function listCategories(): string[] {
  return core().listCategories();
}

/** Reads a problem of your own, from TOML or JSON. Throws if it is malformed. */
export function parseProblem(text: string): Problem {
  if (typeof text !== "string") throw new TypeError("parseProblem takes a file's text as a string");
  return core().parseProblem(text);
}
