import { core } from "./core.js";
import type { ClientOptions, LlmProvider, Message, Reply } from "./generated/core.js";
import { after, type CompleteOptions, LlmError } from "./model.js";

export type { ClientOptions, LlmProvider, Message, Reply, Usage } from "./generated/core.js";
export { type CompleteOptions, type Llm, LlmError, type LlmFunction } from "./model.js";

const DEFAULT_TIMEOUT_MS = 600_000;

/** The core throws `{ code, message }`. */
function toError(thrown: unknown): Error {
  const { code, message } = thrown as LlmError;
  return thrown instanceof Error ? thrown : new LlmError(code, message);
}

/** A provider's chat endpoint. Its key is private: it shows neither in JSON nor in a log. */
export class LlmClient {
  readonly model: string;
  readonly baseUrl: string;
  readonly #settings: string;
  readonly #timeoutMs: number;

  constructor(
    readonly provider: LlmProvider,
    options: ClientOptions = {},
  ) {
    if (typeof options !== "object") throw new TypeError("a client takes options, such as { apiKey, model }");
    const prefix = `${provider}_`.toUpperCase();
    const environment = Object.entries(globalThis.process?.env ?? {}).filter(([name]) => name.startsWith(prefix));
    this.#settings = JSON.stringify([provider, options, Object.fromEntries(environment)]);
    this.#timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    try {
      [this.model, this.baseUrl] = core().llmTarget(this.#settings);
    } catch (thrown) {
      throw toError(thrown);
    }
  }

  /** The model's whole reply to a prompt or a conversation. Rejects with an `LlmError`. */
  complete(prompt: string | Message[], { signal, onText }: CompleteOptions = {}): Promise<Reply> {
    const messages: Message[] = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
    return this.#call(signal, (own) => core().llmComplete(this.#settings, own, messages, (text) => onText?.(text)));
  }

  /** The names of the models that the provider offers. */
  listModels({ signal }: { signal?: AbortSignal } = {}): Promise<string[]> {
    return this.#call(signal, (own) => core().llmModels(this.#settings, own));
  }

  async #call<Answer>(signal: AbortSignal | undefined, run: (own: AbortSignal) => Promise<Answer>): Promise<Answer> {
    const own = new AbortController();
    const abort = (): void => own.abort();
    const timer = after(this.#timeoutMs, () => own.abort("timeout"));
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    try {
      return await run(own.signal);
    } catch (thrown) {
      throw toError(thrown);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      abort();
    }
  }
}

/** OpenAI, or with `baseUrl` any server that speaks its chat completions. */
export class OpenAIClient extends LlmClient {
  constructor(options?: ClientOptions) {
    super("openai", options);
  }
}

export class AnthropicClient extends LlmClient {
  constructor(options?: ClientOptions) {
    super("anthropic", options);
  }
}

export class OllamaClient extends LlmClient {
  constructor(options?: ClientOptions) {
    super("ollama", options);
  }
}

/** The client for a provider that is known only at run time. */
export function createClient(provider: LlmProvider, options?: ClientOptions): LlmClient {
  return new LlmClient(provider, options);
}
