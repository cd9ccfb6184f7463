import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { equivalent, gate, getProblem, replay, toPytest } from "proviso";
import { proviso, scratch } from "./support/cli.mjs";

const timeoutMs = 60_000;
const judge = (code, spec, rest) => gate({ code, spec, timeoutMs, ...rest });

const SORTED = {
  ensures: ["all(result[i] >= result[i+1] for i in range(len(result)-1))", "sorted(result, reverse=True) == result"],
  testInputs: [{ items: [3, 1, 2] }],
};
const sortDesc = (body) => `def sort_desc(items):\n    ${body}\n`;
const slug = (end) => `import re\n\ndef slug(s: str) -> str:\n    return re.sub(r"[^a-z]+", "-", s.lower())${end}\n`;
const SLUG = { ensures: "not result.startswith('-')" };

test("sort_desc passes, its ascending twin is rejected, and a stub is exposed", async () => {
  const right = await judge(sortDesc("return sorted(items, reverse=True)"), SORTED, { intent: "Sort, largest first" });
  assert.equal(right.verdict, "full_pass");
  assert.deepEqual(right.gatesPassed, ["gate1_deterministic", "gate4_behavioral"]);
  assert.deepEqual([right.gates.gate2_consistency.status, right.gates.gate3_candidates.status], ["skipped", "skipped"]);
  assert.ok(right.gates.gate1_deterministic.weaknesses.some(({ code }) => code === "return []"));

  const wrong = await judge(sortDesc("return sorted(items)"), SORTED);
  assert.deepEqual(
    [wrong.verdict, wrong.gatesPassed, wrong.counterexample.inputs],
    ["hard_reject", [], { items: [0, 1] }],
  );

  for (const body of ["return []", "return items[:0]", "out = []\n    return out", "return [7]"]) {
    const stub = await judge(sortDesc(body), SORTED);
    assert.deepEqual([stub.verdict, stub.gates.gate1_deterministic.isStub], ["partial_pass", true], body);
  }
});

test("code that looks like a stub passes when the spec demands just that", async () => {
  const identity = "def f(x: int) -> int:\n    return x";
  assert.equal((await judge(identity, { ensures: "result == x" })).verdict, "full_pass");
  assert.equal((await judge(identity, { ensures: "result >= x" })).verdict, "partial_pass");
  const idle = "def take(self, n: int) -> bool:\n    return False";
  assert.equal((await judge(idle, { state: { left: "int" }, invariant: "self.left >= 0" })).verdict, "partial_pass");
});

test("code that only raises, only empties its argument or does nothing is a stub too", async () => {
  const stubs = [
    ["def f(x: int) -> int:\n    raise ValueError", { ensures: "result > x", raises: ["ValueError"] }],
    [sortDesc("items.clear()\n    return items"), SORTED],
    [
      "class Tally:\n    def __init__(self):\n        self.n = 0\n    def add(self, k: int):\n        pass",
      { invariant: "self.n >= 0" },
    ],
  ];
  for (const [code, spec] of stubs)
    assert.equal((await judge(code, spec)).gates.gate1_deterministic.isStub, true, code);
});

test("a mutant that meets a weak spec is reported, and none for a strong one", async () => {
  const code = "def larger(a: int, b: int) -> int:\n    if a > b:\n        return a\n    return b";
  const weaknesses = async (ensures) => (await judge(code, { ensures })).gates.gate1_deterministic.weaknesses;
  assert.ok((await weaknesses("result in (a, b)")).some(({ kind }) => kind === "mutant"));
  assert.deepEqual(await weaknesses("result == max(a, b)"), []);
});

test("nothing but a proof of a real contract gives full_pass", async () => {
  const code = "def f(x: int) -> int:\n    return x * 2";
  const specs = [
    undefined,
    {},
    { ensures: "True" },
    { ensures: "x == x" },
    { requires: "x > x", ensures: "result == 1" },
    { ensure: "result" },
  ];
  for (const spec of specs) {
    const result = await judge(code, spec);
    assert.equal(result.verdict, "partial_pass", JSON.stringify(spec));
    assert.ok(result.review.length > 0);
  }
  const unmet = await judge(slug(""), { requires: "s.encode().hex() == 'zz'", ...SLUG });
  assert.match(unmet.review.join("\n"), /no input that meets the precondition/);
});

test("code that does not parse, or lacks the function, is rejected", async () => {
  for (const code of ["def f(x:\n", "", "def g(x: int): return x"]) {
    assert.equal((await judge(code, { function: "f", ensures: "result > 0" })).verdict, "hard_reject", code);
  }
});

test("a malformed request is refused by name", async () => {
  await assert.rejects(gate({ spec: {} }), /needs `code`/);
  await assert.rejects(gate({ code: "", sepc: {} }), /sepc/);
  await assert.rejects(gate({ code: "", budget: { maxCandidates: 0 } }), /at least 1/);
  await assert.rejects(gate({ code: 1 }), TypeError);
});

