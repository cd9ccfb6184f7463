// A longer run: node tests/differential/mangle.mjs COUNT [FIRST_SEED]
import assert from "node:assert/strict";
import { test } from "node:test";
import { verify } from "proviso";
import { campaign } from "./differential/campaign.mjs";
import { fuzz } from "./differential/mangle.mjs";
import { probe } from "./differential/oracle.mjs";

test("damaged programs, clauses and solver replies cause no panic and no hang", async (t) => {
  const { counts, findings } = await campaign(fuzz, 0, 1000);
  t.diagnostic(JSON.stringify(counts));
  assert.deepEqual(findings, []);
  for (const outcome of ["lower read", "lower refused", "replies read", "replies refused"]) {
    assert.ok(counts[outcome] > 50, outcome);
  }
});

test("a reply nested too deeply is malformed", async () => {
  assert.equal(await probe("replies", "(".repeat(100_000) + ")".repeat(100_000)), null);
});

const MANY = 20_000;
const DEEP = {
  brackets: `${"(".repeat(MANY)}a${")".repeat(MANY)}`,
  sums: `a${"+a".repeat(MANY)}`,
  signs: `${"-".repeat(MANY)}a`,
  negations: `${"not ".repeat(MANY)}a`,
  powers: `a${"**a".repeat(MANY)}`,
  attributes: `a${".b".repeat(MANY)}`,
  subscripts: `a${"[0]".repeat(MANY)}`,
  calls: `a${"()".repeat(MANY)}`,
  conditionals: `${"a if a else ".repeat(MANY)}a`,
  lambdas: `${"lambda:".repeat(MANY)}a`,
  comparisons: `a${"<=a".repeat(MANY)}`,
  conjunctions: `a${" and a".repeat(MANY)}`,
  filters: `[a for b in [a]${" if a".repeat(MANY)}]`,
  generators: `[a${" for b in[a]".repeat(MANY)}]`,
  "f-strings": `${'f"{'.repeat(MANY)}a${'}"'.repeat(MANY)}`,
};

for (const [name, expression] of Object.entries(DEEP)) {
  test(`a very long chain of ${name} is answered or refused`, async () => {
    const { diagnostics } = await verify(`def f(a: int):\n    return ${expression}\n`, {}, { timeoutMs: 60_000 });
    assert.deepEqual(
      diagnostics.filter(({ code }) => code === "crash" || code === "timeout"),
      [],
    );
  });
}
