// npm test [-- --quick] [-- PATTERN...]: sets up, lints, builds, and runs every test file whose path has a PATTERN.
// With --quick the build is unoptimised, and the lints, the Rust tests and the packaging tests are left out.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT, run } from "./lib/run.mjs";
import { setUp, TARGET } from "./lib/setup.mjs";

/** The one crate that runs on the build machine rather than in wasm. */
const NATIVE_CRATE = "proviso-bindgen";

/**
 * @param {string} folder
 * @param {string} ending
 * @returns {string[]} Paths from the project's root.
 */
function filesUnder(folder, ending) {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
}

/**
 * @param {string} title
 * @param {string} command
 * @param {string[]} args
 */
function step(title, command, ...args) {
  const start = performance.now();
  run(command, ...args);
  console.log(`${title}: passed in ${Math.round((performance.now() - start) / 1000)} s`);
}

function lint() {
  const clippy = ["clippy", "--quiet", "--all-targets"];
  const deny = ["--", "--deny", "warnings"];
  step("rustfmt", "cargo", "fmt", "--all", "--check");
  step("biome", "biome", "ci", "--error-on-warnings");
  step("clippy", "cargo", ...clippy, "--workspace", "--exclude", NATIVE_CRATE, "--target", TARGET, ...deny);
  step("clippy, build tools", "cargo", ...clippy, "--package", NATIVE_CRATE, ...deny);
}

/** Only the crates that have tests: building the others natively would take minutes and test nothing. */
function testCrates() {
  const hasTests = (/** @type {string} */ crate) =>
    filesUnder(join("crates", crate), ".rs").some((file) => readFileSync(join(ROOT, file), "utf8").includes("#[test]"));
  const packages = readdirSync(join(ROOT, "crates"))
    .filter(hasTests)
    .map((crate) => `--package=proviso-${crate}`);
  if (packages.length > 0) step("Rust tests", "cargo", "test", "--quiet", "--tests", ...packages);
}

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const files = filesUnder("tests", ".test.mjs")
  .filter((file) => positionals.length === 0 || positionals.some((pattern) => file.includes(pattern)))
  .filter((file) => !(values.quick && file.endsWith("package.test.mjs")));
if (files.length === 0) {
  console.error("No test file matches.");
  process.exit(2);
}

setUp();
if (!values.quick) {
  lint();
  testCrates();
}
step("build", process.execPath, "scripts/build.mjs", ...(values.quick ? ["--quick"] : []));
step("types of the playground", "tsc", "--project", "web");
step("tests", process.execPath, "--test", "--test-reporter=spec", ...files.sort());
