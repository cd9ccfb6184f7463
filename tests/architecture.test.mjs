// Dependencies run one way, and what is trusted depends on nothing that guesses.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../scripts/lib/run.mjs";

const MAY_USE = {
  bindgen: [],
  ir: [],
  smt: [],
  llm: [],
  python: ["ir"],
  policy: ["smt"],
  prover: ["ir", "smt"],
  search: ["ir", "smt", "python", "prover"],
  workflows: ["ir", "smt", "python", "prover", "search", "policy", "llm"],
  wasm: ["smt", "policy", "llm", "workflows"],
};
const crates = readdirSync(join(ROOT, "crates"));
const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");

function dependencies(crate) {
  const [, table = ""] = read("crates", crate, "Cargo.toml").match(/^\[dependencies\]$(.*?)(?=^\[|$(?!\n))/ms) ?? [];
  return table.match(/^[\w-]+/gm) ?? [];
}

test("each crate uses only those below it", () => {
  assert.deepEqual(crates.toSorted(), Object.keys(MAY_USE).sort());
  assert.ok(dependencies("prover").includes("smt"), "the manifests were not understood");
  for (const crate of crates) {
    const strays = dependencies(crate).filter((name) => crates.includes(name) && !MAY_USE[crate].includes(name));
    assert.deepEqual(strays, [], crate);
  }
});

test("the trusted crates reach no clock, network or JavaScript", () => {
  for (const crate of ["ir", "smt", "python", "prover"])
    assert.deepEqual(
      dependencies(crate).filter((name) => /^(js-sys|web-sys|gloo)/.test(name)),
      [],
      crate,
    );
});
