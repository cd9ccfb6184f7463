import assert from "node:assert/strict";
import { test } from "node:test";
import { generateFeedback, getProblem, listProblems, verify } from "proviso";
import { slips } from "./support/slips.mjs";

const PATIENT = { timeoutMs: 60_000 };

async function explain(code, spec) {
  const result = await verify(code, spec, PATIENT);
  assert.equal(result.status, "counterexample");
  // A result may have been stored in between.
  return { result, ...(await generateFeedback(code, JSON.parse(JSON.stringify(result)), spec, PATIENT)) };
}

test("an unguarded token bucket gets its property, line and guard", async () => {
  for (const separator of ["\n    ", "; "]) {
    const code = `def allow(self, timestamp: float) -> bool:\n    self.tokens -= 1${separator}return True\n`;
    const feedback = await explain(code, getProblem("RL-001"));
    assert.equal(feedback.propertyViolated.name, "tokens_non_negative");
    assert.deepEqual([feedback.faultLine, feedback.guardLine, feedback.repairGuard], [2, 2, "self.tokens >= 1"]);
    assert.match(feedback.rootCause, /takes self\.tokens from 0\.0 to -1\.0/);
    assert.match(feedback.suggestedFix, /self\.tokens >= 1/);
    assert.deepEqual(
      feedback.trace.map(({ event, state, changed }) => [event, state.tokens, changed]),
      [
        ["call", "0.0", []],
        ["statement", "-1.0", ["self.tokens"]],
        ["return", "-1.0", []],
      ],
    );
  }
});

test("lines count in the code as it was given", async () => {
  const code = "Here it is:\r\n\r\n```python\r\ndef spend(left: int) -> int:\r\n\treturn left - 1\r\n```\r\n";
  const feedback = await explain(code, { requires: "left >= 0", ensures: "result >= 0" });
  assert.deepEqual([feedback.faultLine, feedback.faultSource], [5, "return left - 1"]);
  assert.equal(feedback.repairGuard, "left >= 1");
});

test("a loop's trace has each pass, and the fault is inside it", async () => {
  const code = "def total(xs: list[int]) -> int:\n    t = 0\n    for x in xs:\n        t -= x\n    return t\n";
  const { trace, faultLine, suggestedFix, slice } = await explain(code, { ensures: "result == sum(xs)" });
  assert.deepEqual(
    trace.map(({ line, taken }) => taken ?? line),
    [1, 2, true, 4, false, 5],
  );
  assert.deepEqual([faultLine, slice], [4, [2, 3, 4, 5]]);
  assert.match(suggestedFix, /t \+= x/);
});

test("an exception ends the trace, and its guard is the operation's precondition", async () => {
  const cases = [
    ["a: int, b: int", "return a // b", "ZeroDivisionError", "b != 0"],
    ["xs: list[int]", "return xs[0]", "IndexError", "len(xs) > 0"],
    ["xs: list[int]", "return max(xs)", "ValueError", "len(xs) > 0"],
    ["d: dict[str, int], k: str", "return d[k]", "KeyError", "k in d"],
    ["n: int | None", "return n + 1", "TypeError", "n is not None"],
    ["n: int", "assert n > 3\n    return n", "AssertionError", "n > 3"],
  ];
  for (const [params, body, exception, guard] of cases) {
    const { trace, faultLine, repairGuard } = await explain(`def f(${params}) -> int:\n    ${body}\n`, {});
    const { event, value, line } = trace.at(-1);
    assert.deepEqual([event, value, line, faultLine, repairGuard], ["raise", exception, 2, 2, guard]);
  }
});

test("a fault in a callee is found there", async () => {
  const code = "def half(n: int) -> int:\n    return n // 3\n\ndef f(n: int) -> int:\n    return half(n) * 2\n";
  const { trace, faultLine } = await explain(code, { ensures: "n - 1 <= result <= n" });
  assert.equal(faultLine, 2);
  assert.deepEqual(
    trace.map((step) => `${step.function}:${step.depth}`),
    ["f:0", "half:1", "half:1", "f:0"],
  );
});

