import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { AnthropicClient, createClient, LlmError, OllamaClient, OpenAIClient } from "proviso";
import { frames, MODELS, startLlmServer, USAGE } from "./support/llm-server.mjs";

const KEY = "sk-test-0123456789abcdef";
const CLIENTS = { openai: OpenAIClient, anthropic: AnthropicClient, ollama: OllamaClient };
const CHAT = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Hello" },
];
const NOW = { "retry-after": "0" };

for (const name of Object.keys(process.env)) if (/^(OPENAI|ANTHROPIC|OLLAMA)_/.test(name)) delete process.env[name];

async function serve(t, script, options) {
  const server = await startLlmServer(script, options);
  t.after(server.close);
  return server;
}

async function connect(t, provider, script, options) {
  const server = await serve(t, script);
  return {
    ...server,
    client: new CLIENTS[provider]({ apiKey: KEY, model: "small", baseUrl: server.urlFor(provider), ...options }),
  };
}

function setEnvironment(t, variables) {
  Object.assign(process.env, variables);
  t.after(() => {
    for (const name of Object.keys(variables)) delete process.env[name];
  });
}

function fails(call, code, message = /./) {
  return assert.rejects(call, (error) => {
    assert.ok(error instanceof LlmError, inspect(error));
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
    assert.ok(!inspect(error).includes(KEY.slice(0, 10)), error.message);
    return true;
  });
}

const errorBody = (provider, type, message) =>
  provider === "ollama" ? { error: message } : { error: { type, message } };
const errorFrame = (provider, type, message) =>
  `${provider === "ollama" ? "" : "data: "}${JSON.stringify(errorBody(provider, type, message))}\n\n`;

const WHOLE = {
  openai: {
    choices: [{ message: { content: "Hi" }, finish_reason: "stop" }],
    usage: { prompt_tokens: 11, completion_tokens: 7 },
  },
  anthropic: {
    content: [
      { type: "thinking", thinking: "Hm" },
      { type: "text", text: "H" },
      { type: "text", text: "i" },
    ],
    stop_reason: "end_turn",
    usage: { input_tokens: 11, output_tokens: 7 },
  },
  ollama: { message: { content: "Hi" }, done: true, prompt_eval_count: 11, eval_count: 7 },
};
const BODIES = {
  openai: { messages: CHAT, stream_options: { include_usage: true }, max_tokens: 50 },
  anthropic: { system: "Be brief.", messages: CHAT.slice(1), max_tokens: 50 },
  ollama: { messages: CHAT, truncate: false, options: { num_predict: 50 } },
};

