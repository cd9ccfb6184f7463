// Each stated limit is refused with a message, in a process that has little memory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { verify } from "proviso";
import { CLI } from "./support/cli.mjs";
import { execute, moduleArgs, scriptOf } from "./support/process.mjs";

/** Too little for Z3, which no refusal may need. */
const CAP_KIB = 1_000_000;
const capped = (...args) => execute("sh", ["-c", `ulimit -d ${CAP_KIB} && exec "$@"`, "sh", process.execPath, ...args]);
const returning = (expression) => `def f(x: int) -> int:\n    return ${expression}\n`;

async function refusals({ verify }) {
  const returning = (expression) => `def f(x: int) -> int:\n    return ${expression}\n`;
  const nested = (open, close = "") => `${open.repeat(20_000)}x${close.repeat(20_000)}`;
  const blocks = Array.from({ length: 400 }, (_, depth) => `${" ".repeat(depth + 1)}if x:\n`).join("");
  const inputs = {
    "just too long": [returning("x").padEnd(256 * 1024 + 1, "#")],
    "far too long": [returning("x").padEnd(30_000_000, "#")],
    brackets: [returning(nested("(", ")"))],
    lists: [returning(nested("[", "]"))],
    calls: [returning(nested("abs(", ")"))],
    signs: [returning(nested("-"))],
    nots: [returning(nested("not "))],
    sums: [returning(nested("x + "))],
    powers: [returning(nested("x ** "))],
    ternaries: [returning(nested("x if x else "))],
    lambdas: [returning(nested("lambda: "))],
    attributes: [returning(nested("", ".real"))],
    blocks: [`def f(x: int) -> int:\n${blocks}${" ".repeat(401)}return x\n`],
    "a deep clause": [returning("x"), { ensures: nested("(", ")") }],
    "a deep type": [returning("x"), { params: { x: nested("list[", "]") } }],
    "a long clause": [returning("x"), { ensures: `${"result == x".padEnd(1_000_000)}+ 0` }],
    clauses: [returning("x"), { ensures: Array(501).fill("result == x") }],
  };
  const seen = {};
  for (const [name, [code, spec]] of Object.entries(inputs)) {
    const { status, diagnostics } = await verify(code, spec, { timeoutMs: 60_000 });
    seen[name] = { status, ...diagnostics[0], span: undefined };
  }
  return seen;
}

test("input past a limit is refused, and the message gives the limit", async () => {
  const { stdout, stderr } = await capped(...moduleArgs(scriptOf(refusals)));
  assert.equal(stderr, "");
  for (const [name, { status, code, message }] of Object.entries(JSON.parse(stdout))) {
    assert.deepEqual([status, code], ["encoding_error", "limit"], `${name}: ${message}`);
    assert.match(message, /\d/, name);
  }
});

test("the command line stops reading an endless file", async () => {
  const { code, stderr } = await capped(CLI, "verify", "/dev/zero");
  assert.equal(code, 2);
  assert.match(stderr, /\/dev\/zero is larger than \d+ MiB/);
});

test("input at a limit is checked", async () => {
  const inputs = [
    [returning("x").padEnd(256 * 1024, "#"), { ensures: "result == x" }],
    [returning(`${"(".repeat(95)}x${")".repeat(95)}`), { ensures: "result == x" }],
    [returning("x"), { ensures: Array.from({ length: 500 }, (_, n) => `result + ${n} >= x`) }],
  ];
  for (const [code, spec] of inputs) assert.equal((await verify(code, spec, { timeoutMs: 60_000 })).status, "verified");
});
