// One generated program with two contracts that CPython picks: one that few runs break, and one that none does.
// The prover alone must not prove the first. Each counterexample is replayed, and each proof of the second attacked.
import { verify } from "proviso";
import { runIfMain } from "./campaign.mjs";
import { fails, judge, probe, replays } from "./oracle.mjs";
import { makeClass, makeFunction, makeRun } from "./programs.mjs";
import { TYPES } from "./values.mjs";

const RUNS = 24;
const ATTACKS = 150;
const CANDIDATES = 14;
/** Longer programs are rarely proved, rightly or wrongly, and the time is better spent on others. */
const LENGTH_LIMIT = 420;
const TIMEOUT_MS = 15_000;

/** Numbers that can be read off a value `@`. */
const MEASURES = {
  int: ["@", "@", "abs(@)", "@ % 2"],
  bool: ["@"],
  opt: ["(@ or 0)", "(@ is None)"],
  pair: ["@[0]", "@[1]"],
  float: ["@", "abs(@)"],
  str: ["len(@)", "len(@)", "@.count('a')", "@.find('a')"],
  ints: ["len(@)", "len(@)", "sum(@)", "max(@, default=0)", "(@[0] if @ else 0)", "@.count(1)"],
  row: ["len(@)", "sum(@)"],
  floats: ["len(@)", "max(@, default=0.0)"],
  strs: ["len(@)", "sum(len(w) for w in @)"],
  grid: ["len(@)", "(len(@[0]) if @ else 0)", "(sum(@[-1]) if @ else 0)"],
  set: ["len(@)", "(1 in @)"],
  dict: ["len(@)", "@.get(1, 0)", "sum(@.values())"],
  names: ["len(@)", "@.get('a', 0)"],
  groups: ["len(@)", "len(@.get(1, []))"],
};

/** Claims about a value `@`, maybe beside another `#` of its type. */
const CLAIMS = {
  str: ["@ in #", "@.startswith(#)", "@ <= #"],
  ints: [
    "all(@[i] <= @[i + 1] for i in range(len(@) - 1))",
    "all(v in # for v in @)",
    "all(v >= 0 for v in @)",
    "sorted(@) == sorted(#)",
    "@[: len(#)] == #",
  ],
  set: ["@ <= #", "@ >= #"],
  dict: ["all(k in @ for k in #)"],
};

function candidate(random, { methods, fields, result }) {
  const params = fields ? [] : methods[0].params;
  const before = fields ?? params.map(({ name, type }) => ({ name: `old(${name})`, type }));
  const after = fields ?? [{ name: "result", type: result }, ...params.filter(({ type }) => /s$|^[gds]/.test(type))];
  const own = random.chance(60) && !fields ? after[0] : random.pick(after);
  const measure = ({ name, type }) => random.pick(MEASURES[type]).replaceAll("@", name);
  const peers = before.filter(({ name, type }) => type === own.type && name !== own.name);
  const peer = peers.length > 0 && random.chance(70) ? random.pick(peers).name : TYPES[own.type].literal(random);
  if (random.chance(30)) {
    return random
      .pick(["@ == #", "@ != #", ...(CLAIMS[own.type] ?? [])])
      .replace(/[@#]/g, (sign) => (sign === "@" ? own.name : peer));
  }
  const other = before.length > 0 && random.chance(55) ? `${measure(random.pick(before))} + ` : "";
  return `${measure(own)} ${random.pick(["<=", ">=", "<=", ">=", "==", "!="])} ${other}${random.pick([0, 0, 0, 1, -1, 2, 4])}`;
}

function precondition(random, { methods }) {
  const bounds = {
    int: ["@ >= 0", "0 <= @ <= 4", "@ > 0"],
    float: ["0.0 <= @ <= 10.0", "@ > 0"],
    ints: ["len(@) > 0"],
  };
  const bounded = methods[0].params.filter(({ type }) => bounds[type] && random.chance(30));
  return bounded.map(({ name, type }) => random.pick(bounds[type]).replace("@", name));
}

function shortProgram(random) {
  const make = random.chance(12) ? makeClass : makeFunction;
  for (;;) {
    const program = make(random);
    if (program.code.length - program.code.search(/^(def f|class Machine)/m) <= LENGTH_LIMIT) return program;
  }
}

const makeRuns = (random, program, count) => Array.from({ length: count }, () => makeRun(random, program));

async function proveAlone({ tally, report }, { code, spec }, examples, label) {
  const answer = await probe("prove", { code, spec, examples }, TIMEOUT_MS);
  tally(`${label} contracts ${answer.timeout ? "out of time" : answer.crash ? "crashed" : answer}`);
  if (answer.crash) report({ kind: "crash", code, spec, message: answer.crash });
  return answer === "proved";
}

async function isVerified({ oracle, tally, report }, { code, spec }) {
  const result = await verify(code, spec, { timeoutMs: TIMEOUT_MS });
  tally(`verify gave ${result.status}`);
  const crash = result.diagnostics.find((diagnostic) => diagnostic.code === "crash");
  if (crash) report({ kind: "crash", code, spec, message: crash.message });
  if (result.status === "counterexample" && !(await replays(oracle, { code, spec }, result))) {
    report({ kind: "bogus counterexample", code, spec, counterexample: result.counterexample });
  }
  return result.status === "verified";
}

export async function hunt(context) {
  const { random, oracle, report } = context;
  const program = shortProgram(random);
  const { code, subject, fields } = program;
  const runs = makeRuns(random, program, RUNS);
  const clauses = Array.from({ length: CANDIDATES }, () => candidate(random, program));
  const base = { function: subject, requires: precondition(random, program) };
  const claim = (claims, raises = ["Exception"]) => ({
    code,
    subject,
    spec: { ...base, raises, [fields ? "invariant" : "ensures"]: claims },
  });
  const verdicts = await judge(oracle, claim(clauses), runs);
  const breaks = clauses.map((_, index) => verdicts.filter((verdict) => verdict?.broken.includes(index)).length);
  const returning = runs.filter((_, index) => verdicts[index]?.returned);

  // Where some runs raise, "it never raises" is a nearly true contract too.
  const nearest = breaks.indexOf(Math.min(...breaks.filter(Boolean)));
  const wrong =
    nearest < 0 || (returning.length < RUNS && random.chance(20)) ? claim([], []) : claim([clauses[nearest]]);
  const outcomes = await judge(oracle, wrong, runs);
  if (outcomes.some(fails)) {
    const passing = runs.filter((_, index) => outcomes[index]?.returned && !fails(outcomes[index]));
    if ((await proveAlone(context, wrong, passing, "false")) || (await isVerified(context, wrong))) {
      report({ kind: "false proof", ...wrong, witness: runs[outcomes.findIndex(fails)] });
    }
  }

  if (!breaks.includes(0) || returning.length === 0) return;
  // What the prover leaves open costs `verify` its whole budget, so only some of those go there.
  const likely = claim([clauses[breaks.indexOf(0)]]);
  const isProved = await proveAlone(context, likely, returning, "likely");
  if (((isProved || random.chance(2)) && (await isVerified(context, likely))) || isProved) {
    const attacks = makeRuns(random, program, ATTACKS);
    const broken = (await judge(oracle, likely, attacks)).findIndex(fails);
    if (broken >= 0) report({ kind: "false proof", ...likely, witness: attacks[broken] });
  }
}

await runIfMain(import.meta.url, hunt);
