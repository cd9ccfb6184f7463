// The tarball, installed outside the checkout and used as the examples use it. It needs the full build.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { build, createServer } from "vite";
import { ROOT } from "../scripts/lib/run.mjs";
import { serve } from "../scripts/lib/serve.mjs";
import { launch } from "./support/browser.mjs";
import { execute, moduleArgs, outputOf } from "./support/process.mjs";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "proviso-user-")));
const tool = (name, ...args) => outputOf(join(ROOT, "node_modules/.bin", name), args, { cwd });
const edit = (path, from, to) =>
  writeFileSync(join(cwd, path), readFileSync(join(cwd, path), "utf8").replace(from, to));
/** Outside the subset, so that only CPython can find its fault. */
const NEEDS_CPYTHON = {
  code: 'import re\ndef word(text: str) -> str:\n    return re.search("[a-z]+", text).group()\n',
  spec: { ensures: "result in text" },
  timeoutMs: 60_000,
};
let tarball;

before(async () => {
  // Packed from a copy, because npm would run `prepare` here and rebuild the files that other tests are using.
  const { scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const stage = join(cwd, "stage");
  for (const path of [...manifest.files, "LICENSE"]) cpSync(join(ROOT, path), join(stage, path), { recursive: true });
  writeFileSync(join(stage, "package.json"), JSON.stringify(manifest));
  tarball = join(cwd, (await outputOf("npm", ["pack", "--silent", stage], { cwd })).trim());
  rmSync(stage, { recursive: true });
  cpSync(join(ROOT, "examples"), cwd, { recursive: true });
  writeFileSync(join(cwd, "package.json"), '{ "private": true, "type": "module" }');
  await outputOf("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", tarball], { cwd });
});
after(() => rmSync(cwd, { recursive: true, force: true }));

test("publint and attw find nothing", async () => {
  assert.match(await tool("publint", "run", "--strict", tarball), /All good/);
  assert.match(await tool("attw", "--profile", "esm-only", tarball), /proviso/);
});

test("the Node tool mends its sample, accepts the result and refuses what it cannot mend", async () => {
  const accept = (file) => execute(process.execPath, ["node-tool/accept.mjs", file], { cwd });
  const mended = await accept("node-tool/discount.py");
  assert.equal(mended.code, 0, mended.stderr);
  assert.match(mended.stderr, /counterexample/);
  writeFileSync(join(cwd, "mended.py"), mended.stdout);
  assert.match((await accept("mended.py")).stderr, /^verified/m);
  writeFileSync(join(cwd, "prose.py"), "I am sorry, I cannot.");
  const refused = await accept("prose.py");
  assert.deepEqual([refused.code, refused.stdout], [1, ""]);
});

test("the CI gate's command passes its sample, and fails it once broken", async () => {
  const [command] = readFileSync(join(cwd, "ci-gate/proviso.yml"), "utf8").match(/npx .*/);
  const run = async () => {
    const { code } = await execute("sh", ["-c", command], { cwd: join(cwd, "ci-gate") });
    return [code, JSON.parse(readFileSync(join(cwd, "ci-gate/proviso.sarif"), "utf8")).runs[0].results.length];
  };
  assert.deepEqual(await run(), [0, 0]);
  edit("ci-gate/src/paging.py", "per_page - 1", "per_page");
  assert.deepEqual(await run(), [1, 1]);
});

test("the installed package finds CPython and the MCP SDK", async () => {
  const script = `import { gate } from "proviso"; console.log((await gate(${JSON.stringify(NEEDS_CPYTHON)})).verdict)`;
  assert.equal(await outputOf(process.execPath, moduleArgs(script), { cwd }), "hard_reject\n");
  const ping = `echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' | node_modules/.bin/proviso mcp`;
  assert.deepEqual(JSON.parse(await outputOf("sh", ["-c", ping], { cwd })).result, {});
});

test("the types hold under strict TypeScript, with no `any`", async () => {
  cpSync(join(ROOT, "tests/cases/consumer.ts"), join(cwd, "consumer.ts"));
  const strict = ["--noEmit", "--strict", "--exactOptionalPropertyTypes", "--target", "es2022", "consumer.ts"];
  const nodeOnly = ["--lib", "es2022", "--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  await tool("tsc", ...strict, "--module", "nodenext", ...nodeOnly);
  await tool("tsc", ...strict, "--module", "preserve", "--moduleResolution", "bundler");
  const types = join(cwd, "node_modules/proviso/pkg/dist/types");
  for (const file of readdirSync(types, { recursive: true }).filter((name) => name.endsWith(".d.ts"))) {
    const source = readFileSync(join(types, file), "utf8").replace(/\/\*.*?\*\/|"[^"\n]*"/gs, "");
    assert.deepEqual(source.match(/.*\bany\b.*/g), null, file);
  }
});

// Pyodide names the package `ws`, which Vite's development server must resolve: that is why it is a dependency.
const VITE = { root: join(cwd, "browser"), configFile: false, logLevel: "error" };
const HOSTS = {
  async built() {
    await build(VITE);
    return serve(join(VITE.root, "dist"));
  },
  async "in development"() {
    const server = await (await createServer({ ...VITE, server: { host: "127.0.0.1", port: 0 } })).listen();
    return { url: server.resolvedUrls.local[0], close: () => server.close() };
  },
};

test("the browser example works in Vite with no configuration", async (t) => {
  edit("browser/main.js", /$/, 'import { gate } from "proviso";\nglobalThis.gate = gate;\n');
  const browser = await launch();
  t.after(() => browser.close());
  for (const [name, host] of Object.entries(HOSTS)) {
    await t.test(name, async (t) => {
      const { url, close } = await host();
      t.after(close);
      const page = await browser.newPage();
      page.setDefaultTimeout(60_000);
      await page.goto(url);
      const verdict = async () => {
        await page.getByRole("button").click();
        return page.locator("output", { hasNotText: /^(Checking|Loading|$)/ }).textContent();
      };
      assert.match(await verdict(), /counterexample/);
      await page.getByLabel("Python").fill("def middle(lo: int, hi: int) -> int:\n    return (hi + lo) // 2");
      assert.match(await verdict(), /^verified/m);
      assert.equal(await page.evaluate(async (task) => (await gate(task)).verdict, NEEDS_CPYTHON), "hard_reject");
      await page.close();
    });
  }
});
