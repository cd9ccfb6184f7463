import { core } from "../core.js";
import { type JobOptions, jobRunner, toJson } from "../engine/pool.js";
import type {
  Counterexample,
  EquivalenceResult,
  GateBudget,
  GateExample,
  GateResult,
  JobRunner,
  ReplayResult,
  Spec,
} from "../generated/core.js";
import { type Llm, toModel } from "../model.js";
import { runBatch, type SandboxOptions } from "./sandbox/index.js";

export type {
  BehavioralGate,
  BranchCoverage,
  CandidatesGate,
  ConsistencyCheck,
  ConsistencyGate,
  DeterministicGate,
  EquivalenceResult,
  GateAttempt,
  GateBudget,
  GateComparison,
  GateExample,
  GateName,
  GateResult,
  GateStatus,
  GateStopReason,
  GateUsage,
  GateVerdict,
  ReplayResult,
  SpecWeakness,
} from "../generated/core.js";

/** `timeoutMs` limits each proof or search, not the whole run. */
export interface RunOptions extends JobOptions, SandboxOptions {}

export interface GateOptions extends RunOptions {
  /** The Python to judge. Without it, the `generator` writes some. */
  code?: string;
  /** What the code is meant to do, in words. By default, a problem's description. */
  intent?: string;
  spec?: Spec;
  /** Takes the place of the spec's `testInputs`. */
  testInputs?: Spec["testInputs"];
  /** Calls with what they should give. By default, a problem's examples. */
  examples?: GateExample[];
  /** Python that the code should agree with. */
  reference?: string;
  /** Writes and mends candidates, for gate 3. */
  generator?: Llm;
  /** Rebuilds code, specs and prose, for gate 2. It should be another model than the generator. */
  checker?: Llm;
  budget?: GateBudget;
}

/** The workers and the CPython sandbox. */
function runner(options: RunOptions): JobRunner {
  if (!((options.timeoutMs ?? 1) > 0)) throw new RangeError("timeoutMs must be a number above 0");
  const workers = jobRunner(options);
  return {
    run: async (kind, input) =>
      kind === "cpython" ? JSON.stringify(await runBatch(JSON.parse(input), options)) : workers.run(kind, input),
  };
}

function requireSource(name: string, ...sources: unknown[]): void {
  if (sources.some((source) => typeof source !== "string"))
    throw new TypeError(`${name} takes Python source as a string`);
}

/** Runs the four gates on generated Python, and gives `full_pass`, `partial_pass` or `hard_reject`. */
export async function gate(request: GateOptions, moreOptions: RunOptions = {}): Promise<GateResult> {
  if (typeof request !== "object" || !request) throw new TypeError("gate takes an object, such as { code, spec }");
  const { generator, checker, timeoutMs, signal, onSolverProgress, onPythonProgress, ...rest } = {
    ...request,
    ...moreOptions,
  };
  requireSource("gate", rest.code ?? "", rest.reference ?? "");
  const start = performance.now();
  const [writer, judge] = [generator, checker].map((llm) => (llm ? toModel(llm, signal) : undefined));
  const text = toJson({ ...rest, isSelfChecked: Boolean(generator) && generator === checker });
  const result = await core().runGate(
    text,
    runner({ timeoutMs, signal, onSolverProgress, onPythonProgress }),
    writer,
    judge,
  );
  return { ...result, timeMs: performance.now() - start };
}

/** A proof that `a` and `b` agree on every input that meets the spec's precondition, or an input on which they differ. */
export async function equivalent(
  a: string,
  b: string,
  spec: Spec = {},
  options: RunOptions = {},
): Promise<EquivalenceResult> {
  requireSource("equivalent", a, b);
  return core().runEquivalent(a, b, toJson(spec), runner(options));
}

/** Runs a counterexample on real CPython, in the sandbox. */
export async function replay(
  code: string,
  spec: Spec,
  counterexample: Counterexample,
  options: RunOptions = {},
): Promise<ReplayResult> {
  requireSource("replay", code);
  return core().runReplay(code, toJson(spec ?? {}), exampleJson(counterexample), runner(options));
}

/** A pytest file that fails until the code is mended. It imports the code from `module`, or else holds a copy. */
export function toPytest(
  code: string,
  spec: Spec,
  counterexample: Counterexample,
  { module }: { module?: string } = {},
): string {
  requireSource("toPytest", code);
  return core().writePytest(code, toJson(spec ?? {}), exampleJson(counterexample), module);
}

/** Only the literals are needed, so an input can also be written by hand. */
function exampleJson(example: Counterexample): string {
  if (!example?.literals) throw new TypeError("a counterexample with its `literals` is needed");
  const { inputs = {}, state = {} } = example.literals;
  const blank = { inputs: {}, preState: {}, postState: {}, output: null };
  return toJson({ ...blank, ...example, literals: { inputs, state } });
}

/** A gate's result as the command line prints it. */
export function formatGateResult(result: GateResult, { file = "code", colour = false } = {}): string {
  return core().renderGate(result, file, colour);
}
