// Verity's 100 programs through `verify`, one after another, beside Verity itself. Both run the same rounds; the
// first warms them up, and each program counts with the median of the others.
import { verify } from "proviso";
import { median, sum, timed } from "./lib/measure.mjs";
import { verityCases, verityRounds } from "./peers/verity.mjs";

const ROUNDS = 6;

export default async function () {
  const cases = verityCases();
  const theirs = verityRounds(ROUNDS);
  /** @type {typeof theirs} */
  const ours = [];
  while (ours.length < ROUNDS) {
    const round = [];
    for (const { code, spec } of cases) {
      const { ms, value } = await timed(() => verify(code, spec));
      round.push({ ms, status: value.status });
    }
    ours.push(round);
  }

  const all = [...cases.keys()];
  /** @type {(rounds: typeof ours, indexes: number[]) => number} */
  const total = (rounds, indexes) => sum(indexes.map((at) => median(rounds.slice(1).map((round) => round[at].ms))));
  /** @type {(rounds: typeof ours) => number} */
  const right = (rounds) =>
    all.filter((at) => rounds.every((round) => round[at].status === (cases[at].holds ? "verified" : "counterexample")))
      .length;
  /** @type {(name: string, unit: string, of: (rounds: typeof ours) => number) => object} */
  const row = (name, unit, of) => ({ name, unit, value: of(ours), peer: { name: "Verity", value: of(theirs) } });
  return [
    row("right verdicts", `of ${cases.length}`, right),
    row("all programs, warm", "ms", (rounds) => total(rounds, all)),
    row("the right programs, warm", "ms", (rounds) =>
      total(
        rounds,
        all.filter((at) => cases[at].holds),
      ),
    ),
    row("the buggy programs, warm", "ms", (rounds) =>
      total(
        rounds,
        all.filter((at) => !cases[at].holds),
      ),
    ),
    row("all programs, first round, with Z3's start", "ms", ([first]) => sum(first.map(({ ms }) => ms))),
    { name: "peak resident memory", value: process.resourceUsage().maxRSS / 1024, unit: "MB" },
  ];
}
