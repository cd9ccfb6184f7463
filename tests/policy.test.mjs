import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as p from "proviso";
import { engineOf, example, sizedPolicy } from "./support/policies.mjs";

const { CompliancePolicy, ComplianceEngine, Constraint, variable, lit } = p;
const [amount, approved] = [variable("amount", "real"), variable("manager_approved", "bool")];
const expenses = new ComplianceEngine(
  new CompliancePolicy([
    new Constraint("amount_limit", p.le(amount, lit(10000))),
    new Constraint("approval_required", p.implies(p.gt(amount, lit(5000)), approved)),
  ]),
);
const policyOf = (expression) => new CompliancePolicy([new Constraint("only", expression)]);
const holds = (rule, facts) => engineOf(`var a: real var b: real var n: int rule only: ${rule}`).check(facts).status;

test("every violated rule is listed with its facts", () => {
  const verdict = expenses.check({ amount: 15000, manager_approved: false });
  assert.deepEqual(verdict.violations, [
    { name: "amount_limit", counterexample: { amount: 15000 } },
    { name: "approval_required", counterexample: { amount: 15000, manager_approved: false } },
  ]);
  assert.deepEqual([verdict.status, verdict.compliant, verdict.constraintsChecked], ["violated", false, 2]);
  assert.equal(expenses.check({ amount: 10000, manager_approved: true }).compliant, true);
});

test("arithmetic is exact", () => {
  for (const [rule, facts, status] of [
    ["a + b == 0.3", { a: 0.1, b: 0.2 }, "compliant"],
    ["a + b == 0.3", { a: 0.1, b: 0.20000000000000004 }, "violated"],
    ["a * b == 0.11", { a: 1.1, b: 0.1 }, "compliant"],
    ["a / 3 * 3 == a", { a: 0.1 }, "compliant"],
    ["a <= 10000", { a: "10000.000000000000000001" }, "violated"],
    ["a + 1 > a", { a: 1e308 }, "compliant"],
    ["2 * a - b - n < 0", { a: 1e308, b: 1.5e308, n: 1.5e308 }, "compliant"],
    ["3 * a - 2 * b - 2 * n < 0", { a: 6e307, b: 5e307, n: 5e307 }, "compliant"],
    ["a * b > 0", { a: 5e-324, b: 5e-324 }, "compliant"],
    ["a * b - a * b == 0", { a: 1e300, b: 1e300 }, "compliant"],
    ["a > 0", { a: "1e-400" }, "compliant"],
    ["a > b", { a: "2e400", b: "1e400" }, "compliant"],
    ["n > 9007199254740992", { n: 9007199254740993n }, "compliant"],
    ["n == 100000000000000000000000", { n: 1e23 }, "compliant"],
    ["n == 0", { n: -0 }, "compliant"],
  ]) {
    assert.equal(holds(rule, facts), status, rule);
  }
});

test("a missing fact is named, and only when a rule needs it", () => {
  for (const facts of [{ manager_approved: true }, { amount: null, manager_approved: true }]) {
    const { status, compliant, missing, undetermined } = expenses.check(facts);
    assert.deepEqual([status, compliant, missing, undetermined], ["undetermined", false, ["amount"], ["amount_limit"]]);
  }
  assert.equal(expenses.check({ amount: 100 }).status, "compliant");
  const { status, missing } = expenses.check({ amount: 20000 });
  assert.deepEqual([status, missing], ["violated", ["manager_approved"]]);
  assert.deepEqual(engineOf("var constructor: bool rule r: constructor").check({}).missing, ["constructor"]);
});

test("a fact of the wrong type is invalid", () => {
  for (const n of [9.5, "9.5", Number.NaN, 1 / 0, true, "", " 1", "1,000", "0x10", "NaN", "1e9999", [1], {}, () => 1]) {
    assert.equal(holds("n < 100", { n }), "invalid_input", String(n));
  }
  for (const flag of [1, "true"]) {
    assert.equal(expenses.check({ amount: 1, manager_approved: flag }).status, "invalid_input");
  }
  for (const facts of [null, undefined, "{}", []]) assert.equal(expenses.check(facts).status, "invalid_input");
  const { invalid } = engineOf("var tier: enum(a, b) rule r: tier == a").check({ tier: "c" });
  assert.deepEqual(invalid, [{ name: "tier", expected: 'one of ["a","b"]' }]);
});

test("a verdict's JSON holds only the policy's names and valid values", () => {
  const verdict = expenses.check({ amount: 10n ** 20n, manager_approved: { token: "secret" }, ssn: "secret" });
  assert.doesNotMatch(JSON.stringify(verdict), /secret/);
  assert.deepEqual(verdict.toJSON().violations[0].counterexample, { amount: "100000000000000000000" });
});

test("dotted names read nested or flat facts, and refuse both at odds", () => {
  const engine = engineOf("var loan.amount: int rule r: loan.amount < 5");
  const all = [{ loan: { amount: 1 } }, { "loan.amount": 9 }, { loan: 3 }, { loan: { amount: 9 }, "loan.amount": 1 }];
  const statuses = all.map((facts) => engine.check(facts).status);
  assert.deepEqual(statuses, ["compliant", "violated", "undetermined", "invalid_input"]);
});

test("a busy engine answers as a fresh one does, with odd names and after the memory grows", () => {
  const text = 'var `a"]\\`: int var b.length: int var valueOf: bool rule r: `a"]\\` < b.length and valueOf';
  const all = [{ 'a"]\\': 2, b: { length: 1 }, valueOf: true }, { 'a"]\\': 2, b: "abc" }, { valueOf: false }, { b: 7 }];
  const busy = engineOf(text);
  for (let round = 0; round < 2000; round++) busy.check(all[0]);
  engineOf(sizedPolicy(6000).text);
  for (const facts of all) assert.deepEqual(busy.check(facts), engineOf(text).check(facts));
});

