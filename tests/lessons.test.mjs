// Every example and lesson step of the playground has the outcome that its text describes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ComplianceEngine, CompliancePolicy, gate, parseSpec, verify } from "proviso";
import { EXAMPLES } from "../web/content/examples.js";
import { FACTS } from "../web/content/facts.js";
import { GATE_EXAMPLES } from "../web/content/gates.js";
import { LESSONS } from "../web/content/lessons.js";

async function outcome({ code, contract, intent, policy, facts }) {
  if (policy) return new ComplianceEngine(CompliancePolicy.parse(policy)).check(JSON.parse(facts)).status;
  if (intent) return (await gate({ code, intent, spec: parseSpec(contract), timeoutMs: 60_000 })).verdict;
  return (await verify(code, contract ? parseSpec(contract) : {}, { timeoutMs: 60_000 })).status;
}

for (const { title, steps } of [
  { title: "Verify", steps: EXAMPLES },
  { title: "Gate", steps: GATE_EXAMPLES },
  ...LESSONS,
])
  for (const step of steps) test(`${title}: ${step.title}`, async () => assert.equal(await outcome(step), step.expect));

for (const [name, facts] of Object.entries(FACTS))
  test(`Policies: ${name}`, async () => {
    const policy = readFileSync(new URL(`../examples/policies/${name}.policy`, import.meta.url), "utf8");
    assert.equal(await outcome({ policy, facts: JSON.stringify(facts) }), "violated");
  });
