// Clocks and averages for the benchmarks.
import { spawnSync } from "node:child_process";

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * @template T
 * @param {() => T | Promise<T>} work
 * @returns {Promise<{ ms: number, value: T }>}
 */
export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/**
 * The median time of `work`, in milliseconds, after one run that is not counted.
 * @param {number} runs
 * @param {() => unknown} work
 * @returns {Promise<number>}
 */
export async function medianMs(runs, work) {
  const times = [];
  for (let run = 0; run <= runs; run++) times.push((await timed(work)).ms);
  return median(times.slice(1));
}

/**
 * The median time of a whole process. Throws unless it exits with `code`: a wrong answer has no speed.
 * @param {string[]} command
 * @param {{ code?: number, input?: string, runs?: number }} options
 * @returns {Promise<number>}
 */
export function processMs([program, ...args], { code = 0, input = "", runs = 9 } = {}) {
  return medianMs(runs, () => {
    const { status, stdout, stderr } = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
    if (status !== code) throw new Error(`${args.join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  });
}
