import { Interrupted, type JobOptions, runJob } from "../engine/pool.js";
import type {
  Diagnostic,
  Formula,
  PolicyAnalysis,
  PolicyComparison,
  PolicyConsistency,
  PolicySuggestion,
  QueryAnswer,
} from "../generated/core.js";
import { eq } from "./builders.js";
import { Checker } from "./checker.js";
import { PolicyError, UndecidedError } from "./errors.js";
import { Expression, flatten, type Operand } from "./expression.js";
import { CompliancePolicy } from "./policy.js";
import type { ComplianceVerdict, Facts } from "./verdict.js";

/** Expressions from the builders, text in the rule language, facts that are so, or a list of any of these. */
export type Statements = Expression | string | Facts | readonly Statements[];

export interface Query {
  premises?: Statements;
  claims: Statements;
}

export interface SuggestOptions extends JobOptions {
  /** Facts that may not change. */
  fixed?: readonly string[];
}

type Response<Answer> = { answer: Answer } | { refused: Diagnostic } | { undecided: string };

function equations(facts: object, prefix: string): Expression[] {
  return Object.entries(facts).flatMap(([key, value]: [string, Operand | object | null | undefined]) => {
    if (value === undefined || value === null) return [];
    if (typeof value === "object" && !(value instanceof Expression)) return equations(value, `${prefix}${key}.`);
    return [eq(new Expression({ variable: prefix + key }), value)];
  });
}

function formulas(statements: Statements): Formula[] {
  if (typeof statements === "string") return [statements];
  if (statements instanceof Expression) return [flatten(statements)];
  return (Array.isArray(statements) ? statements : equations(statements, "")).flatMap(formulas);
}

/** `check` needs no solver. The methods that do throw an `UndecidedError` when it gives no answer. */
export class ComplianceEngine {
  readonly #checker: Checker;

  constructor(readonly policy: CompliancePolicy) {
    if (!(policy instanceof CompliancePolicy)) throw new TypeError("a ComplianceEngine takes a CompliancePolicy");
    this.#checker = new Checker(policy);
  }

  /** Exact and synchronous. It fails closed: a fact that is missing or of the wrong type never passes. */
  check(facts: Facts): ComplianceVerdict {
    return this.#checker.check(facts);
  }

  /** Whether any facts comply. */
  isConsistent(options?: JobOptions): Promise<boolean> {
    return this.#ask("isConsistent", {}, options);
  }

  /** The same, with facts that comply or a minimal set of rules that conflict. */
  consistency(options?: JobOptions): Promise<PolicyConsistency> {
    return this.#ask("consistency", {}, options);
  }

  /** Conflicts, redundant rules, rules that can never fire or never fail, and unused variables. */
  analyze(options?: JobOptions): Promise<PolicyAnalysis> {
    return this.#ask("analyze", {}, options);
  }

  /** How this policy, the first, stands to another, with facts that tell them apart. */
  compare(other: CompliancePolicy | ComplianceEngine, options?: JobOptions): Promise<PolicyComparison> {
    return this.#ask("compare", { other: other instanceof ComplianceEngine ? other.policy : other }, options);
  }

  /** Whether both allow exactly the same facts. */
  async equivalentTo(other: CompliancePolicy | ComplianceEngine, options?: JobOptions): Promise<boolean> {
    return (await this.compare(other, options)).relation === "equivalent";
  }

  /** Whether the claims follow from the policy and the premises. */
  async query({ premises = [], claims = [] }: Query, options?: JobOptions): Promise<QueryAnswer> {
    const question = { premises: formulas(premises), claims: formulas(claims) };
    // No claims at all would be valid, which a caller could mistake for approval.
    if (question.claims.length === 0) throw new TypeError("a query needs at least one claim");
    return this.#ask("query", question, options);
  }

  /** The fewest changes that make `facts` comply, with each changed number kept near what it was. */
  async suggest(facts: Facts, { fixed, ...options }: SuggestOptions = {}): Promise<PolicySuggestion> {
    // JSON would turn NaN and the like into null, which means missing; a list is invalid for every type.
    const isPlain = (value: unknown): boolean =>
      value == null || Number.isFinite(value) || ["boolean", "string", "bigint"].includes(typeof value);
    const values = this.#checker.read(facts).map((value) => (isPlain(value) ? value : []));
    return this.#ask("suggest", { facts: values, fixed }, options);
  }

  toSmtLib(): string {
    return this.policy.toSmtLib();
  }

  async #ask<Answer>(job: string, question: object, options?: JobOptions): Promise<Answer> {
    const input = { policy: this.policy, ...question };
    const response = await runJob<Response<Answer>>(`policy.${job}`, input, options).catch((cause: unknown) => {
      if (!(cause instanceof Interrupted)) throw cause;
      throw new UndecidedError(`the solver could not decide: ${cause.message}`, { cause });
    });
    if ("refused" in response) throw new PolicyError(response.refused);
    if ("undecided" in response) throw new UndecidedError(response.undecided);
    return response.answer;
  }
}
