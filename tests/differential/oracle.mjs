// The way to CPython, and to the parts of a check.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { _probe } from "proviso";

/** One long-lived `python3`. Ask one thing at a time. */
export function startOracle() {
  const script = fileURLToPath(new URL("oracle.py", import.meta.url));
  const env = { ...process.env, PYTHONHASHSEED: "0", PYTHONUTF8: "1" };
  const child = spawn(process.env.PYTHON ?? "python3", [script], { stdio: ["pipe", "pipe", "inherit"], env });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async ask(job, request) {
      child.stdin.write(`${JSON.stringify([job, request])}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`CPython stopped on:\n${request.code}`);
      return JSON.parse(value);
    },
    close: () => child.stdin.end(),
  };
}

export async function withOracle(work) {
  const oracle = startOracle();
  try {
    return await work(oracle);
  } finally {
    oracle.close();
  }
}

/** A probe's answer, `{ timeout: true }` or `{ crash }`. */
export async function probe(name, input, timeoutMs = 20_000) {
  try {
    return await _probe(name, input, { timeoutMs });
  } catch (error) {
    return error.interruption?.reason === "timeout" ? { timeout: true } : { crash: error.message };
  }
}

const listed = (clauses) => [clauses ?? []].flat();

/** What CPython says of `runs` under a spec. */
export function judge(oracle, { code, subject, spec }, runs) {
  const [requires, raises, helpers] = [spec.requires, spec.raises, spec.helpers].map(listed);
  const clauses = [...listed(spec.ensures), ...listed(spec.invariant)];
  return oracle.ask("judge", { code, subject, runs, clauses, requires, raises, helpers });
}

/** A run that CPython could not finish counts as neither. */
export const fails = (verdict) => verdict !== null && (verdict.crash !== null || verdict.broken.length > 0);

/** Whether a result's counterexample fails on CPython in the way that it says. */
export async function replays(oracle, { code, spec }, { function: subject, counterexample }) {
  const calls = counterexample.calls ?? [{ inputs: counterexample.literals.inputs }];
  const [verdict] = await judge(oracle, { code, subject, spec }, [calls]);
  if (verdict === null) return true;
  return fails(verdict) && (verdict.crash === null || isSameException(counterexample.exception, verdict.crash));
}

/** Before 3.12, an unbound local that a comprehension reads is a plain NameError. */
export function isSameException(ours, theirs) {
  return ours === theirs || (ours === "UnboundLocalError" && theirs === "NameError");
}
