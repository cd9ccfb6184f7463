// Builds a crate for wasm, with its JavaScript bindings.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT, run } from "./run.mjs";
import { TARGET } from "./setup.mjs";

const LOADER_TYPES = `export function initSync(options: { module: object }): unknown;
export default function init(options: { module_or_path: object }): Promise<unknown>;
`;

/**
 * The declarations are shipped, and wasm-bindgen's own for its loader use `any` and need the DOM's types, which a
 * project for Node lacks.
 * @param {string} file
 */
function narrowLoaderTypes(file) {
  const [api] = readFileSync(file, "utf8").split("export type InitInput");
  const portable = api.replaceAll("WebAssembly.Memory", "{ readonly buffer: ArrayBuffer }");
  writeFileSync(file, `/// <reference lib="esnext.disposable" />\n${portable}${LOADER_TYPES}`);
}

/**
 * Writes `NAME.js`, `NAME.d.ts` and `NAME_bg.wasm` into `out`.
 * @param {{ crate: string, profile: string, out: string, name: string }} options
 */
export function buildWasm({ crate, profile, out, name }) {
  const target = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
  run("cargo", "build", "--quiet", "--package", crate, "--target", TARGET, "--profile", profile);
  const wasm = join(target, TARGET, profile === "dev" ? "debug" : profile, `${crate.replaceAll("-", "_")}.wasm`);
  const bound = statSync(join(out, `${name}_bg.wasm`), { throwIfNoEntry: false });
  if (profile === "dev" && bound && bound.mtimeMs > statSync(wasm).mtimeMs) return;
  const names = profile === "dev" ? "keep-names" : "drop-names";
  run("cargo", "run", "--quiet", "--package", "proviso-bindgen", "--", wasm, out, name, names);
  narrowLoaderTypes(join(out, `${name}.d.ts`));
}
