import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  card,
  choose,
  downloaded,
  editor,
  playground,
  press,
  sees,
  shown,
  verdict,
  write,
} from "./page.mjs";

const open = playground();
const LIMIT = "var order.total: real\nrule limit: order.total <= 100\n";

test("facts are checked from the form, and a suggested fix complies", async (t) => {
  const page = await open(t, "#policies");
  await verdict(page, /Violated.*receipt_required.*meal_allowance/);
  await choose(page, "has_receipt", "true");
  await verdict(page, /break meal_allowance\./);
  await assertAccessible(page);
  await editor(page, "amount").fill("");
  await verdict(page, /Undetermined.*amount/);
  await editor(page, "amount").pressSequentially("225.50");
  await verdict(page, "Violated");
  await press(page, "Suggest a fix");
  await press(page, "Apply");
  await verdict(page, "Compliant");
  assert.match(await downloaded(page, "SMT-LIB"), /meal_allowance/);
});

test("pasted and dropped facts keep every digit, and faults are named", async (t) => {
  const page = await open(t, "#policies");
  await write(page, "Policy", LIMIT);
  await press(page, "JSON");
  await write(page, "Facts", '{ "order": { "total": 100.00000000000000001 } }');
  await verdict(page, /Violated.*limit/);
  await write(page, "Facts", "{ total");
  await verdict(page, "not valid JSON");
  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(['\uFEFF{\r\n"order.total": 99\r\n}'], "facts.json"));
    return dropped;
  });
  await editor(page, "Facts").dispatchEvent("drop", { dataTransfer });
  await verdict(page, "Compliant");
  await press(page, "Form");
  assert.equal(await editor(page, "order.total").inputValue(), "99");
  await write(page, "Policy", `${LIMIT}rule typo: order.totl > 0\n`);
  await verdict(page, /Line 3.*order\.totl/);
  assert.equal(await shown(page, ".cm-lintRange-error").textContent(), "order.totl");
});

test("a policy is analysed, and compared with another", async (t) => {
  const page = await open(t, "#policies");
  await write(page, "Policy", `${LIMIT}rule loose: order.total <= 200\n`);
  await press(page, "Analyze");
  await card(page, "Analysis")
    .locator(".finding", { hasText: /loose.*redundant/ })
    .waitFor();
  await press(page, "Compare");
  await verdict(page, "Equivalent");
  await write(page, "Second policy", LIMIT.replace("100", "150"));
  await verdict(page, "The first is stricter");
  await sees(card(page, "Facts that tell them apart"), /order\.total = 1/);
  await assertAccessible(page);
});
