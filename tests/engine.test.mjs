// The workers: limits in time, cancellation, concurrency, and what is loaded when.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { verify } from "proviso";
import { ROOT } from "../scripts/lib/run.mjs";
import { CLAMP, FERMAT, ROUND_UP } from "./support/cases.mjs";
import { scratch } from "./support/cli.mjs";
import { inFreshProcess } from "./support/process.mjs";

const timeoutMs = 60_000;
const reason = ({ status, diagnostics }) => [status, diagnostics[0]?.code];
const provesClamp = async () => assert.equal((await verify(CLAMP.right, CLAMP.spec, { timeoutMs })).status, "verified");

test("a check that outlasts its limit is unknown, and the next one works", async () => {
  const result = await verify(FERMAT.code, FERMAT.spec, { timeoutMs: 100 });
  assert.equal(result.status, "unknown");
  assert.match(result.diagnostics.map((diagnostic) => diagnostic.help).join(), /timeout|requires/);
  await provesClamp();
});

test("a limit that is no positive number is refused, and an endless one is allowed", async () => {
  for (const bad of [0, -1, Number.NaN, "soon"])
    await assert.rejects(verify(CLAMP.right, CLAMP.spec, { timeoutMs: bad }), /timeoutMs/);
  assert.equal((await verify(CLAMP.right, CLAMP.spec, { timeoutMs: Infinity })).status, "verified");
});

test("an abort ends a check that has not begun, one that waits and one that runs, and no other", async () => {
  assert.deepEqual(reason(await verify(CLAMP.right, CLAMP.spec, { signal: AbortSignal.abort() })), [
    "unknown",
    "aborted",
  ]);
  const controller = new AbortController();
  const { signal } = controller;
  const doomed = [1, 2].map(() => verify(FERMAT.code, FERMAT.spec, { signal, timeoutMs }));
  const bystander = provesClamp();
  setImmediate(() => controller.abort());
  for (const result of await Promise.all(doomed)) assert.deepEqual(reason(result), ["unknown", "aborted"]);
  await bystander;
});

test("a signal that outlives its checks keeps no listener", async () => {
  const { signal } = new AbortController();
  await verify(CLAMP.wrong, CLAMP.spec, { signal, timeoutMs });
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("concurrent calls each get their own answer", async () => {
  const check = (n) =>
    verify(
      `def f(x: int) -> int:\n    return x - ${n}\n`,
      { ensures: n % 2 ? "result != 0" : "result <= x" },
      { timeoutMs },
    );
  const results = await Promise.all(Array.from({ length: 100 }, (_, n) => check(n)));
  for (const [n, result] of results.entries())
    assert.equal(result.counterexample?.inputs.x ?? result.status, n % 2 ? n : "verified");
});

test("Z3 is loaded for the first proof only, and an idle process exits", async () => {
  const loads = await inFreshProcess(async ({ verify }, { right, wrong, spec }) => {
    const loads = [];
    for (const code of [wrong, "def (", right, right]) {
      let isLoaded = false;
      const { status } = await verify(code, spec, { timeoutMs: 60_000, onSolverProgress: () => (isLoaded = true) });
      loads.push(`${status} ${isLoaded}`);
    }
    return loads;
  }, ROUND_UP);
  assert.deepEqual(loads, ["counterexample false", "parse_error false", "verified true", "verified false"]);
});

test("a process exits after a check was cancelled while Z3 was loading", async () => {
  const code = await inFreshProcess(async ({ verify }, { code, spec }) => {
    const controller = new AbortController();
    const options = { timeoutMs: 3_600_000, signal: controller.signal, onSolverProgress: () => controller.abort() };
    return (await verify(code, spec, options)).diagnostics[0].code;
  }, FERMAT);
  assert.equal(code, "aborted");
});

test("importing needs no asset, and a worker that lost Z3 or its own file recovers", async (t) => {
  const folder = scratch(t, { "package.json": '{ "type": "module" }' });
  cpSync(join(ROOT, "pkg/dist/node"), join(folder, "node"), { recursive: true });
  const copy = await import(pathToFileURL(join(folder, "node/index.js")));
  const check = (code) => copy.verify(code, ROUND_UP.spec, { timeoutMs });
  cpSync(join(ROOT, "pkg/dist/assets"), join(folder, "assets"), { recursive: true });

  const without = async (file, work) => {
    renameSync(join(folder, file), join(folder, "hidden"));
    await work();
    renameSync(join(folder, "hidden"), join(folder, file));
  };
  await without("node/worker.js", async () =>
    assert.deepEqual(reason(await check(ROUND_UP.right)), ["unknown", "crash"]),
  );
  await without("assets/z3.wasm", async () => {
    assert.equal((await check(ROUND_UP.wrong)).status, "counterexample");
    const result = await check(ROUND_UP.right);
    assert.equal(result.status, "unknown");
    assert.match(JSON.stringify(result.diagnostics), /Z3 could not be loaded/);
  });
  assert.equal((await check(ROUND_UP.right)).status, "verified");
});
