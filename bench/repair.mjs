// How often repair succeeds, how long it takes, and how often feedback blames the mutated line.
import { readFileSync } from "node:fs";
import { generateFeedback, getProblem, listProblems, repair, verify } from "proviso";
import { slips } from "../tests/support/slips.mjs";
import { verityCases } from "./peers/verity.mjs";

/** @typedef {{ code: string, spec: import("proviso").Spec }} Case */

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** @param {string} id The problem's contract, without its programs. */
function contract(id) {
  const { solution: _solution, buggy: _buggy, ...spec } = getProblem(id);
  return spec;
}

/**
 * @param {string} name
 * @param {Case[]} cases
 */
async function repairs(name, cases) {
  const results = [];
  for (const { code, spec } of cases) results.push(await repair(code, spec));
  const mended = results.filter((result) => result.edits.length > 0).length;
  return [
    { name: `${name}: repaired, of ${cases.length}`, value: mended, unit: "programs" },
    { name: `${name}: median repair`, value: median(results.map((result) => result.timeMs)), unit: "ms" },
  ];
}

/**
 * @param {string} name
 * @param {Case[]} cases Right programs.
 */
async function faultLines(name, cases) {
  const [times, hits] = [[], []];
  for (const { code, spec } of cases) {
    for (const slip of slips(code)) {
      const result = await verify(slip.code, spec, { timeoutMs: 1000 });
      if (result.status !== "counterexample") continue;
      const start = performance.now();
      hits.push((await generateFeedback(slip.code, result, spec)).faultLine === slip.line);
      times.push(performance.now() - start);
    }
  }
  const share = (100 * hits.filter(Boolean).length) / hits.length;
  return [
    { name: `${name}: fault line right, of ${hits.length} refuted mutants`, value: share, unit: "%" },
    { name: `${name}: median feedback`, value: median(times), unit: "ms" },
  ];
}

/** @returns {Promise<{ name: string, value: number, unit: string }[]>} */
export default async function () {
  const problems = listProblems().map(getProblem);
  const lines = readFileSync(new URL("../tests/cases/traps.jsonl", import.meta.url), "utf8").trim();
  /** @type {(Case & { truth: string })[]} */
  const traps = lines.split("\n").map((line) => JSON.parse(line));
  const verity = verityCases().filter(({ holds }) => !holds);
  const sets = {
    verity: verity.map(({ code, problem }) => ({ code, spec: contract(problem) })),
    buggy: problems.map(({ id, buggy = "" }) => ({ code: buggy, spec: contract(id) })),
    solutions: problems.map(({ id, solution = "" }) => ({ code: solution, spec: contract(id) })),
    wrong: traps.filter(({ truth }) => truth === "violated"),
    right: traps.filter(({ truth }) => truth === "holds"),
  };
  return [
    ...(await repairs("Verity's buggy programs", sets.verity)),
    ...(await repairs("our buggy programs", sets.buggy)),
    ...(await repairs("wrong traps", sets.wrong)),
    ...(await faultLines("solutions", sets.solutions)),
    ...(await faultLines("right traps", sets.right)),
  ];
}
