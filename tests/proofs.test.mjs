import assert from "node:assert/strict";
import { test } from "node:test";
import { verify } from "proviso";
import { textbook } from "./support/textbook.mjs";

const PATIENT = { timeoutMs: 120_000 };
/** Right, but beyond inference: docs/guarantees.md names their kinds. Their twins are still refuted. */
const UNPROVED = ["two-sum-sorted", "merge", "fast-power"];

for (const { id, code, spec, truth } of [...textbook("textbook"), ...textbook("everyday")]) {
  if (UNPROVED.includes(id)) continue;
  test(`${id} is ${truth === "holds" ? "proved" : "refuted"}`, async () => {
    const result = await verify(code, spec, PATIENT);
    assert.equal(result.status, truth === "holds" ? "verified" : "counterexample", JSON.stringify(result.diagnostics));
  });
}

const find = (name, id) => textbook(name).find((own) => own.id === id);

test("a class's counterexample is its shortest call sequence", async () => {
  const { code } = find("textbook", "circuit-breaker-twin");
  const { counterexample } = await verify(code, {}, PATIENT);
  const methods = counterexample.calls.map((call) => call.method);
  assert.deepEqual(methods, ["__init__", "record_failure", "record_failure", "record_failure", "allow"]);
  assert.equal(counterexample.exception, "TypeError");
});

test("an invariant that is true but not inductive is strengthened, and shown", async () => {
  const { code, spec } = find("everyday", "strengthened-counter");
  const { loops } = await verify(code, spec, PATIENT);
  assert.deepEqual(loops[0].invariants, ["self.count % 2 == 0"]);
});

test("a bug that needs 5,000 iterations is found at the first of them", async () => {
  const { code, spec } = find("everyday", "deep-bug-twin");
  assert.equal((await verify(code, spec, PATIENT)).counterexample.inputs.n, 5001);
});

test("a type is taken from testInputs", async () => {
  const { code, spec } = find("everyday", "sort-descending");
  const result = await verify(
    code.replace(": list[int]", ""),
    { ...spec, testInputs: [{ items: [3, 1, 2] }] },
    PATIENT,
  );
  assert.equal(result.status, "verified");
  assert.ok(result.assumptions.some((text) => text.includes("list[int]")));
});

const counting = (comment) =>
  `def count(n: int) -> int:\n    i = 0\n    ${comment}\n    while i < n:\n        i += 1\n    return i\n`;

for (const [comment, step] of [
  ["# invariant: i >= 1", /holds when the loop starts/],
  ["# invariant: i <= 1000", /is kept by the loop's body/],
  ["# decreases: i", /falls with each iteration/],
]) {
  test(`the wrong comment \`${comment}\` is not trusted`, async () => {
    const result = await verify(counting(comment), { requires: "n >= 0", ensures: "result == n" }, PATIENT);
    assert.equal(result.status, "unknown");
    assert.match(result.diagnostics[0].message, step);
    assert.equal(result.diagnostics[0].span.line, 4);
  });
}

test("a loop that may not end is never verified", async () => {
  const code = "def down(n: int) -> int:\n    while n != 0:\n        n -= 1\n    return n\n";
  assert.equal((await verify(code, { requires: "n >= 0", ensures: "result == 0" }, PATIENT)).status, "verified");
  assert.equal((await verify(code, { ensures: "result == 0" }, PATIENT)).status, "unknown");
});

test("200 tests that each depend on the last are proved, and their twin refuted", async () => {
  const steps = Array.from({ length: 200 }, (_, index) => `    if x < ${index + 1}:\n        x += 1\n`).join("");
  const code = `def f(x: int) -> int:\n${steps}    return x\n`;
  const check = (least) => verify(code, { requires: "x >= 0", ensures: `result >= x and result >= ${least}` }, PATIENT);
  assert.deepEqual([(await check(200)).status, (await check(201)).status], ["verified", "counterexample"]);
});
