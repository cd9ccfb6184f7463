// Gets a fresh machine ready: npm packages, and a Rust that builds for wasm.
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { CACHE, output, ROOT, run } from "./run.mjs";

const RUST = "1.96.0";
export const TARGET = "wasm32-unknown-unknown";
const TOOLCHAIN = join(CACHE, "toolchain");

/** @param {string} folder */
function addToPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}

/** @returns {boolean} */
function isRecent() {
  return (output("rustc", "--version")?.split(" ")[1] ?? "0").localeCompare(RUST, "en", { numeric: true }) >= 0;
}

/** @returns {boolean} */
function isReady() {
  return isRecent() && existsSync(output("rustc", "--print", "target-libdir", "--target", TARGET) ?? "");
}

/** @returns {boolean} */
function fromRustup() {
  if (isRecent()) return output("rustup", "target", "add", TARGET) !== undefined;
  const parts = ["--profile", "minimal", "--target", TARGET, "--component", "clippy,rustfmt", "--no-self-update"];
  if (output("rustup", "toolchain", "install", RUST, ...parts) === undefined) return false;
  process.env.RUSTUP_TOOLCHAIN = RUST;
  return true;
}

function fromConda() {
  const conda = ["micromamba", "mamba", "conda"].find((command) => output(command, "--version"));
  if (conda)
    run(
      conda,
      "create",
      "-y",
      "-q",
      "-p",
      TOOLCHAIN,
      "-c",
      "conda-forge",
      `rust=${RUST}`,
      `rust-std-${TARGET}=${RUST}`,
    );
}

export function setUp() {
  const installed = statSync(join(ROOT, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  const locked = statSync(join(ROOT, "package-lock.json"), { throwIfNoEntry: false });
  if (!installed || (locked && installed.mtimeMs + 1000 < locked.mtimeMs))
    run("npm", "install", "--ignore-scripts", "--include=dev");
  addToPath(join(ROOT, "node_modules/.bin"));
  if (isReady()) return;
  addToPath(join(TOOLCHAIN, "bin"));
  if (!isReady() && !fromRustup()) fromConda();
  if (isReady()) return;
  console.error(
    `Proviso needs Rust ${RUST} or later with the ${TARGET} target. Install rustup or micromamba, and run this again.`,
  );
  process.exit(1);
}
