import assert from "node:assert/strict";
import { test } from "node:test";
import { proviso, scratch } from "./support/cli.mjs";
import { startLlmServer } from "./support/llm-server.mjs";
import { engineOf, example, examplePath } from "./support/policies.mjs";

const POLICY = "var amount: real var is_ok: bool rule cap: amount <= 1000.5 rule approval: is_ok";
const SLOW = ["--timeout", "120000"];

/** Gives the exit code, and `line status` for each row. */
async function check(t, input, ...flags) {
  const cwd = scratch(t, { p: POLICY });
  const { code, stdout, stderr } = await proviso(["policy", "check", "p", "--json", ...flags], { cwd, input });
  const rows = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return { code, stderr, rows, seen: rows.map(({ line, status }) => `${line} ${status}`).join(", ") };
}

test("a CSV file is checked row by row", async () => {
  const { code, stdout } = await proviso([
    "policy",
    "check",
    examplePath("expenses.policy"),
    examplePath("claims.csv"),
  ]);
  assert.equal(code, 1);
  assert.match(stdout, /^line 3: meal_allowance is violated: category = "meals", attendees = 2, amount = 150.01$/m);
  assert.match(stdout, /^line 6: manager_approved is missing\n6 checked: 2 compliant, 3 violated, 1 undetermined/m);
});

test("a row's JSON is the library's verdict", async () => {
  const { stdout } = await proviso([
    "policy",
    "check",
    examplePath("lending.policy"),
    examplePath("lending.json"),
    "--json",
  ]);
  const verdict = engineOf(example("lending.policy")).check(JSON.parse(example("lending.json")));
  assert.deepEqual(JSON.parse(stdout), { line: 1, ...verdict.toJSON() });
});

test("exit codes follow the gravest row", async (t) => {
  const inputs = ['{"amount": 1, "is_ok": true}', '{"amount": 2000}\n{}', '{"amount": true}', "{}", "", "a,b\n1,2"];
  const codes = [];
  for (const input of inputs) codes.push((await check(t, input)).code);
  assert.deepEqual(codes, [0, 1, 2, 3, 2, 2]);
});

test("every digit of a number counts", async (t) => {
  const amount = "1000.50000000000000000001";
  for (const input of [`[{"amount":${amount},"is_ok":true}]`, `amount,is_ok\n${amount},true`]) {
    assert.deepEqual((await check(t, input)).rows[0].violations, [{ name: "cap", counterexample: { amount } }]);
  }
});

test("a bad row is reported by line, and the rest are checked", async (t) => {
  const good = '{"amount": 1, "is_ok": true, "note": "} \\" {"}';
  for (const [input, seen] of [
    [
      `${good}\n{"amount":\n${good}\n\noops\n{"a": "b\n${good}`,
      "1 compliant, 2 invalid_input, 3 compliant, 5 invalid_input, 6 invalid_input, 7 compliant",
    ],
    [`[\n${good},\n7,\n${good}\n]`, "2 compliant, 3 invalid_input, 4 compliant"],
    ["id,amount,is_ok\n7,5,true\nTotal,5,", "2 compliant, 3 invalid_input"],
    [`[${good},\n`, "1 compliant, 1 invalid_input"],
    [
      'amount,is_ok,note\n1,234,true,\n1,true,"a\nb"\nten,true,\n1,true,"open\n9999,true,',
      "2 invalid_input, 3 compliant, 5 invalid_input, 6 invalid_input",
    ],
  ]) {
    assert.equal((await check(t, input)).seen, seen);
  }
});

test("tables read the same as spreadsheets save them", async (t) => {
  for (const input of [
    "\ufeffClaims for May\r\n\r\nAmount;Is OK\r\n1000,50;YES\r\n;\r\n1.000,51;TRUE\r\n",
    'amount\tisOk\r"1,000.50"\t1\r 1000.51 \ty',
  ]) {
    const { rows } = await check(t, input);
    assert.deepEqual(
      rows.map(({ violations }) => violations),
      [[], [{ name: "cap", counterexample: { amount: 1000.51 } }]],
    );
  }
});

test("an ambiguous number or header is refused with its cause", async (t) => {
  const input = "amount;is_ok\n1.234;true\n1,234;true";
  assert.match((await check(t, input)).rows[0].error, /may be 1.234 or 1234: pass --decimal/);
  assert.equal((await check(t, input, "--decimal", "comma")).seen, "2 violated, 3 compliant");
  assert.match((await check(t, "Amount,AMOUNT\n1,2")).stderr, /two columns give `amount`/);
  assert.match((await check(t, Buffer.from("amount\n1", "utf16le"))).stderr, /not UTF-8/);
});

test("rows that straddle chunks are all checked", async (t) => {
  const rows = Array.from({ length: 20_000 }, (_, amount) => ({ amount, is_ok: true, note: "é" }));
  const { rows: verdicts } = await check(t, JSON.stringify(rows));
  assert.deepEqual([verdicts.length, verdicts.filter(({ compliant }) => compliant).length], [20_000, 1001]);
});

test("analyze, compare, smt and format", async (t) => {
  const cwd = scratch(t, { a: POLICY, b: `${POLICY} rule floor: amount > 2000`, bad: "rule r: x <" });
  const run = (...args) => proviso(["policy", ...args], { cwd });
  assert.deepEqual(await run("analyze", "b", ...SLOW), {
    code: 1,
    stdout: "inconsistent: no facts meet cap and floor\n",
    stderr: "",
  });
  const compared = await run("compare", "a", "b", ...SLOW);
  assert.equal(compared.code, 1);
  assert.match(compared.stdout, /^a is looser than b\na allows this, and b refuses it by floor/);
  assert.match((await run("smt", "a")).stdout, /\(assert \(! \(<= amount 1000.5\) :named cap\)\)/);
  assert.match((await run("format", "a")).stdout, /^var amount: real\nvar is_ok: bool\n/);
  const refused = await run("smt", "bad");
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /bad:1:12/);
});

test("formalise prints a policy only when the drafts agree", async (t) => {
  const server = await startLlmServer([POLICY, POLICY, POLICY, "rule r: is_ok"]);
  t.after(() => server.close());
  const args = ["policy", "formalise", "--provider", "ollama", "--model", "small", "--base-url", server.url, ...SLOW];
  const agreed = await proviso(args, { input: "Claims are capped and approved." });
  assert.deepEqual([agreed.code, engineOf(agreed.stdout).policy.constraints.length], [0, 2]);
  const disagreed = await proviso(args, { input: "Claims are capped and approved." });
  assert.deepEqual([disagreed.code, disagreed.stdout], [1, ""]);
  assert.match(disagreed.stderr, /the drafts disagree about cap/);
});
