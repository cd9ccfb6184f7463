import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { getProblem, listProblems, repair, verify } from "proviso";
import { proviso, scratch } from "./support/cli.mjs";

const PATIENT = { timeoutMs: 60_000 };
const PERMITS = { state: { permits: "int" }, invariant: "self.permits >= 0" };
const TAKE = "def take(self) -> bool:\n    # One each.\n    self.permits -= 1  # spent\n    return True\n";
const TAKE_MENDED = TAKE.replace("    self.permits -=", "    if self.permits < 1:\n        return False\n$&");

async function mended(code, spec) {
  const result = await repair(code, spec, PATIENT);
  assert.equal(result.status, "repaired", result.message);
  assert.equal(result.original.status, "counterexample");
  assert.equal((await verify(result.code, spec, PATIENT)).status, "verified");
  return result;
}

const KINDS = {
  operator: ["(a: int, b: int) -> bool", "return a <= b", "result == (not a >= b)", "return a < b"],
  constant: ["(n: int) -> int", "return n % 9", "result + n // 8 * 8 == n", "return n % 8"],
  operand: ["(a: int, b: int) -> int", "return max(a, a)", "result >= a and result >= b", "max("],
  clamp: ["(n: int) -> int", "return n * 2", "result <= 100", "return min(n * 2, 100)"],
  guard: ["(xs: list[int]) -> int | None", "return xs[0]", "(result is None) == (xs == [])", "return None"],
  condition: ["(a: bool, n: int) -> int", "if a:\n        return 1\n    return 0", "result == (a and n > 5)", "n > 5"],
};
for (const [kind, [signature, body, ensures, expected]] of Object.entries(KINDS)) {
  test(`one edit of kind ${kind}`, async () => {
    const { code, edits } = await mended(`def f${signature}:\n    ${body}\n`, { ensures });
    assert.deepEqual(
      edits.map((edit) => [edit.kind, edit.line]),
      [[kind, 2]],
    );
    assert.ok(code.includes(expected), code);
  });
}

test("a missing update is drawn from the contract, through its helpers", async () => {
  const { code, edits } = await mended("def put(self, n: int) -> None:\n    self.last = n\n", {
    state: { last: "int", total: "int" },
    helpers: "def grown(total, n):\n    return total + 2 * n",
    ensures: ["self.last == n", "self.total == grown(old(self.total), n)"],
  });
  assert.equal(edits[0].kind, "update");
  assert.match(code, /self\.total \+= 2 \* n/);
});

test("several edits compose, with their lines in the original", async () => {
  const code = "def take(self) -> bool:\n    self.permits -= 1\n    self.busy = 2\n    return True\n";
  const { edits } = await mended(code, {
    state: { permits: "int", busy: "int" },
    invariant: "self.permits >= 0",
    ensures: ["result == (old(self.permits) > 0)", "implies(result, self.busy == 1)"],
  });
  assert.deepEqual(
    edits.map((edit) => [edit.line, edit.kind]),
    [
      [2, "guard"],
      [3, "constant"],
    ],
  );
});

test("loops and classes are repaired", async () => {
  const loop = "def total(xs: list[int]) -> int:\n    t = 1\n    for x in xs:\n        t += x\n    return t\n";
  assert.equal((await mended(loop, { ensures: "result == sum(xs)" })).code, loop.replace("t = 1", "t = 0"));
  const pool = `class Pool:
    def __init__(self):
        self.used = 0

    def take(self):
        if self.used <= 3:
            self.used += 1
`;
  assert.equal((await mended(pool, { invariant: "self.used <= 3" })).code, pool.replace("<= 3", "< 3"));
});

test("comments, line ends, margin, tabs and fences are kept", async () => {
  const dressings = [
    (code) => code,
    (code) => `\uFEFF${code.replaceAll("\n", "\r\n")}`,
    (code) => code.replaceAll("\n", "\r"),
    (code) => code.replaceAll("    ", "\t"),
    (code) => code.replaceAll("    ", "  ").trimEnd(),
    (code) => code.replace(/^(?=.)/gm, "    "),
    (code) => `Voilà:\r\n\r\n\`\`\`python\r\n${code.replaceAll("\n", "\r\n")}\`\`\`\r\nDone.`,
  ];
  for (const dress of dressings) assert.equal((await mended(dress(TAKE), PERMITS)).code, dress(TAKE_MENDED));
});

test("statements that share a line are unfolded", async () => {
  const { code } = await mended("def take(self) -> bool: self.permits -= 1; return True  # all\n", PERMITS);
  const lines = ["if self.permits < 1:", "    return False", "self.permits -= 1", "return True  # all"];
  assert.equal(code, `def take(self) -> bool:\n${lines.map((line) => `    ${line}\n`).join("")}`);
});

