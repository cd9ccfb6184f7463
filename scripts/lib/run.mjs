// Runs the tools of the build.
import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Toolchains and peers, kept across checkouts. */
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "proviso");

/**
 * Runs a command in the project's root, and ends the script if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: ["ignore", "inherit", "inherit"] });
  if (status === 0) return;
  console.error(`\`${[command, ...args].join(" ")}\` failed${error ? `: ${error.message}` : ""}`);
  process.exit(status ?? 1);
}

/**
 * What a command prints, or nothing if it fails or is missing.
 * @param {string} command
 * @param {string[]} args
 * @returns {string | undefined}
 */
export function output(command, ...args) {
  const { status, stdout } = spawnSync(command, args, { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 28 });
  return status === 0 ? stdout.trim() : undefined;
}
