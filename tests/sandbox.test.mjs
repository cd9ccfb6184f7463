import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { gate, replay } from "proviso";
import { scratch } from "./support/cli.mjs";
import { CANARY, escapes, INPUT, listener, program } from "./support/escapes.mjs";

process.env.OPENAI_API_KEY = CANARY;

const run = (code, spec = {}) => replay(code, spec, INPUT);

async function assertWorks() {
  assert.equal((await run(program("return len([x, x])"))).run.output, 2);
}

test("the code reaches no file, process, network address or JavaScript", async (t) => {
  const [folder, server] = [scratch(t, { "canary.txt": CANARY }), await listener(t)];
  for (const [name, code] of Object.entries(escapes({ folder, port: server.port }))) {
    const result = await run(code);
    assert.equal(result.outcome, "unknown", `${name}: ${result.message}`);
    assert.match(result.message, /the sandbox/, name);
    assert.ok(!JSON.stringify(result).includes(CANARY), name);
  }
  await assertWorks();
  assert.deepEqual(readdirSync(folder), ["canary.txt"]);
  assert.equal(server.connections, 0);
});

test("the code sees none of the host's environment or paths", async () => {
  const { outputLiteral } = (await run(program("import os, sys", "return dict(os.environ), sys.executable, sys.argv")))
    .run;
  assert.match(outputLiteral, /PYTHONHASHSEED/);
  assert.ok(!outputLiteral.includes(CANARY) && !outputLiteral.includes(process.cwd()), outputLiteral);
});

test("a program leaves nothing behind for the next", async () => {
  await run(
    program("import builtins, json, __main__", "builtins.len = lambda _: 7", "json.left = 1", "__main__.run = None"),
  );
  await assertWorks();
  assert.equal((await run(program("import json", "return hasattr(json, 'left')"))).run.output, false);
});

test("forged replies give no full_pass, and no input of their own", async () => {
  const forge = (reply) =>
    program(
      "import json",
      `json.JSONEncoder.encode = lambda *_: ${JSON.stringify(JSON.stringify(reply))}`,
      "return -1",
    );
  const spec = { ensures: "result >= 0" };
  const passed = await gate({ code: forge({ outcome: "passed", status: "verified", verdict: "full_pass" }), spec });
  assert.equal(passed.verdict, "partial_pass");
  const literals = { inputs: { x: "forged()" }, state: {} };
  const record = { inputs: {}, preState: {}, postState: {}, output: 0, literals };
  const failed = await gate({ code: forge({ outcome: "violated", call: 99, property: 99, line: 99, record }), spec });
  assert.match(failed.counterexample.literals.inputs.x, /^-?\d+$/);
});

test("an endless loop is not called a failure, and the next call works", async () => {
  const loops = [
    ["while True:", "    try:", "        x += 1", "    except BaseException:", "        pass"],
    ["return sum(itertools.repeat(x))"],
  ];
  for (const lines of loops) {
    const result = await gate({
      code: program("import itertools", "itertools.count()", ...lines),
      spec: { ensures: "result == 0" },
    });
    assert.equal(result.verdict, "partial_pass");
    assert.match(result.review.join("\n"), /too slow/);
    await assertWorks();
  }
});

test("slow inputs are skipped, and the others still find the fault", async () => {
  const code = "import itertools\ndef f(n: int) -> int:\n    return sum(itertools.chain(range(n))) + (n == 777)";
  const result = await gate({ code, spec: { requires: "n >= 0", ensures: "result == n * (n - 1) // 2" } });
  assert.equal(result.counterexample.inputs.n, 777);
});

test("output and recursion are bounded", async () => {
  const loud = await run(program("for _ in range(200):", "    print('x' * 10**6)", "return 'y' * 10**7"));
  assert.equal(loud.outcome, "passed");
  assert.ok(JSON.stringify(loud).length < 20_000);
  assert.equal((await run(program("return f(x + 1)"))).run.exception, "RecursionError");
  const nested = await run(program("a = []", "for _ in range(10**5):", "    a = [a]", "return len(repr(a))"));
  assert.notEqual(nested.outcome, "passed");
  await assertWorks();
});

test("a memory bomb is stopped, and the next call works", async () => {
  const result = await run(program("held = []", "while True:", "    held.append(bytearray(600 * 2**20))"));
  assert.deepEqual([result.outcome, /512 MB/.test(result.message)], ["unknown", true]);
  await assertWorks();
});

test("an abort ends a run", async () => {
  const result = await replay(program("while True:", "    x += 1"), {}, INPUT, { signal: AbortSignal.timeout(300) });
  assert.match(result.message, /cancelled/);
});

test("one confined process serves every run, and an idle process exits by itself", async (t) => {
  const script = `
    import children from "node:child_process";
    import { syncBuiltinESMExports } from "node:module";
    const { spawn } = children;
    const spawned = [];
    children.spawn = (...args) => (spawned.push(args), spawn(...args));
    syncBuiltinESMExports();
    const { gate, replay } = await import("proviso");
    await gate({ code: "def f(x: int):\\n    return x + 1", spec: { ensures: "result < x" } });
    const before = spawned.length;
    for (const code of ["def f(x: int): return 1", "def f(x: int): return 2"]) await replay(code, {}, ${JSON.stringify(INPUT)});
    console.log(JSON.stringify({ before, spawned }));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
  const { before, spawned } = JSON.parse(stdout);
  assert.deepEqual([before, spawned.length], [0, 1]);

  // The outer wall holds by itself: JavaScript under the same flags gets nowhere.
  const [[, flags, { env }], folder] = [spawned[0], scratch(t, { "canary.txt": CANARY })];
  assert.deepEqual(env, {});
  const probes = [
    `require("node:fs").readFileSync(${JSON.stringify(`${folder}/canary.txt`)})`,
    `require("node:fs").writeFileSync(${JSON.stringify(`${folder}/written.txt`)}, "x")`,
    'require("node:child_process").spawnSync(process.execPath, ["--version"])',
    'new Function("return 1")',
  ];
  for (const probe of probes) {
    const attempt = promisify(execFile)(process.execPath, [...flags.slice(0, -1), "-e", probe], { env });
    await assert.rejects(attempt, /ERR_ACCESS_DENIED|EvalError/, probe);
  }
});
