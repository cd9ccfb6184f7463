import { type Command, InvalidArgumentError } from "commander";
import { createClient, type LlmClient, type LlmProvider } from "../llm.js";

const PROVIDERS: LlmProvider[] = ["openai", "anthropic", "ollama"];

export interface ProviderFlags {
  provider?: LlmProvider;
  model?: string;
  baseUrl?: string;
  maxTokens?: number;
}

function provider(name: string): LlmProvider {
  const found = PROVIDERS.find((known) => known === name.trim().toLowerCase());
  if (!found) throw new InvalidArgumentError(`It must be one of ${PROVIDERS.join(", ")}.`);
  return found;
}

export function count(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value.trim())) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(value);
}

/** The flags of every command that may call an LLM. There is none for a key, which would show in process lists. */
export function withProviderFlags(command: Command): Command {
  return command
    .option("--provider <name>", "openai (key in OPENAI_API_KEY), anthropic (ANTHROPIC_API_KEY) or ollama", provider)
    .option("--model <name>", "the provider's model")
    .option("--base-url <url>", "a compatible server; if it needs the key, set OPENAI_BASE_URL or its like instead")
    .option("--max-tokens <count>", "the longest reply", count);
}

/** The client that the flags ask for, if they ask for one. */
export function clientFrom({ provider, model, baseUrl, maxTokens }: ProviderFlags): LlmClient | undefined {
  if ((provider ?? model ?? baseUrl) === undefined) return undefined;
  return createClient(provider ?? "openai", { model, baseUrl, maxTokens });
}