const OUTSIDE = {
  "a regular expression": [slug(".strip('-')"), slug(""), SLUG],
  "a generator and a closure": [
    ...["<=", "<"].map(
      (op) =>
        `def upto(xs: list[int], k: int):\n    def walk():\n        yield from filter(lambda x: x ${op} k, xs)\n    return list(walk())`,
    ),
    { ensures: "result == [x for x in xs if x <= k]" },
  ],
  "a clause, with a helper, old and implies": [
    ...["xs.sort()", "xs[:] = sorted(set(xs))"].map((line) => `def tidy(xs: list[int]):\n    ${line}`),
    {
      helpers: "from collections import Counter\ndef tally(xs):\n    return Counter(xs).most_common(1)[0][1]",
      ensures: "implies(xs, tally(xs) == tally(old(xs)))",
    },
  ],
  "a narrow precondition": [
    ...["[-4:]", "[-3:]"].map(
      (cut) => `import textwrap\ndef pin(s: str, *, width: int = 4):\n    return textwrap.dedent(s)${cut}`,
    ),
    { requires: ["len(s) == 6", "s.isdigit()"], ensures: "len(result) == 4" },
  ],
  "a method with a permitted exception": [
    ...["", "self.left -= n; "].map(
      (slip) =>
        `import operator\ndef take(self, n: int):\n    if n > self.left:\n        ${slip}raise ValueError\n    self.left = operator.sub(self.left, n)`,
    ),
    { state: { left: "int" }, invariant: "self.left >= 0", raises: ["ValueError"] },
  ],
  "aliases, literals and a module that only a clause names": [
    ...["", " + 'x' * (mode == 'up')"].map(
      (slip) =>
        `from typing import Iterable, Literal\nRows = Iterable[str]\nN = 3\ndef f(rows: Rows, mode: Literal["up", "down"], n=N):\n    return {"up": "u", "down": "d"}[mode].encode().decode()${slip}`,
    ),
    { ensures: "collections.Counter(result).total() == 1" },
  ],
  "a whole class": [
    ...[2, 3].map(
      (size) =>
        `from collections import deque\nclass Recent:\n    def __init__(self):\n        self.items = deque(maxlen=${size})\n    def add(self, x: int):\n        self.items.append(x)`,
    ),
    { invariant: "len(self.items) <= 2" },
  ],
};

for (const [name, [right, wrong, spec]] of Object.entries(OUTSIDE)) {
  test(`outside the subset: ${name}`, async (t) => {
    const [passed, failed] = [await judge(right, spec), await judge(wrong, spec)];
    assert.deepEqual([passed.verdict, passed.gates.gate1_deterministic.runtime], ["partial_pass", "cpython"]);
    assert.equal(passed.gates.gate4_behavioral.status, "passed", passed.review.join("\n"));
    assert.equal(failed.verdict, "hard_reject");
    assert.equal((await replay(right, spec, failed.counterexample)).outcome, "passed");
    assertExports(t, right, wrong, spec, failed.counterexample);
  });
}

/** The exported test fails on the wrong code and passes on the right, on the machine's own Python. */
function assertExports(t, right, wrong, spec, counterexample) {
  const source = toPytest(wrong, spec, counterexample, { module: "subject" });
  const statuses = [right, wrong].map((code) => {
    const cwd = scratch(t, { "subject.py": code, "exported.py": source });
    const script =
      "import exported\n[test] = [own for name, own in vars(exported).items() if name.startswith('test_')]\ntest()";
    return spawnSync("python3", ["-B", "-c", script], { cwd }).status;
  });
  assert.deepEqual(statuses, [0, 1], source);
}

test("a problem passes with its examples, and its buggy twin replays and exports", async (t) => {
  const problem = getProblem("RL-001");
  const right = await judge(problem.solution, problem);
  assert.equal(right.verdict, "full_pass", right.review.join("\n"));
  assert.equal(right.gates.gate4_behavioral.comparisons.length, problem.examples.length);
  const { counterexample, propertyViolated } = await judge(problem.buggy, problem);
  const replayed = await replay(problem.buggy, problem, counterexample);
  assert.deepEqual([replayed.outcome, replayed.propertyViolated.name], ["violated", propertyViolated.name]);
  assertExports(t, problem.solution, problem.buggy, problem, counterexample);
});

test("fences, CRLF and a byte order mark change nothing", async () => {
  const { counterexample } = await judge(
    `\ufeffHere:\r\n\`\`\`python\r\n${slug("").replaceAll("\n", "\r\n")}\`\`\`\r\n`,
    SLUG,
  );
  assert.deepEqual(counterexample, (await judge(slug(""), SLUG)).counterexample);
});

