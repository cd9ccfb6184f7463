// Mixed calls, a hundred at a time, with cancellations and killed workers. PROVISO_STRESS_CALLS=10000 is the long run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FERMAT } from "./support/cases.mjs";
import { inFreshProcess } from "./support/process.mjs";

const CALLS = Number(process.env.PROVISO_STRESS_CALLS ?? 800);
/** Workers come and go, each with its own Z3, so the floor of the resident memory is what must stay flat. */
const DRIFT_LIMIT_MB = 200;

async function storm({ verify, encodeMethod }, { calls, hard }) {
  const timeoutMs = 60_000;
  const shift = (n) => `def f(x: int) -> int:\n    return x - ${n}\n`;
  const isStopped = ({ status }) => status === "unknown";
  const kinds = {
    proof: async (n) =>
      (await verify(shift(n), { ensures: `result + ${n} == x` }, { timeoutMs })).status === "verified",
    refutation: async (n) =>
      (await verify(shift(n), { ensures: "result != 0" }, { timeoutMs })).counterexample?.inputs.x === n,
    model: async (n) =>
      (await verify(shift(n), { ensures: "7 * result != 86415" }, { timeoutMs })).counterexample?.inputs.x ===
      n + 12345,
    syntax: async (n) =>
      (await verify(`${"\n".repeat(n % 50)}def (`, {}, { timeoutMs })).diagnostics[0].span?.line === (n % 50) + 1,
    script: async (n) =>
      (await encodeMethod(shift(n), { ensures: "result * x != 0" }, { timeoutMs })).includes("check-sat"),
    race: async (n) => {
      const result = await verify(
        shift(n),
        { ensures: "result <= x" },
        { timeoutMs, signal: AbortSignal.timeout(n % 40) },
      );
      return result.status === "verified" || result.diagnostics[0].code === "aborted";
    },
    timeout: async () => isStopped(await verify(hard.code, hard.spec, { timeoutMs: 20 })),
    abort: async () => isStopped(await verify(hard.code, hard.spec, { timeoutMs, signal: AbortSignal.timeout(400) })),
  };
  const usual = Object.keys(kinds).slice(0, -2);
  const kindOf = (n) => ({ 50: "timeout", 150: "abort" })[n % 200] ?? usual[n % usual.length];
  const [wrong, residentMb] = [[], []];
  let next = 0;
  async function caller() {
    while (next < calls) {
      const n = next++;
      if (!(await kinds[kindOf(n)](n))) wrong.push(`${kindOf(n)} ${n}`);
      residentMb.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
    }
  }
  await Promise.all(Array.from({ length: 100 }, caller));
  const quarter = (index) => residentMb.slice((index * calls) / 4, ((index + 1) * calls) / 4);
  return { wrong, floors: [1, 2, 3].map((index) => Math.min(...quarter(index))), peak: Math.max(...residentMb) };
}

test(`${CALLS} mixed calls get right answers in flat memory`, async (t) => {
  const { wrong, floors, peak } = await inFreshProcess(storm, { calls: CALLS, hard: FERMAT });
  t.diagnostic(`resident memory: floors of the last three quarters ${floors.join(", ")} MB, peak ${peak} MB`);
  assert.deepEqual(wrong, []);
  assert.ok(floors[2] - floors[0] < DRIFT_LIMIT_MB, `memory grew: ${floors.join(", ")} MB`);
});
