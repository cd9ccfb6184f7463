import assert from "node:assert/strict";
import { test } from "node:test";
import { CompliancePolicy, formalise, guard, variable } from "proviso";
import { engineOf, PATIENT } from "./support/policies.mjs";

const PROSE = "Claims over $5,000 need approval.";
const FIRST = "var amount: real\nvar approved: bool\nrule big_claims: if amount > 5000 then approved";

/** An LLM that gives these replies in turn, and keeps what it was asked. */
function scripted(...replies) {
  const llm = async (messages) => replies[llm.calls.push(messages) - 1];
  llm.calls = [];
  return llm;
}

test("two drafts that agree give a policy, and the second never sees the first's rules", async () => {
  const llm = scripted(`Here it is:\n\`\`\`policy\n${FIRST}\n\`\`\`\nDone.`, "rule r: approved or amount <= 5000");
  const { status, policy } = await formalise(PROSE, llm, PATIENT);
  assert.deepEqual([status, policy.constraints[0].name], ["agreed", "big_claims"]);
  const [instructions, prose] = llm.calls[1];
  assert.match(instructions.content, /var approved: bool/);
  assert.doesNotMatch(instructions.content, /big_claims/);
  assert.deepEqual(prose, { role: "user", content: PROSE });
});

test("drafts that disagree give the facts that show it, and no policy", async () => {
  const second = () => CompliancePolicy.parse(FIRST.replace(">", ">="));
  const { status, policy, drafts, differences } = await formalise(PROSE, scripted(FIRST), { ...PATIENT, second });
  assert.deepEqual([status, policy, drafts.length], ["disagreed", null, 2]);
  assert.deepEqual(differences, [
    { facts: { amount: 5000, approved: false }, allowedBy: "first", violates: ["big_claims"] },
  ]);
});

test("a draft that does not parse is sent back, within a budget", async () => {
  const options = { ...PATIENT, variables: [variable("amount", "real")] };
  const llm = scripted("rule r: amont < 5", "rule r: amount < 5", "rule r: 5 > amount");
  assert.equal((await formalise(PROSE, llm, options)).status, "agreed");
  assert.match(llm.calls[1].at(-1).content, /did you mean `amount`/);
  const failed = await formalise(PROSE, scripted("No.", "Still no."), { retries: 1 });
  assert.deepEqual([failed.status, failed.policy], ["failed", null]);
});

test("drafts that agree on the impossible are not trusted", async () => {
  const result = await formalise(PROSE, () => "var n: int rule low: n < 1 rule high: n > 1", PATIENT);
  assert.deepEqual([result.status, result.policy, result.conflict], ["inconsistent", null, ["low", "high"]]);
});

test("guard feeds violations back until the output complies", async () => {
  const llm = scripted(
    "Sure!",
    '{"amount": 9000, "approved": false}',
    '```json\n{"amount": 40.5, "note": "taxi"}\n```',
  );
  const { compliant, output, attempts } = await guard(engineOf(FIRST), llm)("File my claim");
  assert.deepEqual([compliant, output, attempts], [true, { amount: 40.5, note: "taxi" }, 3]);
  assert.match(llm.calls[0][0].content, /var amount: real/);
  assert.match(llm.calls[2].at(-1).content, /big_claims is violated: amount = 9000, approved = false/);
});

test("guard never gives output that does not comply", async () => {
  for (const reply of ['{"amount": 9000, "approved": false}', '{"amount": 9000}', '{"amount": "lots"}', "[1]"]) {
    const { compliant, output, attempts } = await guard(engineOf(FIRST), () => reply, { retries: 1 })("Go");
    assert.deepEqual([compliant, output, attempts], [false, null, 2], reply);
  }
  const rounded = guard(engineOf("var n: int rule r: n > 9007199254740992"), () => '{"n": 9007199254740993}');
  assert.equal((await rounded("Go")).output, null);
  const { output, error } = await guard(engineOf(FIRST), () => Promise.reject(new Error("down")))("Go");
  assert.deepEqual([output, error.message], [null, "down"]);
});

test("the model cannot overrule what the caller knows", async () => {
  const ask = guard(engineOf(FIRST), () => '{"amount": 9000, "approved": true}');
  assert.equal((await ask("Go", { facts: { approved: false } })).verdict.status, "violated");
  assert.deepEqual((await ask("Go", { facts: { amount: 7 } })).output, { amount: 7, approved: true });
});
