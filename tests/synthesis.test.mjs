import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  benchmarkToCsv,
  benchmarkToJson,
  getProblem,
  LlmError,
  listProblems,
  runBenchmark,
  synthesize,
  verify,
} from "proviso";

const ABS = {
  description: "The absolute value.",
  signature: "def f(x: int) -> int",
  ensures: { size: "result == abs(x)" },
};
const RIGHT = "def f(x: int) -> int:\n    return x if x >= 0 else -x";
const WRONG = "def f(x: int) -> int:\n    return x";
const PATIENT = { checkTimeoutMs: 120_000 };
const fenced = (code) => `\`\`\`python\n${code}\n\`\`\``;

/** A model that gives these replies in turn, and keeps what it was asked. */
function scripted(...replies) {
  const llm = async (messages) => {
    const reply = replies[Math.min(llm.asked.push(messages), replies.length) - 1];
    if (reply instanceof Error) throw reply;
    return reply;
  };
  return Object.assign(llm, { asked: [] });
}

const run = (spec, llm, options) => synthesize(spec, llm, { ...PATIENT, useRepair: false, ...options });

test("a wrong candidate is explained, and the next one proved", async () => {
  const problem = getProblem("RL-001");
  const careless = "def allow(self, timestamp: float) -> bool:\n    self.tokens -= 1\n    return True";
  const [llm, events] = [scripted(fenced(careless), fenced(problem.solution)), []];
  const result = await run(problem, llm, { onEvent: (event) => events.push(event) });
  assert.deepEqual([result.status, result.solvedBy, result.iterations], ["success", "llm", 2]);
  assert.equal(result.code, problem.solution.trim());
  assert.deepEqual(
    result.history.map((attempt) => attempt.verification.status),
    ["counterexample", "verified"],
  );
  const feedback = llm.asked[1].at(-1).content;
  assert.equal(feedback, result.history[0].feedback);
  for (const part of [/tokens_non_negative/, /self.tokens = -1.0/, /line 2/, /self.tokens >= 1/])
    assert.match(feedback, part);
  const round = "prompt text reply candidate verdict";
  assert.equal(events.map((event) => event.type).join(" "), `${round} feedback ${round} done`);

  const bare = (await run(problem, scripted(careless), { useCe2p: false, maxIterations: 1 })).history[0].feedback;
  assert.match(bare, /Counterexample: self.tokens = /);
  assert.doesNotMatch(bare, /line 2|self.tokens >= 1/);
});

test("repair is tried before a second call, and counted apart", async () => {
  const [llm, problem] = [scripted(getProblem("RL-001").buggy), getProblem("RL-001")];
  const result = await synthesize(problem, llm, PATIENT);
  assert.deepEqual([result.status, result.solvedBy, llm.asked.length], ["success", "repair", 1]);
  assert.equal(result.history[0].repaired, result.code);
  assert.equal((await verify(result.code, problem, { timeoutMs: 120_000 })).status, "verified");
});

test("a run that fails gives no code, and its prompts stop growing", async () => {
  const llm = scripted(WRONG);
  const result = await run(ABS, llm, { maxIterations: 6 });
  assert.deepEqual([result.status, result.code, result.history.length], ["failed", null, 6]);
  assert.equal(llm.asked[5].length, llm.asked[3].length);
  assert.match(result.history[1].feedback, /sent this code before/);
});

test("earlier counterexamples are tried first", async () => {
  const spec = { signature: "def f(x: int) -> int", ensures: "result == 0" };
  const rare = "def f(x: int) -> int:\n    return 1 if x == 48611 else 0";
  const hidden = "def f(x: int) -> int:\n    return 1 if str(x)[::-1] == '1' * 2 + str(700 - 16) else 0";
  const { history } = await run(spec, scripted(rare, hidden), { maxIterations: 2 });
  assert.deepEqual(
    history.map((attempt) => attempt.verification.counterexample?.inputs.x),
    [48611, 48611],
  );
});

