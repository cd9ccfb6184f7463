import type { JsModel, Message, Reply } from "./generated/core.js";

export interface CompleteOptions {
  signal?: AbortSignal;
  /** Called with each piece of the reply as it arrives. */
  onText?: (text: string) => void;
}

export type LlmFunction = (messages: Message[], options: CompleteOptions) => Promise<string | Reply> | string | Reply;

/** One of the clients, an object like them, or any `async (messages) => string`. */
export type Llm = LlmFunction | { complete: LlmFunction };

/** Why a model gave no usable reply. docs/llms.md lists the codes. It never holds a key. */
export class LlmError extends Error {
  override readonly name = "LlmError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** `setTimeout`, which by itself fires at once for a very long wait. */
export function after(milliseconds: number, act: () => void): ReturnType<typeof setTimeout> {
  return setTimeout(act, Math.min(milliseconds, 2 ** 31 - 1));
}

function toReply(answer: string | Reply): Reply {
  const { text, usage }: Partial<Reply> = typeof answer === "string" ? { text: answer } : (answer ?? {});
  if (typeof text !== "string") throw new LlmError("bad_response", "the LLM function must return a string");
  if (text.trim() === "") throw new LlmError("empty", "the model's reply was empty");
  return { text, usage: { inputTokens: usage?.inputTokens ?? 0, outputTokens: usage?.outputTokens ?? 0 } };
}

/** A model as the Rust workflows call it. An abort ends the wait even if `llm` ignores the signal. */
export function toModel(llm: Llm, signal?: AbortSignal): JsModel {
  const ask = typeof llm === "function" ? llm : llm?.complete?.bind(llm);
  if (!ask) throw new TypeError("an LLM is a client, such as new OpenAIClient(), or an async (messages) => string");
  return {
    async complete(messages, forward) {
      let [isOver, hasStreamed] = [false, false];
      let abort = (): void => {};
      const onText = (text: string): void => {
        hasStreamed = true;
        if (!isOver) forward(String(text));
      };
      try {
        const answer = await new Promise<string | Reply>((resolve, reject) => {
          abort = () => reject(new LlmError("aborted", "the call was cancelled"));
          if (signal?.aborted) return abort();
          signal?.addEventListener("abort", abort);
          Promise.resolve(ask(messages, { signal, onText })).then(resolve, reject);
        });
        const reply = toReply(answer);
        if (!hasStreamed) onText(reply.text);
        return reply;
      } finally {
        isOver = true;
        signal?.removeEventListener("abort", abort);
      }
    },
  };
}
