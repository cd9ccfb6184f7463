import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { getProblem, listByCategory, listCategories, listProblems, parseProblem, verify } from "proviso";
import { replay } from "./support/cases.mjs";

const PROBLEMS = listProblems().map(getProblem);
const check = (code, spec) => verify(code, spec, { timeoutMs: 60_000 });
const fixture = readFileSync(new URL("fixtures/problem-v1.toml", import.meta.url), "utf8");

test("the catalogue has its six categories, under any natural spelling", () => {
  assert.deepEqual(
    listCategories().map((name) => listByCategory(name).length),
    [8, 8, 8, 9, 9, 8],
  );
  for (const { id, category } of PROBLEMS) assert.ok(listByCategory(category).includes(id), id);
  assert.deepEqual(listByCategory("concurrency"), listByCategory("coordination"));
  assert.deepEqual(listByCategory("Transactions"), listByCategory("transaction"));
  assert.deepEqual(listByCategory("rate-limiting"), listByCategory("RL"));
  assert.equal(getProblem("rl_1").id, "RL-001");
  assert.throws(() => getProblem("RL-010"), /RL-001 to RL-008/);
  assert.throws(() => listByCategory("queues"), /rate_limiting/);
});

test("every solution is proved", async () => {
  for (const problem of PROBLEMS) assert.equal((await check(problem.solution, problem)).status, "verified", problem.id);
});

test("every buggy version and every constant stub is refuted, and CPython agrees", async () => {
  const cases = [];
  for (const spec of PROBLEMS) {
    const stubs = ["True", "False", "0", "1", "-1", "None"].map((value) => `${spec.signature}:\n    return ${value}\n`);
    for (const code of [spec.buggy, ...stubs]) {
      const { counterexample } = await check(code, spec);
      assert.ok(counterexample, `${spec.id}: ${code}`);
      cases.push({ code, spec, literals: counterexample.literals });
    }
  }
  for (const [index, { breach }] of replay(cases).entries()) assert.ok(breach, cases[index].code);
});

test("every example meets the invariants and is what the solution does", () => {
  const python = (value) => ({ true: "True", false: "False" })[value] ?? String(value);
  const literals = (values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, python(value)]));
  const cases = PROBLEMS.flatMap((problem) =>
    problem.examples.map(({ preState, inputs, output, postState }) => {
      const fields = Object.entries(postState).map(([name, value]) => `self.${name} == ${value}`);
      const spec = { ...problem, ensures: [`result == ${python(output)}`, ...fields] };
      return { code: problem.solution, spec, literals: { inputs: literals(inputs), state: literals(preState) } };
    }),
  );
  assert.ok(cases.length >= 100);
  for (const [index, run] of replay(cases).entries())
    assert.deepEqual(run, { admitted: true, breach: null }, cases[index].spec.id);
});

test("every property has a description, and every field is in the problem's", () => {
  for (const { id, invariant, ensures, descriptions, state, description } of PROBLEMS) {
    assert.deepEqual(Object.keys({ ...invariant, ...ensures }), Object.keys(descriptions), id);
    for (const field of Object.keys(state)) assert.ok(description.includes(`self.${field}`), `${id}: ${field}`);
  }
});

test("safety properties are reported first", async () => {
  const problem = getProblem("RL-001");
  const result = await check(`${problem.signature}:\n    self.tokens -= 1\n    return True\n`, problem);
  assert.equal(result.propertyViolated.name, "tokens_non_negative");
});

test("the token bucket allows for another order of rounding, but not for denying a last whole token", async () => {
  const problem = getProblem("RL-001");
  const refill = "self.tokens += min(self.capacity - self.tokens, elapsed * self.rate)";
  assert.equal((await check(problem.solution.replace(/self.tokens = .*/, refill), problem)).status, "verified");
  const strict = await check(problem.solution.replace(">= 1", "> 1"), problem);
  assert.equal(strict.propertyViolated.name, "denies_only_when_empty");
});

test("a user's own problem is read however it was saved, and is a spec", async () => {
  const problem = parseProblem(fixture);
  assert.deepEqual([problem.name, problem.category, problem.examples[0].preState], ["clamp", "custom", {}]);
  assert.deepEqual(parseProblem(`\ufeff${fixture.replaceAll("\n", "\r\n")}`), problem);
  assert.deepEqual(parseProblem(`\`\`\`toml\n${fixture}\`\`\`\n`), problem);
  assert.deepEqual(parseProblem(JSON.stringify(problem)), problem);
  assert.equal((await check(problem.solution, problem)).status, "verified");
  assert.equal((await check(problem.buggy, problem)).propertyViolated.name, "in_range");
});

test("a malformed problem is refused with its cause", () => {
  assert.throws(() => parseProblem(fixture.replace("[ensures]", "[ensure]")), /did you mean `ensures`/);
  assert.throws(() => parseProblem(fixture.replace(/^id.*/m, "")), /needs `id`/);
  assert.throws(() => parseProblem(fixture.replace("version = 1", "version = 2")), /later release/);
  assert.throws(() => parseProblem(fixture.replace("output", "outcome")), /`examples` are malformed/);
  assert.throws(() => parseProblem("id = "), /not valid TOML/);
});
