import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { test } from "node:test";
import { serve } from "../../scripts/lib/serve.mjs";
import { launch } from "../support/browser.mjs";
import { scratch } from "../support/cli.mjs";
import { CANARY, escapes, INPUT, listener, program } from "../support/escapes.mjs";

const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'";

test("the gate and its sandbox in Chromium, under a strict policy", async (t) => {
  const folder = scratch(t, {
    "index.html": `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
  });
  for (const part of ["browser", "assets"])
    cpSync(new URL(`../../pkg/dist/${part}`, import.meta.url), `${folder}/${part}`, { recursive: true });
  const [site, browser, server] = await Promise.all([serve(folder, { base: "/deep/" }), launch(), listener(t)]);
  t.after(() => Promise.all([browser.close(), site.close()]));
  const [page, requests] = [await browser.newPage(), []];
  page.context().on("request", (request) => requests.push(request.url()));
  await page.goto(site.url);
  await page.evaluate((key) => localStorage.setItem("key", key), CANARY);
  const call = (name, ...args) =>
    page.evaluate(async ([name, args]) => (await import("./browser/index.js"))[name](...args), [name, args]);
  const assertWorks = async () =>
    assert.equal((await call("replay", program("return x + 1"), {}, INPUT)).run.output, 2);

  await t.test("CPython is loaded only for code outside the subset", async () => {
    const spec = { ensures: "result == max(x, -x)" };
    assert.equal(
      (await call("gate", { code: program("return abs(x)"), spec, timeoutMs: 60_000 })).verdict,
      "full_pass",
    );
    assert.ok(!requests.some((url) => url.includes("pyodide")));
    const wrong = await call("gate", {
      code: program("import re", "return int(re.sub('[-7]', '', str(x)) or 0)"),
      spec,
    });
    assert.equal(wrong.verdict, "hard_reject");
    assert.match(wrong.counterexample.literals.inputs.x, /7/);
  });

  await t.test("the code reaches no network address, storage or JavaScript", async () => {
    const before = requests.length;
    for (const [name, code] of Object.entries(escapes({ folder, port: server.port }))) {
      const result = await call("replay", code, {}, INPUT);
      assert.match(result.message, /the sandbox/, name);
      assert.ok(!JSON.stringify(result).includes(CANARY), name);
    }
    assert.deepEqual([server.connections, requests.slice(before)], [0, []]);
    assert.ok(requests.every((url) => url.startsWith(site.url)));
    assert.deepEqual(
      await page
        .workers()
        .at(-1)
        .evaluate(() => ["fetch", "indexedDB", "caches", "navigator"].filter((name) => name in globalThis)),
      [],
    );
  });

  await t.test("an endless loop or a memory bomb leaves the next call working", async () => {
    const runs = [
      ["too_slow", program("import itertools", "return sum(itertools.repeat(x))")],
      ["unknown", program("return bytearray(2**30)")],
    ];
    for (const [outcome, code] of runs) {
      assert.equal((await call("replay", code, {}, INPUT)).outcome, outcome);
      await assertWorks();
    }
  });
});
