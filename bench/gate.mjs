// The gate, with no LLM, beside CrossHair, on HumanEval's even tasks and their mutants. HumanEval (OpenAI, MIT) is
// installed when first needed; only our model-written contracts and mutations are kept here.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { gate, replay } from "proviso";
import { peerPython } from "../scripts/lib/peers.mjs";
import { CACHE, run } from "../scripts/lib/run.mjs";
import { medianMs, sum, timed } from "./lib/measure.mjs";

/** @typedef {{ code: string, spec: object, holds: boolean }} Case */
/** @typedef {{ answer: string, ms: number }[]} Answers */

/** @type {Record<string, string>} */
const ANSWERS = { full_pass: "proved", hard_reject: "refuted" };

/** @param {Buffer} bytes */
const rows = (bytes) =>
  bytes
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** @returns {Case[]} */
export function humanEvalCases() {
  const folder = join(CACHE, "human-eval");
  const data = join(folder, "human_eval/data/HumanEval.jsonl.gz");
  if (!existsSync(data))
    run(peerPython(), "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder, "human-eval==1.0.3");
  const tasks = new Map(rows(gunzipSync(readFileSync(data))).map((task) => [task.task_id, task]));
  const contracts = rows(readFileSync(new URL("../tests/cases/humaneval-contracts.jsonl", import.meta.url)));
  return contracts.flatMap(({ task_id, spec, truth, mutants }) => {
    const { prompt, canonical_solution: body } = tasks.get(task_id);
    const wrong = mutants.map(({ find, replace, nth }) => {
      let seen = 0;
      return { code: prompt + body.replaceAll(find, () => (seen++ === nth ? replace : find)), spec, holds: false };
    });
    return [{ code: prompt + body, spec, holds: truth === "holds" }, ...wrong];
  });
}

export default async function () {
  const once = () => replay("def f(x: int):\n    return x", {}, { literals: { inputs: { x: "1" } } });
  const [cold, warm, cases] = [(await timed(once)).ms, await medianMs(20, once), humanEvalCases()];
  /** @type {Answers} */
  const ours = [];
  for (const { code, spec } of cases) {
    const { ms, value } = await timed(() => gate({ code, spec }));
    ours.push({ ms, answer: ANSWERS[value.verdict] ?? "undecided" });
  }
  const script = fileURLToPath(new URL("peers/crosshair_traps.py", import.meta.url));
  /** @type {Answers} */
  const theirs = JSON.parse(execFileSync(peerPython(), [script], { input: JSON.stringify(cases), encoding: "utf8" }));

  /** @type {(holds: boolean, answer: string) => object} */
  const tally = (holds, answer) => {
    const [value, peer] = [ours, theirs].map(
      (own) => own.filter((each, at) => each.answer === answer && cases[at].holds === holds).length,
    );
    const unit = `of ${cases.filter((own) => own.holds === holds).length}`;
    return {
      name: `HumanEval: ${holds ? "right" : "wrong"} programs ${answer}`,
      value,
      unit,
      peer: { name: "CrossHair", value: peer },
    };
  };
  const [value, peer] = [ours, theirs].map((own) => sum(own.map(({ ms }) => ms)) / 1000);
  return [
    ...[true, false].flatMap((holds) => ["proved", "refuted"].map((answer) => tally(holds, answer))),
    { name: "HumanEval: all cases", value, unit: "s", peer: { name: "CrossHair", value: peer } },
    { name: "first run on CPython", value: cold, unit: "ms" },
    { name: "later run on CPython", value: warm, unit: "ms" },
  ];
}
