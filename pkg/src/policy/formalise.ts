import { core } from "../core.js";
import { type JobOptions, jobRunner } from "../engine/pool.js";
import type { FormaliseOutcome, JsModel, Message, Reply } from "../generated/core.js";
import { type CompleteOptions, type Llm, toModel } from "../model.js";
import { rethrow } from "./errors.js";
import { CompliancePolicy, declared, type PolicyOptions } from "./policy.js";

type Draft = string | Reply | CompliancePolicy;

/** An LLM, or a function that answers the same messages with a policy or its text. */
export type Formaliser = Llm | ((messages: Message[], options: CompleteOptions) => Draft | Promise<Draft>);

export interface FormaliseOptions extends JobOptions, Pick<PolicyOptions, "variables"> {
  /** Writes the second draft. Another model makes a shared mistake less likely. */
  second?: Formaliser;
  /** How many times a draft that does not parse is sent back. The default is 2. */
  retries?: number;
}

export interface Formalisation extends Omit<FormaliseOutcome, "drafts"> {
  /** Null unless `status` is "agreed". */
  policy: CompliancePolicy | null;
  drafts: CompliancePolicy[];
}

function modelOf(formaliser: Formaliser, signal?: AbortSignal): JsModel {
  if (typeof formaliser !== "function") return toModel(formaliser, signal);
  return toModel(async (messages, options) => {
    const draft = await formaliser(messages, options);
    return draft instanceof CompliancePolicy ? draft.toString() : draft;
  }, signal);
}

/** Turns prose into a policy twice over, and trusts the result only if the solver finds the two equivalent. */
export async function formalise(
  text: string,
  formaliser: Formaliser,
  options: FormaliseOptions = {},
): Promise<Formalisation> {
  const { second = formaliser, retries = 2, signal } = options;
  const request = JSON.stringify({ text, variables: [...declared(options)], retries });
  const running = core().formalise(request, modelOf(formaliser, signal), modelOf(second, signal), jobRunner(options));
  const outcome: FormaliseOutcome = JSON.parse(await running.catch(rethrow));
  const drafts = outcome.drafts.map(CompliancePolicy.parse);
  return { ...outcome, drafts, policy: outcome.status === "agreed" ? drafts[0] : null };
}
