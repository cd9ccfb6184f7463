import { core } from "../core.js";
import type { PolicyCore, PolicyDocument, PolicyRule, PolicyVariable } from "../generated/core.js";
import { refusing } from "./errors.js";
import { Expression, flatten, toExpression } from "./expression.js";

/** A named rule that must hold. */
export class Constraint {
  readonly description?: string;

  /** @param expression From the builders, or in the rule language. */
  constructor(
    readonly name: string,
    readonly expression: Expression | string,
    description?: string | { description?: string },
  ) {
    this.description = typeof description === "object" ? description.description : description;
  }
}

export interface PolicyOptions {
  name?: string;
  /** Variables besides those that the builders mention. */
  variables?: readonly (Expression | PolicyVariable)[];
}

const cores = new WeakMap<CompliancePolicy, PolicyCore>();

/** The policy as Rust holds it. */
export function coreOf(policy: CompliancePolicy): PolicyCore {
  const found = cores.get(policy);
  if (!found) throw new TypeError("expected a CompliancePolicy");
  return found;
}

export function declared(options: PolicyOptions): Set<PolicyVariable> {
  const variables = new Set<PolicyVariable>();
  for (const extra of options.variables ?? []) {
    if (extra instanceof Expression) flatten(extra, variables);
    else variables.add(extra);
  }
  return variables;
}

function serialise(constraints: readonly Constraint[], options: PolicyOptions): string {
  const variables = declared(options);
  const rules = constraints.map(({ name, description, expression }) => ({
    name,
    description,
    expression: typeof expression === "string" ? expression : flatten(toExpression(expression), variables),
  }));
  return JSON.stringify({ name: options.name, variables: [...variables], rules });
}

/** Named rules over typed facts. Making one checks its types, and throws a `PolicyError` if they are wrong. */
export class CompliancePolicy {
  readonly name?: string;
  readonly variables: readonly PolicyVariable[];
  /** Each expression is in the rule language. */
  readonly constraints: readonly PolicyRule[];
  readonly #document: string;

  /** @param source The rules, or text as `parse` takes it. */
  constructor(source: readonly Constraint[] | string, options: PolicyOptions = {}) {
    const text = typeof source === "string" ? source : serialise(source, options);
    const parsed = refusing(() => new (core().PolicyCore)(text));
    const document = parsed.document();
    cores.set(this, parsed);
    this.name = document.name;
    this.variables = document.variables;
    this.constraints = document.rules;
    this.#document = JSON.stringify(document);
  }

  /** Reads the rule language, Proviso's JSON or an Amazon Bedrock Automated Reasoning definition. */
  static parse(source: string | object): CompliancePolicy {
    if (source instanceof Uint8Array) return new CompliancePolicy(new TextDecoder().decode(source));
    return new CompliancePolicy(typeof source === "string" ? source : (JSON.stringify(source) ?? ""));
  }

  /** Lays text in the rule language out afresh, keeping its comments. */
  static format(text: string): string {
    return refusing(() => core().formatPolicy(text));
  }

  toJSON(): PolicyDocument {
    return JSON.parse(this.#document);
  }

  /** In the rule language. */
  toString(): string {
    return coreOf(this).text();
  }

  /** A script with named rules, which stock Z3 accepts. */
  toSmtLib(): string {
    return coreOf(this).smtLib();
  }
}
