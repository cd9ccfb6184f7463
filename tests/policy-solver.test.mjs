import assert from "node:assert/strict";
import { test } from "node:test";
import { CompliancePolicy, gt, variable } from "proviso";
import { engineOf, example, PATIENT, sizedPolicy } from "./support/policies.mjs";

const VARIABLES = "var x: real var n: int var ok: bool var spare: bool\n";
const rules = (...bodies) => engineOf(VARIABLES + bodies.map((body, place) => `rule r${place}: ${body}\n`).join(""));
const expenses = engineOf(example("expenses.policy"));

test("an inconsistent policy gives a minimal conflict, and its twin an example", async () => {
  const broken = rules("n > 0", "x > 10", "x < 100", "if x > 5 then ok", "n < 9", "not ok");
  assert.equal(await broken.isConsistent(PATIENT), false);
  assert.deepEqual(await broken.consistency(PATIENT), {
    consistent: false,
    conflict: ["r1", "r3", "r5"],
    isMinimal: true,
  });
  const sound = rules("3 * x > 1", "3 * x < 1.1", "if x > 5 then ok", "not ok");
  assert.equal(await sound.isConsistent(PATIENT), true);
  assert.equal(sound.check((await sound.consistency(PATIENT)).example).status, "compliant");
  assert.equal(await rules("1 < n", "n < 2").isConsistent(PATIENT), false);
});

test("a conflict is found among 1,500 rules", async () => {
  const { text } = sizedPolicy(1500);
  assert.equal(await engineOf(text).isConsistent(PATIENT), true);
  const found = await engineOf(`var z: int rule low: z < 1 ${text} rule high: z > 1`).consistency(PATIENT);
  assert.deepEqual(found.conflict, ["low", "high"]);
});

test("no answer is an error, never a boolean", async () => {
  const cubes = engineOf("var a: int var b: int var c: int rule r: a*a*a + b*b*b == c*c*c and a > 0 and b > 0");
  await assert.rejects(cubes.isConsistent({ timeoutMs: 300 }), { name: "UndecidedError" });
  await assert.rejects(expenses.isConsistent({ signal: AbortSignal.abort() }), { name: "UndecidedError" });
});

test("analyze finds idle rules and unused variables", async () => {
  const faulty = rules("x <= 100", "x <= 200", "if x > 500 then ok", "n > 0 or n < 1", "x <= 100", "if n > 3 then ok");
  const { redundant, neverFires, neverFails, unusedVariables, undecided } = await faulty.analyze(PATIENT);
  assert.deepEqual(redundant, [
    { name: "r1", because: ["r0"] },
    { name: "r4", because: ["r0"] },
  ]);
  assert.deepEqual(neverFires, [{ name: "r2", because: ["r0"] }]);
  assert.deepEqual([neverFails, unusedVariables, undecided], [["r3"], ["spare"], []]);
  for (const name of ["expenses", "lending", "dosing"]) {
    const {
      consistent,
      example: _,
      isMinimal,
      ...findings
    } = await engineOf(example(`${name}.policy`)).analyze(PATIENT);
    assert.deepEqual([consistent, Object.values(findings).flat()], [true, []]);
  }
});

test("compare gives the relation, with facts that tell the policies apart", async () => {
  for (const [first, second, relation] of [
    [rules("n < 5", "ok"), rules("not (n >= 5 or not ok)"), "equivalent"],
    [rules("n < 5"), rules("n <= 4"), "equivalent"],
    [rules("x < 5"), rules("x <= 5"), "stricter"],
    [rules("x < 5"), rules("x < 5", "ok"), "looser"],
    [rules("x < 5"), rules("x > 1"), "incomparable"],
    [engineOf("var x: int rule r: x < 5"), rules("x < 5"), "stricter"],
    [engineOf("var t: enum(a, b, c) rule r: t != a"), engineOf("var t: enum(b, a) rule r: t != a"), "looser"],
  ]) {
    const comparison = await first.compare(second.policy, PATIENT);
    assert.equal(comparison.relation, relation);
    assert.equal(await first.equivalentTo(second.policy, PATIENT), relation === "equivalent");
    for (const { facts, allowedBy } of comparison.differences) {
      const verdicts = [first.check(facts).compliant, second.check(facts).compliant];
      assert.deepEqual(verdicts, [allowedBy === "first", allowedBy === "second"]);
    }
  }
  await assert.rejects(rules("ok").compare(CompliancePolicy.parse("var ok: int rule r: ok > 0")), /unrelated types/);
});

