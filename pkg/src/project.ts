import { core } from "./core.js";
import { jobRunner, toJson } from "./engine/pool.js";
import type { ProjectFile, ProjectProgress, ProjectResult, Shard, Spec } from "./generated/core.js";
import type { VerifyOptions } from "./verify.js";

export type {
  FunctionResult,
  ProjectFile,
  ProjectProgress,
  ProjectResult,
  ProjectSummary,
  Shard,
} from "./generated/core.js";

export interface ProjectOptions extends VerifyOptions {
  /** Check each file against this, rather than against the contracts in its source. */
  spec?: Spec;
  /** Do only this part of the work. */
  shard?: Shard;
  /** Called as each check ends. */
  onProgress?: (progress: ProjectProgress) => void;
}

/** Checks every function and class that has a contract in these files. `timeoutMs` is the limit of each check. */
export async function verifyFiles(files: ProjectFile[], options: ProjectOptions = {}): Promise<ProjectResult> {
  const { spec, shard, allProperties, onProgress } = options;
  const request = toJson({ files, spec, shard, allProperties });
  return JSON.parse(await core().verifyFiles(request, jobRunner(options), onProgress));
}

/** The results and their summary, as the command line prints them. */
export function formatFiles(result: ProjectResult, { colour = false } = {}): string {
  return core().renderProject(toJson(result), colour);
}

/** The results that are not proofs, as a SARIF 2.1.0 log. */
export function formatSarif(result: ProjectResult): string {
  return core().projectSarif(toJson(result));
}
