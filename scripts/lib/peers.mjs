// The tools that Proviso is measured against. They are installed when first needed, and never shipped.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, run } from "./run.mjs";

const PEERS = [
  "crosshair-tool==0.0.118",
  "deal==4.24.6",
  "hypothesis==6.179.0",
  "icontract==2.7.3",
  "pytest==9.2.0",
  "rotalabs-verity==1.1.0",
  "z3-solver==5.5.0.0",
];
const VENV = join(CACHE, "peers");

/** @returns {string} The path of a Python that has the peers. Their commands, such as `z3`, are beside it. */
export function peerPython() {
  const python = join(VENV, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  const [stamp, wanted] = [join(VENV, "installed.txt"), PEERS.join("\n")];
  if (existsSync(python) && existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return python;
  run("python3", "-m", "venv", "--clear", VENV);
  run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...PEERS);
  writeFileSync(stamp, wanted);
  return python;
}
