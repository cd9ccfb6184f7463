// The lessons of the Learn view. Ids are fixed, as saved work and links name them. Backticks in prose mark code.

/**
 * @typedef {object} Lesson
 * @property {string} id
 * @property {string} title
 * @property {string[]} text
 * @property {import("./examples.js").Example[]} steps
 */

const CLAMP = `def clamp(x: int, low: int, high: int) -> int:
    return max(low, min(x, high))
`;
const IN_RANGE = `[ensures]
in_range = "low <= result <= high"
`;

/** @type {Lesson} */
const contracts = {
  id: "contracts",
  title: "Contracts",
  text: [
    "A test checks one input. A contract speaks of all of them. It has two halves: `requires` is what the caller promises, and `ensures` is what the function promises in return.",
    "Both are ordinary Python expressions. `result` stands for the value returned.",
  ],
  steps: [
    {
      title: "Promise too much",
      note: "No number lies between `low` and `high` when `low` is the larger, so no code could keep this promise. Add a first line to the contract that rules such calls out.",
      expect: "counterexample",
      code: CLAMP,
      contract: IN_RANGE,
    },
    {
      title: "Add a precondition",
      note: "Now it is proved, for all of the infinitely many integers. Swap `max` and `min` in the code, and see whether it still is.",
      expect: "verified",
      code: CLAMP,
      contract: `requires = "low <= high"\n\n${IN_RANGE}`,
    },
    {
      title: "Ask the impossible",
      note: "If no input meets the precondition, every claim holds and none means anything. Proviso refuses to call that a proof.",
      expect: "encoding_error",
      code: CLAMP,
      contract: `requires = ["low < high", "high < low"]\n\n${IN_RANGE}`,
    },
  ],
};

/** @param {string} last The function's last lines. */
const median = (last) => `def median(a: int, b: int, c: int) -> int:
    if a > b:
        a, b = b, a
    if c > b:
        return b
${last}
`;
const MEDIAN = `[ensures]
is_the_middle = "result == a + b + c - min(a, b, c) - max(a, b, c)"
`;

/** @type {Lesson} */
const counterexamples = {
  id: "counterexamples",
  title: "Counterexamples",
  text: [
    "One input that breaks the contract settles the matter. Proviso looks for one with quick trials first, and then asks the Z3 solver.",
    "Whatever it finds is run, and shrunk to small values, before you see it. A counterexample is never a false alarm.",
  ],
  steps: [
    {
      title: "Follow the run",
      note: "Press Step to walk through the failing call, with its values beside the lines. Which case did the author forget?",
      expect: "counterexample",
      code: median("    return c"),
      contract: MEDIAN,
    },
    {
      title: "Fix it",
      note: "`c` may be the smallest of the three. With that case handled, there is no counterexample left, and Z3 proves so.",
      expect: "verified",
      code: median("    return max(a, c)"),
      contract: MEDIAN,
    },
    {
      title: "Crashes count too",
      note: "Even an empty contract promises that the call returns. Here one input divides by zero.",
      expect: "counterexample",
      code: "def growth(before: int, after: int) -> int:\n    return 100 * (after - before) // before\n",
      contract: "",
    },
  ],
};

const CAPACITY = `requires = ["0 <= level <= capacity <= 1000", "0 <= extra <= 1000"]

[ensures]
never_overflows = "result <= capacity"
`;

/**
 * @param {string} type
 * @param {string} sum
 */
const topUp = (type, sum) => `def top_up(level: ${type}, extra: ${type}, capacity: ${type}) -> ${type}:
    return ${sum}
`;

