// The examples of the Gate view. `expect` is the verdict with no model.

const DESCENDING = `testInputs = [{ items = [3, 1, 2] }]

[ensures]
descending = "all(result[i] >= result[i + 1] for i in range(len(result) - 1))"
`;
const SAME_ITEMS = `${DESCENDING}same_items = "sorted(result) == sorted(items)"\n`;
const SORT = "Return the items sorted from the largest to the smallest.";

/** @param {string} value */
const sortDesc = (value) => `def sort_desc(items: list[int]) -> list[int]:\n    return ${value}\n`;

/** @type {import("./examples.js").Example[]} */
export const GATE_EXAMPLES = [
  {
    title: "Right, and proved",
    expect: "full_pass",
    intent: SORT,
    code: sortDesc("sorted(items, reverse=True)"),
    contract: SAME_ITEMS,
  },
  {
    title: "The wrong order",
    expect: "hard_reject",
    intent: SORT,
    code: sortDesc("sorted(items)"),
    contract: SAME_ITEMS,
  },
  {
    title: "A stub under a weak spec",
    expect: "partial_pass",
    intent: SORT,
    code: sortDesc("[]"),
    contract: DESCENDING,
  },
  {
    title: "A regular expression, on CPython",
    expect: "hard_reject",
    intent: "Turn a title into a slug: lower-case words joined by single hyphens.",
    code: `import re

def slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower())
`,
    contract: `testInputs = [{ title = "Hello World" }]

[ensures]
no_spaces = "' ' not in result"
no_loose_hyphen = "result == result.strip('-')"
`,
  },
];
