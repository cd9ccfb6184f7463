// Damaged programs, clauses and solver replies. Each must get an answer: no panic and no hang.
import { runIfMain } from "./campaign.mjs";
import { probe } from "./oracle.mjs";
import { makeClass, makeFunction } from "./programs.mjs";

const PYTHON = [
  ...`( ) [ ] { } , : . = := * ** - ~ @ ; \\ # ' " """ f" ! _ 0 1e999 0x 1_ 1j b"" ... -> None self result old implies
  lambda for in if else not is async await yield global nonlocal del class def return import from as with match case
  try except finally raise assert type print min sum sorted zip range isinstance next map key= __init__ __x é 😀`.split(
    /\s+/,
  ),
  ...[
    "\n",
    "\r",
    "\t",
    "\f",
    "\0",
    "\ufeff",
    "\u2028",
    "    ",
    "\n```\n",
    "\n# invariant: ",
    "\n# decreases: ",
    "\n@property\n",
  ],
];
const SMT =
  `( ) ( ) " | ; sat error - / fp _ +oo NaN #b1 #x #xffffffffffffffffff 0 1.5 1.5? . ? -1 1.é 0.0 true é`.split(" ");
const REPLY = `sat ((t1 (- (/ 1.0 3.0))) (t2 true)) (fp #b0 #b01111111111 #x0000000000000) (_ -oo 11 53) "a""b" |c d| (/ 1 2)`;
const CLAUSES = ["result == old(a) + 1", "all(v >= 0 for v in xs[1:])", "implies(flag, len(s) > 0)", "self.int0 >= 0"];

/** `text` with a few tokens dropped, replaced, moved or repeated many times. */
function mangle(random, text, vocabulary) {
  const tokens = text.match(/\w+|\s+|./gsu);
  for (let edits = 1 + random.below(2); edits > 0; edits--) {
    const [at, from] = [random.below(tokens.length + 1), random.below(tokens.length + 1)];
    const stretch = tokens.slice(at, at + 1 + random.below(6)).join("");
    const isWord = (token) => /^\w/.test(token ?? "");
    const edit = random.pick([
      [1 + random.below(3)],
      [0, random.pick(vocabulary)],
      [1, random.pick(vocabulary)],
      [0, tokens.slice(from, from + 5).join("")],
      [0, stretch.repeat(random.pick([2, 90, 5000]))],
      // A word for a word often still parses, and so gets further.
      ...Array(4).fill(isWord(tokens[at]) ? [1, random.pick([...tokens, ...vocabulary].filter(isWord))] : [0]),
    ]);
    tokens.splice(at, ...edit);
  }
  return tokens.join("");
}

export async function fuzz({ random, tally, report }) {
  const { code } = random.chance(25) ? makeClass(random) : makeFunction(random);
  const inputs = [
    ["lower", { code: mangle(random, code, PYTHON), spec: {} }],
    ["lower", { code, spec: { [random.pick(["ensures", "requires"])]: mangle(random, random.pick(CLAUSES), PYTHON) } }],
    ["replies", mangle(random, REPLY, SMT)],
  ];
  for (const [name, input] of inputs) {
    const answer = await probe(name, input);
    tally(`${name} ${answer === false || answer === null ? "refused" : "read"}`);
    if (answer?.crash || answer?.timeout) report({ ...answer, name, code: JSON.stringify(input) });
  }
}

await runIfMain(import.meta.url, fuzz);
