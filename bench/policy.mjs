// Policy checks against compiled json-logic-engine, and how checks and the solver scale to Bedrock's limits.
import assert from "node:assert/strict";
import { LogicEngine } from "json-logic-engine";
import { ComplianceEngine, CompliancePolicy } from "proviso";
import { seeded, sizedPolicy } from "../tests/support/policies.mjs";

const FIELDS = ["net", "tax", "tip", "fee", "discount", "travel", "meals", "lodging", "budget", "advance"];
const ROUNDS = 9;

/**
 * Twenty rules in four shapes, each in the rule language and in JsonLogic.
 * @param {number} limit The larger it is, the fewer rules are broken.
 * @returns {[string, object][]}
 */
function moneyRules(limit) {
  return Array.from({ length: 20 }, (_, rule) => {
    const [a, b, c] = [0, 3, 7].map((step) => FIELDS[(rule + step) % FIELDS.length]);
    const [A, B, C] = [a, b, c].map((name) => ({ var: name }));
    return [
      [`${a} + ${b} <= ${2 * limit}`, { "<=": [{ "+": [A, B] }, 2 * limit] }],
      [`${a} - ${b} <= 0.15 * ${c} + ${limit}`, { "<=": [{ "-": [A, B] }, { "+": [{ "*": [0.15, C] }, limit] }] }],
      [`1.08 * ${a} + ${b} + ${c} < ${3 * limit}`, { "<": [{ "+": [{ "*": [1.08, A] }, B, C] }, 3 * limit] }],
      [`if ${a} > 500 then ${b} <= ${limit} + ${c}`, { or: [{ "<=": [A, 500] }, { "<=": [B, { "+": [limit, C] }] }] }],
    ][rule % 4];
  });
}

/**
 * The best rate of each contender, in calls a second. Their rounds alternate, so that load falls on all alike.
 * @param {((facts: object) => unknown[])[]} contenders
 * @param {object[]} rows
 * @param {number} calls
 */
function rates(contenders, rows, calls) {
  const best = contenders.map(() => 0);
  for (let round = 0; round < ROUNDS; round++) {
    contenders.forEach((contender, place) => {
      const start = performance.now();
      let seen = 0;
      for (let call = 0; call < calls; call++) seen += contender(rows[call % rows.length]).length;
      assert.ok(seen >= 0);
      best[place] = Math.max(best[place], Math.round((calls / (performance.now() - start)) * 1000));
    });
  }
  return best;
}

/** @param {string} name @param {number} limit */
function againstJsonLogic(name, limit) {
  const [rules, random] = [moneyRules(limit), seeded(1)];
  const declarations = FIELDS.map((field) => `var ${field}: real\n`).join("");
  const text = declarations + rules.map(([rule], place) => `rule r${place}: ${rule}\n`).join("");
  const engine = new ComplianceEngine(CompliancePolicy.parse(text));
  const row = () => JSON.stringify(Object.fromEntries(FIELDS.map((field) => [field, random(100_000) / 100])));
  const rows = Array.from({ length: 1000 }, () => JSON.parse(row()));
  // The peer is compiled, and names the rules that fail but not their facts.
  const logic = new LogicEngine();
  const compiled = rules.map(([, rule], place) => ({ name: `r${place}`, holds: logic.build(rule) }));
  const peer = (/** @type {object} */ facts) => {
    const broken = [];
    for (const rule of compiled) if (!rule.holds(facts)) broken.push(rule.name);
    return broken;
  };
  const ours = (/** @type {object} */ facts) => engine.check(facts).violations;
  const names = (/** @type {object} */ facts) => ours(facts).map((violation) => violation.name);
  assert.deepEqual(rows.map(names), rows.map(peer));
  const broken = rows.flatMap(peer).length / rows.length;
  const [value, theirs] = rates([ours, peer], rows, 100_000);
  return {
    name: `policy check, 20 rules, ${name} (${broken.toFixed(1)} broken a row)`,
    value,
    unit: "checks/s",
    peer: { name: "json-logic-engine, compiled", value: theirs },
  };
}

/** @param {number} rules */
function timePerRule(rules) {
  const { text, facts } = sizedPolicy(rules);
  const engine = new ComplianceEngine(CompliancePolicy.parse(text));
  const [rate] = rates(
    [(row) => engine.check(row).violations],
    [JSON.parse(JSON.stringify(facts))],
    15_000_000 / rules,
  );
  return { name: `policy check, ${rules} rules`, value: Math.round(1e9 / rate / rules), unit: "ns/rule" };
}

async function consistencyTime() {
  const engine = new ComplianceEngine(CompliancePolicy.parse(sizedPolicy(1500).text));
  const start = performance.now();
  assert.equal(await engine.isConsistent(), true);
  const value = Math.round(performance.now() - start);
  return { name: "policy isConsistent, 1500 rules, with Z3's start", value, unit: "ms" };
}

export default async function () {
  return [
    againstJsonLogic("compliant facts", 1100),
    againstJsonLogic("mixed facts", 700),
    ...[150, 1500, 15_000].map(timePerRule),
    await consistencyTime(),
  ];
}
