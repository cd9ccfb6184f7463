// A scripted LLM provider on loopback. It speaks OpenAI's, Anthropic's or Ollama's protocol, by the path asked for.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers":
    "authorization, content-type, anthropic-version, anthropic-dangerous-direct-browser-access",
  "access-control-expose-headers": "retry-after",
};
const ROUTES = { "/v1/chat/completions": "openai", "/v1/messages": "anthropic", "/api/chat": "ollama" };

export const MODELS = ["small", "large"];
export const USAGE = { inputTokens: 11, outputTokens: 7 };

/** The events of a streamed reply, as they go over the wire. `stop` is the provider's own word for why it ended. */
export function frames(provider, text, stop) {
  const pieces = text.match(/.{1,12}/gsu) ?? [];
  const { inputTokens, outputTokens } = USAGE;
  if (provider === "ollama") {
    const last = { done: true, done_reason: stop ?? "stop", prompt_eval_count: inputTokens, eval_count: outputTokens };
    return [
      { message: { role: "assistant", content: "", thinking: "Let me see." }, done: false },
      ...pieces.map((content) => ({ message: { role: "assistant", content }, done: false })),
      last,
    ].map((event) => `${JSON.stringify(event)}\n`);
  }
  if (provider === "anthropic") {
    return [
      { type: "message_start", message: { content: [], usage: { input_tokens: inputTokens, output_tokens: 1 } } },
      { type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Let me see." } },
      { type: "ping" },
      { type: "content_block_start", index: 1, content_block: { type: "text", text: "" } },
      ...pieces.map((text) => ({ type: "content_block_delta", index: 1, delta: { type: "text_delta", text } })),
      { type: "message_delta", delta: { stop_reason: stop ?? "end_turn" }, usage: { output_tokens: outputTokens } },
      { type: "message_stop" },
    ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  }
  const events = [
    { choices: [{ delta: { role: "assistant", content: null }, finish_reason: null }] },
    ...pieces.map((content) => ({ choices: [{ delta: { content }, finish_reason: null }] })),
    { choices: [{ delta: {}, finish_reason: stop ?? "stop" }] },
    { choices: [], usage: { prompt_tokens: inputTokens, completion_tokens: outputTokens } },
  ];
  return [...events.map((event) => JSON.stringify(event)), "[DONE]"].map((data) => `data: ${data}\n\n`);
}

async function answer(step, provider, response) {
  const {
    text = "",
    stop,
    status = 200,
    headers,
    json,
    chunks,
    hang,
  } = typeof step === "string" ? { text: step } : step;
  const streamed = provider === "ollama" ? "application/x-ndjson" : "text/event-stream";
  response.writeHead(status, { ...CORS, "content-type": json ? "application/json" : streamed, ...headers });
  for (const chunk of json ? [JSON.stringify(json, null, 1)] : (chunks ?? frames(provider, text, stop))) {
    response.write(chunk);
    await new Promise(setImmediate);
  }
  if (!hang) response.end();
}

/**
 * `script` is a list of steps, whose last repeats, or a function from a request to a step. A step is the reply's text,
 * or `{ text, stop }`, `{ status, headers, json }` or `{ chunks, hang }`. Models are listed unless `models` scripts that.
 * Gives `{ url, urlFor(provider), requests, close() }`; a request is `{ provider, method, path, headers, body }`.
 */
export async function startLlmServer(script, { models } = {}) {
  const requests = [];
  let turn = 0;
  const next = typeof script === "function" ? script : () => script[Math.min(turn++, script.length - 1)];
  const listing = () => ({ json: { data: MODELS.map((id) => ({ id })), models: MODELS.map((name) => ({ name })) } });
  const server = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    if (method === "OPTIONS") return response.writeHead(204, CORS).end();
    const route = path.split("?")[0];
    const request = {
      provider: ROUTES[route],
      method,
      path,
      headers,
      body: JSON.parse((await readText(incoming)) || "null"),
    };
    requests.push(request);
    if (["/v1/models", "/api/tags"].includes(route)) return answer((models ?? listing)(request), undefined, response);
    await answer(request.provider ? await next(request) : { status: 404, chunks: [] }, request.provider, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    urlFor: (provider) => (provider === "openai" ? `${url}/v1` : url),
    requests,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