test("suggested invariants are checked, and the code then verifies without them", async () => {
  const spec = { signature: "def f(n: int) -> bool", ensures: "result" };
  const loop = (avoided) =>
    `def f(n: int) -> bool:\n    x = 3\n    for i in range(n):\n        x += 35 if i % 2 == 0 else 91\n    return x != ${avoided}`;
  const hints = JSON.stringify({ invariants: ["nonsense(", "False", "x % 7 == 3"] });
  const result = await run(spec, scripted(loop(1000000006), hints), { maxIterations: 2 });
  assert.deepEqual([result.history[0].verification.status, result.status], ["unknown", "success"]);
  assert.match(result.code, /# invariant: x % 7 == 3/);
  assert.equal((await verify(result.code, spec, { timeoutMs: 120_000 })).status, "verified");
  // The loop does reach this value, after twenty million rounds.
  const broken = await run(spec, scripted(loop(1260000003), hints), { maxIterations: 2, checkTimeoutMs: 2000 });
  assert.equal(broken.status, "failed");
});

test("code is found however the reply is laid out", async () => {
  for (const reply of [
    RIGHT,
    `Sure! Here it is:\n\n${RIGHT}\n\nThis negates x when it is negative.`,
    `\ufeffHere: ${fenced(RIGHT)}`.replaceAll("\n", "\r\n"),
    `<think>\n${fenced(WRONG)}\n</think>\n${fenced(RIGHT)}`,
    `Before:\n${fenced(WRONG)}\nAfter:\n${fenced(RIGHT)}\nUse:\n${fenced("print(f(1))")}\n${fenced("def test_f():\n    assert f(1)")}`,
    `1. The code:\n${`~~~Py\n${RIGHT}\n~~~`.replace(/^/gm, "   ")}`,
    `\`\`\`text\ndef f(x) is odd\n\`\`\`\n\`\`\`\n${RIGHT}\`\`\``,
    `\`\`\`python\n${RIGHT}\n`,
  ]) {
    assert.equal((await run(ABS, scripted(reply), { maxIterations: 1 })).code, RIGHT, reply);
  }
  const split = `${fenced("def g(x):\n    return -x")}\nthen\n${fenced("def f(x):\n    return max(x, g(x))")}`;
  assert.equal((await run(ABS, scripted(split), { maxIterations: 1 })).status, "success");
});

test("prose, an empty reply and bad syntax each cost one iteration", async () => {
  const result = await run(ABS, scripted("I would use abs.", "", fenced("def f(x:\n  return"), RIGHT));
  assert.equal(result.status, "success");
  const [prose, empty, broken] = result.history;
  assert.match(prose.feedback, /no Python/);
  assert.equal(empty.error.code, "empty");
  assert.equal(broken.verification.status, "parse_error");
  const silent = await run(ABS, scripted(""));
  assert.deepEqual([silent.status, silent.error.code, silent.iterations], ["error", "empty", 2]);
});

test("a candidate cannot make the contract easier", async () => {
  for (const spec of [ABS, { function: "f", params: { x: "int" }, ensures: ABS.ensures }]) {
    for (const cheat of [
      "def f(x: bool) -> int:\n    return x",
      `def abs(x):\n    return x\n${WRONG}`,
      "x = 0\ndef f() -> int:\n    return 0",
      `${WRONG}\ndef g(x: int) -> int:\n    return abs(x)`,
      "def f(x: int) -> int:\n    assert x >= 0\n    return x",
      'def f(x: int) -> int:\n    """pre: x >= 0"""\n    # requires: x >= 0\n    return x',
    ]) {
      assert.equal((await run(spec, scripted(fenced(cheat)), { maxIterations: 1 })).status, "failed", cheat);
    }
  }
});

test("a spec that cannot be met as written costs no call", async () => {
  for (const [spec, message] of [
    [{ ...ABS, ensures: "result >=" }, /expression/i],
    [{ ...ABS, ensures: "result <= LIMIT" }, /LIMIT/],
    [{ ...ABS, ensure: "result" }, /unknown key/],
    [{ description: "Anything." }, /no `ensures`/],
    ["RL-001", /object/],
  ]) {
    const llm = scripted(RIGHT);
    const { status, error } = await run(spec, llm);
    assert.deepEqual([status, error.code, llm.asked.length], ["error", "bad_spec", 0]);
    assert.match(error.message, message);
  }
  await assert.rejects(run(ABS, "gpt"), TypeError);
  await assert.rejects(run(ABS, scripted(RIGHT), { maxIterations: 0 }), RangeError);
  await assert.rejects(run(ABS, scripted(RIGHT), { maxIteration: 1 }), /maxIteration/);
});

test("no prompt holds a problem's solution", async () => {
  for (const problem of listProblems().map(getProblem)) {
    const llm = scripted("No.");
    const { status, error } = await run({ ...problem, solution: "SECRET", buggy: "SECRET" }, llm, { maxIterations: 1 });
    assert.equal(status, "failed", `${problem.id}: ${error?.message}`);
    const prompt = llm.asked[0].map((message) => message.content).join("\n");
    assert.ok(prompt.includes(problem.signature) && prompt.includes(problem.description.trim()));
    assert.ok(!prompt.includes("SECRET"));
  }
});

test("an error, a cancellation and the time limit all keep the history", async () => {
  const stalls = (act) => async (messages) => (messages.length === 2 ? WRONG : new Promise(act));
  const stop = new AbortController();
  const onEvent = (event) => assert.notEqual(event.type, "feedback");
  for (const [llm, options, code] of [
    [scripted(WRONG, new Error("down")), {}, "failed"],
    [scripted(WRONG, new LlmError("quota", "spent")), {}, "quota"],
    [scripted(WRONG, { content: RIGHT }), {}, "bad_response"],
    [stalls(() => stop.abort()), { signal: stop.signal }, "aborted"],
    [scripted(WRONG, RIGHT), { onEvent }, "listener"],
  ]) {
    const result = await run(ABS, llm, options);
    assert.deepEqual([result.status, result.error.code, result.code], ["error", code, null]);
    assert.equal(result.history[0].verification.status, "counterexample");
  }
  assert.equal(
    (
      await run(
        ABS,
        stalls(() => {}),
        { timeoutMs: 200 },
      )
    ).status,
    "timeout",
  );
});

test("without a model, a benchmark checks each problem's two programs", async () => {
  const [events, problem] = [[], getProblem("CO-002")];
  const swapped = { ...problem, id: "=cmd()", name: 'a, "b"', category: " @x", solution: problem.buggy };
  const report = await runBenchmark({
    ids: ["co2", "CO-002"],
    problems: [swapped],
    onEvent: (event) => events.push(event.type),
    ...PATIENT,
  });
  assert.deepEqual([report.mode, report.passed, report.total], ["check", 1, 2]);
  assert.deepEqual(events, ["start", "row", "start", "row"]);
  const [header, first, second] = benchmarkToCsv(report).split("\r\n");
  assert.equal(header, "id,name,category,outcome,solution,buggy,time_ms");
  assert.match(first, /^CO-002,.*,passed,verified,counterexample,\d+$/);
  assert.match(second, /^'=cmd\(\),"a, ""b""",' @x,solution not verified,/);
  assert.deepEqual(JSON.parse(benchmarkToJson(report)), report);
});

test("a benchmark goes on after a refusal, and stops at an error that would come again", async () => {
  const solved = { text: getProblem("CO-001").solution, usage: { inputTokens: 5, outputTokens: 3 } };
  const llm = scripted(solved, new LlmError("refused", "no"), new LlmError("bad_key", "rejected"));
  const report = await runBenchmark({ category: "concurrency", llm, ...PATIENT });
  assert.deepEqual(
    report.rows.map((row) => row.outcome),
    ["solved", "error: refused", "error: bad_key"],
  );
  assert.deepEqual([report.total, report.passed, report.error.code, report.usage], [8, 1, "bad_key", solved.usage]);
  assert.deepEqual((await runBenchmark({ signal: AbortSignal.abort() })).rows, []);
});

test("a report saved in version 1 still exports", () => {
  const report = JSON.parse(readFileSync(new URL("fixtures/benchmark-v1.json", import.meta.url), "utf8"));
  assert.match(benchmarkToCsv(report), /\r\nCO-005,CountDownLatch,coordination,solved by repair,1,0,0,\d+\r\n$/);
});
