import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLAMP, FERMAT } from "./support/cases.mjs";
import { CLI, proviso } from "./support/cli.mjs";

const client = new Client({ name: "test", version: "1" });
const call = (name, args, options) =>
  client.callTool({ name, arguments: args }, undefined, { timeout: 240_000, ...options });
const check = (name, code, spec = CLAMP.spec) => call(name, { code, spec, timeoutMs: 60_000 });

before(() => client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"] })));
after(() => client.close());

test("the tools are listed with their schemas", async () => {
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["verify", "repair", "gate", "policy_check"],
  );
  assert.match(tools[0].inputSchema.properties.spec.properties.ensures.description, /result/);
});

test("verify proves, or explains a counterexample", async () => {
  assert.equal((await check("verify", CLAMP.right)).structuredContent.status, "verified");
  const { structuredContent, content, isError } = await check("verify", CLAMP.wrong);
  assert.deepEqual([structuredContent.propertyViolated.name, isError], ["in_range", false]);
  assert.match(content[0].text, /line 4/i);
});

test("repair gives code that verify proves", async () => {
  const spec = { ensures: "result >= a and result >= b" };
  const { structuredContent, content } = await check(
    "repair",
    "def big(a: int, b: int) -> int:\n    return min(a, b)\n",
    spec,
  );
  assert.match(content[0].text, /^\+ {4}return /m);
  assert.equal((await check("verify", structuredContent.code, spec)).structuredContent.status, "verified");
});

test("gate rejects wrong code, and not right code", async () => {
  assert.equal((await check("gate", CLAMP.wrong)).structuredContent.verdict, "hard_reject");
  assert.match((await check("gate", CLAMP.right)).structuredContent.verdict, /_pass$/);
});

test("policy_check fails closed", async () => {
  const policy = "var amount: real\nrule limit: amount <= 10000";
  const status = async (facts) => (await call("policy_check", { policy, facts })).structuredContent.status;
  const facts = [{ amount: 10 }, { amount: "10000.000000000000000001" }, {}, { amount: true }];
  assert.deepEqual(await Promise.all(facts.map(status)), ["compliant", "violated", "undetermined", "invalid_input"]);
});

test("a misplaced or misspelt clause is an error, never a proof", async () => {
  const mistakes = [
    ["verify", { code: CLAMP.wrong, spec: { ensure: "False" } }, /ensures/],
    ["verify", { code: CLAMP.wrong, ensures: "False" }, /ensures/],
    ["gate", { code: CLAMP.wrong, ensures: "False" }, /ensures/],
    ["repair", { code: "def (" }, /syntax/],
    ["policy_check", { policy: "rule a: b", facts: {} }, /\bb\b/],
  ];
  for (const [name, args, message] of mistakes) {
    const { isError, content } = await call(name, args);
    assert.equal(isError, true, JSON.stringify(args));
    assert.match(content[0].text, message);
  }
});

test("a cancelled call leaves the server working", async () => {
  await assert.rejects(call("verify", { ...FERMAT, timeoutMs: 600_000 }, { signal: AbortSignal.timeout(50) }));
  assert.equal((await check("verify", CLAMP.right)).structuredContent.status, "verified");
});

test("the server exits when its input ends", async () => {
  assert.deepEqual(await proviso(["mcp"]), { code: 0, stdout: "", stderr: "" });
});
