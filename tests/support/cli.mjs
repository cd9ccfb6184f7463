import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../../pkg/dist/node/cli.js", import.meta.url));

/** Runs the command line, and gives `{ code, stdout, stderr }`. */
export function proviso(args, { input = "", ...options } = {}) {
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr });
    execFile(process.execPath, [CLI, ...args], { maxBuffer: 1 << 28, ...options }, done).stdin.end(input);
  });
}

/** A folder with these files, removed when the test `t` ends. */
export function scratch(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "proviso-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
