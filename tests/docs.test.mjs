// The manual is true: its JavaScript runs, and its links lead somewhere.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../scripts/lib/run.mjs";
import { moduleArgs, outputOf } from "./support/process.mjs";

const pages = [".", "docs", "examples"]
  .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => join(folder, name)))
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), "utf8") }));
/** A snippet must not reach a provider with the keys of whoever runs the tests. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(OPENAI|ANTHROPIC|OLLAMA)_/.test(name)),
);

for (const { path, text } of pages) {
  for (const { index, groups } of text.matchAll(/^ *```(?:js|javascript)\n(?<source>.*?)^ *```$/gms)) {
    test(`${path}:${text.slice(0, index).split("\n").length} runs`, async () => {
      await assert.doesNotReject(outputOf(process.execPath, moduleArgs(groups.source), { env }));
    });
  }
}

test("links between files are whole", () => {
  const broken = pages.flatMap(({ path, text }) =>
    [...text.replace(/```.*?```|`[^`\n]*`/gs, "").matchAll(/\]\((?![a-z]+:)([^)#\s]+)/g)]
      .filter(([, target]) => !existsSync(join(ROOT, dirname(path), target)))
      .map(([, target]) => `${path}: ${target}`),
  );
  assert.deepEqual(broken, []);
});

test("every export of the package is in the manual", async () => {
  const words = new Set(pages.flatMap(({ text }) => text.match(/\w+/g)));
  assert.deepEqual(
    Object.keys(await import("proviso")).filter((name) => !name.startsWith("_") && !words.has(name)),
    [],
  );
});
