// How a warm `verify` grows: each shape at a usual size and at ten times that, right and with a fault.
import { verify } from "proviso";
import { medianMs } from "./lib/measure.mjs";

/** @typedef {(size: number, slack: number) => { code: string, spec: import("proviso").Spec }} Shape A slack of -1 breaks it. */

/** @type {(size: number, line: (index: number) => string) => string} */
const repeat = (size, line) => Array.from({ length: size }, (_, index) => line(index)).join("");

/** @type {[name: string, size: number, shape: Shape][]} */
const SHAPES = [
  [
    "sequential ifs that count",
    200,
    (size, slack) => ({
      code: `def f(x: int) -> int:\n    n = 0\n${repeat(size, (i) => `    if x > ${i}:\n        n += 1\n`)}    return n\n`,
      spec: { ensures: `0 <= result <= ${size + slack}` },
    }),
  ],
  [
    "sequential ifs that depend on the last",
    200,
    (size, slack) => ({
      code: `def f(x: int) -> int:\n${repeat(size, (i) => `    if x < ${i + 1}:\n        x += 1\n`)}    return x\n`,
      spec: { requires: "x >= 0", ensures: `result >= x and result >= ${size - slack}` },
    }),
  ],
  [
    "early returns",
    200,
    (size, slack) => ({
      code: `def f(x: int) -> int:\n${repeat(size, (i) => `    if x == ${3 * i}:\n        return ${i}\n`)}    return 0\n`,
      spec: { ensures: `0 <= result < ${size + slack} and 3 * result <= abs(x)` },
    }),
  ],
  [
    "lines in a file",
    2000,
    (size, slack) => ({
      code: repeat(size / 5, (i) => `def f${i}(x: int):\n    if x < 0:\n        x = -x\n    return x\n\n`),
      spec: { ensures: `result + ${slack} >= x` },
    }),
  ],
  [
    "clauses",
    50,
    (size, slack) => ({
      code: "def f(x: int, y: int) -> int:\n    return max(x, y)\n",
      spec: { ensures: Array.from({ length: size }, (_, i) => `result + ${size - 1 - i + slack} >= x`) },
    }),
  ],
];

export default async function () {
  const rows = [];
  for (const [name, usual, shape] of SHAPES)
    for (const slack of [0, -1])
      for (const size of [usual, usual * 10]) {
        const { code, spec } = shape(size, slack);
        let status = "";
        const value = await medianMs(3, async () => {
          ({ status } = await verify(code, spec));
        });
        if (status === (slack ? "verified" : "counterexample")) throw new Error(`${size} ${name}: wrongly ${status}`);
        rows.push({ name: `${size} ${name}, ${slack ? "wrong" : "right"}: ${status}`, value, unit: "ms" });
      }
  return rows;
}