test("gate 4 reports branches, and the solver reaches those that fuzzing misses", async () => {
  const code =
    "def f(x: int, y: int) -> int:\n    if 7 * x + 3 * y == 100003 and x - y == 429:\n        return 1\n    if x != x:\n        return 2\n    return 0";
  const { coverage } = (await judge(code, { ensures: "result < 2" })).gates.gate4_behavioral;
  assert.deepEqual(coverage, { total: 4, covered: 3, solved: 1, uncovered: [4] });
  const onCpython =
    "import re\ndef f(s: str):\n    for c in re.escape(s):\n        if c is None:\n            return 1\n    return 0";
  const traced = (await judge(onCpython, { ensures: "result == 0" })).gates.gate4_behavioral.coverage;
  assert.deepEqual(traced, { total: 4, covered: 3, solved: 0, uncovered: [4] });
});

test("a difference from an example or the reference leaves partial_pass", async () => {
  const [code, spec] = ["def half(x: int) -> int:\n    return x // 2", { ensures: "abs(2 * result - x) <= 1" }];
  const verdict = async (rest) => (await judge(code, spec, rest)).verdict;
  assert.equal(
    await verdict({ examples: [{ inputs: { x: 5 }, output: 2 }], reference: "def h(n): return n >> 1" }),
    "full_pass",
  );
  assert.equal(await verdict({ examples: [{ inputs: { x: 5 }, output: 3 }] }), "partial_pass");
  const { review } = await judge(code, spec, { reference: "def h(n): return (n + 1) // 2" });
  assert.equal(review[0], "reference: on x = 1 the code returns 0 and the reference returns 1");
});

const METHOD = { state: { left: "int" } };
const TAKE = "def take(self, n: int):\n    if n > self.left:\n        raise ValueError\n    self.left -= n";
const PAIRS = [
  ["equivalent", "def f(x: int): return x * 2", "def g(y): return y + y"],
  ["different", "def f(x: int): return x // 2", "def f(x): return int(x / 2)", { requires: "x >= 0" }],
  ["different", "def f(x: int, y: int): return 0", "def f(x, y): return int(7 * x + 3 * y == 100003 and x - y == 429)"],
  ["equivalent", "def f(x): return x + x", "def f(y: int): return 2 * y"],
  ["equivalent", "def f(x: int): return abs(x)", "def f(x): return x", { requires: "x >= 0" }],
  ["equivalent", "def f(a: int, b: int): return a % b", "def f(a, b): return a - a // b * b"],
  ["different", "def f(a: int, b: int): return a // b", "def f(a, b): return a // b if b else 0"],
  ["different", "def f(xs: list[int]): return sorted(xs)", "def f(xs):\n    xs.sort()\n    return xs"],
  [
    "equivalent",
    TAKE,
    "def take(self, k):\n    if self.left - k < 0:\n        raise ValueError\n    self.left = self.left - k",
    METHOD,
  ],
  ["different", TAKE, TAKE.replace("-= n", "-= n + (n * 3 == 30021)"), METHOD],
  // The second's helper must not change what the precondition means.
  [
    "different",
    "def f(x: int): return 0",
    "def abs(x): return 10**9\ndef f(x): return int(x * 7 == 4011)",
    { requires: "abs(x) < 1000 or x == 5000" },
  ],
  // A step invariant is no precondition.
  [
    "different",
    "def add(self, n: int):\n    self.left += n",
    "def add(self, n):\n    self.left += n + (7 * n + 3 * self.left == 100003 and n - self.left == 429)",
    { ...METHOD, invariant: "self.left == old(self.left) + n" },
  ],
  ["different", slug(""), slug(".strip('-')")],
  ["unknown", slug(""), slug("[:]")],
];

test("equivalent gives a proof, or an input on which the two differ", async () => {
  for (const [status, a, b, spec] of PAIRS) {
    const result = await equivalent(a, b, spec, { timeoutMs });
    // Where there is a difference, not finding it is no lie, but a proof would be.
    if (b.startsWith("def abs")) assert.notEqual(result.status, "equivalent");
    else assert.equal(result.status, status, `${b}: ${result.message}`);
    if (result.status === "different") assert.deepEqual(result.counterexample.literals, result.other.literals);
  }
});

test("the command line gives the verdict as its exit code, and writes the test", async (t) => {
  const cwd = scratch(t, { "f.py": "def f(x: int) -> int:\n    return abs(x)\n" });
  const run = (...flags) => proviso(["gate", "f.py", "--timeout", "60000", ...flags], { cwd });
  const passed = await run("--ensures", "result == max(x, -x)");
  assert.deepEqual([passed.code, passed.stdout.split(":")[0]], [0, "full_pass"]);
  const failed = await run("--ensures", "result > 0", "--pytest", "test_f.py", "--json");
  assert.deepEqual([failed.code, JSON.parse(failed.stdout).counterexample.inputs], [1, { x: 0 }]);
  assert.match(
    readFileSync(join(cwd, "test_f.py"), "utf8"),
    /def f\(x.*x = 0\n {4}result = f\(x\)\n {4}assert result > 0/s,
  );
  assert.equal((await run("--ensures", "reslt > 0")).code, 2);
  assert.equal((await run()).code, 3);
});
