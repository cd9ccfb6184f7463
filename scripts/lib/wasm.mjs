// Builds a crate for wasm, with its JavaScript bindings.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT, run } from "./run.mjs";
import { TARGET } from "./setup.mjs";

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
  run(
    "cargo",
    "run",
    "--quiet",
    "--package",
    "proviso-bindgen",
    "--",
    wasm,
    out,
    name,
    profile === "dev" ? "keep-names" : "drop-names",
  );
}
