import assert from "node:assert/strict";
import { test } from "node:test";
import { getProblem, verifyFiles } from "proviso";
import { proviso, scratch } from "./support/cli.mjs";

const claimed = (name, body) => `def ${name}(x: int) -> int:\n    """ post: _ > x """\n    return ${body}\n\n`;
const TREE = {
  "src/a.py": claimed("up", "x + 1") + claimed("down", "x - 1"),
  "src/deep/b c.py": claimed("far", "x + 2"),
  "src/plain.py": "def crash(x: int) -> int:\n    return 1 // x\n",
  "src/notes.txt": claimed("prose", "x"),
  "src/.cache/old.py": claimed("hidden", "x"),
  "src/env/pyvenv.cfg": "",
  "src/env/lib.py": claimed("foreign", "x"),
};
const run = (cwd, ...args) => proviso(["verify", ...args, "--timeout", "60000"], { cwd });
const names = (stdout) => JSON.parse(stdout).results.map((result) => result.function);

test("a folder's contracted functions are all checked, and the worst sets the exit code", async (t) => {
  const { code, stdout } = await run(scratch(t, TREE), "src");
  assert.equal(code, 1);
  assert.match(stdout, /verified: far \(src\/deep\/b c\.py:1\)/);
  assert.match(stdout, /src\/a\.py:6:15/);
  assert.match(
    stdout,
    /3 checks in 2 files: 2 verified, 1 refuted, 0 unknown, 0 not checked; 1 file without a contract/,
  );
});

test("shards part the work, and one without work passes", async (t) => {
  const folder = scratch(t, TREE);
  const shards = await Promise.all(
    ["1/2", "2/2", "4/4"].map((shard) => run(folder, "src", "--shard", shard, "--json")),
  );
  assert.deepEqual(
    shards.map(({ stdout }) => names(stdout)),
    [["up", "far"], ["down"], []],
  );
  assert.deepEqual(
    shards.map(({ code }) => code),
    [0, 1, 0],
  );
  assert.match((await run(folder, "src", "--shard", "0/2")).stderr, /from 1 to N/);
});

test("SARIF has a result for each function that is not proved", async (t) => {
  const folder = scratch(t, { ...TREE, "src/deep/b c.py": "def broken(:\n" });
  const log = JSON.parse((await run(folder, "src", "--format", "sarif")).stdout);
  assert.equal(log.version, "2.1.0");
  const found = log.runs[0].results.map(({ ruleId, locations: [{ physicalLocation }] }) => [
    ruleId,
    physicalLocation.artifactLocation.uri,
    physicalLocation.region.startLine,
  ]);
  assert.deepEqual(found, [
    ["counterexample", "src/a.py", 6],
    ["not-checked", "src/deep/b%20c.py", 1],
  ]);
  assert.match(log.runs[0].results[0].message.text, /Expected: result > x\nx = 0\nreturns -1/);
});

test("a folder with no contract does not pass, and a named file with none is checked for crashes", async (t) => {
  const folder = scratch(t, { "src/plain.py": TREE["src/plain.py"], "src/__init__.py": "" });
  const { code, stdout } = await run(folder, "src");
  assert.deepEqual([code, /no contract found in 2 Python files/.test(stdout)], [2, true]);
  assert.equal((await run(folder, "src/plain.py", "src/__init__.py")).code, 1);
  assert.equal((await run(folder, "missing")).code, 2);
});

test("one file answers as verify does, with its worst result", async (t) => {
  const result = JSON.parse((await run(scratch(t, TREE), "src/a.py", "--json")).stdout);
  assert.deepEqual(
    [result.status, result.function, result.counterexample.inputs],
    ["counterexample", "down", { x: 0 }],
  );
});

test("a problem's id is a spec for each of several files", async (t) => {
  const { solution, buggy } = getProblem("RL-005");
  const { stdout } = await run(scratch(t, { "a.py": solution, "b.py": buggy }), ".", "--spec", "rl-005", "--json");
  assert.deepEqual(
    JSON.parse(stdout).results.map(({ status }) => status),
    ["verified", "counterexample"],
  );
});

test("an empty spec file is not taken for a check of crashes", async (t) => {
  const { code, stderr } = await run(scratch(t, { ...TREE, "spec.toml": "" }), "src/a.py", "--spec", "spec.toml");
  assert.equal(code, 2);
  assert.match(stderr, /spec is empty/);
});

test("a long file keeps its order and lines, and reports progress", async () => {
  const code = Array.from({ length: 500 }, (_, index) => claimed(`f${index}`, index === 321 ? "x" : "x + 1")).join("");
  const seen = [];
  const onProgress = ({ done, total }) => seen.push([done, total]);
  const { summary, results } = await verifyFiles([{ path: "long.py", code }], { onProgress, timeoutMs: 60_000 });
  assert.deepEqual([summary.verified, summary.refuted], [499, 1]);
  assert.deepEqual([results[321].line, results[321].diagnostics[0].span.line], [1285, 1286]);
  assert.deepEqual([seen.length, seen.at(-1)], [500, [500, 500]]);
});

test("a cancelled run proves nothing", async () => {
  const files = [{ path: "a.py", code: claimed("up", "x + 1") }];
  assert.equal((await verifyFiles(files, { signal: AbortSignal.abort() })).status, "unknown");
});
