// Verity's programs and timings, read at run time from its package.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { peerPython } from "../../scripts/lib/peers.mjs";

export const VERITY = fileURLToPath(new URL("verity.py", import.meta.url));

/** @param {string[]} args */
const ask = (...args) => JSON.parse(execFileSync(peerPython(), [VERITY, ...args], { encoding: "utf8" }));

/**
 * Its 50 right and 50 buggy programs, with its own ranges and properties as specs.
 * @returns {{ id: string, problem: string, holds: boolean, code: string, spec: import("proviso").Spec }[]}
 */
export const verityCases = () => ask("cases");

/**
 * @param {number} rounds
 * @returns {{ ms: number, status: string }[][]} For each round, Verity's answer to each case.
 */
export const verityRounds = (rounds) => ask("time", String(rounds));
