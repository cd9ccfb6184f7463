import type { Diagnostic } from "../generated/core.js";

/** A policy or a query that is malformed, ill-typed or too large. */
export class PolicyError extends Error {
  override readonly name = "PolicyError";

  /** @param diagnostic Has a `span` when there is text to point into. */
  constructor(readonly diagnostic: Diagnostic) {
    const { span, message, help } = diagnostic;
    super(`${span ? `line ${span.line}, column ${span.column}: ` : ""}${message}${help ? ` (${help})` : ""}`);
  }
}

/** The solver gave no answer. */
export class UndecidedError extends Error {
  override readonly name = "UndecidedError";
}

/** The core throws a bare diagnostic when it refuses a policy. */
export function rethrow(thrown: unknown): never {
  throw thrown instanceof Error ? thrown : new PolicyError(thrown as Diagnostic);
}

export function refusing<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (thrown) {
    return rethrow(thrown);
  }
}
