import { readFileSync } from "node:fs";

/** Each program of a file in tests/cases, and its broken twin: `{ id, code, spec, truth }`. */
export function textbook(name) {
  const text = readFileSync(new URL(`../cases/${name}.txt`, import.meta.url), "utf8");
  return text
    .split(/^## /m)
    .slice(1)
    .flatMap((section) => {
      const [id, ...lines] = section.split("\n");
      const fields = {};
      for (const [, key, value] of section.matchAll(/^#: (\w+) (.*)$/gm)) fields[key] = [...(fields[key] ?? []), value];
      const { bug, function: subject, ...spec } = fields;
      if (subject) spec.function = subject[0];
      const code = lines.filter((line) => !line.startsWith("#:")).join("\n");
      const [right, wrong] = bug[0].split(" => ");
      if (!code.includes(right)) throw new Error(`the bug of ${id} changes nothing`);
      return [
        { id, code, spec, truth: "holds" },
        { id: `${id}-twin`, code: code.replace(right, wrong), spec, truth: "violated" },
      ];
    });
}
