export type {
  ComplianceReport,
  ComplianceStatus,
  FactChange,
  InvalidFact,
  PolicyAnalysis,
  PolicyComparison,
  PolicyConsistency,
  PolicyDifference,
  PolicyDocument,
  PolicyRule,
  PolicySuggestion,
  PolicyVariable,
  QueryAnswer,
  RuleFinding,
  Scenario,
  VariableType,
} from "../generated/core.js";
export * from "./builders.js";
export { ComplianceEngine, type Query, type Statements, type SuggestOptions } from "./engine.js";
export { PolicyError, UndecidedError } from "./errors.js";
export { Expression, type Operand } from "./expression.js";
export * from "./formalise.js";
export * from "./guard.js";
export { CompliancePolicy, Constraint, type PolicyOptions } from "./policy.js";
export type { ComplianceVerdict, Facts, FactValue, Violation } from "./verdict.js";
