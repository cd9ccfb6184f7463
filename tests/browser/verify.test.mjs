import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertNoMarkup,
  card,
  choose,
  downloaded,
  editor,
  go,
  MARKUP,
  playground,
  press,
  sees,
  shown,
  verdict,
  write,
} from "./page.mjs";

const open = playground();
const RIGHT = "def double(x: int) -> int:\n    return abs(x) + abs(x)\n";

test("the page gives a counterexample, a repair and a proof, with no special headers or other hosts", async (t) => {
  const hosts = new Set();
  const prepare = (context) => context.on("request", (request) => hosts.add(new URL(request.url()).hostname));
  const page = await open(t, "", { prepare });
  await verdict(page, /Counterexample.*never_overdrawn/);
  assert.equal(await page.evaluate(() => crossOriginIsolated), false);
  await shown(page, ".finding")
    .filter({ hasText: /serves.*proved/ })
    .waitFor();
  await shown(page, ".finding")
    .filter({ hasText: /never_overdrawn.*broken/ })
    .waitFor();
  assert.equal(await shown(page, ".cm-lintRange-error").textContent(), "self.balance >= 0");
  assert.match(await shown(page, ".line-fault").textContent(), /self\.balance/);
  await assertAccessible(page);

  await press(page, "Step");
  await press(page, "Step");
  assert.match(await shown(page, ".line-step").textContent(), /max\(1, amount.*fee = 1$/);

  await press(page, "Copy as pytest");
  await sees(page, "Copied");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /def test_/);
  await press(page, "Replay on CPython");
  await sees(page, "fails there too");

  await press(page, "Repair");
  await verdict(page, "Verified");
  assert.match(await card(page, "Verified repair").locator(".added").first().textContent(), /fee/);
  await press(page, "Undo");
  await verdict(page, "Counterexample");
  assert.deepEqual([...hosts], ["localhost"]);
});

test("it checks as you type, and shows each kind of answer in place", async (t) => {
  const page = await open(t, "", { colorScheme: "dark" });
  await write(page, "Contract", 'ensures = "result >= 0"');
  await write(page, "Python code", RIGHT);
  await verdict(page, /Verified.*double/);

  await write(page, "Python code", "def ratio(x: int) -> int:\n    y = abs(x)\n    return 10 // y\n");
  await verdict(page, "ZeroDivisionError");
  await page.getByText("SMT-LIB", { exact: true }).click();
  await page
    .getByRole("button", { name: /failure at line 3/ })
    .first()
    .click();
  assert.match(await shown(page, ".line-linked").textContent(), /return 10/);
  assert.match(await downloaded(page, "Download"), /\(check-sat/);
  await assertAccessible(page);

  await write(page, "Python code", "def broken(x: int) -> int:\n    return x +* 2\n");
  await verdict(page, "Syntax error");
  await shown(page, ".cm-lintRange-error, .cm-lintPoint-error").first().waitFor();

  await write(page, "Contract", "ensures = ");
  await verdict(page, "could not be read");
  await sees(page, "not valid TOML");

  await choose(page, "Example", "Largest item of a list");
  await verdict(page, /Verified.*largest/);
  assert.match(await shown(page, ".note-invariant").textContent(), /invariant:.*best/);
  await press(page, "Restore my work");
  assert.match(await editor(page, "Python code").textContent(), /def broken/);
});

test("a slow check of old text never replaces the verdict on new text", async (t) => {
  const held = {};
  const released = new Promise((resolve) => Object.assign(held, { resolve }));
  const prepare = (context) => context.route("**/z3.wasm", (route) => released.then(() => route.continue()));
  const page = await open(t, "", { prepare });
  await verdict(page, "Counterexample");
  await sees(page, "Loading Z3");
  await choose(page, "Example", "Pages, rounded up");
  await page.locator("[role=status][aria-busy=true]").waitFor();
  await choose(page, "Example", "Binary search");
  held.resolve();
  await verdict(page, /Counterexample.*find/);
  await shown(page, ".finding")
    .filter({ hasText: /found.*(proved|unknown)/ })
    .waitFor();
  assert.match(await page.getByRole("status").textContent(), /find/);
});

test("without Z3 it says so and still finds counterexamples, and the download can be retried", async (t) => {
  const page = await open(t, "", { prepare: (context) => context.route("**/z3.wasm", (route) => route.abort()) });
  await verdict(page, "Counterexample");
  await choose(page, "Example", "Pages, rounded up");
  await verdict(page, "Unknown");
  await sees(page, "Z3 could not be loaded");
  await page.context().unrouteAll();
  await press(page, "Check again");
  await verdict(page, "Verified");
});

test("markup in code, names and values stays text", async (t) => {
  const page = await open(t);
  await write(page, "Contract", `[ensures]\n"${MARKUP}" = "result == ''"`);
  await write(page, "Python code", `def f(x: int) -> str:\n    s = "${MARKUP}"\n    return s\n`);
  await verdict(page, MARKUP);
  await shown(page, ".note-value").filter({ hasText: "<img" }).first().waitFor();
  await assertNoMarkup(page);
});

test("a lesson loads its steps and keeps edits", async (t) => {
  const page = await open(t, "#learn");
  await verdict(page, /Counterexample.*clamp/);
  await press(page, "Add a precondition");
  await verdict(page, "Verified");
  await assertAccessible(page);
  await page.getByRole("button", { name: "Call sequences" }).click();
  await sees(page, "obj.cancel()");
  await write(page, "Python code", `# mine\n${RIGHT}`);
  await go(page, "Verify");
  await go(page, "Learn");
  await page.reload();
  assert.match(await editor(page, "Python code").textContent(), /# mine/);
});
