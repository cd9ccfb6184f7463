import type { PolicyOperator, VariableType } from "../generated/core.js";
import { Expression, type Operand, toExpression } from "./expression.js";

export interface VariableOptions {
  /** What an enum may be. */
  values?: readonly string[];
  /** Shown to an LLM that must supply the fact. */
  description?: string;
}

type Operands = (Operand | readonly Operand[])[];

const isList = (value: unknown): value is readonly string[] => Array.isArray(value);

function apply(operator: PolicyOperator, operands: Operands): Expression {
  const parts = operands.flat().map(toExpression);
  return new Expression({ apply: [operator, parts.length] }, parts);
}

/** A fact. Dots in its name reach into nested objects. For an enum, give its values: `variable("tier", ["a", "b"])`. */
export function variable(
  name: string,
  type: VariableType | readonly string[],
  options: VariableOptions | readonly string[] = {},
): Expression {
  const { values, description }: VariableOptions = isList(options) ? { values: options } : options;
  const typed = isList(type) ? { type: "enum" as const, values: [...type] } : { type, values: values && [...values] };
  return new Expression({ variable: name }, [], { name, ...typed, description });
}

/** A constant. A string is a value of an enum or, where a number is needed, an exact decimal. */
export const lit = (value: boolean | number | bigint | string): Expression => toExpression(value);

export const eq = (left: Operand, right: Operand): Expression => apply("eq", [left, right]);
export const ne = (left: Operand, right: Operand): Expression => apply("ne", [left, right]);
export const lt = (left: Operand, right: Operand): Expression => apply("lt", [left, right]);
export const le = (left: Operand, right: Operand): Expression => apply("le", [left, right]);
export const gt = (left: Operand, right: Operand): Expression => apply("gt", [left, right]);
export const ge = (left: Operand, right: Operand): Expression => apply("ge", [left, right]);
export const oneOf = (value: Operand, ...members: Operands): Expression => apply("in", [value, ...members]);

export const add = (...terms: Operands): Expression => apply("add", terms);
export const neg = (value: Operand): Expression => apply("neg", [value]);
export const sub = (first: Operand, ...rest: Operand[]): Expression => add(first, rest.map(neg));
export const mul = (...factors: Operands): Expression => apply("mul", factors);
/** Exact division by a constant other than zero. */
export const div = (value: Operand, divisor: Operand): Expression => apply("div", [value, divisor]);
export const min = (...values: Operands): Expression => apply("min", values);
export const max = (...values: Operands): Expression => apply("max", values);
export const abs = (value: Operand): Expression => apply("abs", [value]);
/** That a number has no fractional part. */
export const whole = (value: Operand): Expression => apply("whole", [value]);

export const and = (...conditions: Operands): Expression => apply("and", conditions);
export const or = (...conditions: Operands): Expression => apply("or", conditions);
export const not = (condition: Operand): Expression => apply("not", [condition]);
export const implies = (condition: Operand, outcome: Operand): Expression => apply("implies", [condition, outcome]);
export const iff = (left: Operand, right: Operand): Expression => and(implies(left, right), implies(right, left));
/** If, then, else: for conditions, numbers and values of enums. */
export const ite = (condition: Operand, met: Operand, unmet: Operand): Expression =>
  apply("if", [condition, met, unmet]);
