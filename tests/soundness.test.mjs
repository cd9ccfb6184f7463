// A longer run: node tests/differential/hunt.mjs COUNT [FIRST_SEED]
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { campaign } from "./differential/campaign.mjs";
import { checkCase } from "./differential/cases.mjs";
import { hunt } from "./differential/hunt.mjs";
import { probe, startOracle } from "./differential/oracle.mjs";

const PROGRAMS = 60;
const oracle = startOracle();
after(() => oracle.close());

const lines = readFileSync(new URL("cases/regressions.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");
for (const regression of lines.map((line) => JSON.parse(line))) {
  test(`${regression.id}: ${regression.why}`, async () => {
    assert.deepEqual((await checkCase(oracle, regression, 5000)).faults, []);
  });
}

test("the prover alone proves a true contract and not its false twin", async () => {
  const code = "def f(a: int):\n    return abs(a)\n";
  assert.equal(await probe("prove", { code, spec: { ensures: "result >= 0" } }), "proved");
  assert.equal(await probe("prove", { code, spec: { ensures: "result > 0" } }), "open");
});

test("on generated programs, no proof is false and no counterexample is bogus", async (t) => {
  const { counts, findings } = await campaign(hunt, 0, PROGRAMS);
  t.diagnostic(JSON.stringify(counts));
  assert.deepEqual(findings, []);
  assert.ok(counts["false contracts open"] > PROGRAMS / 3, "the prover was given false contracts");
  assert.ok(counts["verify gave verified"] > 0, "some proofs were attacked");
});