test("a class's trace follows its sequence of calls", async () => {
  const code = `class Pool:
    def __init__(self):
        self.used = 0

    def take(self) -> bool:
        if self.used > 2:
            return False
        self.used += 1
        return True
`;
  const { result, trace, faultLine, repairGuard } = await explain(code, { invariant: "self.used <= 2" });
  const calls = trace.filter((step) => step.event === "call");
  assert.deepEqual(
    calls.map((step) => [step.call, step.function]),
    result.counterexample.calls.map((call, index) => [index, call.method]),
  );
  assert.deepEqual([trace.at(-1).state.used, faultLine, repairGuard], ["3", 6, "self.used < 2"]);
});

test("an endless loop and a long run have bounded traces", async () => {
  const stuck = await explain("def f(n: int) -> int:\n    i = 0\n    while i < n:\n        pass\n    return i\n", {});
  assert.match(stuck.rootCause, /for ever/);
  assert.match(stuck.suggestedFix, /i \+= 1/);
  const code = "def f() -> int:\n    t = 0\n    for i in range(1000):\n        t += 2\n    return t\n";
  const long = await explain(code, { ensures: "result == 1000" });
  assert.equal(long.trace.length + long.omittedSteps, 2004);
  assert.deepEqual([long.trace.length, long.trace.at(-1).value], [400, "2000"]);
  assert.ok(long.text.split("\n").length < 45);
});

test("inputs are rebuilt exactly from their literals", async () => {
  const code = `from enum import Enum
class Mode(Enum):
    ON = 1
    OFF = 2
def f(n: int, x: float, s: str, m: Mode, d: dict[int, tuple[int, bool]], e: set[int]) -> bool:
    return False
`;
  const requires = ["n < -10**30", "x == 0.1", `s == "a'\\n\\\\é"`, "m == Mode.OFF", "len(d) == 1", "len(e) == 0"];
  const { result, trace } = await explain(code, { requires, ensures: "result" });
  assert.deepEqual(trace[0].variables, result.counterexample.literals.inputs);
});

test("a wrong constant has a fix and no guard", async () => {
  const feedback = await explain("def lock(self):\n    self.held = 2\n", {
    state: { held: "int" },
    ensures: "self.held == 1",
  });
  assert.equal(feedback.repairGuard, undefined);
  assert.match(feedback.suggestedFix, /with `self\.held = 1`/);
});

test("feedback refuses a result that is not this code's counterexample", async () => {
  const [wrong, right] = ["-", "+"].map((sign) => `def f(n: int) -> int:\n    return n ${sign} 1\n`);
  const spec = { ensures: "result > n" };
  await assert.rejects(generateFeedback(right, await verify(right, spec, PATIENT), spec), /not "verified"/);
  await assert.rejects(generateFeedback(right, await verify(wrong, spec, PATIENT), spec), /verify them again/);
});

test("the fault line is right for at least 85% of single-line mutants", async () => {
  const mutants = listProblems().flatMap((id) => slips(getProblem(id).solution).map((slip) => ({ id, ...slip })));
  const hits = [];
  for (const { id, code, line } of mutants.filter((_, index) => index % 16 === 0)) {
    const result = await verify(code, getProblem(id), PATIENT);
    if (result.counterexample) hits.push((await generateFeedback(code, result, getProblem(id))).faultLine === line);
  }
  assert.ok(hits.length > 50 && hits.filter(Boolean).length >= 0.85 * hits.length, String(hits));
});

test("a contract in the source is explained, with no steps but the code's own", async () => {
  const code = `import icontract

@icontract.ensure(lambda result: result >= 0)
def size(n: int) -> int:
    return abs(n)

@icontract.require(lambda n: n >= 0)
@icontract.ensure(lambda result: result >= 0)
def down(n: int) -> int:
    return size(n) - 1

@icontract.ensure(lambda result: result >= 0)
def zero() -> int:
    return 0
`;
  const { faultLine, repairGuard, trace } = await explain(code, {});
  assert.deepEqual([faultLine, repairGuard], [10, "size(n) >= 1"]);
  assert.deepEqual(
    trace.map(({ line, depth }) => [line, depth]),
    [
      [9, 0],
      [4, 1],
      [5, 1],
      [10, 0],
    ],
  );
});
