import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Right and wrong twins: `{ id, tier, code, spec, truth, witness, why }`. */
export const TRAPS = readFileSync(new URL("../cases/traps.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** Runs each `{ code, spec, literals }` on CPython, and gives `{ admitted, breach }` for it. */
export function replay(cases) {
  const script = fileURLToPath(new URL("replay.py", import.meta.url));
  const input = JSON.stringify(cases.map(({ code, spec, literals }) => ({ code, spec, literals })));
  return JSON.parse(execFileSync("python3", [script], { input, encoding: "utf8" }));
}

export const CLAMP = {
  right: "def clamp(x: int, lo: int, hi: int) -> int:\n    if x < lo:\n        return lo\n    return min(x, hi)\n",
  wrong: "def clamp(x: int, lo: int, hi: int) -> int:\n    if x < lo:\n        return lo\n    return x\n",
  spec: { requires: "lo <= hi", ensures: { in_range: "lo <= result <= hi" } },
};

/** Its proof takes arithmetic that only Z3 does. */
export const ROUND_UP = {
  right: "def round_up(n: int) -> int:\n    return (n + 7) // 8 * 8\n",
  wrong: "def round_up(n: int) -> int:\n    return n // 8 * 8\n",
  spec: { ensures: "n <= result < n + 8" },
};

/** True (Euler proved it), and beyond any solver: the check runs until it is stopped or gives up. */
export const FERMAT = {
  code: "def gap(a: int, b: int, c: int) -> int:\n    return a * a * a + b * b * b - c * c * c\n",
  spec: { requires: "a > 0 and b > 0 and c > 0", ensures: "result != 0" },
};
