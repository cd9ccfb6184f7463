// How tightly the catalogue's contracts hold: against mutants of the solutions, and against Verity's programs.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { getProblem, listProblems, verify, verifyFiles } from "proviso";
import { replay } from "../tests/support/cases.mjs";
import { slips } from "../tests/support/slips.mjs";
import { medianMs } from "./lib/measure.mjs";
import { verityCases } from "./peers/verity.mjs";

/** @typedef {{ problem: import("proviso").Problem, code: string }} Program */

/**
 * Sorts programs by their verdicts. Throws unless every counterexample also fails on CPython.
 * @param {Program[]} programs
 */
async function judge(programs) {
  const judged = [];
  for (const program of programs) judged.push({ ...program, ...(await verify(program.code, program.problem)) });
  const refuted = judged.filter(({ status }) => status === "counterexample");
  const runs = replay(refuted.map((own) => ({ ...own, spec: own.problem, literals: own.counterexample?.literals })));
  const bogus = refuted.find((_, index) => !runs[index].breach);
  if (bogus) throw new Error(`CPython does not confirm this counterexample to ${bogus.problem.id}:\n${bogus.code}`);
  const rest = judged.filter(({ status }) => status !== "counterexample");
  return { refuted, rest, verified: rest.filter(({ status }) => status === "verified") };
}

/**
 * Those that CPython can tell from their problem's solution.
 * @param {Program[]} programs
 */
function changed(programs) {
  const input = JSON.stringify(programs.map(({ problem, code }) => ({ problem, code })));
  const script = fileURLToPath(new URL("lib/differs.py", import.meta.url));
  const differs = JSON.parse(execFileSync("python3", [script], { input, encoding: "utf8" }));
  return programs.filter((_, index) => differs[index]);
}

/** @param {number} count */
function contracted(count) {
  const one = (/** @type {number} */ index) =>
    `@icontract.ensure(lambda x, result: result >= x + ${index})\ndef f${index}(x: int) -> int:\n    y = abs(x)\n    return y + ${index}\n\n`;
  return `import icontract\n${Array.from({ length: count }, (_, index) => one(index)).join("")}`;
}

async function growth() {
  /** @param {import("proviso").ProjectFile[]} files */
  const time = (files) =>
    medianMs(3, async () => {
      if ((await verifyFiles(files)).status !== "verified") throw new Error("a right function was not verified");
    });
  const rows = [];
  for (const lines of [200, 2000]) {
    const value = await time([{ path: "long.py", code: contracted(lines / 5) }]);
    rows.push({ name: `every contract in a file of ${lines} lines`, value, unit: "ms" });
  }
  for (const count of [100, 1000]) {
    const value = await time(
      Array.from({ length: count / 10 }, (_, at) => ({ path: `${at}.py`, code: contracted(10) })),
    );
    rows.push({ name: `a folder of ${count} functions`, value, unit: "ms" });
  }
  return rows;
}

export default async function () {
  const problems = listProblems().map(getProblem);
  const own = problems.flatMap((problem) => [problem.solution, problem.buggy].map((code) => ({ problem, code })));
  const warm = await medianMs(3, async () => {
    for (const { code, problem } of own) await verify(code, problem);
  });
  const mutants = await judge(
    problems.flatMap((problem) => slips(problem.solution).map(({ code }) => ({ problem, code }))),
  );
  const [killed, missed] = [mutants.refuted.length, changed(mutants.rest).length];
  const cases = verityCases().map(({ problem, code, holds }) => ({ problem: getProblem(problem), code, holds }));
  const references = await judge(cases.filter(({ holds }) => holds));
  const buggy = await judge(cases.filter(({ holds }) => !holds));
  const ids = references.refuted.map(({ problem }) => problem.id).join(", ");
  return [
    { name: "the catalogue's 100 programs, warm", value: warm, unit: "ms" },
    { name: "mutants refuted", value: killed, unit: `of ${killed + mutants.rest.length}` },
    { name: "mutants that change behaviour and are not refuted", value: missed, unit: `of ${killed + missed}` },
    { name: "Verity's buggy programs refuted", value: buggy.refuted.length, unit: "of 50" },
    { name: `Verity's references verified (refuted: ${ids})`, value: references.verified.length, unit: "of 50" },
    ...(await growth()),
  ];
}
