// npm run bench [-- NAME...] [-- --no-build]: builds, runs bench/NAME.mjs (all by default) and prints a Markdown table.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { ROOT, run } from "./lib/run.mjs";

/** @typedef {{ name: string, value: number, unit: string, peer?: { name: string, value: number } }} Row */

const FOLDER = join(ROOT, "bench");
/** Sets the rows apart from whatever else a benchmark prints. */
const MARK = "\u001e";
const format = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
}).format;

/**
 * Each benchmark has a process of its own, so that none is warmed up or weighed down by another.
 * @param {string} name
 * @returns {Row[]}
 */
function measure(name) {
  const url = JSON.stringify(pathToFileURL(join(FOLDER, `${name}.mjs`)));
  const script = `console.log("${MARK}" + JSON.stringify(await (await import(${url})).default()))`;
  const options = { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], options).split(MARK).at(-1));
}

/**
 * @param {string} area
 * @param {Row} row
 * @returns {string}
 */
function line(area, { name, value, unit, peer }) {
  const theirs = peer ? `${peer.name}: ${format(peer.value)} ${unit}` : "";
  const ratio = peer && value > 0 ? `${format(peer.value / value)}×` : "";
  return `| ${area} | ${name} | ${format(value)} ${unit} | ${theirs} | ${ratio} |`;
}

const { values, positionals } = parseArgs({ options: { "no-build": { type: "boolean" } }, allowPositionals: true });
const known = readdirSync(FOLDER)
  .filter((file) => file.endsWith(".mjs"))
  .map((file) => basename(file, ".mjs"));
const stranger = positionals.find((name) => !known.includes(name));
if (stranger) {
  console.error(`There is no benchmark \`${stranger}\`. There are: ${known.join(", ")}.`);
  process.exit(2);
}
if (!values["no-build"]) run(process.execPath, "scripts/build.mjs");

console.log(`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}\n`);
console.log("| benchmark | measure | Proviso | peer | peer ÷ Proviso |\n| --- | --- | --: | --: | --: |");
for (const name of positionals.length > 0 ? positionals : known) {
  try {
    for (const row of measure(name)) console.log(line(name, row));
  } catch {
    console.log(`| ${name} | failed, with the error above | | | |`);
    process.exitCode = 1;
  }
}
