// Programs on which Python's meaning is easy to get wrong, each with a broken twin.
import assert from "node:assert/strict";
import { test } from "node:test";
import { verify } from "proviso";
import { CLAMP, replay, TRAPS } from "./support/cases.mjs";

/** How many cases of each tier may stay undecided. None may be decided wrongly. */
const UNDECIDED = { scalar: 0, loops: 0, floats: 0, collections: 1, strings: 0, open: 0 };

for (const tier of new Set(TRAPS.map((trap) => trap.tier))) {
  test(`traps: ${tier}`, async () => {
    const [refuted, undecided] = [[], []];
    for (const trap of TRAPS.filter((trap) => trap.tier === tier)) {
      const { status, counterexample, diagnostics } = await verify(trap.code, trap.spec, { timeoutMs: 30_000 });
      assert.notEqual(diagnostics[0]?.code, "crash", trap.id);
      assert.notEqual(status, trap.truth === "holds" ? "counterexample" : "verified", `${trap.id}: ${trap.why}`);
      if (counterexample) refuted.push({ ...trap, literals: counterexample.literals });
      else if (status !== "verified") undecided.push(trap.id);
    }
    for (const [index, { admitted, breach }] of replay(refuted).entries()) {
      const { id, literals } = refuted[index];
      assert.ok(admitted && breach, `${id} does not fail on CPython with ${JSON.stringify(literals)}`);
    }
    assert.ok(undecided.length <= UNDECIDED[tier], `undecided: ${undecided.join(", ")}`);
  });
}

test("the replay on CPython accepts right code, and inputs outside the precondition prove nothing", () => {
  const at = (code, x, lo, hi) => ({ code, spec: CLAMP.spec, literals: { inputs: { x, lo, hi }, state: {} } });
  assert.deepEqual(
    replay([at(CLAMP.right, "5", "0", "1"), at(CLAMP.wrong, "5", "0", "1"), at(CLAMP.wrong, "5", "1", "0")]),
    [
      { admitted: true, breach: null },
      { admitted: true, breach: "lo <= result <= hi" },
      { admitted: false, breach: null },
    ],
  );
});
