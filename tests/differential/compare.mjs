// One generated function on a few inputs: CPython against the interpreter and against the encoding.
import { runIfMain } from "./campaign.mjs";
import { isSameException, probe } from "./oracle.mjs";
import { makeFunction, makeRun } from "./programs.mjs";

const INPUTS = 6;
/** With 0 only the interpreter is compared, which is many times faster. */
const PIN_PERCENT = Number(process.env.PIN_PERCENT ?? 100);
/** No generated input is longer than this, so the cap keeps them all and lets quantifiers be written out. */
const LENGTH = 4;
const PLANS = [{ unroll: 4, length: LENGTH }, { unroll: 4, length: LENGTH }, { unroll: 2 }, {}];

/** Sets in one order. */
function canonical([type, contents]) {
  if (!Array.isArray(contents)) return JSON.stringify([type, contents]);
  const parts = contents.map(canonical);
  return `${type}(${type === "set" ? parts.sort() : parts})`;
}

function agree(ours, theirs) {
  const values = ({ result, after = [] }) => [...(result ? [result] : []), ...after].map(canonical).join();
  return isSameException(ours.raised, theirs.raised) && values(ours) === values(theirs);
}

export async function compare({ random, oracle, tally, report }) {
  const program = makeFunction(random);
  const { code } = program;
  const inputs = Array.from({ length: INPUTS }, () => makeRun(random, program)[0].args);
  const names = program.methods[0].params.map(({ name }) => name);
  const truths = await oracle.ask("run", { code, names, inputs });
  const cases = truths.flatMap((truth, index) => (truth ? [{ entry: 0, args: inputs[index], ...truth }] : []));
  for (const _ of truths.filter((truth) => !truth)) tally("runs skipped: too large for CPython");
  // The solver is the slow part, so it gets one run that returns and, at times, one that raises.
  const raises = ({ outcome }) => outcome.raised && outcome.raised !== "NameError";
  for (const pinned of [cases.find(({ outcome }) => !outcome.raised), random.chance(50) && cases.find(raises)]) {
    if (pinned && random.chance(PIN_PERCENT))
      pinned.pin = { truth: pinned.truth, raised: pinned.outcome.raised, ...random.pick(PLANS) };
  }
  const reply = await probe("compare", { code, cases });
  if (reply.crash) return report({ kind: "crash", code, message: reply.crash });
  if (!reply.answers) return tally(reply.timeout ? "programs skipped: out of time" : "programs skipped: refused");
  reply.answers.forEach(({ run, encoded }, index) => {
    const { args, outcome, pin } = cases[index];
    tally(run.skipped ? `runs skipped: ${run.skipped}` : "runs compared");
    if (!run.skipped && !agree(run, outcome)) report({ kind: "interpreter", code, args, ours: run, theirs: outcome });
    if (encoded) tally(`encodings ${encoded}`);
    if (encoded === "denied") report({ kind: "encoding", code, args, pin });
  });
}

await runIfMain(import.meta.url, compare);