/** @type {Lesson} */
const floats = {
  id: "floats",
  title: "Floats",
  text: [
    "Every float operation rounds, so the algebra of school does not hold: `a + (b - a)` need not be `b`.",
    "Proviso reasons about the IEEE doubles that Python really uses. A tool that treats them as real numbers would prove the second step below, which is wrong.",
  ],
  steps: [
    {
      title: "With integers",
      note: "Adding at most the room that is left cannot overflow. For integers this is a theorem.",
      expect: "verified",
      code: topUp("int", "level + min(extra, capacity - level)"),
      contract: CAPACITY,
    },
    {
      title: "With floats",
      note: "Only the types changed. The subtraction rounds, the addition rounds again, and the result lands just above the capacity.",
      expect: "counterexample",
      code: topUp("float", "level + min(extra, capacity - level)"),
      contract: CAPACITY,
    },
    {
      title: "Clamp last",
      note: "`min` does not round. Make it the last operation and the bound holds exactly.",
      expect: "verified",
      code: topUp("float", "min(level + extra, capacity)"),
      contract: CAPACITY,
    },
  ],
};

/** @param {string} test */
const triangle = (test) => `def triangle(n: int) -> int:
    total, i = 0, 0
    while ${test}:
        i += 1
        total += i
    return total
`;
const GAUSS = `requires = "n >= 0"

[ensures]
gauss = "2 * result == n * (n + 1)"
`;

/** @type {Lesson} */
const loops = {
  id: "loops",
  title: "Loop invariants",
  text: [
    "A loop may run any number of times, so trying a few proves nothing. An invariant is a fact that holds before the loop and that each pass keeps true. By induction it holds at the end.",
    "The loop must also stop: some quantity has to fall with each pass, and cannot fall for ever. Proviso guesses both, and then proves its guesses.",
  ],
  steps: [
    {
      title: "Read the invariant",
      note: "The inferred invariant stands beside the `while`. Put `i == n` into it, and you have the contract.",
      expect: "verified",
      code: triangle("i < n"),
      contract: GAUSS,
    },
    {
      title: "One pass too many",
      note: "With `<=` the loop adds one term too many. No invariant can save it, and the smallest input shows why.",
      expect: "counterexample",
      code: triangle("i <= n"),
      contract: GAUSS,
    },
    {
      title: "A late bug",
      note: "This goes wrong only on the 40th pass. A checker that unrolls ten passes and stops would approve it.",
      expect: "counterexample",
      code: triangle("i < min(n, 39)"),
      contract: GAUSS,
    },
  ],
};

/** @param {string} release */
const seats = (release) => `class Seats:
    def __init__(self) -> None:
        self.free = 2

    def book(self) -> bool:
        if self.free == 0:
            return False
        self.free -= 1
        return True

    def cancel(self) -> None:
${release}
`;
const SEATS = `[invariant]
real_seats = "0 <= self.free <= 2"
`;

/** @type {Lesson} */
const sequences = {
  id: "sequences",
  title: "Call sequences",
  text: [
    "An object can be wrong in a way that no single call shows. A class `invariant` must hold after the constructor, and after every method, in any order.",
    "The counterexample is then a story: the calls that lead from a new object to a broken one.",
  ],
  steps: [
    {
      title: "Find the sequence",
      note: "Each method looks reasonable by itself. Read the calls in the failing run: where does the third seat come from?",
      expect: "counterexample",
      code: seats("        self.free += 1"),
      contract: SEATS,
    },
    {
      title: "Guard the method",
      note: "The constructor sets the invariant up and each method keeps it, so it holds after any number of calls.",
      expect: "verified",
      code: seats("        if self.free < 2:\n            self.free += 1"),
      contract: SEATS,
    },
  ],
};

/** @param {string} value */
const ordered = (value) => `def in_order(items: list[int]) -> list[int]:\n    return ${value}\n`;
const ASCENDING = `[ensures]
ascending = "all(result[i] <= result[i + 1] for i in range(len(result) - 1))"
`;
const SAME_LENGTH = `${ASCENDING}same_length = "len(result) == len(items)"\n`;
const SAME_ITEMS = `${SAME_LENGTH}keeps_items = "all(item in result for item in items)"\n`;

