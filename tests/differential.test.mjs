// A longer run: node tests/differential/compare.mjs COUNT [FIRST_SEED]
import assert from "node:assert/strict";
import { test } from "node:test";
import { campaign } from "./differential/campaign.mjs";
import { compare } from "./differential/compare.mjs";
import { probe } from "./differential/oracle.mjs";

const PROGRAMS = 300;

test("the interpreter and the encoding agree with CPython on generated programs", async (t) => {
  const { counts, findings } = await campaign(compare, 0, PROGRAMS);
  t.diagnostic(JSON.stringify(counts));
  assert.deepEqual(findings, []);
  assert.ok(counts["runs compared"] > PROGRAMS * 5, "most runs are compared");
  assert.ok(counts["encodings exact"] > PROGRAMS / 2, "most encodings leave only the true outcome");
});

test("the comparison tells a true outcome from a false one", async () => {
  const pins = [{ truth: "result == -4" }, { truth: "result == -3" }, { truth: "True", raised: "ZeroDivisionError" }];
  const cases = pins.map((pin) => ({ entry: 0, args: ["-7", "2"], pin }));
  const { answers } = await probe("compare", { code: "def f(a: int, b: int):\n    return a // b\n", cases });
  assert.deepEqual(
    answers.map(({ encoded }) => encoded),
    ["exact", "denied", "denied"],
  );
});
