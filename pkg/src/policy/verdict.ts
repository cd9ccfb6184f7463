import { toJson } from "../engine/pool.js";
import type { ComplianceReport, ComplianceStatus, FactGaps, InvalidFact } from "../generated/core.js";

export type FactValue = boolean | number | bigint | string;
/** Any object. Only the policy's variables are read from it. */
export type Facts = object;

export interface Violation {
  name: string;
  /** The facts that the rule mentions, by the names of their variables. */
  counterexample: Record<string, FactValue>;
}

export class ComplianceVerdict {
  declare readonly status: ComplianceStatus;
  /** True only when `status` is "compliant". */
  declare readonly compliant: boolean;
  declare readonly violations: Violation[];
  /** The absent facts that an undetermined rule needs. */
  declare readonly missing: readonly string[];
  declare readonly invalid: readonly InvalidFact[];
  /** The rules that could not be decided. */
  declare readonly undetermined: readonly string[];
  declare readonly constraintsChecked: number;

  // The fields are only declared above, so that each is written once on this hot path.
  constructor(status: ComplianceStatus, violations: Violation[], gaps: FactGaps, constraintsChecked: number) {
    this.status = status;
    this.compliant = status === "compliant";
    this.violations = violations;
    this.missing = gaps.missing;
    this.invalid = gaps.invalid;
    this.undetermined = gaps.undetermined;
    this.constraintsChecked = constraintsChecked;
  }

  /** Safe to show a tenant: names of rules, and valid values of the policy's variables. A bigint becomes a string. */
  toJSON(): ComplianceReport {
    return JSON.parse(toJson({ ...this }));
  }
}
