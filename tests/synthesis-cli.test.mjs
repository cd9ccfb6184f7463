import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { getProblem } from "proviso";
import { CLI, proviso, scratch } from "./support/cli.mjs";
import { startLlmServer } from "./support/llm-server.mjs";

const KEY = "sk-test-0123456789abcdef";
const PROBLEM = getProblem("CO-002");

/** A provider, the flags that choose it, and a folder to run in. */
async function setUp(t, provider, script, files) {
  const server = await startLlmServer(script);
  t.after(server.close);
  const [url, cwd] = [server.urlFor(provider), scratch(t, files)];
  const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: url, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url };
  const flags = ["--provider", provider, "--base-url", url, "--model", "small", "--timeout", "120000"];
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  return {
    ...server,
    flags,
    read,
    options: { cwd, env },
    run: (...args) => proviso([...args, ...flags], { cwd, env }),
  };
}

test("--list shows the problems, or one category", async () => {
  const all = await proviso(["--list"]);
  assert.equal(all.stdout.match(/^[A-Z]{2}-\d{3} /gm).length, 50);
  assert.equal(JSON.parse((await proviso(["--list", "Consensus", "--json"])).stdout).length, 9);
});

for (const provider of ["openai", "anthropic", "ollama"]) {
  test(`a problem is solved through ${provider}`, async (t) => {
    const { run, read } = await setUp(t, provider, [PROBLEM.buggy, PROBLEM.solution]);
    const { code, stdout, stderr } = await run("co-002", "--no-repair", "--no-ce2p", "--output", "results.json");
    assert.equal(code, 0, stderr);
    assert.equal(stdout, `# CO-002: success, verified (2 iterations, 22 tokens in and 14 out)\n${PROBLEM.solution}`);
    assert.match(stderr, /counterexample/);
    const saved = JSON.parse(read("results.json"));
    assert.deepEqual([saved.version, saved.problemId, saved.model, saved.history.length], [1, "CO-002", "small", 2]);
    assert.ok(!(stdout + stderr + read("results.json")).includes(KEY));
  });
}

test("a problem of one's own is read as people save it, and exit 1 means not solved", async (t) => {
  const text =
    '\ufeffid = "mine"\r\ndescription = "Double it."\r\nsignature = "def f(x: int):"\r\nensures = "result == 2 * x"\r\n';
  const { run, requests } = await setUp(t, "ollama", ["def f(x):\n    return x"], { "mine.toml": text });
  const { code, stdout } = await run("mine.toml", "--max-iterations", "2", "--no-repair", "--json");
  assert.deepEqual([code, JSON.parse(stdout).status, requests.length], [1, "failed", 2]);
});

test("bad usage exits with 2, before any call", async (t) => {
  const { run, requests } = await setUp(t, "openai", [{ status: 401 }]);
  for (const [args, message] of [
    [["verfy"], /no command, problem or file `verfy`/],
    [[], /Usage/],
    [["CO-002", "--max-iterations", "1.5"], /whole number/],
    [["CO-002", "--output", "missing/results.json"], /missing/],
    [["bench", "queues"], /no category/],
  ]) {
    const { code, stderr } = await run(...args);
    assert.deepEqual([code, requests.length], [2, 0]);
    assert.match(stderr, message);
  }
  const { code, stderr } = await run("bench");
  assert.deepEqual([code, requests.length], [2, 1]);
  assert.match(stderr, /rejected the API key/);
});

test("Ctrl-C keeps the history", async (t) => {
  const script = ({ body }) =>
    body.messages.length === 2 ? PROBLEM.buggy : child.kill("SIGINT") && { chunks: [], hang: true };
  const { flags, options, read } = await setUp(t, "ollama", script);
  const child = spawn(process.execPath, [CLI, "CO-002", "--no-repair", "--output", "out.json", ...flags], {
    ...options,
    stdio: "ignore",
  });
  assert.deepEqual(await once(child, "exit"), [3, null]);
  assert.equal(JSON.parse(read("out.json")).history[0].verification.status, "counterexample");
});

test("bench prints a table without a model, and writes CSV with one", async (t) => {
  const checked = await proviso(["bench", "--category", "coordination", "--timeout", "120000"]);
  assert.equal(checked.code, 0, checked.stdout);
  assert.match(checked.stdout, /CO-002 .* passed +verified +counterexample[^$]*8 of 8 passed/);
  const { run, read } = await setUp(t, "anthropic", [PROBLEM.solution, "No."]);
  const { code, stdout } = await run("bench", "CO-002", "CO-003", "--max-iterations", "1", "--output", "out.csv");
  assert.equal(code, 1);
  assert.match(stdout, /1 of 2 solved \(1 by the model, 0 by repair\)/);
  assert.match(read("out.csv"), /\r\nCO-002,.*,solved,1,11,7,\d+\r\nCO-003,.*,not solved,/);
});