for (const provider of Object.keys(CLIENTS)) {
  describe(provider, () => {
    test("sends its protocol's request, streams the reply and counts tokens", async (t) => {
      const text = "A reply in several pieces: é, 語, 🙂.";
      const { client, requests } = await connect(t, provider, [text], { maxTokens: 50 });
      const pieces = [];
      assert.deepEqual(await client.complete(CHAT, { onText: (piece) => pieces.push(piece) }), { text, usage: USAGE });
      assert.ok(pieces.length > 1);
      assert.equal(pieces.join(""), text);
      assert.deepEqual(requests[0].body, { model: "small", stream: true, ...BODIES[provider] });
      assert.equal(requests[0].headers.authorization, `Bearer ${KEY}`);
      assert.equal(requests[0].headers["anthropic-version"], provider === "anthropic" ? "2026-10-21" : undefined);
    });

    test("reads a reply that is not streamed, and one whose connection stays open", async (t) => {
      const { client } = await connect(t, provider, [{ json: WHOLE[provider] }, { text: "Hi", hang: true }]);
      assert.deepEqual(await client.complete("Hello"), { text: "Hi", usage: USAGE });
      assert.deepEqual(await client.complete("Hello"), { text: "Hi", usage: USAGE });
    });

    test("lists models", async (t) =>
      assert.deepEqual(await (await connect(t, provider, [])).client.listModels(), MODELS));

    test("names each failure that will not pass, and does not retry it", async (t) => {
      const rejection = (status, type, message) => ({ status, json: errorBody(provider, type, message) });
      const partial = frames(provider, "Half a reply, and then no more").slice(0, -3);
      const cases = [
        [rejection(401, "authentication_error", `Incorrect key ${KEY.slice(0, 12)}***`), "bad_key", /API key/],
        [rejection(402, "billing_error", "Pay"), "quota", /quota/],
        [rejection(403, "permission_error", `Not for ${KEY}`), "forbidden", /\[key\]/],
        [rejection(404, "not_found_error", "model 'small' not found"), "unknown_model", /`small`/],
        [rejection(400, "invalid_request_error", "prompt is too long"), "prompt_too_long"],
        [rejection(400, "invalid_request_error", `${"x".repeat(288)}${KEY}`), "bad_request"],
        [{ status: 404, chunks: ["404 page not found"] }, "not_found", /base URL/],
        [{ status: 429, headers: { "retry-after": "3600" } }, "rate_limited", /3600 s/],
        [{ status: 500, headers: { "x-should-retry": "false" } }, "server_error"],
        [{ text: "def f(", stop: provider === "anthropic" ? "max_tokens" : "length" }, "truncated", /maxTokens/],
        [{ text: " \n" }, "empty"],
        [{ chunks: ["<html>Sign in</html>"] }, "bad_response"],
        [{ json: { hello: 1 } }, "bad_response"],
        [{ chunks: partial }, "interrupted"],
        [{ chunks: [...partial, errorFrame(provider, "api_error", "Lost it")] }, "server_error", /Lost it/],
        ...{
          openai: [
            [rejection(429, "insufficient_quota", "No credit"), "quota"],
            [{ stop: "content_filter" }, "refused"],
            [{ json: { choices: [{ message: { content: null, refusal: "I cannot" } }] } }, "refused", /I cannot/],
          ],
          anthropic: [
            [{ status: 429, json: { error: { details: { error_code: "enforced_spend_limit_reached" } } } }, "quota"],
            [{ stop: "refusal" }, "refused"],
            [{ text: "def", stop: "model_context_window_exceeded" }, "truncated"],
          ],
          ollama: [],
        }[provider],
      ];
      const { client, requests } = await connect(
        t,
        provider,
        cases.map(([step]) => step),
      );
      for (const [, code, message] of cases) await fails(client.complete("Hello"), code, message);
      assert.equal(requests.length, cases.length);
    });

    test("retries what may pass, a bounded number of times", async (t) => {
      const script = [
        { status: 429, headers: NOW },
        { status: 529, headers: NOW },
        "Hi",
        { status: 503, headers: NOW },
      ];
      const { client, requests } = await connect(t, provider, script);
      assert.equal((await client.complete("Hello")).text, "Hi");
      await fails(client.complete("Hello"), "server_error", /503/);
      assert.equal(requests.length, 6);
    });

    test("can be cancelled, and times out, in the middle of a reply", async (t) => {
      const script = [{ chunks: frames(provider, "Half a reply, and then no more").slice(0, -3), hang: true }];
      const stop = new AbortController();
      const { client } = await connect(t, provider, script);
      await fails(client.complete("Hello", { signal: stop.signal, onText: () => stop.abort() }), "aborted");
      await fails((await connect(t, provider, script, { timeoutMs: 50 })).client.complete("Hello"), "timeout");
    });

    test("never follows a redirect", async (t) => {
      const other = await serve(t, ["Hi"]);
      const { client } = await connect(t, provider, ({ path }) => ({
        status: 307,
        headers: { location: other.url + path },
      }));
      await fails(client.complete("Hello"), "redirected");
      assert.deepEqual(other.requests, []);
    });

    test("reads a stream however it is cut, and fails cleanly when it is damaged", async (t) => {
      let [seed, step] = [7];
      const below = (limit) => {
        seed = (seed * 48271) % 2147483647;
        return seed % limit;
      };
      const alphabet = ["a", " ", "\n", "\r\n", '"', "\\", "é", "🙂", "\u2028", "data: ", "[DONE]", "}", ":"];
      const { client } = await connect(t, provider, () => step, { maxRetries: 0 });
      for (let round = 0; round < 120; round++) {
        const text = `x${Array.from({ length: below(30) }, () => alphabet[below(alphabet.length)]).join("")}`;
        const wire = frames(provider, text).join(provider !== "ollama" && below(2) ? ": keep-alive\n\n" : "");
        let bytes = Buffer.from(["", "\ufeff"][below(2)] + wire.replaceAll("\n", ["\n", "\r\n", "\r"][below(3)]));
        const isDamaged = round % 2 === 1;
        if (isDamaged) bytes[below(bytes.length)] = below(256);
        if (round % 4 === 3) bytes = bytes.subarray(0, below(bytes.length));
        step = { chunks: [] };
        for (let start = 0, end = 0; start < bytes.length; start = end) {
          end = start + 1 + below(60);
          step.chunks.push(bytes.subarray(start, end));
        }
        const reply = await client.complete("Hello").catch((error) => error);
        if (!isDamaged) assert.deepEqual(reply, { text, usage: USAGE });
        else assert.ok(reply instanceof LlmError || typeof reply.text === "string", inspect(reply));
      }
    });
  });
}

test("waits as long as retry-after says, unless cancelled", async (t) => {
  const stop = new AbortController();
  const { client, requests } = await connect(t, "openai", [{ status: 429, headers: { "retry-after": "59" } }]);
  // By then the usual pause would have ended, and a second request come.
  setTimeout(() => stop.abort(), 900);
  await fails(client.complete("Hello", { signal: stop.signal }), "aborted");
  assert.ok(requests.length <= 1);
});

