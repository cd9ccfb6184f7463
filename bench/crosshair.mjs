// The trap cases beside CrossHair, with three seconds a case for both. CrossHair's "not confirmed" counts as undecided.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { verify } from "proviso";
import { peerPython } from "../scripts/lib/peers.mjs";
import { ROUND_UP, TRAPS } from "../tests/support/cases.mjs";
import { median, sum, timed } from "./lib/measure.mjs";

/** @typedef {{ answer: string, ms: number }[]} Answers */
/** @type {Record<string, string>} */
const ANSWERS = { verified: "proved", counterexample: "refuted" };

export default async function () {
  await verify(ROUND_UP.right, ROUND_UP.spec);
  /** @type {Answers} */
  const ours = [];
  for (const { code, spec } of TRAPS) {
    const { ms, value } = await timed(() => verify(code, spec, { timeoutMs: 3000 }));
    ours.push({ ms, answer: ANSWERS[value.status] ?? "undecided" });
  }
  const script = fileURLToPath(new URL("peers/crosshair_traps.py", import.meta.url));
  /** @type {Answers} */
  const theirs = JSON.parse(execFileSync(peerPython(), [script], { input: JSON.stringify(TRAPS), encoding: "utf8" }));

  /** @type {(answers: Answers, truth: string, answer: string) => number} */
  const count = (answers, truth, answer) =>
    TRAPS.filter((trap, at) => trap.truth === truth && answers[at].answer === answer).length;
  /** @type {(answers: Answers) => number[]} */
  const agreed = (answers) =>
    answers
      .filter(({ answer }, at) => answer !== "undecided" && [ours, theirs].every((each) => each[at].answer === answer))
      .map(({ ms }) => ms);
  /** @type {(name: string, unit: string, of: (answers: Answers) => number) => object} */
  const row = (name, unit, of) => ({ name, unit, value: of(ours), peer: { name: "CrossHair", value: of(theirs) } });
  const half = `of ${TRAPS.length / 2}`;
  return [
    row("right programs proved", half, (answers) => count(answers, "holds", "proved")),
    row("wrong programs refuted", half, (answers) => count(answers, "violated", "refuted")),
    row("wrong programs proved", half, (answers) => count(answers, "violated", "proved")),
    row("right programs refuted", half, (answers) => count(answers, "holds", "refuted")),
    row("all cases", "ms", (answers) => sum(answers.map(({ ms }) => ms))),
    row(`median of the ${agreed(ours).length} that both decide`, "ms", (answers) => median(agreed(answers))),
  ];
}
