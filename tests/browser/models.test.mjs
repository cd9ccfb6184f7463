import assert from "node:assert/strict";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { getProblem, listByCategory } from "proviso";
import { startLlmServer } from "../support/llm-server.mjs";
import {
  assertAccessible,
  assertNoMarkup,
  card,
  choose,
  downloaded,
  go,
  MARKUP,
  playground,
  press,
  sees,
  shareLink,
  shown,
  useModel,
  verdict,
  write,
} from "./page.mjs";

const open = playground();
const KEY = "sk-test-secret";
const fenced = (code) => `${MARKUP}\n\`\`\`python\n${code}\n\`\`\``;
const roundUp = (value) => fenced(`def round_up(n: int) -> int:\n    return ${value}  # ${MARKUP}`);
const storage = (page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

async function llm(t, script) {
  const server = await startLlmServer(script);
  t.after(server.close);
  return server;
}

test("synthesis shows each attempt, and a link to it calls no model", async (t) => {
  const server = await llm(t, [roundUp("n // 8 * 8"), roundUp("(n + 7) // 8 * 8")]);
  const page = await open(t, "#synthesize");
  await press(page, "Synthesize");
  await page.getByRole("dialog", { name: "Model" }).waitFor();
  await press(page, "Close");
  await useModel(page, server, KEY);
  await choose(page, "Task", "Your own");
  await page.getByLabel("Try a repair").uncheck();
  await press(page, "Synthesize");
  await verdict(page, /Verified.*2 calls; 22 tokens in, 14 out/);
  assert.match(await card(page, "Attempt 1").textContent(), /Counterexample.*Given.*Feedback for the model.*nearest/s);
  assert.match(await card(page, "Attempt 2").locator(".added").textContent(), /n \+ 7/);
  await assertNoMarkup(page);
  await assertAccessible(page);

  const link = await shareLink(page);
  assert.doesNotMatch(inflateSync(Buffer.from(link.split("/").at(-1), "base64url")).toString(), /sk-test|127\.0/);
  await go(page, "Learn");
  await page.goto(link);
  await page.reload();
  await verdict(page, "Ready");
  assert.deepEqual(
    server.requests.map(({ headers }) => headers.authorization),
    Array(2).fill(`Bearer ${KEY}`),
  );
});

test("the gates give their evidence, without a model and with one", async (t) => {
  const page = await open(t, "#gate");
  await press(page, "Run the gates");
  await verdict(page, "Full pass");
  assert.deepEqual(await shown(page, ".stage .small").allTextContents(), ["passed", "skipped", "skipped", "passed"]);
  await choose(page, "Example", "The wrong order");
  await verdict(page, "Ready");
  await press(page, "Run the gates");
  await verdict(page, "Hard reject");
  await card(page, "The failing run").waitFor();

  await choose(page, "Example", "Right, and proved");
  await useModel(page, await llm(t, [MARKUP]));
  await press(page, "Run the gates");
  await verdict(page, "Partial pass");
  await page.getByRole("img", { name: /anno_sound: passed.*code2doc: failed/ }).waitFor();
  await sees(page, /\d+ of at most \d+ model calls/);
  await assertNoMarkup(page);
  await assertAccessible(page);
});

test("prose becomes a policy only when two drafts agree", async (t) => {
  const draft = (limit) => `\`\`\`\nvar amount: real\nrule limit "${MARKUP}": amount <= ${limit}\n\`\`\``;
  const page = await open(t, "#policies");
  await useModel(page, await llm(t, [draft(500), draft(50), draft(500)]));
  await press(page, "From prose");
  await press(page, "Formalise");
  await verdict(page, "disagree");
  await card(page, "Facts that tell them apart").waitFor();
  assert.equal(await page.getByRole("button", { name: "Use this policy" }).count(), 0);
  await press(page, "Formalise");
  await verdict(page, "drafts agree");
  await press(card(page, "First draft"), "Use this policy");
  await verdict(page, "Compliant");
  await sees(card(page, "Rules"), MARKUP);
  await assertNoMarkup(page);
});

test("Stop ends a reply that is streaming, and keeps what came", async (t) => {
  const chunks = [`data: ${JSON.stringify({ choices: [{ delta: { content: `Thinking ${MARKUP}` } }] })}\n\n`];
  const page = await open(t, "#synthesize");
  await useModel(page, await llm(t, [{ chunks, hang: true }]));
  await press(page, "Synthesize");
  await sees(page, `Thinking ${MARKUP}`);
  await press(page, "Stop");
  await verdict(page, "Stopped");
  await sees(page, "Thinking");
  await assertNoMarkup(page);
});

test("a key is bound to its base URL, and stored only on request", async (t) => {
  const [own, other] = [await llm(t, []), await llm(t, [])];
  const page = await open(t, "#synthesize");
  await useModel(page, own, KEY);
  await press(page, "Model ✓");
  await press(page, "Test the connection");
  await sees(page, "Connected: 2 models");
  assert.equal(await page.locator("datalist option[value=large]").count(), 1);
  await assertAccessible(page);
  assert.doesNotMatch(await storage(page), /sk-test/);
  await page.getByLabel("Remember the key").check();
  assert.match(await storage(page), /sk-test/);
  await page.getByLabel("Remember the key").uncheck();
  assert.doesNotMatch(await storage(page), /sk-test/);

  await page.getByLabel("Base URL (").fill(other.urlFor("openai"));
  await press(page, "Test the connection");
  await sees(page, "Connected: 2 models");
  assert.deepEqual(
    [own, other].map(({ requests }) => requests[0].headers.authorization),
    [`Bearer ${KEY}`, undefined],
  );
});

test("an Ollama that does not allow the page is explained", async (t) => {
  const models = () => ({ status: 403, headers: { "access-control-allow-origin": "null" }, chunks: [] });
  const server = await startLlmServer([], { models });
  t.after(server.close);
  const page = await open(t, "#synthesize");
  await press(page, "Model");
  await choose(page, "Provider", "Ollama");
  await page.getByLabel("Base URL (").fill(server.url);
  await press(page, "Test the connection");
  await sees(page, `OLLAMA_ORIGINS=${new URL(page.url()).origin} ollama serve`);
});

test("problems can be found and solved, and progress is remembered", async (t) => {
  const page = await open(t, "#problems");
  await page.getByRole("searchbox").fill("bulkhead");
  await page.getByRole("button", { name: /CB-002/ }).click();
  await card(page, "CB-002 Bulkhead").waitFor();
  await verdict(page, "Counterexample");
  await choose(page, "Start from", "Solution");
  await verdict(page, "Verified");
  await sees(page, "0 of 50 solved");
  await write(page, "Python code", `# my own\n${getProblem("CB-002").solution}`);
  await sees(page, "1 of 50 solved");
  await assertAccessible(page);
  await page.reload();
  await sees(page, "1 of 50 solved");
});

test("Run all fills the grid, exports, and compares CE2P on and off", async (t) => {
  const problems = listByCategory("transaction").map(getProblem);
  const server = await llm(t, ({ body }) => {
    const prompt = body.messages.map(({ content }) => content).join("\n");
    return fenced(problems.find(({ description }) => prompt.includes(description.trim())).solution);
  });
  const page = await open(t, "#problems");
  await press(page, "Run all");
  await choose(page, "Problems", problems[0].category);
  await press(page, "Start");
  await verdict(page, /Finished.*8 of 8 passed/);
  assert.deepEqual([await shown(page, ".cell .good.sign").count(), await shown(page, ".chart i").count()], [8, 8]);
  assert.match(await downloaded(page, "Export CSV"), /TX-008/);
  await assertAccessible(page);

  await useModel(page, server, KEY);
  await choose(page, "What to run", "Compare the model with CE2P on and off");
  await press(page, "Start");
  await verdict(page, /CE2P on: 8 of 8.*CE2P off: 8 of 8/);
  const exported = await downloaded(page, "Export JSON", card(page, "CE2P off"));
  assert.equal(JSON.parse(exported).settings.useCe2p, false);
  assert.doesNotMatch(exported, /sk-test/);
});
