import type { FormulaStep, PolicyVariable } from "../generated/core.js";

/** A plain value stands for its `lit`. */
export type Operand = Expression | boolean | number | bigint | string;

/** A node of a rule. The builders make them, and the policy checks their types. */
export class Expression {
  constructor(
    readonly step: FormulaStep,
    readonly operands: readonly Expression[] = [],
    readonly variable?: PolicyVariable,
  ) {}
}

export function toExpression(value: Operand): Expression {
  if (value instanceof Expression) return value;
  if (typeof value === "boolean") return new Expression({ bool: value });
  if (typeof value === "string") return new Expression({ text: value });
  if (typeof value === "number" || typeof value === "bigint") return new Expression({ number: String(value) });
  throw new TypeError(`expected an expression, a boolean, a number or a string, not ${String(value)}`);
}

/** The steps in postfix order. The variables that are met are added to `variables`. */
export function flatten(root: Expression, variables = new Set<PolicyVariable>()): FormulaStep[] {
  const nodes: Expression[] = [];
  for (let pending = [root], node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    for (const operand of node.operands) pending.push(operand);
  }
  nodes.reverse();
  for (const { variable } of nodes) if (variable) variables.add(variable);
  return nodes.map((node) => node.step);
}
