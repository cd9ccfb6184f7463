export type { JobOptions } from "./engine/pool.js";
export type { Counterexample, Diagnostic, Property, Spec, VerifyResult, VerifyStatus } from "./generated/core.js";
export * from "./verify.js";