test("an error in a stream is retried while no text has come", async (t) => {
  const { client } = await connect(t, "anthropic", [
    { chunks: [errorFrame("anthropic", "overloaded_error", "Busy")] },
    "Hi",
  ]);
  assert.equal((await client.complete("Hello")).text, "Hi");
});

test("a server that has gone is unreachable", async (t) => {
  const { client, close } = await connect(t, "ollama", [], { maxRetries: 0 });
  await close();
  await fails(client.complete("Hello"), "unreachable", /ollama serve/);
});

test("a proxy for OpenAI gets the newer name of the limit when it asks", async (t) => {
  const refusal = { status: 400, json: { error: { message: "Use 'max_completion_tokens' instead." } } };
  const { client, requests } = await connect(t, "openai", ({ body }) => (body.max_tokens ? refusal : "Hi"), {
    maxTokens: 9,
  });
  assert.equal((await client.complete("Hello")).text, "Hi");
  assert.equal(requests[1].body.max_completion_tokens, 9);
});

for (const [provider, after] of [
  ["openai", "after"],
  ["anthropic", "after_id"],
]) {
  test(`${provider}'s models are read page by page`, async (t) => {
    const page = (id, has_more) => ({ json: { data: [{ id }], last_id: id, has_more } });
    const models = ({ path }) => (path.endsWith(`?${after}=a%26b`) ? page("c", false) : page("a&b", true));
    const server = await serve(t, [], { models });
    assert.deepEqual(await createClient(provider, { baseUrl: server.urlFor(provider) }).listModels(), ["a&b", "c"]);
  });

  test(`${provider}'s key in the environment goes only to the environment's address`, async (t) => {
    const [own, other] = [await serve(t, ["Hi"]), await serve(t, [{ status: 401 }])];
    const prefix = provider.toUpperCase();
    setEnvironment(t, { [`${prefix}_API_KEY`]: `${KEY}\n`, OPENAI_ORG_ID: "org-1" });
    const stranger = () => createClient(provider, { baseUrl: other.urlFor(provider) }).complete("Hello");
    await fails(stranger(), "missing_key", new RegExp(`${prefix}_BASE_URL`));
    setEnvironment(t, { [`${prefix}_BASE_URL`]: own.urlFor(provider) });
    await fails(stranger(), "missing_key");
    assert.doesNotMatch(JSON.stringify(other.requests), /sk-test|org-1/);
    assert.equal(createClient(provider).baseUrl, own.urlFor(provider));
    await createClient(provider, { baseUrl: `${own.urlFor(provider)}/` }).complete("Hello");
    assert.equal(own.requests[0].headers.authorization, `Bearer ${KEY}`);
  });
}

test("the key of Ollama's hosted service does not go to a local server", async (t) => {
  const server = await serve(t, ["Hi"]);
  setEnvironment(t, { OLLAMA_API_KEY: KEY, OLLAMA_HOST: server.url.replace("http://", "") });
  assert.equal(new OllamaClient().baseUrl, server.url);
  await new OllamaClient({ baseUrl: server.url }).complete("Hello");
  assert.equal(server.requests[0].headers.authorization, undefined);
});

test("a key shows neither in the client nor in a reply that echoes it", async (t) => {
  const { client } = await connect(t, "openai", [`Your key is ${KEY}`]);
  assert.doesNotMatch(inspect(client, { showHidden: true }) + JSON.stringify(client), /sk-test/);
  assert.equal((await client.complete("Hello")).text, "Your key is [key]");
});

test("a base URL may be typed in the usual ways", () => {
  for (const [provider, typed, meant] of [
    ["openai", " http://127.0.0.1:9/v1/chat/completions/ ", "http://127.0.0.1:9/v1"],
    ["openai", "localhost:9/v1?secret=1", "http://localhost:9/v1"],
    ["openai", "llm.example/v1", "https://llm.example/v1"],
    ["anthropic", "http://127.0.0.1:9/v1", "http://127.0.0.1:9"],
    ["ollama", "box.example", "http://box.example:11434"],
    ["ollama", "HTTP://127.0.0.1:9/api/", "http://127.0.0.1:9"],
  ]) {
    assert.equal(createClient(provider, { baseUrl: typed }).baseUrl, meant);
  }
});

test("bad options are refused at once, without showing a secret", async () => {
  for (const [options, message] of [
    [{ apiKey: `${KEY}\r\nx-extra: 1` }, /copy it again/],
    [{ baseUrl: `http://me:${KEY}@127.0.0.1:9` }, /password/],
    [{ baseUrl: "ftp://127.0.0.1" }, /HTTP/],
    [{ modle: "small" }, /unknown field `modle`/],
    [{ maxTokens: 0 }, /above 0/],
  ]) {
    await fails(async () => new OpenAIClient(options), "bad_options", message);
  }
  await fails(async () => createClient("gemini"), "bad_options", /anthropic/);
});
