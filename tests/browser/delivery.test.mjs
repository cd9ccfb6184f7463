import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { serve } from "../../scripts/lib/serve.mjs";
import { SITE } from "../../scripts/lib/site.mjs";
import {
  assertAccessible,
  assertNoMarkup,
  choose,
  editor,
  go,
  MARKUP,
  playground,
  press,
  sees,
  shareLink,
  shown,
  verdict,
  write,
} from "./page.mjs";

const open = playground();
const MINE = "def mine(x: int) -> int:\n    return 1 // x\n";
const SAVED = JSON.parse(readFileSync(new URL("fixtures/saved-v1.json", import.meta.url), "utf8"));
const linkTo = (view, texts) => `#v1/${view}/${deflateSync(JSON.stringify(texts)).toString("base64url")}`;
const code = (page) => editor(page, "Python code").textContent();

function temporary(t) {
  const folder = mkdtempSync(join(tmpdir(), "proviso-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("a link carries the work to another browser, and can be undone", async (t) => {
  const page = await open(t);
  await write(page, "Contract", "# naïve ✓");
  await write(page, "Python code", `# ${MARKUP}\n${MINE}`);
  const link = await shareLink(page);

  const other = await open(t);
  await write(other, "Python code", "# theirs");
  await other.goto(link);
  await verdict(other, /Counterexample.*mine/);
  assert.equal(await editor(other, "Contract").textContent(), "# naïve ✓");
  await assertNoMarkup(other);
  await press(other, "Restore my work");
  await other.reload();
  assert.equal(await code(other), "# theirs");
});

test("a damaged, oversized or newer link gets a message and leaves the work alone", async (t) => {
  const page = await open(t);
  await write(page, "Python code", MINE);
  const good = linkTo("verify", { "verify.code": "def other(): pass" });
  const huge = linkTo("verify", { "verify.code": "#".repeat(2 << 20) });
  const damaged = [good.slice(0, -6), good.replace("verify", "nowhere"), huge, linkTo("verify", [1]), `#${MARKUP}`];
  for (const [fragment, message] of [
    ...damaged.map((link) => [link, "damaged"]),
    [good.replace("v1", "v2"), "newer"],
  ]) {
    await page.goto(new URL(fragment, page.url()).href);
    await sees(page, message);
    await press(page, "Dismiss");
    assert.match(await code(page), /def mine/);
  }
  await assertNoMarkup(page);
});

test("a link sets nothing outside its own view", async (t) => {
  const texts = { "verify.code": MINE, model: '{"provider":"ollama"}', "solved.CB-001": "yes", "gate.code": "#" };
  const page = await open(t, linkTo("verify", texts));
  await editor(page, "Python code").filter({ hasText: "def mine" }).waitFor();
  assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), ["proviso.v1.verify.code"]);
});

test("links and storage of format 1 still open", async (t) => {
  const page = await open(t, SAVED.link);
  await verdict(page, /Counterexample.*linked/);
  await page.evaluate((storage) => Object.assign(localStorage, storage), SAVED.storage);
  await page.reload();
  await verdict(page, /Counterexample.*stored/);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  await go(page, "Problems");
  await sees(page, "1 of 50 solved");
  await press(page, "Model ✓");
  assert.equal(await page.getByLabel("API key").inputValue(), "sk-remembered");
});

test("it can be embedded in a page of another origin", async (t) => {
  const page = await open(t);
  await choose(page, "Example", "Pages, rounded up");
  await press(page, "Share");
  const folder = temporary(t);
  writeFileSync(join(folder, "index.html"), await page.getByLabel("For slides").inputValue());
  const slides = await serve(folder);
  t.after(slides.close);
  await page.goto(slides.url.replace("localhost", "127.0.0.1"));
  const frame = page.frameLocator("iframe");
  await verdict(frame, /Verified.*pages/);
  assert.equal(await frame.getByRole("navigation").count(), 0);
  assert.match(
    await frame.getByRole("link", { name: "Open in Proviso" }).getAttribute("href"),
    /proviso\/#v1\/verify\//,
  );
});

test("it proves offline after first use, and picks up a new release", async (t) => {
  const folder = temporary(t);
  cpSync(SITE, folder, { recursive: true });
  const first = await serve(folder);
  t.after(first.close);
  const page = await open(t, first.url, { serviceWorkers: "allow" });
  await choose(page, "Example", "Pages, rounded up");
  await verdict(page, "Verified");
  const hasZ3 = async () => {
    const requests = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return requests.flat().filter(({ url }) => /z3\.(wasm|js)/.test(url)).length === 2;
  };
  while (!(await page.evaluate(hasZ3))) await page.waitForTimeout(100);
  first.close();
  await page.reload();
  await verdict(page, /Verified.*pages/);

  const edit = (name, from, to) =>
    writeFileSync(join(folder, name), readFileSync(join(folder, name), "utf8").replace(from, to));
  edit("index.html", "Proviso playground", "Next release");
  edit("offline.js", /(index\.html",hash:")\w+/, "$1next");
  const second = await serve(folder, { port: Number(new URL(first.url).port) });
  t.after(second.close);
  await page.reload();
  await press(page, "Reload");
  await page.waitForFunction(() => document.title === "Next release");
  await verdict(page, /Verified.*pages/);
});

test("every view fits a phone, in the dark theme, and the keyboard gets out of an editor", async (t) => {
  const page = await open(t, "", { viewport: { width: 360, height: 740 } });
  await press(page, "Dark");
  await editor(page, "Python code").press("Escape");
  await page.keyboard.press("Tab");
  assert.equal(await editor(page, "Contract").and(page.locator(":focus")).count(), 1);
  for (const view of await page.getByRole("navigation").getByRole("link").all()) {
    await view.press("Enter");
    await shown(page, `[data-view=${(await view.getAttribute("href")).slice(1)}] h1`).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await assertAccessible(page);
  }
});
