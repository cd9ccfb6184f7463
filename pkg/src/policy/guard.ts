import { core } from "../core.js";
import { toJson } from "../engine/pool.js";
import type { GuardOutcome, Message } from "../generated/core.js";
import { type Llm, toModel } from "../model.js";
import type { ComplianceEngine } from "./engine.js";
import { rethrow } from "./errors.js";
import type { Facts } from "./verdict.js";

export interface GuardOptions {
  /** How many times violations are fed back. The default is 2. */
  retries?: number;
  /** What you know already. These replace whatever the model says of them. */
  facts?: Facts;
  signal?: AbortSignal;
}

export type GuardResult = Omit<GuardOutcome, "output"> &
  ({ compliant: true; output: Record<string, unknown> } | { compliant: false; output: null });

export type GuardedCall = (prompt: string | readonly Message[], options?: GuardOptions) => Promise<GuardResult>;

/** Wraps an LLM in a call that gives JSON which complies with the policy, or no output at all. */
export function guard(engine: ComplianceEngine, llm: Llm, defaults: GuardOptions = {}): GuardedCall {
  const policy = engine.policy.toJSON();
  return async (prompt, options = {}) => {
    const { retries = 2, signal } = { ...defaults, ...options };
    const messages = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
    const request = toJson({ policy, messages, retries, facts: [options.facts, defaults.facts] });
    const outcome: GuardOutcome = JSON.parse(await core().guard(request, toModel(llm, signal)).catch(rethrow));
    const { output } = outcome;
    return output ? { ...outcome, compliant: true, output } : { ...outcome, compliant: false, output: null };
  };
}
