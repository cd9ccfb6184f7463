// The built playground in Chromium: the first counterexample, what was downloaded for it, and a re-check.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { serve } from "../scripts/lib/serve.mjs";
import { SITE } from "../scripts/lib/site.mjs";
import { launch } from "../tests/support/browser.mjs";

const VISITS = 5;
const EDITS = 15;

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs in the page. The verdict region is busy from the end of the debounce until it holds the new verdict. */
function recordVerdicts() {
  let started;
  window.verdicts = [];
  new MutationObserver(() => {
    const region = document.querySelector("[role=status]");
    if (region?.ariaBusy === "true") started ??= performance.now();
    if (region?.ariaBusy !== "false" || started === undefined) return;
    window.verdicts.push({
      at: performance.now(),
      wall: Date.now(),
      ms: performance.now() - started,
      text: region.textContent,
    });
    started = undefined;
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
}

/**
 * @param {import("playwright-core").Page} page
 * @param {number} index
 * @param {string} expected
 * @returns {Promise<{ at: number, wall: number, ms: number }>}
 */
async function verdict(page, index, expected) {
  const found = await (await page.waitForFunction((at) => window.verdicts[at], index, { polling: 50 })).jsonValue();
  if (!found.text.includes(expected)) throw new Error(`expected ${expected}, but the page says: ${found.text}`);
  return found;
}

/**
 * A first visit, with nothing cached, and the files that it had asked for when the counterexample showed.
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 */
async function visit(browser, url) {
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (request) =>
    requests.push({ path: request.url().slice(url.length) || "index.html", time: Date.now() }),
  );
  await page.addInitScript(recordVerdicts);
  await page.goto(url, { waitUntil: "commit" });
  const { at, wall } = await verdict(page, 0, "Counterexample");
  const needed = new Set(requests.filter(({ time }) => time <= wall).map(({ path }) => path));
  return { page, at, needed: [...needed] };
}

/**
 * The median time of a re-check, as a comment is typed at the end of the code.
 * @param {import("playwright-core").Page} page
 * @param {string} expected
 */
async function recheck(page, expected) {
  const times = [];
  await page.getByRole("textbox", { name: "Python code" }).press("ControlOrMeta+End");
  for (let edit = 0; edit < EDITS; edit++) {
    await page.getByText("checking", { exact: true }).first().waitFor({ state: "detached" });
    const index = await page.evaluate(() => window.verdicts.length);
    await page.keyboard.type("#");
    times.push((await verdict(page, index, expected)).ms);
  }
  return median(times);
}

export default async function () {
  const [browser, site] = await Promise.all([launch(), serve(SITE)]);
  try {
    const visits = [];
    for (let count = 0; count < VISITS; count++) {
      await visits.at(-1)?.page.close();
      visits.push(await visit(browser, site.url));
    }
    const { page, needed } = visits.at(-1);
    const bytes = needed.reduce((sum, path) => sum + gzipSync(readFileSync(join(SITE, path))).length, 0);
    const refuted = await recheck(page, "Counterexample");
    await page.getByRole("button", { name: "Repair" }).click();
    await page.getByRole("status").filter({ hasText: "Verified" }).waitFor();
    return [
      { name: "playground: first counterexample", value: median(visits.map(({ at }) => at)), unit: "ms" },
      { name: "playground: downloaded before it, gzipped", value: bytes / 1e6, unit: "MB" },
      { name: "playground: re-check, counterexample", value: refuted, unit: "ms" },
      { name: "playground: re-check, proof", value: await recheck(page, "Verified"), unit: "ms" },
    ];
  } finally {
    site.close();
    await browser.close();
  }
}
