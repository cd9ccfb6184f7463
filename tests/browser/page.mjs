// Opens the built playground in Chromium, from a plain static host and a sub-path.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import axe from "axe-core";
import { serve } from "../../scripts/lib/serve.mjs";
import { SITE } from "../../scripts/lib/site.mjs";
import { launch } from "../support/browser.mjs";

export const MARKUP = "<img src=x class=injected><b class=injected>bold</b>";

/** Call once in a test file. Gives `open(t, address, options)`, whose page fails the test on any script error. */
export function playground(folder = SITE) {
  let browser;
  let site;
  before(async () => {
    [browser, site] = await Promise.all([launch(), serve(folder, { base: "/course/proviso/" })]);
  });
  after(async () => {
    site.close();
    await browser.close();
  });
  return async (t, address = "", { prepare, ...options } = {}) => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ serviceWorkers: "block", permissions, ...options });
    context.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT_MS ?? 60_000));
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    await prepare?.(context);
    await page.goto(new URL(address, site.url).href);
    return page;
  };
}

export const shown = (page, selector) => page.locator(selector).filter({ visible: true });
export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const go = (page, name) => page.getByRole("link", { name, exact: true }).click();
export const editor = (page, name) => page.getByRole("textbox", { name, exact: true });
export const choose = (page, name, label) => page.getByRole("combobox", { name, exact: true }).selectOption({ label });
export const card = (page, name) =>
  shown(page, "section.card").filter({ has: page.getByRole("heading", { name, exact: true }) });

/** Waits for a settled verdict that matches. */
export async function verdict(page, hasText) {
  const region = page.getByRole("status");
  await region
    .and(page.locator("[aria-busy=false]"))
    .filter({ hasText })
    .waitFor()
    .catch(async () => {
      assert.fail(`expected ${hasText}, but the page says: ${await region.allTextContents()}`);
    });
}

/** Replaces an editor's text from the keyboard. */
export async function write(page, name, text) {
  await editor(page, name).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function downloaded(page, name, within = page) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(within, name)]);
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString();
}

export async function shareLink(page) {
  await press(page, "Share");
  const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  await press(page, "Close");
  return link;
}

export async function useModel(page, server, key = "sk-test-secret") {
  await press(page, "Model");
  await choose(page, "Provider", "OpenAI, or a compatible server");
  await page.getByLabel("Base URL (").fill(server.urlFor("openai"));
  await page.getByLabel("API key").fill(key);
  await page.getByLabel("Model name").fill("small");
  await press(page, "Close");
}

export async function assertNoMarkup(page) {
  assert.equal(await page.locator(".injected").count(), 0);
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
}
