// Runs a check on a span of seeds, and counts what became of them.
import { fileURLToPath } from "node:url";
import { withOracle } from "./oracle.mjs";
import { Random } from "./random.mjs";

/** `check` gets a source of choices, CPython, `tally(what)` and `report(finding)`. */
export function campaign(check, first, count, onProgress = () => {}) {
  return withOracle(async (oracle) => {
    const [counts, findings] = [{}, []];
    const tally = (what) => {
      counts[what] = (counts[what] ?? 0) + 1;
    };
    for (let seed = first; seed < first + count; seed++) {
      const found = [];
      await check({ random: new Random(seed), oracle, tally, report: (finding) => found.push({ seed, ...finding }) });
      tally("programs");
      findings.push(...found);
      onProgress(counts, found);
    }
    return { counts, findings };
  });
}

/** `node FILE COUNT [FIRST_SEED]` is a long run: it prints each finding and, now and then, the counts. */
export async function runIfMain(url, check) {
  if (process.argv[1] !== fileURLToPath(url)) return;
  const [count = 1000, first = 0] = process.argv.slice(2).map(Number);
  const { findings } = await campaign(check, first, count, (counts, found) => {
    for (const { code, ...rest } of found.slice(0, 1)) console.log(`FOUND ${JSON.stringify(rest)}\n${code}`);
    if (counts.programs % 100 === 0 || counts.programs === count) console.log(JSON.stringify(counts));
  });
  process.exitCode = findings.length > 0 ? 1 : 0;
}
