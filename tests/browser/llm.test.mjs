import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { serve } from "../../scripts/lib/serve.mjs";
import { launch } from "../support/browser.mjs";
import { MODELS, startLlmServer } from "../support/llm-server.mjs";

const SPEC = { signature: "def f(x: int) -> int", ensures: "result == abs(x)" };
const RIGHT = "def f(x: int) -> int:\n    return max(x, -x)";

test("each client works from a page of another origin, and follows no redirect", async (t) => {
  const [site, browser] = [await serve(fileURLToPath(new URL("../../pkg/dist", import.meta.url))), await launch()];
  t.after(() => Promise.all([browser.close(), site.close()]));
  const page = await browser.newPage();
  await page.goto(new URL("browser/index.js", site.url).href);
  for (const provider of ["openai", "anthropic", "ollama"]) {
    const redirect = { status: 307, headers: { location: "/elsewhere" } };
    const server = await startLlmServer([{ status: 429, headers: { "retry-after": "0" } }, "No.", RIGHT, redirect]);
    t.after(server.close);
    const act = async ([provider, baseUrl, spec]) => {
      const { createClient, synthesize } = await import(location.href);
      const client = createClient(provider, { baseUrl, apiKey: "sk-test-0123456789" });
      const { code, usage } = await synthesize(spec, client, { checkTimeoutMs: 120_000 });
      return [
        code,
        usage.outputTokens,
        await client.listModels(),
        await client.complete("Hi").catch((error) => error.code),
      ];
    };
    assert.deepEqual(await page.evaluate(act, [provider, server.urlFor(provider), SPEC]), [
      RIGHT,
      14,
      MODELS,
      "redirected",
    ]);
    assert.ok(server.requests.every((request) => request.path !== "/elsewhere"));
  }
});
