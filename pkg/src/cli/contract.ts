import { existsSync } from "node:fs";
import type { Command } from "commander";
import { core } from "../core.js";
import type { Spec } from "../generated/core.js";
import { getProblem } from "../problems.js";
import { parseSpec } from "../verify.js";
import { collect, positive, readText } from "./io.js";

export interface ContractFlags {
  spec?: string;
  function?: string;
  requires?: string[];
  ensures?: string[];
  invariant?: string[];
  raises?: string[];
  timeout?: number;
  json?: boolean;
}

/** The flags of every command that takes a contract. */
export function withContractFlags(command: Command): Command {
  return command
    .option("--spec <file>", "a TOML or JSON spec, or the id of a problem")
    .option("--function <name>", "the function, Class.method or class to check")
    .option("--requires <clause>", "a precondition; may be repeated", collect)
    .option("--ensures <clause>", "a postcondition; may be repeated", collect)
    .option("--invariant <clause>", "an invariant of self; may be repeated", collect)
    .option("--raises <name>", "an exception that may be raised; may be repeated", collect)
    .option("--timeout <ms>", "the wall limit of one check (default: 10000)", positive)
    .option("--json", "print the result as JSON");
}

async function readSpec(name: string): Promise<Spec> {
  return !existsSync(name) && core().isProblem(name) ? getProblem(name) : parseSpec(await readText(name));
}

/** The spec file, with the flags' clauses added to its own. */
export async function readContract(flags: ContractFlags): Promise<Spec> {
  const spec = flags.spec === undefined ? {} : await readSpec(flags.spec);
  if (flags.function !== undefined) spec.function = flags.function;
  for (const key of ["requires", "ensures", "invariant", "raises"] as const) {
    const [own = [], added] = [spec[key], flags[key]];
    if (!added) continue;
    const named = added.map((clause, index) => [`--${key}[${index}]`, clause]);
    spec[key] =
      typeof own === "string" || Array.isArray(own) ? [own, added].flat() : { ...own, ...Object.fromEntries(named) };
  }
  return spec;
}