/** @type {Lesson} */
const weakSpecs = {
  id: "weak-specs",
  title: "Weak specs",
  text: [
    "A proof says that the code meets the contract. It cannot say that the contract is what you meant.",
    "So test the contract: write the laziest code that could meet it. The Gate view does this for you, with stubs and mutants.",
  ],
  steps: [
    {
      title: "Cheat",
      note: "Verified, and useless: the empty list is in order. Add a clause that catches this code.",
      expect: "verified",
      code: ordered("[]"),
      contract: ASCENDING,
    },
    {
      title: "Cheat again",
      note: "The length is pinned now, and a list of zeros still gets through. What is left unsaid?",
      expect: "verified",
      code: ordered("[0 for item in items]"),
      contract: SAME_LENGTH,
    },
    {
      title: "Catch it",
      note: "Here a counterexample is good news: the contract has become strong enough to turn the cheat down.",
      expect: "counterexample",
      code: ordered("[0 for item in items]"),
      contract: SAME_ITEMS,
    },
    {
      title: "Be honest",
      note: "Real sorting passes. One gap remains: could `[1, 1, 2]` become `[1, 2, 2]` under this contract?",
      expect: "verified",
      code: ordered("sorted(items)"),
      contract: SAME_ITEMS,
    },
  ],
};

/** @param {string} value */
const roundUp = (value) => `def round_up(n: int) -> int:\n    return ${value}\n`;
const ROUND_UP = `[ensures]
not_below = "result >= n"
multiple_of_8 = "result % 8 == 0"
nearest = "result - n < 8"
`;

/** @type {Lesson} */
const cegis = {
  id: "cegis",
  title: "The CEGIS loop",
  text: [
    "Counterexample-guided inductive synthesis is a game for two. One player guesses a program. The other proves it, or answers with an input that breaks it. The next guess must handle that input too.",
    "The guesser need not be reliable, as only a proved guess is kept. Here you are the guesser. In the Synthesize view, a language model is.",
  ],
  steps: [
    {
      title: "Guess 1",
      note: "The goal is the next multiple of 8. Read the counterexample, and edit the code before you look at the next guess.",
      expect: "counterexample",
      code: roundUp("n // 8 * 8"),
      contract: ROUND_UP,
    },
    {
      title: "Guess 2",
      note: "That rounded down, so add 8. The last counterexample passes now, and the verifier finds a new one.",
      expect: "counterexample",
      code: roundUp("n // 8 * 8 + 8"),
      contract: ROUND_UP,
    },
    {
      title: "Guess 3",
      note: "Both counterexamples pass, and so does every other integer. The loop ends with a proof.",
      expect: "verified",
      code: roundUp("(n + 7) // 8 * 8"),
      contract: ROUND_UP,
    },
  ],
};

const REFUNDS = `var amount: real
var has_receipt: bool

rule limit:
  0 < amount <= 500

rule receipt:
  if amount > 100 then has_receipt
`;

/** @type {Lesson} */
const policies = {
  id: "policies",
  title: "Policies",
  text: [
    "Often a model writes a decision, not code: a refund, a loan, a dose. A policy is a set of named rules that each decision must meet.",
    "Checking one decision needs only exact arithmetic. The solver answers questions about all decisions: can any comply, and is every rule needed?",
  ],
  steps: [
    {
      title: "Break a rule",
      note: "The verdict names the rule, and the facts that break it. Change the facts in the form, or ask for the smallest fix.",
      expect: "violated",
      policy: REFUNDS,
      facts: '{ "amount": 250, "has_receipt": false }\n',
    },
    {
      title: "Leave a fact out",
      note: "Nothing says whether there is a receipt, so this does not pass. Lower the amount to 80, and the receipt no longer matters.",
      expect: "undetermined",
      policy: REFUNDS,
      facts: '{ "amount": 250 }\n',
    },
    {
      title: "Question the rules",
      note: "These facts comply, but the policy has a flaw that no example would show. Press Analyze.",
      expect: "compliant",
      policy: `${REFUNDS}\nrule large_refund:\n  if amount > 1000 then has_receipt\n`,
      facts: '{ "amount": 80, "has_receipt": false }\n',
    },
  ],
};

export const LESSONS = [contracts, counterexamples, floats, loops, sequences, weakSpecs, cegis, policies];