test("what the contract calls or asserts is never edited", async () => {
  const isOdd = "def is_odd(n: int) -> bool:\n    return n % 2 == 1\n";
  const { code } = await mended(`${isOdd}\ndef f(n: int) -> int:\n    return 2 * n\n`, { ensures: "is_odd(result)" });
  assert.ok(code.startsWith(isOdd), code);
  const asserted = await mended("def f(n: int) -> int:\n    m = n - 1\n    assert m > n\n    return m\n", {});
  assert.match(asserted.code, /m = n \+ 1\n {4}assert m > n\n/);
});

test("a candidate that only passes the tests is not returned", async () => {
  // No edit can meet both clauses, and only a solver finds the input that shows it.
  const ensures = ["result == n + 1", "implies(n * 7 == 864197523, result == n)"];
  const result = await repair("def f(n: int) -> int:\n    return n - 1\n", { ensures }, PATIENT);
  assert.deepEqual([result.status, result.code, result.edits, result.diff], ["failed", undefined, [], ""]);
});

test("right, unreadable and cancelled code each say so", async () => {
  const right = await repair(TAKE_MENDED, PERMITS, PATIENT);
  assert.deepEqual([right.status, right.code, right.edits], ["repaired", TAKE_MENDED, []]);
  const broken = await repair("def f(:\n", {});
  assert.deepEqual([broken.status, broken.original.status], ["failed", "parse_error"]);
  const cancelled = await repair(TAKE, PERMITS, { signal: AbortSignal.abort() });
  assert.deepEqual([cancelled.status, cancelled.message], ["failed", "the check was cancelled"]);
});

test("the problems' buggy versions are repaired without their solutions", async () => {
  for (const id of listProblems()) {
    const { solution: _, buggy, ...spec } = getProblem(id);
    const result = await repair(buggy, spec, PATIENT);
    assert.ok(result.edits.length > 0, `${id}: ${result.message}`);
  }
});

test("the command prints a diff, and writes only when asked", async (t) => {
  const saved = TAKE.replaceAll("\n", "\r\n");
  const cwd = scratch(t, { "pool.py": saved, "pool.json": JSON.stringify(PERMITS) });
  const run = (...flags) =>
    proviso(["repair", "pool.py", "--spec", "pool.json", "--timeout", "60000", ...flags], { cwd });
  const shown = await run();
  assert.equal(shown.code, 0);
  assert.match(shown.stdout, /^--- pool\.py\n\+\+\+ pool\.py\n@@ .*\n[\s\S]*^\+ {4}if self\.permits < 1:\r$/m);
  assert.equal(readFileSync(join(cwd, "pool.py"), "utf8"), saved);
  assert.equal(JSON.parse((await run("--write", "--json")).stdout).status, "repaired");
  assert.equal(readFileSync(join(cwd, "pool.py"), "utf8"), TAKE_MENDED.replaceAll("\n", "\r\n"));
});

test("the command leaves alone what it cannot mend or cannot write back", async (t) => {
  const code = "def f(n: int) -> int:\n    return n\n";
  const latin = Buffer.from(`# caf\xe9\n${code}`, "latin1");
  const cwd = scratch(t, { "f.py": code, "latin.py": latin });
  const run = (file, ensures) => proviso(["repair", file, "--write", "--ensures", ensures], { cwd, input: code });
  const [hopeless, foreign, piped] = [
    await run("f.py", "n < result < n"),
    await run("latin.py", "result > n"),
    await run("-", "result > n"),
  ];
  assert.deepEqual([hopeless.code, hopeless.stdout, foreign.code, piped.code], [1, "", 2, 2]);
  assert.match(hopeless.stderr, /Trace:[\s\S]*not repaired/);
  assert.match(foreign.stderr, /not UTF-8/);
  assert.deepEqual([readFileSync(join(cwd, "f.py"), "utf8"), readFileSync(join(cwd, "latin.py"))], [code, latin]);
});

test("a crash is not mended by changing the results that were right", async () => {
  const code = "def share(total: int, people: int) -> int:\n    return total // people\n";
  assert.match((await mended(code, {})).code, /if people == 0:\n {8}return 0\n {4}return total \/\/ people\n$/);
  const mean = await repair("def mean(xs: list[int]) -> float:\n    return sum(xs) / len(xs)\n", {}, PATIENT);
  assert.doesNotMatch(mean.diff, /^-.*sum/m);
});

test("contracts in the source are repaired function by function", async () => {
  const code = `import os
import icontract

def home():
    return os.environ["HOME"]

@icontract.require(lambda n: n >= 0)
@icontract.ensure(lambda result: result >= 0)
def down(n: int) -> int:
    return n - 1

@icontract.ensure(lambda result, n: result == 2 * max(n - 1, 0) + 1)
@icontract.require(lambda n: n >= 0)
def odd(n: int) -> int:
    return 2 * down(n) - 1

def up(n: int) -> int:
    """
    post: __return__ > n
    """
    return n - 1
`.replaceAll("\n", "\r\n");
  const result = await mended(code, {});
  assert.deepEqual(
    result.edits.map((edit) => edit.line),
    [10, 15, 21],
  );
  assert.ok(result.code.startsWith(code.slice(0, code.indexOf("    return n - 1"))));
  assert.doesNotMatch(result.code, /[^\r]\n/);
});
