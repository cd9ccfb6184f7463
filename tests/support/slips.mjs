// Single-line mutants made by text patterns, apart from the product's own mutator.

/** @type {[RegExp, (match: string) => string[]][]} */
const SLIPS = [
  [
    / (<=|>=|==|!=|<|>) /g,
    (match) => [" < ", " <= ", " > ", " >= ", " == ", " != "].filter((other) => other !== match),
  ],
  [/ (\+|-)=? /g, (match) => [match.replace(/[+-]/, (sign) => (sign === "+" ? "-" : "+"))]],
  [/ (\*|\/\/|%) /g, (match) => [match === " * " ? " + " : " * "]],
  [/ (and|or) /g, (match) => [match === " or " ? " and " : " or "]],
  [/\b(True|False)\b/g, (match) => [match === "True" ? "False" : "True"]],
  [/\b(min|max)\(/g, (match) => [match === "min(" ? "max(" : "min("]],
  [/\bnot /g, () => [""]],
  [/(?<![\w.])\d+(?![\w.])/g, (match) => [`${Number(match) + 1}`, `${Number(match) - 1}`, `${Number(match) * 2 + 3}`]],
];

/**
 * @param {string} code
 * @returns {{ line: number, code: string }[]}
 */
export function slips(code) {
  const lines = code.split("\n");
  const fields = [...new Set(code.match(/self\.\w+/g))];
  /** @type {(typeof SLIPS)[number]} */
  const nextField = [/self\.\w+/g, (match) => [fields[(fields.indexOf(match) + 1) % fields.length] ?? match]];
  return lines.flatMap((text, index) => {
    if (/^\s*(def |class |#|"""|import |from |assert )/.test(text)) return [];
    const changed = [...SLIPS, nextField].flatMap(([pattern, others]) =>
      [...text.matchAll(pattern)].flatMap(({ 0: match, index: at }) =>
        others(match).map((other) => text.slice(0, at) + other + text.slice(at + match.length)),
      ),
    );
    if (/^\s+self\.\w+ [+-]?= /.test(text)) changed.push(text.replace(/\S.*/, "pass"));
    return changed
      .filter((line) => line !== text)
      .map((line) => ({ line: index + 1, code: lines.with(index, line).join("\n") }));
  });
}
