// Builds the playground into dist: the page, the Leptos app, and the package's browser bundle beside its assets.
import { createHash } from "node:crypto";
import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { ROOT } from "./run.mjs";
import { buildWasm } from "./wasm.mjs";

export const SITE = join(ROOT, "dist");
const WEB = join(ROOT, "web");
const OPTIONS = { absWorkingDir: WEB, bundle: true, minify: true, target: "es2022" };

/** The app imports the package as users do; the page holds its bundle unchanged. */
const PACKAGE_BESIDE_APP = {
  name: "package-beside-app",
  /** @param {import("esbuild").PluginBuild} build */
  setup: (build) => build.onResolve({ filter: /^proviso$/ }, () => ({ path: "../browser/index.js", external: true })),
};

/**
 * The large download that a file belongs to, if any.
 * @param {string} path
 * @returns {string | undefined}
 */
function partOf(path) {
  if (!path.startsWith("assets/") || path === "assets/core.wasm") return undefined;
  return path.startsWith("assets/z3") ? "Z3" : "CPython";
}

/** Writes the service worker, which lists each file by its hash and so changes with every release. */
async function writeServiceWorker() {
  const { build } = await import("esbuild");
  const files = readdirSync(SITE, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(SITE, path)).isFile() && !path.endsWith(".txt"))
    .map((path) => path.replaceAll(sep, "/"))
    .sort()
    .map((path) => {
      const hash = createHash("sha256").update(readFileSync(join(SITE, path)));
      return { path, hash: hash.digest("hex").slice(0, 16), part: partOf(path) };
    });
  await build({
    ...OPTIONS,
    entryPoints: ["host/offline-worker.js"],
    outfile: join(SITE, "offline.js"),
    define: { RELEASE_FILES: JSON.stringify(files) },
  });
}

/** Puts dist together from the package and the compiled app, with no Rust build. */
export async function assembleSite() {
  const { build } = await import("esbuild");
  rmSync(SITE, { recursive: true, force: true });
  for (const folder of ["browser", "assets"])
    cpSync(join(ROOT, "pkg/dist", folder), join(SITE, folder), {
      recursive: true,
      filter: (path) => !path.endsWith(".cjs"),
    });
  await build({
    ...OPTIONS,
    entryPoints: { main: "host/main.ts", style: "style/index.css" },
    outdir: join(SITE, "app"),
    format: "esm",
    splitting: true,
    loader: { ".policy": "text" },
    plugins: [PACKAGE_BESIDE_APP],
    // wasm-bindgen lists a module once for each function that it imports.
    logOverride: { "duplicate-object-key": "silent" },
  });
  copyFileSync(join(ROOT, "index.html"), join(SITE, "index.html"));
  copyFileSync(join(WEB, "style/icon.svg"), join(SITE, "app/icon.svg"));
  copyFileSync(join(WEB, "generated/web_bg.wasm"), join(SITE, "app/web.wasm"));
  await writeServiceWorker();
}

/** @param {{ isQuick: boolean }} options The package must be built first. */
export async function buildSite({ isQuick }) {
  buildWasm({ crate: "proviso-web", profile: isQuick ? "dev" : "web", out: join(WEB, "generated"), name: "web" });
  await assembleSite();
}
