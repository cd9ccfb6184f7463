// Moves values between the caller's objects and a list in the order of the policy's variables.
import type { Facts, FactValue } from "./verdict.js";

type Fields = Record<string, unknown> | null | undefined;
export type Read = (facts: Facts) => unknown[];
export type Pick = (values: readonly unknown[]) => Record<string, FactValue>;

/** Stands for a fact that was given both nested and under its dotted name, with two values. */
const AMBIGUOUS = Symbol("ambiguous");

function field(holder: unknown, key: string): unknown {
  if (typeof holder !== "object" || holder === null) return undefined;
  return key in Object.prototype && !Object.hasOwn(holder, key) ? undefined : (holder as Fields)?.[key];
}

function either(flat: unknown, nested: unknown): unknown {
  if (flat === undefined) return nested;
  return nested === undefined || nested === flat ? flat : AMBIGUOUS;
}

export function reader(names: readonly string[]): Read {
  const paths = names.map((name) => ({ name, keys: name.split(".") }));
  return (facts) =>
    paths.map(({ name, keys }) =>
      keys.length === 1 ? field(facts, name) : either(field(facts, name), keys.reduce(field, facts)),
    );
}

/** Makes an object of the values at `places`, leaving out those that are absent. */
export function pick(
  names: readonly string[],
  places: readonly number[],
  values: readonly unknown[],
): ReturnType<Pick> {
  const picked: Record<string, FactValue> = {};
  for (const place of places) if (values[place] != null) picked[names[place]] = values[place] as FactValue;
  return picked;
}

// A property access with a constant key is several times faster than one with a variable key, so a busy engine
// swaps the functions above for generated ones. A name enters their source only as a JSON string.
const quote = JSON.stringify;

/** Nothing where the page or the process forbids generated code. */
function generate<Made>(parameter: string, body: string): Made | undefined {
  try {
    return new Function("field", "either", `return (${parameter}) => ${body};`)(field, either);
  } catch (error) {
    if (error instanceof EvalError) return undefined;
    throw error;
  }
}

export function fastReader(names: readonly string[]): Read | undefined {
  const step = (holder: string, key: string): string =>
    key in Object.prototype || key in String.prototype || /^\d/.test(key) || key === "name"
      ? `field(${holder}, ${quote(key)})`
      : `${holder}?.[${quote(key)}]`;
  const read = (name: string): string =>
    name.includes(".") ? `either(${step("f", name)}, ${name.split(".").reduce(step, "f")})` : step("f", name);
  return generate("f", `[${names.map(read)}]`);
}

/** For values that are all present. */
export function fastPicker(names: readonly string[], places: readonly number[]): Pick | undefined {
  return generate("v", `({${places.map((place) => `${quote(names[place])}: v[${place}]`)}})`);
}