test("checks go on where generated code is forbidden", () => {
  const script = `import { ComplianceEngine, CompliancePolicy } from "proviso";
    const engine = new ComplianceEngine(CompliancePolicy.parse("var n: int rule r: n < 1500"));
    console.log(Array.from({ length: 2000 }, (_, n) => engine.check({ n })).filter((v) => v.compliant).length);`;
  const flags = ["--disallow-code-generation-from-strings", "--input-type=module", "--eval", script];
  assert.equal(execFileSync(process.execPath, flags, { encoding: "utf8" }), "1500\n");
});

test("type errors are caught when the policy is built", () => {
  const tier = variable("tier", ["basic", "gold"]);
  for (const [expression, message] of [
    [p.le(approved, 1), /rule `only`: `manager_approved` is a condition, where a number is needed/],
    [p.add(amount, 1), /is a number, where a condition is needed/],
    [p.eq(tier, "glod"), /did you mean `gold`/],
    [p.lt(tier, "gold"), /where a number is needed/],
    [p.le(amount, Number.NaN), /NaN is not a finite number/],
    [p.le(p.div(1, amount), 1), /divisor must be a literal/],
    [p.eq(amount, variable("amount", "int")), /two different types/],
    [variable("when", "date"), /`date` is not a type/],
  ]) {
    assert.throws(() => policyOf(expression), { name: "PolicyError", message });
  }
  assert.throws(() => CompliancePolicy.parse("rule r: true rule r: false"), /two rules are called `r`/);
});

test("the rule language points at its errors", () => {
  for (const [text, line, column, message] of [
    ["var amount: real\nrule r: amont < 5", 2, 9, /did you mean `amount`/],
    ["var a: real\r\nrule r: a <= 10,000", 2, 16, /with no comma/],
    ["var é: real\nrule r: é < 5%", 2, 14, /percentage/],
    ["var a: real\nrule r: (a < 5", 2, 15, /expected `\)`, found the end/],
    ["version 2\nrule r: true", 1, 9, /version 2/],
    ['{\n  "rules": [,]}', 2, 13, /not JSON/],
  ]) {
    assert.throws(
      () => CompliancePolicy.parse(text),
      ({ diagnostic: { span }, message: said }) => {
        assert.deepEqual([span.line, span.column], [line, column], text);
        return message.test(said);
      },
    );
  }
  for (const text of ["", "# nothing", "{}"]) assert.throws(() => CompliancePolicy.parse(text), p.PolicyError);
});

test("a policy reads the same however it was saved or spelt", () => {
  const text = example("expenses.policy");
  const expected = CompliancePolicy.parse(text).toJSON();
  for (const variant of [
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
    `\`\`\`policy\n${text.replaceAll("  ", "\t")}\`\`\`\n`,
    text.replaceAll(" and amount", " && amount").replaceAll("if amount", "IF amount").replaceAll("==", "="),
    `\ufeff${JSON.stringify(expected)}`,
  ]) {
    assert.deepEqual(CompliancePolicy.parse(variant).toJSON(), expected);
  }
});

test("the formatter tidies, keeps comments and leaves tidy text alone", () => {
  const messy = "# Limits\nvar a:REAL # dollars\n\n\n\nrule r :a>=1&&(a<2_000.50)\n  // why\n  => a<>7\n";
  const tidy = "# Limits\nvar a: real  # dollars\n\n// why\nrule r: if a >= 1 and a < 2000.5 then a != 7\n";
  assert.equal(CompliancePolicy.format(messy), tidy);
  for (const text of [tidy, ...["expenses", "lending", "dosing"].map((name) => example(`${name}.policy`))]) {
    assert.equal(CompliancePolicy.format(text), text);
  }
});

test("policies stored in version 1 still open", () => {
  const [text, json] = ["policy", "json"].map((end) =>
    readFileSync(new URL(`fixtures/policy-v1.${end}`, import.meta.url)),
  );
  assert.deepEqual(CompliancePolicy.parse(text).toJSON(), JSON.parse(json));
  const verdict = engineOf(json).check({ order: { total: 1000 }, "item count": 2, tier: "basic", is_rush: true });
  assert.deepEqual(
    verdict.violations.map(({ name }) => name),
    ["cap", "rush orders"],
  );
  assert.throws(() => CompliancePolicy.parse({ ...JSON.parse(json), version: 2, more: 1 }), /upgrade Proviso/);
});

test("the examples give their verdicts", () => {
  const broken = (name) => engineOf(example(`${name}.policy`)).check(JSON.parse(example(`${name}.json`))).violations;
  assert.deepEqual(
    ["expenses", "lending", "dosing"].map((name) => broken(name).map((violation) => violation.name)),
    [["approval_required", "lodging_allowance"], ["debt_to_income", "mortgage_insurance"], ["paracetamol_dose"]],
  );
});

test("large policies are checked, and those past a limit are refused", () => {
  const { text, facts } = sizedPolicy(20_000);
  assert.equal(engineOf(text).check(facts).status, "compliant");
  assert.throws(() => CompliancePolicy.parse(`${text}\nrule more: true`), /at most 20,000 rules/);
  const terms = Array.from({ length: 600 }, (_, place) => variable(`x${place}`, "int"));
  assert.equal(
    policyOf(
      p.le(
        terms.reduce((sum, term) => p.sub(sum, term)),
        1,
      ),
    ).variables.length,
    600,
  );
  for (const opener of ["(", "not ", "-", "if true then ", "true => "]) {
    assert.throws(() => CompliancePolicy.parse(`rule r: ${opener.repeat(50_000)}true`), /nest at most/);
  }
});