test("a Bedrock definition imports, and compare exposes its mistakes", async () => {
  const leave = (short, long) => ({
    policyDefinition: {
      types: [{ name: "Reason", values: [{ value: "SICK" }, { value: "HOLIDAY" }] }],
      variables: Object.entries({
        days: "INT",
        pay: "NUMBER",
        reason: "Reason",
        granted: "BOOL",
        reviewed: "BOOL",
      }).map(([name, type]) => ({ name, type, description: name })),
      rules: [
        { id: "SHORT", expression: short, alternateExpression: "Short leave is granted" },
        { id: "LONG", expression: `(=> (and (= reason HOLIDAY) (> days ${long})) reviewed)` },
        { id: "PAY", expression: "(<= 0 pay (ite (= reason SICK) (* 80.5 (- days 1)) (/ days 2)))" },
      ],
    },
  });
  const wrong = engineOf(leave("(=> granted (<= days 2))", 5));
  assert.equal(
    wrong.policy.constraints[2].expression,
    '0 <= pay <= (if reason == "SICK" then 80.5 * (days - 1) else days / 2)',
  );
  assert.deepEqual(engineOf(leave("granted", 5).policyDefinition).policy.variables, wrong.policy.variables);
  const { relation, differences } = await wrong.compare(engineOf(leave("(=> (<= days 2) granted)", 10)), PATIENT);
  const broken = (side) => differences.filter((d) => d.allowedBy === side).flatMap((d) => d.violates);
  assert.equal(relation, "incomparable");
  assert.deepEqual(
    [new Set(broken("first")), new Set(broken("second"))],
    [new Set(["SHORT"]), new Set(["SHORT", "LONG"])],
  );
  assert.throws(() => engineOf(leave("(mod days 2)", 5)), /rule `SHORT`: the operator `mod`/);
});

test("a query is valid, invalid, satisfiable or impossible", async () => {
  const ask = (premises, claims) => expenses.query({ premises, claims }, PATIENT);
  const valid = await ask({ amount: 7000 }, "manager_approved");
  assert.deepEqual([valid.status, valid.rules, valid.claimsFalse], ["valid", ["approval_required"], undefined]);
  const invalid = await ask({ employee: { is_contractor: true } }, { category: "gifts" });
  assert.deepEqual([invalid.status, invalid.rules], ["invalid", ["contractor_categories"]]);
  const either = await ask(["amount < 100", { category: "travel" }], variable("has_receipt", "bool"));
  assert.deepEqual(
    [either.status, either.claimsTrue.has_receipt, either.claimsFalse.has_receipt],
    ["satisfiable", true, false],
  );
  assert.equal(expenses.check(either.claimsFalse).status, "compliant");
  const impossible = await ask(gt(variable("amount", "real"), 20000), "has_receipt");
  assert.deepEqual([impossible.status, impossible.rules], ["impossible", ["amount_limit"]]);
  await assert.rejects(ask({ amont: 1 }, "has_receipt"), { name: "PolicyError", message: /did you mean `amount`/ });
});

test("suggest changes the fewest facts, by the least", async () => {
  const engine = rules("x <= 10000", "if x > 5000 then ok", "n < 3");
  const changes = async (facts, fixed) => (await engine.suggest(facts, { ...PATIENT, fixed })).changes;
  assert.deepEqual(await changes({ x: 15000, ok: false, n: 1 }), [{ name: "x", from: 15000, to: 5000 }]);
  assert.deepEqual(await changes({ x: 6000, ok: false, n: 40 }, ["x"]), [
    { name: "n", from: 40, to: 2 },
    { name: "ok", from: false, to: true },
  ]);
  assert.deepEqual(await changes({ x: 6000, n: 1 }), [{ name: "ok", from: null, to: true }]);
  assert.deepEqual(await changes({ x: 1, n: 1 }), []);
  assert.equal((await rules("x < 100").suggest({ x: 250.5 }, PATIENT)).facts.x, 99.99);
  const stuck = await engine.suggest({ x: 15000, n: 1 }, { ...PATIENT, fixed: ["x"] });
  assert.deepEqual([stuck.status, stuck.conflict], ["impossible", ["r0"]]);
  const mended = await engine.suggest({ x: Number.NaN, n: 9.5 }, PATIENT);
  assert.equal(engine.check(mended.facts).status, "compliant");
});
