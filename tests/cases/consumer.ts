// A user's file. It is compiled against the installed package, and never run.
import {
  ComplianceEngine,
  CompliancePolicy,
  Constraint,
  gate,
  generateFeedback,
  getProblem,
  le,
  lit,
  OllamaClient,
  repair,
  type Spec,
  synthesize,
  variable,
  verify,
} from "proviso";

const spec: Spec = { requires: "x > 0", ensures: { grows: "result > x" }, raises: ["ValueError"] };
const result = await verify("", spec, { timeoutMs: 100, signal: AbortSignal.timeout(1), allProperties: true });
export const status: "verified" | "counterexample" | "unknown" | "parse_error" | "encoding_error" = result.status;
export const literal: string | undefined = result.counterexample?.literals.inputs.x;
export const cause: string = (await generateFeedback("", result, spec)).rootCause;
export const mended: "repaired" | "failed" = (await repair("", getProblem("RL-001"))).status;
export const rounds: number = (await synthesize(getProblem("RL-001"), new OllamaClient())).iterations;
export const verdict: "full_pass" | "partial_pass" | "hard_reject" = (
  await gate({ code: "", spec, checker: async (messages) => messages[0]?.content ?? "" })
).verdict;

const policy = new CompliancePolicy([new Constraint("limit", le(variable("amount", "real"), lit(10)))]);
export const names: string[] = new ComplianceEngine(policy).check({ amount: 11 }).violations.map(({ name }) => name);

// @ts-expect-error A misspelt key.
await verify("", { ensure: "True" });
// @ts-expect-error A verdict is no boolean.
export const isRight: boolean = result.status;
