import { platform } from "#worker-platform";
import { initSync, runJob, type WorkerHost } from "../generated/core.js";
import { describe, type FromWorker, type ToWorker } from "./protocol.js";
import { type Solve, startZ3 } from "./z3.js";

const post = (message: FromWorker): void => platform.post(message);

let solve: Solve | undefined;
/** Set once Z3 has thrown or failed to load: its state cannot be trusted, and a new worker tries again. */
let solverFault: Error | undefined;

const host: WorkerHost = {
  solve(commands) {
    if (solverFault) throw solverFault;
    try {
      return solve?.(commands);
    } catch (error) {
      solverFault = new Error(describe(error));
      throw solverFault;
    }
  },

  now: () => performance.now(),
};

async function loadSolver(): Promise<void> {
  post({ type: "loading", fraction: 0 });
  try {
    solve = await startZ3((fraction) => post({ type: "loading", fraction }));
  } catch (error) {
    solverFault = new Error(`Z3 could not be loaded: ${describe(error)}`);
  }
  post({ type: "started" });
}

platform.listen(async (message: ToWorker) => {
  if ("core" in message) {
    initSync({ module: message.core });
    return post({ type: "started" });
  }
  try {
    let output = runJob(message.kind, message.input, message.budgetMs, host);
    if (output === undefined) {
      await loadSolver();
      output = runJob(message.kind, message.input, message.budgetMs, host);
    }
    post({ type: "done", output: output ?? "null", isSpent: solverFault !== undefined });
  } catch (error) {
    // A trap or a stack overflow leaves the core's memory in no known state.
    const isTrap = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    post({ type: "failed", message: describe(error), isSpent: isTrap || solverFault !== undefined });
  }
});
