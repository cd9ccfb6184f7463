// Builds the npm package into pkg/dist: one bundle for Node, one for browsers, and the assets that they share.
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./run.mjs";
import { buildWasm } from "./wasm.mjs";

const SOURCE = join(ROOT, "pkg/src");
const DIST = join(ROOT, "pkg/dist");
const ASSETS = join(DIST, "assets");
const PYODIDE = join(ROOT, "node_modules/pyodide");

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

/** Pyodide is copied in too, so that a page loads it from its own origin. */
function copyPyodide() {
  mkdirSync(join(ASSETS, "pyodide"), { recursive: true });
  for (const name of ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]) {
    copyFileSync(join(PYODIDE, name), join(ASSETS, "pyodide", name));
  }
  const { version, license, homepage } = JSON.parse(readFileSync(join(PYODIDE, "package.json"), "utf8"));
  const notice = `Pyodide ${version}, unchanged, under the licence ${license}. Source: ${homepage}\n`;
  writeFileSync(join(ASSETS, "pyodide/NOTICE.txt"), `${notice}It holds CPython, under the licence PSF-2.0.\n`);
}

/** What the bundles must know of the build and its assets. */
function constants() {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const { info } = JSON.parse(readFileSync(join(PYODIDE, "pyodide-lock.json"), "utf8"));
  return {
    VERSION: JSON.stringify(version),
    Z3_BYTES: String(statSync(join(ASSETS, "z3.wasm")).size),
    PYODIDE_WASM_BYTES: String(statSync(join(PYODIDE, "pyodide.asm.wasm")).size),
    PYODIDE_LOCK: JSON.stringify(JSON.stringify({ info, packages: {} })),
  };
}

/** @param {"node" | "browser"} platform */
async function bundle(platform) {
  const { build } = await import("esbuild");
  const isNode = platform === "node";
  const options = {
    absWorkingDir: SOURCE,
    outdir: join(DIST, platform),
    platform,
    bundle: true,
    format: "esm",
    target: "es2022",
    // Whitespace stays, and with it the comments that bundlers read.
    minifySyntax: !isNode,
    minifyIdentifiers: !isNode,
    legalComments: "inline",
    packages: isNode ? "external" : "bundle",
    loader: { ".py": "text" },
    define: constants(),
  };
  rmSync(options.outdir, { recursive: true, force: true });
  await build({
    ...options,
    entryPoints: {
      index: "index.ts",
      worker: "engine/worker.ts",
      sandbox: `gate/sandbox/inside-${platform}.ts`,
      ...(isNode && { cli: "cli/main.ts" }),
    },
  });
}

/** @param {{ isQuick: boolean }} options A quick build is unoptimised and has no type declarations. */
export async function buildPackage({ isQuick }) {
  const generated = join(SOURCE, "generated");
  buildWasm({ crate: "proviso-wasm", profile: isQuick ? "dev" : "release", out: generated, name: "core" });
  mkdirSync(ASSETS, { recursive: true });
  copyFileSync(join(generated, "core_bg.wasm"), join(ASSETS, "core.wasm"));
  copyZ3();
  copyPyodide();
  await Promise.all([bundle("node"), bundle("browser")]);
  if (isQuick) return;
  rmSync(join(DIST, "types"), { recursive: true, force: true });
  run("tsc");
  cpSync(join(generated, "core.d.ts"), join(DIST, "types/generated/core.d.ts"));
}
