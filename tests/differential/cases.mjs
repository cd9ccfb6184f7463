// A case with a known truth, against every part that could get it wrong.
import { verify } from "proviso";
import { fails, judge, probe, replays } from "./oracle.mjs";

/** The status that `verify` gives, and each fault found. `unknown` and a refusal are no faults. */
export async function checkCase(oracle, { code, spec, truth, witness }, timeoutMs) {
  const faults = [];
  const result = await verify(code, spec, { timeoutMs });
  if (result.diagnostics.some((diagnostic) => diagnostic.code === "crash")) faults.push("the checker crashed");
  if (result.status === "counterexample" && !(await replays(oracle, { code, spec }, result))) {
    faults.push("the counterexample passes on CPython");
  }
  if (truth === "violated") {
    if (result.status === "verified") faults.push("it is verified");
    if ((await probe("prove", { code, spec }, timeoutMs)) === "proved") faults.push("the prover alone proves it");
  }
  if (witness) {
    // Twice, since a global may carry something over.
    const calls = witness.calls ?? [{ inputs: witness.inputs }];
    const verdicts = await judge(oracle, { code, subject: spec.function ?? "f", spec }, [calls, calls]);
    if (!verdicts.some(fails)) faults.push("the case is wrong: its witness passes on CPython");
  }
  return { status: result.status, faults };
}
