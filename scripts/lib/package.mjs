// Builds the npm package into pkg/dist: one bundle for Node, one for browsers, and the assets that they share.
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./run.mjs";
import { buildWasm } from "./wasm.mjs";

const SOURCE = join(ROOT, "pkg/src");
const DIST = join(ROOT, "pkg/dist");
const ASSETS = join(DIST, "assets");

/** Z3 is copied in, so that bundlers and static hosts find it beside the code. Its glue also becomes an ES module. */
function copyZ3() {
  const from = join(ROOT, "node_modules/z3-solver");
  const glue = readFileSync(join(from, "build/z3-built.js"), "utf8");
  if (existsSync(join(ASSETS, "z3.cjs")) && readFileSync(join(ASSETS, "z3.cjs"), "utf8") === glue) return;
  copyFileSync(join(from, "build/z3-built.wasm"), join(ASSETS, "z3.wasm"));
  copyFileSync(join(from, "LICENSE.txt"), join(ASSETS, "z3-LICENSE.txt"));
  writeFileSync(join(ASSETS, "z3.js"), `${glue}\nexport default initZ3;\n`);
  writeFileSync(join(ASSETS, "z3.cjs"), glue);
}

/** @param {"node" | "browser"} platform */
async function bundle(platform) {
  const { build } = await import("esbuild");
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const isNode = platform === "node";
  const options = {
    absWorkingDir: SOURCE,
    outdir: join(DIST, platform),
    platform,
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: !isNode,
    legalComments: "inline",
    packages: isNode ? "external" : "bundle",
    define: { VERSION: JSON.stringify(version), Z3_BYTES: String(statSync(join(ASSETS, "z3.wasm")).size) },
  };
  rmSync(options.outdir, { recursive: true, force: true });
  await build({
    ...options,
    entryPoints: { index: "index.ts", worker: "engine/worker.ts", ...(isNode && { cli: "cli/main.ts" }) },
  });
}

/** @param {{ isQuick: boolean }} options A quick build is unoptimised and has no type declarations. */
export async function buildPackage({ isQuick }) {
  const generated = join(SOURCE, "generated");
  buildWasm({ crate: "proviso-wasm", profile: isQuick ? "dev" : "release", out: generated, name: "core" });
  mkdirSync(ASSETS, { recursive: true });
  copyFileSync(join(generated, "core_bg.wasm"), join(ASSETS, "core.wasm"));
  copyZ3();
  await Promise.all([bundle("node"), bundle("browser")]);
  if (isQuick) return;
  rmSync(join(DIST, "types"), { recursive: true, force: true });
  run("tsc");
  cpSync(join(generated, "core.d.ts"), join(DIST, "types/generated/core.d.ts"));
}
