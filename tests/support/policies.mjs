import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { ComplianceEngine, CompliancePolicy } from "proviso";

export const examplePath = (name) => fileURLToPath(new URL(`../../examples/policies/${name}`, import.meta.url));
export const example = (name) => readFileSync(examplePath(name), "utf8");

/** Gives whole numbers from 0 up to, but not including, a bound. */
export function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** A policy with two variables for every five rules, and facts that comply with it. */
export function sizedPolicy(count) {
  const [random, third] = [seeded(count), Math.ceil((count * 2) / 15)];
  const [facts, lines] = [{}, []];
  for (let place = 0; place < third; place++) {
    Object.assign(facts, {
      [`x${place}`]: random(100_000) / 100,
      [`n${place}`]: random(100),
      [`b${place}`]: !random(2),
    });
    lines.push(`var x${place}: real`, `var n${place}: int`, `var b${place}: bool`);
  }
  for (let rule = 0; rule < count; rule++) {
    const [x, y, n, b] = ["x", "x", "n", "b"].map((kind) => kind + random(third));
    const [slack, flag] = [1 + random(50), facts[b] ? b : `not ${b}`];
    const shapes = [
      `${x} + 2 * ${n} <= ${Math.ceil(facts[x] + 2 * facts[n]) + slack}`,
      `if ${flag} then ${x} - ${y} >= ${Math.floor(facts[x] - facts[y]) - slack}`,
      `if ${x} > ${random(1000)} then ${flag} or ${n} < ${random(100)}`,
    ];
    lines.push(`rule r${rule}: ${shapes[rule % 3]}`);
  }
  return { text: lines.join("\n"), facts };
}

/** Limits that a busy machine cannot reach. */
export const PATIENT = { timeoutMs: 120_000 };

export const engineOf = (text) => new ComplianceEngine(CompliancePolicy.parse(text));
